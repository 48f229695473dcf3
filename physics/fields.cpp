#include "physics/fields.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "foundation/assert.h"
#include "foundation/error.h"

namespace trine {
namespace physics {
namespace {

std::vector<std::string> split_at_commas(std::string_view text) {
    std::vector<std::string> parts;
    for (const auto part : std::views::split(text, ',')) parts.emplace_back(part.begin(), part.end());
    return parts;
}

/// Resolves a unit of the table, such as "N or N m", for a row whose own unit is `row_unit`, such as "rad/s".
std::string unit_of_row(std::string_view unit, std::string_view row_unit) {
    if (unit.starts_with('/')) return fmt::format("{}{}", row_unit, unit);
    constexpr std::string_view separator = " or ";
    const std::size_t split = unit.find(separator);
    if (split == std::string_view::npos) return std::string(unit.empty() ? row_unit : unit);
    return std::string(row_unit.starts_with("rad") ? unit.substr(split + separator.size()) : unit.substr(0, split));
}

}  // namespace

std::optional<Field> find_field(std::string_view name) {
    const auto* const found = std::ranges::find(data_fields, name, &FieldInfo::name);
    return found != data_fields.end() ? std::optional(Field(found - data_fields.begin())) : std::nullopt;
}

Rows rows_of(const FieldInfo& field, const Model& model, std::optional<int> max_contacts) {
    if (field.rows == "nconmax" && !max_contacts) {
        throw input_error("the size of {} depends on max_contacts, and not only on the model; ask Worlds::size",
                          field.name);
    }
    const auto named = [](const std::vector<std::string>& names) { return Rows{size_of(names), &names}; };
    const auto labelled = [](const Labels& labels) { return Rows{labels.size(), &labels.names, &labels.units}; };
    const std::initializer_list<std::pair<std::string_view, Rows>> sizes{
        {"1", {1}},
        {"nq", labelled(model.qpos)},
        {"nv", labelled(model.qvel)},
        {"na", labelled(model.act)},
        {"nu", labelled(model.ctrl)},
        {"nsensordata", labelled(model.sensordata)},
        {"nbody", named(model.body_names)},
        {"nmocap", named(model.mocap_names)},
        {"ngeom", named(model.geom_names)},
        {"nsite", named(model.site_names)},
        {"nactuator", labelled(model.actuator_lengths)},
        {"njnt", named(model.joint_names)},
        {"ntendon", named(model.tendon_names)},
        {"ncam", named(model.camera_names)},
        {"nlight", {size_of(model.lights)}},
        {"nmat", {model.material_count}},
        {"npair", {size_of(model.explicit_pairs)}},
        {"neq", named(model.equality_names)},
        {"nconmax", {max_contacts.value_or(0)}}};
    for (const auto& [name, rows] : sizes) {
        if (name == field.rows) return rows;
    }
    throw make_error("the field {} has {} rows, which is not a known size", field.name, field.rows);
}

std::vector<int> shape_of(const FieldInfo& field, const Model& model, std::optional<int> max_contacts) {
    std::vector<int> shape;
    if (field.rows != "1") shape.push_back(rows_of(field, model, max_contacts).count);
    if (field.columns != 1) shape.push_back(field.columns);
    return shape;
}

int element_count(const FieldInfo& field, const Model& model, std::optional<int> max_contacts) {
    return rows_of(field, model, max_contacts).count * field.columns;
}

Labels last_axis_labels(const FieldInfo& field, const Model& model, std::optional<int> max_contacts) {
    Labels labels;
    if (field.columns != 1) {
        labels = {split_at_commas(field.column_names), split_at_commas(field.unit)};
        if (labels.units.size() == 1) labels.units = std::vector(field.columns, labels.units[0]);
        TRINE_ASSERT(labels.size() == field.columns && size_of(labels.units) == field.columns);
        return labels;
    }
    const Rows rows = rows_of(field, model, max_contacts);
    for (int row = 0; row < rows.count; ++row) {
        const std::string unnamed = field.rows == "1" ? std::string(field.name) : std::to_string(row);
        labels.add(rows.names ? (*rows.names)[row] : unnamed,
                   unit_of_row(field.unit, rows.units ? (*rows.units)[row] : ""));
    }
    return labels;
}

}  // namespace physics

Field field_named(std::string_view name) {
    if (const std::optional<Field> field = physics::find_field(name)) return *field;
    throw input_error("there is no field '{}'; the fields are {}", name,
                      fmt::join(data_fields | std::views::transform(&FieldInfo::name), ", "));
}

ModelField model_field_named(std::string_view name) {
    const auto* const found = std::ranges::find(model_fields, name, &FieldInfo::name);
    if (found != model_fields.end()) return ModelField(found - model_fields.begin());
    throw input_error("there is no parameter '{}'; those are {}", name,
                      fmt::join(model_fields | std::views::transform(&FieldInfo::name), ", "));
}

}  // namespace trine
