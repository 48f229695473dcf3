// moving/<network>/<backend>: a frame of the captured scene, deformed anew by a 4D-GS network with random weights.
#include <unistd.h>

#include "apps/bench/splat_workload.h"
#include "splatting/render/rasteriser.h"
#include "tests/splatting/trained_files.h"
#include "trine/splat_files.h"

namespace trine::bench {
namespace {

constexpr Workload square{"800x800", 1, 1, 1.5f, -1.2f, -0.35f, 800, 800, 667};

struct Network {
    const char* name;
    test::NetworkShape shape;
    const char* settings;
};

constexpr std::array<Network, 2> networks{
    {{"dnerf", {}, "Namespace()"},
     {"multicamera", {{64, 64, 64, 150}, 2, 16, 128}, "Namespace(no_do=False, no_dshs=False)"}}};

SplatGenerator generator_for(const Network& network) {
    constexpr float reach = 0.003f;
    const std::filesystem::path folder =
        std::filesystem::temp_directory_path() / fmt::format("trine-bench-{}", getpid());
    const test::Tensors tensors = test::random_network(network.shape, reach);
    test::write_model(folder, test::checkpoint_of(tensors, test::pickle_of(tensors)),
                      test::raw_columns(scene_of(square)), network.settings);
    SplatGenerator generator = load_generator(folder).generator;
    std::filesystem::remove_all(folder);
    return generator;
}

void deform_and_render(benchmark::State& state, const Network& network, Backend backend) {
    const std::unique_ptr<Queue> queue = open_queue({.backend = backend});
    require_real(queue->device().info());
    splatting::Rasteriser rasteriser(*queue);
    const SplatGenerator generator = rasteriser.set(rasteriser.add({})).generator = generator_for(network);

    rasteriser.render(camera_of(square, 0), {.time = 0.5});
    Eigen::ArrayXf ours(rasteriser.size(Layer::rgba));
    rasteriser.read(Layer::rgba, {ours.data(), std::size_t(ours.size())});
    state.counters["psnr"] = check_picture(ours, snapshot(generator, 0.5, {}, {.backend = Backend::cpu}),
                                           camera_of(square, 0), Backend::cpu);

    const auto orbit = [&] {
        for (int index = 0; index < square.cameras; ++index)
            rasteriser.render(camera_of(square, index), {.time = index / (square.cameras - 1.0)});
        rasteriser.finish();
    };
    warm_up(backend, orbit);
    while (state.KeepRunningBatch(square.cameras)) orbit();
    count_kernel_times(state, *queue, square.cameras, orbit);
}

}  // namespace

void add_splat_motion_benchmarks() {
    for (const Network& network : networks) {
        for (const Backend backend : {Backend::cuda, Backend::vulkan, Backend::cpu}) {
            add(fmt::format("moving/{}/{}", network.name, name_of(backend)),
                [&network, backend](benchmark::State& state) { deform_and_render(state, network, backend); });
        }
    }
}

}  // namespace trine::bench
