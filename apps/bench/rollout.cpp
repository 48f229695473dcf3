// rollout/leap/<batch>x<steps>/<backend>: one call, from a state and controls on the host to costs on the host.
#include <trine/physics.h>

#include <random>

#include "apps/bench/benchmarks.h"
#include "foundation/error.h"
#include "foundation/stopwatch.h"

namespace trine::bench {
namespace {

constexpr float noise = 0.3f;
constexpr int control_sets = 16;

Cost cube_cost(const State& home) {
    const Vector& qpos = home.qpos;
    return {
        {.quantity = Quantity::orientation, .of = {"cube"}, .goal = {1, 0, 0, 1}, .final_weight = 1},
        {.of = {"cube"}, .goal = {qpos.end() - 7, qpos.end() - 4}, .weight = 100, .final_weight = 100},
        {.quantity = Quantity::velocity, .of = {"cube"}},
        {.quantity = Quantity::spin, .of = {"cube"}, .weight = 0.002f},
        {.quantity = Quantity::qpos, .of = {"?f_*", "th_*"}, .goal = {qpos.begin(), qpos.end() - 7}, .weight = 0.002f},
        {.of = {"cube"}, .goal = {0.12f}, .scale = {0, 0, 1}, .side = Side::below, .loss = Loss::step, .weight = 10}};
}

/// Each rollout holds its own draw.
std::vector<float> draw_controls(const Vector& home, int batch, int steps, std::mt19937& random) {
    std::vector<float> controls;
    for (int b = 0; b < batch; ++b) {
        Vector own = home;
        for (float& control : own) control += std::uniform_real_distribution(-noise, noise)(random);
        for (int step = 0; step < steps; ++step) controls.insert(controls.end(), own.begin(), own.end());
    }
    return controls;
}

void roll_out(benchmark::State& state, int batch, int steps, Backend backend) {
    require_real(open_device({.backend = backend})->info());
    const Model model(data_file("physics/models/leap_hand/scene_cube.xml"));
    const State home = model.keyframe("home");
    Rollout rollout(model, {batch, steps, cube_cost(home), {.device = {.backend = backend}}});

    std::mt19937 random(0);
    std::vector<std::vector<float>> controls;
    for (int set = 0; set < control_sets; ++set) controls.push_back(draw_controls(home.ctrl, batch, steps, random));
    std::vector<float> costs(batch);
    std::vector<Trouble> trouble(batch);
    for (const std::vector<float>& set : controls) {
        rollout(home, set, {.costs = costs, .trouble = trouble});
        if (std::ranges::any_of(trouble, [](Trouble met) { return met.diverged || met.overflowed; })) {
            throw Error("a rollout diverged or overflowed");
        }
    }
    warm_up(backend, [&] { rollout(home, controls[0], {.costs = costs}); });

    std::vector<double> milliseconds;
    while (state.KeepRunning()) {
        const Stopwatch watch;
        rollout(home, controls[milliseconds.size() % control_sets], {.costs = costs});
        milliseconds.push_back(1e3 * watch.seconds());
    }
    std::ranges::sort(milliseconds);
    state.counters["median_ms"] = milliseconds[milliseconds.size() / 2];
    state.counters["p99_ms"] = milliseconds[milliseconds.size() * 99 / 100];
    state.SetItemsProcessed(state.iterations() * batch * steps);
}

}  // namespace

void add_rollout_benchmarks() {
    for (const auto& [batch, steps] : {std::pair(256, 24), {2048, 48}}) {
        for (const Backend backend : {Backend::cuda, Backend::vulkan, Backend::cpu}) {
            add(fmt::format("rollout/leap/{}x{}/{}", batch, steps, name_of(backend)),
                [backend, b = batch, t = steps](benchmark::State& state) { roll_out(state, b, t, backend); });
        }
    }
}

}  // namespace trine::bench
