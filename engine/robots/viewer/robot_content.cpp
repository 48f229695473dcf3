#include "engine/robots/viewer/robot_content.h"

#include <numbers>

#include "engine/input/file_kind.h"
#include "engine/robots/live/robot_plots.h"
#include "engine/robots/live/robot_replay.h"
#include "physics/eigen.h"

namespace trine::viewer {
namespace {

using Eigen::Vector3f;
using engine::Channel, engine::LiveRobots, engine::RobotMoment;

constexpr const char *free_camera = "Free", *no_keyframe = "As modelled";

const RobotMoment& as_robots(const engine::Moment* moment) { return dynamic_cast<const RobotMoment&>(*moment); }

/// A task's costs; or else the first sensor.
std::vector<std::string> usually_plotted(std::span<const Channel> channels, const std::set<Channel::Kind>& lacks) {
    constexpr std::size_t most_of_a_sensor = 4;
    std::vector<std::string> keys;
    for (const Channel& channel : channels) {
        if (channel.kind >= Channel::Kind::cost && !lacks.contains(channel.kind)) keys.push_back(key_of(channel));
    }
    if (!keys.empty() || lacks.contains(Channel::Kind::sensor)) return keys;
    const auto sensor_of = [](const Channel& channel) {
        return channel.name.substr(0, channel.name.find_last_of(".["));
    };
    for (const Channel& channel : channels.first(std::min(channels.size(), most_of_a_sensor))) {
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

std::unique_ptr<Content> open_robots(const Opening& opening) { return std::make_unique<Robots>(opening); }

Robots::Robots(const Opening& opening) : cameras_{free_camera}, keyframes_{no_keyframe} {
    const Request& request = opening.request;
    const std::shared_ptr<Device> device = opening.open_device();
    std::unique_ptr<engine::Live> live = engine::kind_of(request.files.front()) == engine::FileKind::robot_run
                                             ? replay(request, *device)
                                             : simulate(request, *device);
    kind = !is_live() ? "robot run" : scene_->task ? "task" : "robots";
    opening.progress.phase = "Preparing";
    player = std::make_unique<engine::Player>(std::move(live), opening.changed);
    stage = std::make_shared<engine::RobotStage>(scene_, *opening.open_device());

    std::ranges::copy(scene_->scene.notes, back_inserter(notes));
    std::ranges::copy(engine::cameras_of(*scene_), back_inserter(cameras_));
    for (const physics::Keyframe& keyframe : scene_->model.keyframes) {
        if (keyframe.name == scene_->scene.keyframe) keyframe_ = sent_keyframe_ = int(keyframes_.size());
        keyframes_.push_back(keyframe.name);
    }
    const Look& given = scene_->scene.scenery.look;
    look_ = {given.groups, given.shadows, given.reflections};
    channels_ = scene_->channels();
    plotted_ = usually_plotted(channels_, lacks_);
    hand_.emplace(*scene_, is_live() ? player.get() : nullptr);
    if (scene_->task && is_live()) task_.emplace(*scene_, *player);
    // What a planner walks, or a run records, soon leaves the picture.
    tracks_ = scene_->roams() && (scene_->task || !is_live() || !request.controls.empty());
    followed_ = ground_place(as_robots(player->playback().moment.get()));
    sent_ = setup_;
}

std::unique_ptr<engine::Live> Robots::simulate(const Request& request, Device& device) {
    engine::RobotSettings settings{.file = request.files.front(),
                                   .controls = request.controls,
                                   .keyframe = request.keyframe,
                                   .worlds = request.worlds};
    for (const std::string& assignment : request.assignments) settings.set(assignment);
    const auto scene = std::make_shared<engine::RobotScene>(settings, device.info());
    scene_ = scene;
    auto robots = std::make_unique<LiveRobots>(scene_, settings, device);
    const physics::WorldOptions options = robots->tuning().options;
    setup_ = {options.count,
              0,
              options.solver.mode,
              options.solver.sweeps,
              options.max_contacts,
              options.solver.comfree_stiffness,
              options.solver.comfree_damping};
    return robots;
}

std::unique_ptr<engine::Live> Robots::replay(const Request& request, Device& device) {
    auto run = std::make_unique<engine::RobotReplay>(request.files.front(),
                                                     request.files.size() > 1 ? request.files.back() : "", device);
    scene_ = run->scene();
    recorded_worlds_ = run->recorded_worlds();
    setup_.worlds = std::min(request.worlds.value_or(1), recorded_worlds_);
    if (setup_.worlds > 1) run->show(0, setup_.worlds);
    notes = run->notes();
    if (request.files.size() == 1) other_files = {run->source()};
    has_contacts_ = run->has("contacts");
    using enum Channel::Kind;
    for (const auto& [series, wanted] :
         {std::pair("sensordata", sensor), {"qpos", qpos}, {"ctrl", ctrl}, {"cost", cost}, {"planning", planning}}) {
        if (!run->has(series)) lacks_.insert(wanted);
    }
    return run;
}

int Robots::most_worlds() const {
    return !is_live() ? recorded_worlds_ : scene_->task ? 1 : std::max(most_live_worlds, setup_.worlds);
}

void Robots::list(Settings& settings) {
    settings.within("worlds", setup_.worlds, 1, most_worlds());
    settings.one_of("camera", camera_, cameras_);
    settings("track", tracks_);
    if (tracks_) settings.numbers("tracked_at", {followed_.data(), 3});
    settings("shadows", look_.shadows);
    settings("reflections", look_.reflections);
    settings("splats", look_.splats);
    for (int group = 0; group < geom_groups; ++group) {
        bool shown = std::ranges::count(look_.groups, group) > 0;
        const bool was_shown = shown;
        settings(fmt::format("group.{}", group), shown);
        if (shown != was_shown) shown ? look_.groups.push_back(group) : void(std::erase(look_.groups, group));
    }
    settings("contact_points", shows_points_);
    settings("contact_forces", shows_forces_);
    settings("plotted", plotted_);
    if (!is_live()) return settings.within("first_world", setup_.first_world, 0, recorded_worlds_ - setup_.worlds);

    settings.one_of("contact", setup_.mode, contact_modes);
    settings("sweeps", setup_.sweeps);
    settings("max_contacts", setup_.max_contacts);
    settings("comfree_stiffness", setup_.stiffness);
    settings("comfree_damping", setup_.damping);
    settings("friction", setup_.friction);
    settings("gravity", setup_.gravity);
    settings("noise", setup_.noise);
    task_ ? task_->list(settings) : settings.one_of("keyframe", keyframe_, keyframes_);
}

void Robots::frame(Navigator& navigator, const engine::Moment* moment, bool first) {
    constexpr float elevation = 0.35f, aside = 0.5f;      // rad
    constexpr float room = 1.4f, seen_slantwise = 0.75f;  // radii
    constexpr float most_framed_worlds = 100;             // more would be specks
    const RobotMoment& robots = as_robots(moment);
    if (first) {
        const float azimuth = scene_->arrays()["vis.global.azimuth"].real() * std::numbers::pi_v<float> / 180 + aside;
        navigator.face({std::cos(azimuth), std::sin(azimuth), -std::tan(elevation)});
    } else {
        camera_ = 0;
    }
    std::optional<engine::BodyId> subject = hand_->selected();
    if (first && robots.worlds == 1 && scene_->roams()) subject = {0, scene_->main_body()};
    engine::Ball ball = subject ? scene_->ball_around(robots, *subject) : scene_->ball_around(robots);
    if (task_ && !subject) ball = task_->with_goals(ball, robots);
    const float crowd_share = std::sqrt(std::min(most_framed_worlds / float(robots.worlds), 1.0f));
    navigator.frame(ball.centre, (subject ? room : robots.worlds > 1 ? seen_slantwise * crowd_share : 1) * ball.radius);
    framed_worlds_ = robots.worlds;
}

void Robots::send_changes() {
    if (std::exchange(sent_keyframe_, keyframe_) != keyframe_) {
        player->change<LiveRobots>(
            [name = keyframe_ > 0 ? keyframes_[keyframe_] : ""](LiveRobots& robots) { robots.start_from(name); });
    }
    if (task_) task_->send_changes();
    if (const bool shown = shows_points_ || shows_forces_; is_live() && std::exchange(sent_contacts_, shown) != shown)
        player->change<LiveRobots>([shown](LiveRobots& robots) { robots.records_contacts = shown; });
    if (std::exchange(sent_, setup_) == setup_) return;
    if (!is_live()) {
        return player->change<engine::RobotReplay>(
            [to = setup_](engine::RobotReplay& run) { run.show(to.first_world, to.worlds); }, "worlds");
    }
    const engine::Tuning tuning{{.count = setup_.worlds,
                                 .max_contacts = setup_.max_contacts,
                                 .solver = {.mode = setup_.mode,
                                            .sweeps = setup_.sweeps,
                                            .comfree_stiffness = setup_.stiffness,
                                            .comfree_damping = setup_.damping}},
                                setup_.friction,
                                setup_.gravity,
                                setup_.noise};
    player->change<LiveRobots>([tuning](LiveRobots& robots) { robots.tune(tuning); }, "tuning");
}

// The camera follows it only across the ground, or each footfall would shake the picture.
Vector3f Robots::ground_place(const RobotMoment& moment) const {
    return moment.pose({0, scene_->main_body()}).translation().cwiseProduct(Vector3f(1, 1, 0));
}

void Robots::track(Navigator& navigator, const RobotMoment& moment) {
    const std::optional<engine::BodyId> body = hand_->selected();
    const Vector3f ground = ground_place(moment), place = body ? moment.pose(*body).translation() : ground;
    if (tracks_ && !hand_->is_pulling()) {
        if (!body) navigator.carry(ground - followed_);
        if (body && tracked_ && tracked_->first == *body) navigator.carry(place - tracked_->second);
    }
    followed_ = ground;
    tracked_.emplace(body.value_or(engine::BodyId()), place);
}

void Robots::update(Navigator& navigator, const engine::Playback& playback, const Input& keys) {
    const RobotMoment& moment = as_robots(playback.moment.get());
    const int count = int(cameras_.size());
    if (keys.typed(']') || keys.typed('[')) camera_ = (camera_ + (keys.typed(']') ? 1 : count - 1)) % count;
    if (keys.pressed(GLFW_KEY_T)) tracks_ = !tracks_;
    if (keys.pressed(GLFW_KEY_C)) shows_points_ = shows_forces_ = !shows_forces_;
    if (keys.pressed(GLFW_KEY_ESCAPE)) hand_->deselect();
    hand_->playing = playback.playing;
    if (reframes_ && moment.worlds != framed_worlds_) {
        hand_->deselect();
        frame(navigator, &moment, false);
    }
    track(navigator, moment);
    send_changes();
}

void Robots::camera_moved(Navigator& navigator, const Camera& shown) {
    if (std::exchange(camera_, 0) == 0) return;
    navigator.adopt(shown, (navigator.wanted.target - shown.position).norm() + shown.near);
    navigator.arrive();
}

Shot Robots::shot(const MomentPtr& moment, const Navigator& /*navigator*/) {
    const auto draw = [own = std::static_pointer_cast<engine::RobotStage>(stage), moment, look = look_,
                       named = camera_ > 0 ? cameras_[camera_] : ""](const Camera& camera, bool smooth) {
        return own->draw(as_robots(moment.get()), look, camera, named, smooth);
    };
    return {.draw = draw, .can_smooth = true};
}

PlotJob Robots::plots(const MomentPtr& moment) {
    std::vector<std::pair<int, Channel>> chosen;
    for (int i = 0; i < std::ssize(channels_) && !plotted_.empty(); ++i) {
        if (std::ranges::count(plotted_, key_of(channels_[i])) > 0) chosen.emplace_back(i, channels_[i]);
    }
    if (chosen.empty()) return {};
    return [moment, chosen] { return engine::channel_plots(as_robots(moment.get()), chosen); };
}

void Robots::draw_contacts(const Viewport& viewport, const RobotMoment& moment) const {
    const physics::ModelArrays& m = scene_->arrays();
    const float weight = 9.81f * m["body_subtreemass"].real(0),
                size = scene_->ball_around(moment, {0, scene_->main_body()}).radius;
    for (const kernel::ContactReport& contact : moment.contacts) {
        const Vector3f at = physics::to_eigen(contact.position).cast<float>();
        // It is shown on the body that can move.
        const float sign = scene_->can_move(m["geom_bodyid"].integer(int(contact.second_geom))) ? 1 : -1;
        const Vector3f force = sign * physics::to_eigen(contact.force).cast<float>();
        if (shows_forces_) viewport.arrow(at, at + 2 * force_scale_ * size / weight * force, ui::amber);
        if (shows_points_) viewport.dot(at, ui::red, 3);
    }
}

void Robots::overlay(Viewport& viewport, const engine::Moment* shown) {
    const RobotMoment& moment = as_robots(shown);
    if (shows_points_ || shows_forces_) draw_contacts(viewport, moment);
    if (task_) task_->overlay(viewport, moment);
    hand_->overlay(viewport, moment);
}

void Robots::report(Json& json, const Viewport& viewport, const engine::Moment* shown) const {
    const RobotMoment& moment = as_robots(shown);
    json.update({{"worlds", moment.worlds},
                 {"qpos", moment.qpos},
                 {"ctrl", moment.ctrl},
                 {"contacts", moment.contacts.size()},
                 {"selected", hand_->selected() ? scene_->model.body_names[hand_->selected()->body] : ""},
                 {"sampled_paths", moment.forecasts ? moment.forecasts->samples : 0}});
    for (int body = 1; body < scene_->bodies(); ++body) {
        const std::optional<ImVec2> at = viewport.project(moment.pose({0, body}).translation());
        if (at) json["places"]["body " + scene_->model.body_names[body]] = {at->x, at->y, at->x, at->y};
    }
}

}  // namespace trine::viewer
