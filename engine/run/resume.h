// Continuing the output of an earlier process.
#pragma once

#include "engine/output/output_folder.h"
#include "engine/run/simulation.h"

namespace trine::engine {

/// Prepares a resumed folder for recording from `next_step` on, and calls `Recorder::begin`.
///
/// The earlier process may have recorded beyond its last checkpoint. Those files stay if taking their steps again gives
/// the same bits, and are otherwise set aside. Throws InputError, before it changes any file, if the run is longer than
/// the requested one, or if output from before `next_step` is missing.
void resume_output(OutputFolder& output, Recorder& recorder, std::int64_t next_step);

}  // namespace trine::engine
