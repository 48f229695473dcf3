// trine-trials MODELS TASKS [SCENARIO...]: the success rates of planners, with MuJoCo as the plant.
//
// A planner is told only qpos and qvel. Each plan reaches the plant late by the wall time that it took, and the next
// one cannot begin before then. The planner allows for that as a Controller does.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <atomic>
#include <deque>

#include "apps/bench/scenarios.h"

namespace trine::bench {
namespace {

struct Settings {
    std::filesystem::path models, tasks;
    std::vector<std::string> overrides;
    std::string backend = "auto";
    int first_seed = 0, seeds = 20, jobs = 1;
    std::optional<double> latency;
    bool lists_trials = false;
};

struct Outcome {
    Verdict verdict;
    double time = 0;  ///< of the verdict
    std::vector<double> planning_seconds;
};

struct ComingPlan {
    Plan plan;
    double takes_effect;
};

Outcome run_trial(const Scenario& scenario, const mjModel& m, const Task& task, int seed,
                  std::optional<double> latency) {
    const std::unique_ptr<mjData, decltype(&mj_deleteData)> d(mj_makeData(&m), mj_deleteData);
    Eigen::Map<Eigen::VectorXd> qpos(d->qpos, m.nq), qvel(d->qvel, m.nv), ctrl(d->ctrl, m.nu);
    qpos = task.start.qpos.cast<double>();
    ctrl = task.start.ctrl.cast<double>();

    PlannerOptions options = task.planner;
    options.seed = seed;
    Planner planner(task.model, task.cost, options);
    const Judge judge = scenario.begin(*d, seed, planner);
    planner.plan(task.start);  // loads the kernels
    DelayEstimator estimator(latency.value_or(planner.plan(task.start).seconds));
    planner.reset();

    Outcome outcome;
    State state = task.start;
    Vector controls = task.start.ctrl;
    std::deque<ComingPlan> plans;
    const double step = m.opt.timestep, rounding = 1e-3 * step;
    const auto in_whole_steps = [&](double seconds) { return step * std::ceil((seconds - rounding) / step); };
    for (double next_plan = 0;;) {
        state.time = d->time;
        state.qpos = qpos.cast<float>();
        state.qvel = qvel.cast<float>();
        if (d->time + rounding >= next_plan) {
            planner.set_delay(estimator.delay());
            const Plan& plan = planner.plan(state, task.deadline);
            const double late = in_whole_steps(latency.value_or(plan.seconds));
            outcome.planning_seconds.push_back(plan.seconds);
            plans.push_back({plan, std::max(plan.start, d->time + late)});
            estimator.add(late);
            next_plan = d->time + std::max(late, task.period);
        }
        while (plans.size() > 1 && d->time + rounding >= plans[1].takes_effect) plans.pop_front();
        if (d->time + rounding >= plans[0].takes_effect)
            plans[0].plan.control(state, {controls.data(), std::size_t(m.nu)});
        ctrl = controls.cast<double>();
        mj_step(&m, d.get());

        if (const std::optional<Verdict> verdict = judge(*d, d->time + rounding >= task.duration)) {
            outcome.verdict = *verdict;
            outcome.time = d->time;
            return outcome;
        }
    }
}

double quantile(std::vector<double> values, double share) {
    std::ranges::sort(values);
    return values.empty() ? NAN : values[std::size_t(share * double(values.size() - 1))];
}

void report_trial(int seed, const Outcome& outcome) {
    fmt::print("  seed {}: {} at {:.1f} s; {}\n", seed, outcome.verdict.succeeded ? "succeeded" : "failed",
               outcome.time, outcome.verdict.remark);
    std::fflush(stdout);
}

void report(const Scenario& scenario, const std::vector<Outcome>& outcomes) {
    std::vector<double> times, plans;
    for (const auto& [verdict, time, seconds] : outcomes) {
        if (verdict.succeeded) times.push_back(time);
        plans.insert(plans.end(), seconds.begin(), seconds.end());
    }
    const std::string pace = times.empty() ? "" : fmt::format(", at a median {:.1f} s", quantile(times, 0.5));
    fmt::print("{}: {} of {} succeeded{}. Plans: median {:.1f} ms, 99% {:.1f} ms\n", scenario.name, times.size(),
               outcomes.size(), pace, 1e3 * quantile(plans, 0.5), 1e3 * quantile(plans, 0.99));
    std::fflush(stdout);
}

void run_trials(const Scenario& scenario, Settings settings) {
    const std::filesystem::path model = std::filesystem::absolute(settings.models / scenario.model);
    settings.overrides.push_back("model=" + model.string());
    Task task = load_task(settings.tasks / scenario.task, settings.overrides);
    task.planner.simulation.device.backend = parse_backend(settings.backend);
    const std::unique_ptr<mjModel, decltype(&mj_deleteModel)> m(mj_loadXML(model.c_str(), nullptr, nullptr, 0),
                                                                mj_deleteModel);

    std::vector<Outcome> outcomes(settings.seeds);
    std::atomic<int> next = 0;
    const auto work = [&] {
        for (int i = next++; i < settings.seeds; i = next++) {
            outcomes[i] = run_trial(scenario, *m, task, settings.first_seed + i, settings.latency);
            if (settings.lists_trials) report_trial(settings.first_seed + i, outcomes[i]);
        }
    };
    std::vector<std::future<void>> workers;
    for (int job = 0; job < settings.jobs; ++job) workers.push_back(std::async(std::launch::async, work));
    for (std::future<void>& worker : workers) worker.get();
    report(scenario, outcomes);
}

}  // namespace
}  // namespace trine::bench

int main(int argc, char** argv) try {
    using namespace trine::bench;
    std::vector<std::string> all;
    for (const Scenario& scenario : scenarios()) all.push_back(scenario.name);
    std::vector<std::string> chosen = all;
    Settings settings;
    CLI::App app("The success rates of planners, with MuJoCo as the plant.");
    app.add_option("MODELS", settings.models, "The folder that holds leap_hand/ and the other robots")->required();
    app.add_option("TASKS", settings.tasks, "The folder of the tasks")->required();
    app.add_option("SCENARIO", chosen)->check(CLI::IsMember(all));
    app.add_option("--first-seed", settings.first_seed);
    app.add_option("--seeds", settings.seeds)->check(CLI::PositiveNumber);
    auto* const latency =
        app.add_option("--latency", settings.latency, "Seconds by which each plan is late, whatever it took")
            ->check(CLI::NonNegativeNumber);
    app.add_option("--jobs", settings.jobs, "Trials at once")->check(CLI::PositiveNumber)->needs(latency);
    app.add_option("--set", settings.overrides, "KEY=VALUE of the task")->allow_extra_args(false);
    app.add_option("--backend", settings.backend);
    app.add_flag("--list", settings.lists_trials, "Print a line for each trial");
    CLI11_PARSE(app, argc, argv);

    mju_user_warning = [](const char*) {};  // or it writes a log file
    for (const std::string& name : chosen) run_trials(*std::ranges::find(scenarios(), name, &Scenario::name), settings);
} catch (const trine::Error& error) {
    fmt::print(stderr, "trine-trials: {}\n", error.what());
    return 1;
}
