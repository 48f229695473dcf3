// From the public options of the constraint solver to the struct that kernels read.
#pragma once

#include "physics/model.h"
#include "physics/solvers/options.h"
#include "trine/simulation.h"

namespace trine::physics {

using kernel::SolverOptions;

/// In the order of ContactMode.
inline constexpr std::array<std::string_view, 3> contact_mode_names{"anchored", "comfree", "mujoco"};

SolverOptions solver_options(const SimulationOptions& simulation = {});

inline ContactMode contact_mode(const SolverOptions& options) { return ContactMode(options.mode); }

/// Four sweeps for each millisecond of the timestep, from 8 to 40.
int default_sweeps(const Model& model);

/// Fills in the options that are left to the model. A number of sweeps turns the mode `mujoco`, which has none, into
/// `anchored`. Throws InputError, naming the cause, if an option is out of range or the mode cannot serve the model.
SolverOptions resolve_solver_options(SolverOptions options, const Model& model);

}  // namespace trine::physics
