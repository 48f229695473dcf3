// A height field collides as the triangular prisms under the other shape, two to a cell. Their contact points are then
// reduced to at most MAX_REDUCED_POINTS, so a fine field needs no more room than a coarse one.
#ifndef TRINE_PHYSICS_COLLISION_HEIGHT_FIELD_H
#define TRINE_PHYSICS_COLLISION_HEIGHT_FIELD_H

#include "physics/collision/broad_phase.h"
#include "physics/collision/manifold.h"
#include "physics/collision/support.h"
#include "physics/collision/workspace.h"
#include "physics/step/arena.h"

// The cells under a shape.
struct Footprint {
    int first_column, first_row, columns;
    int pieces;
};

FN vec3 cell_size(Shape field) {
    return vec3(2.0f * field.size.x / float(field.columns), 2.0f * field.size.y / float(field.rows), 0.0f);
}

FN int cell_at(float from_edge, float width, int cells) {
    return clamp(int(clamp(from_edge / width, 0.0f, float(cells))), 0, cells - 1);
}

FN Footprint footprint_of(ShapePair pair, float reach) {
    vec3 extent = magnitudes(pair.axes) * pair.b.size + vec3(pair.b.radius + reach);
    vec3 low = pair.offset + pair.a.size - extent, high = pair.offset + pair.a.size + extent;
    vec3 cell = cell_size(pair.a);
    int first_column = cell_at(low.x, cell.x, pair.a.columns), first_row = cell_at(low.y, cell.y, pair.a.rows);
    int columns = cell_at(high.x, cell.x, pair.a.columns) - first_column + 1;
    int rows = cell_at(high.y, cell.y, pair.a.rows) - first_row + 1;
    Footprint footprint = {first_column, first_row, columns, 2 * columns * rows};
    return footprint;
}

FN float height_at(Shape field, int column, int row) {
    return MODEL.heights.at[field.first_cell + row * (field.columns + 1) + column];
}

// Replaces the height field in `pair` by one of its prisms, and returns the prism's origin. As in MuJoCo, a cell's
// diagonal runs from its lowest x and y to its highest.
FN vec3 cut_prism(Footprint footprint, int piece, REF(ShapePair) pair) {
    int upper = piece % 2, inward = 2 * upper - 1;
    int column = footprint.first_column + piece / 2 % footprint.columns + 1 - upper;
    int row = footprint.first_row + piece / 2 / footprint.columns + upper;
    float height = height_at(pair.a, column, row);
    vec2 rise =
        vec2(height_at(pair.a, column + inward, row) - height, height_at(pair.a, column, row - inward) - height);
    vec3 cell = cell_size(pair.a);
    vec3 corner = vec3(float(column) * cell.x - pair.a.size.x, float(row) * cell.y - pair.a.size.y, height);

    pair.offset -= corner;
    pair.a.kind = SHAPE_PRISM;
    pair.a.size = vec3(float(inward) * cell.x, -float(inward) * cell.y, height + pair.a.size.z);
    pair.a.rise = rise;
    pair.a.scale = length(pair.a.size);
    return corner;
}

// Whether a prism is beyond reach of the other shape's bounding box along an axis that does not point downwards.
FN bool is_separating_axis(ShapePair pair, vec3 axis, float reach) {
    float highest = max(max(dot(axis, prism_leg(pair.a, 0)), dot(axis, prism_leg(pair.a, 1))), 0.0f);
    float lowest = dot(axis, pair.offset) - dot(abs(axis * pair.axes), pair.b.size);
    return lowest - highest > (pair.b.radius + reach) * length(axis);
}

// A conservative test, which spares most prisms GJK. Its axes are the vertical, the normals of the prism's top and
// diagonal side, and two that are perpendicular to the other shape's z axis, which is a capsule's own.
FN bool may_touch_prism(ShapePair pair, float reach) {
    vec3 top = cross(prism_leg(pair.a, 1), prism_leg(pair.a, 0)), diagonal = vec3(pair.a.size.y, pair.a.size.x, 0.0f);
    vec3 aside = cross(unit_axis(2), pair.axes[2]);
    return !(is_separating_axis(pair, unit_axis(2), reach) || is_separating_axis(pair, top, reach) ||
             is_separating_axis(pair, -diagonal, reach) ||
             is_separating_axis(pair, sign_of(dot(aside, pair.offset)) * aside, reach) ||
             is_separating_axis(pair, cross(pair.axes[2], aside), reach));
}

