#include "engine/robots/robot_simulation.h"

#include <fmt/ranges.h>

#include <climits>
#include <cmath>

#include "engine/robots/controls_file.h"
#include "engine/robots/robot_inputs.h"
#include "physics/parameters.h"
#include "physics/timing.h"

namespace trine::engine {
namespace {

using physics::Keyframe, physics::Model, physics::WorldOptions;

constexpr int default_steps = 1000;
constexpr int most_steps = INT_MAX - 1;
constexpr double default_run_bytes = 256e6;

int count_worlds(const RobotSettings& settings, const Inputs& inputs, const Ranks& ranks) {
    const int count = settings.worlds.value_or(std::max(inputs.worlds, 1));
    if (inputs.worlds != 0 && inputs.worlds != count)
        throw input_error("{} has {} worlds, and {} were asked for", settings.inputs.string(), inputs.worlds, count);
    if (count < ranks.size() && ranks.size() > 1) {
        throw input_error("ranks divide a run by its worlds, so {} ranks need at least as many, and it has {}",
                          ranks.size(), count);
    }
    return count;
}

/// Of values that are [row, world, n].
std::vector<float> part_of(const std::vector<float>& values, std::size_t rows, std::size_t worlds, Range own) {
    const std::size_t row_size = values.size() / rows;
    const Range part = own.times(row_size / worlds);
    std::vector<float> kept;
    for (std::size_t row = 0; row < rows; ++row)
        std::ranges::copy(std::span(values).subspan(row * row_size + part.first, part.count), back_inserter(kept));
    return kept;
}

Parameters part_of(Parameters parameters, const Model& model, int worlds, Range own) {
    physics::check_parameters(model, parameters, worlds);  // while a message can still name the right world
    for (auto& [name, values] : parameters) values = part_of(values, 1, worlds, own);
    return parameters;
}

WorldOptions options_for(const RobotSettings& settings, const Inputs& inputs, const std::vector<Field>& recorded,
                         Range own) {
    WorldOptions options = settings.options;
    options.count = int(own.count);
    options.outputs = recorded;
    if (inputs.controls && !settings.controls.empty()) {
        throw input_error("both {} and {} give controls; use one", settings.inputs.string(),
                          settings.controls.string());
    }
    return options;
}

bool is_too_stiff_for_comfree(const Model& model) {
    constexpr float stiffest = 0.99f;
    return std::ranges::any_of(model.pair_parameters, [](const kernel::PairParameters& pair) {
        return std::max(pair.sol_params.dmin, pair.sol_params.dmax) >= stiffest;
    });
}

/// A plain model's cameras are often meant for its viewer, so only a scene's are recorded unasked.
bool films(const RobotSource& source) {
    return source.file_kind == FileKind::scene &&
           (!source.scene.scenery.cameras.empty() || source.arrays().count("ncam") > 0);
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

RobotRun::RobotRun(const RobotSettings& settings, Device& device, Ranks& ranks)
    : ranks_(ranks),
      source_(settings, device.info()),
      inputs_(settings.inputs.empty() ? Inputs() : read_inputs(settings.inputs, model())),
      world_count_(count_worlds(settings, inputs_, ranks)),
      recorded_(what_to_record(settings.record, model(), films(source_))),
      length_(count_steps(settings, source_.task, model().timestep)),
      queue_(device.make_queue()),
      worlds_(model(), *queue_, options_for(settings, inputs_, recorded_.fields, own_worlds()),
              part_of(inputs_.parameters, model(), world_count_, own_worlds())),
      notes_(source_.scene.notes) {
    manifest_.worlds = world_count_;
    manifest_.inputs = inputs_of(source_, settings, inputs_);
    for (const Field field : recorded_.fields)
        manifest_.series.push_back(series_of(field, model(), options().max_contacts));
    if (worlds_.is_allocated(Field::contacts)) manifest_.geom_names = model().geom_names;
    if (physics::contact_mode(options().solver) == ContactMode::comfree && is_too_stiff_for_comfree(model())) {
        notes_.emplace_back(
            "a colliding geom has a solimp of 0.99 or more, with which comfree may diverge; anchored does not");
    }
    source_.task ? start_task() : start(settings);
    if (!recorded_.images.empty())
        recorder_.emplace(source_.arrays(), worlds_, source_.scene.scenery, recorded_.images, manifest_);
    source_.scene.scenery = {};  // the device has it
    choose_interval(settings);
    manifest_.settings = source_.describe(settings, worlds_, length_, every_);
    manifest_.settings.update({{"worlds", world_count_}, {"ranks", ranks.size()}});
    require_agreement(ranks, "other inputs or settings", [this] {
        Json shared = manifest_.to_json();
        for (const char* own : {"backend", "device", "threads", "every"}) shared["settings"].erase(own);
        return to_text(shared);
    });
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
    if (inputs_.controls || !settings.controls.empty()) manifest_.inputs["controls"] = digest_of(controls.schedule);
    controls.schedule.noise = settings.noise;
    controls.schedule.seed = settings.seed.value_or(0);
    if (&keyframe != &model().initial) worlds_.reset(keyframe);
    for (const auto& [field, values] : inputs_.fields)
        worlds_.write(field, part_of(values, 1, world_count_, own_worlds()));
    physics::ControlSchedule& schedule = controls.schedule;
    if (schedule.values.size() != schedule.starts.size() * keyframe.ctrl.size())
        schedule.values = part_of(schedule.values, schedule.starts.size(), world_count_, own_worlds());
    schedule.first_world = int(own_worlds().first);
    worlds_.set_control_schedule(schedule);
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
    const double least = double(manifest_.bytes_per_frame()) * length_ / default_run_bytes;
    every_ = int(std::clamp<double>(std::pow(10, std::ceil(std::log10(least))), 1, std::max(length_, 1)));
    if (every_ == 1) return;
    notes_.push_back(
        fmt::format("recording a frame every {} steps to keep the run small; --every changes that", every_));
}

void RobotRun::snapshot(Frames& frames) {
    append_frame(frames, worlds_, recorded_.fields);
    if (loop_) loop_->append_costs(frames.values.back());
    if (recorder_) recorder_->append(frames);
    ranks_.gather(frames.status);
    for (std::vector<float>& values : frames.values) ranks_.gather(values);
    for (ImageValues& image : frames.images) std::visit([this](auto& values) { ranks_.gather(values); }, image);
}

std::vector<kernel::WorldStatus> RobotRun::statuses() {
    std::vector<kernel::WorldStatus> all = worlds_.status();
    ranks_.gather(all);
    return all;
}

void RobotRun::obey(Order order) {
    passing_.clear(manifest_);
    order == Order::frame ? snapshot(passing_) : void(statuses());
}

void RobotRun::record() {
    if (loop_) loop_->drive(worlds_);
    if (steps() % every_ == 0 || steps() == length_) {
        give(ranks_, {Order::frame});
        // One that the run has is still sensed, because a world that diverges goes on showing its last readings.
        writer_->has(steps()) ? obey(Order::frame) : writer_->add_frame([this](Frames& frames) { snapshot(frames); });
    }
    writer_->poll();
}

void RobotRun::serialise(Archive& archive) {
    archive.within("worlds",
                   [&] { archive.among_ranks(world_count_, {own_worlds()}, [&] { worlds_.serialise(archive); }); });
    if (loop_) archive.within("control", [&] { loop_->serialise(archive); });
}

void RobotRun::take_up(std::int64_t first_step) {
    writer_->take_up(first_step, first_step > 0 ? (first_step - 1) / every_ * every_ : -1);
}

std::optional<RobotOutcome> RobotRun::run(const RunTarget& target, Supervisor& supervisor) {
    RunWriter writer(target, manifest_);
    if (writer.claim().is_complete()) return {};
    writer_ = &writer;
    RobotOutcome outcome{.progress = run_course(*this, {length_, loop_ ? 1 : every_}, writer.claim(), supervisor)};

    give(ranks_, {Order::status});
    const std::vector<kernel::WorldStatus> ends = statuses();
    outcome.frames = writer.frame_count();
    outcome.diverged = failed_worlds(ends, &kernel::WorldStatus::diverged_at);
    outcome.overflowed = failed_worlds(ends, &kernel::WorldStatus::overflowed_at);
    if (loop_) outcome.planning = loop_->record();
    Json summary = {{"seconds", outcome.progress.seconds}};
    summary.update(summary_of(ends));
    outcome.most_contacts = summary["most_contacts"];
    if (steps() == length_) writer.finish(summary);
    return outcome;
}

}  // namespace trine::engine
