// The shapes and labels that the fields of <trine/fields.h> have in one model.
#pragma once

#include <optional>

#include "physics/model.h"
#include "trine/fields.h"

namespace trine::physics {

/// Every Field, in the table's order.
inline constexpr auto all_fields = [] {
    std::array<Field, data_fields.size()> fields{};
    for (std::size_t i = 0; i < fields.size(); ++i) fields[i] = Field(i);
    return fields;
}();

std::optional<Field> find_field(std::string_view name);

/// Whether a stage needs more than the positions and velocities of bodies. A world that has diverged cannot run such a
/// stage.
constexpr bool needs_dynamics(Stage stage) {
    return stage != Stage::body_poses && stage != Stage::frame_poses && stage != Stage::velocities;
}

/// Steps skip reading these two until one of them may be nonzero.
constexpr bool is_applied_force(Field field) { return field == Field::qfrc_applied || field == Field::xfrc_applied; }

/// The first axis of a field.
struct Rows {
    int count;
    const std::vector<std::string>* names = nullptr;  ///< null if the rows only have numbers
    const std::vector<std::string>* units = nullptr;  ///< of qpos, qvel, act, ctrl or sensordata; else null
};

// These throw InputError if the field has a row for each contact, and max_contacts is not given.
Rows rows_of(const FieldInfo& field, const Model& model, std::optional<int> max_contacts = {});
/// In one world.
std::vector<int> shape_of(const FieldInfo& field, const Model& model, std::optional<int> max_contacts = {});
int element_count(const FieldInfo& field, const Model& model, std::optional<int> max_contacts = {});

/// A name and a unit for each index of the field's last axis. A scalar has one, with the field's own name.
Labels last_axis_labels(const FieldInfo& field, const Model& model, std::optional<int> max_contacts = {});

}  // namespace trine::physics
