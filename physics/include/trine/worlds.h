// Independent worlds of one model, whose state stays on the device.
#pragma once

#include <span>

#include "trine/model.h"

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
};

/// `step` and `forward` only queue work. Any call that moves data to or from the host waits for that work.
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

    [[nodiscard]] std::vector<Trouble> trouble();
    void trouble(std::span<Trouble> each);

    /// The field's memory on the device, [world, size], which lasts as long as the worlds. Throws InputError under
    /// Vulkan. `device_data` is for fields of floats, and `device_address` for those of any type.
    [[nodiscard]] float* device_data(Field field);
    [[nodiscard]] void* device_address(Field field);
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
