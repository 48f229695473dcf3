#include "engine/robot_run.h"

#include <fmt/ranges.h>

#include <charconv>
#include <climits>
#include <cmath>

#include "engine/input/controls_file.h"
#include "engine/pace.h"
#include "physics/api/compiled_model.h"
#include "physics/timing.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;
using physics::Keyframe, physics::Model, physics::WorldOptions;
using Clock = std::chrono::steady_clock;

constexpr int default_steps = 1000;
constexpr int most_steps = INT_MAX - 1;
constexpr double default_run_bytes = 256e6;

template <class T>
T positive(std::string_view key, std::string_view text, bool or_zero = false) {
    T value = 0;
    const auto [end, failure] = std::from_chars(text.begin(), text.end(), value);
    if (failure != std::errc() || end != text.end() || !std::isfinite(value) || value < 0 || (value == 0 && !or_zero)) {
        throw input_error("{} must be a positive {}, and is '{}'", key,
                          std::is_integral_v<T> ? "whole number" : "number", text);
    }
    return value;
}

WorldOptions options_for(const RobotSettings& settings, const Inputs& inputs, const std::vector<Field>& recorded) {
    WorldOptions options = settings.options;
    options.count = settings.worlds.value_or(std::max(inputs.worlds, 1));
    options.report_contacts = std::ranges::count(recorded, Field::contacts) > 0;
    if (inputs.worlds != 0 && inputs.worlds != options.count) {
        throw input_error("{} has {} worlds, and {} were asked for", settings.inputs.string(), inputs.worlds,
                          options.count);
    }
    if (inputs.controls && !settings.controls.empty()) {
        throw input_error("both {} and {} give controls; use one", settings.inputs.string(),
                          settings.controls.string());
    }
    return options;
}

bool is_too_stiff_for_comfree(const Model& model) {
    constexpr float stiffest = 0.99f;
    return std::ranges::any_of(model.materials, [](const kernel::Material& material) {
        return std::max(material.softness.shallow, material.softness.deep) >= stiffest;
    });
}

const physics::ModelArrays& arrays_of(const Scene& scene) { return detail::CompiledModel::of(scene.model).arrays; }

Model edited_model(const Scene& scene, const RobotSettings& settings) {
    if (settings.overrides.empty()) return detail::CompiledModel::of(scene.model).tables;
    physics::ModelArrays arrays = arrays_of(scene);
    for (const auto& [name, value] : settings.overrides) arrays.arrays.at(name).values = {value};
    return import_model(arrays, settings.file);
}

/// A plain model's cameras are often meant for its viewer, so only a scene's are recorded unasked.
bool films(const Scene& scene, const fs::path& file) {
    return is_scene(file) && (!scene.scenery.cameras.empty() || arrays_of(scene).count("ncam") > 0);
}

std::optional<Task> task_for(const RobotSettings& settings, const DeviceInfo& device) {
    if (!is_task(settings.file)) return std::nullopt;
    if (settings.worlds.value_or(1) != 1 || !settings.controls.empty() || !settings.inputs.empty() ||
        settings.noise != 0) {
        throw InputError(
            "a task plans the controls of one world, so it takes no --worlds, --controls, --inputs or --noise");
    }
    std::vector<std::string> overrides = settings.task_overrides;
    if (!settings.keyframe.empty()) overrides.push_back("keyframe=" + Json(settings.keyframe).dump());
    if (settings.seed) overrides.push_back(fmt::format("planner.seed={}", *settings.seed));
    Task task = load_task(settings.file, overrides);
    task.planner.simulation.device = {device.backend, device.index, device.threads};
    return task;
}

int count_steps(const RobotSettings& settings, const std::optional<Task>& task, double timestep) {
    if (settings.time && !(*settings.time >= 0))
        throw input_error("the time must be 0 or more, and is {}", *settings.time);
    const double otherwise = task ? physics::steps_to_reach(task->duration, timestep) : default_steps;
    const double steps = settings.time    ? physics::steps_to_reach(*settings.time, timestep)
                         : settings.steps ? *settings.steps
                                          : otherwise;
    if (steps < 0 || steps > most_steps) throw input_error("a run takes from 0 to {} steps, not {}", most_steps, steps);
    return int(steps);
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

}  // namespace

