// Fits each world's hierarchy around its solids, from the leaves up. A team has a world. All worlds share the links.
#ifndef TRINE_SPLATTING_SURFACES_FIT_H
#define TRINE_SPLATTING_SURFACES_FIT_H

#include "splatting/surfaces/tables.h"

BEGIN_KERNEL_TYPES
struct FitArgs {
    Stances stances;
    CONST_PTR(Solid) solids;
    CONST_PTR(int) links;  // [box]
    CONST_PTR(int) level_starts;
    PTR(BvhBox) boxes;  // [world, box_count]
    int solid_stride, box_count, level_count, unused;
};
END_KERNEL_TYPES

#ifdef KERNEL_BODY
ARGUMENTS(FitArgs)

CONST float PADDING = 1e-6f;  // of the distance from the origin, against rounding

FN uvec4 bits_of(vec3 corner, int link) {
    return uvec4(uint(floatBitsToInt(corner.x)), uint(floatBitsToInt(corner.y)), uint(floatBitsToInt(corner.z)),
                 uint(link));
}

FN BvhBox around_solid(int link) {
    Solid solid = args.solids.at[team() * args.solid_stride + first_in_leaf(link)];
    Stance stance = args.stances.all.at[team() * args.stances.per_world + first_in_leaf(link)];
    vec3 centre = origin_of(stance) + axes_of(stance) * solid.centre;
    vec3 reach =
        mat3(abs(vec3(stance.x)), abs(vec3(stance.y)), abs(vec3(stance.z))) * solid.size + PADDING * abs(centre);
    BvhBox box = {bits_of(centre - reach, link), bits_of(centre + reach, 0)};
    return box;
}

FN BvhBox around_pair(int link) {
    BvhBox a = args.boxes.at[team() * args.box_count + link], b = args.boxes.at[team() * args.box_count + link + 1];
    BvhBox box = {bits_of(min(corner_of(a.low), corner_of(b.low)), link),
                  bits_of(max(corner_of(a.high), corner_of(b.high)), 0)};
    return box;
}

FN void run() {
    for (int level = args.level_count - 1; level >= 0; --level) {
        FOR_LANES(i, args.level_starts.at[level], args.level_starts.at[level + 1]) {
            int link = args.links.at[i];
            args.boxes.at[team() * args.box_count + i] = link < 0 ? around_solid(link) : around_pair(link);
        }
        team_sync();
    }
}
#endif
#endif
