// Refusing a run whose output cannot fit on its disk, before it takes a step or replaces an earlier run.
#pragma once

#include "engine/kind/console.h"
#include "engine/output/run_target.h"

namespace trine::engine {

struct DiskForecast {
    std::int64_t steps;
    double output_bytes;      ///< of the whole run, before any compression
    double checkpoint_bytes;  ///< of one, at least
};

/// Throws InputError if the rest of the run cannot fit, and warns if it can fit only by being compressed.
void require_disk(const RunTarget& target, const DiskForecast& forecast, Console& console);

}  // namespace trine::engine
