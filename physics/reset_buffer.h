// Packs States into the form that the step kernel resets worlds from, and uploads them.
#pragma once

#include <array>

#include "compute/queue.h"
#include "physics/fields.h"
#include "physics/step/arguments.h"
#include "trine/state.h"

namespace trine::physics {

struct StateVector {
    Field field;
    Vector State::*member;
};

#define STATE_VECTOR(name, ...) StateVector{Field::name, &State::name},
/// In the order of a packed state.
inline constexpr std::array state_vectors{TRINE_STATE_FIELDS(STATE_VECTOR)};
#undef STATE_VECTOR

/// The vectors that a keyframe lacks are empty.
State state_of(const Keyframe& keyframe);
/// The vectors that a keyframe lacks are zero, but for eq_active, which is the model's.
State full_state_of(const Keyframe& keyframe, const Model& model);

/// What the solver keeps from step to step. State::force_cache holds the bits of one span, then the other's.
struct WarmStart {
    std::span<float> solver_state;
    std::span<kernel::CachedContact> contacts;
};

/// It keeps its memory, so an upload allocates only if it has more states than any before.
class ResetBuffer {
public:
    /// `max_contacts` is the number that one world caches.
    ResetBuffer(const Model& model, int max_contacts, Device& device);

    /// Throws InputError, naming the vector, if a state has the wrong size or is not finite.
    kernel::ResetStates upload(std::span<const State> states, Queue& queue);
    /// Whether any state of the last upload has a nonzero qfrc_applied or xfrc_applied.
    [[nodiscard]] bool has_applied_forces() const { return has_applied_forces_; }
    /// In one world.
    [[nodiscard]] int solver_state_size() const { return int(solver_state_size_); }
    [[nodiscard]] int max_contacts() const { return int(max_contacts_); }

    /// Host memory to download a world's warm start into. It is valid until the next upload or staging.
    WarmStart staging(int contacts);
    void pack(const WarmStart& warm_start, std::vector<std::uint32_t>& force_cache) const;

private:
    void append(const State& state);
    void append_warm_start(std::span<const std::uint32_t> force_cache, std::size_t header);

    State initial_;
    std::size_t solver_state_size_, max_contacts_;
    bool has_applied_forces_ = false;
    std::vector<float> values_;
    std::vector<kernel::CachedContact> contacts_;
    Buffer<float> device_values_;
    Buffer<kernel::CachedContact> device_contacts_;
};

}  // namespace trine::physics
