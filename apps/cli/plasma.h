// What run, export and info do with plasma decks and their runs.
#pragma once

#include "compute/ranks.h"
#include "engine/output/output_folder.h"
#include "trine/device.h"

namespace trine::cli {

/// Each setting is "key=value", and replaces the deck's.
void run_plasma(const std::filesystem::path& deck_file, const std::vector<std::string>& settings,
                const DeviceChoice& choice, const engine::RunTarget& target, Ranks& ranks);
void export_plasma(const std::filesystem::path& folder, const std::filesystem::path& file);

engine::Json describe_plasma_deck(const std::filesystem::path& file, const std::vector<std::string>& settings);
engine::Json describe_plasma_run(const std::filesystem::path& folder);

}  // namespace trine::cli
