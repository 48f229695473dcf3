// Many control sequences tried at once.
#pragma once

#include <functional>
#include <span>

#include "trine/cost.h"
#include "trine/model.h"

namespace trine {

struct RolloutOptions {
    int batch = 1;  ///< rollouts in a call
    int steps = 1;  ///< in each rollout
    Cost cost;      ///< may be empty, if no costs are asked for
    SimulationOptions simulation;
};

/// The caller's arrays for the results. An empty one is not computed.
struct RolloutResults {
    std::span<float> states;      ///< [batch, step, nq + nv + na], after each step
    std::span<float> sensors;     ///< [batch, step, nsensordata], as each step begins
    std::span<float> costs;       ///< [batch]; infinite for a rollout that diverged
    std::span<float> term_costs;  ///< [batch, term]; likewise
    std::span<Trouble> trouble;   ///< [batch]
};

/// A call is one kernel launch. It allocates nothing once a call with the same kinds of arguments has been made.
class TRINE_API Rollout {
public:
    Rollout(const Model& model, const RolloutOptions& options);
    Rollout(Rollout&& other) noexcept;
    Rollout& operator=(Rollout&& other) noexcept;
    ~Rollout();

    /// From one state, or one for each of the batch. `controls` is [batch, step, nu]; if it is empty, each state's
    /// ctrl is held. A rollout that diverges repeats its last finite state.
    void operator()(std::span<const State> starts, std::span<const float> controls, const RolloutResults& results);
    void operator()(const State& start, std::span<const float> controls, const RolloutResults& results) {
        (*this)({&start, 1}, controls, results);
    }
    /// For a call that may need to be interrupted, with the same results. A call that takes over about 50 ms is split
    /// into several launches, and `poll` is called between them. If that throws, so does this.
    void operator()(std::span<const State> starts, std::span<const float> controls, const RolloutResults& results,
                    const std::function<void()>& poll);

    /// These change every term with that name. A goal keeps its number of rows, and an omitted final weight is kept.
    void set_goal(std::string_view term, std::span<const float> goal);
    void set_weight(std::string_view term, float weight, std::optional<float> final_weight = {});
    /// Makes the goal any number of rows, `interval` seconds apart, of which the first is at the time `start`.
    void set_reference(std::string_view term, std::span<const float> rows, double interval, double start = 0);

    /// With the backend and the index filled in.
    [[nodiscard]] DeviceChoice device() const;

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace trine
