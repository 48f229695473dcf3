// trine info
#include <fmt/ranges.h>

#include "apps/cli/commands.h"
#include "apps/cli/options.h"
#include "apps/cli/plasma.h"
#include "apps/cli/tokamak.h"
#include "engine/robots/robot_simulation.h"
#include "engine/tokamak/equilibrium_facts.h"
#include "physics/api/compiled_model.h"
#include "physics/layout.h"
#include "physics/solver_options.h"
#include "splatting/arrays.h"
#include "splatting/formats/recognise.h"
#include "trine/splat_files.h"

namespace trine::cli {
namespace {

using engine::FileKind, engine::Json;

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
            {"max_contacts", physics::default_max_contacts(model)},
            {"keyframes", keyframes},
            {"actuators", model.ctrl.names},
            {"qpos", model.qpos.names},
            {"sensordata", model.sensordata.names}};
}

Json describe_scene(const Scene& scene, bool has_own_file) {
    const detail::CompiledModel& model = detail::CompiledModel::of(scene.model);
    Json json = describe_model(model.tables);
    json["cameras"] = engine::camera_names(model.arrays, scene.scenery);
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
    json.update(engine::settings_of(task));
    return json;
}

Json describe_run(const engine::RunReader& run) {
    Json json = {{"kind", "robot run"},
                 {"format_version", engine::robot_files.version},
                 {"complete", run.summary().has_value()},
                 {"frames", run.frame_count()}};
    json.update(run.manifest().settings);
    if (run.summary()) json.update(*run.summary());
    return json;
}

/// With the fewest digits that give the same floats.
Json describe_point(const Eigen::Vector3f& point) {
    return Json::parse(fmt::format("[{}, {}, {}]", point.x(), point.y(), point.z()));
}

Json describe_splats(const SplatFile& file) {
    const Eigen::AlignedBox3f box = splatting::bounds_of(file.splats);
    return {{"kind", "splats"},
            {"format", file.format},
            {"count", file.splats.size()},
            {"degree", file.splats.degree},
            {"antialiased", file.splats.antialiased},
            {"dropped", file.dropped},
            {"bounds", box.isEmpty() ? Json() : Json::array({describe_point(box.min()), describe_point(box.max())})},
            {"notes", file.notes}};
}

Json describe_generator(const GeneratorFile& file) {
    return {{"kind", "splats"},
            {"format", file.format},
            {"count", file.count},
            {"degree", file.degree},
            {"changes_with", file.moves ? "time" : "view"},
            {"frames", file.frames > 0 ? Json(file.frames) : Json()},
            {"background", describe_point(file.background)},
            {"notes", file.notes}};
}

/// For a person, so with no quotes, and none of the digits that a float gains as a double.
std::string plain(const Json& value) {
    if (value.is_string() && !value.get<std::string>().empty()) return value.get<std::string>();
    if (value.is_string() || value.empty()) return "none";
    if (value.is_number_float()) return fmt::format("{:.6g}", value.get<double>());
    if (value.is_primitive()) return value.dump();
    std::vector<std::string> parts;
    for (const auto& [key, item] : value.items()) {
        const std::string text = item.is_structured() && !item.empty() ? '[' + plain(item) + ']' : plain(item);
        parts.push_back(value.is_object() ? fmt::format("{} {}", key, text) : text);
    }
    return fmt::format("{}", fmt::join(parts, ", "));
}

/// A list of records, such as species, takes a line for each.
void print_table(const Json& info) {
    std::size_t width = 0;
    for (const auto& entry : info.items()) width = std::max(width, entry.key().size());
    for (const auto& [key, value] : info.items()) {
        const bool has_records = value.is_array() && !value.empty() && value.front().is_object();
        std::string_view label = key;
        for (const Json& line : has_records ? value : Json::array({value}))
            fmt::print("{:<{}}  {}\n", std::exchange(label, ""), width, plain(line));
    }
}

struct Request {
    std::string file;
    std::vector<std::string> settings;
    bool json = false;
};

Json describe(const std::filesystem::path& file, const std::vector<std::string>& settings) {
    const FileKind kind = engine::kind_of(file);
    const bool has_keys = kind == FileKind::plasma_deck || kind == FileKind::tokamak_deck || kind == FileKind::task;
    if (!has_keys && !settings.empty())
        throw input_error("--set applies to a deck or a task, and {} is neither", file.string());
    switch (kind) {
        case FileKind::model:
        case FileKind::scene: return describe_scene(engine::open_scene(file), kind == FileKind::scene);
        case FileKind::task: return describe_task(load_task(file, settings));
        case FileKind::plasma_deck: return describe_plasma_deck(file, settings);
        case FileKind::tokamak_deck: return describe_tokamak_deck(file, settings);
        case FileKind::equilibrium: return engine::describe_equilibrium(file);
        case FileKind::splats:
            return splatting::holds_generator(file) ? describe_generator(load_generator(file))
                                                    : describe_splats(load_splats(file));
        case FileKind::robot_run: return describe_run(engine::RunReader(file));
        case FileKind::plasma_run: return describe_plasma_run(file);
        case FileKind::tokamak_run: return describe_tokamak_run(file);
        default: throw wrong_kind(file, kind);
    }
}

void show_info(const Request& request) {
    const Json info = describe(request.file, request.settings);
    if (request.json) return fmt::print("{}", engine::to_text(info));
    print_table(info);
}

}  // namespace

void add_info(CLI::App& app) {
    const auto request = std::make_shared<Request>();
    CLI::App* command =
        app.add_subcommand("info", "Describe a model, a scene, a task, a deck, an equilibrium, a run or splats");
    command
        ->add_option("FILE", request->file,
                     "A model (.xml, .urdf, .mjb), a scene, a task or a deck (.toml), a G-EQDSK file, a run's "
                     "folder or splats")
        ->required()
        ->type_name("");
    command->add_option("--set", request->settings, "Replace any key of a deck or a task")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
    command->add_flag("--json", request->json, "Print JSON");
    command->callback([request] { show_info(*request); });
}

}  // namespace trine::cli
