// Gathering from the mesh, and depositing on it, at points around each marker's Larmor ring. Both use the same points,
// so the deposit notes their triangles for the next gather.
#ifndef TRINE_PARTICLES_GYRO_KERNELS_RING_H
#define TRINE_PARTICLES_GYRO_KERNELS_RING_H

FN int noted(int point) { return (this_round * args.ring_points + point) * MARKERS_PER_ROUND + lane() * OWN; }

FN void move_to_point(int point) {
    vec2 turn = args.ring_turns[point];
    FOR_ROW(k, OWN) {
        vec2 direction = times(vec2(MARKER(ROW_RING_X, k), MARKER(ROW_RING_Z, k)), turn);
        point_x[k] = MARKER(ROW_X, k) + MARKER(ROW_RING_RADIUS, k) * direction.x;
        point_z[k] = MARKER(ROW_Z, k) + MARKER(ROW_RING_RADIUS, k) * direction.y;
    }
}

// Sums over the points. Phi is the first pair of its vec4, plus half of each pair of `rises`.
OWNED vec4 ring_values[OWN];
OWNED vec4 ring_rises[OWN];
OWNED vec4 ring_gradients[OWN];

// A quadratic rises by the offset times the mean of the gradients at its two ends.
FN void gather() {
    FOR_OWNED(k, OWN) ring_values[k] = ring_rises[k] = ring_gradients[k] = vec4(0.0f, 0.0f, 0.0f, 0.0f);
    NO_UNROLL for (int point = 0; point < args.ring_points; ++point) {
        move_to_point(point);
        int first = noted(point);
        FOR_OWNED(k, OWN) {
            Quadratic phi = args.potential.at[args.triangles.at[first + k]];
            float dx = point_x[k] - phi.value_and_origin.z, dz = point_z[k] - phi.value_and_origin.w;
            vec4 gradient = phi.gradient + dx * phi.gradient_by_x + dz * phi.gradient_by_z,
                 both = gradient + phi.gradient;
            ring_values[k] = ring_values[k] + phi.value_and_origin;
            ring_rises[k] = ring_rises[k] + vec4(dx * both.x, dx * both.y, dz * both.z, dz * both.w);
            ring_gradients[k] = ring_gradients[k] + gradient;
        }
    }
}

FN vec2 ring_potential(int k) {
    return vec2(ring_values[k].x + 0.5f * (ring_rises[k].x + ring_rises[k].z),
                ring_values[k].y + 0.5f * (ring_rises[k].y + ring_rises[k].w));
}

// One point of each of the round's rings: its two barycentric coordinates and its charge, and its triangle.
SHARED(float, deposits, 4 * MARKERS_PER_ROUND)
SHARED(int, targets, MARKERS_PER_ROUND)

// A nodal function's two factors, each as its coefficients of 1, l1 and l2.
struct Factors {
    vec3 first, second;
};

FN vec3 factor(int at) {
    return vec3(args.mesh.shapes.at[at], args.mesh.shapes.at[at + TERMS], args.mesh.shapes.at[at + 2 * TERMS]);
}

FN Factors factors_of(int term) {
    Factors both = {factor(term), factor(3 * TERMS + term)};
    return both;
}

FN float evaluate(vec3 linear, int i) {
    return linear.x + linear.y * deposits[i] + linear.z * deposits[MARKERS_PER_ROUND + i];
}

FN int64 term_of(Factors factors, float charge, int i) {
    return int64(int(evaluate(factors.first, i) * evaluate(factors.second, i) * charge));
}

// A triangle's sums lie together. On a GPU neighbouring lanes add to them, which the cache serves as one request. On
// the CPU each team has sums of its own.
FN void add_terms() {
    if (LANES > 1) {
        int used = 2 * MOST_NODES, term = lane() % used;
        Factors factors = factors_of(term);
        UNROLL for (int pass = 0; pass < used; ++pass) {
            int i = pass * (LANES / used) + lane() / used;
            int64 x = term_of(factors, deposits[(2 + (term & 1)) * MARKERS_PER_ROUND + i], i);
            if (x != 0) atomic_add_wide(args.sums.at[targets[i] * TERMS + term], x);
        }
    } else {
        int own_sums = team() * args.sums_per_team;
        for (int i = 0; i < MARKERS_PER_ROUND; ++i) {
            int first = own_sums + targets[i] * TERMS;
            float re = deposits[2 * MARKERS_PER_ROUND + i], im = deposits[3 * MARKERS_PER_ROUND + i];
            FOR_ROW(term, TERMS) args.sums.at[first + term] += term_of(factors_of(term), (term & 1) == 0 ? re : im, i);
        }
    }
}

FN void deposit() {
    float charges[2][OWN];
    FOR_ROW(k, OWN) {
        vec2 charge = times(vec2(MARKER(ROW_REAL, k), MARKER(ROW_IMAGINARY, k)), phasor(-args.n * MARKER(ROW_PHI, k)));
        charges[0][k] = charge.x;
        charges[1][k] = charge.y;
    }
    NO_UNROLL for (int point = 0; point < args.ring_points; ++point) {
        move_to_point(point);
        locate();
        int first = noted(point);
        FOR_ROW(k, OWN) {
            int i = lane() * OWN + k;
            args.triangles.at[first + k] = targets[i] = found[k];
            UNROLL for (int j = 0; j < 2; ++j) {
                deposits[j * MARKERS_PER_ROUND + i] = barycentric[j][k];
                deposits[(2 + j) * MARKERS_PER_ROUND + i] = float(found[k] != BEYOND) * charges[j][k];
            }
        }
        team_sync();
        add_terms();
        team_sync();
    }
}

#endif
