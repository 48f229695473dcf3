// The files of a plasma's run. Paths are relative to its folder.
#pragma once

#include "engine/output/run_files.h"

namespace trine::engine {

/// Numbered by their step, and by their first step.
inline constexpr NumberedFiles snapshot_files{"data_", 6}, history_files{"trine/history_", 10};

inline bool is_plasma_data(const std::filesystem::path& name) {
    return snapshot_files.contains(name) || history_files.contains(name);
}

// openPMD readers take any .h5, .json or .toml file beside the snapshots for a snapshot, so the rest is in a subfolder.
// The peak densities set the fixed-point scale of the deposited charge and current, and so their rounding.
inline const RunFormat plasma_format{.name = "trine-plasma-run",
                                     .version = 2,
                                     .manifest = "trine/run.json",
                                     .summary = "trine/summary.json",
                                     .is_data = is_plasma_data,
                                     .input_copies = {deck_file},
                                     .path_settings = {"deck"},
                                     .rounding_keys = {"peak_densities"}};

}  // namespace trine::engine
