// A batch of rollouts whose controls and results stay on the device.
#pragma once

#include "foundation/batch_sizer.h"
#include "physics/control/terms.h"
#include "trine/rollout.h"

namespace trine::physics {

class Rollouts {
public:
    /// What a launch reads and writes, beside the starts.
    struct Uses {
        bool controls = true, costs = true, states = false, sensors = false;
    };

    Rollouts(const detail::CompiledModel& model, const RolloutOptions& options);

    /// Sets the starts, one or one for each, of the launches that follow.
    void prepare(std::span<const State> starts, Uses uses);
    /// Queues some of the batch. With a `poll`, it waits for them too, and calls that between launches of about 50 ms.
    /// The results have the same bits either way.
    void launch(int first, int count, const std::function<void()>& poll = {});

    [[nodiscard]] int batch() const { return worlds.count(); }

    const int steps;
    const std::unique_ptr<Queue> queue;
    const DeviceChoice device;
    Worlds worlds;
    DeviceCost cost;
    Buffer<float> controls, states, sensors;  // [batch, step, n]
    Buffer<float> costs, term_costs;

private:
    Buffer<float> per_step(int size) const;
    void launch_steps(int first_step, int step_count, int count);

    Buffer<int> row_starts_;
    kernel::StepArgs args_{};
    BatchSizer batch_sizer_;
    int sized_for_ = 0;  ///< the most rollouts at once that batch_sizer_ has timed
};

}  // namespace trine::physics
