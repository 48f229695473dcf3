// The field equation within the filter's columns, inverted once.
#pragma once

#include "particles/gyro/annulus.h"
#include "particles/gyro/basis.h"

namespace trine::tokamak {

/// [row][column]: the Hermitian matrix that takes the ions' projected charge to the potential's coefficients.
std::vector<std::complex<double>> field_response(const Deck& deck, int n, const Annulus& annulus, const Basis& basis);

}  // namespace trine::tokamak
