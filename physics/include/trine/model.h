// A robot and its scene.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "trine/simulation.h"

namespace trine {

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
    /// Throws InputError, with the names that there are, if none has that one.
    [[nodiscard]] State keyframe(std::string_view name) const;

private:
    friend struct detail::CompiledModel;
    std::shared_ptr<const detail::CompiledModel> compiled_;
};

/// A factor that is drawn uniformly.
struct Scaling {
    std::string parameter;
    float low = 1, high = 1;
};

/// The model's own values for each of `worlds`, with a factor for each body, dof, actuator or geom, and one for
/// gravity. A body's inertia goes with its mass, and an actuator's bias with its gain.
TRINE_API Parameters randomise(const Model& model, int worlds, const std::vector<Scaling>& scalings,
                               std::uint64_t seed = 0);

}  // namespace trine
