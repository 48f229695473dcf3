// Many independent worlds of one model, stepped together on a device.
#pragma once

#include <array>
#include <variant>

#include "physics/device_model.h"
#include "physics/fields.h"
#include "physics/reset_buffer.h"
#include "physics/solver_options.h"
#include "trine/queries.h"

namespace trine {
class Archive;
}

namespace trine::physics {

class Staging;

struct WorldOptions {
    int count = 1;
    int max_contacts = 0;        ///< in one world; 0 chooses from the model
    std::vector<Field> outputs;  ///< requested from the start. Any other output is requested by its first read

    SolverOptions solver = solver_options();

    /// Whether each world is spread over wide teams. By default, if it is too big for a GPU's shared memory.
    std::optional<bool> spread;
    int teams_per_world = 0;  ///< if it is; 0 chooses. The number changes no result
    bool shows_nan = false;   ///< as in the public WorldsOptions
};

/// Piecewise-constant controls: each row holds from its start until the next row's.
struct ControlSchedule {
    std::vector<int> starts;    ///< steps, ascending from 0
    std::vector<float> values;  ///< [row, nu], or [row, world, nu]
    float noise = 0;            ///< adds uniform noise in (-noise, noise), different in each world
    std::uint64_t seed = 0;
    int first_world = 0;  ///< the index of world 0 in a batch that ranks divide, since the noise depends on it
};

/// Which of the requested outputs a launch computes. `kinematic` ones need only forward kinematics.
enum class Outputs { none, kinematic, all };

/// A world whose state stops being finite stays at its last finite state, or shows NaN, and its status says so.
/// On one device and build, a world's trajectory does not depend on the other worlds, on the thread
/// count, or on how its steps are split between calls.
///
/// An output field has no memory, and no kernel computes it, until it is requested.
class Worlds {
public:
    /// Starts every world at the model's initial pose. The queue must outlive the worlds.
    Worlds(const Model& model, Queue& queue, const WorldOptions& options = {}, const Parameters& parameters = {});

    [[nodiscard]] int count() const { return options_.count; }
    /// As given, with the defaults resolved.
    [[nodiscard]] const WorldOptions& options() const { return options_; }
    [[nodiscard]] double timestep() const { return timestep_; }
    [[nodiscard]] const DeviceModel& model() const { return model_; }
    [[nodiscard]] Queue& queue() const { return queue_; }
    [[nodiscard]] int steps_taken() const { return args_.first_step; }

    /// Puts every world at the keyframe; or, for the model's initial one, at its own qpos0.
    /// Clears the applied forces, warm start, status, outputs and control schedule.
    void reset(const Keyframe& keyframe);
    /// Puts all worlds, or the chosen ones, at the state, and clears their status. The step count and schedule remain.
    void restore(const State& state, std::optional<std::span<const int>> chosen = {});
    /// Puts each world at its own state.
    void restore_each(std::span<const State> states);
    void save(int world, State& state);
    /// Takes the states and the step count of other worlds of the same model, but not their warm start.
    /// Worlds beyond `earlier.count()` copy its world 0.
    void continue_from(Worlds& earlier);
    /// Saves or restores all that steps change. The caller must repeat the options, parameters and control schedule.
    void serialise(Archive& archive);
    /// From now on the schedule sets ctrl.
    void set_control_schedule(const ControlSchedule& schedule);

    /// Queues the steps, and allocates nothing. As in mj_step, outputs are of the state at which the last step begins.
    void step(int steps = 1, Outputs outputs = Outputs::none);
    /// Computes the requested outputs of the present state, as mj_forward does, and changes nothing else.
    void forward() { evaluate("forward", with_outputs(Outputs::all)); }
    /// The same for the kinematic outputs alone. It also serves worlds that have diverged.
    void forward_kinematics() { evaluate("kinematics", with_outputs(Outputs::kinematic)); }
    /// Writes the present state's xpos and xquat into the caller's own buffers, and changes nothing else.
    void find_poses(Buffer<float>& xpos, Buffer<float>& xquat);

