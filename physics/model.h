// A robot and its scene, ready to simulate.
#pragma once

#include <string>
#include <vector>

#include "physics/step/tables.h"

namespace trine::physics {

/// The state from which worlds can start.
struct Keyframe {
    std::string name;
    std::vector<float> qpos, qvel, ctrl;
    std::vector<float> mocap;  ///< [mocap body, 7]: position, then quaternion with its scalar first
};

/// A name and a unit for each element of a vector such as qpos.
struct Labels {
    std::vector<std::string> names, units;

    [[nodiscard]] int size() const { return int(names.size()); }

    void add(std::string name, std::string unit) {
        names.push_back(std::move(name));
        units.push_back(std::move(unit));
    }
};

enum class Integrator { euler, implicit_fast };

/// step/tables.h describes the tables.
struct Model {
    std::string name;
    double timestep = 0;
    kernel::vec3 gravity{0, 0, 0};
    Integrator integrator = Integrator::euler;

    Labels qpos, qvel, ctrl, sensordata;
    Keyframe initial;  ///< the pose in which the file draws the model, at rest
    std::vector<Keyframe> keyframes;

    std::vector<kernel::Body> bodies;
    std::vector<kernel::Inertial> inertials;
    std::vector<kernel::Branch> branches;
    std::vector<int> branch_levels;
    std::vector<kernel::Tree> trees;
    std::vector<kernel::Joint> joints;
    std::vector<float> qpos_spring;
    std::vector<int> limited_balls;
    std::vector<kernel::Dof> dofs;
    std::vector<kernel::Link> links;
    std::vector<kernel::InertiaEntry> entries;
    std::vector<int> entry_levels;
    std::vector<kernel::Actuator> actuators;
    std::vector<kernel::Sensor> sensors;

    std::vector<kernel::Shape> shapes;
    std::vector<kernel::Bound> bounds;
    std::vector<kernel::BoundPair> bound_pairs;
    std::vector<kernel::Pair> pairs;
    std::vector<kernel::Material> materials;
    std::vector<kernel::HullVertex> hull_vertices;
    std::vector<kernel::HullEdge> hull_edges, hull_cells;
    std::vector<kernel::HullFace> hull_faces;
    std::vector<kernel::vec3> hull_points;

    /// Throws InputError, listing the keyframes, if there is none of that name.
    [[nodiscard]] const Keyframe& keyframe(std::string_view wanted) const;
};

}  // namespace trine::physics
