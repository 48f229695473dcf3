// The state of one world. Names, order and units are MuJoCo's.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <vector>

namespace trine {

// Unaligned, so that a program and the library may be compiled for different instruction sets.
using Vector = Eigen::Matrix<float, Eigen::Dynamic, 1, Eigen::DontAlign>;
using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor | Eigen::DontAlign>;

/// What a world holds. sensordata, xpos, xquat and contacts are results, which cannot be written.
enum class Field {
    time,
    qpos,
    qvel,
    act,
    ctrl,
    mocap_pos,
    mocap_quat,
    qfrc_applied,
    xfrc_applied,
    sensordata,
    xpos,
    xquat,
    contacts
};

/// Everything that decides a world's future. An empty vector stands for the model's initial values.
struct State {
    double time = 0;
    Vector qpos, qvel, act, ctrl, mocap_pos, mocap_quat, qfrc_applied, xfrc_applied;
    /// The constraint forces from which the next step starts. Leave it empty for a state that Trine did not make.
    std::vector<std::uint32_t> force_cache;
};

}  // namespace trine