    /// The elements of a field in one world, whether or not it has been requested.
    [[nodiscard]] int size(Field field) const { return field_sizes_.at(std::size_t(field)); }
    /// Whether the field has memory. Only outputs that nobody has requested have none.
    [[nodiscard]] bool is_allocated(Field field) const { return std::ranges::count(allocated_, field) > 0; }
    /// The first request of an output allocates it, and computes it for the present state. All access below requests.
    void request(Field field);

    // Arrays are [world, size]. These three convert a field of ints to and from floats, which is exact up to 2^24.
    std::vector<float> read(Field field);
    void read(Field field, std::span<float> values, std::size_t first = 0);
    void write(Field field, std::span<const float> values);

    /// T must be the field's element type.
    template <class T = float>
    const Buffer<T>& buffer(Field field) {
        return std::get<Buffer<T>>(requested_buffer(field));
    }
    template <class T = float>
    Buffer<T>& writable_buffer(Field field) {
        return std::get<Buffer<T>>(buffer_to_write(field));
    }
    /// For those who read or write the device's memory themselves.
    void* address(Field field);
    /// Later launches write the output into the caller's memory on the device, and no longer into its own.
    void use_memory(Field output, void* address);

    // Model fields, as the public Worlds describes them. These may move tables, and so change `arguments`.
    void vary(ModelField field);
    void write(ModelField field, std::span<const float> values);
    void* address(ModelField field);
    void use_memory(ModelField field, void* address, int copies);
    void set_const();

    // Queries and resets, as the public Worlds describes them. It has checked the arrays' sizes.
    void rays(const Rays& rays, Location location);
    void jac(std::span<float> linear, std::span<float> angular, std::span<const float> points,
             std::span<const int> bodies, Location location);
    void contact_force(std::span<const int> contacts, bool in_world_axes, std::span<float> wrenches, Location location);
    [[nodiscard]] int state_size(unsigned signature) const;
    void get_state(std::span<float> states, unsigned signature, WorldMask mask, Location location);
    void set_state(std::span<const float> states, unsigned signature, WorldMask mask, Location location);
    /// Without a keyframe, to each world's own initial state.
    void reset_data(std::optional<int> keyframe, WorldMask mask, Location location);
    void reset_data(std::span<const int> keyframes, Location location);

    std::vector<kernel::WorldStatus> status();
    /// Of the first `each.size()` worlds.
    void trouble(std::span<Trouble> each);

    // For custom launches, such as rollouts: copy the arguments, add to them, and launch.
    [[nodiscard]] const kernel::StepArgs& arguments() const { return args_; }
    /// Makes the launch begin by resetting the worlds: all to one state, or each to its own.
    void add_reset(std::span<const State> states, kernel::StepArgs& args);
    /// Makes the launch write an output, at the steps that `args.outputs` selects.
    void add_output(Field field, kernel::StepArgs& args);
    void launch(const char* name, kernel::StepArgs args, int worlds);
    /// The most steps of so many worlds that one launch should take.
    [[nodiscard]] int steps_per_launch(int worlds) const;
    /// An uninitialised array, [world, size]. Throws Error if kernels could not index it.
    template <class T>
    [[nodiscard]] Buffer<T> per_world(std::size_t size) const;

private:
    using FieldBuffer = std::variant<Buffer<float>, Buffer<int>>;

    template <class T>
    kernel::Ptr<T> workspace(std::size_t size);

    void allocate_data(const Model& model);
    void allocate_workspace();
    /// Gives the field zeroed memory, unless it has memory.
    void allocate(Field field);
    FieldBuffer& requested_buffer(Field field);
    FieldBuffer& buffer_to_write(Field field);
    void upload(Field field, std::span<const float> values);

