// trine-bench takes Google Benchmark's flags, such as --benchmark_filter=physics/go2.
#include <chrono>

#include "apps/bench/benchmarks.h"
#include "foundation/error.h"

namespace trine::bench {

std::filesystem::path data_file(const std::string& name) {
    const char* root = std::getenv("TRINE_DATA");
    return std::filesystem::path(root != nullptr ? root : "../shared") / name;
}

void add(const std::string& name, const std::function<void(benchmark::State&)>& body) {
    const auto guarded = [body](benchmark::State& state) {
        try {
            body(state);
        } catch (const std::exception& error) {
            state.SkipWithError((std::string("skipped: ") + error.what()).c_str());
        }
    };
    benchmark::RegisterBenchmark(name.c_str(), guarded)->UseRealTime()->Unit(benchmark::kMillisecond);
}

void require_real(const DeviceInfo& device) {
    if (device.software) throw make_error("{} is not a real GPU", device.name);
}

void warm_up(Backend backend, const std::function<void()>& work) {
    const auto warm = std::chrono::steady_clock::now() + std::chrono::seconds(1);
    while (backend != Backend::cpu && std::chrono::steady_clock::now() < warm) work();
}

}  // namespace trine::bench

int main(int argc, char** argv) {
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
    trine::bench::add_physics_benchmarks();
    trine::bench::add_rollout_benchmarks();
    trine::bench::add_sort_benchmarks();
    trine::bench::add_splat_benchmarks();
    trine::bench::add_splat_budget_benchmarks();
    trine::bench::add_splat_file_benchmarks();
    trine::bench::add_splat_motion_benchmarks();
    trine::bench::add_training_benchmarks();
    trine::bench::add_camera_benchmarks();
    trine::bench::add_plasma_benchmarks();
    trine::bench::add_gyro_benchmarks();
#ifdef TRINE_VIEWER
    trine::bench::add_screen_benchmarks();
#endif
    benchmark::RunSpecifiedBenchmarks();
    benchmark::Shutdown();
    return 0;
}
