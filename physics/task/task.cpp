#include "physics/task/task_file.h"

#include "foundation/text/table_reader.h"
#include "physics/control/planner_options.h"
#include "physics/control/terms.h"
#include "physics/task/motion.h"

namespace trine {
namespace {

using physics::Motion;

constexpr double default_duration = 10, default_period = 0.02;

void read_simulation(TableReader& table, SimulationOptions& simulation) {
    table.choose("contact", simulation.contact, {"anchored", "comfree", "mujoco"});
    table.read("max_contacts", simulation.max_contacts);
    table.read("sweeps", simulation.sweeps);
    table.read("comfree_stiffness", simulation.comfree_stiffness);
    table.read("comfree_damping", simulation.comfree_damping);
}

std::vector<Scaling> read_scalings(TableReader table) {
    std::vector<Scaling> scalings;
    for (const std::string& parameter : table.keys()) {
        std::vector<float> range;
        table.read(parameter, range);
        if (range.size() != 2) throw table.error(parameter, "must be two factors, as in [0.8, 1.2]");
        scalings.push_back({parameter, range[0], range[1]});
    }
    return scalings;
}

PlannerOptions read_planner(TableReader& root, const Model& model) {
    TableReader table = root.table("planner");
    PlannerOptions options;
    table.choose("method", options.method, physics::method_names);
    table.choose("spline", options.spline, {"hold", "linear", "cubic"});
    table.read("samples", options.samples);
    table.read("iterations", options.iterations);
    table.read("polish", options.polish);
    table.read("horizon", options.horizon);
    table.read("timestep", options.timestep);
    table.read("knots", options.knots);
    table.read("noise", options.noise);
    table.read("least_noise_share", options.least_noise_share);
    table.read("horizon_annealing", options.horizon_annealing);
    table.read("iteration_annealing", options.iteration_annealing);
    table.read("temperature", options.temperature);
    table.read("elite_share", options.elite_share);
    table.read("seed", options.seed);
    table.read("delay", options.delay);
    table.read("models", options.models);
    table.choose("risk", options.risk, physics::risk_names);
    table.read("cvar_share", options.cvar_share);
    read_simulation(table, options.simulation);
    const std::vector<Scaling> scalings = read_scalings(table.table("randomise"));
    table.finish();

    root.at("planner", [&] { physics::check(options, model); });
    options.simulation.parameters =
        table.at("randomise", [&] { return randomise(model, options.models, scalings, options.seed); });
    return options;
}

/// A goal is numbers, the name of a keyframe, or "motion".
void read_goal(TableReader& table, const Task& task, const std::optional<Motion>& motion, Term& term) {
    table.read("interval", term.interval);
    table.read("repeats", term.repeats);
    if (!table.has_string("goal")) return table.read("goal", term.goal);

    const std::string source = table.text("goal");
    if (table.has("interval")) throw table.error("interval", "is only for a goal that is given in numbers");
    const bool moves = source == "motion";
    if (moves && !motion) throw table.error("goal", "is the motion, and the task names none");
    if (moves) term.interval = motion->interval;
    term.goal = table.at("goal", [&] {
        return moves ? physics::measure(term, task.model, task.start, motion->qpos)
                     : physics::measure(term, task.model, task.model.keyframe(source));
    });
}

Term read_term(TableReader& terms, const std::string& name, const Task& task, const std::optional<Motion>& motion) {
    TableReader table = terms.table(name);
    if (name == "total") throw terms.error(name, "is the name of the sum of all terms; choose another");
    if (!table.has("quantity") && !table.has("formula"))
        throw table.error("quantity", "is missing, and there is no formula");
    if (table.has("quantity") && table.has("formula")) throw table.error("formula", "takes the place of quantity");
    Term term{.name = name};
    table.choose("quantity", term.quantity, physics::quantity_names);
    table.read("formula", term.formula);
    if (table.has("formula") && term.formula.empty()) throw table.error("formula", "is empty");
    table.read("of", term.of);
    table.read("relative_to", term.relative_to);
    table.read("scale", term.scale);
    table.choose("side", term.side, {"both", "above", "below"});
    table.read("tolerance", term.tolerance);
    table.choose("loss", term.loss, {"square", "linear", "step"});
    table.read("weight", term.weight);
    table.read("final_weight", term.final_weight);
    read_goal(table, task, motion, term);
    table.finish();
    return term;
}

}  // namespace

Task load_task(const std::filesystem::path& file, const std::vector<std::string>& settings) {
    return physics::read_task(file, settings, physics::compile_model).task;
}

Model physics::compile_model(const std::filesystem::path& file, const UrdfOptions& urdf) {
    return trine::Model(file, urdf);
}

Model physics::model_of(TableReader& root, const std::filesystem::path& model_file, const ReadModel& read_model) {
    UrdfOptions urdf;
    TableReader table = root.table("urdf");
    for (const auto& [name, member] : urdf_options) table.read(name, urdf.*member);
    table.finish();
    return root.at("model", [&] { return read_model(model_file, urdf); });
}

physics::TaskFile physics::read_task(const std::filesystem::path& file, const std::vector<std::string>& settings,
                                     const ReadModel& read_model) {
    std::string text = read_toml_text(file);
    const toml::table toml = parse_toml(text, file.string(), settings);
    TableReader root(toml, "");
    const auto path_of = [&](std::string_view key) { return file.parent_path() / root.text(key); };
    if (!root.has("model")) throw root.error("model", "is missing: a task names its robot's file");

    const std::filesystem::path model_file = path_of("model"), motion_file = path_of("motion");
    const std::string keyframe = root.text("keyframe");
    Task task{.model = model_of(root, model_file, read_model), .period = default_period};
    task.start = root.at(
        "keyframe", [&] { return root.has("keyframe") ? task.model.keyframe(keyframe) : task.model.initial_state(); });

    std::optional<Motion> motion;
    if (root.has("motion")) {
        motion = root.at("motion", [&] { return physics::read_motion(motion_file, task.model, task.start.qpos); });
        task.start.qpos = motion->qpos.row(0);
    }
    task.duration = motion ? motion->duration() : default_duration;
    for (const auto& [key, seconds] :
         {std::pair("duration", &task.duration), {"period", &task.period}, {"deadline", &task.deadline}}) {
        root.read(key, *seconds);
        if (*seconds <= 0) throw root.error(key, "must be positive");
    }

    task.planner = read_planner(root, task.model);
    TableReader terms = root.table("cost");
    physics::CostRows rows;
    for (const std::string& name : terms.keys()) {
        task.cost.push_back(read_term(terms, name, task, motion));
        terms.at(name, [&] { rows.add(task.cost.back(), detail::CompiledModel::of(task.model)); });
    }
    root.finish();
    if (task.cost.empty()) throw root.error("cost", "is missing: a task needs a term, as in [cost.upright]");
    return {std::move(task), std::move(text), motion ? std::move(motion->csv) : "", model_file,
            motion ? motion_file : ""};
}

}  // namespace trine
