// A control problem, read from a TOML file. docs/control.md has the keys.
#pragma once

#include "trine/planner.h"

namespace trine {

struct Task {
    Model model;
    State start;
    Cost cost;
    PlannerOptions planner;
    double period = 0;                                          ///< s between plans
    double deadline = std::numeric_limits<double>::infinity();  ///< s, for each plan
    double duration = 0;                                        ///< s, of a run
};

/// Each setting is a line of TOML that replaces the file's, such as "planner.samples = 1024".
/// Throws InputError, with the line, for an unknown key or a value that makes no sense.
TRINE_API Task load_task(const std::filesystem::path& file, const std::vector<std::string>& settings = {});

}  // namespace trine
