// The finite-element matrices of the field equation, over the whole torus. With nodal functions N,
//
//     mass = integral (n / T) N_i N_j dV          stiffness = integral (n rho^2 / B^2) grad N_i . grad N_j dV
//
// The gradient has the toroidal part i n N / R. The filter's modes hardly vary along B, so it lies across B.
#pragma once

#include <Eigen/SparseCore>

#include "particles/gyro/annulus.h"

namespace trine::tokamak {

struct ElementMatrices {
    Eigen::SparseMatrix<double> mass, stiffness;
};

ElementMatrices assemble(const Deck& deck, int toroidal_number, const Annulus& annulus);

}  // namespace trine::tokamak
