// Finding points among `args.mesh`: look up a triangle that is near, and then walk across an edge that the point is
// beyond. The points that are still walking are kept in a list, so that the CPU has no branch to mispredict.

CONST float ON_EDGE = -1e-4f;  // a barycentric coordinate that counts as inside
CONST int MOST_CROSSINGS = 8, INSIDE = 3;

OWNED float point_x[OWN];
OWNED float point_z[OWN];
OWNED int found[OWN];
OWNED float barycentric[2][OWN];  // of corners 1 and 2

// Moves point k to the next triangle, unless it is in this one.
FN bool walk(int k) {
    vec4 gradients = args.mesh.gradients.at[found[k]];
    vec2 origin = args.mesh.origins.at[found[k]];
    float dx = point_x[k] - origin.x, dz = point_z[k] - origin.y;
    float first = gradients.x * dx + gradients.y * dz, second = gradients.z * dx + gradients.w * dz;
    barycentric[0][k] = first;
    barycentric[1][k] = second;
    int way = int(first + second <= 1.0f - ON_EDGE) * (1 + int(first >= ON_EDGE) * (1 + int(second >= ON_EDGE)));
    found[k] = args.mesh.neighbours.at[4 * found[k] + way];
    return way != INSIDE;
}

FN void locate() {
    int walking[OWN], count = OWN;
    FOR_ROW(k, OWN) {
        found[k] = args.mesh.nearest.at[cell_of(args.mesh.grid, point_x[k], point_z[k]).index];
        walking[k] = k;
    }
    NO_UNROLL for (int crossings = 0; count > 0 && crossings <= MOST_CROSSINGS; ++crossings) {
        int left = 0;
        NO_UNROLL for (int i = 0; i < count; ++i) {
            int k = OWN == 1 ? 0 : walking[i];
            if (OWN > 1) walking[left] = k;
            left += int(walk(k));
        }
        count = left;
    }
    for (int i = 0; i < count; ++i) found[OWN == 1 ? 0 : walking[i]] = BEYOND;
}
