#include "engine/robots/live/interactive_robots.h"

#include <mujoco/mjmodel.h>

#include "engine/robots/controls_file.h"
#include "engine/robots/recordings.h"
#include "engine/robots/robot_inputs.h"
#include "physics/eigen.h"

namespace trine::engine {
namespace {

using Eigen::Vector3f;

constexpr double remembered_seconds = 10, readings_per_second = 100;
constexpr int many_worlds_every = 10;  // steps between their recorded frames
constexpr std::array usually_recorded{Field::qpos,       Field::qvel, Field::act,  Field::ctrl,
                                      Field::sensordata, Field::xpos, Field::xquat};

// The spring of a pull, for the mass that the gripped point seems to have.
constexpr float pull_frequency = 16;        // rad/s
constexpr float most_phase_per_step = 0.2;  // rad

int frame_interval(const physics::Worlds& worlds) { return worlds.count() > 1 ? many_worlds_every : 1; }

}  // namespace

LiveRobots::LiveRobots(std::shared_ptr<const RobotScene> scene, RobotSettings settings, Device& device)
    : scene_(std::move(scene)),
      settings_(std::move(settings)),
      tuning_{.options = settings_.options, .noise = settings_.noise},
      keyframe_(scene_->scene.keyframe),
      start_(scene_->task ? scene_->task->start : physics::state_of(scene_->keyframe())),
      queue_(device.make_queue()) {
    tuning_.options.count = settings_.worlds.value_or(1);
    worlds_ = make_worlds(tuning_);
    if (scene_->task) tracer_.emplace(*scene_, loop_.emplace(*scene_->task).planner(), *queue_);
    reset();
}

std::unique_ptr<physics::Worlds> LiveRobots::make_worlds(const Tuning& tuning) const {
    std::vector<Scaling> scalings;
    if (tuning.friction != 1) scalings.push_back({"geom_friction", tuning.friction, tuning.friction});
    if (tuning.gravity != 1) scalings.push_back({"gravity", tuning.gravity, tuning.gravity});
    physics::WorldOptions options = tuning.options;
    options.spread.reset();
    options.teams_per_world = 0;
    return std::make_unique<physics::Worlds>(scene_->model, *queue_, options,
                                             randomise(scene_->scene.model, options.count, scalings));
}

Tempo LiveRobots::tempo() const { return {.steps_per_second = 1 / worlds_->timestep(), .records = true}; }

std::vector<Queue*> LiveRobots::queues() {
    if (!tracer_) return {queue_.get()};
    return {queue_.get(), &tracer_->planning_queue()};
}

Tuning LiveRobots::tuning() const { return {worlds_->options(), tuning_.friction, tuning_.gravity, tuning_.noise}; }

void LiveRobots::tune(const Tuning& tuning) {
    std::unique_ptr<physics::Worlds> changed = make_worlds(tuning);
    stop_recording();
    pull({});
    changed->continue_from(*worlds_);
    worlds_ = std::move(changed);
    tuning_ = tuning;
    follow_controls();
}

void LiveRobots::start_from(const std::string& keyframe) {
    start_ = physics::state_of(keyframe.empty() ? scene_->model.initial : scene_->model.keyframe(keyframe));
    keyframe_ = keyframe;
    reset();
}

void LiveRobots::reset() {
    stop_recording();
    worlds_->reset(scene_->model.initial);
    worlds_->restore(start_);
    history_.clear();
    gripped_.reset();
    traced_plans_ = 0;
    if (loop_) loop_->restart();
    controls_ = {.starts = {0}, .values = read(Field::ctrl, 0)};
    if (!settings_.controls.empty())
        controls_ = read_controls(settings_.controls, scene_->model, controls_.values).schedule;
    follow_controls();
}

void LiveRobots::follow_controls() {
    controls_.noise = tuning_.noise;
    controls_.seed = settings_.seed.value_or(0);
    if (!loop_) worlds_->set_control_schedule(controls_);
}

std::vector<float> LiveRobots::read(Field field, int world) const {
    std::vector<float> values(worlds_->buffer(field).size() / worlds_->count());
    queue_->download(values, worlds_->buffer(field), world * values.size());
    return values;
}

void LiveRobots::write(Field field, int world, int first, std::span<const float> values) {
    Buffer<float>& all = worlds_->writable_buffer(field);
    queue_->upload(all, values, all.size() / worlds_->count() * world + first);
}

void LiveRobots::set_control(int actuator, float value) {
    if (controls_.starts.size() > 1) controls_ = {.starts = {0}, .values = read(Field::ctrl, 0)};
    controls_.values.at(actuator) = value;
    follow_controls();
}

void LiveRobots::set_joint(int joint, float position) {
    const auto set = [&](Field field, const char* addresses, float value) {
        std::vector<float> all = worlds_->read(field);
        const std::size_t size = all.size() / worlds_->count();
        for (std::size_t i = scene_->arrays()[addresses].integer(joint); i < all.size(); i += size) all[i] = value;
        worlds_->write(field, all);
    };
    set(Field::qpos, "jnt_qposadr", position);
    set(Field::qvel, "jnt_dofadr", 0);
}

void LiveRobots::set_term(const std::string& name, float weight, float final_weight, const std::vector<float>& goal) {
    Planner& planner = loop_.value().planner();
    planner.set_weight(name, weight, final_weight);
    if (!goal.empty()) planner.set_goal(name, goal);

    const auto line = [&](const char* key, const Json& value) {
        return fmt::format("cost.{}.{}={}", Json(name).dump(), key, value.dump());
    };
    term_overrides_[name] = {line("weight", weight), line("final_weight", final_weight)};
    if (!goal.empty()) term_overrides_[name].push_back(line("goal", goal));
}

Eigen::Isometry3f LiveRobots::find_pose(BodyId id) {
    worlds_->forward_kinematics();
    RobotMoment own;
    own.xpos = read(Field::xpos, id.world);
    own.xquat = read(Field::xquat, id.world);
    return Eigen::Translation3f(grid_.offset(id.world, worlds_->count())) * own.pose({0, id.body});
}

void LiveRobots::pull(const std::optional<Pull>& pull) {
    if (pull_ && (!pull || pull->held != pull_->held)) {
        queue_->zero(worlds_->writable_buffer(Field::xfrc_applied));
        gripped_.reset();
        pull_force_ = 0;
    }
    pull_ = pull && pull->held.world < worlds_->count() ? pull : std::nullopt;
    if (pull_ && scene_->arrays()["body_mocapid"](pull_->held.body) >= 0) place(*std::exchange(pull_, {}));
}

void LiveRobots::place(const Pull& pull) {
    const physics::ModelArrays& m = scene_->arrays();
    const int root = m["body_rootid"].integer(pull.held.body), mocap = m["body_mocapid"].integer(root);
    const int joint = m["body_jntadr"].integer(root), world = pull.held.world;
    if (world >= worlds_->count() || (mocap < 0 && (joint < 0 || m["jnt_type"].integer(joint) != mjJNT_FREE))) return;

    const Field field = mocap >= 0 ? Field::mocap_pos : Field::qpos;
    const int first = mocap >= 0 ? 3 * mocap : m["jnt_qposadr"].integer(joint);
    const Vector3f moved = Vector3f(&read(field, world)[first]) + pull.target - find_pose(pull.held) * pull.grip;
    write(field, world, first, {moved.data(), 3});
    gripped_.reset();
}

// F = m (s w^2 (target - p) - w v), where 1 / m = 1 / m_linear + r^2 / I at a distance r from the centre of mass.
void LiveRobots::apply_pull() {
    const physics::ModelArrays& m = scene_->arrays();
    const auto& [held, grip, target, strength] = *pull_;
    const Eigen::Isometry3f pose = find_pose(held);
    const Vector3f point = pose * grip;
    const Vector3f arm = point - pose * physics::to_eigen(m["body_ipos"].vector(held.body)).cast<float>();
    const float mobility =
        m["body_invweight0"].real(held.body, 0) + m["body_invweight0"].real(held.body, 1) * arm.squaredNorm();
    if (!(mobility > 0)) return;

    const auto timestep = float(worlds_->timestep());
    const float frequency = std::min(pull_frequency, most_phase_per_step / timestep);
    const Vector3f velocity = (point - std::exchange(gripped_, point).value_or(point)) / timestep;
    Eigen::Vector<float, 6> wrench;
    wrench.head<3>() = frequency * (strength * frequency * (target - point) - velocity) / mobility;
    wrench.tail<3>() = arm.cross(wrench.head<3>());
    write(Field::xfrc_applied, held.world, 6 * held.body, {wrench.data(), 6});
    pull_force_ = wrench.head<3>().norm();
}

void LiveRobots::go_to(std::int64_t wanted) {
    const int every = frame_interval(*worlds_);
    while (step() < wanted) {
        if (loop_) loop_->drive(*worlds_);
        if (pull_) apply_pull();
        const std::int64_t at_once = loop_ || pull_ ? 1 : writer_ ? every - step() % every : wanted - step();
        worlds_->step(int(std::min(at_once, wanted - step())));
        if (writer_ && step() % every == 0) record_frame();
    }
    queue_->finish();
}

Reading LiveRobots::take_reading(const RobotMoment& moment) const {
    Reading reading{moment.time, read(Field::sensordata, 0)};
    for (const auto* values : {&moment.qpos, &moment.ctrl}) std::ranges::copy(*values, back_inserter(reading.values));
    if (loop_) {
        loop_->append_costs(reading.values);
        reading.values.push_back(float(1e3 * loop_->latest_plan().seconds));
    }
    return reading;
}

std::shared_ptr<const Moment> LiveRobots::look() {
    if (loop_) {
        loop_->drive(*worlds_);
        if (std::exchange(traced_plans_, loop_->plans_made()) != loop_->plans_made()) forecasts_ = tracer_->trace();
    }
    auto moment = std::make_shared<RobotMoment>();
    moment->step = step();
    moment->time = double(step()) * worlds_->timestep();
    moment->worlds = worlds_->count();
    worlds_->forward();
    for (const kernel::WorldStatus& status : worlds_->status()) {
        moment->diverged += int(status.diverged_at != 0);
        moment->overflowed += int(status.overflowed_at != 0);
    }
    moment->xpos = worlds_->read(Field::xpos);
    moment->xquat = worlds_->read(Field::xquat);
    grid_.lay_out(*scene_, *moment);
    moment->pull_force = pull_force_;
    moment->qpos = read(Field::qpos, 0);
    moment->ctrl = read(Field::ctrl, 0);
    moment->contacts = contacts_in(read(Field::contacts, 0), *scene_);
    moment->forecasts = forecasts_;
    moment->reading = take_reading(*moment);
    if (!loop_ && controls_.starts.size() == 1) moment->ctrl = controls_.values;  // without the noise

    if (history_.empty() || (moment->time - history_.back()->time) * readings_per_second >= 1)
        history_.push_back(std::make_shared<Reading>(moment->reading));
    while (history_.front()->time < moment->time - remembered_seconds) history_.pop_front();
    moment->history.assign(history_.begin(), history_.end());
    return moment;
}

Json LiveRobots::describe() const {
    RobotSettings now = settings_;
    now.noise = tuning_.noise;
    if (controls_.starts.size() == 1) now.controls.clear();
    for (const auto& term : term_overrides_) std::ranges::copy(term.second, back_inserter(now.task_overrides));
    Json json = scene_->describe(now, *worlds_, {}, frame_interval(*worlds_));
    json.update({{"keyframe", keyframe_.empty() ? Json() : Json(keyframe_)},
                 {"friction", tuning_.friction},
                 {"gravity", tuning_.gravity}});
    return json;
}

void LiveRobots::start_recording(const std::filesystem::path& folder) {
    Manifest manifest{describe(), std::size_t(worlds_->count())};
    recorded_.assign(usually_recorded.begin(), usually_recorded.end());
    if (records_contacts) {
        recorded_.push_back(Field::contacts);
        manifest.geom_names = scene_->model.geom_names;
    }
    for (const Field field : recorded_)
        manifest.series.push_back(series_of(field, scene_->model, worlds_->options().max_contacts));
    if (loop_) manifest.series.push_back(loop_->cost_series());
    manifest.inputs = inputs_of(*scene_, settings_, {});
    writer_.emplace(RunTarget{folder}, std::move(manifest));
    record_frame();
}

void LiveRobots::record_frame() try {
    if (loop_) loop_->drive(*worlds_);
    writer_->add_frame([this](Frames& frames) {
        append_frame(frames, *worlds_, recorded_);
        if (loop_) loop_->append_costs(frames.values.back());
    });
    writer_->poll();
} catch (...) {
    writer_.reset();  // or a file that is missing would be followed by others
    throw;
}

void LiveRobots::stop_recording() try {
    if (writer_) writer_->finish(summary_of(worlds_->status()));
    writer_.reset();
} catch (...) {
    writer_.reset();
    throw;
}

}  // namespace trine::engine
