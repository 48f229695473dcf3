// trine::Model, and domain randomisation.
#include <nanobind/stl/tuple.h>

#include "apps/python/core/keywords.h"
#include "physics/api/compiled_model.h"
#include "trine/detail/model_arrays.h"

namespace trine::python {
namespace {

Model model_from_file(const std::filesystem::path& file, const std::map<std::string, bool>& options) {
    UrdfOptions urdf;
    for (const auto& [name, member] : urdf_options)
        urdf.*member = options.contains(std::string(name)) && options.at(std::string(name));
    return Model(file, urdf);
}

/// Reads the dataclass of trine/_arrays.py.
Model model_from_arrays(nb::handle given) {
    detail::ModelArrays model;
    for (const auto [name, values] : nb::cast<nb::dict>(given.attr("arrays"))) {
        const auto array = nb::cast<nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>>(values);
        model.arrays[nb::cast<std::string>(name)] = {{array.data(), array.data() + array.size()}, int(array.shape(1))};
    }
    const auto read = [&]<class T>(const char* name, T& member) { member = nb::cast<T>(given.attr(name)); };
    read("names", model.names);
    read("name", model.name);
    read("version", model.version);
    read("enums", model.enums);
    read("quantities", model.quantities);
    const auto bytes = nb::cast<nb::bytes>(given.attr("texture_bytes"));
    model.texture_bytes.assign(bytes.c_str(), bytes.c_str() + bytes.size());
    const nb::gil_scoped_release released;
    return Model(std::move(model));
}

/// Pickle then calls `model_from_members` of trine/_arrays.py, with the members of that dataclass.
nb::tuple reduce_model(const Model& model) {
    detail::ModelArrays given = model.arrays();
    nb::dict arrays;
    for (auto& [name, array] : given.arrays) {
        const std::size_t columns = array.columns, rows = columns > 0 ? array.values.size() / columns : 0;
        arrays[name.c_str()] = adopt<double>(std::move(array.values), {rows, columns});
    }
    nb::dict names;
    for (const auto& [element, list] : given.names) names[element.c_str()] = to_texts(list);
    return nb::make_tuple(
        nb::module_::import_("trine._arrays").attr("model_from_members"),
        nb::make_tuple(arrays, names, to_text(given.name), given.version, given.enums, given.quantities,
                       nb::bytes(given.texture_bytes.data(), given.texture_bytes.size())));
}

/// [rows, columns], by its name in mjModel, such as "jnt_range", "nq" or "opt.gravity".
std::optional<NumpyArray<double>> find_array(const Model& model, std::string_view name) {
    const auto& arrays = detail::CompiledModel::of(model).arrays.arrays;
    const auto found = arrays.find(name);
    if (found == arrays.end()) return {};
    const physics::Array& array = found->second;
    return adopt<double>(array.values, {std::size_t(array.rows()), std::size_t(array.columns)});
}

List<nb::str> element_names(const Model& model, std::string_view element) {
    const auto& names = detail::CompiledModel::of(model).arrays.names;
    const auto found = names.find(element);
    return to_texts(found != names.end() ? found->second : std::vector<std::string>());
}

nb::dict draw_parameters(const Model& model, int worlds,
                         const std::vector<std::tuple<std::string, float, float>>& ranges, std::uint64_t seed) {
    std::vector<Scaling> scalings;
    for (const auto& [parameter, low, high] : ranges) scalings.push_back({parameter, low, high});
    return keywords_of(without_gil([&] { return randomise(model, worlds, scalings, seed); }));
}

}  // namespace

void bind_model(nb::module_& module) {
    module.def("urdf_options", [] {
        std::vector<std::string_view> names;
        for (const auto& option : urdf_options) names.push_back(option.first);
        return names;
    });
    nb::class_<Model>(module, "Model")
        .def_static("from_file", model_from_file, nb::call_guard<nb::gil_scoped_release>())
        .def_static("from_arrays", model_from_arrays)
        .def("__reduce__", reduce_model)
        .def("find_array", find_array)
        .def("element_names", element_names)
        .def("name", &Model::name)
        .def("timestep", &Model::timestep)
        .def("with_timestep", &Model::with_timestep, nb::call_guard<nb::gil_scoped_release>())
        .def("size", &Model::size)
        .def("shape", &Model::shape)
        .def("labels", &Model::labels)
        .def("initial_state", [](const Model& model) { return keywords_of(model.initial_state()); })
        .def("keyframe", [](const Model& model, std::string_view name) { return keywords_of(model.keyframe(name)); })
        .def("default_max_contacts", &Model::default_max_contacts)
        .def("randomise", draw_parameters);
}

}  // namespace trine::python
