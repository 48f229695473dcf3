#include "engine/robots/live/interactive_robots.h"

#include <mujoco/mjmodel.h>

#include "engine/output/json.h"
#include "engine/robots/controls_file.h"
#include "engine/robots/recordings.h"
#include "engine/robots/robot_inputs.h"
#include "physics/eigen.h"

namespace trine::engine {
namespace {

using Eigen::Vector3f;

constexpr double history_seconds = 10, samples_per_second = 100;
constexpr int many_worlds_every = 10;  // steps between recorded frames, if there are several worlds
constexpr std::array default_recorded_fields{Field::qpos,       Field::qvel, Field::act,  Field::ctrl,
                                             Field::sensordata, Field::xpos, Field::xquat};

// The natural frequency of the perturbation's spring, for the effective mass at the grabbed point.
constexpr float pull_frequency = 16;       // rad/s
constexpr float max_phase_per_step = 0.2;  // rad

int frame_interval(const physics::Worlds& worlds) { return worlds.count() > 1 ? many_worlds_every : 1; }

Parameters parameters_for(const RuntimeSettings& settings, const Model& model) {
    std::vector<Scaling> scalings;
    if (settings.friction != 1) scalings.push_back({"geom_friction", settings.friction, settings.friction});
    if (settings.gravity != 1) scalings.push_back({"gravity", settings.gravity, settings.gravity});
    return randomise(model, settings.options.count, scalings);
}

}  // namespace

InteractiveRobots::InteractiveRobots(std::shared_ptr<const RobotScene> scene, RobotSettings settings, Device& device)
    : RobotSimulation(scene, device),
      scene_(std::move(scene)),
      settings_(std::move(settings)),
      runtime_{.options = settings_.options, .noise = settings_.noise},
      keyframe_(scene_->scene.keyframe),
      start_(scene_->task ? scene_->task->start : physics::state_of(scene_->keyframe())) {
    runtime_.options.count = settings_.worlds.value_or(1);
    worlds_ = make_worlds(runtime_);
    if (scene_->task) tracer_.emplace(*scene_, loop_.emplace(*scene_->task).planner(), *queue_);
    reset();
}

std::unique_ptr<physics::Worlds> InteractiveRobots::make_worlds(const RuntimeSettings& runtime_settings) const {
    physics::WorldOptions options = runtime_settings.options;
    options.spread.reset();
    options.teams_per_world = 0;
    return std::make_unique<physics::Worlds>(scene_->model, *queue_, options,
                                             parameters_for(runtime_settings, scene_->scene.model));
}

TimelineInfo InteractiveRobots::info() const {
    return {.steps_per_second = 1 / worlds_->timestep(), .can_record = true};
}

std::vector<Queue*> InteractiveRobots::queues() {
    if (!tracer_) return {queue_.get()};
    return {queue_.get(), &tracer_->planning_queue()};
}

RuntimeSettings InteractiveRobots::runtime_settings() const {
    return {worlds_->options(), runtime_.friction, runtime_.gravity, runtime_.noise};
}

void InteractiveRobots::apply(const RuntimeSettings& runtime_settings) {
    std::unique_ptr<physics::Worlds> changed = make_worlds(runtime_settings);
    stop_recording();
    pull({});
    changed->continue_from(*worlds_);
    worlds_ = std::move(changed);
    runtime_ = runtime_settings;
    follow_controls();
}

void InteractiveRobots::start_from(const std::string& keyframe) {
    start_ = physics::state_of(keyframe.empty() ? scene_->model.initial : scene_->model.keyframe(keyframe));
    keyframe_ = keyframe;
    reset();
}

void InteractiveRobots::restart() {
    worlds_->reset(scene_->model.initial);
    worlds_->restore(start_);
    history_.clear();
    last_grab_point_.reset();
    traced_plans_ = 0;
    if (loop_) loop_->restart();
    controls_ = {.starts = {0}, .values = read(Field::ctrl, 0)};
    if (!settings_.controls.empty()) {
        ControlsFile file = read_controls(settings_.controls, scene_->model, controls_.values);
        controls_ = std::move(file.schedule);
        if (file.warning) warnings_ = {*file.warning};
    }
    follow_controls();
}

void InteractiveRobots::follow_controls() {
    controls_.noise = runtime_.noise;
    controls_.seed = settings_.seed.value_or(0);
    if (!loop_) worlds_->set_control_schedule(controls_);
}

std::vector<float> InteractiveRobots::read(Field field, int world) const {
    std::vector<float> values(worlds_->buffer(field).size() / worlds_->count());
    queue_->download(values, worlds_->buffer(field), world * values.size());
    return values;
}

void InteractiveRobots::write(Field field, int world, int first, std::span<const float> values) {
    Buffer<float>& all = worlds_->writable_buffer(field);
    queue_->upload(all, values, all.size() / worlds_->count() * world + first);
}

void InteractiveRobots::set_control(int actuator, float value) {
    if (controls_.starts.size() > 1) controls_ = {.starts = {0}, .values = read(Field::ctrl, 0)};
    controls_.values.at(actuator) = value;
    follow_controls();
}

void InteractiveRobots::set_joint(int joint, float position) {
    const auto set = [&](Field field, const char* addresses, float value) {
        std::vector<float> all = worlds_->read(field);
        const std::size_t size = all.size() / worlds_->count();
        for (std::size_t i = scene_->arrays()[addresses].integer(joint); i < all.size(); i += size) all[i] = value;
        worlds_->write(field, all);
    };
    set(Field::qpos, "jnt_qposadr", position);
    set(Field::qvel, "jnt_dofadr", 0);
}

void InteractiveRobots::set_term(const std::string& name, float weight, float final_weight,
                                 const std::vector<float>& goal) {
    Planner& planner = loop_.value().planner();
    planner.set_weight(name, weight, final_weight);
    if (!goal.empty()) planner.set_goal(name, goal);

    const auto line = [&](const char* key, const Json& value) {
        return fmt::format("cost.{}.{}={}", Json(name).dump(), key, value.dump());
    };
    term_overrides_[name] = {line("weight", weight), line("final_weight", final_weight)};
    if (!goal.empty()) term_overrides_[name].push_back(line("goal", goal));
}

Eigen::Isometry3f InteractiveRobots::find_pose(BodyId id) {
    worlds_->forward_kinematics();
    RobotSnapshot own;
    own.xpos = read(Field::xpos, id.world);
    own.xquat = read(Field::xquat, id.world);
    return Eigen::Translation3f(grid_.offset(id.world, worlds_->count())) * own.pose({0, id.body});
}

void InteractiveRobots::pull(const std::optional<Perturbation>& pull) {
    if (pull_ && (!pull || pull->body_id != pull_->body_id)) {
        queue_->zero(worlds_->writable_buffer(Field::xfrc_applied));
        last_grab_point_.reset();
        pull_force_ = 0;
    }
    pull_ = pull && pull->body_id.world < worlds_->count() ? pull : std::nullopt;
    if (pull_ && scene_->arrays()["body_mocapid"](pull_->body_id.body) >= 0) place(*std::exchange(pull_, {}));
}

void InteractiveRobots::place(const Perturbation& pull) {
    const physics::ModelArrays& m = scene_->arrays();
    const int root = m["body_rootid"].integer(pull.body_id.body), mocap = m["body_mocapid"].integer(root);
    const int joint = m["body_jntadr"].integer(root), world = pull.body_id.world;
    if (world >= worlds_->count() || (mocap < 0 && (joint < 0 || m["jnt_type"].integer(joint) != mjJNT_FREE))) return;

    const Field field = mocap >= 0 ? Field::mocap_pos : Field::qpos;
    const int first = mocap >= 0 ? 3 * mocap : m["jnt_qposadr"].integer(joint);
    const Vector3f moved =
        Vector3f(&read(field, world)[first]) + pull.target - find_pose(pull.body_id) * pull.grab_point;
    write(field, world, first, {moved.data(), 3});
    last_grab_point_.reset();
}

// F = m (s w^2 (target - p) - w v), where 1 / m = 1 / m_linear + r^2 / I at a distance r from the centre of mass.
void InteractiveRobots::apply_pull() {
    const physics::ModelArrays& m = scene_->arrays();
    const auto& [body_id, grab_point, target, strength] = *pull_;
    const Eigen::Isometry3f pose = find_pose(body_id);
    const Vector3f point = pose * grab_point;
    const Vector3f arm = point - pose * physics::to_eigen(m["body_ipos"].vector(body_id.body)).cast<float>();
    const float mobility =
        m["body_invweight0"].real(body_id.body, 0) + m["body_invweight0"].real(body_id.body, 1) * arm.squaredNorm();
    if (!(mobility > 0)) return;

    const auto timestep = float(worlds_->timestep());
    const float frequency = std::min(pull_frequency, max_phase_per_step / timestep);
    const Vector3f velocity = (point - std::exchange(last_grab_point_, point).value_or(point)) / timestep;
    Eigen::Vector<float, 6> wrench;
    wrench.head<3>() = frequency * (strength * frequency * (target - point) - velocity) / mobility;
    wrench.tail<3>() = arm.cross(wrench.head<3>());
    write(Field::xfrc_applied, body_id.world, 6 * body_id.body, {wrench.data(), 6});
    pull_force_ = wrench.head<3>().norm();
}

void InteractiveRobots::advance(int count) {
    if (!loop_ && !pull_) return worlds_->step(count);
    for (int i = 0; i < count; ++i) {
        if (loop_) loop_->drive(*worlds_);
        if (pull_) apply_pull();
        worlds_->step(1);
    }
}

ChannelSample InteractiveRobots::sample_channels(const RobotSnapshot& snapshot) const {
    ChannelSample reading{snapshot.time, read(Field::sensordata, 0)};
    for (const auto* values : {&snapshot.qpos, &snapshot.ctrl})
        std::ranges::copy(*values, back_inserter(reading.values));
    if (loop_) {
        loop_->append_costs(reading.values);
        reading.values.push_back(float(1e3 * loop_->latest_plan().seconds));
    }
    return reading;
}

std::shared_ptr<const Snapshot> InteractiveRobots::take_snapshot() {
    if (loop_) {
        loop_->drive(*worlds_);
        if (std::exchange(traced_plans_, loop_->plans_made()) != loop_->plans_made()) planner_paths_ = tracer_->trace();
    }
    auto snapshot = std::make_shared<RobotSnapshot>();
    snapshot->step = step();
    snapshot->time = double(step()) * worlds_->timestep();
    snapshot->worlds = worlds_->count();
    worlds_->forward();
    for (const kernel::WorldStatus& status : worlds_->status()) {
        snapshot->diverged += int(status.diverged_at != 0);
        snapshot->overflowed += int(status.overflowed_at != 0);
        snapshot->unconverged += int(status.unconverged_at != 0);
    }
    snapshot->xpos = worlds_->read(Field::xpos);
    snapshot->xquat = worlds_->read(Field::xquat);
    grid_.lay_out(*scene_, *snapshot);
    snapshot->pull_force = pull_force_;
    snapshot->qpos = read(Field::qpos, 0);
    snapshot->ctrl = read(Field::ctrl, 0);
    snapshot->contacts = contacts_in(read(Field::contacts, 0), *scene_);
    snapshot->planner_paths = planner_paths_;
    if (loop_) snapshot->diagnosis = loop_->diagnose();
    snapshot->reading = sample_channels(*snapshot);
    if (!loop_ && controls_.starts.size() == 1) snapshot->ctrl = controls_.values;  // without the noise

    if (history_.empty() || (snapshot->time - history_.back()->time) * samples_per_second >= 1)
        history_.push_back(std::make_shared<ChannelSample>(snapshot->reading));
    while (history_.front()->time < snapshot->time - history_seconds) history_.pop_front();
    snapshot->history.assign(history_.begin(), history_.end());
    return snapshot;
}

Json InteractiveRobots::describe() const {
    RobotSettings now = settings_;
    now.noise = runtime_.noise;
    if (controls_.starts.size() == 1) now.controls.clear();
    for (const auto& term : term_overrides_) std::ranges::copy(term.second, back_inserter(now.task_overrides));
    Json json = scene_->describe(now, *worlds_, {}, frame_interval(*worlds_));
    json.update({{"keyframe", keyframe_.empty() ? Json() : Json(keyframe_)},
                 {"friction", runtime_.friction},
                 {"gravity", runtime_.gravity}});
    return json;
}

void InteractiveRobots::start_recording(const std::filesystem::path& folder) {
    Manifest manifest{describe(), std::size_t(worlds_->count())};
    recorded_.fields.assign(default_recorded_fields.begin(), default_recorded_fields.end());
    if (records_contacts) {
        recorded_.fields.push_back(Field::contacts);
        manifest.geom_names = scene_->model.geom_names;
    }
    for (const Field field : recorded_.fields)
        manifest.series.push_back(series_of(field, scene_->model, worlds_->options().max_contacts));
    if (loop_) manifest.series.push_back(loop_->cost_series());
    const Inputs inputs{.worlds = worlds_->count(), .parameters = parameters_for(runtime_, scene_->scene.model)};
    manifest.inputs = inputs_of(*scene_, settings_, inputs);
    kept_ = inputs_to_keep(*scene_, settings_, inputs, "");
    manifest_ = std::move(manifest);
    frame_interval_ = frame_interval(*worlds_);
    Simulation::start_recording(folder);
}

}  // namespace trine::engine
