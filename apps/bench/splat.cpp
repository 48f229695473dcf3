// splat/<workload>/<backend>: one frame of a grid of copies of a captured scene, which stays on the device.
#include "apps/bench/splat_workload.h"
#include "splatting/render/rasteriser.h"

namespace trine::bench {
namespace {

constexpr std::array<Workload, 4> workloads{{hd_250k,
                                             {"hd_1m", 2, 2, 1.9f, -1.5f, 0, 1920, 1080, 1600},
                                             {"hd_6m", 6, 4, 4, -2.2f, 0.6f, 1920, 1080, 1600},
                                             uhd_6m}};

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
        for (int index = 0; index < workload_.cameras; ++index) rasteriser_.render(camera_of(workload_, index));
        rasteriser_.finish();
    }

    std::unique_ptr<Queue> queue;

private:
    /// The tests check the CPU against the reference renderer, so the CPU can serve as the reference here.
    void check_against_cpu(const Splats& scene, const Camera& camera) {
        rasteriser_.render(camera);
        Eigen::ArrayXf ours(rasteriser_.size(Layer::rgba));
        rasteriser_.read(Layer::rgba, {ours.data(), std::size_t(ours.size())});
        check_picture(ours, scene, camera, Backend::cpu);
    }

    const Workload& workload_;
    splatting::Rasteriser rasteriser_;
};

void render_frames(benchmark::State& state, const Workload& workload, Backend backend) {
    auto& stage = stage_for<Stage>(workload, backend);
    while (state.KeepRunningBatch(workload.cameras)) stage.orbit();
    count_kernel_times(state, *stage.queue, workload.cameras, [&] { stage.orbit(); });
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
