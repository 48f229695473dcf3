// rollout/leap/<batch>x<steps>/<backend>: one call, from a state and controls on the host to costs on the host.
// rollout/leap_formulas/... has the same cost, written out as formulas.
#include <fmt/ranges.h>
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

Cost cube_formulas(const State& home) {
    const std::span qpos(home.qpos.data(), std::size_t(home.qpos.size()));
    const auto squares = [](const std::string& vector) { return fmt::format("sum(({})^2)", vector); };
    Cost cost = cube_cost(home);
    const std::array formulas{squares(fmt::format("position(cube) - {}", qpos.last(7).first(3))),
                              squares("velocity(cube)"), squares("spin(cube)"),
                              squares(fmt::format("qpos(?f_*, th_*) - {}", qpos.first(qpos.size() - 7))),
                              std::string("position(cube).z < 0.12")};
    for (std::size_t i = 0; i < formulas.size(); ++i) {
        Term& term = cost[i + 1];
        term = {.formula = formulas[i], .loss = Loss::linear, .weight = term.weight, .final_weight = term.final_weight};
    }
    return cost;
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

void roll_out(benchmark::State& state, int batch, int steps, Backend backend, Cost (*cost_at)(const State&)) {
    require_real(open_device({.backend = backend})->info());
    const Model model(data_file("physics/models/leap_hand/scene_cube.xml"));
    const State home = model.keyframe("home");
    Rollout rollout(model, {batch, steps, cost_at(home), {.device = {.backend = backend}}});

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
            for (const auto& [name, cost] : {std::pair("leap", &cube_cost), {"leap_formulas", &cube_formulas}}) {
                add(fmt::format("rollout/{}/{}x{}/{}", name, batch, steps, name_of(backend)),
                    [backend, b = batch, t = steps, c = cost](benchmark::State& state) {
                        roll_out(state, b, t, backend, c);
                    });
            }
        }
    }
}

}  // namespace trine::bench
