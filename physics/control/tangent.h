// Positions differ by vectors of nv numbers, as in mj_differentiatePos: a rotation's are in its body's own axes.
#ifndef TRINE_PHYSICS_CONTROL_TANGENT_H
#define TRINE_PHYSICS_CONTROL_TANGENT_H

#include "compute/kernels/rotations.h"
#include "physics/tables/articulation.h"

// Where a dof's position lies in qpos.
struct DofPosition {
    int qpos;
    int axis;  // of the quaternion that begins there; or NONE, for a scalar
};

FN DofPosition position_in(Joint joint, int dof) {
    int i = dof - joint.dof, translations = joint.kind == JOINT_FREE ? 3 : joint.kind == JOINT_BALL ? 0 : 1;
    DofPosition position = {joint.qpos + min(i, translations), i < translations ? NONE : i - translations};
    return position;
}

FN float rotation_between(vec4 from, vec4 to, int axis) { return rotation_vector(multiply(conjugate(from), to))[axis]; }

#endif
