// States on their way to the device.
#pragma once

#include <array>

#include "compute/queue.h"
#include "physics/model.h"
#include "physics/step/arguments.h"
#include "trine/state.h"

namespace trine::physics {

struct StateVector {
    const char* name;
    Field field;
    Vector State::*member;
};

/// In the order of a start.
inline constexpr std::array<StateVector, 8> state_vectors{
    {{"qpos", Field::qpos, &State::qpos},
     {"qvel", Field::qvel, &State::qvel},
     {"act", Field::act, &State::act},
     {"ctrl", Field::ctrl, &State::ctrl},
     {"mocap_pos", Field::mocap_pos, &State::mocap_pos},
     {"mocap_quat", Field::mocap_quat, &State::mocap_quat},
     {"qfrc_applied", Field::qfrc_applied, &State::qfrc_applied},
     {"xfrc_applied", Field::xfrc_applied, &State::xfrc_applied}}};

State state_of(const Keyframe& keyframe);
/// With every vector filled in.
State whole_state(const Model& model, const Keyframe& keyframe);

/// State::force_cache holds the words of one, then of the other.
struct ForceCache {
    std::span<float> row_forces;
    std::span<kernel::CachedContact> contacts;
};

/// It keeps its memory, so only a larger number of states than before allocates.
class Starts {
public:
    Starts(const Model& model, int max_contacts, Device& device);

    /// Throws InputError, naming the vector, if a state has the wrong size or is not finite.
    kernel::Starts upload(std::span<const State> states, Queue& queue);
    /// Whether any of those states applies a force.
    [[nodiscard]] bool push() const { return push_; }

    /// Room to read a cache into, until the next call of any kind.
    ForceCache make_cache(int contacts);
    void pack(const ForceCache& cache, std::vector<std::uint32_t>& words) const;

private:
    void add(const State& state);
    void add_cache(std::span<const std::uint32_t> words, std::size_t header);

    State initial_;
    std::size_t row_forces_, max_contacts_;
    bool push_ = false;
    std::vector<float> values_;
    std::vector<kernel::CachedContact> contacts_;
    Buffer<float> device_values_;
    Buffer<kernel::CachedContact> device_contacts_;
};

}  // namespace trine::physics
