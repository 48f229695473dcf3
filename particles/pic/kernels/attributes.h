// What a macroparticle stores: the one table of its attributes.
//
// Every attribute is a structure of arrays, with one array for each component. Allocation, memory estimates, sorting,
// exchange between ranks, sampling, download and checkpoints all expand this table. To add an attribute, add its row,
// give it a first value in loading.cpp (or it starts at zero), and use it in a stage of advance.h as `batch_NAME`.
// A row's name is also its dataset's in a checkpoint, so a new row needs a migration of older checkpoints.
#ifndef TRINE_PARTICLES_PIC_KERNELS_ATTRIBUTES_H
#define TRINE_PARTICLES_PIC_KERNELS_ATTRIBUTES_H

#include "compute/dialect/wide.h"

// A row is SCALAR(type, name), or VECTOR(type, name, components stored) with up to three. Types are int, uint or real.
// clang-format off
#define PARTICLE_ATTRIBUTES(SCALAR, VECTOR, dimensions)                                                     \
    VECTOR(real, fraction, dimensions) /* position within the cell, from 0 to 1 inclusive */                \
    VECTOR(real, u, 3)                 /* gamma v / c less AdvanceArgs::base_u, half a step before x */      \
    SCALAR(real, weight)               /* physical particles, relative to those at the peak density */      \
    SCALAR(uint, id)                   /* unique within the species */

// The attributes, and the key that particles are sorted by: the code of their cell, which tiles.h defines.
#define PARTICLE_ARRAYS(SCALAR, VECTOR, dimensions) SCALAR(int, cell) PARTICLE_ATTRIBUTES(SCALAR, VECTOR, dimensions)
// clang-format on

BEGIN_KERNEL_TYPES
#define SCALAR_POINTER(type, name) PTR(type) name;
#define VECTOR_POINTERS(type, name, components) PTR(type) name[3];
struct ParticleArrays {
    PARTICLE_ARRAYS(SCALAR_POINTER, VECTOR_POINTERS, 3)
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
// One whole particle, for the kernels that only move it in memory. Components that are not stored are zero.
#define SCALAR_VALUE(type, name) type name;
#define VECTOR_VALUES(type, name, components) type name[3];
struct Particle {
    PARTICLE_ARRAYS(SCALAR_VALUE, VECTOR_VALUES, 3)
};

#define LOAD_SCALAR(type, name) particle.name = from.name.at[i];
#define LOAD_VECTOR(type, name, components) \
    UNROLL for (int a = 0; a < 3; ++a) particle.name[a] = a < (components) ? from.name[a].at[i] : type(0);
FN Particle load_particle(ParticleArrays from, int i, int dimensions) {
    Particle particle;
    PARTICLE_ARRAYS(LOAD_SCALAR, LOAD_VECTOR, dimensions)
    return particle;
}

#define STORE_SCALAR(type, name) to.name.at[i] = particle.name;
#define STORE_VECTOR(type, name, components)                       \
    UNROLL for (int a = 0; a < 3; ++a) {                           \
        if (a < (components)) to.name[a].at[i] = particle.name[a]; \
    }
FN void store_particle(ParticleArrays to, int i, int dimensions, Particle particle) {
    PARTICLE_ARRAYS(STORE_SCALAR, STORE_VECTOR, dimensions)
}
#endif
#endif
