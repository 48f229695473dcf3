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
        kernel::FeedbackTable feedback{};
    };

    Rollouts(const detail::CompiledModel& model, const RolloutOptions& options);

    /// It allocates only for more steps than ever before.
    void set_steps(int steps);
    /// Sets the starts, one or one for each, of the launches that follow.
    void prepare(std::span<const State> starts, const Uses& uses);
    /// Queues some of the batch. With a `poll`, it waits for them too, and calls that between launches of about 50 ms.
    /// The results have the same bits either way.
    void launch(int first, int count, const std::function<void()>& poll = {});

    [[nodiscard]] int batch() const { return worlds.count(); }
    [[nodiscard]] int steps() const { return steps_; }
    /// With the sensors that the cost adds.
    [[nodiscard]] const Model& model() const { return worlds.model().host(); }
    [[nodiscard]] int state_size() const { return model().qpos.size() + model().qvel.size() + model().act.size(); }

    const int sensor_count;  ///< the size of the given model's sensordata
    const std::unique_ptr<Queue> queue;
    const DeviceChoice device;
    DeviceCost cost;
    Worlds worlds;
    CostBuffers costs;
    Buffer<float> controls, states, sensors;  // [batch, step, n]

private:
    void reserve(Buffer<float>& buffer, int size) const;
    void launch_steps(int first_step, int step_count, int count);

    int steps_ = 0;
    Buffer<int> row_starts_;
    kernel::StepArgs args_{};
    BatchSizer batch_sizer_;
    int sized_for_ = 0;  ///< the most rollouts at once that batch_sizer_ has timed
};

}  // namespace trine::physics
