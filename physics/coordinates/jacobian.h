// The lengths and velocities of scalar coordinates (tables/coordinates.h), and the derived coordinates' sparse
// Jacobian.
#ifndef TRINE_PHYSICS_COORDINATES_JACOBIAN_H
#define TRINE_PHYSICS_COORDINATES_JACOBIAN_H

#include "physics/step/arena.h"

#define DERIVED_LENGTH(l) ARENA(args.arena.derived_coordinates + 4 * (l))
#define DERIVED_VELOCITY(l) ARENA(args.arena.derived_coordinates + 4 * (l) + 1)
#define DERIVED_PASSIVE_FORCE(l) ARENA(args.arena.derived_coordinates + 4 * (l) + 2)
#define DERIVED_DAMPING(l) \
    ARENA(args.arena.derived_coordinates + 4 * (l) + 3)  // timestep * the damping that is implicit
#define JACOBIAN(i) ARENA(args.arena.jacobian + (i))

FN int coordinate_count() { return MODEL.nv + unless_basic(MODEL.derived_count); }

FN bool is_dof(int coordinate) { return !unless_basic(coordinate >= MODEL.nv); }

// The length is qpos for a hinge or a slide, and means nothing for a dof of a ball or free joint.
FN float length_of(int i) { return is_dof(i) ? QPOS(MODEL.dofs.at[i].qpos) : DERIVED_LENGTH(i - MODEL.nv); }
FN float velocity_of(int i) { return is_dof(i) ? QVEL(i) : DERIVED_VELOCITY(i - MODEL.nv); }

// The product of the coordinate's row with the vector at `array`. The row's non-zeros are at `values`: J's, or Y's.
FN float jacobian_row_product(DerivedCoordinate derived, int values, int array, bool absolute) {
    float sum = 0.0f;
    FOR_RANGE(i, derived.first_nonzero, derived.first_nonzero + derived.nonzero_count) {
        sum +=
            (absolute ? abs(ARENA(values + i)) : ARENA(values + i)) * ARENA(array + MODEL.jacobian_entries.at[i].dof);
    }
    return sum;
}

// The index of a dof's non-zero in the row, searched for from `from` on. A row is sorted by dof, and must have that
// one.
FN int find_nonzero(int dof, int from) {
    while (MODEL.jacobian_entries.at[from].dof != dof) ++from;
    ASSERT(from < MODEL.nonzero_count);
    return from;
}

// Adds a multiple of another coordinate's row to this one's.
FN void add_coordinate_jacobian(DerivedCoordinate derived, int coordinate, float scale) {
    if (is_dof(coordinate)) {
        JACOBIAN(find_nonzero(coordinate, derived.first_nonzero)) += scale;
        return;
    }
    DerivedCoordinate source = DERIVED(coordinate - MODEL.nv);
    for (int i = source.first_nonzero, nonzero = derived.first_nonzero; i < source.first_nonzero + source.nonzero_count;
         ++i) {
        nonzero = find_nonzero(MODEL.jacobian_entries.at[i].dof, nonzero);
        JACOBIAN(nonzero) += scale * JACOBIAN(i);
    }
}

// Adds J' wrench to the row, for a wrench on body b about `point`. It skips the body's dofs before `first_ancestor`.
FN void add_wrench_to_jacobian(DerivedCoordinate derived, int b, int first_ancestor, vec3 point, Spatial wrench) {
    Body body = MODEL.bodies.at[b];
    Spatial about_origin = shift_force(wrench, point - tree_origin(body.tree));
    for (int i = first_ancestor, nonzero = derived.first_nonzero; i < body.ancestor_count; ++i) {
        int k = MODEL.ancestors.at[body.first_ancestor + i].dof;
        nonzero = find_nonzero(k, nonzero);
        JACOBIAN(nonzero) += spatial_dot(dof_motion(k), about_origin);
    }
}

#endif
