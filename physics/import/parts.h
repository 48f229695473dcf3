// The parts of import_model.
#pragma once

#include <mujoco/mjmodel.h>

#include <array>
#include <optional>
#include <span>

#include "physics/import/import.h"

namespace trine::physics {

inline bool is_disabled(const ModelArrays& m, int flags) { return (m.count("opt.disableflags") & flags) != 0; }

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

/// Our kind for one of MuJoCo's geom types.
int shape_kind(int type);

/// Of a body's centre of mass, a body, a geom, a site or a camera.
kernel::Frame frame_of(const ModelArrays& m, int object_type, int id);

inline int add_frame(Model& model, const kernel::Frame& frame) {
    model.frames.push_back(frame);
    return size_of(model.frames) - 1;
}

/// Adds a lever and its coordinate, and returns the coordinate. `ends` are the dofs that move it, or just the last of
/// each chain.
int add_lever(Model& model, kernel::Lever lever, const kernel::Coordinate& coordinate, const std::vector<int>& ends);

/// The last of the dofs that move each frame that moves.
std::vector<int> ends_of_frames(const Model& model, const std::vector<int>& frames);

/// A coordinate that nothing limits or holds.
kernel::Coordinate free_coordinate();

/// Whether we have one of MuJoCo's sensor types.
bool knows_sensor(int type);

/// Makes a site the target of a touch sensor, and returns its index.
int add_zone(const ModelArrays& m, int site, Model& model);
void add_visible_geoms(const ModelArrays& m, Model& model);

// The parts, in the order in which they need each other.
void refuse_unsupported(const ModelArrays& m);
void import_articulation(const ModelArrays& m, Model& model);
void import_levers(const ModelArrays& m, Model& model);
void import_actuators(const ModelArrays& m, Model& model);
void index_arms_by_dof(Model& model);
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

kernel::Softness softness_of(const Solref& solref, const Solimp& solimp, double timestep);

inline kernel::Softness softness_of(const Array& solref, const Array& solimp, int row, double timestep) {
    return softness_of(row_of<mjNREF>(solref, row), row_of<mjNIMP>(solimp, row), timestep);
}

}  // namespace trine::physics
