// splat/<batch>/<backend>: colour, depth and segmentation of a captured scene, from one camera in each of many worlds.
// cameras/go2[_playbot or _yard]/<worlds>/<backend>: ten steps of each world, and then its camera's images.
// cameras/chase[_playbot]/<worlds>/<backend>: only the images, from behind Go2s that stand on a floor with no mirror.
#include <random>

#include "apps/bench/bin.h"
#include "apps/bench/splat_workload.h"
#include "physics/api/worlds_parts.h"
#include "splatting/arrays.h"
#include "trine/mujoco.h"
#include "trine/scene.h"
#include "trine/splat_files.h"

namespace trine::bench {
namespace {

constexpr std::array<Workload, 4> batches{{{"b256_250k", 1, 1, 1.5f, -1.2f, -0.35f, 128, 128, 110, 256},
                                           {"b256_1m", 2, 2, 1.9f, -1.5f, 0, 128, 128, 110, 256},
                                           {"b64vga_1m", 2, 2, 1.9f, -1.5f, 0, 640, 480, 550, 64},
                                           {"b4096_1m", 2, 2, 1.9f, -1.5f, 0, 128, 128, 110, 4096}}};
constexpr int steps_per_frame = 10, frames_per_episode = 25;

struct Capture {
    const char* name;
    std::array<float, 3> position, degrees;
    float scale;
};
// The yard is placed by `trine align --height 1`, and turned so that the robot faces its fire pit.
constexpr std::array<Capture, 2> captures{{{"playbot", {1, 0, 0}, {-90, 0, 0}, 1.2f},
                                           {"yard", {1.035f, -2.662f, 1.497f}, {-90.81f, 0.13f, 134.87f}, 0.786f}}};

Queue& queue_of(Worlds& worlds) { return *detail::WorldsParts::of(worlds)->queue; }

Worlds open_worlds(const Model& model, int count, Backend backend) {
    Worlds worlds(model, {.count = count, .sensors = false, .simulation = {.device = {.backend = backend}}});
    require_real(queue_of(worlds).device().info());
    return worlds;
}

Model tripod() {
    const std::unique_ptr<mjSpec, decltype(&mj_deleteSpec)> spec(
        mj_parseXMLString(R"(<mujoco><worldbody><body name="tripod" mocap="true"/></worldbody></mujoco>)", nullptr,
                          nullptr, 0),
        mj_deleteSpec);
    return from_mujoco(*MujocoModel(mj_compile(spec.get(), nullptr), mj_deleteModel));
}

class Batch {
public:
    Batch(const Workload& workload, Backend backend) : worlds(open_worlds(tripod(), workload.cameras, backend)) {
        std::vector<float> positions, rotations;
        for (int index = 0; index < workload.cameras; ++index) {
            const Camera camera = camera_of(workload, index);
            const Eigen::Quaternionf q(camera.rotation);
            positions.insert(positions.end(), camera.position.begin(), camera.position.end());
            rotations.insert(rotations.end(), {q.w(), q.x(), q.y(), q.z()});
        }
        worlds.write(Field::mocap_pos, positions);
        worlds.write(Field::mocap_quat, rotations);

        Camera lens = camera_of(workload, 0);
        lens.position.setZero();
        lens.rotation.setIdentity();
        Scenery scenery{.cameras = {BodyCamera{lens, "tripod"}}};
        scenery.splats.push_back({scene_of(workload)});
        cameras_ = std::make_unique<Cameras>(worlds, scenery);
        render();

        const Eigen::Index size = 4 * workload.width * workload.height;
        Eigen::ArrayX<std::uint8_t> bytes(size * workload.cameras);
        cameras_->read_rgba(0, {bytes.data(), std::size_t(bytes.size())});
        psnr = check_picture(bytes.tail(size).cast<float>() / 255, scenery.splats[0].splats,
                             camera_of(workload, workload.cameras - 1), backend, true);
        warm_up(backend, [&] { render(); });
    }

    void render() {
        cameras_->render();
        cameras_->finish();
    }

