#include "engine/robots/kind.h"

#include "engine/output/export.h"
#include "engine/output/json.h"
#include "engine/pictures/render_report.h"
#include "engine/robots/earlier_settings.h"
#include "engine/robots/model_file.h"
#include "engine/robots/robot_pictures.h"
#include "engine/robots/robot_simulation.h"
#include "engine/robots/run_export.h"
#include "engine/run/run_loop.h"
#include "foundation/text/endings.h"
#include "foundation/text/text_file.h"
#include "physics/api/compiled_model.h"
#include "physics/layout.h"
#include "physics/solver_options.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;

const std::vector robot_commands{Command::info, Command::run, Command::render, Command::view};
const FileType model_type{.format = "a model",
                          .description = "a model (.xml, .urdf, .mjb)",
                          .advice = "is a model; run, render or view it",
                          .commands = robot_commands,
                          .has_keys = true};
const FileType scene_type{"a .toml file", "a scene (.toml)", "is a scene; run, render or view it", robot_commands};
const FileType task_type{.format = "a .toml file",
                         .description = "a control task (.toml)",
                         .advice = "is a task; run, render or view it",
                         .commands = robot_commands,
                         .has_keys = true};

CommandOptions robot_run_options() {
    using enum Option::Type;
    return {
        .subject = "robots",
        .own = {{"--worlds", "W", "Worlds to step at once (default 1, or as many as the inputs have)", integer, 1},
                {"--keyframe", "NAME", "Start from this keyframe, and hold its controls"},
                {"--controls", "CSV", "A time column and one for each actuator; a row holds until the next", path},
                {"--inputs", "H5", "Each world's own starting state, controls and parameters", path},
                {"--record", "FIELDS",
                 "Some of qpos,qvel,act,ctrl,sensordata (the default), poses,contacts, and rgb,depth,segmentation "
                 "(a scene's default too)",
                 list},
                {"--noise", "A", "Add uniform noise of +-A to the controls, drawn for each world every 25 steps", real},
                {.name = "--contact",
                 .placeholder = "MODE",
                 .help = "mujoco (the default), anchored or comfree",
                 .choices = {"mujoco", "anchored", "comfree"}}},
        .refused = {"--field-error"},
        .takes_unknown_files = true,
        .note =
            "For robots, --set takes timestep, integrator, max_contacts, sweeps, comfree_stiffness and "
            "comfree_damping, and any key of a task. For URDF it takes floating_base, floor, servos and "
            "repair_inertia, "
            "each true or false."};
}

CommandOptions robot_render_options() {
    using enum Option::Type;
    return {.subject = "a model, a scene or a run of robots",
            .own = {{"--keyframe", "NAME", "Pose the model by this keyframe"},
                    {"--world", "N", "Of a run (default 0)", integer},
                    {"--samples", "N", "Rays for each pixel of a model (default 4)", integer, 1}}};
}

CommandOptions robot_view_options() {
    using enum Option::Type;
    return {.own = {{"--keyframe", "NAME", "Start from this keyframe"},
                    {"--controls", "CSV", "Controls over time, as for run", path},
                    {"--worlds", "W", "Worlds to show side by side (default 1)", integer, 1}}};
}

/// Puts what the command gives in place of the defaults, or of an earlier run's settings.
void apply_given(RobotSettings& settings, const RunRequest& request) {
    const Arguments& given = request.arguments;
    for (const std::string& assignment : request.assignments) settings.set(assignment);
    if (request.steps || request.time) {
        settings.steps = request.steps;
        settings.time = request.time;
        settings.earlier_duration.reset();
    }
    if (request.every) settings.every = request.every;
    if (request.seed) settings.seed = request.seed;
    if (given.has("--worlds")) settings.worlds = given.find<int>("--worlds");
    if (const auto mode = given.find<std::string>("--contact")) settings.choose_contact(*mode);
    settings.keyframe = given.get("--keyframe", settings.keyframe);
    settings.record = given.get("--record", settings.record);
    settings.noise = given.get("--noise", settings.noise);
}

