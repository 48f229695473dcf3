// The finite-element mesh of triangles in the poloidal plane, as kernels see it.
#ifndef TRINE_PARTICLES_GYRO_KERNELS_TRIANGLES_H
#define TRINE_PARTICLES_GYRO_KERNELS_TRIANGLES_H

#include "particles/tokamak/kernels/magnetic_field.h"

BEGIN_KERNEL_TYPES
/// Triangles are numbered from 1. Number 0 stands for everything outside the mesh: it contains any point, and its
/// potential is zero.
CONST int OUTSIDE_MESH = 0;
/// Each triangle has a real and an imaginary sum of charge for each of its nodes, padded to fill a SIMD register.
CONST int NODE_SLOTS = 8, SUMS_PER_TRIANGLE = 2 * NODE_SLOTS, MAX_TRIANGLE_NODES = 6;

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
    CONST_PTR(int) nearest;     // [cell of `grid`]: the triangle nearest to its centre
    CONST_PTR(float) shapes;    // [factor][1, l1, l2][term]: a nodal function is the product of two linear factors
    PlaneGrid grid;
};
END_KERNEL_TYPES
#endif
