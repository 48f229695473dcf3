#include "engine/robots/robot_inputs.h"

#include "engine/output/provenance.h"
#include "foundation/text/table_reader.h"

namespace trine::engine {
namespace {

constexpr std::size_t max_listed_values = 3;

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

Json describe(const physics::ModelArrays& model) {
    Json json = Json::object();
    for (const auto& [name, array] : model.arrays) {
        const bool depends_on_paths = name.find("path") != std::string::npos || name == "nbuffer";
        if (!array.values.empty() && !depends_on_paths) json[name] = describe(array);
    }
    for (const auto& [element, names] : model.names) {
        if (!names.empty()) json[element + "_names"] = Checksum().add(to_text(names)).text();
    }
    if (!model.texture_bytes.empty()) json["tex_data"] = Checksum().add(model.texture_bytes).text();
    return json;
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

}  // namespace

Json inputs_of(const RobotSource& source, const RobotSettings& settings, const Inputs& inputs) {
    Json json = Json::object();
    if (source.task) {
        json["task"] =
            values_of(read_toml_text(settings.file), settings.task_overrides, {"model", "motion", "duration"});
        for (const Term& term : source.task->cost) json["goals"][term.name] = Checksum().add(term.goal).text();
    } else if (source.file_type == RobotFile::scene) {
        json["scene"] = values_of(read_toml_text(settings.file), {}, {"model"});
        for (const BodySplats& set : source.scene.scenery.splats) json["splats"][set.name] = checksum_of(set.splats);
    }
    for (const auto& [field, values] : inputs.fields)
        json["inputs"][std::string(field_info(field).name)] = Checksum().add(values).text();
    for (const auto& [name, values] : inputs.parameters) json["inputs"][name] = Checksum().add(values).text();
    json["model"] = describe(source.arrays());
    return json;
}

std::string checksum_of(const physics::ControlSchedule& controls) {
    return Checksum().add(controls.starts).add(controls.values).text();
}

}  // namespace trine::engine
