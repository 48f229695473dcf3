// The quasi-neutrality (gyrokinetic Poisson) equation in the filter's basis, inverted once at the start.
#pragma once

#include "particles/gyro/annulus.h"
#include "particles/gyro/basis.h"

namespace trine::tokamak {

/// [row][column]: the Hermitian matrix that takes the ions' projected charge to the potential's coefficients.
std::vector<std::complex<double>> inverse_field_operator(const Deck& deck, int n, const Annulus& annulus,
                                                         const Basis& basis);

}  // namespace trine::tokamak
