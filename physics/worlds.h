// Many independent worlds of one model, stepped together on a device.
#pragma once

#include "compute/queue.h"
#include "physics/model.h"
#include "physics/step/arguments.h"

namespace trine::physics {

struct WorldOptions {
    int count = 1;
    int sweeps = 0;             ///< of the contact solver; 0 chooses from the timestep
    int max_contacts = 0;       ///< in one world; 0 chooses from the model
    bool shared_memory = true;  ///< work there if a world fits; otherwise always in device memory
};

/// Controls for every world. Each row holds from its start until the next one's.
struct ControlSchedule {
    std::vector<int> starts;    ///< steps, ascending from 0
    std::vector<float> values;  ///< [row, nu]
    float noise = 0;            ///< adds uniform noise in (-noise, noise), different in each world
    std::uint64_t seed = 0;

    static constexpr int noise_period = 25;  ///< steps between draws
};

/// The arrays of [world, n] floats that can be read and written.
enum class Field { qpos, qvel, ctrl, mocap, sensordata };

/// A world whose state stops being finite stays at its last finite one, and says so in its status.
/// On one device and build, a world's trajectory does not depend on the other worlds, on the thread
/// count, or on how its steps are split between calls.
class Worlds {
public:
    /// Starts every world at the model's initial pose. The queue must outlive the worlds.
    Worlds(const Model& model, Queue& queue, const WorldOptions& options = {});

    [[nodiscard]] int count() const { return options_.count; }
    /// As given, with every choice made.
    [[nodiscard]] const WorldOptions& options() const { return options_; }
    [[nodiscard]] int steps_taken() const { return args_.first_step; }

    /// Puts every world at the keyframe, with no memory of forces, no flags and no schedule.
    void reset(const Keyframe& keyframe);
    /// From now on the schedule sets ctrl.
    void follow(const ControlSchedule& schedule);

    /// Queues the steps as one launch, and allocates nothing. As in MuJoCo, sensors are left with
    /// their readings from the start of the last step.
    void step(int steps = 1);
    /// Reads the sensors at the present state, and changes nothing else.
    void sense();

    std::vector<float> read(Field field);
    void read(Field field, std::span<float> values);
    void write(Field field, std::span<const float> values);
    std::vector<kernel::WorldStatus> status();
    /// The contacts of one world's latest step, with their forces.
    std::vector<kernel::CachedContact> contacts(int world);

    /// For other kernels that are built from the step's stages.
    [[nodiscard]] const kernel::StepArgs& arguments() const { return args_; }

private:
    template <class T>
    kernel::Ptr<const T> constant(const std::vector<T>& table);
    template <class T>
    Buffer<T> per_world(std::size_t size);
    template <class T>
    kernel::Ptr<T> workspace(std::size_t size);

    void upload_model(const Model& model);
    void allocate_worlds();
    void launch(const char* name, int steps, bool sense_only);
    Buffer<float>& buffer(Field field);

    Queue& queue_;
    WorldOptions options_;
    kernel::StepArgs args_{};
    std::vector<std::shared_ptr<void>> owned_;  // buffers that only kernels touch
    Buffer<float> qpos_, qvel_, ctrl_, mocap_, sensordata_, joint_forces_;
    Buffer<kernel::CachedContact> cache_;
    Buffer<kernel::WorldStatus> status_;
    std::vector<int> schedule_starts_;
    Buffer<int> starts_;
    Buffer<float> scheduled_values_;
};

}  // namespace trine::physics
