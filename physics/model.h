// A robot and its scene, ready to simulate.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "physics/tables/model_tables.h"

namespace trine::physics {

/// The state from which worlds can start.
struct Keyframe {
    std::string name;
    std::vector<float> qpos, qvel, act, ctrl, mocap_pos, mocap_quat;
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

/// In MuJoCo's order.
enum class Integrator { euler, runge_kutta, implicit, implicit_fast };
inline constexpr std::array<std::string_view, 4> integrator_names{"Euler", "RK4", "implicit", "implicitfast"};

/// Consecutive shapes of one body, and the bound that holds them all.
struct ShapeGroup {
    int first, end, bound;
};

/// Masks with ones for the terms of gainprm and biasprm that an actuator's type uses.
struct ActuatorTerms {
    kernel::vec3 gain, bias;
};

/// The counterpart of mjModel. The headers in tables/ describe its tables.
struct Model {
    std::string name;
    double timestep = 0;
    Integrator integrator = Integrator::euler;
    bool implicit_damping = true;       ///< of joints
    std::vector<kernel::vec3> gravity;  ///< just one
    kernel::vec3 magnetic_field{0, 0, 0};
    kernel::Fluid fluid{};
    kernel::ConstraintOptions constraints{};
    bool exact_diagonal = false;                   ///< the diagexact flag
    std::vector<std::string> disabled_parameters;  ///< by the model's flags

    Labels qpos, qvel, act, ctrl, sensordata;
    std::vector<std::string> body_names, geom_names, site_names, mocap_names, equality_names;
    Keyframe initial;  ///< the pose in which the file draws the model, at rest
    std::vector<Keyframe> keyframes;

    std::vector<kernel::Body> bodies;
    std::vector<kernel::Inertial> inertials;
    std::vector<kernel::FluidEllipsoid> fluid_ellipsoids;
    std::vector<kernel::Frame> frames;
    std::vector<kernel::Frame> sites;
    std::vector<kernel::TreeEdge> tree_edges;
    std::vector<int> edge_levels;
    std::vector<kernel::Tree> trees;
    std::vector<kernel::Joint> joints;
    std::vector<float> qpos_spring;
    std::vector<kernel::Dof> dofs;
    std::vector<float> dampings;
    std::vector<kernel::Ancestor> ancestors;
    std::vector<kernel::InertiaEntry> entries;
    int padded_entry_count = 0;  ///< the floats of the sparse inertia, with its padding
    std::vector<int> entry_levels;
    std::vector<kernel::BlockColumn> inertia_columns;
    kernel::Envelope inertia_envelope{};

    int tendon_count = 0;
    std::vector<kernel::Coordinate> coordinates;
    std::vector<kernel::DerivedCoordinate> derived_coordinates;
    std::vector<kernel::JacobianEntry> jacobian_entries;
    std::vector<kernel::JacobianColumnEntry> jacobian_by_dof;
    std::vector<kernel::TendonSegment> tendon_segments;
    std::vector<kernel::Coupling> couplings;
    std::vector<float> eq_active0;
    std::vector<kernel::Actuator> actuators;
    std::vector<ActuatorTerms> actuator_terms;
    std::vector<int> actuators_by_coordinate;
    std::vector<kernel::Muscle> muscles;

    int parameter_set_count = 0;
    std::vector<kernel::Shape> shapes;
    std::vector<kernel::Surface> surfaces;
    std::vector<ShapeGroup> groups;
    std::vector<kernel::Bound> bounds;
    std::vector<kernel::BoundPair> bound_pairs;
    std::vector<kernel::Pair> pairs;
    std::vector<kernel::GridMember> grid_members;
    std::vector<kernel::PairParameters> pair_parameters;
    std::vector<kernel::HullVertex> hull_vertices;
    std::vector<kernel::HullEdge> hull_edges, hull_cells;
    std::vector<kernel::FacetRange> facet_ranges;
    std::vector<kernel::HullFacet> hull_facets;
    std::vector<kernel::HullFace> hull_faces;
    std::vector<kernel::vec3> hull_points;
    std::vector<float> heights;

    std::vector<kernel::Sensor> sensors;
    std::vector<kernel::Target> targets;
    std::vector<kernel::BvhNode> ray_nodes;
    std::vector<kernel::vec3> ray_corners;

    [[nodiscard]] std::string_view integrator_name() const { return integrator_names.at(std::size_t(integrator)); }
    [[nodiscard]] bool is_implicit() const { return integrator >= Integrator::implicit; }

    /// Throws InputError, listing the keyframes, if there is none of that name.
    [[nodiscard]] const Keyframe& keyframe(std::string_view wanted) const;
};

/// A table's size as an int, which is what kernels index with.
template <class T>
int size_of(const std::vector<T>& table) {
    return int(table.size());
}

}  // namespace trine::physics
