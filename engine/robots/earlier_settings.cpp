#include "engine/robots/earlier_settings.h"

#include "engine/output/export.h"
#include "engine/output/provenance.h"
#include "engine/robots/model_file.h"
#include "engine/robots/robot_inputs.h"
#include "foundation/text/table_reader.h"
#include "physics/api/compiled_model.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;

std::string text_or_empty(const Json& value) { return value.is_string() ? value.get<std::string>() : ""; }

void take_contact_mode(RobotSettings& settings, const Json& stored) {
    settings.choose_contact(stored.at("contact").get<std::string>());
    for (const char* key : {"comfree_stiffness", "comfree_damping"})
        settings.set(fmt::format("{}={}", key, to_ascii(stored.at(key))));
}

void take_urdf_options(UrdfOptions& urdf, const Json& stored) {
    for (const auto& [name, member] : urdf_options) urdf.*member |= stored.value(name, false);
}

/// The settings whose defaults come from the model.
void take_step_settings(RobotSettings& settings, const Json& stored) {
    for (const char* key : {"timestep", "integrator", "sweeps", "max_contacts"}) {
        if (stored.at(key) != 0) settings.set(fmt::format("{}={}", key, to_ascii(stored[key])));
    }
}

/// The provenance of an export of robots, and the step of its last frame.
std::optional<std::pair<Json, std::int64_t>> read_export(const fs::path& path) {
    if (!fs::is_regular_file(path) || !hdf5::is_file_that(path, is_export)) return {};
    const hdf5::Object file = open_versioned(path, robot_format.version);
    const auto parsed = [&](const char* name) { return Json::parse(file.text_attribute(name)); };
    Json provenance;
    if (file.has_attribute("run")) {
        provenance = provenance_of(parsed("run"));
    } else {
        for (const char* name : {"settings", "inputs"}) provenance[name] = parsed(name);
    }
    if (!provenance["settings"].contains("contact") || std::ranges::count(file.children(), "step") == 0) return {};
    const hdf5::Object steps = file.open_dataset("step");
    const std::size_t frames = steps.shape().at(0);
    return {{provenance, frames > 0 ? steps.read_rows<std::int64_t>(frames - 1, 1).at(0) : 0}};
}

/// The checksum of a model's or a scene's model, as an export has it. It spares reading a scene's splats.
Json model_checksum(const fs::path& file, const physics::ReadModel& read) {
    const auto checksum = [](const Model& model) {
        return Checksum().add(to_text(describe_arrays(detail::CompiledModel::of(model).arrays))).text();
    };
    if (robot_file_type(file) == RobotFile::model) return checksum(read(file, {}));
    const toml::table toml = read_toml(file, {});
    TableReader root(toml, "");
    return root.has("model") ? checksum(physics::model_of(root, file.parent_path() / root.text("model"), read)) : "";
}

}  // namespace

void take_source(RobotSettings& settings, const StoredRun& run) {
    settings.task_overrides = run.overrides();
    if (!run.has_copy(model_copy)) {
        settings.urdf.as_in_mujoco = true;  // as version 1 read URDF
        for (const char* key : {"model", "scene", "task"}) {
            if (!run.input_path(key).empty()) settings.file = run.input_path(key);
        }
        if (fs::exists(settings.file)) return;
        throw input_error("{} is a run of {}, which is gone; name the model or a scene after the run",
                          run.folder().string(), settings.file.string());
    }
    if (run.has_copy(motion_copy)) std::ignore = run.checked_copy(motion_copy);
    settings.file = run.checked_copy(model_copy);
    for (const char* copy : {scene_copy, task_copy}) {
        if (run.has_copy(copy)) settings.file = run.checked_copy(copy);
    }
    for (const std::string& role : run.large_inputs()) {
        if (role.starts_with("splats."))
            settings.scene_overrides.push_back(string_override(role + ".file", run.find_large_input(role).string()));
    }
}

fs::path controls_file_of(const StoredRun& run) {
    if (std::ranges::count(run.large_inputs(), "controls") > 0) return run.find_large_input("controls");
    return run.has_copy(controls_copy) ? run.checked_copy(controls_copy) : run.input_path("controls");
}

fs::path inputs_file_of(const StoredRun& run) {
    if (std::ranges::count(run.large_inputs(), "inputs") > 0) return run.find_large_input("inputs");
    return held_inputs_file_of(run);
}

fs::path held_inputs_file_of(const StoredRun& run) {
    if (run.has_copy(inputs_copy)) return run.checked_copy(inputs_copy);
    return run.has_copy(model_copy) ? fs::path() : run.input_path("inputs");
}

void take_settings(RobotSettings& settings, const StoredRun& run) {
    settings.task_overrides = run.overrides();
    run.read_manifest([&](const Json& manifest) {
        const Json& stored = manifest.at("settings");
        take_contact_mode(settings, stored);
        take_step_settings(settings, stored);
        take_urdf_options(settings.urdf, stored);
        if (!run.has_copy(model_copy)) settings.urdf.as_in_mujoco = true;  // as version 1 read URDF
        settings.plans_without_adapting = stored.contains("method") && !stored.contains("adapts");
        settings.plans_with_anchored = !stored.contains("planner_contact");
        settings.keyframe = text_or_empty(stored.value("keyframe", Json()));
        settings.steps = read_count<int>(stored.at("steps"));
        if (stored.contains("duration")) settings.earlier_duration = stored["duration"].get<double>();
        settings.every = read_count<int>(stored.at("every"));
        settings.worlds = read_count<int>(stored.at("worlds"));
        settings.noise = stored.at("noise");
        settings.seed = read_count<std::uint64_t>(stored.at("seed"));
        for (const auto& series : manifest.at("series").items()) {
            if (series.key() != "cost") settings.record.push_back(series.key());
        }
        for (const Json& image : manifest.value("images", Json::array())) settings.record.push_back(image.at("kind"));
    });
}

void take_replay_settings(RobotSettings& settings, Console& console) {
    const auto exported = reading(settings.inputs, [&] { return read_export(settings.inputs); });
    if (!exported) return;
    const Json& provenance = exported->first;
    reading(settings.inputs, [&] { take_urdf_options(settings.urdf, provenance.at("settings")); });
    const Json checksum = model_checksum(settings.file, settings.model_reader());
    reading(settings.inputs, [&] {
        const Json &stored = provenance.at("settings"), &inputs = provenance.at("inputs");
        settings.steps = int(std::clamp<std::int64_t>(exported->second, 0, INT_MAX));
        take_contact_mode(settings, stored);
        if (inputs.at("model") != checksum) {
            return console.say("note: {} is of another model, so it will not replay exactly", settings.inputs.string());
        }
        take_step_settings(settings, stored);
        settings.keyframe =
            text_or_empty(stored.value("keyframe", inputs.value(Json::json_pointer("/task/keyframe"), Json())));
    });
}

}  // namespace trine::engine
