#include "physics/solver_options.h"

#include <algorithm>
#include <cmath>

#include "foundation/error.h"

namespace trine::physics {

static_assert(int(ContactMode::anchored) == kernel::MODE_ANCHORED &&
              int(ContactMode::comfree) == kernel::MODE_COMFREE && int(ContactMode::mujoco) == kernel::MODE_MUJOCO);

namespace {

bool has_unequal_friction(const kernel::PairParameters& pair) {
    return pair.friction.x >= 0 && ((pair.condim >= 3 && pair.friction.x != pair.second_friction.x) ||
                                    (pair.condim == 6 && pair.friction.z != pair.second_friction.y));
}

}  // namespace

SolverOptions solver_options(const SimulationOptions& simulation) {
    return {.mode = int(simulation.contact),
            .sweeps = simulation.sweeps,
            .comfree_stiffness = simulation.comfree_stiffness,
            .comfree_damping = simulation.comfree_damping};
}

int default_sweeps(const Model& model) {
    constexpr double sweep_time = 0.25e-3;
    constexpr double rounding = 1e-6;
    return int(std::clamp(std::ceil(model.timestep / sweep_time - rounding), 8.0, 40.0));
}

SolverOptions resolve_solver_options(SolverOptions options, const Model& model) {
    constexpr int max_sweeps = 10'000;
    if (options.sweeps < 0 || options.sweeps > max_sweeps) {
        throw input_error("sweeps must be from 1 to {}, and is {}", max_sweeps, options.sweeps);
    }
    if (!(options.comfree_stiffness > 0) || !(options.comfree_damping >= 0)) {
        throw input_error("comfree_stiffness must be positive and comfree_damping not negative, and they are {} and {}",
                          options.comfree_stiffness, options.comfree_damping);
    }
    if (options.mode == kernel::MODE_MUJOCO && options.sweeps > 0) options.mode = kernel::MODE_ANCHORED;
    if (options.mode == kernel::MODE_MUJOCO) {
        if (model.exact_diagonal) throw input_error("the contact mode mujoco does not support the diagexact flag");
        return options;
    }
    if (std::ranges::any_of(model.pair_parameters, has_unequal_friction)) {
        throw input_error(
            "a pair's friction differs between the two tangents, which only the contact mode mujoco supports");
    }
    if (options.sweeps == 0) options.sweeps = default_sweeps(model);
    return options;
}

}  // namespace trine::physics
