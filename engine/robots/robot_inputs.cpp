#include "engine/robots/robot_inputs.h"

#include "engine/output/json.h"
#include "engine/output/provenance.h"
#include "engine/robots/model_file.h"
#include "foundation/text/table_reader.h"
#include "physics/api/compiled_model.h"

namespace trine::engine {
namespace {

constexpr std::size_t max_listed_values = 3;
constexpr std::size_t max_copied_controls = std::size_t{64} << 20;  // bytes

/// A short array's values, or a long one's digest. Both are of floats, as kernels read them: the last bits of the
/// doubles that MuJoCo's compiler gives can differ between machines.
Json describe(const physics::Array& array) {
    const std::vector<float> values(array.values.begin(), array.values.end());
    if (values.size() > max_listed_values) return Checksum().add(values).text();
    Json listed = Json::array();
    for (const float value : values)
        listed.push_back(std::isfinite(value) ? Json::parse(fmt::format("{}", value)) : Json());
    return values.size() == 1 ? listed[0] : listed;
}

std::string checksum_of(const Splats& splats) {
    Checksum checksum;
    return checksum.add(splats.means)
        .add(splats.scales)
        .add(splats.rotations)
        .add(splats.opacities)
        .add(splats.harmonics)
        .text();
}

/// A scene's text, in which each set of splats has only its file's name. The manifest says where that file is.
std::string without_splat_folders(std::string text, const std::map<std::string, std::filesystem::path>& files) {
    for (const auto& [name, file] : files) {
        const toml::table values = parse_toml(text, "the scene", {});
        text = with_string_replaced(text, *values["splats"][name]["file"].node(), file.filename().string());
    }
    return text;
}

}  // namespace

Json describe_arrays(const physics::ModelArrays& model) {
    Json json = Json::object();
    for (const auto& [name, array] : model.arrays) {
        const bool depends_on_paths = name.find("path") != std::string::npos || name == "nbuffer";
        const bool is_derived = name.starts_with("mesh_poly");  // from the vertices, and not among version 1's arrays
        if (!array.values.empty() && !depends_on_paths && !is_derived) json[name] = describe(array);
    }
    for (const auto& [element, names] : model.names) {
        if (!names.empty()) json[element + "_names"] = Checksum().add(to_text(names)).text();
    }
    if (!model.texture_bytes.empty()) json["tex_data"] = Checksum().add(model.texture_bytes).text();
    return json;
}

Json checksums_of(const Inputs& inputs) {
    Json json;
    for (const auto& [field, values] : inputs.fields)
        json[std::string(field_info(field).name)] = Checksum().add(values).text();
    for (const auto& [name, values] : inputs.parameters) json[name] = Checksum().add(values).text();
    return json;
}

Json inputs_of(const RobotFiles& source, const RobotSettings& settings, const Inputs& inputs) {
    Json json = Json::object();
    if (source.task) {
        json["task"] = values_of(source.toml, settings.task_overrides, {"model", "motion", "duration"});
        for (const Term& term : source.task->cost) json["goals"][term.name] = Checksum().add(term.goal).text();
    } else if (source.file_type == RobotFile::scene) {
        json["scene"] = values_of(source.toml, {}, {"model"});
        drop_splat_paths(json);
        for (const BodySplats& set : source.scene.scenery.splats) json["splats"][set.name] = checksum_of(set.splats);
    }
    if (const Json checksums = checksums_of(inputs); !checksums.is_null()) json["inputs"] = checksums;
    json["model"] = describe_arrays(detail::CompiledModel::of(source.scene.model).arrays);
    return json;
}

std::string checksum_of(const physics::ControlSchedule& controls) {
    return Checksum().add(controls.starts).add(controls.values).text();
}

KeptInputs inputs_to_keep(const RobotSource& source, const RobotSettings& settings, Inputs inputs,
                          std::string controls_csv) {
    KeptInputs kept;
    kept.arrays[model_copy] = [model = source.scene.model](const hdf5::Object& file) {
        write_model_arrays(file, model.arrays());
    };
    if (!source.toml.empty()) {
        kept.texts[source.task ? task_copy : scene_copy] =
            naming_copies(without_splat_folders(source.toml, source.splat_files), robot_format);
    }
    if (!source.motion_csv.empty()) kept.texts[motion_copy] = source.motion_csv;
    for (const auto& [name, file] : source.splat_files) kept.large["splats." + quoted_toml(name)] = file;

    if (controls_csv.size() > max_copied_controls && std::filesystem::is_regular_file(settings.controls)) {
        kept.large["controls"] = settings.controls;
    } else if (!controls_csv.empty()) {
        kept.texts[controls_copy] = std::move(controls_csv);
    }
    if (inputs.controls && sizeof(float) * inputs.controls->values.size() > max_copied_controls) {
        kept.large["inputs"] = settings.inputs;
        inputs.controls.reset();
    }
    if (!inputs.fields.empty() || !inputs.parameters.empty() || inputs.controls) {
        kept.arrays[inputs_copy] = [model = source.scene.model, given = std::make_shared<Inputs>(std::move(inputs))](
                                       const hdf5::Object& file) { write_inputs(file, *given, model); };
    }
    return kept;
}

}  // namespace trine::engine