void RobotSettings::set(std::string_view assignment) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string_view::npos)
        throw input_error("a setting is written key=value, and '{}' has no '='", assignment);
    const std::string_view key = assignment.substr(0, equals), value = assignment.substr(equals + 1);
    if (key == "timestep") {
        overrides["opt.timestep"] = positive<double>(key, value);
    } else if (key == "integrator") {
        overrides["opt.integrator"] = physics::integrator_code(value);
    } else if (key == "sweeps") {
        options.sweeps = positive<int>(key, value);
    } else if (key == "max_contacts") {
        options.max_contacts = positive<int>(key, value);
    } else if (key == "comfree_stiffness") {
        options.comfree_stiffness = positive<float>(key, value);
    } else if (key == "comfree_damping") {
        options.comfree_damping = positive<float>(key, value, true);
    } else if (is_task(file)) {
        task_overrides.emplace_back(assignment);
    } else {
        throw input_error(
            "there is no setting '{}'; robots have timestep, integrator, max_contacts, sweeps, comfree_stiffness and "
            "comfree_damping",
            key);
    }
}

RobotRun::RobotRun(const RobotSettings& settings, Device& device)
    : task_(task_for(settings, device.info())),
      scene_(task_ ? Scene{task_->model} : open_scene(settings.file)),
      model_(edited_model(scene_, settings)),
      inputs_(settings.inputs.empty() ? Inputs() : read_inputs(settings.inputs, model_)),
      recorded_(what_to_record(settings.record, model_, films(scene_, settings.file))),
      steps_(count_steps(settings, task_, model_.timestep)),
      queue_(device.make_queue()),
      worlds_(model_, *queue_, options_for(settings, inputs_, recorded_.fields), inputs_.parameters),
      notes_(scene_.notes) {
    if (!settings.keyframe.empty()) scene_.keyframe = settings.keyframe;
    manifest_.worlds = worlds_.count();
    for (const Field field : recorded_.fields) {
        const Series& series = manifest_.series.emplace_back(series_of(field, model_, options().max_contacts));
        if (field >= Field::sensordata && series.per_world() > 0) must_sense_ = true;
    }
    if (options().report_contacts) manifest_.geom_names = model_.geom_names;
    if (options().mode == ContactMode::comfree && is_too_stiff_for_comfree(model_)) {
        notes_.emplace_back(
            "a colliding geom has a solimp of 0.99 or more, with which comfree may diverge; anchored does not");
    }
    task_ ? start_task() : start(settings);
    if (!recorded_.images.empty())
        recorder_.emplace(arrays_of(scene_), worlds_, scene_.scenery, recorded_.images, manifest_);
    scene_.scenery = {};  // the device has it
    choose_interval(settings);
    describe(settings);
}

void RobotRun::start(const RobotSettings& settings) {
    if (!std::isfinite(settings.noise) || settings.noise < 0)
        throw input_error("the noise must be 0 or more, and is {}", settings.noise);
    const Keyframe& keyframe = scene_.keyframe.empty() ? model_.initial : model_.keyframe(scene_.keyframe);
    ControlsFile controls{.schedule = {.starts = {0}, .values = keyframe.ctrl}};
    if (!settings.controls.empty()) controls = read_controls(settings.controls, model_, keyframe.ctrl);
    if (!controls.absent.empty()) {
        notes_.push_back(fmt::format("{} has no column for {}, so the starting controls hold there",
                                     settings.controls.string(), fmt::join(controls.absent, ", ")));
    }
    if (inputs_.skips_steps) {
        notes_.push_back(fmt::format("{} was not recorded at every step, so each frame's controls hold until the next",
                                     settings.inputs.string()));
    }
    if (inputs_.controls) controls.schedule = std::move(*inputs_.controls);
    controls.schedule.noise = settings.noise;
    controls.schedule.seed = settings.seed.value_or(0);
    if (&keyframe != &model_.initial) worlds_.reset(keyframe);
    for (const auto& [field, values] : inputs_.fields) worlds_.write(field, values);
    worlds_.follow(controls.schedule);
    queue_->finish();
    inputs_ = {};
}

void RobotRun::start_task() {
    worlds_.restore(task_->start);
    manifest_.series.push_back(loop_.emplace(*task_).cost_series());
}

void RobotRun::choose_interval(const RobotSettings& settings) {
    if (settings.every && *settings.every < 1)
        throw input_error("frames must be at least 1 step apart, not {}", *settings.every);
    if (settings.every) {
        every_ = *settings.every;
        return;
    }
    const double least = double(manifest_.bytes_per_frame()) * steps_ / default_run_bytes;
    every_ = int(std::clamp<double>(std::pow(10, std::ceil(std::log10(least))), 1, std::max(steps_, 1)));
    if (every_ == 1) return;
    notes_.push_back(
        fmt::format("recording a frame every {} steps to keep the run small; --every changes that", every_));
}

