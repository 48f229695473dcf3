#include "engine/robots/robot_files.h"

#include "engine/kind/kind.h"
#include "engine/output/json.h"

namespace trine::engine {
namespace {

/// A resumed run must record the same datasets.
void add_recorded_datasets(const Json& manifest, Json& compared) {
    for (const char* key : {"images", "segment_names"}) compared[key] = manifest.value(key, Json());
    const Json all_series = manifest.value("series", Json::object());
    for (const auto& series : all_series.items()) compared["record"].push_back(series.key());
    if (all_series.contains("cost")) compared["the order of the cost's terms"] = all_series["cost"].at("names");
}

}  // namespace

RobotFile robot_file_type(const std::filesystem::path& file) {
    const InputPath input(file);
    if (!input.toml) return RobotFile::model;
    const bool is_task = input.has_any_key({"cost", "planner", "motion", "duration", "period", "deadline"});
    return is_task ? RobotFile::task : RobotFile::scene;
}

void drop_splat_paths(Json& inputs) {
    const Json::json_pointer sets("/scene/splats");
    if (!inputs.contains(sets)) return;
    for (Json& set : inputs[sets]) set.erase("file");
}

const RunFormat robot_format{
    .name = "trine-robot-run",
    .version = 2,
    .manifest = "run.json",
    .summary = "summary.json",
    .is_data = [](const std::filesystem::path& name) { return frames_files.contains(name); },
    .input_copies = {model_copy, scene_copy, task_copy, controls_copy, inputs_copy, motion_copy},
    .path_settings = {"model", "scene", "task", "model_file", "motion", "controls", "inputs"},
    .file_keys = {{"model", model_copy}, {"motion", motion_copy}},
    .ignored_settings = {"duration", "as_in_mujoco"},  // version 1 lacks the second, and the model's checksum covers it
    .migrate_inputs = drop_splat_paths,
    .add_compared = add_recorded_datasets,
    .wall_clock_setting = "deadline"};

}  // namespace trine::engine
