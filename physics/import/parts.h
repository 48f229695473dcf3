// The parts of import_model.
#pragma once

#include <mujoco/mjmodel.h>

#include <array>
#include <optional>
#include <span>

#include "physics/import/import.h"

namespace trine::physics {

inline bool is_disabled(const ModelArrays& m, int flags) { return (m.count("opt.disableflags") & flags) != 0; }
inline bool is_flag_enabled(const ModelArrays& m, int flags) { return (m.count("opt.enableflags") & flags) != 0; }

inline int dof_count(int joint_kind) {
    if (joint_kind == kernel::JOINT_FREE) return 6;
    return joint_kind == kernel::JOINT_BALL ? 3 : 1;
}

/// With both springs and dampers off, MuJoCo drops every passive force.
inline bool has_passive_forces(const ModelArrays& m) {
    return !is_disabled(m, mjDSBL_SPRING) || !is_disabled(m, mjDSBL_DAMPER);
}

struct Range {
    float low = -kernel::UNBOUNDED, high = kernel::UNBOUNDED;
};

inline Range range_of(bool limited, const Array& ranges, int row) {
    return limited ? Range{ranges.real(row, 0), ranges.real(row, 1)} : Range{};
}

/// The SHAPE_ constant for an mjtGeom.
int shape_kind(int type);

/// The frame of a body's centre of mass (mjOBJ_BODY), a body (mjOBJ_XBODY), a geom, a site or a camera.
kernel::FrameSource source_of(const ModelArrays& m, int object_type, int id);

inline int add_frame(const ModelArrays& m, kernel::FrameSource source, Model& model) {
    model.frame_sources.push_back(source);
    model.frames.push_back(frame_of(m, source));
    return size_of(model.frames) - 1;
}

inline int add_frame(const ModelArrays& m, int object_type, int id, Model& model) {
    return add_frame(m, source_of(m, object_type, id), model);
}

/// The pose of a frame on a body that never moves, in the world's frame.
kernel::Frame static_pose(const Model& model, kernel::Frame frame);

/// Adds a derived coordinate, and returns its index among all coordinates. Its Jacobian's row has the dofs in
/// `last_dofs`, and all their ancestors.
int add_derived_coordinate(Model& model, kernel::DerivedCoordinate derived, const kernel::Coordinate& coordinate,
                           float inverse_weight, const std::vector<int>& last_dofs);

/// The deepest dof that moves each frame. Static frames have none.
std::vector<int> last_dofs_of_frames(const Model& model, const std::vector<int>& frames);

/// A coordinate with no limit, friction loss or equality.
kernel::Coordinate unconstrained_coordinate();

/// Whether Trine has this mjtSensor.
bool is_supported_sensor(int type);

bool is_distance_sensor(int type);

/// Labels one number by the name alone, and a vector or a quaternion by its components.
void add_labels(const std::string& name, int size, const char* unit, Labels& labels);

// These label the sensor's numbers too.
kernel::ContactSensor import_contact_sensor(const ModelArrays& m, int s, Model& model);
kernel::DistanceSensor import_distance_sensor(const ModelArrays& m, int s, Model& model);

/// The geoms of each side of a distance, normal or fromto sensor. Both lists are empty for another sensor.
std::array<std::vector<int>, 2> sensed_geoms(const ModelArrays& m, int sensor);

// The steps of the import, in the order in which they must run.
void refuse_unsupported(const ModelArrays& m);
void import_articulation(const ModelArrays& m, Model& model);
void import_coordinates(const ModelArrays& m, Model& model);
void import_actuators(const ModelArrays& m, Model& model);
/// Adds those that start active, as import_coordinates does, or the others. Those come last among the coordinates,
/// because checkpoints of version 1 have no place for them.
void import_equalities(const ModelArrays& m, bool active, Model& model);
void index_jacobian_by_dof(Model& model);
void import_geoms(const ModelArrays& m, Model& model);
void import_shapes(const ModelArrays& m, Model& model);
void import_pairs(const ModelArrays& m, Model& model);
void import_sensors(const ModelArrays& m, Model& model);

using Solref = std::array<double, mjNREF>;
using Solimp = std::array<double, mjNIMP>;

template <std::size_t N>
std::array<double, N> row_of(const Array& array, int row) {
    std::array<double, N> values{};
    for (std::size_t i = 0; i < N; ++i) values[i] = array(row, int(i));
    return values;
}

/// Friction rows get the same damping as the others.
kernel::SolParams sol_params_of(const ModelArrays& m, const Solref& solref, const Solimp& solimp);

inline kernel::SolParams sol_params_of(const ModelArrays& m, const char* solref, const char* solimp, int row) {
    return sol_params_of(m, row_of<mjNREF>(m[solref], row), row_of<mjNIMP>(m[solimp], row));
}

}  // namespace trine::physics
