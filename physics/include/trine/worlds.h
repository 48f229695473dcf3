// Independent worlds of one model, whose state stays on the device.
#pragma once

#include <span>

#include "trine/model.h"
#include "trine/queries.h"

namespace trine {

namespace detail {
struct WorldsParts;
}

struct WorldsOptions {
    int count = 1;
    /// Whether `step` computes sensordata, and any other requested output that needs more than kinematics.
    /// A model that has sensors steps faster without. `forward` always computes them.
    bool sensors = true;
    /// Whether Field::contacts is requested from the start: max_contacts rows of 15 floats, as in docs/output.md.
    bool contacts = false;
    SimulationOptions simulation;
    /// Whether xpos and xquat are requested from the start. An output that is not requested takes no memory or time.
    bool poses = true;
    /// Whether a world that diverges gets NaN for its qpos and qvel, and then for its outputs, and goes on once both
    /// are finite again. Otherwise it keeps its last finite state until it is restored or reset.
    bool shows_nan = false;
};

/// `step`, `forward`, `kinematics`, `set_const` and the calls with Location::device only queue work, so a CUDA graph
/// can capture them. Make each once before that, since the first may allocate. A graph knows only the outputs and the
/// model fields that were in use when it was captured. Any call that moves data to or from the host waits for the work.
class TRINE_API Worlds {
public:
    /// Every world starts at the model's initial state.
    explicit Worlds(const Model& model, const WorldsOptions& options = {});
    Worlds(Worlds&& other) noexcept;
    Worlds& operator=(Worlds&& other) noexcept;
    ~Worlds();

    [[nodiscard]] int count() const;
    /// The elements of a field in one world, and their shape.
    [[nodiscard]] int size(Field field) const;
    [[nodiscard]] std::vector<int> shape(Field field) const;
    /// With the backend and the index filled in.
    [[nodiscard]] DeviceChoice device() const;

    /// As with mj_step, the outputs are those of the state at which the last step began. It allocates nothing.
    void step(int steps = 1);
    /// Computes the outputs of the present state, as mj_forward does, and changes nothing else.
    void forward();
    /// The same for the outputs of positions and velocities alone.
    void kinematics();
    /// Waits for the queued work.
    void finish();

    /// Makes `step` and `forward` compute an output from now on. The first request allocates the output, and computes
    /// it for the present state. Reading an output, or taking its address, also requests it.
    void request(Field output);
    /// Always true of a field that is not an output.
    [[nodiscard]] bool is_requested(Field field) const;

    /// A row for each world. These convert a field of integers to and from floats, which is exact up to 2^24.
    [[nodiscard]] Matrix read(Field field);
    void read(Field field, std::span<float> values);
    void write(Field field, std::span<const float> values);
    /// Copies only that world's row from the device.
    void read(Field field, int world, std::span<float> values);

    /// A world that is restored from a saved state continues bit for bit as the original would, except for its time.
    [[nodiscard]] State save(int world = 0);
    void save(int world, State& state);
    /// Puts every world, or only the chosen ones, at the state, and clears their Trouble.
    void restore(const State& state);
    void restore(const State& state, std::span<const int> chosen);

    /// As mj_resetData and mj_resetDataKeyframe do, and they clear Trouble. Each world starts from its own qpos0.
    void reset(WorldMask mask = {}, Location location = Location::host);
    void reset_to_keyframe(int keyframe);
    /// One for each world. A world whose keyframe does not exist is left as it is.
    void reset_to_keyframes(std::span<const int> keyframes, Location location = Location::host);

    /// State vectors, [world, state_size], as for mj_getState. Only the mode `mujoco` has state_warmstart; the others
    /// give zeros.
    [[nodiscard]] int state_size(unsigned signature) const;
    void get_state(std::span<float> states, unsigned signature, WorldMask mask = {},
                   Location location = Location::host);
    void set_state(std::span<const float> states, unsigned signature, WorldMask mask = {},
                   Location location = Location::host);

    // These three answer from the outputs, and so for the state at which the last step began, or of the last `forward`.
    /// The nearest hit of each ray, as mj_ray finds it.
    void rays(const Rays& rays, Location location = Location::host);
    /// The Jacobians, each [world, 3, nv] or empty, of a point [world, 3] that moves with a body [world].
    void jac(std::span<float> linear, std::span<float> angular, std::span<const float> points,
             std::span<const int> bodies, Location location = Location::host);
    /// The force and then the torque, [contact, 6], of rows of the contact list: in world axes, or in each one's frame.
    void contact_force(std::span<const int> contacts, bool in_world_axes, std::span<float> wrenches,
                       Location location = Location::host);

    /// The derivatives of each world's next step, by central differences, as mjd_transitionFD gives them. With
    /// n = 2 nv + na, A is [world, n, n] and B is [world, n, nu]. `eps` is the step in positions. No world changes.
    void transition_fd(std::span<float> a, std::span<float> b, float eps = default_eps,
                       Location location = Location::host);

    /// A model field has one copy that all worlds share, until `vary` or `write` gives each world its own.
    [[nodiscard]] int copies(ModelField field) const;
    void vary(ModelField field);
    /// A row for each copy.
    [[nodiscard]] Matrix read(ModelField field);
    /// One world's values for all, or each world's own. Throws InputError if one is out of range.
    void write(ModelField field, std::span<const float> values);
    /// Recomputes the model fields that follow from the others, such as dof_invweight0, as mj_setConst does.
    void set_const();

    [[nodiscard]] std::vector<Trouble> trouble();
    void trouble(std::span<Trouble> each);

    /// The field's memory on the device, [world, size], which lasts as long as the worlds. Throws InputError under
    /// Vulkan. `device_data` is for fields of floats, and `device_address` for those of any type.
    [[nodiscard]] float* device_data(Field field);
    [[nodiscard]] void* device_address(Field field);
    /// The same for a model field, [copies, size]. Every later step reads it anew, and nothing checks its values.
    [[nodiscard]] void* device_address(ModelField field);
    /// From now on a model field is read from, or an output is written to, the caller's memory on the device.
    void use_memory(ModelField field, void* address, int copies);
    void use_memory(Field output, void* address);
    /// Queues a copy from memory of the same device, which must last until the copy is done. Not under Vulkan.
    void write_from_device(Field field, std::span<const float> values);
    /// `run_after` makes our later work wait for the work now on the stream, and `run_before` makes the stream's later
    /// work wait for ours. Neither blocks the host. Under other backends than CUDA they do nothing.
    void run_after(CudaStream stream);
    void run_before(CudaStream stream);

private:
    friend struct detail::WorldsParts;
    std::shared_ptr<detail::WorldsParts> parts_;
};

}  // namespace trine
