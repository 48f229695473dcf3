// The table of fields, from which the package makes State, Data and the shapes of parameters.
#include "apps/python/core/bindings.h"

namespace trine::python {

void bind_fields(nb::module_& module) {
    nb::enum_<Field> fields(module, "Field");
    // The names are string literals, and so end in a null.
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the names are literals
    for (const FieldInfo& info : data_fields) fields.value(info.name.data(), field_named(info.name));
    nb::enum_<ModelField> parameters(module, "ModelField");
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the names are literals
    for (const FieldInfo& info : model_fields) parameters.value(info.name.data(), model_field_named(info.name));

    nb::class_<FieldInfo>(module, "FieldInfo")
        .def_ro("name", &FieldInfo::name)
        .def_ro("rows", &FieldInfo::rows)
        .def_ro("columns", &FieldInfo::columns)
        .def_prop_ro("lists_contacts", [](const FieldInfo& info) { return info.stage == Stage::contact_list; })
        .def_prop_ro("writable", &FieldInfo::writable)
        .def_prop_ro("dtype",
                     [](const FieldInfo& info) { return info.type == ElementType::int32 ? "int32" : "float32"; });
    module.def("field_named", field_named);
    module.def("field_info", nb::overload_cast<Field>(field_info));
    module.def("field_info", nb::overload_cast<ModelField>(field_info));
    module.def("model_fields", [] { return std::vector(model_fields.begin(), model_fields.end()); });
}

}  // namespace trine::python
