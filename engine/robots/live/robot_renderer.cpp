#include "engine/robots/live/robot_renderer.h"

#include <mujoco/mjmodel.h>

#include <bit>

namespace trine::engine {
namespace {

using Shot = std::variant<ModelCamera, BodyCamera>;

constexpr int smooth_samples = 4;

/// The named camera at the size of `frame`, with its own vertical field of view.
Shot shot_named(const RobotScene& scene, const std::string& name, const Camera& frame) {
    for (const Shot& shot : scene.scene.scenery.cameras) {
        const auto* given = std::get_if<BodyCamera>(&shot);
        if (given == nullptr || given->camera.name != name) continue;
        BodyCamera own = *given;
        Camera& lens = own.camera;
        const float scale = float(frame.height) / float(lens.height);
        lens.cx = scale * (lens.cx - float(lens.width) / 2) + float(frame.width) / 2;
        for (float* length : {&lens.fx, &lens.fy, &lens.cy}) *length *= scale;
        std::tie(lens.width, lens.height) = std::tie(frame.width, frame.height);
        return own;
    }
    return ModelCamera{name, frame.width, frame.height};
}

}  // namespace

void RobotRenderer::build(const RobotSnapshot& snapshot, const RobotStyle& style, const Camera& camera) {
    const Scenery& given = scene_->scene.scenery;
    Scenery scenery{{BodyCamera{camera}}, style.splats ? given.splats : std::vector<BodySplats>(), given.look};
    scenery.look.groups = style.groups;
    scenery.look.shadows = style.shadows;
    scenery.look.reflections = style.reflections;
    scenery.look.normals = style.normals;
    scenery.look.samples = smooth_samples;
    const PoseSource poses{
        .queue = queue(),
        .copies = snapshot.worlds,
        .geom_sizes = snapshot.geom_sizes ? *snapshot.geom_sizes : std::span<const float>(),
        .find_poses = [this, xpos = snapshot.xpos, xquat = snapshot.xquat](auto& positions, auto& rotations) {
            queue().upload(positions, xpos);
            queue().upload(rotations, xquat);
        }};
    latest_ = {};
    cameras_.reset();  // two might not fit
    cameras_ = std::make_unique<RobotCameras>(scene_->arrays(), poses, scenery);
    std::tie(style_, worlds_, geom_sizes_) = std::tie(style, snapshot.worlds, snapshot.geom_sizes);
}

RenderedImage RobotRenderer::draw(const RobotSnapshot& snapshot, const RobotStyle& style, const Camera& camera,
                                  const std::string& named, bool smooth) {
    if (!cameras_ || style != style_ || snapshot.worlds != worlds_ || snapshot.geom_sizes != geom_sizes_)
        build(snapshot, style, camera);
    cameras_->replace(
        0, named.empty() ? BodyCamera{camera, scene_->model.body_names[0]} : shot_named(*scene_, named, camera));
    for (int set = 0; set < std::ssize(placements); ++set)
        cameras_->place(set, scene_->scene.scenery.splats[set], placements[set]);
    cameras_->set_samples(smooth ? smooth_samples : 1);
    cameras_->render(snapshot.xpos, snapshot.xquat);
    cameras_->finish();
    latest_ = named.empty() ? camera : cameras_->placed(0, 0);
    return {latest_, cameras_->buffer(0, Image::rgba)};
}

std::pair<float, int> RobotRenderer::read_pixel(std::size_t index) {
    const auto word = [&](Image image) {
        std::uint32_t bits = 0;
        queue().download({&bits, 1}, cameras_->buffer(0, image), index);
        return bits;
    };
    return {std::bit_cast<float>(word(Image::depth)), std::bit_cast<int>(word(Image::segmentation))};
}

std::vector<std::string> cameras_of(const RobotScene& scene) {
    const physics::ModelArrays& m = scene.arrays();
    std::vector<std::string> names;
    for (const Shot& shot : scene.scene.scenery.cameras) names.push_back(rig(m, shot).lens.name);
    for (int id = 0; id < m.count("ncam"); ++id) {
        const std::string name = m.label("camera", id);
        if (m["cam_projection"].integer(id) == mjPROJ_PERSPECTIVE && std::ranges::count(names, name) == 0)
            names.push_back(name);
    }
    return names;
}

}  // namespace trine::engine
