#include "engine/robots/robot_simulation.h"

#include <fmt/ranges.h>

#include <climits>
#include <cmath>

#include "engine/output/json.h"
#include "engine/robots/controls_checks.h"
#include "engine/robots/controls_file.h"
#include "engine/robots/robot_inputs.h"
#include "engine/robots/robot_recorder.h"
#include "engine/run/rank_commands.h"
#include "foundation/assert.h"
#include "foundation/rounding.h"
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

/// The `own` worlds' part of an array that is [row, world, n].
std::vector<float> slice_worlds(const std::vector<float>& values, std::size_t rows, std::size_t worlds, Range own) {
    TRINE_ASSERT(values.size() % (rows * worlds) == 0 && own.end() <= worlds);
    const std::size_t row_size = values.size() / rows;
    const Range part = own.times(row_size / worlds);
    std::vector<float> slice;
    for (std::size_t row = 0; row < rows; ++row)
        std::ranges::copy(std::span(values).subspan(row * row_size + part.first, part.count), back_inserter(slice));
    return slice;
}

Parameters slice_worlds(Parameters parameters, const Model& model, int worlds, Range own) {
    physics::check_parameters(model, parameters, worlds);  // before slicing, so that a message names the right world
    for (auto& [name, values] : parameters) values = slice_worlds(values, 1, worlds, own);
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

/// A plain model's cameras are often meant only for viewing, so only a scene's are recorded by default.
bool records_images_by_default(const RobotSource& source) {
    return source.file_type == RobotFile::scene &&
           (!source.scene.scenery.cameras.empty() || source.arrays().count("ncam") > 0);
}

int count_steps(const RobotSettings& settings, const std::optional<Task>& task, double timestep) {
    if (settings.time && !(*settings.time >= 0))
        throw input_error("the time must be 0 or more, and is {}", *settings.time);
    const double otherwise = task ? physics::steps_to_reach(task->duration, timestep) : default_steps;
    const bool has_new_duration = task && settings.earlier_duration && *settings.earlier_duration != task->duration;
    const double steps = settings.time                         ? physics::steps_to_reach(*settings.time, timestep)
                         : settings.steps && !has_new_duration ? *settings.steps
                                                               : otherwise;
    if (steps < 0 || steps > most_steps) throw input_error("a run takes from 0 to {} steps, not {}", most_steps, steps);
    return int(steps);
}

}  // namespace

RobotSimulation::RobotSimulation(std::shared_ptr<const RobotSource> source, Device& device)
    : source_(std::move(source)), queue_(device.make_queue()), ranks_(Ranks::alone()) {}

RobotSimulation::RobotSimulation(const RobotSettings& settings, Device& device, Ranks& ranks)
    : queue_(device.make_queue()), ranks_(ranks) {
    const auto source = std::make_shared<RobotSource>(settings, device.info());
    source_ = source;
    notes_ = source->scene.notes;
    Inputs inputs = settings.inputs.empty() ? Inputs() : read_inputs(settings.inputs, model());
    manifest_.worlds = count_worlds(settings, inputs, ranks);
    recorded_ = what_to_record(settings.record, model(), records_images_by_default(*source));
    const int steps = count_steps(settings, source->task, model().timestep);
    last_step_ = steps;
    worlds_ = std::make_unique<physics::Worlds>(model(), *queue_,
                                                options_for(settings, inputs, recorded_.fields, own_worlds()),
                                                slice_worlds(inputs.parameters, model(), world_count(), own_worlds()));

    manifest_.inputs = inputs_of(*source, settings, inputs);
    for (const Field field : recorded_.fields)
        manifest_.series.push_back(series_of(field, model(), options().max_contacts));
    if (worlds_->is_allocated(Field::contacts)) manifest_.geom_names = model().geom_names;
    if (physics::contact_mode(options().solver) == ContactMode::comfree && is_too_stiff_for_comfree(model())) {
        notes_.emplace_back(
            "a colliding geom has a solimp of 0.99 or more, with which comfree may diverge; anchored does not");
    }
    source_->task ? start_task(settings) : start(settings, std::move(inputs));
    if (!recorded_.images.empty())
        cameras_.emplace(source->arrays(), *worlds_, source->scene.scenery, recorded_.images, manifest_);
    source->scene.scenery = {};  // frees the host's copy of the splats
    choose_frame_interval(settings, steps);
    manifest_.settings = source_->describe(settings, *worlds_, steps, frame_interval_);
    manifest_.settings.update({{"worlds", world_count()}, {"ranks", ranks.size()}});
    require_agreement(ranks, "other inputs or settings", [this] {
        Json shared = manifest_.to_json();
        for (const char* own : {"backend", "device", "threads", "every"}) shared["settings"].erase(own);
        return to_text(shared);
    });
}

