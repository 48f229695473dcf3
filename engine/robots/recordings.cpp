#include "engine/robots/recordings.h"

#include <fmt/ranges.h>

#include <set>

namespace trine::engine {
namespace {

/// In the order of kernel::ContactReport.
Series contact_series(int max_contacts) {
    Series series{"contacts", {"geom1", "geom2", "dist"}, {"1", "1", "m"}, std::vector<std::string>()};
    for (const auto& [vector, unit] : {std::pair("pos", "m"), {"normal", "1"}, {"force", "N"}, {"torque", "N m"}}) {
        for (const char axis : {'x', 'y', 'z'}) {
            series.names.push_back(fmt::format("{}.{}", vector, axis));
            series.units.emplace_back(unit);
        }
    }
    for (int c = 0; c < max_contacts; ++c) series.items->push_back(std::to_string(c));
    return series;
}

}  // namespace

Recorded what_to_record(const std::vector<std::string>& names, const physics::Model& model, bool films) {
    const std::map<std::string, std::set<Field>> known{{"qpos", {Field::qpos}},
                                                       {"qvel", {Field::qvel}},
                                                       {"act", {Field::act}},
                                                       {"ctrl", {Field::ctrl}},
                                                       {"sensordata", {Field::sensordata}},
                                                       {"xpos", {Field::xpos}},
                                                       {"xquat", {Field::xquat}},
                                                       {"poses", {Field::xpos, Field::xquat}},
                                                       {"contacts", {Field::contacts}}};
    std::set<Field> fields;
    if (names.empty()) fields = {Field::qpos, Field::qvel, Field::ctrl, Field::sensordata};
    if (names.empty() && model.act.size() > 0) fields.insert(Field::act);
    std::vector<std::size_t> images;
    for (std::size_t kind = 0; kind < image_kinds.size(); ++kind) {
        if (names.empty() ? films : std::ranges::count(names, image_kinds[kind]) > 0) images.push_back(kind);
    }
    for (const std::string& name : names) {
        if (std::ranges::count(image_kinds, name) > 0) continue;
        if (!known.contains(name)) {
            std::vector<std::string> choices;
            for (const auto& choice : known) choices.push_back(choice.first);
            throw input_error("cannot record '{}'; the fields are {}, and the images {}", name,
                              fmt::join(choices, ", "), fmt::join(image_kinds, ", "));
        }
        fields.insert(known.at(name).begin(), known.at(name).end());
    }
    return {{fields.begin(), fields.end()}, images};
}

Series series_of(Field field, const physics::Model& model, int max_contacts) {
    const auto labelled = [](const char* name, const physics::Labels& labels) {
        return Series{name, labels.names, labels.units};
    };
    switch (field) {
        case Field::qpos: return labelled("qpos", model.qpos);
        case Field::qvel: return labelled("qvel", model.qvel);
        case Field::act: return labelled("act", model.act);
        case Field::ctrl: return labelled("ctrl", model.ctrl);
        case Field::xpos: return {"xpos", {"x", "y", "z"}, {"m", "m", "m"}, model.body_names};
        case Field::xquat: return {"xquat", {"w", "x", "y", "z"}, {"1", "1", "1", "1"}, model.body_names};
        case Field::contacts: return contact_series(max_contacts);
        default: return labelled("sensordata", model.sensordata);
    }
}

void append_frame(Frames& frames, physics::Worlds& worlds, std::span<const Field> fields) {
    const bool must_sense = std::ranges::any_of(
        fields, [&](Field field) { return field >= Field::sensordata && worlds.buffer(field).size() > 0; });
    if (must_sense) worlds.sense();
    frames.step.push_back(worlds.steps_taken());
    frames.time.push_back(worlds.steps_taken() * worlds.timestep());
    bool diverged = false;
    for (const kernel::WorldStatus& status : worlds.status()) {
        frames.status.push_back((status.diverged_at != 0 ? status_diverged : 0) |
                                (status.overflowed_at != 0 ? status_overflowed : 0));
        diverged = diverged || status.diverged_at != 0;
    }
    // Sensing passes over a world that has diverged.
    if (must_sense && diverged) worlds.find_poses(worlds.expose(Field::xpos), worlds.expose(Field::xquat));
    for (std::size_t i = 0; i < fields.size(); ++i) {
        std::vector<float>& values = frames.values[i];
        const std::size_t size = worlds.buffer(fields[i]).size();
        values.resize(values.size() + size);
        worlds.read(fields[i], std::span(values).last(size));
    }
}

Casualties trouble_in(const std::vector<kernel::WorldStatus>& statuses, int kernel::WorldStatus::*since) {
    Casualties trouble;
    const auto step_of = [&](int world) { return statuses[world].*since; };
    for (int world = 0; world < std::ssize(statuses); ++world) {
        if (step_of(world) != 0) trouble.worlds.push_back(world);
    }
    std::ranges::stable_sort(trouble.worlds, {}, step_of);
    if (!trouble.worlds.empty()) trouble.first_step = step_of(trouble.worlds[0]);
    return trouble;
}

Json summary_of(const std::vector<kernel::WorldStatus>& statuses) {
    using Status = kernel::WorldStatus;
    return {{"diverged_worlds", trouble_in(statuses, &Status::diverged_at).worlds},
            {"overflowed_worlds", trouble_in(statuses, &Status::overflowed_at).worlds},
            {"most_contacts", std::ranges::max(statuses, {}, &Status::most_contacts).most_contacts}};
}

}  // namespace trine::engine
