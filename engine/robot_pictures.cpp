#include "engine/robot_pictures.h"

#include <chrono>

#include "engine/scene/scene_file.h"
#include "physics/api/compiled_model.h"
#include "physics/eigen.h"
#include "splatting/cameras/orbit.h"
#include "splatting/formats/recognise.h"
#include "trine/task.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;
using physics::ModelArrays;

constexpr int usual_samples = 4;
constexpr double room_to_move = 2;  // times the size of a geom that a run's camera follows

std::optional<Replay> replay_of(const PictureSettings& settings, const RobotPictureOptions& options) {
    const bool run = is_run(settings.subjects.front());
    if (settings.subjects.size() > (run ? 2 : 1))
        throw input_error("only splat files are drawn together; a .toml scene joins a model and splats");
    if (!run && options.world) throw input_error("--world applies only to a run");
    if (!run) return std::nullopt;
    if (settings.cameras || !options.keyframe.empty())
        throw input_error("--cameras and --keyframe do not apply to a run");
    return Replay(settings.subjects.front(), options.world.value_or(0));
}

/// The geoms that are drawn, by the root of their tree. Those of the world itself count only if there are no others.
std::map<int, std::vector<int>> geoms_by_root(const ModelArrays& m, const Look& look) {
    std::map<int, std::vector<int>> trees;
    for (const int geom : visible_geoms(m, look))
        trees[m["body_rootid"].integer(m["geom_bodyid"].integer(geom))].push_back(geom);
    if (trees.size() > 1) trees.erase(0);
    return trees;
}

/// It keeps its field of view: a model's camera from top to bottom, as in MuJoCo, and others from left to right.
void resize(std::variant<ModelCamera, BodyCamera>& shot, const PictureSettings& settings) {
    const int width = settings.resolution.width, height = settings.resolution.height;
    if (auto* named = std::get_if<ModelCamera>(&shot)) {
        named->near = settings.near.value_or(named->near);
        if (width != 0) std::tie(named->width, named->height) = std::tie(width, height);
        return;
    }
    Camera& lens = std::get<BodyCamera>(shot).camera;
    lens.near = settings.near.value_or(lens.near);
    if (width == 0) return;
    const float scale = float(width) / float(lens.width);
    lens.cy = scale * (lens.cy - float(lens.height) / 2) + float(height) / 2;
    for (float* length : {&lens.fx, &lens.fy, &lens.cx}) *length *= scale;
    std::tie(lens.width, lens.height) = std::tie(width, height);
}

}  // namespace

bool shows_robots(const fs::path& path) {
    const auto ends_with = [&](std::string_view ending) { return splatting::has_ending(path, ending); };
    return is_run(path) || std::ranges::any_of(std::array{".xml", ".mjcf", ".urdf", ".mjb", ".toml"}, ends_with);
}

RobotPictures::RobotPictures(PictureSettings settings, const RobotPictureOptions& options)
    : settings_(checked(std::move(settings))),
      replay_(replay_of(settings_, options)),
      scene_(open(options)),
      model_(detail::CompiledModel::of(scene_.model).arrays),
      queue_(open_queue(settings_.device)) {
    Look& look = scene_.scenery.look;
    look.samples = options.samples.value_or(std::max(look.samples, usual_samples));
    if (settings_.background) look.background = settings_.background;
    if (settings_.files.alpha && !look.background) look.background = Eigen::Vector3f::Zero();
    start();

    shots_ = choose_shots(options);
    for (Shot& shot : shots_) {
        resize(shot, settings_);
        lenses_.push_back(rig(model_, shot).lens);
    }
    if (replay_) {
        const VideoSettings& video = settings_.files.video;
        frames_ = replay_->choose(settings_.frames, video.file.empty() ? std::nullopt : std::optional(video.fps));
        lenses_.resize(frames_.size(), Camera(lenses_.front()));
        for (std::size_t i = 0; i < frames_.size(); ++i) lenses_[i].name = fmt::format("frame_{:06}", i);
    }
    scene_.scenery.cameras = {shots_.front()};
    renderer_ = std::make_unique<RobotCameras>(model_, *world_, scene_.scenery);
    scene_.scenery.splats.clear();  // the device has them
}

Scene RobotPictures::open(const RobotPictureOptions& options) {
    const bool own_source = replay_ && settings_.subjects.size() == 1;
    const fs::path file = own_source ? replay_->source() : settings_.subjects.back();
    if (is_task(file)) {
        const Task task = load_task(file, own_source ? replay_->task_overrides() : std::vector<std::string>());
        start_ = task.start;
        return {task.model, options.keyframe};
    }
    Scene scene = open_scene(file);
    if (replay_) scene.keyframe = replay_->keyframe();
    if (!options.keyframe.empty()) scene.keyframe = options.keyframe;
    return scene;
}

void RobotPictures::start() {
    const physics::Model& tables = detail::CompiledModel::of(scene_.model).tables;
    const Inputs inputs = replay_ ? replay_->inputs(tables, scene_.notes) : Inputs();
    world_ = std::make_unique<physics::Worlds>(tables, *queue_, physics::WorldOptions(), inputs.parameters);
    world_->restore(scene_.keyframe.empty() ? start_ : scene_.model.keyframe(scene_.keyframe));
    for (const auto& [field, values] : inputs.fields) world_->write(field, values);
}

