// The values that users give to model fields, which they call parameters. They have MuJoCo's names and shapes.
#pragma once

#include <span>

#include "physics/fields.h"
#include "trine/simulation.h"

namespace trine::physics {

/// The field's key in ModelArrays, such as "body_mass" or "opt.gravity".
std::string array_name(const FieldInfo& field);
/// The field that randomise scales by the same factors as this one, or null.
const FieldInfo* scaled_with(ModelField field);

/// Both throw InputError for a wrong count or a value that is out of range, and the second for an unknown name.
void check_values(ModelField field, std::span<const float> values, const Model& model, int worlds);
void check_parameters(const Model& model, const Parameters& parameters, int worlds);

}  // namespace trine::physics
