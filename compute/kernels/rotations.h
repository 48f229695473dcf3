// Vectors and quaternions, for a kernel's body.
#ifndef TRINE_COMPUTE_KERNELS_ROTATIONS_H
#define TRINE_COMPUTE_KERNELS_ROTATIONS_H

CONST float PI = 3.14159265358979f;
CONST float TINY = 1e-30f;

FN float squared(vec3 v) { return dot(v, v); }
FN float sign_of(float x) { return x < 0.0f ? -1.0f : 1.0f; }
FN vec3 signs_of(vec3 v) { return vec3(sign_of(v.x), sign_of(v.y), sign_of(v.z)); }
FN vec3 unit_axis(int i) { return vec3(float(i == 0), float(i == 1), float(i == 2)); }

FN float largest(vec3 v) { return max(v.x, max(v.y, v.z)); }
FN float sum_of(vec3 v) { return v.x + v.y + v.z; }
// For each axis, the product and the sum of the other two components.
FN vec3 cross_terms(vec3 v) { return vec3(v.y * v.z, v.z * v.x, v.x * v.y); }
FN vec3 other_sums(vec3 v) { return vec3(v.y + v.z, v.z + v.x, v.x + v.y); }

FN int longest_axis(vec3 v) {
    vec3 size = abs(v);
    if (size.x >= size.y && size.x >= size.z) return 0;
    return size.y >= size.z ? 1 : 2;
}

// Normalises v, unless it is too short to have a direction.
FN vec3 direction_or(vec3 v, vec3 fallback) { return squared(v) > TINY ? normalize(v) : fallback; }

// An orthonormal basis whose columns are the unit vector n and two tangents (Duff et al. 2017).
FN mat3 frame_around(vec3 n) {
    float s = sign_of(n.z);
    float a = -1.0f / (s + n.z);
    float b = n.x * n.y * a;
    return mat3(n, vec3(1.0f + s * n.x * n.x * a, s * b, -s * n.x), vec3(b, s + n.y * n.y * a, -n.y));
}

// Quaternions are (x, y, z, w), with the scalar part last.

FN vec4 no_rotation() { return vec4(0.0f, 0.0f, 0.0f, 1.0f); }
FN vec4 conjugate(vec4 q) { return vec4(-vec3(q), q.w); }
FN vec4 unit_quaternion(vec4 q) { return dot(q, q) < TINY ? no_rotation() : inversesqrt(dot(q, q)) * q; }

FN vec4 multiply(vec4 a, vec4 b) {
    return vec4(a.w * vec3(b) + b.w * vec3(a) + cross(vec3(a), vec3(b)), a.w * b.w - dot(vec3(a), vec3(b)));
}

FN vec3 rotate(vec4 q, vec3 v) {
    vec3 t = 2.0f * cross(vec3(q), v);
    return v + q.w * t + cross(vec3(q), t);
}

FN vec3 unrotate(vec4 q, vec3 v) { return rotate(conjugate(q), v); }

FN mat3 rotation_matrix(vec4 q) {
    float x = 2.0f * q.x, y = 2.0f * q.y, z = 2.0f * q.z;
    return mat3(vec3(1.0f - y * q.y - z * q.z, x * q.y + z * q.w, x * q.z - y * q.w),
                vec3(x * q.y - z * q.w, 1.0f - x * q.x - z * q.z, y * q.z + x * q.w),
                vec3(x * q.z + y * q.w, y * q.z - x * q.w, 1.0f - x * q.x - y * q.y));
}

// The quaternion of a unit axis and an angle in radians. It sums Taylor series, because Vulkan's sin is too coarse.
// Whole turns are subtracted first, with 2 pi split in two floats to keep the remainder's precision.
FN vec4 rotation_about(vec3 axis, float angle) {
    const float turn_head = 6.28125f, turn_tail = 1.9353071795864769e-3f;
    float turns = floor(angle / (2.0f * PI) + 0.5f);
    float x = 0.5f * ((angle - turns * turn_head) - turns * turn_tail);
    float sine = 1.0f, cosine = 1.0f;
    UNROLL for (int n = 12; n > 0; n -= 2) {
        sine = 1.0f - x * x * sine * (1.0f / float(n * (n + 1)));
        cosine = 1.0f - x * x * cosine * (1.0f / float(n * (n - 1)));
    }
    return vec4(x * sine * axis, cosine);
}

// The inverse of that: the axis times the angle, which is at most pi.
FN vec3 rotation_vector(vec4 q) {
    float sine = length(vec3(q));
    return (2.0f * sign_of(q.w) * atan(sine, abs(q.w)) / max(sine, TINY)) * vec3(q);
}

#endif
