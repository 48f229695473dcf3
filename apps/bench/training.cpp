// train/<data set>/<steps>/<backend>: a whole training run with every eighth photo held out, and the mean PSNR of
// those. Loading the photos is not timed.
#include "apps/bench/splat_workload.h"
#include "splatting/training/splat_trainer.h"

namespace trine::bench {
namespace {

struct TrainingWorkload {
    const char* name;
    int splats;
};

void train(benchmark::State& state, TrainingWorkload workload, int steps, Backend backend) {
    constexpr int timed_steps = 20;  // halfway, kernel by kernel
    const std::unique_ptr<Queue> queue = open_queue({.backend = backend});
    require_real(queue->device().info());
    const auto dataset = std::make_shared<const Dataset>(load_dataset(data_file("splatting/photos") / workload.name));
    while (state.KeepRunning()) {
        splatting::SplatTrainer trainer(dataset, {.steps = steps, .splats = workload.splats, .hold_out = 8}, *queue);
        trainer.step(steps / 2);
        count_kernel_times(state, *queue, timed_steps, [&] { trainer.step(timed_steps); });
        trainer.step(steps - trainer.steps());

        const std::vector<PhotoScore> scores = trainer.evaluate();
        double psnr = 0;
        for (const PhotoScore& score : scores) psnr += score.psnr;
        state.counters["psnr"] = psnr / double(scores.size());
    }
}

}  // namespace

void add_training_benchmarks() {
    for (const Backend backend : {Backend::cuda, Backend::vulkan}) {
        for (const TrainingWorkload workload : {TrainingWorkload{"garden", 1'000'000}, {"plush", 500'000}}) {
            for (const int steps : {1000, 2000, 2500, 3000, 5000, 7000, 15'000, 20'000, 30'000}) {
                add(fmt::format("train/{}/{}/{}", workload.name, steps, name_of(backend)),
                    [=](benchmark::State& state) { train(state, workload, steps, backend); });
            }
        }
    }
}

}  // namespace trine::bench
