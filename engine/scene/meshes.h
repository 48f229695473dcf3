// A model's meshes and height fields as triangles to draw.
#pragma once

#include "physics/import/model_arrays.h"
#include "splatting/surfaces/ray_caster.h"

namespace trine::engine {

std::vector<splatting::Triangle> triangles_of_mesh(const physics::ModelArrays& m, int mesh);
/// With its sides and its base.
std::vector<splatting::Triangle> triangles_of_terrain(const physics::ModelArrays& m, int field);

}  // namespace trine::engine