std::vector<RobotPictures::Shot> RobotPictures::choose_shots(const RobotPictureOptions& options) {
    std::vector<Shot> shots = scene_.scenery.cameras;
    if (settings_.cameras) {
        CameraFile file = load_cameras(*settings_.cameras, settings_.resolution);
        std::ranges::move(file.notes, std::back_inserter(scene_.notes));
        source_ = file.format;
        shots.clear();
        for (const Camera& camera : file.cameras) shots.emplace_back(BodyCamera{camera});
        return shots;
    }
    if (!options.camera.empty()) {
        std::erase_if(shots, [&](const Shot& shot) { return rig(model_, shot).lens.name != options.camera; });
        if (shots.empty()) shots.emplace_back(ModelCamera{options.camera});
    } else if (shots.empty() || options.orbits ||
               (!replay_ && (settings_.frames || !settings_.files.video.file.empty()))) {
        return orbit_shots();
    }
    if (replay_) shots.resize(1);
    source_ =
        shots.size() == 1 ? fmt::format("the camera '{}'", rig(model_, shots[0]).lens.name) : "the scene's cameras";
    return shots;
}

/// For a run, the first of them. It follows the tree that has most of the geoms, if there is one.
std::vector<RobotPictures::Shot> RobotPictures::orbit_shots() {
    constexpr double mujoco_azimuth_along_y = 90;
    world_->sense();
    const std::vector<float> xpos = world_->read(Field::xpos), xquat = world_->read(Field::xquat);
    const auto position_of = [&](int body) { return Eigen::Vector3f(&xpos[3 * body]); };

    std::vector<int> geoms;
    int followed = 0;
    const std::map<int, std::vector<int>> trees = geoms_by_root(model_, scene_.scenery.look);
    for (const auto& tree : trees) geoms.insert(geoms.end(), tree.second.begin(), tree.second.end());
    for (const auto& [root, own] : trees) {
        if (replay_ && 2 * own.size() > geoms.size() && model_["body_dofnum"](root) > 0) followed = root;
    }
    if (followed != 0) geoms = trees.at(followed);

    splatting::Subject subject;
    for (const int geom : geoms) {
        const int body = model_["geom_bodyid"].integer(geom);
        const Eigen::Quaterniond turn(xquat[4 * body], xquat[4 * body + 1], xquat[4 * body + 2], xquat[4 * body + 3]);
        subject.push_back({position_of(body).cast<double>() + turn * physics::to_eigen(model_["geom_pos"].vector(geom)),
                           model_["geom_rbound"](geom) * (replay_ ? room_to_move : 1), 1});
    }
    OrbitOptions options = settings_.orbit;
    if (replay_) options.frames = 1;
    const splatting::Orbit path =
        splatting::orbit_around(std::move(subject), options, model_["vis.global.azimuth"]() - mujoco_azimuth_along_y);
    source_ = fmt::format("{} distance {:.3g}", replay_ ? "the" : "an orbit at", path.distance);

    std::vector<Shot> shots;
    for (Camera camera : path.cameras) {
        camera.position -= position_of(followed);
        shots.emplace_back(BodyCamera{camera, model_.label("body", followed), false});
    }
    return shots;
}

DeviceChoice RobotPictures::device() const { return detail::choice_of(queue_->device(), settings_.device); }

void RobotPictures::draw(std::size_t index, const Replay::Pose& pose, Picture& picture) {
    if (!replay_) renderer_->replace(0, shots_[index]);
    if (!pose.qpos.empty()) world_->write(Field::qpos, pose.qpos);
    pose.xpos.empty() ? renderer_->render() : renderer_->render(pose.xpos, pose.xquat);

    bytes_.resize(picture.rgba.size());
    renderer_->read(0, Image::rgba, std::as_writable_bytes(std::span(bytes_)));
    std::ranges::transform(bytes_, picture.rgba.begin(), [](std::uint8_t byte) { return float(byte) / 255; });
    picture.background = scene_.scenery.look.background.value_or(Eigen::Vector3f::Zero());
    if (!settings_.files.depth) return;
    picture.camera = renderer_->placed(0, 0);
    picture.camera.name = lenses_[index].name;
    picture.depth.resize(picture.rgba.size() / 4);
    picture.segmentation.resize(picture.depth.size());
    renderer_->read(0, Image::depth, std::as_writable_bytes(std::span(picture.depth)));
    renderer_->read(0, Image::segmentation, std::as_writable_bytes(std::span(picture.segmentation)));
}

PictureOutcome RobotPictures::write(const std::function<void(std::size_t)>& progress) {
    const auto began = std::chrono::steady_clock::now();
    PictureWriter writer(settings_.files, lenses_);
    std::size_t done = 0;
    const auto take = [&](const Replay::Pose& pose) {
        writer.write([&](Picture& picture) { draw(done, pose, picture); });
        progress(++done);
    };
    if (replay_) replay_->play(frames_, take);
    while (!replay_ && done < lenses_.size()) take({});
    const std::uintmax_t bytes = writer.finish();
    return {std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count(), bytes};
}

}  // namespace trine::engine
