#include "engine/robot_run.h"

#include <fmt/ranges.h>

#include <climits>
#include <cmath>

#include "engine/input/controls_file.h"
#include "engine/pace.h"
#include "physics/timing.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;
using physics::Keyframe, physics::Model, physics::WorldOptions;
using Clock = std::chrono::steady_clock;

constexpr int default_steps = 1000;
constexpr int most_steps = INT_MAX - 1;
constexpr double default_run_bytes = 256e6;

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

/// A plain model's cameras are often meant for its viewer, so only a scene's are recorded unasked.
bool films(const RobotSource& source, const fs::path& file) {
    return is_scene(file) && (!source.scene.scenery.cameras.empty() || source.arrays().count("ncam") > 0);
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

}  // namespace

RobotRun::RobotRun(const RobotSettings& settings, Device& device)
    : source_(settings, device.info()),
      inputs_(settings.inputs.empty() ? Inputs() : read_inputs(settings.inputs, model())),
      recorded_(what_to_record(settings.record, model(), films(source_, settings.file))),
      steps_(count_steps(settings, source_.task, model().timestep)),
      queue_(device.make_queue()),
      worlds_(model(), *queue_, options_for(settings, inputs_, recorded_.fields), inputs_.parameters),
      notes_(source_.scene.notes) {
    manifest_.worlds = worlds_.count();
    for (const Field field : recorded_.fields)
        manifest_.series.push_back(series_of(field, model(), options().max_contacts));
    if (options().report_contacts) manifest_.geom_names = model().geom_names;
    if (options().mode == ContactMode::comfree && is_too_stiff_for_comfree(model())) {
        notes_.emplace_back(
            "a colliding geom has a solimp of 0.99 or more, with which comfree may diverge; anchored does not");
    }
    source_.task ? start_task() : start(settings);
    if (!recorded_.images.empty())
        recorder_.emplace(source_.arrays(), worlds_, source_.scene.scenery, recorded_.images, manifest_);
    source_.scene.scenery = {};  // the device has it
    choose_interval(settings);
    manifest_.settings = source_.describe(settings, worlds_, steps_, every_);
}

void RobotRun::start(const RobotSettings& settings) {
    if (!std::isfinite(settings.noise) || settings.noise < 0)
        throw input_error("the noise must be 0 or more, and is {}", settings.noise);
    const Keyframe& keyframe = source_.keyframe();
    ControlsFile controls{.schedule = {.starts = {0}, .values = keyframe.ctrl}};
    if (!settings.controls.empty()) controls = read_controls(settings.controls, model(), keyframe.ctrl);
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
    if (&keyframe != &model().initial) worlds_.reset(keyframe);
    for (const auto& [field, values] : inputs_.fields) worlds_.write(field, values);
    worlds_.follow(controls.schedule);
    queue_->finish();
    inputs_ = {};
}

void RobotRun::start_task() {
    worlds_.restore(source_.task->start);
    manifest_.series.push_back(loop_.emplace(*source_.task).cost_series());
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

void RobotRun::snapshot(Frames& frames) {
    append_frame(frames, worlds_, recorded_.fields);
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
    if (loop_) outcome.planning = loop_->record();
    Json summary = {{"seconds", outcome.seconds}};
    summary.update(summary_of(statuses));
    outcome.most_contacts = summary["most_contacts"];
    writer.finish(summary);
    return outcome;
}

}  // namespace trine::engine
