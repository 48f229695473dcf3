// The state of one world. Names, order and units are MuJoCo's.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <vector>

#include "trine/fields.h"

namespace trine {

// Unaligned, so that a program and the library may be compiled for different instruction sets.
using Vector = Eigen::Matrix<float, Eigen::Dynamic, 1, Eigen::DontAlign>;
using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor | Eigen::DontAlign>;

/// Everything that decides a world's future. An empty vector stands for the model's initial values.
struct State {
    double time = 0;  ///< s

    // Vector qpos, qvel, act, ctrl, mocap_pos and so on: every other field that can be written, in the order of Field.
#define TRINE_STATE_VECTOR(name, ...) Vector name;
    TRINE_STATE_FIELDS(TRINE_STATE_VECTOR)
#undef TRINE_STATE_VECTOR

    /// The constraint solver's warm start, which is opaque. Leave it empty in a state that Trine did not save.
    std::vector<std::uint32_t> force_cache;
};

}  // namespace trine
