#include "engine/robots/model_file.h"

#include <cfloat>
#include <climits>

#include "engine/output/json.h"
#include "engine/output/provenance.h"
#include "engine/robots/robot_files.h"

namespace trine::engine {
namespace {

constexpr const char *index_attribute = "model", *texture_dataset = "tex_data";
// A dataset takes about 300 bytes and some time, and a model has hundreds of arrays that are smaller than that.
constexpr std::size_t max_inline_values = 16;

bool is_exact_as_float(double value) { return std::abs(value) <= FLT_MAX && double(float(value)) == value; }

bool fits_index(const detail::Array& array) {
    return array.values.size() <= max_inline_values &&
           std::ranges::all_of(array.values, [](double value) { return std::isfinite(value); });
}

/// Meshes are most of a model, and MuJoCo holds them as floats and integers.
void write_array(const hdf5::Object& file, const std::string& name, const detail::Array& array) {
    const hdf5::Shape shape{array.values.size() / array.columns, std::size_t(array.columns)};
    if (!std::ranges::all_of(array.values, is_exact_as_float))
        return file.create_dataset<double>(name, shape).write(array.values);
    file.create_dataset<float>(name, shape).write(std::vector<float>(array.values.begin(), array.values.end()));
}

hdf5::Object open_sized(const hdf5::Object& file, const std::string& name) {
    hdf5::Object dataset = file.open_dataset(name);
    double values = 1;
    for (const std::size_t extent : dataset.shape()) values *= double(extent);
    if (values > INT_MAX) throw make_error("/{} has {:.3g} values, and may have {}", name, values, INT_MAX);
    return dataset;
}

}  // namespace

void write_model_arrays(const hdf5::Object& file, const detail::ModelArrays& model) {
    nlohmann::json arrays;
    for (const auto& [name, array] : model.arrays) {
        arrays[name]["columns"] = array.columns;
        if (fits_index(array)) {
            arrays[name]["values"] = array.values;
        } else {
            write_array(file, name, array);
        }
    }
    file.create_dataset<std::uint8_t>(texture_dataset, {model.texture_bytes.size()}).write(model.texture_bytes);
    file.set_ascii(index_attribute, to_ascii({{"name", model.name},
                                              {"mujoco_version", model.version},
                                              {"enums", model.enums},
                                              {"names", model.names},
                                              {"quantities", model.quantities},
                                              {"arrays", arrays}}));
}

detail::ModelArrays read_model_arrays(const hdf5::Object& file) {
    if (!file.has_attribute(index_attribute)) throw make_error("it is not a run's copy of a model");
    const Json index = Json::parse(file.text_attribute(index_attribute));
    detail::ModelArrays model{.name = index.at("name"),
                              .version = read_count<int>(index.at("mujoco_version")),
                              .texture_bytes = open_sized(file, texture_dataset).read<std::uint8_t>()};
    for (const auto& [name, value] : index.at("enums").items()) model.enums[name] = read_count<int>(value);
    index.at("names").get_to(model.names);
    index.at("quantities").get_to(model.quantities);
    for (const auto& [name, entry] : index.at("arrays").items()) {
        model.arrays[name] = {entry.contains("values") ? entry["values"].get<std::vector<double>>()
                                                       : open_sized(file, name).read<double>(),
                              read_count<int>(entry.at("columns"))};
    }
    return model;
}

Model read_model(const std::filesystem::path& file, const UrdfOptions& urdf) {
    if (file.extension() != ".h5") return Model(file, urdf);
    return reading(file, [&] { return Model(read_model_arrays(open_versioned(file, robot_format.version))); });
}

}  // namespace trine::engine
