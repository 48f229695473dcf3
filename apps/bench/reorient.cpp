// trine-reorient MODEL TASK [--axes ...] [--seeds ...] [--set key=value]...
//
// Our planner turns the LEAP hand's cube by 90 degrees, with MuJoCo as the plant. The planner is told only qpos and
// qvel.
#include <fmt/format.h>
#include <mujoco/mujoco.h>
#include <trine/physics.h>

#include <CLI/CLI.hpp>
#include <Eigen/Geometry>
#include <atomic>
#include <future>
#include <numbers>

namespace {

constexpr double hold_time = 0.25;
constexpr double position_tolerance = 0.02, orientation_tolerance = 0.04;  // m, and 1 - (q . goal)^2
constexpr double drop_height = 0.12;

struct Outcome {
    std::optional<double> reached;  ///< when the cube had stayed at its goal for long enough
    bool dropped = false;
    std::vector<double> planning_seconds;
};

Eigen::Quaterniond orientation_in(const Eigen::VectorXd& qpos) {
    const Eigen::Vector4d q = qpos.tail<4>();
    return {q[0], q[1], q[2], q[3]};
}

Outcome run_trial(const mjModel* m, const trine::Task& task, int axis, int seed) {
    const Eigen::VectorXd home = task.start.qpos.cast<double>();
    const Eigen::Quaterniond goal =
        Eigen::AngleAxisd(std::numbers::pi / 2, Eigen::Vector3d::Unit(axis)) * orientation_in(home);
    trine::PlannerOptions options = task.planner;
    options.seed = seed;
    trine::Planner planner(task.model, task.cost, options);
    planner.set_goal("turn", std::array{float(goal.w()), float(goal.x()), float(goal.y()), float(goal.z())});

    const std::unique_ptr<mjData, decltype(&mj_deleteData)> d(mj_makeData(m), mj_deleteData);
    Eigen::Map<Eigen::VectorXd> qpos(d->qpos, m->nq), qvel(d->qvel, m->nv), ctrl(d->ctrl, m->nu);
    qpos = home;
    ctrl = task.start.ctrl.cast<double>();

    Outcome outcome;
    trine::State state = task.start;
    std::optional<trine::Plan> current, coming;
    const double half_step = m->opt.timestep / 2;
    for (double outside_at = 0; d->time < task.duration - half_step && !outcome.reached && !outcome.dropped;) {
        if (coming && d->time + half_step >= coming->start) current = std::exchange(coming, {});
        if (d->time + half_step >= double(outcome.planning_seconds.size()) * task.period) {
            state.time = d->time;
            state.qpos = qpos.cast<float>();
            state.qvel = qvel.cast<float>();
            outcome.planning_seconds.push_back(coming.emplace(planner.plan(state, task.deadline)).seconds);
            continue;
        }
        if (current) ctrl = current->control(d->time).cast<double>();
        mj_step(m, d.get());

        const bool inside = (qpos - home).tail<7>().head<3>().norm() < position_tolerance &&
                            1 - std::pow(orientation_in(qpos).dot(goal), 2) < orientation_tolerance;
        if (!inside) outside_at = d->time;
        if (d->time - outside_at >= hold_time) outcome.reached = d->time;
        outcome.dropped = qpos.tail<7>()[2] < drop_height;
    }
    return outcome;
}

double quantile(std::vector<double> values, double share) {
    std::ranges::sort(values);
    return values.empty() ? NAN : values[std::size_t(share * double(values.size() - 1))];
}

void report(const std::string& axis, const std::vector<Outcome>& outcomes) {
    std::vector<double> times, plans;
    for (const Outcome& outcome : outcomes) {
        if (outcome.reached) times.push_back(*outcome.reached);
        plans.insert(plans.end(), outcome.planning_seconds.begin(), outcome.planning_seconds.end());
    }
    const std::string pace = times.empty() ? "" : fmt::format(", in a median {:.1f} s", quantile(times, 0.5));
    fmt::print("{:5} reached {} of {}{}; dropped {}. Plans: median {:.1f} ms, 99% {:.1f} ms\n", axis, times.size(),
               outcomes.size(), pace, std::ranges::count(outcomes, true, &Outcome::dropped), 1e3 * quantile(plans, 0.5),
               1e3 * quantile(plans, 0.99));
    std::fflush(stdout);
}

}  // namespace

int main(int argc, char** argv) try {
    const std::vector<std::string> axis_names{"roll", "pitch", "yaw"};
    std::string model, task_file, backend = "auto";
    std::vector<std::string> axes = axis_names, overrides;
    int first_seed = 0, seeds = 20, jobs = 1;
    CLI::App app("Turns the LEAP hand's cube by 90 degrees, with MuJoCo as the plant.");
    app.add_option("MODEL", model, "leap_hand/scene_cube.xml")->required();
    app.add_option("TASK", task_file, "leap_cube.toml")->required();
    app.add_option("--axes", axes)->delimiter(',')->check(CLI::IsMember(axis_names));
    app.add_option("--first-seed", first_seed);
    app.add_option("--seeds", seeds)->check(CLI::PositiveNumber);
    app.add_option("--jobs", jobs, "Trials at once; more than one spoils the timings")->check(CLI::PositiveNumber);
    app.add_option("--set", overrides, "KEY=VALUE of the task");
    app.add_option("--backend", backend);
    CLI11_PARSE(app, argc, argv);

    overrides.push_back("model=" + std::filesystem::absolute(model).string());
    trine::Task task = trine::load_task(task_file, overrides);
    task.planner.simulation.device.backend = trine::parse_backend(backend);
    if (task.planner.delay > task.period) throw trine::InputError("the delay may not exceed the period");
    mju_user_warning = [](const char*) {};  // or it writes a log file
    const std::unique_ptr<mjModel, decltype(&mj_deleteModel)> m(mj_loadXML(model.c_str(), nullptr, nullptr, 0),
                                                                mj_deleteModel);
    for (const std::string& name : axes) {
        const auto axis = int(std::ranges::find(axis_names, name) - axis_names.begin());
        std::vector<Outcome> outcomes(seeds);
        std::atomic<int> next = 0;
        const auto work = [&] {
            for (int i = next++; i < seeds; i = next++) outcomes[i] = run_trial(m.get(), task, axis, first_seed + i);
        };
        std::vector<std::future<void>> workers;
        for (int job = 0; job < jobs; ++job) workers.push_back(std::async(std::launch::async, work));
        for (std::future<void>& worker : workers) worker.get();
        report(name, outcomes);
    }
} catch (const trine::Error& error) {
    fmt::print(stderr, "trine-reorient: {}\n", error.what());
    return 1;
}
