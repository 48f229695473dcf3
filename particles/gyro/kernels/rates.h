// The right-hand sides for a lane's markers: the guiding-centre equations, and the weight equation of push.h. Tables
// are read in loops of their own, so that the arithmetic vectorises.
#ifndef TRINE_PARTICLES_GYRO_KERNELS_RATES_H
#define TRINE_PARTICLES_GYRO_KERNELS_RATES_H

#include "particles/gyro/kernels/gyro_average.h"
#include "particles/tokamak/kernels/guiding_centre.h"

CONST float LOG2_E = 1.442695041f;

OWNED float fluxes[6][LANE_MARKERS];
OWNED vec4 toroidal[LANE_MARKERS];
OWNED vec4 background[LANE_MARKERS];
OWNED float rates[VARIABLES][LANE_MARKERS];
OWNED float tangent_plane[3][LANE_MARKERS];  // of |B|: its value at x = z = 0, and its two slopes

FN GridCell own_cell(int k) { return cell_of(args.field.grid, MARKER(ROW_X, k), MARKER(ROW_Z, k)); }

FN void read_flux() {
    int cells[LANE_MARKERS];
    vec4 cubics[4][LANE_MARKERS];
    FOR_ROW(k, LANE_MARKERS) cells[k] = own_cell(k).index;
    FOR_OWNED(k, LANE_MARKERS) {
        UNROLL for (int power = 0; power < 4; ++power) cubics[power][k] = args.field.flux.at[4 * cells[k] + power];
    }
    FOR_ROW(k, LANE_MARKERS) {
        Flux psi = flux_of(args.field, own_cell(k), cubics[0][k], cubics[1][k], cubics[2][k], cubics[3][k]);
        float parts[6] = {psi.value, psi.x, psi.z, psi.xx, psi.xz, psi.zz};
        UNROLL for (int part = 0; part < 6; ++part) fluxes[part][k] = parts[part];
    }
}

FN void read_profiles() {
    int pieces[LANE_MARKERS], entries[LANE_MARKERS];
    FOR_ROW(k, LANE_MARKERS) {
        float root = sqrt(clamp(fluxes[0][k] * args.field.inverse_edge_flux, 0.0f, 1.0f));
        entries[k] = min(int(root * float(BACKGROUND_ENTRIES)), BACKGROUND_ENTRIES - 1);
        pieces[k] = toroidal_piece(args.field, fluxes[0][k]);
    }
    FOR_OWNED(k, LANE_MARKERS) {
        toroidal[k] = args.field.toroidal.at[pieces[k]];
        background[k] = args.background.at[entries[k]];
    }
}

// For a Maxwellian of energy H, d ln f0 / d psi = d ln n / d psi + (H / T - 3/2) d ln T / d psi.
FN vec2 weight_rate(int k, LocalField field, Motion motion) {
    float v = MARKER(ROW_V_PARALLEL, k), inverse_temperature = background[k].y;
    float energy = (0.5f * v * v + MARKER(ROW_MU, k) * field.strength) * inverse_temperature;
    float log_f0_gradient = background[k].z + (energy - 1.5f) * background[k].w;

    vec3 drive = inverse_temperature * motion.velocity +
                 (motion.drift_scale * log_f0_gradient) * cross(field.flux_gradient, field.direction);
    float around = args.n * field.inverse_major_radius * drive.y;
    float size = -exp2(MARKER(ROW_LOG2_VOLUME, k) + background[k].x - LOG2_E * energy) / float(args.ring_points);
    vec2 value = vec2(ring_values[k].x, ring_values[k].y);
    vec2 work = vec2(drive.x * ring_gradients[k].x + drive.z * ring_gradients[k].z - around * value.y,
                     drive.x * ring_gradients[k].y + drive.z * ring_gradients[k].w + around * value.x);
    return times(phasor(args.n * MARKER(ROW_PHI, k)), vec2(size * work.x, size * work.y));
}

// A marker that leaves the equilibrium's grid stays there. It also notes the field, for the ring of this stage's
// deposit.
FN void find_rates() {
    read_flux();
    read_profiles();
    FOR_ROW(k, LANE_MARKERS) {
        float x = MARKER(ROW_X, k), z = MARKER(ROW_Z, k), inside = own_cell(k).inside;
        Flux psi = {fluxes[0][k], fluxes[1][k], fluxes[2][k], fluxes[3][k], fluxes[4][k], fluxes[5][k]};
        LocalField field = field_of(args.field, psi, toroidal[k], x);
        Motion motion = motion_in(args.field, field, MARKER(ROW_V_PARALLEL, k), MARKER(ROW_MU, k));
        vec2 growth = weight_rate(k, field, motion);
        float parts[VARIABLES] = {motion.rate.x, motion.rate.y, motion.rate.z, motion.rate.w, growth.x, growth.y};
        UNROLL for (int row = 0; row < VARIABLES; ++row) rates[row][k] = inside * parts[row];
        tangent_plane[0][k] = field.strength - x * field.gradient.x - z * field.gradient.z;
        tangent_plane[1][k] = field.gradient.x;
        tangent_plane[2][k] = field.gradient.z;
        RING_TILT(0, k) = field.direction.y < 0.0f ? -field.direction.x : field.direction.x;
        RING_TILT(1, k) = field.direction.y < 0.0f ? -field.direction.z : field.direction.z;
    }
}

#endif
