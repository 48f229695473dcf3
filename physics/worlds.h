// Many independent worlds of one model, stepped together on a device.
#pragma once

#include <array>

#include "physics/device_model.h"
#include "physics/step/arguments.h"

namespace trine::physics {

/// docs/contact.md compares them.
enum class ContactMode { anchored, comfree };

struct WorldOptions {
    int count = 1;
    int max_contacts = 0;  ///< in one world; 0 chooses from the model
    bool report_contacts = false;

    ContactMode mode = ContactMode::anchored;
    int sweeps = 0;  ///< anchored's; 0 chooses from the timestep
    float comfree_stiffness = 0.2f, comfree_damping = 0.001f;

    /// Whether each world is spread over wide teams. By default, if it is too big for a GPU's shared memory.
    std::optional<bool> spread;
    int teams_per_world = 0;  ///< if it is; 0 chooses. The number changes no result
};

/// Each row of controls holds from its start until the next one's.
struct ControlSchedule {
    std::vector<int> starts;    ///< steps, ascending from 0
    std::vector<float> values;  ///< [row, nu], or [row, world, nu]
    float noise = 0;            ///< adds uniform noise in (-noise, noise), different in each world
    std::uint64_t seed = 0;

    static constexpr int noise_period = 25;  ///< steps between draws
};

/// The arrays of [world, n] floats, with MuJoCo's names. Those from sensordata on are written by `sense`.
/// `contacts` holds max_contacts kernel::ContactReports for each world, if they were asked for.
enum class Field {
    qpos,
    qvel,
    act,
    ctrl,
    mocap_pos,
    mocap_quat,
    qfrc_applied,
    xfrc_applied,
    sensordata,
    xpos,
    xquat,
    contacts
};

/// A world whose state stops being finite stays at its last finite one, and says so in its status.
/// On one device and build, a world's trajectory does not depend on the other worlds, on the thread
/// count, or on how its steps are split between calls.
class Worlds {
public:
    /// Starts every world at the model's initial pose. The queue must outlive the worlds.
    Worlds(const Model& model, Queue& queue, const WorldOptions& options = {}, const Parameters& parameters = {});

    [[nodiscard]] int count() const { return options_.count; }
    /// As given, with every choice made.
    [[nodiscard]] const WorldOptions& options() const { return options_; }
    [[nodiscard]] int steps_taken() const { return args_.first_step; }

    /// Puts every world at the keyframe, with no applied or remembered forces, no flags and no schedule.
    void reset(const Keyframe& keyframe);
    /// The same for the chosen worlds. The others, the count of steps and the schedule go on.
    void reset(const Keyframe& keyframe, const std::vector<int>& chosen);
    /// From now on the schedule sets ctrl.
    void follow(const ControlSchedule& schedule);

    /// Queues the steps, and allocates nothing.
    void step(int steps = 1);
    /// Finds the sensors, poses and contacts of the present state, as mj_forward does, and changes nothing else.
    void sense();

    std::vector<float> read(Field field);
    void read(Field field, std::span<float> values);
    void write(Field field, std::span<const float> values);
    std::vector<kernel::WorldStatus> status();

    /// For other kernels that are built from the step's stages.
    [[nodiscard]] const kernel::StepArgs& arguments() const { return args_; }

private:
    template <class T>
    Buffer<T> per_world(std::size_t size);
    template <class T>
    kernel::Ptr<T> workspace(std::size_t size);
    template <class T>
    void fill_rows(Buffer<T>& table, const std::vector<T>& row, const Buffer<int>& chosen);

    void allocate_state();
    void allocate_workspace();
    void plan_spread();
    int count_stages(bool sensing);
    void launch(const char* name, int steps, bool sensing);
    Buffer<float>& buffer(Field field) { return fields_.at(std::size_t(field)); }

    Queue& queue_;
    WorldOptions options_;
    DeviceModel model_;
    kernel::StepArgs args_{};
    std::array<Buffer<float>, std::size_t(Field::contacts) + 1> fields_;
    Buffer<float> row_forces_;
    Buffer<kernel::WorldStatus> status_;
    std::vector<std::shared_ptr<void>> workspace_;  // buffers that only kernels touch

    std::vector<int> schedule_starts_;
    Buffer<int> starts_;
    Buffer<float> scheduled_values_;

    Buffer<int> tallies_;
    int stepping_stages_ = 1, sensing_stages_ = 1;  // launches for one step
    bool basic_ = false;
};

}  // namespace trine::physics
