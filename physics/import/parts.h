// The parts of import_model.
#pragma once

#include <mujoco/mjmodel.h>

#include <array>
#include <optional>
#include <span>

#include "physics/import/import.h"

namespace trine::physics {

inline bool is_disabled(const ModelArrays& m, int flags) { return (m.count("opt.disableflags") & flags) != 0; }

inline int dof_count(int joint_kind) {
    if (joint_kind == kernel::JOINT_FREE) return 6;
    return joint_kind == kernel::JOINT_BALL ? 3 : 1;
}

/// Our kind for one of MuJoCo's sensor types, if we have it.
std::optional<int> sensor_kind(int type);

void refuse_unsupported(const ModelArrays& m);

/// Bodies, joints, dofs and actuators, and the schedules that walk them.
void import_articulation(const ModelArrays& m, Model& model);

/// Shapes, their bounds, the pairs that may collide, and their materials. Needs the bodies.
void import_colliders(const ModelArrays& m, Model& model);

using Solref = std::array<double, mjNREF>;
using Solimp = std::array<double, mjNIMP>;

template <std::size_t N>
std::array<double, N> row_of(const Array& array, int row) {
    std::array<double, N> values{};
    for (std::size_t i = 0; i < N; ++i) values[i] = array(row, int(i));
    return values;
}

kernel::Softness softness_of(const Solref& solref, const Solimp& solimp, double timestep);

}  // namespace trine::physics
