// A robot and its scene.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "trine/simulation.h"
#include "trine/urdf.h"

namespace trine {

namespace detail {
struct CompiledModel;
struct ModelArrays;
}  // namespace detail

/// Copies are cheap, and share their data.
class TRINE_API Model {
public:
    /// Reads MJCF, URDF or MJB. Throws InputError if the file is bad, or needs a feature that Trine lacks.
    explicit Model(const std::filesystem::path& file, const UrdfOptions& urdf = {});
    /// For from_mujoco, in <trine/mujoco.h>.
    explicit Model(detail::ModelArrays arrays);

    /// What the constructor above takes, for storing the model or sending it to another process.
    [[nodiscard]] detail::ModelArrays arrays() const;

    [[nodiscard]] const std::string& name() const;
    [[nodiscard]] double timestep() const;
    [[nodiscard]] Model with_timestep(double seconds) const;

    /// The elements of a field in one world: nq for qpos, 3 nbody for xpos. For Field::contacts, ask Worlds::size.
    [[nodiscard]] int size(Field field) const;
    /// The shape of a data or model field in one world: {} for time, {nq} for qpos, {nbody, 3} for xpos.
    [[nodiscard]] std::vector<int> shape(const FieldInfo& field) const;
    /// A name for each element of a vector such as qpos, ctrl or sensordata: for example "knee" or "cube.qw".
    [[nodiscard]] const std::vector<std::string>& labels(Field field) const;
    /// The value that SimulationOptions::max_contacts takes by default.
    [[nodiscard]] int default_max_contacts() const;

    /// The reference configuration qpos0, at rest.
    [[nodiscard]] State initial_state() const;
    /// Throws InputError, listing the model's keyframes, if none has that name.
    [[nodiscard]] State keyframe(std::string_view name) const;

private:
    friend struct detail::CompiledModel;
    std::shared_ptr<const detail::CompiledModel> compiled_;
};

/// A model field, and the range from which its scale factors are drawn uniformly.
struct Scaling {
    std::string parameter;
    float low = 1, high = 1;
};

/// Domain randomisation: the model's own values for each of `worlds`, times a random factor for each body, dof,
/// actuator or geom, and one for gravity. A body's inertia scales with its mass, and an actuator's bias with its gain.
TRINE_API Parameters randomise(const Model& model, int worlds, const std::vector<Scaling>& scalings,
                               std::uint64_t seed = 0);

}  // namespace trine
