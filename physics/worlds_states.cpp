// Resetting, saving and restoring the states of worlds: for users, planners and checkpoints.
#include "compute/archive.h"
#include "foundation/assert.h"
#include "physics/worlds.h"

namespace trine::physics {

using namespace kernel;

namespace {

/// Restores an array that was saved with only the first `saved_words` of each world's part. The rest become zero.
template <class Word, class T>
void restore_widened(Archive& archive, Queue& queue, const char* name, int worlds, std::size_t saved_words,
                     Buffer<T>& buffer) {
    Buffer<Word> narrow(queue.device(), saved_words * worlds);
    archive.serialise(name, narrow);
    const std::vector<Word> saved = queue.download(narrow);
    std::vector<T> items(buffer.size());
    const std::span<std::byte> bytes = std::as_writable_bytes(std::span(items));
    for (int world = 0; world < worlds; ++world) {
        std::ranges::copy(std::as_bytes(std::span(saved).subspan(world * saved_words, saved_words)),
                          bytes.subspan(world * (bytes.size() / worlds)).begin());
    }
    queue.upload(buffer, items);
}

}  // namespace

void Worlds::reset(const Keyframe& keyframe) {
    args_.first_step = 0;
    args_.controls = {};
    host_schedule_starts_.clear();
    restore(state_of(keyframe));
    const Model& model = model_.host();
    const bool has_own_start = model.changed_fields[std::size_t(ModelField::qpos0)] ||
                               model.changed_fields[std::size_t(ModelField::body_pos)] ||
                               model.changed_fields[std::size_t(ModelField::body_quat)];
    if (has_own_start && keyframe == model.initial) reset_data(std::nullopt, {}, Location::host);
    for (const Field field : allocated_) {
        if (field_info(field).role != Role::output) continue;
        std::visit([this](auto& typed) { queue_.zero(typed); }, fields_[std::size_t(field)]);
    }
}

void Worlds::restore(const State& state, std::optional<std::span<const int>> chosen) {
    StepArgs args = with_outputs(Outputs::none);
    add_reset({&state, 1}, args);
    if (chosen) {
        host_reset_mask_.assign(count(), 0);
        for (const int world : *chosen) host_reset_mask_[checked_world(world)] = 1;
        queue_.upload(reset_mask_, host_reset_mask_);
        args.reset.has_mask = 1;
    }
    args_.pushed = args.pushed;
    launch("restore worlds", args, count());
}

void Worlds::restore_each(std::span<const State> states) {
    StepArgs args = with_outputs(Outputs::none);
    add_reset(states, args);
    args_.pushed = args.pushed;
    launch("restore worlds", args, count());
}

void Worlds::add_reset(std::span<const State> states, StepArgs& args) {
    TRINE_ASSERT(states.size() == 1 || std::ssize(states) == count());
    args.reset = reset_buffer_.upload(states, queue_);
    args.reset.mask = reset_mask_.ptr();
    if (reset_buffer_.has_applied_forces()) args.pushed = 1;
}

std::size_t Worlds::checked_world(int world) const {
    if (world < 0 || world >= count()) throw input_error("there is no world {} among {}", world, count());
    return std::size_t(world);
}

void Worlds::save(int world, State& state) {
    const std::size_t w = checked_world(world);
    const auto element_of = [&]<class T>(const Buffer<T>& from) {
        T value{};
        queue_.download({&value, 1}, from, w);
        return value;
    };
    // The clock gives the time in double precision, unless the user has written the field since.
    const Clock clock = element_of(clocks_);
    const float time = element_of(buffer(Field::time));
    state.time = time == clock.last_time ? clock.origin + clock.steps * timestep_ : time;
    for (const auto& [field, member] : state_vectors) {
        (state.*member).resize(size(field));
        read(field, {(state.*member).data(), std::size_t(size(field))}, w * size(field));
    }

    const WarmStart warm_start = reset_buffer_.staging(element_of(status_).cached_contacts);
    queue_.download(warm_start.solver_state, solver_state_, w * warm_start.solver_state.size());
    queue_.download(warm_start.contacts, cache_, w * args_.data.sizes.cache);
    reset_buffer_.pack(warm_start, state.force_cache);
}

void Worlds::continue_from(Worlds& earlier) {
    State first;
    earlier.save(0, first);
    first.force_cache.clear();
    restore(first);
    for (const auto& [field, member] : state_vectors) {
        TRINE_ASSERT(earlier.size(field) == size(field));
        const std::vector<float> values = earlier.read(field);
        upload(field, std::span(values).first(std::size_t(std::min(count(), earlier.count())) * size(field)));
    }
    args_.pushed = earlier.args_.pushed;
    args_.first_step = earlier.steps_taken();
}

void Worlds::serialise(Archive& archive) {
    archive.serialise("step", args_.first_step);
    archive.serialise("pushed", args_.pushed);
    // Checkpoints from before the mode `mujoco` lack eq_active, the rows of equalities that start inactive, and
    // WorldStatus::unconverged_at.
    const bool is_older = archive.has_saved("status");
    // The checkpoint format has sensordata in full, and contacts at least as an empty array, even if not requested.
    allocate(Field::sensordata);
    for (const Field field : all_fields) {
        // Kinematic outputs can be computed again. The others cannot in a diverged world, which shows its last ones.
        const FieldInfo& info = field_info(field);
        if (info.role == Role::output && !needs_dynamics(info.stage)) continue;
        if (!is_allocated(field) && field != Field::contacts) continue;
        if (is_older && field == Field::eq_active) continue;
        std::visit([&](auto& typed) { archive.serialise(info.name, typed); }, fields_[std::size_t(field)]);
    }
    if (is_older) {
        constexpr std::size_t status_words = offsetof(WorldStatus, unconverged_at) / sizeof(int);
        const std::size_t forces = args_.data.sizes.solver_state - 2 * inactive_equality_rows_;
        restore_widened<float>(archive, queue_, "row_forces", count(), forces, solver_state_);
        restore_widened<int>(archive, queue_, "status", count(), status_words, status_);
    } else {
        archive.serialise("solver_state", solver_state_);
        archive.serialise_as<int>("world_status", status_, status_.size());
    }
    archive.serialise_as<std::uint32_t>("clocks", clocks_, clocks_.size());
    archive.serialise_as<std::uint32_t>("contact_cache", cache_, cache_.size());
}

}  // namespace trine::physics
