#include "engine/scene/scene_file.h"

#include "engine/scene/appearance.h"
#include "engine/scene/scene_keys.h"
#include "engine/scene/scene_splats.h"
#include "physics/api/compiled_model.h"
#include "splatting/cameras/lens_model.h"

namespace trine {
namespace {

namespace fs = std::filesystem;
using Eigen::Vector3f;
using engine::body_in, engine::numbers;
using physics::ModelArrays;

constexpr int usual_side = 128;
constexpr float usual_near = 0.01f;

BodyCamera read_own_camera(TableReader& table, const ModelCamera& basics, const ModelArrays& m) {
    const auto position = numbers<3>(table, "position"), target = numbers<3>(table, "target");
    if (!target) throw table.error("target", "is missing: a camera with a position needs a point to look at");
    ViewOptions view{.width = basics.width != 0 ? basics.width : usual_side,
                     .height = basics.height != 0 ? basics.height : usual_side,
                     .up = numbers<3>(table, "up").value_or(Vector3f::UnitZ())};
    table.read("fov", view.fov);
    if (view.fov <= 0 || view.fov >= 180) throw table.error("fov", "must be between 0 and 180 degrees");
    if (view.up.isZero(0)) throw table.error("up", "must not be 0");

    BodyCamera own{
        .camera = table.at("target", [&] { return look_at(position.value_or(Vector3f::Zero()), *target, view); }),
        .body = body_in(table, m)};
    table.read("turns", own.turns);
    own.camera.name = basics.name;
    own.camera.near = basics.near != 0 ? basics.near : usual_near;
    if (const auto k = numbers<4>(table, "intrinsics")) {
        if (table.has("fov")) throw table.error("intrinsics", "and fov say the same thing; give one");
        std::tie(own.camera.fx, own.camera.fy, own.camera.cx, own.camera.cy) = std::tie(k->x(), k->y(), k->z(), k->w());
    }
    table.read("fisheye", own.camera.fisheye);
    if (own.camera.fisheye && !table.has("intrinsics"))
        throw table.error("intrinsics", "is missing: a fisheye needs it");
    std::vector<float> distortion;
    table.read("distortion", distortion);
    table.at("distortion", [&] { splatting::set_distortion(own.camera, distortion); });
    return own;
}

std::variant<ModelCamera, BodyCamera> read_camera(TableReader& all, const std::string& name, const ModelArrays& m) {
    TableReader table = all.table(name);
    ModelCamera basics{name};
    std::vector<int> size;
    table.read("size", size);
    if (table.has("size")) {
        if (size.size() != 2 || std::ranges::min(size) < 1 || std::ranges::max(size) > Camera::longest_side) {
            throw table.error("size", fmt::format("must be a width and a height from 1 to {}, as in [128, 128]",
                                                  Camera::longest_side));
        }
        std::tie(basics.width, basics.height) = std::tie(size[0], size[1]);
    }
    table.read("near", basics.near);
    if (table.has("near") && basics.near <= 0) throw table.error("near", "must be positive");

    std::variant<ModelCamera, BodyCamera> camera = basics;
    if (table.has("position") || table.has("target") || table.has("body")) camera = read_own_camera(table, basics, m);
    table.finish();
    all.at(name, [&] { return engine::rig(m, camera); });
    return camera;
}

Look read_look(TableReader& root, const ModelArrays& m) {
    TableReader table = root.table("look");
    Look look{.background = numbers<3>(table, "background")};
    table.read("groups", look.groups);
    table.read("hidden", look.hidden);
    table.read("shadows", look.shadows);
    table.read("reflections", look.reflections);
    table.read("samples", look.samples);
    table.read("normals", look.normals);
    table.finish();
    root.at("look", [&] { return engine::visible_geoms(m, look); });
    return look;
}

}  // namespace

Scene load_scene(const fs::path& file, const DeviceChoice& device) {
    return engine::read_scene(file, {}, physics::compile_model, device).scene;
}

engine::SceneFile engine::read_scene(const fs::path& file, const std::vector<std::string>& overrides,
                                     const physics::ReadModel& read_model, const DeviceChoice& device) {
    std::string text = read_toml_text(file);
    const toml::table toml = parse_toml(text, file.string(), overrides);
    TableReader root(toml, "");
    if (!root.has("model")) {
        throw root.error("model",
                         "is missing: a scene names its robot's file, and a deck has a [grid] or an [equilibrium]");
    }
    const fs::path model_file = file.parent_path() / root.text("model");
    Scene scene{.model = physics::model_of(root, model_file, read_model),
                .keyframe = root.text("keyframe"),
                .model_file = model_file};
    if (root.has("keyframe")) root.at("keyframe", [&] { return scene.model.keyframe(scene.keyframe); });

    const ModelArrays& m = detail::CompiledModel::of(scene.model).arrays;
    TableReader cameras = root.table("camera"), splats = root.table("splats");
    scene.scenery.look = read_look(root, m);
    root.finish();
    for (const std::string& name : cameras.keys()) scene.scenery.cameras.push_back(read_camera(cameras, name, m));
    read_splats(splats, file.parent_path(), device, scene);
    std::map<std::string, fs::path> splat_files;
    for (const std::string& name : splats.keys())
        splat_files[name] = file.parent_path() / splats.table(name).text("file");
    return {std::move(scene), std::move(text), std::move(splat_files)};
}

}  // namespace trine
