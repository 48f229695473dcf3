// Fills the shapes, their bounds, the grid's scale and the static tree from the geoms' model fields.
#ifndef TRINE_PHYSICS_UPDATE_COLLIDERS_H
#define TRINE_PHYSICS_UPDATE_COLLIDERS_H

#include "physics/step/frames.h"
#include "physics/update/updated.h"

CONST float ABSENT_SIZE = -1e15f;  // a box of this size overlaps nothing

// The mesh whose hull a geom has, or NONE.
FN int hull_of(int g) {
    int mesh = asset_of(g);
    return mesh != NONE && MODEL.assets.at[mesh].hull.kind == SHAPE_HULL ? mesh : NONE;
}

// Planes, height fields and SDFs keep their shapes.
FN Shape current_shape(int s) {
    Shape shape = SHAPE(s);
    int g = shape.geom;
    if (shape.kind == SHAPE_HULL) {
        if (hull_of(g) != NONE) shape = MODEL.assets.at[hull_of(g)].hull;
    } else if (shape.kind > SHAPE_HFIELD && shape.kind != SHAPE_SDF) {
        shape = primitive(shape.kind, FIELD_VEC3(geom_size, 3 * g));
    }
    shape.geom = g;
    return shape;
}

FN Pose static_geom_pose(int g) {
    Frame frame = geom_frame(g);
    Pose pose = make_pose(frame.pos, frame.quat);
    for (int b = frame.body; b != 0; b = MODEL.bodies.at[b].parent)
        pose = compose(make_pose(FIELD_VEC3(body_pos, 3 * b), FIELD_QUATERNION(body_quat, 4 * b)), pose);
    return pose;
}

FN Bound current_bound(int s) {
    Shape shape = current_shape(s);
    int g = shape.geom;
    Frame frame = geom_frame(g);
    Pose pose = s < MODEL.static_tree.shape_count ? static_geom_pose(g) : make_pose(frame.pos, frame.quat);
    Bound bound = UPDATED(bounds, s);
    if (shape.kind > SHAPE_HFIELD) bound = fitted(bound, shape, MODEL.geoms.at[g].slack);
    bound.quat = pose.quat;
    bound.pos = pose.pos;
    if (shape.kind < SHAPE_HULL) return bound;
    int mesh = shape.kind == SHAPE_HULL ? hull_of(g) : asset_of(g);
    if (mesh == NONE) {
        bound.size = vec3(ABSENT_SIZE);
    } else {
        Asset asset = MODEL.assets.at[mesh];
        bound.pos = transform(pose, shape.kind == SHAPE_HULL ? asset.hull_centre : asset.centre);
    }
    return bound;
}

// The bound of several shapes keeps its axes.
FN Bound refitted_group(ShapeGroup group) {
    Bound bound = UPDATED(bounds, group.bound);
    vec3 low = vec3(UNBOUNDED), high = vec3(-UNBOUNDED);
    FOR_RANGE(s, group.first, group.end) {
        Bound part = UPDATED(bounds, s);
        if (part.size.x < 0.0f) continue;
        vec3 centre = unrotate(bound.quat, part.pos);
        vec3 reach =
            min(magnitudes(rotation_matrix(multiply(conjugate(bound.quat), part.quat))) * part.size, vec3(part.radius));
        low = min(low, centre - reach);
        high = max(high, centre + reach);
    }
    bool is_absent = low.x > high.x;
    bound.pos = is_absent ? vec3(0.0f) : rotate(bound.quat, 0.5f * (low + high));
    bound.size = is_absent ? vec3(ABSENT_SIZE) : 0.5f * (high - low);
    bound.radius = is_absent ? 0.0f : length(bound.size);
    return bound;
}

FN void update_shapes_and_bounds() {
    bool has_bounds = ROWS_TO_UPDATE(bounds) > 0;
    FOR_EACH(s, 0, has_bounds ? MODEL.shape_count : 0) UPDATED(bounds, s) = current_bound(s);
    end_phase();
    FOR_EACH(s, 0, ROWS_TO_UPDATE(shapes)) UPDATED(shapes, s) = current_shape(s);
    FOR_EACH(i, 0, has_bounds ? MODEL.group_count : 0) {
        ShapeGroup group = MODEL.groups.at[i];
        if (group.bound != group.first) UPDATED(bounds, group.bound) = refitted_group(group);
    }
    end_phase();
    FOR_EACH(once, 0, ROWS_TO_UPDATE(grid_scales)) {
        float radius = TINY;
        FOR_RANGE(i, 0, MODEL.grid.member_count)
            radius = max(radius, UPDATED(bounds, MODEL.grid_members.at[i].bound).radius);
        UPDATED(grid_scales, 0) = grid_scale(radius);
    }
}

FN BvhNode refitted_leaf(BvhNode node) {
    int g = MODEL.geom_order.at[bvh_leaf_first(bvh_link(node))];
    Geom geom = MODEL.geoms.at[g];
    Shape shape = primitive(geom.kind, FIELD_VEC3(geom_size, 3 * g));
    vec3 centre = vec3(0.0f), size = shape.size + vec3(shape.radius);
    if (has_asset(geom.kind) && asset_of(g) != NONE) {
        centre = MODEL.assets.at[asset_of(g)].centre;
        size = MODEL.assets.at[asset_of(g)].size;
    }
    Pose pose = static_geom_pose(g);
    centre = transform(pose, centre);
    vec3 reach = magnitudes(rotation_matrix(pose.quat)) * size + vec3(geom.slack);
    return bvh_refitted(node, centre - reach, centre + reach);
}

// The tree keeps its topology, and is refitted from the leaves up.
FN void refit_static_tree() {
    if (ROWS_TO_UPDATE(static_nodes) == 0) return;
    for (int level = MODEL.static_tree.level_count - 1; level >= 0; --level) {
        FOR_EACH(i, MODEL.static_levels.at[level], MODEL.static_levels.at[level + 1]) {
            BvhNode node = UPDATED(static_nodes, i);
            int link = bvh_link(node);
            UPDATED(static_nodes, i) =
                link < 0 ? refitted_leaf(node)
                         : bvh_around(node, UPDATED(static_nodes, link), UPDATED(static_nodes, link + 1));
        }
        end_phase();
    }
}

#endif
