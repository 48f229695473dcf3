// The operators and functions of formulas. They act on vectors, element by element unless they say otherwise, and a
// vector of one number is broadcast. All throw InputError if the sizes do not fit, or the result is too long.
#pragma once

#include <string_view>

#include "physics/control/program.h"

namespace trine::physics {

Programs constant(float value);
Programs combined(int operation, const Programs& a, const Programs& b);
Programs applied(int operation, Programs x);
Programs power(const Programs& base, const Programs& exponent);
Programs concatenated(Programs a, const Programs& b);

struct FormulaFunction {
    std::string_view name;
    std::size_t argument_count;
    Programs (*call)(const std::vector<Programs>& arguments);
};

const std::vector<FormulaFunction>& formula_functions();

}  // namespace trine::physics
