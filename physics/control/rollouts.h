// A batch of rollouts whose controls and results stay on the device.
#pragma once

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
    /// Queues some of the batch.
    void launch(int first, int count) {
        args_.first_world = first;
        worlds.launch("roll out", args_, count);
    }
    /// Queues some steps of the whole batch. Consecutive calls give the same bits as one call for all their steps.
    void launch_steps(int first, int count);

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

    Buffer<int> row_starts_;
    kernel::StepArgs args_{};
};

}  // namespace trine::physics
