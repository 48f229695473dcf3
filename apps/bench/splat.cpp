// splat/<workload>/<backend>: one frame of a grid of copies of a captured scene, which stays on the device.
#include <numbers>

#include "apps/bench/benchmarks.h"
#include "splatting/render/rasteriser.h"
#include "trine/splat_files.h"

namespace trine::bench {
namespace {

using Eigen::Vector3f;

struct Workload {
    const char* name;
    int columns, rows;
    float radius, eye_y, target_y;
    int width, height;
    float focal;
};

constexpr std::array<Workload, 4> workloads{{{"hd_250k", 1, 1, 1.5f, -1.2f, -0.35f, 1920, 1080, 1600},
                                             {"hd_1m", 2, 2, 1.9f, -1.5f, 0, 1920, 1080, 1600},
                                             {"hd_6m", 6, 4, 4, -2.2f, 0.6f, 1920, 1080, 1600},
                                             {"uhd_6m", 6, 4, 4, -2.2f, 0.6f, 3840, 2160, 3200}}};
constexpr int camera_count = 8;
constexpr float spacing = 1.5f;
constexpr double least_psnr = 55;

/// The capture has degree 2. Its third band is made up, as half of the seven coefficients before it.
Splats scene_of(const Workload& workload) {
    static const Splats one = load_splats(data_file("splatting/scenes/playbot")).splats;
    const std::size_t count = one.size() * workload.columns * workload.rows;
    Splats scene{.degree = 3};
    scene.means.reserve(count);
    scene.scales.reserve(count);
    scene.rotations.reserve(count);
    scene.harmonics.reserve(count * scene.coefficients());
    for (int row = 0; row < workload.rows; ++row) {
        for (int column = 0; column < workload.columns; ++column) {
            const Vector3f steps(float(2 * column + 1 - workload.columns), 0, float(2 * row + 1 - workload.rows));
            for (std::size_t i = 0; i < one.size(); ++i) {
                scene.means.emplace_back(one.means[i] + spacing / 2 * steps);
                const auto own = std::span(one.harmonics).subspan(i * one.coefficients(), one.coefficients());
                scene.harmonics.insert(scene.harmonics.end(), own.begin(), own.end());
                for (const Vector3f& coefficient : own.last(7)) scene.harmonics.emplace_back(coefficient / 2);
            }
            scene.scales.insert(scene.scales.end(), one.scales.begin(), one.scales.end());
            scene.rotations.insert(scene.rotations.end(), one.rotations.begin(), one.rotations.end());
            scene.opacities.insert(scene.opacities.end(), one.opacities.begin(), one.opacities.end());
        }
    }
    return scene;
}

Camera camera_of(const Workload& workload, int index) {
    const float angle = 2 * std::numbers::pi_v<float> * (float(index) + 0.25f) / camera_count;
    Camera camera{.width = workload.width,
                  .height = workload.height,
                  .fx = workload.focal,
                  .fy = workload.focal,
                  .cx = float(workload.width) / 2,
                  .cy = float(workload.height) / 2,
                  .position = {workload.radius * std::cos(angle), workload.eye_y, workload.radius * std::sin(angle)}};
    const Vector3f forward = (Vector3f(0, workload.target_y, 0) - camera.position).normalized();
    const Vector3f right = Vector3f::UnitY().cross(forward).normalized();
    camera.rotation << right, forward.cross(right), forward;
    return camera;
}

/// A workload on a device. Google Benchmark calls a benchmark several times, and this lasts between the calls.
class Stage {
public:
    Stage(const Workload& workload, Backend backend)
        : queue(open_queue({.backend = backend})), workload_(workload), rasteriser_(*queue) {
        require_real(queue->device().info());
        const Splats scene = scene_of(workload);
        rasteriser_.add(scene);
        check_against_cpu(scene, camera_of(workload, 0));
        orbit();
        warm_up(backend, [&] { orbit(); });
    }

    void orbit() {
        for (int index = 0; index < camera_count; ++index) rasteriser_.render(camera_of(workload_, index));
        rasteriser_.finish();
    }

    [[nodiscard]] bool is(const Workload& workload, Backend backend) const {
        return &workload == &workload_ && backend == queue->device().info().backend;
    }

    std::unique_ptr<Queue> queue;

private:
    /// The tests hold the CPU to the definition.
    void check_against_cpu(const Splats& scene, const Camera& camera) {
        Renderer cpu({.backend = Backend::cpu});
        cpu.add(scene);
        cpu.render(camera);
        rasteriser_.render(camera);
        Eigen::ArrayXf ours(rasteriser_.size(Layer::rgba)), wanted(ours.size());
        rasteriser_.read(Layer::rgba, {ours.data(), std::size_t(ours.size())});
        cpu.read(Layer::rgba, {wanted.data(), std::size_t(wanted.size())});
        if (wanted.maxCoeff() <= 0) throw Error("the picture is empty");
        const double psnr = -10 * std::log10((ours - wanted).cast<double>().square().mean());
        if (!(psnr >= least_psnr)) throw make_error("the picture is {:.1f} dB from the CPU's", psnr);
    }

    const Workload& workload_;
    splatting::Rasteriser rasteriser_;
};

/// The counters are each kernel's microseconds in a frame, when launches are timed one at a time.
void render_frames(benchmark::State& state, const Workload& workload, Backend backend) {
    static auto& stage = *new std::optional<Stage>;  // drivers may shut down before static destructors run
    if (!stage || !stage->is(workload, backend)) stage.emplace(workload, backend);
    while (state.KeepRunningBatch(camera_count)) stage->orbit();

    auto before = stage->queue->kernel_times();
    stage->queue->time_kernels(true);
    stage->orbit();
    stage->queue->time_kernels(false);
    for (const auto& [name, time] : stage->queue->kernel_times()) {
        state.counters[name] = 1e6 * (time.seconds - before[name].seconds) / camera_count;
    }
}

}  // namespace

void add_splat_benchmarks() {
    for (const Workload& workload : workloads) {
        for (const Backend backend : {Backend::cuda, Backend::vulkan, Backend::cpu}) {
            add(fmt::format("splat/{}/{}", workload.name, name_of(backend)),
                [&workload, backend](benchmark::State& state) { render_frames(state, workload, backend); });
        }
    }
}

}  // namespace trine::bench
