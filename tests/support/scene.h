// Models for tests, as both Trine and MuJoCo load them.
#pragma once

#include <mujoco/mujoco.h>

#include <Eigen/Core>
#include <filesystem>

#include "physics/eigen.h"
#include "physics/import/import.h"
#include "physics/worlds.h"
#include "tests/support/files.h"

namespace trine::test {

/// A file of the outside data, under $TRINE_DATA/physics/models. Use it after REQUIRE_DATA.
std::filesystem::path data_file(const std::string& name);

#define REQUIRE_DATA(name) REQUIRE_FILE(data_file(name))

physics::Model load_file(const std::filesystem::path& file);
physics::Model load_xml(const std::string& xml);

/// MuJoCo's own model and state, as the oracle.
class Oracle {
public:
    explicit Oracle(const std::filesystem::path& file);
    Oracle(const Oracle&) = delete;
    Oracle& operator=(const Oracle&) = delete;
    ~Oracle();

    /// The model as it stands, edits included.
    [[nodiscard]] physics::Model imported() const;
    void set(const physics::Keyframe& state) const;

    mjModel* m;
    mjData* d;
};

inline Eigen::VectorXd to_vector(const mjtNum* values, std::ptrdiff_t size) {
    return Eigen::Map<const Eigen::VectorXd>(values, size);
}

inline Eigen::VectorXd to_vector(std::span<const float> values) {
    return Eigen::Map<const Eigen::VectorXf>(values.data(), std::ssize(values)).cast<double>();
}

inline double relative_error(const Eigen::MatrixXd& ours, const Eigen::MatrixXd& theirs) {
    return (ours - theirs).norm() / theirs.norm();
}

/// Each position moves by up to `reach` from the model's own.
std::vector<physics::Keyframe> random_states(const physics::Model& model, int count, float reach = 1);

/// Gives each world its own state.
void set_states(physics::Worlds& worlds, const std::vector<physics::Keyframe>& states);

/// Each world's present contacts.
std::vector<std::vector<kernel::ContactReport>> contacts_of(physics::Worlds& worlds);

/// The options, in the contact mode `anchored`.
inline physics::WorldOptions anchored(physics::WorldOptions options = {}) {
    options.solver.mode = kernel::MODE_ANCHORED;
    return options;
}

/// One world, read in double precision.
class Trial {
public:
    Trial(physics::Model loaded, Queue& queue, const physics::WorldOptions& options = {})
        : model(std::move(loaded)), worlds(model, queue, options) {}

    void start_from(std::string_view keyframe) { worlds.reset(model.keyframe(keyframe)); }
    void run(double seconds) { worlds.step(steps_in(seconds)); }

    /// Calls `watch` after every step.
    void run(double seconds, const std::function<void()>& watch) {
        for (int step = 0; step < steps_in(seconds); ++step) {
            worlds.step();
            watch();
        }
    }

    Eigen::VectorXd qpos() { return to_vector(worlds.read(Field::qpos)); }
    Eigen::VectorXd qvel() { return to_vector(worlds.read(Field::qvel)); }

    Eigen::VectorXd sensordata() {
        worlds.forward();
        return to_vector(worlds.read(Field::sensordata));
    }

    /// Whether every world is finite, has had room for its contacts, and has converged.
    bool unflagged();

    const physics::Model model;
    physics::Worlds worlds;

private:
    [[nodiscard]] int steps_in(double seconds) const { return int(std::lround(seconds / model.timestep)); }
};

}  // namespace trine::test
