#include "engine/robots/replay.h"

#include "engine/output/json.h"
#include "engine/robots/earlier_settings.h"
#include "engine/robots/robot_inputs.h"
#include "foundation/assert.h"

namespace trine::engine {

namespace fs = std::filesystem;

RecordedWorld::RecordedWorld(const fs::path& folder, int world)
    : folder_(folder), run_(folder), has_poses_(find("xpos") && find("xquat")) {
    choose_world(world);
    if (run_.frame_count() == 0) throw input_error("{} has no frames yet", folder.string());
    if (!has_poses_ && !find("qpos"))
        throw input_error("{} recorded neither qpos nor poses, so it cannot be drawn", folder.string());
}

void RecordedWorld::choose_world(int world) {
    if (std::size_t(world) >= run_.manifest().worlds) {
        throw input_error("{} has worlds 0 to {}, and no world {}", folder_.string(), run_.manifest().worlds - 1,
                          world);
    }
    world_ = world;
}

std::optional<std::size_t> RecordedWorld::find(std::string_view series) const {
    const std::vector<Series>& all = run_.manifest().series;
    const auto found = std::ranges::find(all, series, &Series::name);
    return found != all.end() ? std::optional<std::size_t>(found - all.begin()) : std::nullopt;
}

RobotSettings RecordedWorld::own_source() const {
    RobotSettings settings{.keyframe = keyframe()};
    take_source(settings, run_.stored());
    return settings;
}

void RecordedWorld::note_changes(const RobotFiles& source, std::vector<std::string>& notes) const {
    if (run_.stored().has_copy(model_copy)) return;
    Json then = run_.manifest().inputs;
    drop_splat_paths(then);
    const Json now = Json::parse(to_text(inputs_of(source, {}, {})));
    for (const char* part : {"model", "scene", "splats"}) {
        if (nlohmann::json(then.value(part, Json())) != nlohmann::json(now.value(part, Json()))) {
            notes.push_back(
                fmt::format("the run's {} changed after it was made, and it is drawn with the change", part));
        }
    }
}

std::string RecordedWorld::keyframe() const {
    const Json name = run_.manifest().settings.value("keyframe", Json());
    return name.is_string() ? name.get<std::string>() : "";
}

void RecordedWorld::fit(const physics::Model& model) {
    const auto series = [&](const char* name) { return run_.manifest().series[find(name).value_or(0)]; };
    has_poses_ = has_poses_ && series("xpos").items == model.body_names;
    if (has_poses_ || (find("qpos") && series("qpos").names == model.qpos.names)) return;
    throw input_error("{} has other {} than the model '{}'", folder_.string(), find("qpos") ? "joints" : "bodies",
                      model.name);
}

Inputs RecordedWorld::inputs(const physics::Model& model, std::vector<std::string>& notes, int count) const {
    const fs::path file = held_inputs_file_of(run_.stored());
    if (file.empty()) return {};
    Inputs inputs;
    try {
        inputs = read_inputs(file, model);
        const Json checksums = run_.manifest().inputs.value("inputs", Json());
        if (std::size_t(inputs.worlds) != run_.manifest().worlds || checksums_of(inputs) != checksums)
            throw input_error("{} has changed", file.string());
    } catch (const InputError& cause) {
        notes.push_back(fmt::format("any sizes and mocap poses of the run's inputs are not shown: {}", cause.what()));
        return {};
    }
    const auto keep_own = [&](std::vector<float>& values) {
        const auto own =
            std::span(values).subspan(values.size() / inputs.worlds * world_, values.size() / inputs.worlds * count);
        values = std::vector(own.begin(), own.end());
    };
    for (auto& field : inputs.fields) keep_own(field.second);
    for (auto& parameter : inputs.parameters) keep_own(parameter.second);
    return inputs;
}

std::vector<std::size_t> RecordedWorld::choose(std::optional<int> count, std::optional<double> rate) const {
    const Json& settings = run_.manifest().settings;
    const auto last = double(run_.frame_count() - 1);
    const double apart = settings.value("every", 1) * settings.value("timestep", 0.0);  // s
    const Json steps = settings.value("steps", Json());
    const double seconds =
        std::min(last * apart, steps.is_number() ? steps.get<double>() * settings.value("timestep", 0.0) : HUGE_VAL);
    const std::size_t pictures = count  ? *count
                                 : rate ? std::size_t(std::lround(seconds * *rate)) + 1
                                        : run_.frame_count();
    std::vector<std::size_t> frames(pictures, std::size_t(last));
    for (std::size_t i = 0; i + 1 < pictures; ++i) {
        const double frame = rate && !count ? double(i) / *rate / apart : last * double(i) / double(pictures - 1);
        frames[i] = std::size_t(std::min(std::round(frame), last));
    }
    return frames;
}

void RecordedWorld::play(std::span<const std::size_t> frames, const std::function<void(const Pose&)>& visit) const {
    TRINE_ASSERT(std::ranges::is_sorted(frames));
    while (!frames.empty()) {
        const std::pair<std::size_t, Frames> file = run_.read_around(frames.front());
        const auto row = [&](const char* name) {
            const std::size_t series = find(name).value_or(0), size = run_.manifest().series[series].per_world();
            return std::span(file.second.values[series])
                .subspan(((frames.front() - file.first) * run_.manifest().worlds + world_) * size, size);
        };
        for (; !frames.empty() && frames.front() < file.first + file.second.size(); frames = frames.subspan(1))
            visit(has_poses_ ? Pose{.xpos = row("xpos"), .xquat = row("xquat")} : Pose{.qpos = row("qpos")});
    }
}

}  // namespace trine::engine