void RobotSimulation::start(const RobotSettings& settings, Inputs inputs) {
    if (!std::isfinite(settings.noise) || settings.noise < 0)
        throw input_error("the noise must be 0 or more, and is {}", settings.noise);
    const Keyframe& keyframe = source_->keyframe();
    ControlsFile controls{.schedule = {.starts = {0}, .values = keyframe.ctrl}};
    if (!settings.controls.empty())
        controls = read_controls(settings.controls, model(), keyframe.ctrl, int(last_step_.value_or(INT_MAX)));
    if (inputs.controls) controls.warning = clamping_warning(settings.inputs, inputs.controls->values, model());
    if (controls.warning) warnings_.push_back(*controls.warning);
    if (!controls.absent.empty()) {
        notes_.push_back(fmt::format("{} has no column for {}, so the starting controls hold there",
                                     settings.controls.string(), fmt::join(controls.absent, ", ")));
    }
    if (inputs.skips_steps) {
        notes_.push_back(fmt::format("{} was not recorded at every step, so each frame's controls hold until the next",
                                     settings.inputs.string()));
    }
    if (inputs.lacks_controls && settings.controls.empty())
        notes_.push_back(fmt::format("{} recorded no ctrl, so the starting controls hold", settings.inputs.string()));
    if (inputs.controls) controls.schedule = *inputs.controls;
    if (inputs.controls || !settings.controls.empty()) manifest_.inputs["controls"] = checksum_of(controls.schedule);
    controls.schedule.noise = settings.noise;
    controls.schedule.seed = settings.seed.value_or(0);
    if (&keyframe != &model().initial) worlds_->reset(keyframe);
    for (const auto& [field, values] : inputs.fields)
        worlds_->write(field, slice_worlds(values, 1, world_count(), own_worlds()));
    physics::ControlSchedule& schedule = controls.schedule;
    if (schedule.values.size() != schedule.starts.size() * keyframe.ctrl.size())
        schedule.values = slice_worlds(schedule.values, schedule.starts.size(), world_count(), own_worlds());
    schedule.first_world = int(own_worlds().first);
    worlds_->set_control_schedule(schedule);
    queue_->finish();
    kept_ = inputs_to_keep(*source_, settings, std::move(inputs), std::move(controls.text));
}

void RobotSimulation::start_task(const RobotSettings& settings) {
    kept_ = inputs_to_keep(*source_, settings, {}, "");
    worlds_->restore(source_->task->start);
    manifest_.series.push_back(loop_.emplace(*source_->task).cost_series());
}

void RobotSimulation::choose_frame_interval(const RobotSettings& settings, int steps) {
    if (settings.every && *settings.every < 1)
        throw input_error("frames must be at least 1 step apart, not {}", *settings.every);
    if (settings.every) {
        frame_interval_ = *settings.every;
        return;
    }
    const double least = double(manifest_.bytes_per_frame()) * steps / default_run_bytes;
    frame_interval_ = int(std::clamp<double>(std::pow(10, std::ceil(std::log10(least))), 1, std::max(steps, 1)));
    if (frame_interval_ == 1) return;
    notes_.push_back(
        fmt::format("recording a frame every {} steps to keep the run small; --every changes that", frame_interval_));
}

DiskForecast RobotSimulation::disk_forecast() const {
    const std::int64_t steps = last_step_.value_or(0), frames = 1 + divide_up<std::int64_t>(steps, frame_interval_);
    const double state = double(world_count()) * double(sizeof(float) * (model().qpos.size() + model().qvel.size()));
    return {steps, double(frames) * double(manifest_.bytes_per_frame()), state};
}

void RobotSimulation::capture_frame(Frames& frames) {
    append_frame(frames, *worlds_, recorded_.fields);
    if (loop_) loop_->append_costs(frames.values.back());
    if (cameras_) cameras_->append(frames);
    ranks_.gather(frames.status);
    for (std::vector<float>& values : frames.values) ranks_.gather(values);
    for (ImageValues& image : frames.images) std::visit([this](auto& values) { ranks_.gather(values); }, image);
}

std::vector<kernel::WorldStatus> RobotSimulation::gather_statuses() {
    std::vector<kernel::WorldStatus> all = worlds_->status();
    ranks_.gather(all);
    return all;
}

void RobotSimulation::handle_command(int command) {
    if (command == gather_statuses_command) return void(gather_statuses());
    TRINE_ASSERT(command == capture_frame_command);
    unwritten_frame_.clear(manifest_);
    capture_frame(unwritten_frame_);
}

void RobotSimulation::serialise(Archive& archive) {
    archive.within("worlds",
                   [&] { archive.among_ranks(world_count(), {own_worlds()}, [&] { worlds_->serialise(archive); }); });
    if (loop_) archive.within("control", [&] { loop_->serialise(archive); });
}

std::unique_ptr<Recorder> RobotSimulation::make_recorder(OutputFolder& output) {
    return std::make_unique<RobotRecorder>(*this, output);
}

}  // namespace trine::engine
