// A mesh, as kernels see it.
#ifndef TRINE_PARTICLES_GYRO_KERNELS_TRIANGLES_H
#define TRINE_PARTICLES_GYRO_KERNELS_TRIANGLES_H

#include "particles/tokamak/kernels/magnetic_field.h"

BEGIN_KERNEL_TYPES
/// Triangles count from 1. This one stands for all that is outside the mesh: it holds any point, and has no potential.
CONST int BEYOND = 0;
/// Each triangle has its own sums for its nodes, real and imaginary. They are padded to fill a SIMD register.
CONST int PLACES = 8, TERMS = 2 * PLACES, MOST_NODES = 6;

/// The potential in a triangle, as a quadratic in the offset from its corner 0. A gradient is (d/dx, d/dz), each
/// complex.
struct ALIGNED Quadratic {
    vec4 value_and_origin;
    vec4 gradient, gradient_by_x, gradient_by_z;
};
DECLARE_PTR(Quadratic, 16)

struct Triangles {
    CONST_PTR(vec4) gradients;  // of the barycentric coordinates of corners 1 and 2
    CONST_PTR(vec2) origins;    // corner 0
    CONST_PTR(int) neighbours;  // [triangle][corner]: across the edge that faces it
    CONST_PTR(int) nearest;     // to the centre of each cell of the grid
    CONST_PTR(float) shapes;    // [factor][1, l1, l2][term]: a nodal function is the product of two linear factors
    PlaneGrid grid;
};
END_KERNEL_TYPES
#endif
