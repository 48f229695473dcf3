// Model fields that differ between worlds, which users call parameters. They have MuJoCo's names and shapes.
#pragma once

#include "physics/fields.h"
#include "trine/simulation.h"

namespace trine::physics {

/// Throws InputError, listing the model fields, if none has that name.
const FieldInfo& model_field_named(std::string_view name);
/// The field's key in ModelArrays, such as "body_mass" or "opt.gravity".
std::string array_name(const FieldInfo& field);
/// The field that randomise scales by the same factors as this one, or null.
const FieldInfo* scaled_with(const FieldInfo& field);

/// The kernels' tables that parameters change. Each has one copy that all worlds share, or one for each world.
struct VariedTables {
    std::vector<kernel::vec3> gravity;
    std::vector<kernel::Inertial> inertials;
    std::vector<float> dampings;
    std::vector<kernel::Actuator> actuators;
    std::vector<kernel::Shape> shapes;
    std::vector<kernel::Surface> surfaces;
    std::vector<kernel::Bound> bounds;
    std::vector<kernel::Target> targets;
};

/// Both throw InputError for an unknown name, a wrong count, or a value that is out of range.
void check_parameters(const Model& model, const Parameters& parameters, int worlds);
VariedTables vary_tables(const Model& model, const Parameters& parameters, int worlds);

}  // namespace trine::physics
