// The trials by which planners are judged: how each begins, and when it has succeeded or failed.
#pragma once

#include <mujoco/mujoco.h>
#include <trine/physics.h>

namespace trine::bench {

struct Verdict {
    bool succeeded;
    std::string remark;
};

/// Called after each step of the plant, which it may disturb. It gives a verdict at the latest when `time_is_up`.
using Judge = std::function<std::optional<Verdict>(mjData& plant, bool time_is_up)>;

struct Scenario {
    std::string name;
    std::string task;   ///< a file in tasks/
    std::string model;  ///< within a folder of MuJoCo Menagerie's robots
    /// Sets the trial's start and goal, which may depend on the seed.
    std::function<Judge(mjData& plant, int seed, Planner& planner)> begin;
};

const std::vector<Scenario>& scenarios();

}  // namespace trine::bench
