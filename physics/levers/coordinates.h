// Reading coordinates, and building a lever's gradient.
#ifndef TRINE_PHYSICS_LEVERS_COORDINATES_H
#define TRINE_PHYSICS_LEVERS_COORDINATES_H

#define LEVER_LENGTH(l) ARENA(args.arena.levers + 4 * (l))
#define LEVER_SPEED(l) ARENA(args.arena.levers + 4 * (l) + 1)
#define LEVER_FORCE(l) ARENA(args.arena.levers + 4 * (l) + 2)    // passive
#define LEVER_DAMPING(l) ARENA(args.arena.levers + 4 * (l) + 3)  // implicit, times the step
#define ARM(i) ARENA(args.arena.arms + (i))

FN int coordinate_count() { return MODEL.nv + extra(MODEL.lever_count); }

FN bool is_dof(int coordinate) { return !extra(coordinate >= MODEL.nv); }

// For a dof of a ball or free joint, the length means nothing.
FN float length_of(int i) { return is_dof(i) ? QPOS(MODEL.dofs.at[i].qpos) : LEVER_LENGTH(i - MODEL.nv); }
FN float speed_of(int i) { return is_dof(i) ? QVEL(i) : LEVER_SPEED(i - MODEL.nv); }

// The product of a lever's arms, or its whitened ones, with a vector of all dofs.
FN float lever_product(Lever lever, int arms, int array, bool magnitudes_only) {
    float sum = 0.0f;
    FOR_RANGE(i, lever.first_arm, lever.first_arm + lever.arm_count) {
        sum += (magnitudes_only ? abs(ARENA(arms + i)) : ARENA(arms + i)) * ARENA(array + MODEL.arms.at[i].dof);
    }
    return sum;
}

// Arms are in order of dof, so a walk through ascending dofs never turns back.
FN int arm_of(int dof, int from_arm) {
    while (MODEL.arms.at[from_arm].dof != dof) ++from_arm;
    return from_arm;
}

// Adds the gradient of another coordinate.
FN void add_gradient(Lever lever, int coordinate, float scale) {
    if (is_dof(coordinate)) {
        ARM(arm_of(coordinate, lever.first_arm)) += scale;
        return;
    }
    Lever source = MODEL.levers.at[coordinate - MODEL.nv];
    for (int i = source.first_arm, arm = lever.first_arm; i < source.first_arm + source.arm_count; ++i) {
        arm = arm_of(MODEL.arms.at[i].dof, arm);
        ARM(arm) += scale * ARM(i);
    }
}

// Adds the joint forces that a wrench about `point` gives, through a body's chain from `first_link` on.
FN void add_wrench(Lever lever, int b, int first_link, vec3 point, Spatial wrench) {
    Body body = MODEL.bodies.at[b];
    Spatial about_origin = carried(wrench, point - tree_origin(body.tree));
    for (int i = first_link, arm = lever.first_arm; i < body.link_count; ++i) {
        int k = MODEL.links.at[body.first_link + i].dof;
        arm = arm_of(k, arm);
        ARM(arm) += power_of(dof_motion(k), about_origin);
    }
}

#endif
