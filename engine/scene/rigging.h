// How geoms, lights, cameras and splats are mounted on a model's bodies.
#pragma once

#include "engine/scene/looks.h"
#include "engine/scene/mount.h"
#include "physics/import/model_arrays.h"
#include "trine/scene.h"

namespace trine::engine {

/// The id of a body, geom or camera. If none has that name, throws InputError, listing the names that exist.
int id_of(const physics::ModelArrays& m, const std::string& element, const std::string& name);

kernel::Mount geom_mount(const physics::ModelArrays& m, int geom);
kernel::Mount light_mount(const physics::ModelArrays& m, int light);
kernel::Mount splats_mount(const physics::ModelArrays& m, const BodySplats& set, const Placement& placement);

struct RiggedCamera {
    Camera lens;
    kernel::Mount mount;
    kernel::Framing framing{};  ///< of one of the model's cameras
};

/// These throw InputError for an invalid camera.
RiggedCamera rig(const physics::ModelArrays& m, const std::variant<ModelCamera, BodyCamera>& camera);
/// These two give the scenery's cameras or, if it has none, all of the model's.
std::vector<std::string> camera_names(const physics::ModelArrays& m, const Scenery& scenery);
std::vector<RiggedCamera> rig_cameras(const physics::ModelArrays& m, const Scenery& scenery);

}  // namespace trine::engine