// The first piece from `first` on that the other shape may touch. With this search apart, a warp's lanes all go on to
// collide a prism at the same time.
FN int next_near_piece(Footprint footprint, int first, ShapePair pair, float reach) {
    FOR_RANGE(piece, first, footprint.pieces) {
        ShapePair cut = pair;
        cut_prism(footprint, piece, cut);
        if (may_touch_prism(cut, reach)) return piece;
    }
    return footprint.pieces;
}

// The height of the ground at a point of the height field's frame, or minus infinity beyond its edge.
FN float ground_height(Shape prism, vec3 point) {
    float x = point.x / abs(prism.size.x) + 0.5f * float(prism.columns),
          y = point.y / abs(prism.size.y) + 0.5f * float(prism.rows);
    if (!(min(x, y) >= 0.0f && x < float(prism.columns) && y < float(prism.rows))) return -UNBOUNDED;
    int column = int(x), row = int(y);
    float u = x - float(column), v = y - float(row);
    float first = height_at(prism, column, row), last = height_at(prism, column + 1, row + 1);
    float middle = u > v ? height_at(prism, column + 1, row) : height_at(prism, column, row + 1);
    return first + max(u, v) * (middle - first) + min(u, v) * (last - middle);
}

CONST float SIDEWAYS = 0.5f;  // cosine

// Whether a prism's contact normal is one that the whole surface has. A normal that leans out over the prism's edge is
// so only if the ground falls away there.
FN bool is_normal_of_ground(Shape prism, vec3 point, vec3 normal) {
    const float probe = 0.05f;  // of a cell
    vec3 top = prism_normal(prism);
    if (max(dot(normal, top), normal.z) < SIDEWAYS) return false;
    vec3 lean = top.z * normal - normal.z * top;
    if (squared(lean) < FLAT_TILT * FLAT_TILT) return true;

    vec3 stride = probe * min(abs(prism.size.x), abs(prism.size.y)) * normalize(lean);
    float climb = ground_height(prism, point + stride) - point.z;
    return dot(normal, stride) + normal.z * climb < FLAT_TILT * length(stride);
}

// The height field's outer wall or underside through which the shape would leave soonest: its normal, and the shape's
// signed distance in w.
FN vec4 nearest_wall(ShapePair pair, vec3 corner) {
    vec3 walls = vec3(0.5f * float(pair.a.columns), 0.5f * float(pair.a.rows), 1.0f) * abs(pair.a.size) -
                 corner.z * unit_axis(2);
    vec3 sides = vec3(sign_of(corner.x + pair.offset.x), sign_of(corner.y + pair.offset.y), -1.0f);
    vec4 nearest = vec4(0.0f, 0.0f, 0.0f, -UNBOUNDED);
    for (int axis = 0; axis < 3; ++axis) {
        vec3 outward = sides * unit_axis(axis);
        float distance = dot(corner + support_of_b(pair, -outward), outward) - pair.b.radius - walls[axis];
        if (distance > nearest.w) nearest = vec4(outward, distance);
    }
    return nearest;
}

// Most sides of prisms are internal, and would catch a sliding shape. A shape that would leave through one of those
// must leave through the top instead, unless one of the height field's outer walls is nearer.
FN void correct_internal_edge(ShapePair pair, vec3 corner, REF(Separation) deepest, REF(bool) has_point) {
    if (is_normal_of_ground(pair.a, corner + deepest.point - deepest.distance * deepest.normal, deepest.normal)) return;

    vec3 top = prism_normal(pair.a);
    vec3 lowest = support_of_b(pair, -top) - pair.b.radius * top;
    vec4 wall = nearest_wall(pair, corner);
    if (wall.w > dot(lowest, top)) {
        if (dot(deepest.normal, vec3(wall)) < SIDEWAYS) deepest.distance = UNBOUNDED;
        return;
    }

    vec3 foot = lowest - dot(lowest, top) * top;
    float u = foot.x / pair.a.size.x, v = foot.y / pair.a.size.y;
    has_point = min(u, v) >= 0.0f && u + v <= 1.0f;
    bool misses = deepest.distance > 0.0f || (is_smooth(pair.b) && !has_point);
    deepest = make_separation(top, misses ? UNBOUNDED : dot(lowest, top), lowest);
}

#endif
