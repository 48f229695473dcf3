// Removing an earlier run's files, and no others.
#pragma once

#include "engine/output/stored_run.h"

namespace trine::engine {

/// Whether the entry could have been left by a run that died before it wrote its manifest.
bool is_leftover(const std::filesystem::path& path);

/// Throws InputError if a file has a name that the earlier run or the new one uses, and is not the earlier run's.
void require_own_files(const StoredRun& earlier, const StoredRun& next);

/// Removes the files that a dead process did not finish.
void remove_unpublished(const std::filesystem::path& run);
/// Removes all but the manifest and the copies of inputs, so that a crash on the way leaves a shorter run.
void remove_output(const std::filesystem::path& run, const RunFormat& format);

}  // namespace trine::engine
