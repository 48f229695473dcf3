// The colour of a surface, by OpenGL's fixed model, for which MuJoCo's materials and lights are made:
//
//   texel (emission c + sum over lamps of min(1, strength (ambient c + n.l diffuse c + (n.h)^shininess specular))),
//
// where c is the paint's colour, n the normal, l the direction to the lamp and h that halfway to the eye.
#ifndef TRINE_SPLATTING_SURFACES_SHADE_H
#define TRINE_SPLATTING_SURFACES_SHADE_H

CONST float CLEARANCE = 2e-5f;  // of a point's distance, for rays that go on from it

// A ray from the eye, or from its mirror image, and how the direction changes over the patch that it stands for.
struct Beam {
    Ray ray;
    vec3 across, down;
};

// A point on a solid, in the solid's frame.
struct Spot {
    vec3 normal;
    TexturePatch texture_patch;
    bool mirrors;
};

FN vec3 convex_normal(Solid solid, vec3 point) {
    vec3 size = solid.size, reciprocal = vec3(1.0f / size.x, 1.0f / size.y, 1.0f / size.z), scaled = reciprocal * point;
    if (solid.kind == SOLID_PLANE) return unit_axis(2);
    if (solid.kind == SOLID_ELLIPSOID) return reciprocal * scaled;
    if (solid.kind == SOLID_BOX) return scaled * unit_axis(longest_axis(scaled));
    if (solid.kind == SOLID_CAPSULE) return point - clamp(point.z, size.x - size.z, size.z - size.x) * unit_axis(2);
    vec3 radial = vec3(scaled.x, scaled.y, 0.0f);
    return squared(radial) > scaled.z * scaled.z ? radial : scaled - radial;
}

// A point's weights for a facet's second and third corners are its offset from the first, dotted with `to_b` and
// `to_c`.
FN void interpolate_corners(int index, Dab dab, bool maps, REF(Spot) spot) {
    Facet facet = args.scene.facets.at[index];
    vec3 area = cross(vec3(facet.first_side), vec3(facet.second_side)), dual = area / max(squared(area), TINY);
    vec3 to_b = cross(vec3(facet.second_side), dual), to_c = cross(dual, vec3(facet.first_side));
    CornerLook a = args.scene.corners.at[3 * index], b = args.scene.corners.at[3 * index + 1],
               c = args.scene.corners.at[3 * index + 2];
    dab.point -= vec3(facet.corner);
    spot.normal =
        a.normal + dot(dab.point, to_b) * (b.normal - a.normal) + dot(dab.point, to_c) * (c.normal - a.normal);
    if (!maps) return;
    spot.texture_patch = linear_patch(a.uv, (b.uv.x - a.uv.x) * to_b + (c.uv.x - a.uv.x) * to_c,
                                      (b.uv.y - a.uv.y) * to_b + (c.uv.y - a.uv.y) * to_c, dab);
}

// Neighbouring rays are taken to meet the tangent plane (Igehy 1999).
FN Spot spot_at(Beam beam, Hit hit, Paint paint) {
    Solid solid = solid_at(hit.solid);
    Stance stance = stance_of(hit.solid);
    Ray ray = into(stance, beam.ray);
    vec3 point = ray.origin + hit.t * ray.direction, normal = convex_normal(solid, point);
    if (hit.facet != ABSENT) {
        Facet facet = args.scene.facets.at[hit.facet];
        normal = cross(vec3(facet.first_side), vec3(facet.second_side));
    }
    vec3 slide = ray.direction / min(dot(ray.direction, normal), -TINY);
    vec3 across = hit.t * (beam.across * axes_of(stance)), down = hit.t * (beam.down * axes_of(stance));
    Dab dab = {point, across - dot(across, normal) * slide, down - dot(down, normal) * slide};

    Spot spot = {normal, patch_on(solid, paint, dab), paint.reflectance > 0.0f && normal.z > 0.0f};
    if (hit.facet != ABSENT) interpolate_corners(hit.facet, dab, paint.mapping == MAP_CORNERS, spot);
    spot.normal = direction_or(axes_of(stance) * spot.normal, vec3(stance.z));
    return spot;
}

// A directional lamp's shadows begin at the plane through its own position.
FN vec3 light_from(Lamp lamp, int solid, Paint paint, vec3 point, vec3 normal, vec3 to_eye) {
    Stance stance = stance_of(lamp.stance == ABSENT ? args.camera : lamp.stance);
    vec3 to_lamp = origin_of(stance) - point;
    Ray ray = {point, lamp.directional != 0 ? -vec3(stance.z) : direction_or(to_lamp, normal)};
    float reach = dot(to_lamp, ray.direction), strength = 1.0f;
    if (lamp.directional == 0) {
        float aim = -dot(ray.direction, vec3(stance.z));
        if (aim < lamp.cutoff_cosine) return vec3(0.0f);
        strength =
            pow(max(aim, TINY), lamp.exponent) / max(dot(lamp.attenuation, vec3(1.0f, reach, reach * reach)), TINY);
    }
    vec3 light = lamp.ambient * paint.colour;
    float facing = dot(normal, ray.direction), clearance = CLEARANCE * (length(point) + length(to_eye));
    if (facing > 0.0f && (lamp.casts_shadows == 0 || trace(ray, clearance, reach, solid).solid == ABSENT)) {
        float highlight = dot(normal, direction_or(ray.direction + normalize(to_eye), normal));
        light += facing * lamp.diffuse * paint.colour +
                 paint.specular * pow(max(highlight, TINY), paint.shininess) * lamp.specular;
    }
    return min(strength * light, vec3(1.0f));
}

FN vec3 light_on(int solid, Paint paint, vec3 point, vec3 normal, vec3 to_eye) {
    vec3 sum = paint.emission * paint.colour;
    NO_UNROLL for (int i = 0; i < args.scene.lamp_count; ++i) sum +=
        light_from(args.scene.lamps.at[i], solid, paint, point, normal, to_eye);
    return sum;
}

#endif
