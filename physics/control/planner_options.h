// The checks of a planner's options, and what follows from them.
#pragma once

#include <array>

#include "physics/model.h"
#include "trine/planner.h"

namespace trine::physics {

// In the order of the enumerators.
inline constexpr std::array<std::string_view, 4> method_names{"mppi", "cross_entropy", "predictive_sampling", "ilqg"};
inline constexpr std::array<std::string_view, 3> risk_names{"mean", "cvar", "worst"};

/// Throws InputError, naming the option, if one makes no sense.
void check(const PlannerOptions& options, const trine::Model& model);
void check_delay(double delay, double timestep);

/// The parameters of some models, `times` over.
Parameters repeated(const Parameters& parameters, int times);

inline bool uses_ilqg(const PlannerOptions& options) { return options.method == Method::ilqg || options.polish > 0; }

/// For each control: the length of its actuator at rest, per unit of control; or 0, unless that is a position servo.
std::vector<float> servo_reaches(const Model& model);

/// For each control: the given noise, or else the widest that adaptation tries.
Vector noise_of(const PlannerOptions& options, const Model& model);

}  // namespace trine::physics
