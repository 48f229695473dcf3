// A robot and its scene, and the state of one world of it. Names, order and units are MuJoCo's.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "trine/error.h"

namespace trine {

// Unaligned, so that a program and the library may be compiled for different instruction sets.
using Vector = Eigen::Matrix<float, Eigen::Dynamic, 1, Eigen::DontAlign>;
using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor | Eigen::DontAlign>;

/// What a world holds. Those from sensordata on are results, which cannot be written.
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

namespace detail {
struct CompiledModel;
struct ModelArrays;
}  // namespace detail

/// Copies are cheap, and share their data.
class TRINE_API Model {
public:
    /// Reads MJCF, URDF or MJB. Throws InputError if the file is bad, or needs a feature that Trine lacks.
    explicit Model(const std::filesystem::path& file);
    /// For from_mujoco, in <trine/mujoco.h>.
    explicit Model(detail::ModelArrays arrays);

    [[nodiscard]] const std::string& name() const;
    [[nodiscard]] double timestep() const;
    [[nodiscard]] Model with_timestep(double seconds) const;

    /// The floats of one world: nq for qpos, 3 nbody for xpos. Worlds::size also knows that of contacts.
    [[nodiscard]] int size(Field field) const;
    /// A name for each element of qpos, qvel, act, ctrl or sensordata, such as "knee" or "cube.qw".
    [[nodiscard]] const std::vector<std::string>& labels(Field field) const;

    /// The pose in which the file draws the model, at rest.
    [[nodiscard]] State initial_state() const;
    [[nodiscard]] State keyframe(std::string_view name) const;

private:
    friend struct detail::CompiledModel;
    std::shared_ptr<const detail::CompiledModel> compiled_;
};

}  // namespace trine
