// Putting worlds at a state, and taking their states away: for resets, planners and checkpoints.
#include "compute/archive.h"
#include "physics/worlds.h"

namespace trine::physics {

using namespace kernel;

void Worlds::reset(const Keyframe& keyframe) {
    args_.first_step = 0;
    args_.controls = {};
    schedule_starts_.clear();
    restore(state_of(keyframe));
    for (const Field result : {Field::sensordata, Field::xpos, Field::xquat, Field::contacts}) {
        queue_.zero(fields_.at(std::size_t(result)));
    }
}

void Worlds::restore(const State& state, std::optional<std::span<const int>> chosen) {
    StepArgs args = stepping(0, Report::nothing);
    use_starts({&state, 1}, args);
    if (chosen) {
        choices_.assign(count(), 0);
        for (const int world : *chosen) choices_[checked_world(world)] = 1;
        queue_.upload(chosen_, choices_);
        args.starts.choosy = 1;
    }
    args_.pushed = args.pushed;
    launch("restore worlds", args, count());
}

void Worlds::use_starts(std::span<const State> states, StepArgs& args) {
    args.starts = starts_.upload(states, queue_);
    args.starts.chosen = chosen_.ptr();
    if (starts_.push()) args.pushed = 1;
}

std::size_t Worlds::checked_world(int world) const {
    if (world < 0 || world >= count()) throw input_error("there is no world {} among {}", world, count());
    return std::size_t(world);
}

void Worlds::save(int world, State& state) {
    const std::size_t w = checked_world(world);
    const auto own = [&]<class T>(const Buffer<T>& from) {
        T value{};
        queue_.download({&value, 1}, from, w);
        return value;
    };
    const Clock clock = own(clocks_);
    const float time = own(buffer(Field::time));
    state.time = time == clock.shown ? clock.origin + clock.steps * timestep_ : time;
    for (const StateVector& vector : state_vectors) {
        const std::size_t size = buffer(vector.field).size() / count();
        (state.*vector.member).resize(Eigen::Index(size));
        queue_.download({(state.*vector.member).data(), size}, buffer(vector.field), w * size);
    }

    const ForceCache cache = starts_.make_cache(own(status_).cached_contacts);
    queue_.download(cache.row_forces, row_forces_, w * cache.row_forces.size());
    queue_.download(cache.contacts, cache_, w * options_.max_contacts);
    starts_.pack(cache, state.force_cache);
}

void Worlds::succeed(Worlds& earlier) {
    State first;
    earlier.save(0, first);
    first.force_cache.clear();
    restore(first);
    for (const StateVector& vector : state_vectors) {
        const std::vector<float> values = earlier.read(vector.field);
        Buffer<float>& own = fields_.at(std::size_t(vector.field));
        queue_.upload(own, std::span(values).first(std::min(values.size(), own.size())));
    }
    args_.pushed = earlier.args_.pushed;
    args_.first_step = earlier.steps_taken();
}

void Worlds::serialise(Archive& archive) {
    const auto keep_field = [&](const char* name, Field field) { archive.serialise(name, fields_.at(std::size_t(field))); };
    archive.serialise("step", args_.first_step);
    archive.serialise("pushed", args_.pushed);
    keep_field("time", Field::time);
    for (const StateVector& vector : state_vectors) keep_field(vector.name, vector.field);
    // A world that has diverged goes on showing its last readings.
    keep_field("sensordata", Field::sensordata);
    keep_field("contacts", Field::contacts);
    archive.serialise("row_forces", row_forces_);
    archive.serialise_as<int>("status", status_, status_.size());
    archive.serialise_as<std::uint32_t>("clocks", clocks_, clocks_.size());
    archive.serialise_as<std::uint32_t>("contact_cache", cache_, cache_.size());
}

}  // namespace trine::physics
