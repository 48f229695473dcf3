#include "engine/robots/robot_pictures.h"

#include <fmt/ranges.h>
#include "engine/scene/splat_looks.h"

#include "compute/jobs.h"
#include "foundation/stopwatch.h"
#include "physics/api/compiled_model.h"

namespace trine::engine {
namespace {

constexpr int default_samples = 4;
constexpr int framed_poses = 16;  // how many of a run's frames are sampled to place its camera

std::optional<RecordedWorld> replay_of(const PictureSettings& settings, const RobotPictureOptions& options) {
    const bool run = is_run(settings.subjects.front(), robot_format);
    if (settings.subjects.size() > (run ? 2 : 1))
        throw input_error("only splat files are drawn together; a .toml scene joins a model and splats");
    if (!run && options.world) throw input_error("--world applies only to a run");
    if (!run && settings.frames && !settings.camera.empty())
        throw input_error("a camera takes one picture of a model; --frames is for an orbit or a run");
    if (!run) return std::nullopt;
    if (settings.cameras || !options.keyframe.empty())
        throw input_error("--cameras and --keyframe do not apply to a run");
    return RecordedWorld(settings.subjects.front(), options.world.value_or(0));
}

/// Resizing keeps the field of view: the vertical one for a model's camera, as in MuJoCo, and the horizontal one for
/// others.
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

RobotPictures::RobotPictures(PictureSettings settings, const RobotPictureOptions& options)
    : settings_(checked(std::move(settings))),
      replay_(replay_of(settings_, options)),
      scene_(open(options)),
      model_(detail::CompiledModel::of(scene_.model).arrays),
      queue_(open_queue(choice_for(Job::physics, settings_.device))) {
    Look& look = scene_.scenery.look;
    look.samples = options.samples.value_or(std::max(look.samples, default_samples));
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
        naming_ = Naming::sequence;
        lenses_.resize(frames_.size(), Camera(lenses_.front()));
        for (std::size_t i = 0; i < frames_.size(); ++i) lenses_[i].name = fmt::format("frame_{:06}", i);
    }
    scene_.scenery.cameras = {shots_.front()};
    for (BodySplats& set : scene_.scenery.splats) set.looks = looks_in_world(set.looks, options.world.value_or(0));
    renderer_ = std::make_unique<RobotCameras>(model_, *world_, scene_.scenery);
    scene_.scenery.splats.clear();  // frees the host's copy
}

Scene RobotPictures::open(const RobotPictureOptions& options) {
    const bool own_source = replay_ && settings_.subjects.size() == 1;
    RobotFiles source(own_source ? replay_->own_source() : RobotSettings{.file = settings_.subjects.back()},
                      settings_.device);
    if (own_source) replay_->note_changes(source, source.scene.notes);
    Scene scene = std::move(source.scene);
    if (source.task) {
        start_ = source.task->start;
        scene.keyframe = options.keyframe;
        return scene;
    }
    const std::vector<physics::Keyframe>& keyframes = detail::CompiledModel::of(scene.model).tables.keyframes;
    if (replay_ && (own_source || std::ranges::count(keyframes, replay_->keyframe(), &physics::Keyframe::name) > 0)) {
        scene.keyframe = replay_->keyframe();
    }
    if (source.file_type == RobotFile::scene && scene.scenery.cameras.empty()) {
        for (const std::string& name : camera_names(detail::CompiledModel::of(scene.model).arrays, {})) {
            scene.scenery.cameras.emplace_back(ModelCamera{name});
        }
    }
    if (!options.keyframe.empty()) scene.keyframe = options.keyframe;
    return scene;
}

void RobotPictures::start() {
    const physics::Model& tables = detail::CompiledModel::of(scene_.model).tables;
    if (replay_) replay_->fit(tables);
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
        settings_.files.protect_photographs(file);
        shots.clear();
        for (const Camera& camera : file.cameras) shots.emplace_back(BodyCamera{camera});
        return shots;
    }
    if (!settings_.camera.empty()) {
        shots = {shot_named(settings_.camera)};
    } else if (shots.empty() || options.orbits ||
               (!replay_ && (settings_.frames || !settings_.files.video.file.empty()))) {
        return orbit_shots();
    }
    if (replay_) shots.resize(1);
    source_ =
        shots.size() == 1 ? fmt::format("the camera '{}'", rig(model_, shots[0]).lens.name) : "the scene's cameras";
    return shots;
}

RobotPictures::Shot RobotPictures::shot_named(const std::string& name) const {
    for (const Shot& shot : scene_.scenery.cameras) {
        if (rig(model_, shot).lens.name == name) return shot;
    }
    if (scene_.scenery.cameras.empty() || std::ranges::count(camera_names(model_, {}), name) > 0)
        return ModelCamera{name};
    throw input_error("the scene has no camera '{}'; it has {}", name,
                      fmt::join(camera_names(model_, scene_.scenery), ", "));
}

std::vector<BodyPoses> RobotPictures::sample_poses() {
    std::vector<BodyPoses> sampled_poses;
    replay_->play(replay_->choose(framed_poses, {}), [&](const RecordedWorld::Pose& pose) {
        if (pose.qpos.empty()) {
            sampled_poses.push_back({{pose.xpos.begin(), pose.xpos.end()}, {pose.xquat.begin(), pose.xquat.end()}});
        } else {
            world_->write(Field::qpos, pose.qpos);
            sampled_poses.push_back(poses_of(*world_));
        }
    });
    return sampled_poses;
}

std::vector<RobotPictures::Shot> RobotPictures::orbit_shots() {
    const Overview overview = replay_ ? follow(model_, scene_.scenery, sample_poses(), settings_.orbit)
                                      : orbit(model_, scene_.scenery, poses_of(*world_), settings_.orbit);
    naming_ = Naming::sequence;
    source_ = fmt::format("{} at distance {:.3g}", replay_ ? "a camera" : "an orbit", overview.distance);
    return {overview.cameras.begin(), overview.cameras.end()};
}

DeviceChoice RobotPictures::device() const { return choice_of(queue_->device(), settings_.device); }

void RobotPictures::draw(std::size_t index, const RecordedWorld::Pose& pose, Picture& picture) {
    if (!replay_) renderer_->replace(0, shots_[index]);
    const bool repeats = replay_ && index > 0 && frames_[index] == frames_[index - 1];  // a video may repeat a frame
    if (!repeats) {
        if (!pose.qpos.empty()) world_->write(Field::qpos, pose.qpos);
        pose.xpos.empty() ? renderer_->render() : renderer_->render(pose.xpos, pose.xquat);
    }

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
    const Stopwatch watch;
    PictureWriter writer(settings_.files, lenses_, naming_);
    std::size_t done = 0;
    const auto take = [&](const RecordedWorld::Pose& pose) {
        writer.write([&](Picture& picture) { draw(done, pose, picture); });
        progress(++done);
    };
    if (replay_) replay_->play(frames_, take);
    while (!replay_ && done < lenses_.size()) take({});
    PictureOutcome outcome;
    writer.finish(outcome);
    outcome.seconds = watch.seconds();
    return outcome;
}

}  // namespace trine::engine
