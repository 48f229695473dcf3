#include "physics/starts.h"

#include <cmath>

namespace trine::physics {
namespace {

using kernel::CachedContact;

constexpr std::size_t contact_words = sizeof(CachedContact) / sizeof(std::uint32_t);
constexpr std::size_t max_start_contacts = 1 << 24;  // a start counts them in floats

template <class From, class To>
void copy_bits(std::span<From> from, std::span<To> to) {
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

State whole_state(const Model& model, const Keyframe& keyframe) {
    State state = state_of(keyframe);
    state.qfrc_applied.setZero(model.qvel.size());
    state.xfrc_applied.setZero(6 * size_of(model.bodies));
    return state;
}

Starts::Starts(const Model& model, int max_contacts, Device& device)
    : initial_(whole_state(model, model.initial)),
      row_forces_(2 * model.coordinates.size()),
      max_contacts_(max_contacts),
      device_contacts_(device, max_contacts_) {
    contacts_.reserve(max_contacts_);
}

kernel::Starts Starts::upload(std::span<const State> states, Queue& queue) {
    values_.clear();
    contacts_.clear();
    push_ = false;
    for (const State& state : states) add(state);

    if (device_values_.size() < values_.size()) device_values_ = {queue.device(), values_.size()};
    const bool cached = std::ranges::any_of(states, [](const State& state) { return !state.force_cache.empty(); });
    if (const std::size_t room = states.size() * max_contacts_; cached && device_contacts_.size() < room) {
        device_contacts_ = {queue.device(), room};
        contacts_.reserve(room);
    }
    queue.upload(device_values_, values_);
    queue.upload(device_contacts_, contacts_);
    return {.values = device_values_.ptr(),
            .contacts = device_contacts_.ptr(),
            .count = int(states.size()),
            .stride = int(values_.size() / states.size())};
}

void Starts::add(const State& state) {
    if (!std::isfinite(float(state.time))) throw input_error("a state's time must be finite, and is {}", state.time);
    const std::size_t header = values_.size();
    values_.resize(header + kernel::START_HEADER);
    values_[header + kernel::START_TIME] = float(state.time);

    for (const auto& [name, field, member] : state_vectors) {
        const Vector &initial = initial_.*member, &given = (state.*member).size() > 0 ? state.*member : initial;
        if (given.size() != initial.size()) {
            throw input_error("a state's {} must have {} values, and has {}", name, initial.size(), given.size());
        }
        if (!given.allFinite()) throw input_error("a state's {} must be finite", name);
        if (field >= Field::qfrc_applied && !given.isZero(0)) push_ = true;
        values_.insert(values_.end(), given.data(), given.data() + given.size());
    }
    add_cache(state.force_cache, header);
}

void Starts::add_cache(std::span<const std::uint32_t> words, std::size_t header) {
    values_.resize(values_.size() + row_forces_);
    if (words.empty()) return;
    if (words.size() < row_forces_ || (words.size() - row_forces_) % contact_words != 0) {
        throw input_error("a state's force_cache was not saved from this model; leave it empty");
    }
    const std::size_t count = std::min((words.size() - row_forces_) / contact_words, max_contacts_);
    if (contacts_.size() > max_start_contacts)
        throw input_error("the states cache over {} contacts in all", max_start_contacts);
    values_[header + kernel::START_FIRST_CONTACT] = float(contacts_.size());
    values_[header + kernel::START_CONTACT_COUNT] = float(count);
    contacts_.resize(contacts_.size() + count);
    copy_bits(words.first(row_forces_), std::span(values_).last(row_forces_));
    copy_bits(words.subspan(row_forces_, count * contact_words), std::span(contacts_).last(count));
}

ForceCache Starts::make_cache(int contacts) {
    values_.resize(row_forces_);
    contacts_.resize(contacts);
    return {values_, contacts_};
}

void Starts::pack(const ForceCache& cache, std::vector<std::uint32_t>& words) const {
    words.reserve(row_forces_ + contact_words * max_contacts_);
    words.resize(row_forces_ + contact_words * cache.contacts.size());
    copy_bits(cache.row_forces, std::span(words));
    copy_bits(cache.contacts, std::span(words).subspan(row_forces_));
}

}  // namespace trine::physics
