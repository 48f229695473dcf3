// Our own copy of MuJoCo, loaded privately. The process may hold another version, whose structs
// differ, and ordinary linking would silently mix the two.
#pragma once

#include <mujoco/mujoco.h>

#include <filesystem>
#include <memory>
#include <string>

/// One of that copy's functions, as in TRINE_MUJOCO(mj_makeData)(model).
#define TRINE_MUJOCO(function) reinterpret_cast<decltype(&function)>(::trine::physics::mujoco_symbol(#function))

namespace trine::physics {

void* mujoco_symbol(const char* name);

using MujocoModel = std::unique_ptr<mjModel, decltype(&mj_deleteModel)>;
using MujocoData = std::unique_ptr<mjData, decltype(&mj_deleteData)>;
using MujocoSpec = std::unique_ptr<mjSpec, decltype(&mj_deleteSpec)>;

// Each throws InputError with MuJoCo's message, which does not name the file.
MujocoModel load_mjb(const std::filesystem::path& file);
MujocoSpec parse_xml_file(const std::filesystem::path& file);
MujocoSpec parse_xml_text(const std::string& xml);
MujocoModel compile_spec(mjSpec& spec);
/// The poses and the contacts at qpos0.
MujocoData collide_at_rest(const mjModel& model);

}  // namespace trine::physics
