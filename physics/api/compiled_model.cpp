#include "physics/api/compiled_model.h"

#include <fmt/ranges.h>

namespace trine::detail {

physics::WorldOptions options_of(const SimulationOptions& simulation, int worlds) {
    return {.count = worlds, .max_contacts = simulation.max_contacts, .solver = physics::solver_options(simulation)};
}

void require_size(std::string_view argument, std::size_t size, std::initializer_list<int> shape) {
    std::size_t wanted = 1;
    for (const int extent : shape) wanted *= std::size_t(extent);
    if (size == wanted) return;
    throw input_error("{} must have [{}] = {} values, and has {}", argument, fmt::join(shape, ", "), wanted, size);
}

}  // namespace trine::detail
