// The gyro-average, as a mean over points on each marker's Larmor ring: the gather of the potential, and the deposit of
// the charge. A stage's gather uses the same points as the deposit before it, which therefore caches their triangles.
//
// A ring lies across b. Let p be b's poloidal part times the sign of b_phi, and d a direction in the plane of R and Z.
// The least rotation that takes the toroidal direction to b takes d to
//
//     d - p (d . p) / (1 + |b_phi|)  in that plane,  and  -d . p  along phi.
//
// The second gives each point its own phase exp(i n phi).
#ifndef TRINE_PARTICLES_GYRO_KERNELS_GYRO_AVERAGE_H
#define TRINE_PARTICLES_GYRO_KERNELS_GYRO_AVERAGE_H

#include "particles/gyro/kernels/complex.h"
#include "particles/gyro/kernels/locate.h"

FN int cache_index(int point) {
    return (this_block * args.ring_points + point) * MARKERS_PER_BLOCK + lane() * LANE_MARKERS;
}

// A component of p.
#define RING_TILT(axis, k) \
    args.ring_tilts.at[(2 * this_block + (axis)) * MARKERS_PER_BLOCK + lane() * LANE_MARKERS + (k)]

OWNED float point_turns[LANE_MARKERS];  // n (phi - the guiding centre's phi) / 2 pi

FN void find_ring_points(int point) {
    const float turns_per_radian = 0.159154943f;
    vec2 turn = args.ring_rotations[point];
    FOR_ROW(k, LANE_MARKERS) {
        vec2 d = times(vec2(MARKER(ROW_RING_X, k), MARKER(ROW_RING_Z, k)), turn),
             p = vec2(RING_TILT(0, k), RING_TILT(1, k));
        float along = d.x * p.x + d.y * p.y, radius = MARKER(ROW_RING_RADIUS, k);
        float shortening = along / (1.0f + sqrt(abs(1.0f - p.x * p.x - p.y * p.y)));
        point_x[k] = MARKER(ROW_X, k) + radius * (d.x - shortening * p.x);
        point_z[k] = MARKER(ROW_Z, k) + radius * (d.y - shortening * p.y);
        point_turns[k] = -turns_per_radian * args.n * radius * along / (1.0f + MARKER(ROW_X, k));
    }
}

// Sums over the ring's points. A vec4 is two complex numbers. Phi is the first of `ring_values`.
OWNED vec4 ring_values[LANE_MARKERS];
OWNED vec4 ring_gradients[LANE_MARKERS];

// Multiplies both complex numbers.
FN vec4 both_times(vec4 pair, float re, float im) { return re * pair + im * vec4(-pair.y, pair.x, -pair.w, pair.z); }

// From a triangle's corner to a point, a quadratic changes by the offset times the mean of its gradients at the two.
FN void gather_potential() {
    FOR_OWNED(k, LANE_MARKERS) ring_values[k] = ring_gradients[k] = vec4(0.0f, 0.0f, 0.0f, 0.0f);
    NO_UNROLL for (int point = 0; point < args.ring_points; ++point) {
        find_ring_points(point);
        float phases[2][LANE_MARKERS];
        FOR_ROW(k, LANE_MARKERS) {
            vec2 phase = phasor(point_turns[k]);
            phases[0][k] = phase.x;
            phases[1][k] = phase.y;
        }
        int first = cache_index(point);
        FOR_OWNED(k, LANE_MARKERS) {
            Quadratic phi = args.potential.at[args.triangles.at[first + k]];
            float dx = point_x[k] - phi.value_and_origin.z, dz = point_z[k] - phi.value_and_origin.w;
            vec4 gradient = phi.gradient + dx * phi.gradient_by_x + dz * phi.gradient_by_z,
                 both = gradient + phi.gradient;
            vec4 value = phi.value_and_origin + 0.5f * (dx * both + dz * vec4(both.z, both.w, both.z, both.w));
            ring_values[k] = ring_values[k] + both_times(value, phases[0][k], phases[1][k]);
            ring_gradients[k] = ring_gradients[k] + both_times(gradient, phases[0][k], phases[1][k]);
        }
    }
}

// For one point on each ring of the block: its two barycentric coordinates, its complex charge, and its triangle.
SHARED(float, deposits, 4 * MARKERS_PER_BLOCK)
SHARED(int, target_triangles, MARKERS_PER_BLOCK)

// A nodal function's two factors, each as its coefficients of 1, l1 and l2.
struct Factors {
    vec3 first, second;
};

FN vec3 factor(int at) {
    return vec3(args.mesh.shapes.at[at], args.mesh.shapes.at[at + SUMS_PER_TRIANGLE],
                args.mesh.shapes.at[at + 2 * SUMS_PER_TRIANGLE]);
}

FN Factors factors_of(int term) {
    Factors both = {factor(term), factor(3 * SUMS_PER_TRIANGLE + term)};
    return both;
}

FN float evaluate(vec3 linear, int i) {
    return linear.x + linear.y * deposits[i] + linear.z * deposits[MARKERS_PER_BLOCK + i];
}

FN int64 term_of(Factors factors, float charge, int i) {
    return int64(int(evaluate(factors.first, i) * evaluate(factors.second, i) * charge));
}

// A triangle's sums are adjacent. On a GPU, neighbouring lanes add to them, which the cache serves as one request. On
// the CPU, each team has a private copy of the sums.
FN void add_terms() {
    if (LANES > 1) {
        int used = 2 * MAX_TRIANGLE_NODES, term = lane() % used;
        Factors factors = factors_of(term);
        UNROLL for (int pass = 0; pass < used; ++pass) {
            int i = pass * (LANES / used) + lane() / used;
            int64 x = term_of(factors, deposits[(2 + (term & 1)) * MARKERS_PER_BLOCK + i], i);
            if (x != 0) atomic_add_wide(args.sums.at[target_triangles[i] * SUMS_PER_TRIANGLE + term], x);
        }
    } else {
        int own_sums = team() * args.sums_per_team;
        for (int i = 0; i < MARKERS_PER_BLOCK; ++i) {
            int first = own_sums + target_triangles[i] * SUMS_PER_TRIANGLE;
            float re = deposits[2 * MARKERS_PER_BLOCK + i], im = deposits[3 * MARKERS_PER_BLOCK + i];
            FOR_ROW(term, SUMS_PER_TRIANGLE)
                args.sums.at[first + term] += term_of(factors_of(term), (term & 1) == 0 ? re : im, i);
        }
    }
}

FN void deposit_charge() {
    NO_UNROLL for (int point = 0; point < args.ring_points; ++point) {
        find_ring_points(point);
        locate();
        int first = cache_index(point);
        FOR_ROW(k, LANE_MARKERS) {
            int i = lane() * LANE_MARKERS + k;
            ASSERT(containing[k] >= 0 && (containing[k] + 1) * SUMS_PER_TRIANGLE <= args.sums_per_team);
            args.triangles.at[first + k] = target_triangles[i] = containing[k];
            vec2 charge = times(vec2(MARKER(ROW_REAL, k), MARKER(ROW_IMAGINARY, k)),
                                phasor(-args.n * MARKER(ROW_PHI, k) - point_turns[k]));
            UNROLL for (int j = 0; j < 2; ++j) {
                deposits[j * MARKERS_PER_BLOCK + i] = barycentric[j][k];
                deposits[(2 + j) * MARKERS_PER_BLOCK + i] =
                    float(containing[k] != OUTSIDE_MESH) * (j == 0 ? charge.x : charge.y);
            }
        }
        team_sync();
        add_terms();
        team_sync();
    }
}

#endif
