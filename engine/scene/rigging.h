// How geoms, lights, cameras and splats hang on a model's bodies.
#pragma once

#include "engine/scene/mounts.h"
#include "physics/import/model_arrays.h"
#include "trine/scene.h"

namespace trine::engine {

/// Throws InputError, with the names that there are, if no such element has that one.
int id_of(const physics::ModelArrays& m, const std::string& element, const std::string& name);

kernel::Mount geom_mount(const physics::ModelArrays& m, int geom);
kernel::Mount light_mount(const physics::ModelArrays& m, int light);
kernel::Mount splats_mount(const physics::ModelArrays& m, const BodySplats& set);

struct RiggedCamera {
    Camera lens;
    kernel::Mount mount;
};

/// These throw InputError for a camera that cannot be.
RiggedCamera rig(const physics::ModelArrays& m, const std::variant<ModelCamera, BodyCamera>& camera);
/// The scenery's, or else all of the model's.
std::vector<std::string> camera_names(const physics::ModelArrays& m, const Scenery& scenery);
std::vector<RiggedCamera> rig_cameras(const physics::ModelArrays& m, const Scenery& scenery);

}  // namespace trine::engine
