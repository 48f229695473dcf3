// trine-bench takes Google Benchmark's flags, such as --benchmark_filter=physics/go2.
#include "apps/bench/benchmarks.h"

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

}  // namespace trine::bench

int main(int argc, char** argv) {
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
    trine::bench::add_physics_benchmarks();
    benchmark::RunSpecifiedBenchmarks();
    benchmark::Shutdown();
    return 0;
}
