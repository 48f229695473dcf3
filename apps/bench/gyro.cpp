// gyro/cyclone/<backend>: all of assets/plasma/cyclone.toml, from reading the deck to the fit. The CPU uses one core.
#include <omp.h>

#include "apps/bench/benchmarks.h"
#include "foundation/stopwatch.h"
#include "particles/gyro/simulation.h"

namespace trine::bench {
namespace {

constexpr double growth_rate = 0.243, tolerance = 0.06;  // a regression value, from docs/tokamak-method.md

/// Set-up runs on all the host's threads, whatever the device.
class HostThreads {
public:
    explicit HostThreads(int count) { omp_set_num_threads(count); }
    HostThreads(const HostThreads&) = delete;
    ~HostThreads() { omp_set_num_threads(before_); }

private:
    int before_ = omp_get_max_threads();
};

void time_cyclone(benchmark::State& state, Backend backend) {
    const auto device = open_device({.backend = backend, .threads = 1});
    require_real(device->info());
    const HostThreads threads(backend == Backend::cpu ? 1 : omp_get_max_threads());
    const auto file = std::filesystem::canonical("/proc/self/exe").parent_path() / "../assets/plasma/cyclone.toml";
    const auto run = [&] {
        const Stopwatch watch;
        const auto deck = std::make_shared<const tokamak::Deck>(tokamak::read_deck(file));
        tokamak::Simulation simulation(deck, deck->gyrokinetic->toroidal_numbers.at(0), device->make_queue());
        state.counters["set_up"] = watch.seconds();
        simulation.step(deck->steps);
        const double found = simulation.fit().growth_rate;
        if (!(std::abs(found / growth_rate - 1) < tolerance)) throw make_error("the growth rate is {:g}", found);
        state.counters["growth_rate"] = found;
        state.counters["per_marker_step"] = watch.seconds() / double(deck->steps * deck->gyrokinetic->markers.count);
    };
    warm_up(backend, run);
    while (state.KeepRunning()) run();
}

}  // namespace

void add_gyro_benchmarks() {
    for (const Backend backend : {Backend::cuda, Backend::vulkan, Backend::cpu}) {
        add(fmt::format("gyro/cyclone/{}", name_of(backend)),
            [=](benchmark::State& state) { time_cyclone(state, backend); });
    }
}

}  // namespace trine::bench
