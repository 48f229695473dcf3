// A gyrokinetic run: the deck's toroidal numbers, simulated one after another into one folder.
#pragma once

#include "engine/output/run_target.h"
#include "engine/tokamak/tokamak_simulations.h"

namespace trine::engine {

/// Every rank calls it. The table of growth rates goes to standard output, a row at a time.
void run_mode_scan(const TokamakInputs& inputs, const std::shared_ptr<Device>& device, const RunTarget& target,
                   Ranks& ranks, Console& console);

}  // namespace trine::engine
