// An equilibrium, as kernels see it. Their coordinates are x = R - 1 and z from the magnetic axis, and phi in turns.
#ifndef TRINE_PARTICLES_TOKAMAK_KERNELS_MAGNETIC_FIELD_H
#define TRINE_PARTICLES_TOKAMAK_KERNELS_MAGNETIC_FIELD_H

#include "particles/tokamak/kernels/plane_grid.h"

BEGIN_KERNEL_TYPES
struct MagneticField {
    CONST_PTR(vec4) flux;      // psi's bicubic spline: for each cell, a cubic in x for each of the four powers of z
    CONST_PTR(vec4) toroidal;  // the cubic pieces of F = R B_phi, over the normalised flux
    PlaneGrid grid;
    int toroidal_pieces;
    float inverse_edge_flux;
    float larmor_radius;
    int unused;
};
END_KERNEL_TYPES
#endif
