// The loop of `trine run`: it resumes, steps, records, saves checkpoints and shows progress, for every kind of run.
#pragma once

#include "engine/output/run_target.h"
#include "engine/run/simulation.h"

namespace trine::engine {

/// A whole run of one simulation, on every rank. It returns at the last step, or when the user interrupts it.
void run_simulation(Simulation& simulation, const RunTarget& target, Console& console);

// Its parts, for a run that has several simulations in one folder.

/// Tells the user, and returns true, if a resumed run has nothing left to do. Throws if any resumed run is
/// damaged, or a finished one had failed.
bool report_if_complete(const OutputFolder& output, Console& console);

/// For `Kind::check_finished`: whether the run has all these snapshots. It warns of any that are gone.
bool has_snapshots(const std::filesystem::path& run, std::vector<std::filesystem::path> names, Console& console);

/// On the first rank: runs the loop, and ends with `Recorder::finish`. `label` starts each message, as in "n = 20: ".
RunProgress run_loop(Simulation& simulation, Recorder& recorder, OutputFolder& output, Console& console,
                     const std::string& label = "");

/// On the other ranks: carries out the first rank's commands until `RankCommand::exit`.
void run_worker(Simulation& simulation);

}  // namespace trine::engine
