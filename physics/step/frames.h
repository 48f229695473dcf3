// The frames of geoms, sites and other objects, read from the model fields.
#ifndef TRINE_PHYSICS_STEP_FRAMES_H
#define TRINE_PHYSICS_STEP_FRAMES_H

#include "physics/step/arena.h"

FN Frame make_frame(vec4 quat, vec3 pos, int body) {
    Frame frame = {quat, pos, body};
    return frame;
}

FN Frame geom_frame(int g) {
    return make_frame(FIELD_QUATERNION(geom_quat, 4 * g), FIELD_VEC3(geom_pos, 3 * g), MODEL.geoms.at[g].body);
}

FN Frame site_frame(int s) {
    return make_frame(FIELD_QUATERNION(site_quat, 4 * s), FIELD_VEC3(site_pos, 3 * s), MODEL.sites.at[s].body);
}

// Of a body, a geom or a site.
FN Frame named_frame(FrameSource source) {
    if (source.kind == FRAME_BODY) return make_frame(no_rotation(), vec3(0.0f), source.body);
    return source.kind == FRAME_GEOM ? geom_frame(source.id) : site_frame(source.id);
}

// The mesh or the height field of a geom that has one; or NONE, if the geom is absent. An SDF keeps its own mesh.
FN int asset_of(int g) {
    if (MODEL.geoms.at[g].kind == SHAPE_HFIELD) return MODEL.geoms.at[g].asset;
    int mesh = FIELD(geom_dataid, g);
    if (MODEL.geoms.at[g].kind == SHAPE_SDF && mesh >= 0) return MODEL.geoms.at[g].asset;
    return mesh >= 0 && mesh < MODEL.mesh_count ? mesh : NONE;
}

#endif
