// A robot and its scene, ready to simulate.
#pragma once

#include <array>
#include <bitset>
#include <memory>
#include <string>
#include <vector>

#include "physics/tables/model_tables.h"
#include "trine/fields.h"

namespace trine::physics {

struct ModelArrays;

/// The state from which worlds can start.
struct Keyframe {
    std::string name;
    std::vector<float> qpos, qvel, act, ctrl, mocap_pos, mocap_quat;
    float time = 0;  ///< which only a reset on the device takes

    bool operator==(const Keyframe&) const = default;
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

using ModelFieldSet = std::bitset<model_fields.size()>;

/// The counterpart of mjModel. The headers in tables/ describe its tables.
/// A schedule for prefix sums along the bodies' paths from the world.
struct TreeScan {
    std::vector<kernel::ScanStep> steps;
    std::vector<int> rounds;  ///< where each starts in `steps`, and the last one ends
};

struct Model {
    std::string name;
    double timestep = 0;
    Integrator integrator = Integrator::euler;
    bool implicit_damping = true;  ///< of joints
    kernel::ConstraintOptions constraints{};
    bool exact_diagonal = false;  ///< the diagexact flag

    std::array<std::vector<float>, model_fields.size()> fields;  ///< the model's own values, by ModelField
    ModelFieldSet disabled_fields;                               ///< by the model's flags
    ModelFieldSet changed_fields;                                ///< those that some worlds may have other values of

    Labels qpos, qvel, act, ctrl, sensordata;
    Labels actuator_lengths;
    std::vector<std::string> body_names, joint_names, geom_names, site_names, camera_names, mocap_names, tendon_names,
        equality_names;
    int material_count = 0, texture_count = 0;
    Keyframe initial;  ///< the pose in which the file draws the model, at rest
    std::vector<Keyframe> keyframes;

    std::vector<kernel::Body> bodies;
    std::vector<kernel::Inertial> inertials;
    std::vector<kernel::FluidEllipsoid> fluid_ellipsoids;
    std::vector<kernel::Frame> body_frames, frames;
    std::vector<kernel::FrameSource> frame_sources;
    std::vector<kernel::Site> sites;
    std::vector<kernel::Tracker> cameras, lights;
    TreeScan serial_scan, parallel_scan;  ///< with the fewest steps, and with the fewest rounds
    std::vector<kernel::Tree> trees;
    std::vector<kernel::Joint> joints;
    std::vector<kernel::Dof> dofs;
    std::vector<kernel::Ancestor> ancestors;
    std::vector<kernel::InertiaEntry> entries;
    int padded_entry_count = 0;  ///< the floats of the sparse inertia, with its padding
    std::vector<int> entry_levels;
    std::vector<kernel::BlockColumn> inertia_columns;
    kernel::Envelope inertia_envelope{};

    int tendon_count = 0;
    std::vector<kernel::Coordinate> coordinates;
    std::vector<float> inverse_weights;
    std::vector<kernel::DerivedCoordinate> derived_coordinates;
    std::vector<kernel::JacobianEntry> jacobian_entries;
    std::vector<kernel::JacobianColumnEntry> jacobian_by_dof;
    std::vector<kernel::TendonSegment> tendon_segments;
    std::vector<float> eq_active0;
    std::vector<kernel::Actuator> actuators;
    std::vector<kernel::vec2> control_ranges;
    std::vector<kernel::Controller> controllers;
    std::vector<int> actuators_by_coordinate;
    std::vector<kernel::Muscle> muscles;

    std::vector<kernel::Geom> geoms;
    std::vector<kernel::Asset> assets;
    int mesh_count = 0;
    /// MuJoCo's arrays of meshes and height fields, for the tables that are made only once they are needed.
    std::shared_ptr<const ModelArrays> asset_arrays;
    kernel::StaticTree static_tree{};
    std::vector<kernel::BvhNode> static_nodes;
    std::vector<int> static_levels, geom_order, tree_parameters;

    int parameter_set_count = 0;
    std::vector<kernel::Shape> shapes;
    std::vector<kernel::Surface> surfaces;
    std::vector<kernel::ShapeGroup> groups;
    std::vector<kernel::Bound> bounds;
    std::vector<kernel::BoundPair> bound_pairs;
    std::vector<kernel::Pair> pairs;
    std::vector<kernel::GridMember> grid_members;
    std::vector<float> grid_scales;
    std::vector<int> explicit_pairs;
    std::vector<kernel::PairParameters> pair_parameters;
    std::vector<kernel::HullVertex> hull_vertices;
    std::vector<kernel::HullEdge> hull_edges, hull_cells;
    std::vector<kernel::FacetRange> facet_ranges;
    std::vector<kernel::HullFacet> hull_facets;
    std::vector<kernel::HullFace> hull_faces;
    std::vector<kernel::vec3> hull_points;
    std::vector<float> heights;
    std::vector<kernel::SampledShape> sampled_shapes;  ///< empty unless some shape is an SDF
    std::vector<kernel::ShellNode> shell_nodes;
    std::vector<kernel::SdfBrick> sdf_bricks;
    std::vector<kernel::SdfSample> sdf_samples;

    std::vector<kernel::Sensor> sensors;
    std::vector<kernel::ContactSensor> contact_sensors;
    std::vector<kernel::DistanceSensor> distance_sensors;
    std::vector<kernel::SensedPair> sensed_pairs;
    std::vector<kernel::BvhNode> ray_nodes;
    std::vector<kernel::vec3> ray_corners;

    [[nodiscard]] std::string_view integrator_name() const { return integrator_names.at(std::size_t(integrator)); }
    [[nodiscard]] bool is_implicit() const { return integrator >= Integrator::implicit; }
    [[nodiscard]] const std::vector<float>& values(ModelField field) const { return fields.at(std::size_t(field)); }
    /// Whether kernels may read anything but zeros from the field, in any world.
    [[nodiscard]] bool may_be_nonzero(ModelField field) const;

    /// Throws InputError, listing the keyframes, if there is none of that name.
    [[nodiscard]] const Keyframe& keyframe(std::string_view wanted) const;
};

/// A table's size as an int, which is what kernels index with.
template <class T>
int size_of(const std::vector<T>& table) {
    return int(table.size());
}

}  // namespace trine::physics
