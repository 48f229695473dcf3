#include "physics/reset_buffer.h"

#include <cmath>

#include "foundation/assert.h"

namespace trine::physics {
namespace {

using kernel::CachedContact;

constexpr std::size_t contact_words = sizeof(CachedContact) / sizeof(std::uint32_t);
constexpr std::size_t max_cached_contacts = 1 << 24;  // a packed state counts them in floats

template <class From, class To>
void copy_bits(std::span<From> from, std::span<To> to) {
    TRINE_ASSERT(from.size_bytes() <= to.size_bytes());
    std::ranges::copy(std::as_bytes(from), std::as_writable_bytes(to).begin());
}

}  // namespace

State state_of(const Keyframe& keyframe) {
    const auto vector = [](const std::vector<float>& values) -> Vector {
        return Vector::Map(values.data(), std::ssize(values));
    };
    return {.qpos = vector(keyframe.qpos),
            .qvel = vector(keyframe.qvel),
            .act = vector(keyframe.act),
            .ctrl = vector(keyframe.ctrl),
            .mocap_pos = vector(keyframe.mocap_pos),
            .mocap_quat = vector(keyframe.mocap_quat)};
}

State full_state_of(const Keyframe& keyframe, const Model& model) {
    State state = state_of(keyframe);
    state.eq_active = Vector::Map(model.eq_active0.data(), std::ssize(model.eq_active0));
    for (const auto& [field, member] : state_vectors) {
        if ((state.*member).size() == 0) (state.*member).setZero(element_count(field_info(field), model));
    }
    return state;
}

ResetBuffer::ResetBuffer(const Model& model, int max_contacts, Device& device)
    : initial_(full_state_of(model.initial, model)),
      solver_state_size_(2 * model.coordinates.size()),
      max_contacts_(max_contacts),
      device_contacts_(device, max_contacts_) {
    contacts_.reserve(max_contacts_);
}

kernel::ResetStates ResetBuffer::upload(std::span<const State> states, Queue& queue) {
    values_.clear();
    contacts_.clear();
    has_applied_forces_ = false;
    for (const State& state : states) append(state);

    if (device_values_.size() < values_.size()) device_values_ = {queue.device(), values_.size()};
    const bool cached = std::ranges::any_of(states, [](const State& state) { return !state.force_cache.empty(); });
    if (const std::size_t capacity = states.size() * max_contacts_; cached && device_contacts_.size() < capacity) {
        device_contacts_ = {queue.device(), capacity};
        contacts_.reserve(capacity);
    }
    queue.upload(device_values_, values_);
    queue.upload(device_contacts_, contacts_);
    return {.values = device_values_.ptr(),
            .contacts = device_contacts_.ptr(),
            .count = int(states.size()),
            .stride = int(values_.size() / states.size())};
}

void ResetBuffer::append(const State& state) {
    if (!std::isfinite(float(state.time))) throw input_error("a state's time must be finite, and is {}", state.time);
    const std::size_t header = values_.size();
    values_.resize(header + kernel::RESET_HEADER_SIZE);
    values_[header + kernel::RESET_TIME] = float(state.time);

    for (const auto& [field, member] : state_vectors) {
        const std::string_view name = field_info(field).name;
        const Vector &initial = initial_.*member, &given = (state.*member).size() > 0 ? state.*member : initial;
        if (given.size() != initial.size()) {
            throw input_error("a state's {} must have {} values, and has {}", name, initial.size(), given.size());
        }
        if (!given.allFinite()) throw input_error("a state's {} must be finite", name);
        if (is_applied_force(field) && !given.isZero(0)) has_applied_forces_ = true;
        values_.insert(values_.end(), given.data(), given.data() + given.size());
    }
    append_warm_start(state.force_cache, header);
}

void ResetBuffer::append_warm_start(std::span<const std::uint32_t> force_cache, std::size_t header) {
    values_.resize(values_.size() + solver_state_size_);
    if (force_cache.empty()) return;
    if (force_cache.size() < solver_state_size_ || (force_cache.size() - solver_state_size_) % contact_words != 0) {
        throw input_error("a state's force_cache was not saved from this model; leave it empty");
    }
    const std::size_t count = std::min((force_cache.size() - solver_state_size_) / contact_words, max_contacts_);
    if (contacts_.size() > max_cached_contacts)
        throw input_error("the states cache over {} contacts in all", max_cached_contacts);
    values_[header + kernel::RESET_FIRST_CONTACT] = float(contacts_.size());
    values_[header + kernel::RESET_CONTACT_COUNT] = float(count);
    contacts_.resize(contacts_.size() + count);
    copy_bits(force_cache.first(solver_state_size_), std::span(values_).last(solver_state_size_));
    copy_bits(force_cache.subspan(solver_state_size_, count * contact_words), std::span(contacts_).last(count));
}

WarmStart ResetBuffer::staging(int contacts) {
    values_.resize(solver_state_size_);
    contacts_.resize(contacts);
    return {values_, contacts_};
}

void ResetBuffer::pack(const WarmStart& warm_start, std::vector<std::uint32_t>& force_cache) const {
    force_cache.reserve(solver_state_size_ + contact_words * max_contacts_);
    force_cache.resize(solver_state_size_ + contact_words * warm_start.contacts.size());
    copy_bits(warm_start.solver_state, std::span(force_cache));
    copy_bits(warm_start.contacts, std::span(force_cache).subspan(solver_state_size_));
}

}  // namespace trine::physics
