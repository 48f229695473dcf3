// pic<32 or 64>/order<1 or 3>/<backend>: whole steps of assets/plasma/thermal.toml, with 48^3 cells on one core of the
// CPU, and 256^3 on a GPU.
#include "apps/bench/benchmarks.h"
#include "particles/pic/simulation.h"

namespace trine::bench {
namespace {

constexpr double max_energy_change = 1e-3;

double total_energy(const PlasmaSample& sample) {
    return sample.electric_energy + sample.magnetic_energy + sample.kinetic_energy.at(0);
}

void time_steps(benchmark::State& state, Backend backend, int bits, int order) {
    const bool cpu = backend == Backend::cpu;
    auto queue = open_queue({.backend = backend, .threads = 1});
    require_real(queue->device().info());
    const std::vector settings{fmt::format("plasma.precision=float{}", bits), fmt::format("plasma.order={}", order),
                               fmt::format("constants.n={}", cpu ? 48 : 256),
                               fmt::format("time.steps={}", cpu ? 20 : 100)};
    const auto deck = std::filesystem::canonical("/proc/self/exe").parent_path() / "../assets/plasma/thermal.toml";
    const auto plasma = make_simulation(particles::read_deck(deck, settings), std::move(queue));
    const std::int64_t count = plasma->particle_count(), steps = plasma->deck().steps;
    const auto run = [&](std::int64_t length) {
        plasma->step(length);
        plasma->queue().finish();
    };
    warm_up(backend, [&] { run(1); });
    while (state.KeepRunning()) run(steps);

    const std::vector<PlasmaSample> history = plasma->history(0);
    const double change = std::abs(total_energy(history.back()) / total_energy(history[0]) - 1);
    if (plasma->particle_count() != count || !(change < max_energy_change)) {
        throw make_error("{} of {} particles are left, and the energy changed by {:g}", plasma->particle_count(), count,
                         change);
    }
    state.SetItemsProcessed(state.iterations() * steps * count);
    state.counters["per_particle_step"] = {double(steps * count),
                                           benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert};
    state.counters["bytes_per_particle"] = double(plasma->device_bytes()) / double(count);
}

}  // namespace

void add_plasma_benchmarks() {
    for (const int bits : {32, 64}) {
        for (const int order : {1, 3}) {
            for (const Backend backend : {Backend::cuda, Backend::vulkan, Backend::cpu}) {
                add(fmt::format("pic{}/order{}/{}", bits, order, name_of(backend)),
                    [=](benchmark::State& state) { time_steps(state, backend, bits, order); });
            }
        }
    }
}

}  // namespace trine::bench
