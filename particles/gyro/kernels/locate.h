// Finding points among `args.mesh`: look up a triangle that is near, and then walk across an edge that the point is
// beyond. The points that are still walking are kept in a list, so that the CPU has no branch to mispredict.
#ifndef TRINE_PARTICLES_GYRO_KERNELS_LOCATE_H
#define TRINE_PARTICLES_GYRO_KERNELS_LOCATE_H

CONST float ON_EDGE = -1e-4f;  // a barycentric coordinate that counts as inside
CONST int MOST_CROSSINGS = 8, INSIDE = 3;

OWNED float point_x[OWN];
OWNED float point_z[OWN];
OWNED int found[OWN];
OWNED float barycentric[2][OWN];  // of corners 1 and 2

OWNED int way_out[OWN];  // the corner whose opposite edge the point is beyond, or INSIDE

FN void place(int k, vec4 gradients, vec2 origin) {
    float dx = point_x[k] - origin.x, dz = point_z[k] - origin.y;
    float first = gradients.x * dx + gradients.y * dz, second = gradients.z * dx + gradients.w * dz;
    barycentric[0][k] = first;
    barycentric[1][k] = second;
    int past_first = int(first + second <= 1.0f - ON_EDGE), past_second = past_first & int(first >= ON_EDGE);
    way_out[k] = past_first + past_second + (past_second & int(second >= ON_EDGE));
}

FN void look_up() {
    vec4 gradients[OWN];
    vec2 origins[OWN];
    FOR_ROW(k, OWN) found[k] = cell_of(args.mesh.grid, point_x[k], point_z[k]).index;
    FOR_OWNED(k, OWN) found[k] = args.mesh.nearest.at[found[k]];
    FOR_OWNED(k, OWN) {
        gradients[k] = args.mesh.gradients.at[found[k]];
        origins[k] = args.mesh.origins.at[found[k]];
    }
    FOR_ROW(k, OWN) place(k, gradients[k], origins[k]);
}

int walkers[OWN];
FN int walker(int i) { return OWN == 1 ? 0 : walkers[i]; }

// Drops those that have arrived.
FN int still_walking(int count) {
    int left = 0;
    for (int i = 0; i < count; ++i) {
        int k = walker(i);
        if (OWN > 1) walkers[left] = k;
        left += int(way_out[k] != INSIDE);
    }
    return left;
}

FN void locate() {
    look_up();
    int count = 0;
    FOR_OWNED(k, OWN) {
        if (OWN > 1) walkers[count] = k;
        count += int(way_out[k] != INSIDE);
    }
    NO_UNROLL for (int crossings = 0; count > 0 && crossings < MOST_CROSSINGS; ++crossings) {
        for (int i = 0; i < count; ++i)
            found[walker(i)] = args.mesh.neighbours.at[3 * found[walker(i)] + way_out[walker(i)]];
        for (int i = 0; i < count; ++i) {
            int k = walker(i);
            place(k, args.mesh.gradients.at[found[k]], args.mesh.origins.at[found[k]]);
        }
        count = still_walking(count);
    }
    for (int i = 0; i < count; ++i) found[walker(i)] = BEYOND;
}

#endif
