// The files of a training run. Their paths are relative to its folder.
#pragma once

#include "engine/output/run_files.h"

namespace trine::engine {

inline constexpr const char *trained_splats_file = "splats.ply", *training_history_file = "history.h5";
inline constexpr const char* cameras_copy = "trine/transforms.json";

inline const RunFormat training_format{
    .name = "trine-training-run",
    .version = 2,  // the first, since a run of version 1 is one without checksums or an identity
    .manifest = "trine/training.json",
    .summary = "trine/summary.json",
    .is_data =
        [](const std::filesystem::path& name) { return name == trained_splats_file || name == training_history_file; },
    .input_copies = {cameras_copy},
    .path_settings = {"dataset"},
    .rounding_keys = {"schedule_steps"}};  // the rates follow the run's length, so another length takes other steps

}  // namespace trine::engine
