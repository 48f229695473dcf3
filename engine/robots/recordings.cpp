#include "engine/robots/recordings.h"

#include <fmt/ranges.h>

#include <set>

#include "foundation/assert.h"

namespace trine::engine {
namespace {

/// Frames have their own `time`, in double precision.
/// The contact list does not have a row for each world; `contacts` has the same contacts.
bool is_recordable(Field field) { return field != Field::time && field_info(field).stage != Stage::contact_list; }

/// The fields that a name of --record stands for.
std::vector<Field> fields_to_record(const std::string& name) {
    if (name == "poses") return {Field::xpos, Field::xquat};
    if (const std::optional<Field> field = physics::find_field(name); field && is_recordable(*field)) return {*field};

    std::vector<std::string_view> choices;
    for (const Field field : physics::all_fields) {
        if (is_recordable(field)) choices.push_back(field_info(field).name);
    }
    throw input_error("cannot record '{}'; the fields are {}, poses, and the images {}", name, fmt::join(choices, ", "),
                      fmt::join(image_kinds, ", "));
}

}  // namespace

Recorded what_to_record(const std::vector<std::string>& names, const physics::Model& model, bool images_by_default) {
    std::set<Field> fields;
    if (names.empty()) fields = {Field::qpos, Field::qvel, Field::ctrl, Field::sensordata};
    if (names.empty() && model.act.size() > 0) fields.insert(Field::act);
    for (const std::string& name : names) {
        if (std::ranges::count(image_kinds, name) > 0) continue;
        std::ranges::copy(fields_to_record(name), std::inserter(fields, fields.end()));
    }
    std::vector<std::size_t> images;
    for (std::size_t kind = 0; kind < image_kinds.size(); ++kind) {
        if (names.empty() ? images_by_default : std::ranges::count(names, image_kinds[kind]) > 0)
            images.push_back(kind);
    }
    return {{fields.begin(), fields.end()}, images};
}

Series series_of(Field field, const physics::Model& model, int max_contacts) {
    const FieldInfo& info = field_info(field);
    physics::Labels labels = physics::last_axis_labels(info, model, max_contacts);
    Series series{.name = std::string(info.name),
                  .names = std::move(labels.names),
                  .units = std::move(labels.units),
                  .integers = info.type == ElementType::int32};
    if (physics::shape_of(info, model, max_contacts).size() < 2) return series;

    const physics::Rows rows = physics::rows_of(info, model, max_contacts);
    std::vector<std::string>& items = series.items.emplace();
    for (int row = 0; row < rows.count; ++row) items.push_back(rows.names ? (*rows.names)[row] : std::to_string(row));
    return series;
}

void append_frame(Frames& frames, physics::Worlds& worlds, std::span<const Field> fields) {
    TRINE_ASSERT(fields.size() <= frames.values.size());
    const bool has_outputs =
        std::ranges::any_of(fields, [](Field field) { return field_info(field).role == Role::output; });
    if (has_outputs) worlds.forward();
    frames.step.push_back(worlds.steps_taken());
    frames.time.push_back(worlds.steps_taken() * worlds.timestep());
    bool diverged = false;
    for (const kernel::WorldStatus& status : worlds.status()) {
        frames.status.push_back((status.diverged_at != 0 ? status_diverged : 0) |
                                (status.overflowed_at != 0 ? status_overflowed : 0) |
                                (status.unconverged_at != 0 ? status_unconverged : 0));
        diverged = diverged || status.diverged_at != 0;
    }
    // `forward` skips a world that has diverged, but its last finite state still has poses.
    if (has_outputs && diverged) worlds.forward_kinematics();
    for (std::size_t i = 0; i < fields.size(); ++i) {
        std::vector<float>& values = frames.values[i];
        const std::size_t size = std::size_t(worlds.count()) * worlds.size(fields[i]);
        values.resize(values.size() + size);
        worlds.read(fields[i], std::span(values).last(size));
    }
}

FailedWorlds failed_worlds(const std::vector<kernel::WorldStatus>& statuses, int kernel::WorldStatus::*failed_at) {
    FailedWorlds failed;
    const auto step_of = [&](int world) { return statuses[world].*failed_at; };
    for (int world = 0; world < std::ssize(statuses); ++world) {
        if (step_of(world) != 0) failed.worlds.push_back(world);
    }
    std::ranges::stable_sort(failed.worlds, {}, step_of);
    if (!failed.worlds.empty()) failed.first_step = step_of(failed.worlds[0]);
    return failed;
}

Json summary_of(const std::vector<kernel::WorldStatus>& statuses) {
    using Status = kernel::WorldStatus;
    return {{"diverged_worlds", failed_worlds(statuses, &Status::diverged_at).worlds},
            {"overflowed_worlds", failed_worlds(statuses, &Status::overflowed_at).worlds},
            {"unconverged_worlds", failed_worlds(statuses, &Status::unconverged_at).worlds},
            {"most_contacts", std::ranges::max(statuses, {}, &Status::most_contacts).most_contacts}};
}

}  // namespace trine::engine
