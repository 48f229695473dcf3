// Many independent worlds of one model, stepped together on a device.
#pragma once

#include <array>

#include "physics/device_model.h"
#include "physics/starts.h"

namespace trine {
class Archive;
}

namespace trine::physics {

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
    int first_world = 0;  ///< if these worlds are a part of a batch: their place in it, which their noise depends on
};

/// What a launch finds of a state, beside the state itself.
enum class Report { nothing, poses, everything };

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
    [[nodiscard]] double timestep() const { return timestep_; }
    /// [world, geom, 3], if a parameter has changed them, and else empty.
    [[nodiscard]] std::span<const float> geom_sizes() const { return geom_sizes_; }
    [[nodiscard]] Queue& queue() const { return queue_; }
    [[nodiscard]] int steps_taken() const { return args_.first_step; }

    /// Puts every world at the keyframe, with no applied or remembered forces, no flags and no schedule.
    void reset(const Keyframe& keyframe);
    /// The same at any state, for all worlds or the chosen ones. The count of steps and the schedule go on.
    void restore(const State& state, std::optional<std::span<const int>> chosen = {});
    void save(int world, State& state);
    /// Goes on from the states and the count of steps of other worlds of the model, but for their remembered forces.
    /// Worlds that they lack start as their first.
    void succeed(Worlds& earlier);
    /// Saves or restores all that steps change. The options, the parameters and the schedule are the caller's to
    /// repeat.
    void serialise(Archive& archive);
    /// From now on the schedule sets ctrl.
    void follow(const ControlSchedule& schedule);

    /// Queues the steps, and allocates nothing. The report is of the state at which the last one begins.
    void step(int steps = 1, Report report = Report::nothing);
    /// Finds the sensors, poses and contacts of the present state, as mj_forward does, and changes nothing else.
    void sense();
    /// Puts the present state's xpos and xquat into the caller's own buffers, and changes nothing else.
    void find_poses(Buffer<float>& xpos, Buffer<float>& xquat);

    /// [world, n]. Field::contacts holds max_contacts kernel::ContactReports for each world, if they were asked for.
    std::vector<float> read(Field field);
    void read(Field field, std::span<float> values);
    void write(Field field, std::span<const float> values);
    [[nodiscard]] const Buffer<float>& buffer(Field field) const { return fields_.at(std::size_t(field)); }
    /// For those who write it themselves.
    Buffer<float>& expose(Field field);
    std::vector<kernel::WorldStatus> status();
    /// Of the first worlds.
    void trouble(std::span<Trouble> each);

    // For launches of other shapes, such as rollouts: copy the arguments, change them, and launch.
    [[nodiscard]] const kernel::StepArgs& arguments() const { return args_; }
    void use_starts(std::span<const State> states, kernel::StepArgs& args);
    void use_sensors(kernel::Watch& watch) const;
    void launch(const char* name, kernel::StepArgs args, int worlds);

private:
    template <class T>
    Buffer<T> per_world(std::size_t size);
    template <class T>
    kernel::Ptr<T> workspace(std::size_t size);

    void allocate_state();
    void allocate_workspace();
    void plan_spread();
    [[nodiscard]] std::size_t checked_world(int world) const;
    int count_stages(Report report);
    [[nodiscard]] kernel::StepArgs stepping(int steps, Report report) const;

    Queue& queue_;
    WorldOptions options_;
    DeviceModel model_;
    kernel::StepArgs args_{};
    std::array<Buffer<float>, std::size_t(Field::contacts) + 1> fields_;
    Buffer<float> row_forces_;
    Buffer<kernel::WorldStatus> status_;
    Buffer<kernel::Clock> clocks_;
    Buffer<kernel::CachedContact> cache_;
    std::vector<std::shared_ptr<void>> workspace_;  // buffers that only kernels touch

    Starts starts_;
    std::vector<kernel::WorldStatus> statuses_;
    std::vector<int> choices_;  // [world]
    Buffer<int> chosen_;

    std::vector<int> schedule_starts_;
    Buffer<int> scheduled_starts_;
    Buffer<float> scheduled_values_;

    std::vector<float> geom_sizes_;
    Buffer<int> tallies_;
    int stepping_stages_ = 1, watching_stages_ = 1;  // launches for one step
    double timestep_;
    bool basic_ = false, senses_accelerations_;
};

}  // namespace trine::physics
