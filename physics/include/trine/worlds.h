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
    /// Whether `step` fills sensordata. A model that has sensors steps faster without. `forward` always fills it.
    bool sensors = true;
    /// Whether Field::contacts is filled along with sensordata: max_contacts rows of 15 floats, as in docs/output.md.
    bool contacts = false;
    SimulationOptions simulation;
};

/// `step` and `forward` only queue work. Whatever moves data to or from the host waits for it.
class TRINE_API Worlds {
public:
    /// Every world starts at the model's initial state.
    explicit Worlds(const Model& model, const WorldsOptions& options = {});
    Worlds(Worlds&& other) noexcept;
    Worlds& operator=(Worlds&& other) noexcept;
    ~Worlds();

    [[nodiscard]] int count() const;
    /// The floats of one world.
    [[nodiscard]] int size(Field field) const;
    /// With the backend and the index filled in.
    [[nodiscard]] DeviceChoice device() const;

    /// As with mj_step, the results are those of the state at which the last step began. It allocates nothing.
    void step(int steps = 1);
    /// Finds the results of the present state, as mj_forward does, and changes nothing else.
    void forward();
    void finish();

    /// A row for each world.
    [[nodiscard]] Matrix read(Field field);
    void read(Field field, std::span<float> values);
    void write(Field field, std::span<const float> values);

    /// A world that is restored from what it saved goes on as if it had never stopped: to the bit, but for its clock.
    [[nodiscard]] State save(int world = 0);
    void save(int world, State& state);
    /// Puts every world, or only the chosen ones, at the state, and clears their trouble.
    void restore(const State& state);
    void restore(const State& state, std::span<const int> chosen);

    [[nodiscard]] std::vector<Trouble> trouble();
    void trouble(std::span<Trouble> each);

    /// The field where it lives, [world, size], for as long as the worlds do. Throws InputError under Vulkan.
    [[nodiscard]] float* device_data(Field field);
    /// Queues a copy from memory of the same device, which must last until the copy is done. Not under Vulkan.
    void write_from_device(Field field, std::span<const float> values);
    /// Our later work waits for what the stream holds now; or the stream's later work waits for what we hold.
    /// The host waits for neither. Under other backends than CUDA they do nothing.
    void run_after(CudaStream stream);
    void run_before(CudaStream stream);

private:
    friend struct detail::WorldsParts;
    std::shared_ptr<detail::WorldsParts> parts_;
};

}  // namespace trine