RobotSettings settings_for(const RunRequest& request, Console& console) {
    RobotSettings settings{.file = request.file,
                           .controls = request.arguments.get<fs::path>("--controls"),
                           .inputs = request.arguments.get<fs::path>("--inputs")};
    if (request.original) take_source(settings, *request.original);
    if (request.earlier) {
        take_settings(settings, *request.earlier);
        if (settings.controls.empty()) settings.controls = controls_file_of(*request.earlier);
        if (settings.inputs.empty()) settings.inputs = inputs_file_of(*request.earlier);
    } else if (!settings.inputs.empty()) {
        take_replay_settings(settings, console);
    }
    apply_given(settings, request);
    return settings;
}

Json describe_model(const physics::Model& model) {
    std::vector<std::string> keyframes;
    for (const physics::Keyframe& keyframe : model.keyframes) keyframes.push_back(keyframe.name);
    return {{"kind", "robot"},
            {"name", model.name},
            {"nq", model.qpos.size()},
            {"nv", model.qvel.size()},
            {"na", model.act.size()},
            {"nu", model.ctrl.size()},
            {"nsensordata", model.sensordata.size()},
            {"nbody", model.bodies.size()},
            {"colliding_geoms", model.shapes.size()},
            {"timestep", model.timestep},
            {"integrator", model.integrator_name()},
            {"sweeps", physics::default_sweeps(model)},
            {"max_contacts", physics::default_max_contacts(model, kernel::MODE_MUJOCO)},
            {"keyframes", keyframes},
            {"actuators", model.ctrl.names},
            {"qpos", model.qpos.names},
            {"sensordata", model.sensordata.names}};
}

Json describe_scene(const Scene& scene, bool has_own_file) {
    const detail::CompiledModel& model = detail::CompiledModel::of(scene.model);
    Json json = describe_model(model.tables);
    json["cameras"] = camera_names(model.arrays, scene.scenery);
    if (!has_own_file) return json;
    json["kind"] = "scene";
    json["splats"] = Json::array();
    for (const BodySplats& set : scene.scenery.splats) json["splats"].push_back(set.name);
    return json;
}

Json describe_task(const Task& task) {
    std::vector<std::string> terms;
    for (const Term& term : task.cost) terms.push_back(term.name);
    Json json = {{"kind", "task"}, {"name", task.model.name()}, {"duration", task.duration}, {"terms", terms}};
    json.update(settings_of(task));
    return json;
}

class RobotsKind final : public Kind {
public:
    [[nodiscard]] std::vector<const FileType*> file_types() const override {
        return {&model_type, &scene_type, &task_type};
    }
    [[nodiscard]] const RunFormat* run_format() const override { return &robot_format; }

    [[nodiscard]] const FileType* recognise(const InputPath& input) const override {
        const bool is_model =
            !input.is_folder && has_any_ending(input.path, std::array{".xml", ".mjcf", ".urdf", ".mjb"});
        return is_model ? &model_type : nullptr;
    }

    /// A scene has no key that it must have, so any .toml file that another kind does not recognise is ours.
    [[nodiscard]] const FileType* guess(const InputPath& input) const override {
        if (input.toml) return robot_file_type(input.path) == RobotFile::task ? &task_type : &scene_type;
        return !input.is_folder && looks_like_xml(input.path) ? &model_type : nullptr;
    }

    [[nodiscard]] CommandOptions options(Command command) const override {
        switch (command) {
            case Command::run: return robot_run_options();
            case Command::render: return robot_render_options();
            case Command::view: return robot_view_options();
            default: return {};
        }
    }

