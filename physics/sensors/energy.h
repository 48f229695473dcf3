// The energy of a world (mj_energyPos, mj_energyVel). One lane sums all its terms.
#ifndef TRINE_PHYSICS_SENSORS_ENERGY_H
#define TRINE_PHYSICS_SENSORS_ENERGY_H

#include "physics/dynamics/forces.h"
#include "physics/sensors/bodies.h"
#include "physics/step/arena.h"

// Of gravity, and of the springs of joints and tendons.
FN float potential_energy() {
    float energy = 0.0f;
    FOR_RANGE(b, 1, MODEL.body_count)
        energy -= INERTIAL(b).mass * dot(GRAVITY, transform(body_pose(b), INERTIAL(b).pos));
    FOR_RANGE(k, 0, MODEL.nv) {
        Joint joint = JOINT(MODEL.dofs.at[k].joint);
        float stretch = joint.stiffness != 0.0f ? spring_stretch(joint, k - joint.dof) : 0.0f;
        energy += 0.5f * joint.stiffness * stretch * stretch;
    }
    FOR_RANGE(t, 0, MODEL.tendon_count) energy += 0.5f * DERIVED(t).stiffness * derived_stretch(t) * derived_stretch(t);
    return energy;
}

// Of the bodies, and of the armature of joints and tendons.
FN float kinetic_energy() {
    float twice = 0.0f;
    FOR_RANGE(b, 1, MODEL.body_count) {
        Pose frame = inertial_pose(b);
        Spatial velocity = velocity_at(b, frame.pos);
        vec3 spin = unrotate(frame.quat, velocity.angular);
        twice += INERTIAL(b).mass * squared(velocity.linear) + dot(spin, INERTIAL(b).moments * spin);
    }
    FOR_RANGE(k, 0, MODEL.nv) twice += FIELD(dof_armature, k) * QVEL(k) * QVEL(k);
    FOR_RANGE(t, 0, MODEL.tendon_count) twice += FIELD(tendon_armature, t) * DERIVED_VELOCITY(t) * DERIVED_VELOCITY(t);
    return 0.5f * twice;
}

#endif