void RobotRun::describe(const RobotSettings& settings) {
    const auto path_or_null = [](const fs::path& path) {
        return path.empty() ? Json() : Json(fs::absolute(path).lexically_normal());
    };
    const DeviceInfo& device = queue_->device().info();
    manifest_.settings = {{task_                     ? "task"
                           : is_scene(settings.file) ? "scene"
                                                     : "model",
                           path_or_null(settings.file)},
                          {"model_name", model_.name},
                          {"keyframe", scene_.keyframe.empty() ? Json() : Json(scene_.keyframe)},
                          {"controls", path_or_null(settings.controls)},
                          {"inputs", path_or_null(settings.inputs)},
                          {"worlds", worlds_.count()},
                          {"steps", steps_},
                          {"every", every_},
                          {"timestep", model_.timestep},
                          {"integrator", model_.integrator_name()},
                          {"noise", settings.noise},
                          {"seed", settings.seed.value_or(0)},
                          {"contact", options().mode == ContactMode::comfree ? "comfree" : "anchored"},
                          {"comfree_stiffness", options().comfree_stiffness},
                          {"comfree_damping", options().comfree_damping},
                          {"sweeps", options().sweeps},
                          {"max_contacts", options().max_contacts},
                          {"backend", name_of(device.backend)},
                          {"device", device.name}};
    if (!loop_) return;
    manifest_.settings.update(settings_of(*task_));
    manifest_.settings["overrides"] = settings.task_overrides;
}

void RobotRun::snapshot(Frames& frames) {
    if (must_sense_) worlds_.sense();
    frames.step.push_back(worlds_.steps_taken());
    frames.time.push_back(worlds_.steps_taken() * model_.timestep);
    bool diverged = false;
    for (const kernel::WorldStatus& status : worlds_.status()) {
        frames.status.push_back((status.diverged_at != 0 ? status_diverged : 0) |
                                (status.overflowed_at != 0 ? status_overflowed : 0));
        diverged = diverged || status.diverged_at != 0;
    }
    // Sensing passes over a world that has diverged.
    if (must_sense_ && diverged) worlds_.find_poses(worlds_.expose(Field::xpos), worlds_.expose(Field::xquat));
    for (std::size_t i = 0; i < recorded_.fields.size(); ++i) {
        std::vector<float>& values = frames.values[i];
        const std::size_t size = manifest_.worlds * manifest_.series[i].per_world();
        values.resize(values.size() + size);
        worlds_.read(recorded_.fields[i], std::span(values).last(size));
    }
    if (loop_) loop_->append_costs(frames.values.back());
    if (recorder_) recorder_->append(frames);
}

RobotOutcome RobotRun::record(const fs::path& folder, bool overwrite, const std::function<void(int)>& progress) {
    RunWriter writer(folder, manifest_, overwrite);
    RobotOutcome outcome;
    const Clock::time_point began = Clock::now();
    Pace pace;
    for (int done = 0;; progress(done = worlds_.steps_taken())) {
        if (loop_) loop_->drive(worlds_);
        if (done % every_ == 0 || done == steps_) {
            writer.add_frame([this](Frames& frames) { snapshot(frames); });
            ++outcome.frames;
        }
        if (done == steps_) break;

        const int steps = loop_ ? 1 : std::min({pace.steps(), every_ - done % every_, steps_ - done});
        const Clock::time_point launched = Clock::now();
        worlds_.step(steps);
        writer.poll();
        queue_->finish();
        pace.learn(steps, Clock::now() - launched);
    }

    const std::vector<kernel::WorldStatus> statuses = worlds_.status();
    outcome.seconds = std::chrono::duration<double>(Clock::now() - began).count();
    outcome.diverged = trouble_in(statuses, &kernel::WorldStatus::diverged_at);
    outcome.overflowed = trouble_in(statuses, &kernel::WorldStatus::overflowed_at);
    outcome.most_contacts = std::ranges::max(statuses, {}, &kernel::WorldStatus::most_contacts).most_contacts;
    if (loop_) outcome.planning = loop_->record();
    writer.finish({{"seconds", outcome.seconds},
                   {"diverged_worlds", outcome.diverged.worlds},
                   {"overflowed_worlds", outcome.overflowed.worlds},
                   {"most_contacts", outcome.most_contacts}});
    return outcome;
}

}  // namespace trine::engine