    /// Copies the model's tables and fields into the arguments, with the arena and the kernel that they need.
    void adopt_model();
    /// After a change to a field: gives set_const's own fields a copy for each world if it has one, and adopts the
    /// model.
    void note_change(ModelField field);
    void vary_constants();
    /// Fills the tables of the model fields that may have changed.
    void update_tables();
    /// The arguments of a kernel that is not a step. With a layout, each world has an arena in device memory.
    kernel::StepArgs beside_step(kernel::StepArgs args, const std::optional<kernel::ArenaLayout>& layout = {});
    void transfer_states(kernel::StateQuery query, WorldMask mask, Staging& staging);
    void upload_keyframes();
    [[nodiscard]] kernel::StateQuery reset_query() const;
    /// Requests the outputs, and gives arguments through which a query can read them.
    kernel::StepArgs with_requested(std::initializer_list<Field> outputs);

    void plan_spread();
    void launch_step(const char* name, kernel::StepArgs args, int worlds);
    [[nodiscard]] Kernel<kernel::StepArgs> step_kernel(bool basic) const;
    [[nodiscard]] void* address_of(Field field) const;
    [[nodiscard]] std::size_t checked_world(int world) const;
    /// The launches that one step takes when several teams share a world: with no outputs, or with all of them.
    int count_phases(bool with_every_output);
    /// The arguments of a launch that takes no step yet.
    kernel::StepArgs with_outputs(Outputs outputs);
    /// Computes the outputs that `args` has, for the present state.
    void evaluate(const char* name, kernel::StepArgs args);

    Queue& queue_;
    WorldOptions options_;
    DeviceModel model_;
    kernel::StepArgs args_{};  // without any output

    std::array<FieldBuffer, data_fields.size()> fields_;
    std::array<int, data_fields.size()> field_sizes_{};
    std::array<void*, data_fields.size()> foreign_outputs_{};  // where the caller has given memory
    std::vector<Field> allocated_;
    Buffer<float> solver_state_;
    Buffer<kernel::WorldStatus> status_;
    Buffer<kernel::Clock> clocks_;
    Buffer<kernel::CachedContact> cache_;
    std::vector<std::shared_ptr<void>> workspace_;  // buffers that only kernels touch

    ResetBuffer reset_buffer_;
    std::vector<kernel::WorldStatus> host_status_;  // kept, as is the next, so that calls do not allocate
    std::vector<int> host_reset_mask_;
    Buffer<int> reset_mask_;  // [world]

    std::vector<int> host_schedule_starts_;
    Buffer<int> schedule_starts_;
    Buffer<float> schedule_values_;

    Buffer<float> keyframes_;  // as StateQuery::values holds them for a reset

    kernel::ArenaLayout constants_layout_{};  // for set_const
    kernel::Ptr<float> side_arenas_{};        // [world, side_arena_size_]: of the kernels beside the step
    int side_arena_size_ = 0;
    kernel::Ptr<int> snapshot_contacts_{};

    Buffer<int> tallies_;
    int phases_without_outputs_ = 1, phases_with_outputs_ = 1;  // launches for one step
    int inactive_equality_rows_;                                // at the start
    double timestep_;
    bool basic_ = false, half_warps_, senses_accelerations_;
};

template <class T>
Buffer<T> Worlds::per_world(std::size_t size) const {
    constexpr std::size_t max_index = std::numeric_limits<int>::max();
    if (size * count() > max_index) {
        throw make_error(
            "out of memory: {} worlds of this model need more than kernels can index; at most {} fit in one run",
            count(), max_index / size);
    }
    return {queue_.device(), size * count()};
}

template <class T>
kernel::Ptr<T> Worlds::workspace(std::size_t size) {
    auto buffer = std::make_shared<Buffer<T>>(per_world<T>(size));
    workspace_.push_back(buffer);
    return buffer->ptr();
}

}  // namespace trine::physics
