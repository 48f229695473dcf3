// The rates of change of a lane's markers. Tables are read in loops of their own, so that the others vectorise.
#ifndef TRINE_PARTICLES_GYRO_KERNELS_RATES_H
#define TRINE_PARTICLES_GYRO_KERNELS_RATES_H

CONST float LOG2_E = 1.442695041f;

OWNED float fluxes[6][OWN];
OWNED vec4 toroidal[OWN];
OWNED vec4 background[OWN];
OWNED float rates[VARIABLES][OWN];
OWNED float strength[3][OWN];  // the plane that is tangent to |B|: its height at x = z = 0, and its slopes

FN GridCell own_cell(int k) { return cell_of(args.field.grid, MARKER(ROW_X, k), MARKER(ROW_Z, k)); }

FN void read_flux() {
    int cells[OWN];
    vec4 cubics[4][OWN];
    FOR_ROW(k, OWN) cells[k] = own_cell(k).index;
    FOR_OWNED(k, OWN) {
        UNROLL for (int power = 0; power < 4; ++power) cubics[power][k] = args.field.flux.at[4 * cells[k] + power];
    }
    FOR_ROW(k, OWN) {
        Flux psi = flux_of(own_cell(k), cubics[0][k], cubics[1][k], cubics[2][k], cubics[3][k]);
        float parts[6] = {psi.value, psi.x, psi.z, psi.xx, psi.xz, psi.zz};
        UNROLL for (int part = 0; part < 6; ++part) fluxes[part][k] = parts[part];
    }
}

FN void read_profiles() {
    int pieces[OWN], entries[OWN];
    FOR_ROW(k, OWN) {
        float root = sqrt(clamp(fluxes[0][k] * args.field.per_edge_flux, 0.0f, 1.0f));
        entries[k] = min(int(root * float(BACKGROUND_ENTRIES)), BACKGROUND_ENTRIES - 1);
        pieces[k] = toroidal_piece(fluxes[0][k]);
    }
    FOR_OWNED(k, OWN) {
        toroidal[k] = args.field.toroidal.at[pieces[k]];
        background[k] = args.background.at[entries[k]];
    }
}

FN vec2 weight_rate(int k, LocalField field, Motion motion) {
    float v = MARKER(ROW_SPEED, k), per_temperature = background[k].y;
    float energy = (0.5f * v * v + MARKER(ROW_MOMENT, k) * field.strength) * per_temperature;
    float steepness = background[k].z + (energy - 1.5f) * background[k].w;

    vec3 drive = per_temperature * motion.velocity +
                 (motion.drift_scale * steepness) * cross(field.flux_gradient, field.direction);
    float around = args.n * field.per_major_radius * drive.y;
    float size = -exp2(MARKER(ROW_LOG2_VOLUME, k) + background[k].x - LOG2_E * energy) / float(args.ring_points);
    vec2 value = ring_potential(k);
    vec2 work = vec2(drive.x * ring_gradients[k].x + drive.z * ring_gradients[k].z - around * value.y,
                     drive.x * ring_gradients[k].y + drive.z * ring_gradients[k].w + around * value.x);
    return times(phasor(args.n * MARKER(ROW_PHI, k)), vec2(size * work.x, size * work.y));
}

// A marker that leaves the equilibrium's grid stays there.
FN void find_rates() {
    read_flux();
    read_profiles();
    FOR_ROW(k, OWN) {
        float x = MARKER(ROW_X, k), z = MARKER(ROW_Z, k), inside = own_cell(k).inside;
        Flux psi = {fluxes[0][k], fluxes[1][k], fluxes[2][k], fluxes[3][k], fluxes[4][k], fluxes[5][k]};
        LocalField field = field_of(psi, toroidal[k], x);
        Motion motion = motion_in(field, MARKER(ROW_SPEED, k), MARKER(ROW_MOMENT, k));
        vec2 growth = weight_rate(k, field, motion);
        float parts[VARIABLES] = {motion.rate.x, motion.rate.y, motion.rate.z, motion.rate.w, growth.x, growth.y};
        UNROLL for (int row = 0; row < VARIABLES; ++row) rates[row][k] = inside * parts[row];
        strength[0][k] = field.strength - x * field.gradient.x - z * field.gradient.z;
        strength[1][k] = field.gradient.x;
        strength[2][k] = field.gradient.z;
    }
}

#endif