    [[nodiscard]] Json describe_file(const fs::path& file, const FileType& type,
                                     const std::vector<std::string>& assignments) const override {
        if (&type == &task_type) return describe_task(physics::read_task(file, assignments, read_model).task);
        RobotSettings settings{.file = file};
        for (const std::string& assignment : assignments) settings.set(assignment);
        return describe_scene(RobotFiles(settings).scene, &type == &scene_type);
    }

    [[nodiscard]] Json describe_run(const fs::path& folder) const override {
        const RunReader reader(folder);
        Json json = {{"kind", "robot run"},
                     {"format_version", reader.stored().manifest()["format_version"]},
                     {"complete", reader.summary().has_value()},
                     {"frames", reader.frame_count()}};
        json.update(reader.stored().resolved_settings());
        if (reader.summary()) json.update(*reader.summary());
        return json;
    }

    void run(const RunRequest& request, Ranks& ranks, Console& console) const override {
        const RobotSettings settings = settings_for(request, console);
        const auto device = request.device_for(Job::physics);
        RobotSimulation simulation(settings, *device, ranks);

        for (const std::string& note : simulation.notes()) console.say("note: {}", note);
        for (const std::string& warning : simulation.warnings()) console.say("warning: {}", warning);
        console.say("{}: {}, {} of {:g} ms, on {}", simulation.model().name, counted(simulation.world_count(), "world"),
                    counted(simulation.schedule().last_step.value_or(0), "step"), 1e3 * simulation.model().timestep,
                    described(device->info()));
        if (ranks.size() > 1) console.say("Of {} ranks, each takes a share of the worlds", ranks.size());
        const DiskForecast forecast = simulation.disk_forecast();
        console.say("Needs about {} of disk", rounded(forecast.output_bytes, "B"));
        if (ranks.is_root()) require_disk(request.target, forecast, console);
        run_simulation(simulation, request.target, console);
    }

    bool check_finished(const fs::path& folder, Console& console) const override {
        const RunReader reader(folder);
        const Json summary = reader.summary().value_or(Json::object());
        for (const auto& [failure, words] :
             {std::pair("overflowed", "overflowed"), {"unconverged", "did not converge"}, {"diverged", "diverged"}}) {
            const std::size_t worlds = summary.value(fmt::format("{}_worlds", failure), Json()).size();
            if (worlds > 0) console.say("warning: {} {} in this run", counted(worlds, "world"), words);
        }
        if (summary.value("diverged_worlds", Json()).size() == reader.manifest().worlds)
            throw make_error("every world diverged");
        return true;
    }

    void export_run(const fs::path& folder, const fs::path& file, Console& console) const override {
        const RunReader reader(folder);
        if (!reader.summary())
            console.say("note: {} is unfinished, so the export ends at its last saved frame", folder.string());
        engine::export_run(reader, file, console);
        report_export(file,
                      counted(reader.frame_count(), "frame") + " of " + counted(reader.manifest().worlds, "world"),
                      console);
    }

    void render(const PictureSettings& given, const Arguments& arguments, Console& console) const override {
        if (given.cameras && (given.frames || arguments.has("--camera")))
            throw input_error("--cameras excludes --frames and --camera, except for splats");
        PictureSettings settings = given;
        if (!arguments.has("--up")) settings.orbit.view.up = Eigen::Vector3f::UnitZ();
        RobotPictures pictures(
            settings, {.keyframe = arguments.get<std::string>("--keyframe"),
                       .world = arguments.find<int>("--world"),
                       .samples = arguments.find<int>("--samples"),
                       .orbits = arguments.has("--fov") || arguments.has("--up") || arguments.has("--distance")});

        const std::size_t count = pictures.cameras().size();
        for (const std::string& note : pictures.notes()) console.say("note: {}", note);
        announce_pictures(pictures.name(), count, pictures.source_of_cameras(), pictures.device(), console);
        write_and_report(std::bind_front(&RobotPictures::write, &pictures), count, settings.files, console);
    }
};

}  // namespace

const Kind& robots_kind() {
    static const RobotsKind kind;
    return kind;
}

}  // namespace trine::engine
