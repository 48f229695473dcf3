// The motion of a guiding centre in `args.field` (Littlejohn 1983). Vectors are (R, phi, Z). With parallel speed v,
// magnetic moment mu, b = B / |B| and B* = B + rho v curl b,
//
//     dX/dt = (v B* + rho mu b x grad |B|) / (b . B*)          dv/dt = -mu B* . grad |B| / (b . B*)
//
// A state is (x, z, phi, v).
#ifndef TRINE_PARTICLES_TOKAMAK_KERNELS_GUIDING_CENTRE_H
#define TRINE_PARTICLES_TOKAMAK_KERNELS_GUIDING_CENTRE_H

CONST float TURN = 6.283185307f;

struct GridCell {
    int index;
    float s, t;
    float inside;  // 0 for a point beyond the grid, which gets the nearest cell, and otherwise 1
};

FN GridCell cell_of(PlaneGrid grid, float x, float z) {
    float s = (x - grid.corner.x) * grid.cells_per_length.x, t = (z - grid.corner.y) * grid.cells_per_length.y;
    float near_s = clamp(s, 0.0f, float(grid.columns)), near_t = clamp(t, 0.0f, float(grid.rows));
    int column = clamp(int(near_s), 0, grid.columns - 1), row = clamp(int(near_t), 0, grid.rows - 1);
    GridCell cell = {row * grid.columns + column, near_s - float(column), near_t - float(row),
                     abs(s - near_s) + abs(t - near_t) == 0.0f ? 1.0f : 0.0f};
    return cell;
}

// A cubic's value and its first two derivatives.
FN vec3 cubic_jet(vec4 c, float t) {
    float cubed = t * c.w, half_bend = c.z + 3.0f * cubed;
    return vec3(c.x + t * (c.y + t * (c.z + cubed)), c.y + t * (c.z + half_bend), 2.0f * half_bend);
}

struct Flux {
    float value, x, z, xx, xz, zz;
};

FN vec4 flux_cubic(int cell, int power) { return args.field.flux.at[4 * cell + power]; }

FN Flux flux_of(GridCell cell, vec4 first, vec4 second, vec4 third, vec4 fourth) {
    vec3 rows[4] = {cubic_jet(first, cell.s), cubic_jet(second, cell.s), cubic_jet(third, cell.s),
                    cubic_jet(fourth, cell.s)};
    vec3 value = cubic_jet(vec4(rows[0].x, rows[1].x, rows[2].x, rows[3].x), cell.t);
    vec3 slope = cubic_jet(vec4(rows[0].y, rows[1].y, rows[2].y, rows[3].y), cell.t);
    vec3 bend = cubic_jet(vec4(rows[0].z, rows[1].z, rows[2].z, rows[3].z), cell.t);
    float per_x = args.field.grid.cells_per_length.x, per_z = args.field.grid.cells_per_length.y;
    Flux psi = {value.x,
                slope.x * per_x,
                value.y * per_z,
                bend.x * per_x * per_x,
                slope.y * per_x * per_z,
                value.z * per_z * per_z};
    return psi;
}

FN float along_pieces(float flux) {
    return clamp(flux * args.field.per_edge_flux, 0.0f, 1.0f) * float(args.field.toroidal_pieces);
}

FN int toroidal_piece(float flux) { return min(int(along_pieces(flux)), args.field.toroidal_pieces - 1); }

// F and dF/dpsi.
FN vec2 toroidal_of(float flux, vec4 cubic) {
    float along = along_pieces(flux), pieces = float(args.field.toroidal_pieces);
    vec3 f = cubic_jet(cubic, along - float(toroidal_piece(flux)));
    return vec2(f.x, f.y * args.field.per_edge_flux * (along < pieces ? pieces : 0.0f));
}

struct LocalField {
    vec3 direction, curl;  // b and curl b
    vec3 gradient;         // of |B|
    vec3 flux_gradient;
    float strength, per_major_radius;
};

FN LocalField field_of(Flux psi, vec4 toroidal_cubic, float x) {
    LocalField field;
    field.flux_gradient = vec3(psi.x, 0.0f, psi.z);
    field.per_major_radius = 1.0f / (1.0f + x);

    // R B and its derivatives, whose parts along b change its size, and whose other parts turn it.
    vec2 f = toroidal_of(psi.value, toroidal_cubic);
    vec3 scaled = vec3(-psi.z, f.x, psi.x);
    vec3 along_x = vec3(-psi.xz, f.y * psi.x, psi.xx), along_z = vec3(-psi.zz, f.y * psi.z, psi.xz);
    float squared = dot(scaled, scaled), per_size = inversesqrt(squared);
    vec3 b = per_size * scaled;
    float growth_x = dot(b, along_x), growth_z = dot(b, along_z);
    vec3 b_x = per_size * (along_x - growth_x * b), b_z = per_size * (along_z - growth_z * b);

    field.direction = b;
    field.curl = vec3(-b_z.y, b_z.x - b_x.z, b.y * field.per_major_radius + b_x.y);
    field.strength = squared * per_size * field.per_major_radius;
    field.gradient = field.per_major_radius * vec3(growth_x - field.strength, 0.0f, growth_z);
    return field;
}

FN LocalField field_in(GridCell cell, float x) {
    int i = cell.index;
    Flux psi = flux_of(cell, flux_cubic(i, 0), flux_cubic(i, 1), flux_cubic(i, 2), flux_cubic(i, 3));
    return field_of(psi, args.field.toroidal.at[toroidal_piece(psi.value)], x);
}

struct Motion {
    vec4 rate;  // of the state
    vec3 velocity;
    float drift_scale;  // rho / (b . B*), which multiplies every drift
};

FN Motion motion_in(LocalField field, float v, float mu) {
    float rho = args.field.larmor_radius;
    vec3 modified = field.strength * field.direction + (rho * v) * field.curl;
    float per_parallel = 1.0f / dot(field.direction, modified);
    Motion motion;
    motion.drift_scale = rho * per_parallel;
    motion.velocity =
        (v * per_parallel) * modified + (mu * motion.drift_scale) * cross(field.direction, field.gradient);
    motion.rate = vec4(motion.velocity.x, motion.velocity.z, motion.velocity.y * field.per_major_radius * (1.0f / TURN),
                       -mu * per_parallel * dot(modified, field.gradient));
    return motion;
}

// Classical Runge-Kutta: each stage's share of the step, and how far its rate carries the next stage.
CONST int STAGES = 4;
FN float stage_share(int stage) { return stage == 0 || stage == STAGES - 1 ? 1.0f / 6.0f : 1.0f / 3.0f; }
FN float stage_reach(int stage) { return stage < 2 ? 0.5f : 1.0f; }

#endif