    Worlds worlds;
    double psnr = 0;  ///< of the last view

private:
    std::unique_ptr<Cameras> cameras_;
};

void render_batches(benchmark::State& state, const Workload& workload, Backend backend) {
    auto& batch = stage_for<Batch>(workload, backend);
    while (state.KeepRunning()) batch.render();
    count_kernel_times(state, queue_of(batch.worlds), 1, [&] { batch.render(); });
    state.counters["psnr"] = batch.psnr;
}

/// A camera on the robot's back looks over its head, at the capture or else at the floor.
Scenery go2_scenery(const Capture* capture) {
    const ViewOptions view{.width = 128, .height = 128, .fov = 70, .up = Eigen::Vector3f::UnitZ()};
    Camera camera = look_at({0, 0, 0.2f}, {1, 0, 0}, view);
    camera.near = 0.01f;
    Scenery scenery{.cameras = {BodyCamera{camera, "base"}}};
    if (!capture) return scenery;
    scenery.look.hidden = {"floor"};
    const auto [x, y, z] = capture->degrees;
    scenery.splats.push_back({load_splats(data_file("splatting/scenes") / capture->name).splats,
                              {.position = Eigen::Vector3f(capture->position.data()),
                               .rotation = splatting::rotation_by_degrees({x, y, z}).cast<float>(),
                               .scale = capture->scale}});
    return scenery;
}

void check_go2_images(Cameras& cameras, int count, int scenery_segment) {
    std::vector<std::int32_t> segments(std::size_t(count) * cameras.camera(0).width * cameras.camera(0).height);
    cameras.read_segmentation(0, segments);
    const auto share = [&](int segment) {
        return double(std::ranges::count(segments, segment)) / double(segments.size());
    };
    if (share(scenery_segment) < 0.1 || share(scenery_segment) + share(-1) > 0.99)
        throw Error("the cameras do not see both the robot and its scene");
}

void run_go2(benchmark::State& state, const Capture* capture, int count, Backend backend) {
    const Model model(data_file("physics/models/unitree_go2/scene_pd.xml"));
    Worlds worlds = open_worlds(model, count, backend);
    Cameras cameras(worlds, go2_scenery(capture));
    const State home = model.keyframe("home");
    detail::WorldsParts::of(worlds)->worlds.set_control_schedule(
        {.starts = {0}, .values = {home.ctrl.begin(), home.ctrl.end()}, .noise = 0.3f});
    const auto episode = [&] {
        worlds.restore(home);
        for (int frame = 0; frame < frames_per_episode; ++frame) {
            worlds.step(steps_per_frame);
            cameras.render();
            cameras.finish();
        }
    };
    warm_up(backend, episode);
    while (state.KeepRunningBatch(frames_per_episode)) episode();
    state.SetItemsProcessed(state.iterations() * count);
    count_kernel_times(state, queue_of(worlds), frames_per_episode, episode);
    check_go2_images(cameras, count, capture ? detail::CompiledModel::of(model).arrays.count("ngeom") : 0);
}

/// PLAYBOT stands upright ahead of the robot. It has no harmonics, which the peer lacks.
Scenery chase_scenery(bool has_splats) {
    const ViewOptions view{.width = 128, .height = 128, .fov = 60, .up = Eigen::Vector3f::UnitZ()};
    Scenery scenery{.cameras = {BodyCamera{look_at({-0.8f, 0, 0.35f}, {0.2f, 0, 0.1f}, view), "base"}},
                    .look = {.reflections = false}};
    if (!has_splats) return scenery;
    Splats splats = load_splats(data_file("splatting/scenes/playbot")).splats;
    for (std::size_t i = 0; i < splats.size(); ++i) splats.harmonics[i] = splats.harmonics[i * splats.coefficients()];
    splats.harmonics.resize(splats.size());
    splats.degree = 0;
    scenery.splats.push_back(
        {splats,
         {.position = {1.2f, 0, 0.05f}, .rotation = splatting::rotation_by_degrees({-90, 0, 0}).cast<float>()}});
    return scenery;
}

void run_chase(benchmark::State& state, bool has_splats, int count, Backend backend) {
    const Model model(data_file("physics/models/unitree_go2/scene_pd.xml"));
    Worlds worlds = open_worlds(model, count, backend);
    Eigen::MatrixXf qpos = model.keyframe("home").qpos.replicate(1, count);
    std::mt19937 random(0);
    for (float& place : qpos.topRows(2).reshaped()) place += std::uniform_real_distribution(-0.3f, 0.3f)(random);
    worlds.write(Field::qpos, {qpos.data(), std::size_t(qpos.size())});
    Cameras cameras(worlds, chase_scenery(has_splats));
    const auto render = [&] {
        cameras.render();
        cameras.finish();
    };
    render();
    warm_up(backend, render);
    while (state.KeepRunning()) render();
    state.SetItemsProcessed(state.iterations() * count);
    count_kernel_times(state, queue_of(worlds), 1, render);
    check_go2_images(cameras, count, 0);
}

}  // namespace

void add_camera_benchmarks() {
    for (const Backend backend : {Backend::cuda, Backend::vulkan, Backend::cpu}) {
        for (const Workload& batch : batches) {
            add(fmt::format("splat/{}/{}", batch.name, name_of(backend)),
                [&batch, backend](benchmark::State& state) { render_batches(state, batch, backend); });
        }
        const int count = backend == Backend::cpu ? 4 : 1024;
        add(fmt::format("cameras/go2/{}/{}", count, name_of(backend)),
            [=](benchmark::State& state) { run_go2(state, nullptr, count, backend); });
        for (const bool has_splats : {false, true}) {
            add(fmt::format("cameras/chase{}/{}/{}", has_splats ? "_playbot" : "", count, name_of(backend)),
                [=](benchmark::State& state) { run_chase(state, has_splats, count, backend); });
        }
        for (const Capture& capture : captures) {
            add(fmt::format("cameras/go2_{}/{}/{}", capture.name, count, name_of(backend)),
                [=, &capture](benchmark::State& state) { run_go2(state, &capture, count, backend); });
        }
    }
}

}  // namespace trine::bench
