#include "engine/robots/viewer/robot_content.h"

#include <numbers>

#include "engine/robots/kind.h"
#include "engine/robots/live/robot_plots.h"
#include "engine/robots/live/robot_replay.h"
#include "foundation/text/endings.h"
#include "physics/eigen.h"

namespace trine::viewer {
namespace {

using Eigen::Vector3f;
using engine::Channel, engine::InteractiveRobots, engine::RobotSnapshot;

constexpr const char *free_camera = "Free", *no_keyframe = "As modelled";

const RobotSnapshot& as_robots(const engine::Snapshot* snapshot) {
    return dynamic_cast<const RobotSnapshot&>(*snapshot);
}

/// The channels that are plotted by default: a task's costs, or else the first sensor.
std::vector<std::string> default_plotted(std::span<const Channel> channels, const std::set<Channel::Kind>& unrecorded) {
    constexpr std::size_t max_of_a_sensor = 4;
    std::vector<std::string> keys;
    for (const Channel& channel : channels) {
        if (channel.kind >= Channel::Kind::cost && !unrecorded.contains(channel.kind)) keys.push_back(key_of(channel));
    }
    if (!keys.empty() || unrecorded.contains(Channel::Kind::sensor)) return keys;
    const auto sensor_of = [](const Channel& channel) {
        return channel.name.substr(0, channel.name.find_last_of(".["));
    };
    for (const Channel& channel : channels.first(std::min(channels.size(), max_of_a_sensor))) {
        if (channel.kind == Channel::Kind::sensor && sensor_of(channel) == sensor_of(channels[0]))
            keys.push_back(key_of(channel));
    }
    return keys;
}

}  // namespace

std::string key_of(const Channel& channel) {
    constexpr std::array kinds{"sensor", "qpos", "ctrl", "cost", "planning"};
    return fmt::format("{}/{}", kinds.at(std::size_t(channel.kind)), channel.name);
}

const ViewerKind& robots_viewer() {
    static const ViewerKind kind{
        .kind = engine::robots_kind(),
        .open = [](const OpenContext& context) -> std::unique_ptr<Content> {
            return std::make_unique<RobotContent>(context);
        },
        .max_files_with_run = 2,  // a model or a scene to draw the run in
        .examples = {{"Robots and splats",
                      ui::green,
                      {{"Garden", "A robot trots past a bonsai of splats", "garden.toml", "--controls",
                        "strider_trot.csv"},
                       {"Strider", "A quadruped to pull, pose and multiply", "strider.xml"}}},
                     {"Control",
                      ui::amber,
                      {{"Cart-pole", "Swings up, and follows your goal", "control/cartpole.toml"},
                       {"Walk", "Finds a gait as it goes; steer it", "control/walk.toml"},
                       {"Hand", "Turns a cube to the pose you choose", "control/hand.toml"}}}},
        .keys = {{"Robots",
                  {{"Click", "Select a body"},
                   {"Ctrl drag", "Pull it; if paused, move it"},
                   {"T", "Track it"},
                   {"C", "Contact points and forces"}}}}};
    return kind;
}

RobotContent::RobotContent(const OpenContext& context) : cameras_{free_camera}, keyframes_{no_keyframe} {
    const Request& request = context.request;
    const bool is_run = context.type == &engine::run_type;
    const std::shared_ptr<Device> device = context.open_device(Job::physics);
    std::unique_ptr<engine::Timeline> timeline = is_run ? replay(request, *device) : simulate(request, *device);
    kind = !is_live() ? "robot run" : scene_->task ? "task" : "robots";
    context.progress.phase = "Preparing";
    player = std::make_unique<engine::Player>(std::move(timeline), context.changed);
    renderer = std::make_shared<engine::RobotRenderer>(scene_, *context.open_device(Job::physics));

    std::ranges::copy(scene_->scene.notes, back_inserter(notes));
    std::ranges::copy(engine::cameras_of(*scene_), back_inserter(cameras_));
    for (const physics::Keyframe& keyframe : scene_->model.keyframes) {
        if (keyframe.name == scene_->scene.keyframe) keyframe_ = sent_keyframe_ = int(keyframes_.size());
        keyframes_.push_back(keyframe.name);
    }
    const Look& given = scene_->scene.scenery.look;
    style_ = {given.groups, given.shadows, given.reflections, given.normals};
    channels_ = scene_->channels();
    plotted_ = default_plotted(channels_, unrecorded_);
    picker_.emplace(*scene_, is_live() ? player.get() : nullptr);
    if (scene_->task && is_live()) task_.emplace(*scene_, *player);
    if (is_live() && !scene_->scene.scenery.splats.empty()) splats_.emplace(*scene_, request.files.front());
    // A robot that is planned, replayed or driven by a file of controls soon leaves the picture.
    tracks_ = scene_->is_mobile() && (scene_->task || !is_live() || request.arguments.has("--controls"));
    followed_ = ground_place(as_robots(player->playback().snapshot.get()));
    sent_ = setup_;
}

std::unique_ptr<engine::Timeline> RobotContent::simulate(const Request& request, Device& device) {
    engine::RobotSettings settings{.file = request.files.front(),
                                   .controls = request.arguments.get<std::filesystem::path>("--controls"),
                                   .keyframe = request.arguments.get<std::string>("--keyframe"),
                                   .worlds = request.arguments.find<int>("--worlds")};
    for (const std::string& assignment : request.assignments) settings.set(assignment);
    const auto scene = std::make_shared<engine::RobotScene>(settings, device.info());
    scene_ = scene;
    auto robots = std::make_unique<InteractiveRobots>(scene_, settings, device);
    notes = robots->warnings();
    const physics::WorldOptions options = robots->runtime_settings().options;
    setup_ = {options.count,
              0,
              options.solver.mode,
              options.solver.sweeps > 0 ? options.solver.sweeps : physics::default_sweeps(scene->model),
              options.max_contacts,
              options.solver.comfree_stiffness,
              options.solver.comfree_damping};
    return robots;
}

std::unique_ptr<engine::Timeline> RobotContent::replay(const Request& request, Device& device) {
    for (const char* option : {"--controls", "--keyframe"})
        request.arguments.refuse(option, request.files.front().string());
    auto run = std::make_unique<engine::RobotReplay>(request.files.front(),
                                                     request.files.size() > 1 ? request.files.back() : "", device);
    scene_ = run->scene();
    recorded_worlds_ = run->recorded_worlds();
    setup_.worlds = std::min(request.arguments.get("--worlds", 1), recorded_worlds_);
    if (setup_.worlds > 1) run->show(0, setup_.worlds);
    notes = run->notes();
    has_contacts_ = run->has("contacts");
    using enum Channel::Kind;
    for (const auto& [series, wanted] :
         {std::pair("sensordata", sensor), {"qpos", qpos}, {"ctrl", ctrl}, {"cost", cost}, {"planning", planning}}) {
        if (!run->has(series)) unrecorded_.insert(wanted);
    }
    return run;
}

const char* RobotContent::option_for_dropped(const std::filesystem::path& path) const {
    return is_live() && !scene_->task && has_ending(path, ".csv") ? "--controls" : nullptr;
}

int RobotContent::max_worlds() const {
    return !is_live() ? recorded_worlds_ : scene_->task ? 1 : std::max(max_live_worlds, setup_.worlds);
}

void RobotContent::serialise(Settings& settings) {
    settings.within("worlds", setup_.worlds, 1, max_worlds());
    settings.one_of("camera", camera_, cameras_);
    settings("track", tracks_);
    if (tracks_) settings.numbers("tracked_at", {followed_.data(), 3});
    settings("shadows", style_.shadows);
    settings("reflections", style_.reflections);
    settings("splats", style_.splats);
    settings("normals", style_.normals);
    if (splats_) splats_->serialise(settings);
    for (int group = 0; group < geom_groups; ++group) {
        bool shown = std::ranges::count(style_.groups, group) > 0;
        const bool was_shown = shown;
        settings(fmt::format("group.{}", group), shown);
        if (shown != was_shown) shown ? style_.groups.push_back(group) : void(std::erase(style_.groups, group));
    }
    settings("contact_points", shows_points_);
    settings("contact_forces", shows_forces_);
    settings("plotted", plotted_);
    if (!is_live()) return settings.within("first_world", setup_.first_world, 0, recorded_worlds_ - setup_.worlds);

    settings.one_of("contact", setup_.mode, contact_modes);
    int sweeps = setup_.mode == kernel::MODE_MUJOCO ? 0 : setup_.sweeps;
    settings("sweeps", sweeps);
    if (sweeps > 0) setup_.sweeps = sweeps;
    if (sweeps > 0 && setup_.mode == kernel::MODE_MUJOCO) setup_.mode = kernel::MODE_ANCHORED;
    settings("max_contacts", setup_.max_contacts);
    settings("comfree_stiffness", setup_.stiffness);
    settings("comfree_damping", setup_.damping);
    settings("friction", setup_.friction);
    settings("gravity", setup_.gravity);
    settings("noise", setup_.noise);
    task_ ? task_->serialise(settings) : settings.one_of("keyframe", keyframe_, keyframes_);
}

void RobotContent::frame(Navigator& navigator, const engine::Snapshot* snapshot, bool first) {
    constexpr float elevation = 0.35f, aside = 0.5f;      // rad
    constexpr float room = 1.4f, seen_slantwise = 0.75f;  // radii
    constexpr float max_framed_worlds = 100;              // more would be too small to see
    const RobotSnapshot& robots = as_robots(snapshot);
    if (first) {
        const float azimuth = scene_->arrays()["vis.global.azimuth"].real() * std::numbers::pi_v<float> / 180 + aside;
        navigator.face({std::cos(azimuth), std::sin(azimuth), -std::tan(elevation)});
    } else {
        camera_ = 0;
    }
    std::optional<engine::BodyId> subject = picker_->selected();
    if (first && robots.worlds == 1 && scene_->is_mobile()) subject = {0, scene_->main_body()};
    engine::BoundingSphere sphere =
        subject ? scene_->bounding_sphere(robots, *subject) : scene_->bounding_sphere(robots);
    if (task_ && !subject) sphere = task_->with_goals(sphere, robots);
    const float framed_fraction = std::sqrt(std::min(max_framed_worlds / float(robots.worlds), 1.0f));
    navigator.frame(sphere.centre, (subject             ? room
                                    : robots.worlds > 1 ? seen_slantwise * framed_fraction
                                                        : 1) *
                                       sphere.radius);
    framed_worlds_ = robots.worlds;
}

void RobotContent::send_changes() {
    if (std::exchange(sent_keyframe_, keyframe_) != keyframe_) {
        player->change<InteractiveRobots>([name = keyframe_ > 0 ? keyframes_[keyframe_] : ""](
                                              InteractiveRobots& robots) { robots.start_from(name); });
    }
    if (task_) task_->send_changes();
    if (const bool shown = shows_points_ || shows_forces_; is_live() && std::exchange(sent_contacts_, shown) != shown)
        player->change<InteractiveRobots>([shown](InteractiveRobots& robots) { robots.records_contacts = shown; });
    if (std::exchange(sent_, setup_) == setup_) return;
    if (!is_live()) {
        return player->change<engine::RobotReplay>(
            [to = setup_](engine::RobotReplay& run) { run.show(to.first_world, to.worlds); }, "worlds");
    }
    const engine::RuntimeSettings runtime_settings{
        {.count = setup_.worlds,
         .max_contacts = setup_.max_contacts,
         .solver = {.mode = setup_.mode,
                    .sweeps = setup_.mode == kernel::MODE_MUJOCO ? 0 : setup_.sweeps,
                    .comfree_stiffness = setup_.stiffness,
                    .comfree_damping = setup_.damping}},
        setup_.friction,
        setup_.gravity,
        setup_.noise};
    player->change<InteractiveRobots>([runtime_settings](InteractiveRobots& robots) { robots.apply(runtime_settings); },
                                      "tuning");
}

// The camera tracks the robot only horizontally, or each footfall would shake the picture.
Vector3f RobotContent::ground_place(const RobotSnapshot& snapshot) const {
    return snapshot.pose({0, scene_->main_body()}).translation().cwiseProduct(Vector3f(1, 1, 0));
}

void RobotContent::track(Navigator& navigator, const RobotSnapshot& snapshot) {
    const std::optional<engine::BodyId> body = picker_->selected();
    const Vector3f ground = ground_place(snapshot), place = body ? snapshot.pose(*body).translation() : ground;
    if (tracks_ && !picker_->is_pulling()) {
        if (!body) navigator.carry(ground - followed_);
        if (body && tracked_ && tracked_->first == *body) navigator.carry(place - tracked_->second);
    }
    followed_ = ground;
    tracked_.emplace(body.value_or(engine::BodyId()), place);
}

void RobotContent::update(Navigator& navigator, const engine::Playback& playback, const Input& keys) {
    const RobotSnapshot& snapshot = as_robots(playback.snapshot.get());
    const int count = int(cameras_.size());
    if (keys.typed(']') || keys.typed('[')) camera_ = (camera_ + (keys.typed(']') ? 1 : count - 1)) % count;
    if (keys.pressed(GLFW_KEY_T)) tracks_ = !tracks_;
    if (keys.pressed(GLFW_KEY_C)) shows_points_ = shows_forces_ = !shows_forces_;
    if (keys.pressed(GLFW_KEY_ESCAPE)) picker_->deselect();
    picker_->playing = playback.playing;
    if (reframes_ && snapshot.worlds != framed_worlds_) {
        picker_->deselect();
        frame(navigator, &snapshot, false);
    }
    track(navigator, snapshot);
    send_changes();
}

void RobotContent::camera_moved(Navigator& navigator, const Camera& shown) {
    if (std::exchange(camera_, 0) == 0) return;
    navigator.adopt(shown, (navigator.wanted.target - shown.position).norm() + shown.near);
    navigator.arrive();
}

RenderJob RobotContent::render_job(const SnapshotPtr& snapshot, const Navigator& /*navigator*/) {
    const auto draw = [own = std::static_pointer_cast<engine::RobotRenderer>(renderer), snapshot, look = style_,
                       named = camera_ > 0 ? cameras_[camera_] : "",
                       placements = splats_ ? splats_->placements() : std::vector<Placement>()](const Camera& camera,
                                                                                                bool smooth) {
        own->placements = placements;
        return own->draw(as_robots(snapshot.get()), look, camera, named, smooth);
    };
    return {.draw = draw, .can_smooth = true};
}

PlotJob RobotContent::plots(const SnapshotPtr& snapshot) {
    std::vector<std::pair<int, Channel>> chosen;
    for (int i = 0; i < std::ssize(channels_) && !plotted_.empty(); ++i) {
        if (std::ranges::count(plotted_, key_of(channels_[i])) > 0) chosen.emplace_back(i, channels_[i]);
    }
    if (chosen.empty()) return {};
    return [snapshot, chosen] { return engine::channel_plots(as_robots(snapshot.get()), chosen); };
}

void RobotContent::draw_contacts(const Viewport& viewport, const RobotSnapshot& snapshot) const {
    const physics::ModelArrays& m = scene_->arrays();
    const float weight = 9.81f * m["body_subtreemass"].real(0),
                size = scene_->bounding_sphere(snapshot, {0, scene_->main_body()}).radius;
    for (const kernel::ContactReport& contact : snapshot.contacts) {
        const Vector3f at = physics::to_eigen(contact.position).cast<float>();
        // The force is drawn as it acts on the body that can move.
        const float sign = scene_->can_move(m["geom_bodyid"].integer(int(contact.second_geom))) ? 1 : -1;
        const Vector3f force = sign * physics::to_eigen(contact.force).cast<float>();
        if (shows_forces_) viewport.arrow(at, at + 2 * force_scale_ * size / weight * force, ui::amber);
        if (shows_points_) viewport.dot(at, ui::red, 3);
    }
}

void RobotContent::overlay(Viewport& viewport, const engine::Snapshot* shown) {
    const RobotSnapshot& snapshot = as_robots(shown);
    if (shows_points_ || shows_forces_) draw_contacts(viewport, snapshot);
    if (task_) task_->overlay(viewport, snapshot);
    if (splats_) splats_->overlay(viewport, snapshot);
    if (!splats_ || !splats_->takes_clicks()) picker_->overlay(viewport, snapshot);
}

void RobotContent::report(Json& json, const Viewport& viewport, const engine::Snapshot* shown) const {
    const RobotSnapshot& snapshot = as_robots(shown);
    json.update({{"worlds", snapshot.worlds},
                 {"qpos", snapshot.qpos},
                 {"ctrl", snapshot.ctrl},
                 {"contacts", snapshot.contacts.size()},
                 {"selected", picker_->selected() ? scene_->model.body_names[picker_->selected()->body] : ""},
                 {"sampled_paths", snapshot.planner_paths ? snapshot.planner_paths->samples : 0}});
    for (int body = 1; body < scene_->bodies(); ++body) {
        const std::optional<ImVec2> at = viewport.project(snapshot.pose({0, body}).translation());
        if (at) json["places"]["body " + scene_->model.body_names[body]] = {at->x, at->y, at->x, at->y};
    }
}

}  // namespace trine::viewer
