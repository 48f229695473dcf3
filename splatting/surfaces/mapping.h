// Where a point of a solid lies in a texture, as in MuJoCo's renderer.
#ifndef TRINE_SPLATTING_SURFACES_MAPPING_H
#define TRINE_SPLATTING_SURFACES_MAPPING_H

// A point in its solid's frame, and the offsets along the surface to where the neighbouring rays meet it.
struct Dab {
    vec3 point, across, down;
};

// `s` and `t` are the gradients of the two coordinates.
FN TexturePatch patch_at(vec2 at, vec3 s, vec3 t, Dab dab) {
    TexturePatch p = {0, at, vec2(dot(s, dab.across), dot(t, dab.across)), vec2(dot(s, dab.down), dot(t, dab.down))};
    return p;
}

FN TexturePatch linear_patch(vec2 offset, vec3 s, vec3 t, Dab dab) {
    return patch_at(vec2(offset.x + dot(s, dab.point), offset.y + dot(t, dab.point)), s, t, dab);
}

FN Dab scaled_dab(vec3 scale, Dab dab) {
    Dab scaled = {scale * dab.point, scale * dab.across, scale * dab.down};
    return scaled;
}

// Faces lie as in OpenGL.
FN TexturePatch cube_patch(Dab dab) {
    int axis = longest_axis(dab.point);
    float side = sign_of(dab.point[axis]), scale = 0.5f / max(abs(dab.point[axis]), TINY);
    vec3 s = axis == 0 ? vec3(0.0f, 0.0f, -side) : vec3(axis == 1 ? 1.0f : side, 0.0f, 0.0f);
    vec3 t = axis == 1 ? vec3(0.0f, 0.0f, side) : vec3(0.0f, -1.0f, 0.0f);
    TexturePatch p = linear_patch(vec2(0.5f, 0.5f), scale * s, scale * t, dab);
    p.face = 2 * axis + int(side < 0.0f);
    return p;
}

// The first coordinate goes once round z. The second goes down the side of a cylinder, or else with the angle from the
// top, of which it spans `half_turns`.
FN TexturePatch round_patch(Dab unit, float half_turns) {
    vec3 p = unit.point;
    float radius = max(length(vec3(p.x, p.y, 0.0f)), 1e-6f), turns = atan(p.y, p.x) / (2.0f * PI);
    vec3 around = vec3(-p.y, p.x, 0.0f) / (2.0f * PI * radius * radius);
    if (half_turns == 0.0f)
        return patch_at(vec2(turns - floor(turns), 0.5f - 0.5f * p.z), around, -0.5f * unit_axis(2), unit);
    float descent = atan(radius, p.z) / (PI * half_turns);
    vec3 downhill = vec3(p.z * p.x / radius, p.z * p.y / radius, -radius) / (PI * half_turns);
    return patch_at(vec2(turns - floor(turns), descent - floor(descent)), around, downhill, unit);
}

// Each face of a box takes the whole unit square, and so does each end and the side of a cylinder or a capsule.
FN TexturePatch unwrapped_patch(Solid solid, Dab dab) {
    vec3 size = solid.size;
    float half_turns = solid.kind == SOLID_ELLIPSOID ? 1.0f : 0.0f;
    if (solid.kind == SOLID_CAPSULE) size.z -= size.x;
    if (solid.kind == SOLID_CAPSULE && abs(dab.point.z) >= size.z) {
        dab.point.z -= sign_of(dab.point.z) * size.z;
        size.z = size.x;
        half_turns = 0.5f;
    }
    Dab unit = scaled_dab(vec3(1.0f / size.x, 1.0f / size.y, 1.0f / size.z), dab);
    bool box = solid.kind == SOLID_BOX,
         lid = solid.kind == SOLID_CYLINDER && 2.0f * unit.point.z * unit.point.z > squared(unit.point);
    if (!box && !lid) return round_patch(unit, half_turns);
    int axis = lid ? 2 : longest_axis(unit.point);
    return linear_patch(vec2(0.5f, 0.5f), 0.5f * unit_axis(axis == 0 ? 1 : 0),
                        (lid ? 0.5f : -0.5f) * unit_axis(axis == 2 ? 1 : 2), unit);
}

FN vec2 stretched(vec2 v, vec3 scale) { return vec2(scale.x * v.x, scale.y * v.y); }

// For all mappings but that by corners.
FN TexturePatch patch_on(Solid solid, Paint paint, Dab dab) {
    if (paint.mapping == MAP_CUBE) return cube_patch(scaled_dab(paint.scale, dab));
    if (paint.mapping != MAP_WRAPPED)
        return linear_patch(paint.offset, paint.scale.x * unit_axis(0), paint.scale.y * unit_axis(1), dab);
    TexturePatch p = unwrapped_patch(solid, dab);
    TexturePatch repeated = {0, stretched(p.at, paint.scale), stretched(p.across, paint.scale),
                             stretched(p.down, paint.scale)};
    return repeated;
}

#endif
