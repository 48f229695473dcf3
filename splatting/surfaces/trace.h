// The first surface on a ray, whose direction may have any length. Surfaces are seen only from outside, so a camera may
// sit within a solid, and a ray that leaves a solid cannot meet it again through rounding. But either side of another
// mesh stops a shadow's ray, because meshes are often open.
#ifndef TRINE_SPLATTING_SURFACES_TRACE_H
#define TRINE_SPLATTING_SURFACES_TRACE_H

CONST float LEAST_SHADING = 0.5f;  // a solid of less opacity casts no shadow

struct Hit {
    float t;  // before there is one, the ray's end
    int solid, facet;
};

int world;

FN Solid solid_at(int i) { return args.scene.solids.at[world * args.scene.solid_stride + i]; }
FN Stance stance_of(int i) { return args.stances.all.at[world * args.stances.per_world + i]; }

FN Ray into(Stance stance, Ray ray) {
    Ray own = {(ray.origin - origin_of(stance)) * axes_of(stance), ray.direction * axes_of(stance)};
    return own;
}

// Walking a hierarchy

// With the direction's reciprocal in its place.
FN Ray for_boxes(Ray ray) {
    vec3 d = signs_of(ray.direction) * max(abs(ray.direction), vec3(1e-20f));
    Ray inverted = {ray.origin, vec3(1.0f / d.x, 1.0f / d.y, 1.0f / d.z)};
    return inverted;
}

// Where the ray enters the box between `from` and `to`, or ENDLESS.
FN float entry_of(BvhBox box, Ray inverted, float from, float to) {
    const float slack = 1.000001f;  // a flat box must not be missed through rounding
    vec3 a = (corner_of(box.low) - inverted.origin) * inverted.direction;
    vec3 b = (corner_of(box.high) - inverted.origin) * inverted.direction;
    float enters = max(largest(min(a, b)), from), leaves = min(-largest(-max(a, b)), to);
    return enters <= slack * leaves ? enters : ENDLESS;
}

// The links to follow now and later. Either may be empty.
struct Fork {
    int nearer, farther;
};

FN Fork fork_at(CONST_PTR(BvhBox) boxes, int first, Ray inverted, float from, float to) {
    BvhBox a = boxes.at[first], b = boxes.at[first + 1];
    float enters_a = entry_of(a, inverted, from, to), enters_b = entry_of(b, inverted, from, to);
    int link_a = enters_a < ENDLESS ? int(a.low.w) : EMPTY_LINK,
        link_b = enters_b < ENDLESS ? int(b.low.w) : EMPTY_LINK;
    Fork fork = {enters_a <= enters_b ? link_a : link_b, enters_a <= enters_b ? link_b : link_a};
    return fork;
}

// Follows `link` down to a leaf, which may be empty, and leaves the farther sides for `later`. It is a macro because a
// function would get a copy of that array.
#define DESCEND(boxes, first_box)                                              \
    while (link >= 0) {                                                        \
        Fork fork = fork_at(boxes, (first_box) + link, inverted, from, hit.t); \
        if (fork.farther != EMPTY_LINK) later[waiting++] = fork.farther;       \
        link = fork.nearer;                                                    \
    }

// Surfaces

// Moller and Trumbore (1997). Facets overlap a little, so that no ray slips between two.
FN float meet_facet(Ray ray, Facet facet, bool either_side) {
    const float seam = 1e-5f;
    vec3 offset = ray.origin - vec3(facet.corner);
    vec3 p = cross(ray.direction, vec3(facet.second_side)), q = cross(offset, vec3(facet.first_side));
    float facing = dot(vec3(facet.first_side), p), u = dot(offset, p), v = dot(ray.direction, q);
    float side = either_side ? sign_of(facing) : 1.0f;
    bool inside =
        side * facing > 0.0f && min(min(side * u, side * v), side * (facing - u - v)) >= -seam * side * facing;
    return inside ? dot(vec3(facet.second_side), q) / facing : ENDLESS;
}

FN float meet_plane(Ray ray, vec3 size) {
    float t = ray.direction.z < 0.0f ? -ray.origin.z / ray.direction.z : ENDLESS;
    vec3 point = abs(ray.origin + t * ray.direction);
    return (size.x > 0.0f && point.x > size.x) || (size.y > 0.0f && point.y > size.y) ? ENDLESS : t;
}

FN float meet_convex(Ray ray, Solid solid) {
    vec3 size = solid.size;
    bool capsule = solid.kind == SOLID_CAPSULE;
    vec2 inside = solid.kind == SOLID_BOX ? within_box(ray, -size, size)
                  : solid.kind == SOLID_ELLIPSOID
                      ? within_quadric(ray, vec3(0.0f), vec3(1.0f / size.x, 1.0f / size.y, 1.0f / size.z))
                      : within_rod(ray, size.x, capsule ? size.z - size.x : size.z, capsule);
    return inside.x <= inside.y ? inside.x : ENDLESS;
}

FN void take_nearer(REF(Hit) hit, float from, float t, int solid, int facet) {
    Hit found = {t, solid, facet};
    if (t > from && t < hit.t) hit = found;
}

FN void trace_mesh(Ray ray, int solid, int link, float from, bool either_side, REF(Hit) hit) {
    Ray inverted = for_boxes(ray);
    int later[DEEPEST], waiting = 0;
    for (;; link = later[--waiting]) {
        DESCEND(args.scene.mesh_boxes, 0)
        for (int facet = first_in_leaf(link); facet < first_in_leaf(link) + count_in_leaf(link); ++facet) {
            take_nearer(hit, from, meet_facet(ray, args.scene.facets.at[facet], either_side), solid, facet);
        }
        if (waiting == 0) break;
    }
}

// Between `from` and `to`. A shadow's ray names the solid that it leaves, and for it any hit will do.
FN Hit trace(Ray ray, float from, float to, int left) {
    bool shadow = left != ABSENT;
    Hit hit = {to, ABSENT, ABSENT};
    for (int i = 0; i < args.scene.plane_count; ++i) {
        int plane = args.scene.planes.at[i];
        take_nearer(hit, from, meet_plane(into(stance_of(plane), ray), solid_at(plane).size), plane, ABSENT);
    }

    Ray inverted = for_boxes(ray);
    int later[DEEPEST], waiting = 0;
    for (int link = args.scene.root;; link = later[--waiting]) {
        DESCEND(args.scene.world_boxes, world * args.scene.box_count)
        if (link != EMPTY_LINK && !(shadow && args.scene.paints.at[first_in_leaf(link)].opacity < LEAST_SHADING)) {
            int i = first_in_leaf(link);
            Solid solid = solid_at(i);
            Ray own = into(stance_of(i), ray);
            if (solid.kind == SOLID_MESH) {
                trace_mesh(own, i, solid.mesh, from, shadow && i != left, hit);
            } else {
                take_nearer(hit, from, meet_convex(own, solid), i, ABSENT);
            }
        }
        if (waiting == 0 || (shadow && hit.solid != ABSENT)) break;
    }
    return hit;
}

#endif
