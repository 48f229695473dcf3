#include "engine/robots/live/robot_renderer.h"

#include <mujoco/mjmodel.h>

#include <bit>

#include "engine/plots/colour.h"

namespace trine::engine {
namespace {

using Shot = std::variant<ModelCamera, BodyCamera>;

constexpr int smooth_samples = 4;

/// At the size of `frame`, with its own field of view from top to bottom.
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

std::vector<std::uint32_t> sequential_palette() {
    std::vector<std::uint32_t> palette(256);
    for (std::size_t i = 0; i < palette.size(); ++i) {
        const plots::Colour colour = plots::colour_of(plots::ColourMap::sequential, double(i) / 255);
        const auto byte = [&](int channel) { return std::uint8_t(std::lround(255 * colour[channel])); };
        palette[i] = std::bit_cast<std::uint32_t>(std::array<std::uint8_t, 4>{byte(0), byte(1), byte(2), 255});
    }
    return palette;
}

}  // namespace

std::optional<Hit> Stage::probe(const Eigen::Vector2f& place) {
    const Eigen::Array2f pixel = place.array() * Eigen::Array2f(latest_.width, latest_.height);
    if (latest_.width == 0 || !(place.array() >= 0 && place.array() < 1).all()) return std::nullopt;
    const auto [depth, segment] = read_pixel(std::size_t(pixel.y()) * latest_.width + std::size_t(pixel.x()));
    if (!(depth > 0)) return std::nullopt;
    const Eigen::Vector3f ray((pixel.x() - latest_.cx) / latest_.fx, (pixel.y() - latest_.cy) / latest_.fy, 1);
    return Hit{latest_.position + depth * (latest_.rotation * ray), segment};
}

void RobotStage::build(const RobotMoment& moment, const RobotLook& look, const Camera& camera) {
    const Scenery& given = scene_->scene.scenery;
    Scenery scenery{{BodyCamera{camera}}, look.splats ? given.splats : std::vector<BodySplats>(), given.look};
    scenery.look.groups = look.groups;
    scenery.look.shadows = look.shadows;
    scenery.look.reflections = look.reflections;
    scenery.look.samples = smooth_samples;
    const PoseSource poses{
        .queue = queue(),
        .copies = moment.worlds,
        .geom_sizes = moment.geom_sizes ? *moment.geom_sizes : std::span<const float>(),
        .find_poses = [this, xpos = moment.xpos, xquat = moment.xquat](auto& positions, auto& rotations) {
            queue().upload(positions, xpos);
            queue().upload(rotations, xquat);
        }};
    latest_ = {};
    cameras_.reset();  // two might not fit
    cameras_ = std::make_unique<RobotCameras>(scene_->arrays(), poses, scenery);
    std::tie(look_, worlds_, geom_sizes_) = std::tie(look, moment.worlds, moment.geom_sizes);
}

Exposure RobotStage::draw(const RobotMoment& moment, const RobotLook& look, const Camera& camera,
                          const std::string& named, bool smooth) {
    if (!cameras_ || look != look_ || moment.worlds != worlds_ || moment.geom_sizes != geom_sizes_)
        build(moment, look, camera);
    cameras_->replace(
        0, named.empty() ? BodyCamera{camera, scene_->model.body_names[0]} : shot_named(*scene_, named, camera));
    cameras_->set_samples(smooth ? smooth_samples : 1);
    cameras_->render(moment.xpos, moment.xquat);
    cameras_->finish();
    latest_ = named.empty() ? camera : cameras_->placed(0, 0);
    return {latest_, cameras_->buffer(0, Image::rgba)};
}

std::pair<float, int> RobotStage::read_pixel(std::size_t index) {
    const auto word = [&](Image image) {
        std::uint32_t bits = 0;
        queue().download({&bits, 1}, cameras_->buffer(0, image), index);
        return bits;
    };
    return {std::bit_cast<float>(word(Image::depth)), std::bit_cast<int>(word(Image::segmentation))};
}

SplatStage::SplatStage(Device& device)
    : Stage(device), rasteriser_(queue()), palette_(queue().upload(sequential_palette())) {}

Exposure SplatStage::draw(const Camera& camera, const SplatLook& look) {
    for (int set = 0; set < rasteriser_.set_count(); ++set) rasteriser_.set(set).crop = look.crop;
    latest_time_ = look.options.time;
    RenderOptions options = look.options;
    options.depth = look.view == SplatLook::View::depth;
    std::optional<splatting::Palette> palette;
    if (look.view == SplatLook::View::overdraw) {
        rasteriser_.render_overdraw(camera, options);
        palette.emplace(splatting::Palette{palette_, Layer::expected_depth, 0.5f, SplatLook::most_overdraw});
    } else {
        rasteriser_.render(camera, options);
        if (options.depth)
            palette.emplace(splatting::Palette{palette_, Layer::median_depth, look.far_depth, look.near_depth});
    }
    rasteriser_.resolve(pixels_, palette);
    rasteriser_.finish();
    return {latest_ = camera, pixels_};
}

std::pair<float, int> SplatStage::read_pixel(std::size_t index) {
    rasteriser_.render(latest_, {.degree = 0, .depth = true, .time = latest_time_});
    return {rasteriser_.read(Layer::median_depth, index), -1};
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
