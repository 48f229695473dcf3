#include "apps/bench/splat_workload.h"

#include <numbers>

#include "trine/renderer.h"
#include "trine/splat_files.h"

namespace trine::bench {
namespace {

using Eigen::Vector3f;

constexpr float spacing = 1.5f;
constexpr double min_psnr = 55;

}  // namespace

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
    const float angle = 2 * std::numbers::pi_v<float> * (float(index) + 0.25f) / float(workload.cameras);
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

double check_picture(const Eigen::ArrayXf& rgba, const Splats& scene, const Camera& camera, Backend backend,
                     bool is_of_a_robot) {
    Renderer single({.backend = backend});
    single.add(scene);
    single.render(camera, {.prefilter = is_of_a_robot});
    Eigen::ArrayXf wanted(rgba.size());
    single.read(Layer::rgba, {wanted.data(), std::size_t(wanted.size())});
    if (wanted.maxCoeff() <= 0) throw Error("the picture is empty");
    const double psnr =
        -10 * std::log10((rgba - wanted.min(is_of_a_robot ? 1 : INFINITY)).cast<double>().square().mean());
    if (!(psnr >= min_psnr)) throw make_error("the picture is {:.1f} dB from the single view's", psnr);
    return psnr;
}

void count_kernel_times(benchmark::State& state, Queue& queue, int frames, const std::function<void()>& work) {
    auto before = queue.kernel_times();
    queue.time_kernels(true);
    work();
    queue.time_kernels(false);
    for (const auto& [name, time] : queue.kernel_times())
        state.counters[name] = 1e6 * (time.seconds - before[name].seconds) / frames;
}

}  // namespace trine::bench
