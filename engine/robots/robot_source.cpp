#include "engine/robots/robot_source.h"

#include <fmt/ranges.h>

#include <cmath>

#include "engine/output/json.h"
#include "engine/output/portable_path.h"
#include "engine/output/provenance.h"
#include "engine/robots/control_loop.h"
#include "engine/robots/model_file.h"
#include "foundation/text/decimal.h"
#include "foundation/text/spelling.h"
#include "foundation/text/table_reader.h"
#include "physics/api/compiled_model.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;

std::vector<std::string_view> setting_names() {
    std::vector<std::string_view> names{"timestep", "integrator",        "max_contacts",
                                        "sweeps",   "comfree_stiffness", "comfree_damping"};
    for (const auto& option : urdf_options) names.push_back(option.first);
    return names;
}

template <class T>
T positive(std::string_view key, std::string_view text, bool or_zero = false) {
    const T value = parse_number<T>(text).value_or(-1);
    if (!std::isfinite(value) || value < 0 || (value == 0 && !or_zero)) {
        throw input_error("{} must be a positive {}, and is '{}'", key,
                          std::is_integral_v<T> ? "whole number" : "number", text);
    }
    return value;
}

physics::Model edited_model(const Scene& scene, const RobotSettings& settings) {
    const detail::CompiledModel& compiled = detail::CompiledModel::of(scene.model);
    const auto changes = [&](const auto& override) { return compiled.arrays[override.first]() != override.second; };
    if (std::ranges::none_of(settings.overrides, changes)) return compiled.tables;
    physics::ModelArrays arrays = compiled.arrays;
    for (const auto& [name, value] : settings.overrides) arrays.arrays.at(name).values = {value};
    return import_model(arrays, settings.file);
}

std::vector<std::string> task_overrides_for(const RobotSettings& settings) {
    if (settings.worlds.value_or(1) != 1 || !settings.controls.empty() || !settings.inputs.empty() ||
        settings.noise != 0) {
        throw InputError(
            "a task plans the controls of one world, so it takes no --worlds, --controls, --inputs or --noise");
    }
    std::vector<std::string> overrides = settings.task_overrides;
    if (!settings.keyframe.empty()) overrides.push_back(string_override("keyframe", settings.keyframe));
    if (settings.seed) overrides.push_back(fmt::format("planner.seed={}", *settings.seed));
    return overrides;
}

}  // namespace

void RobotSettings::set(std::string_view assignment) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string_view::npos)
        throw input_error("a setting is written key=value, and '{}' has no '='", assignment);
    const std::string_view key = assignment.substr(0, equals), value = assignment.substr(equals + 1);
    const auto* const urdf_option =
        std::ranges::find_if(urdf_options, [&](const auto& option) { return option.first == key; });
    if (urdf_option != urdf_options.end()) {
        if (value != "true" && value != "false") throw input_error("{} must be true or false, and is '{}'", key, value);
        urdf.*urdf_option->second = value == "true";
    } else if (key == "timestep") {
        overrides["opt.timestep"] = positive<double>(key, value);
    } else if (key == "integrator") {
        overrides["opt.integrator"] = physics::integrator_code(value);
    } else if (key == "sweeps") {
        options.solver.sweeps = positive<int>(key, value);
    } else if (key == "max_contacts") {
        options.max_contacts = positive<int>(key, value);
    } else if (key == "comfree_stiffness") {
        options.solver.comfree_stiffness = positive<float>(key, value);
    } else if (key == "comfree_damping") {
        options.solver.comfree_damping = positive<float>(key, value, true);
    } else if (robot_file_type(file) == RobotFile::task) {
        std::erase(task_overrides, assignment);
        task_overrides.emplace_back(assignment);
        const toml::table values = parse_override(task_overrides.back());  // these two may be an earlier run's
        if (values.at_path("planner.seed")) seed.reset();
        if (values.contains("keyframe")) keyframe.clear();
    } else {
        throw input_error("there is no setting '{}'; robots have {}. The nearest is '{}'", key,
                          fmt::join(setting_names(), ", "), nearest_word(key, setting_names()));
    }
}

void RobotSettings::choose_contact(std::string_view mode) {
    const auto* const found = std::ranges::find(physics::contact_mode_names, mode);
    if (found == physics::contact_mode_names.end()) throw input_error("there is no contact mode '{}'", mode);
    options.solver.mode = int(found - physics::contact_mode_names.begin());
    if (options.solver.mode == kernel::MODE_MUJOCO)
        options.solver.sweeps = 0;  // an earlier run's would select anchored
}

