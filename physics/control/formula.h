// Compiles the formula of a cost's term. docs/costs.md has the language.
#pragma once

#include <functional>

#include "physics/control/program.h"
#include "trine/cost.h"

namespace trine::physics {

/// What the names in a formula stand for. Both throw InputError for a name that they do not know.
struct FormulaNames {
    std::function<Programs(const Term& quantity)> read;
    std::function<Programs(const std::string& term)> goal_of;
};

/// Throws InputError, with the place in the text, if it is not a formula.
Programs compile_formula(std::string_view text, const FormulaNames& names);

}  // namespace trine::physics
