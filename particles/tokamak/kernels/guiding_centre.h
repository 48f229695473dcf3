// The guiding-centre equations of motion (Littlejohn 1983). Vectors are (R, phi, Z). With parallel velocity v, magnetic
// moment mu, b = B / |B| and B* = B + rho v curl b,
//
//     dX/dt = (v B* + rho mu b x grad |B|) / (b . B*)          dv/dt = -mu B* . grad |B| / (b . B*)
//
// These hold the grad-B and curvature drifts and the mirror force. A state is (x, z, phi, v).
#ifndef TRINE_PARTICLES_TOKAMAK_KERNELS_GUIDING_CENTRE_H
#define TRINE_PARTICLES_TOKAMAK_KERNELS_GUIDING_CENTRE_H

#include "particles/tokamak/kernels/magnetic_field.h"

CONST float TURN = 6.283185307f;

// A cubic's value and its first two derivatives.
FN vec3 cubic_derivatives(vec4 c, float t) {
    float cubed = t * c.w, half_second = c.z + 3.0f * cubed;
    return vec3(c.x + t * (c.y + t * (c.z + cubed)), c.y + t * (c.z + half_second), 2.0f * half_second);
}

// The poloidal flux psi, and its derivatives.
struct Flux {
    float value, x, z, xx, xz, zz;
};

FN vec4 flux_cubic(MagneticField equilibrium, int cell, int power) { return equilibrium.flux.at[4 * cell + power]; }

FN Flux flux_of(MagneticField equilibrium, GridCell cell, vec4 first, vec4 second, vec4 third, vec4 fourth) {
    vec3 rows[4] = {cubic_derivatives(first, cell.s), cubic_derivatives(second, cell.s),
                    cubic_derivatives(third, cell.s), cubic_derivatives(fourth, cell.s)};
    vec3 value = cubic_derivatives(vec4(rows[0].x, rows[1].x, rows[2].x, rows[3].x), cell.t);
    vec3 slope = cubic_derivatives(vec4(rows[0].y, rows[1].y, rows[2].y, rows[3].y), cell.t);
    vec3 second_derivative = cubic_derivatives(vec4(rows[0].z, rows[1].z, rows[2].z, rows[3].z), cell.t);
    float per_x = equilibrium.grid.cells_per_length.x, per_z = equilibrium.grid.cells_per_length.y;
    Flux psi = {value.x,
                slope.x * per_x,
                value.y * per_z,
                second_derivative.x * per_x * per_x,
                slope.y * per_x * per_z,
                value.z * per_z * per_z};
    return psi;
}

FN float along_pieces(MagneticField equilibrium, float flux) {
    return clamp(flux * equilibrium.inverse_edge_flux, 0.0f, 1.0f) * float(equilibrium.toroidal_pieces);
}

FN int toroidal_piece(MagneticField equilibrium, float flux) {
    return min(int(along_pieces(equilibrium, flux)), equilibrium.toroidal_pieces - 1);
}

// F = R B_phi, and dF/dpsi.
FN vec2 toroidal_of(MagneticField equilibrium, float flux, vec4 cubic) {
    float along = along_pieces(equilibrium, flux), pieces = float(equilibrium.toroidal_pieces);
    vec3 f = cubic_derivatives(cubic, along - float(toroidal_piece(equilibrium, flux)));
    return vec2(f.x, f.y * equilibrium.inverse_edge_flux * (along < pieces ? pieces : 0.0f));
}

struct LocalField {
    vec3 direction, curl;  // b and curl b
    vec3 gradient;         // of |B|
    vec3 flux_gradient;
    float strength, inverse_major_radius;
};

FN LocalField field_of(MagneticField equilibrium, Flux psi, vec4 toroidal_cubic, float x) {
    LocalField field;
    field.flux_gradient = vec3(psi.x, 0.0f, psi.z);
    field.inverse_major_radius = 1.0f / (1.0f + x);

    // R B and its derivatives. A derivative's part along b changes |R B|, and the rest rotates b.
    vec2 f = toroidal_of(equilibrium, psi.value, toroidal_cubic);
    vec3 scaled = vec3(-psi.z, f.x, psi.x);
    vec3 along_x = vec3(-psi.xz, f.y * psi.x, psi.xx), along_z = vec3(-psi.zz, f.y * psi.z, psi.xz);
    float squared = dot(scaled, scaled), inverse_norm = inversesqrt(squared);
    vec3 b = inverse_norm * scaled;
    float norm_x = dot(b, along_x), norm_z = dot(b, along_z);
    vec3 b_x = inverse_norm * (along_x - norm_x * b), b_z = inverse_norm * (along_z - norm_z * b);

    field.direction = b;
    field.curl = vec3(-b_z.y, b_z.x - b_x.z, b.y * field.inverse_major_radius + b_x.y);
    field.strength = squared * inverse_norm * field.inverse_major_radius;
    field.gradient = field.inverse_major_radius * vec3(norm_x - field.strength, 0.0f, norm_z);
    return field;
}

FN LocalField field_in(MagneticField equilibrium, GridCell cell, float x) {
    int i = cell.index;
    Flux psi = flux_of(equilibrium, cell, flux_cubic(equilibrium, i, 0), flux_cubic(equilibrium, i, 1),
                       flux_cubic(equilibrium, i, 2), flux_cubic(equilibrium, i, 3));
    return field_of(equilibrium, psi, equilibrium.toroidal.at[toroidal_piece(equilibrium, psi.value)], x);
}

struct Motion {
    vec4 rate;  // of the state
    vec3 velocity;
    float drift_scale;  // rho / (b . B*), which multiplies every drift
};

FN Motion motion_in(MagneticField equilibrium, LocalField field, float v, float mu) {
    float rho = equilibrium.larmor_radius;
    vec3 b_star = field.strength * field.direction + (rho * v) * field.curl;
    float inverse_b_star_parallel = 1.0f / dot(field.direction, b_star);
    Motion motion;
    motion.drift_scale = rho * inverse_b_star_parallel;
    motion.velocity =
        (v * inverse_b_star_parallel) * b_star + (mu * motion.drift_scale) * cross(field.direction, field.gradient);
    motion.rate =
        vec4(motion.velocity.x, motion.velocity.z, motion.velocity.y * field.inverse_major_radius * (1.0f / TURN),
             -mu * inverse_b_star_parallel * dot(b_star, field.gradient));
    return motion;
}

// Classical Runge-Kutta (RK4): each stage's weight in the step, and the fraction of the step at which the next stage is
// evaluated.
CONST int RK4_STAGES = 4;
FN float rk4_weight(int stage) { return stage == 0 || stage == RK4_STAGES - 1 ? 1.0f / 6.0f : 1.0f / 3.0f; }
FN float rk4_next_offset(int stage) { return stage < 2 ? 0.5f : 1.0f; }

#endif