physics::ReadModel RobotSettings::model_reader() const {
    return [given = urdf](const fs::path& model, UrdfOptions wanted) {
        for (const auto& [name, member] : urdf_options) wanted.*member |= given.*member;
        return read_model(model, wanted);
    };
}

RobotFiles::RobotFiles(const RobotSettings& settings, const DeviceChoice& device)
    : file_type(robot_file_type(settings.file)), scene(read(settings, device)) {}

Scene RobotFiles::read(const RobotSettings& settings, const DeviceChoice& device) {
    if (file_type == RobotFile::model) return {read_model(settings.file, settings.urdf)};
    if (file_type == RobotFile::scene) {
        SceneFile file = read_scene(settings.file, settings.scene_overrides, settings.model_reader(), device);
        toml = std::move(file.toml);
        splat_files = std::move(file.splat_files);
        return std::move(file.scene);
    }
    physics::TaskFile file = physics::read_task(settings.file, task_overrides_for(settings), settings.model_reader());
    toml = std::move(file.toml);
    motion_csv = std::move(file.motion_csv);
    motion_file = file.motion_file;
    return {.model = task.emplace(std::move(file.task)).model, .model_file = file.model_file};
}

RobotSource::RobotSource(const RobotSettings& settings, const DeviceInfo& device)
    : RobotFiles(settings, {device.backend, device.index, device.threads}), model(edited_model(scene, settings)) {
    if (task) task->planner.simulation.device = {device.backend, device.index, device.threads};
    if (task && settings.plans_without_adapting) {
        if (task->planner.noise.empty()) task->planner.noise = {0.2f};
        if (task->planner.temperature == 0) task->planner.temperature = 0.01f;
        task->planner.iteration_annealing = 1;
    }
    if (task && settings.plans_with_anchored && task->planner.simulation.contact == ContactMode::mujoco)
        task->planner.simulation.contact = ContactMode::anchored;
    if (!settings.keyframe.empty()) scene.keyframe = settings.keyframe;
}

const physics::ModelArrays& RobotSource::arrays() const { return detail::CompiledModel::of(scene.model).arrays; }

const physics::Keyframe& RobotSource::keyframe() const {
    return scene.keyframe.empty() ? model.initial : model.keyframe(scene.keyframe);
}

Json RobotSource::describe(const RobotSettings& settings, const physics::Worlds& worlds, std::optional<int> steps,
                           int every) const {
    const auto path_or_null = [](const fs::path& path) { return path.empty() ? Json() : Json(absolute_path(path)); };
    const DeviceInfo& device = worlds.queue().device().info();
    const physics::WorldOptions& options = worlds.options();
    const char* const source = task ? "task" : file_type == RobotFile::scene ? "scene" : "model";
    Json json = {{source, path_or_null(settings.file)},
                 {"model_name", model.name},
                 {"keyframe", scene.keyframe.empty() ? Json() : Json(scene.keyframe)},
                 {"controls", path_or_null(settings.controls)},
                 {"inputs", path_or_null(settings.inputs)},
                 {"worlds", worlds.count()},
                 {"steps", steps ? Json(*steps) : Json()},
                 {"every", every},
                 {"timestep", model.timestep},
                 {"integrator", model.integrator_name()},
                 {"noise", settings.noise},
                 {"seed", settings.seed.value_or(0)},
                 {"contact", physics::contact_mode_names.at(options.solver.mode)},
                 {"comfree_stiffness", options.solver.comfree_stiffness},
                 {"comfree_damping", options.solver.comfree_damping},
                 {"sweeps", options.solver.sweeps},
                 {"max_contacts", options.max_contacts}};
    json.update(settings_of(device));
    for (const auto& [name, member] : urdf_options) {
        if (settings.urdf.*member) json[std::string(name)] = true;
    }
    if (!scene.model_file.empty()) json["model_file"] = path_or_null(scene.model_file);
    if (!motion_file.empty()) json["motion"] = path_or_null(motion_file);
    if (!task) return json;
    if (scene.keyframe.empty()) json.erase("keyframe");  // the task's file says where it starts
    json.update(settings_of(*task));
    json["duration"] = task->duration;
    json["overrides"] = settings.task_overrides;
    return json;
}

}  // namespace trine::engine
