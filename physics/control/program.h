// Values of costs, as programs for the stack machine of stack_machine.h.
#pragma once

#include <vector>

#include "physics/tables/costs.h"

namespace trine::physics {

/// Computes one number.
using Program = std::vector<kernel::CostInstruction>;
/// A vector, with a program for each element.
using Programs = std::vector<Program>;

inline Program pushing(int operation, int source = 0) { return {{operation, source}}; }

/// Pushes `count` consecutive numbers.
inline Programs pushing_range(int operation, int first, int count) {
    Programs programs;
    for (int i = first; i < first + count; ++i) programs.push_back(pushing(operation, i));
    return programs;
}

}  // namespace trine::physics
