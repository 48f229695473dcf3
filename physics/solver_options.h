// From the public options of the constraint solver to the struct that kernels read.
#pragma once

#include "physics/model.h"
#include "physics/solvers/options.h"
#include "trine/simulation.h"

namespace trine::physics {

using kernel::SolverOptions;

SolverOptions solver_options(const SimulationOptions& simulation = {});

inline ContactMode contact_mode(const SolverOptions& options) { return ContactMode(options.mode); }

/// Four sweeps for each millisecond of the timestep, from 8 to 40.
int default_sweeps(const Model& model);

/// Fills in the options that are left to the model. Throws InputError, naming the option, if one is out of range.
SolverOptions resolve_solver_options(SolverOptions options, const Model& model);

}  // namespace trine::physics
