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

const RunFormat robot_format{.name = "trine-robot-run",
                             .version = 1,
                             .manifest = "run.json",
                             .summary = "summary.json",
                             .data_files = [](const std::filesystem::path& run) { return frames_files.names_in(run); },
                             .ignored_settings = {"model", "scene", "task", "controls", "inputs"},
                             .add_compared = add_recorded_datasets,
                             .wall_clock_setting = "deadline"};

}  // namespace trine::engine
