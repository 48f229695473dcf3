// The gyro-average, as a mean over points on each marker's Larmor ring: the gather of the potential, and the deposit of
// the charge. A stage's gather uses the same points as the deposit before it, which therefore caches their triangles.
#ifndef TRINE_PARTICLES_GYRO_KERNELS_GYRO_AVERAGE_H
#define TRINE_PARTICLES_GYRO_KERNELS_GYRO_AVERAGE_H

#include "particles/gyro/kernels/complex.h"
#include "particles/gyro/kernels/locate.h"

FN int cache_index(int point) {
    return (this_block * args.ring_points + point) * MARKERS_PER_BLOCK + lane() * LANE_MARKERS;
}

FN void find_ring_points(int point) {
    vec2 turn = args.ring_rotations[point];
    FOR_ROW(k, LANE_MARKERS) {
        vec2 direction = times(vec2(MARKER(ROW_RING_X, k), MARKER(ROW_RING_Z, k)), turn);
        point_x[k] = MARKER(ROW_X, k) + MARKER(ROW_RING_RADIUS, k) * direction.x;
        point_z[k] = MARKER(ROW_Z, k) + MARKER(ROW_RING_RADIUS, k) * direction.y;
    }
}

// Sums over the ring's points. A vec4 is two complex numbers. Phi is the first of `ring_values`, plus half of each of
// `ring_increments`.
OWNED vec4 ring_values[LANE_MARKERS];
OWNED vec4 ring_increments[LANE_MARKERS];
OWNED vec4 ring_gradients[LANE_MARKERS];

// From a triangle's corner to a point, a quadratic changes by the offset times the mean of its gradients at the two.
FN void gather_potential() {
    FOR_OWNED(k, LANE_MARKERS) ring_values[k] = ring_increments[k] = ring_gradients[k] = vec4(0.0f, 0.0f, 0.0f, 0.0f);
    NO_UNROLL for (int point = 0; point < args.ring_points; ++point) {
        find_ring_points(point);
        int first = cache_index(point);
        FOR_OWNED(k, LANE_MARKERS) {
            Quadratic phi = args.potential.at[args.triangles.at[first + k]];
            float dx = point_x[k] - phi.value_and_origin.z, dz = point_z[k] - phi.value_and_origin.w;
            vec4 gradient = phi.gradient + dx * phi.gradient_by_x + dz * phi.gradient_by_z,
                 both = gradient + phi.gradient;
            ring_values[k] = ring_values[k] + phi.value_and_origin;
            ring_increments[k] = ring_increments[k] + vec4(dx * both.x, dx * both.y, dz * both.z, dz * both.w);
            ring_gradients[k] = ring_gradients[k] + gradient;
        }
    }
}

FN vec2 ring_potential(int k) {
    return vec2(ring_values[k].x + 0.5f * (ring_increments[k].x + ring_increments[k].z),
                ring_values[k].y + 0.5f * (ring_increments[k].y + ring_increments[k].w));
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
    float charges[2][LANE_MARKERS];
    FOR_ROW(k, LANE_MARKERS) {
        vec2 charge = times(vec2(MARKER(ROW_REAL, k), MARKER(ROW_IMAGINARY, k)), phasor(-args.n * MARKER(ROW_PHI, k)));
        charges[0][k] = charge.x;
        charges[1][k] = charge.y;
    }
    NO_UNROLL for (int point = 0; point < args.ring_points; ++point) {
        find_ring_points(point);
        locate();
        int first = cache_index(point);
        FOR_ROW(k, LANE_MARKERS) {
            int i = lane() * LANE_MARKERS + k;
            ASSERT(containing[k] >= 0 && (containing[k] + 1) * SUMS_PER_TRIANGLE <= args.sums_per_team);
            args.triangles.at[first + k] = target_triangles[i] = containing[k];
            UNROLL for (int j = 0; j < 2; ++j) {
                deposits[j * MARKERS_PER_BLOCK + i] = barycentric[j][k];
                deposits[(2 + j) * MARKERS_PER_BLOCK + i] = float(containing[k] != OUTSIDE_MESH) * charges[j][k];
            }
        }
        team_sync();
        add_terms();
        team_sync();
    }
}

#endif
