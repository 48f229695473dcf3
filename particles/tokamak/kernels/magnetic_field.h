// An equilibrium, as kernels see it. They measure x = R - 1 and z from the magnetic axis, and phi in turns.
#ifndef TRINE_PARTICLES_TOKAMAK_KERNELS_MAGNETIC_FIELD_H
#define TRINE_PARTICLES_TOKAMAK_KERNELS_MAGNETIC_FIELD_H

#include "compute/dialect/types.h"

BEGIN_KERNEL_TYPES
/// Equal cells in the poloidal plane, numbered along x first.
struct PlaneGrid {
    vec2 corner, cells_per_length;
    int columns, rows;
};

struct MagneticField {
    CONST_PTR(vec4) flux;      // for each cell, a cubic in x for each of the four powers of z
    CONST_PTR(vec4) toroidal;  // cubic pieces of F, over the normalised flux
    PlaneGrid grid;
    int toroidal_pieces;
    float per_edge_flux;
    float larmor_radius;
    int unused;
};
END_KERNEL_TYPES
#endif
