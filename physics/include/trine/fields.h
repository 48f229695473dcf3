// The named arrays of a world, and what is known of each. docs/fields.md lists them.
#pragma once

#include <array>
#include <string_view>

#include "trine/detail/field_table.h"
#include "trine/device.h"

namespace trine {

/// A data field, by its name in mjData: Field::time, Field::qpos, Field::sensordata, Field::xpos and so on.
enum class Field {
#define TRINE_ENUMERATOR(name, ...) name,
    TRINE_DATA_FIELDS(TRINE_ENUMERATOR)
#undef TRINE_ENUMERATOR
};

/// A model field, by its name in mjModel or mjOption: ModelField::body_mass, ModelField::gravity and so on.
enum class ModelField {
#define TRINE_ENUMERATOR(name, ...) name,
    TRINE_MODEL_FIELDS(TRINE_ENUMERATOR)
#undef TRINE_ENUMERATOR
};

enum class ElementType { float32, int32 };

enum class Role {
    state,     ///< steps advance it, and the user may write it
    input,     ///< the user writes it, and steps read it
    output,    ///< computed from the state and the inputs, once it has been requested. It cannot be written
    parameter  ///< a model field, which may differ between worlds
};

/// The stage of a step that computes a field.
enum class Stage {
    none,
    body_poses,   ///< forward kinematics
    frame_poses,  ///< the poses of the frames that are attached to bodies, such as sites
    velocities,
    forces,       ///< actuation, and the other forces that need no constraint solver
    constraints,  ///< collision detection and the constraint solver
    /// The same, for the list of all worlds' contacts. Its rows fill the field's memory from the start, world after
    /// world, and Field::nacon counts them.
    contact_list,
    sensors,
    integration
};

struct FieldInfo {
    std::string_view name;
    ElementType type;
    /// One world's shape is [rows, columns], without any axis that is given as 1. Model::shape has the numbers.
    std::string_view rows;  ///< "1", or one of MuJoCo's sizes, such as "nbody"
    int columns;
    std::string_view column_names;  ///< separated by commas
    /// One for all columns, or one for each. "A or B" is B for a rotational row. Empty if it depends on the row.
    std::string_view unit;
    Role role;
    Stage stage;
    std::string_view description;

    [[nodiscard]] constexpr bool writable() const { return role == Role::state || role == Role::input; }
};

#define TRINE_ELEMENT_float ElementType::float32
#define TRINE_ELEMENT_int ElementType::int32
#define TRINE_DATA_INFO(name, type, rows, columns, column_names, unit, role, stage, description) \
    FieldInfo{#name, TRINE_ELEMENT_##type, #rows, columns, column_names, unit, Role::role, Stage::stage, description},
#define TRINE_MODEL_INFO(name, type, rows, columns, unit, sign, scaled_with, description) \
    FieldInfo{#name, TRINE_ELEMENT_##type, #rows, columns, "", unit, Role::parameter, Stage::none, description},

/// In the order of Field.
inline constexpr std::array data_fields{TRINE_DATA_FIELDS(TRINE_DATA_INFO)};
/// In the order of ModelField. Their names are the keys of Parameters.
inline constexpr std::array model_fields{TRINE_MODEL_FIELDS(TRINE_MODEL_INFO)};

#undef TRINE_ELEMENT_float
#undef TRINE_ELEMENT_int
#undef TRINE_DATA_INFO
#undef TRINE_MODEL_INFO

constexpr const FieldInfo& field_info(Field field) { return data_fields.at(std::size_t(field)); }
constexpr const FieldInfo& field_info(ModelField field) { return model_fields.at(std::size_t(field)); }

/// These throw InputError, listing the fields, if none has that name.
TRINE_API Field field_named(std::string_view name);
TRINE_API ModelField model_field_named(std::string_view name);

}  // namespace trine
