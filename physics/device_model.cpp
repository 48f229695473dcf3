#include "physics/device_model.h"

#include <bit>
#include <climits>

#include "physics/layout.h"

namespace trine::physics {

using namespace kernel;

DeviceModel::DeviceModel(const Model& model, const Parameters& parameters, int worlds, Queue& queue) {
    upload_varied(model, vary_tables(model, parameters, worlds), queue);
    upload_fixed(model, queue);
    describe(model);
}

template <class T>
Ptr<const T> DeviceModel::upload(const std::vector<T>& table, Queue& queue) {
    if (table.size() > INT_MAX)
        throw make_error("out of memory: a table of {} rows is more than kernels can index", table.size());
    auto buffer = std::make_shared<Buffer<T>>(queue.upload(table));
    buffers_.push_back(buffer);
    return buffer->ptr();
}

void DeviceModel::upload_fixed(const Model& model, Queue& queue) {
    tables_.bodies = upload(model.bodies, queue);
    tables_.fluid_ellipsoids = upload(model.fluid_ellipsoids, queue);
    tables_.frames = upload(model.frames, queue);
    tables_.sites = upload(model.sites, queue);
    tables_.tree_edges = upload(model.tree_edges, queue);
    tables_.edge_levels = upload(model.edge_levels, queue);
    tables_.trees = upload(model.trees, queue);
    tables_.joints = upload(model.joints, queue);
    tables_.qpos_spring = upload(model.qpos_spring, queue);
    tables_.dofs = upload(model.dofs, queue);
    tables_.ancestors = upload(model.ancestors, queue);
    tables_.ancestor_pairs = {reinterpret_cast<const uvec4*>(tables_.ancestors.at)};
    tables_.entries = upload(model.entries, queue);
    tables_.entry_levels = upload(model.entry_levels, queue);
    tables_.inertia_columns = upload(model.inertia_columns, queue);
    tables_.coordinates = upload(model.coordinates, queue);
    tables_.derived_coordinates = upload(model.derived_coordinates, queue);
    tables_.jacobian_entries = upload(model.jacobian_entries, queue);
    tables_.jacobian_by_dof = upload(model.jacobian_by_dof, queue);
    tables_.tendon_segments = upload(model.tendon_segments, queue);
    tables_.couplings = upload(model.couplings, queue);
    tables_.actuators_by_coordinate = upload(model.actuators_by_coordinate, queue);
    tables_.muscles = upload(model.muscles, queue);
    tables_.bound_pairs = upload(model.bound_pairs, queue);
    tables_.pairs = upload(model.pairs, queue);
    tables_.grid_members = upload(model.grid_members, queue);
    tables_.pair_parameters = upload(model.pair_parameters, queue);
    tables_.hull_vertices = upload(model.hull_vertices, queue);
    tables_.hull_edges = upload(model.hull_edges, queue);
    tables_.hull_cells = upload(model.hull_cells, queue);
    tables_.facet_ranges = upload(model.facet_ranges, queue);
    tables_.hull_facets = upload(model.hull_facets, queue);
    tables_.hull_faces = upload(model.hull_faces, queue);
    tables_.hull_points = upload(model.hull_points, queue);
    tables_.heights = upload(model.heights, queue);
    tables_.sensors = upload(model.sensors, queue);
    tables_.ray_nodes = upload(model.ray_nodes, queue);
    tables_.ray_corners = upload(model.ray_corners, queue);
}

void DeviceModel::upload_varied(const Model& model, const VariedTables& varied, Queue& queue) {
    const auto place = [&](auto& pointer, const auto& copies, const auto& table) {
        pointer = upload(copies, queue);
        return copies.size() > table.size() ? size_of(table) : 0;
    };
    tables_.strides = {.gravity = place(tables_.gravity, varied.gravity, model.gravity),
                       .inertials = place(tables_.inertials, varied.inertials, model.inertials),
                       .dampings = place(tables_.dampings, varied.dampings, model.dampings),
                       .actuators = place(tables_.actuators, varied.actuators, model.actuators),
                       .shapes = place(tables_.shapes, varied.shapes, model.shapes),
                       .surfaces = place(tables_.surfaces, varied.surfaces, model.surfaces),
                       .bounds = place(tables_.bounds, varied.bounds, model.bounds),
                       .targets = place(tables_.targets, varied.targets, model.targets)};
    const bool damps = std::ranges::any_of(varied.dampings, [](float damping) { return damping != 0; });
    tables_.has_implicit_terms = int(model.is_implicit() || (model.implicit_damping && damps));

    if (model.grid_members.empty()) return;
    constexpr float rounding = 1.01f;
    float radius = 0;
    for (std::size_t first = 0; first < varied.bounds.size(); first += model.bounds.size()) {
        for (const GridMember& member : model.grid_members)
            radius = std::max(radius, varied.bounds[first + member.bound].radius);
    }
    tables_.grid = {
        .member_count = size_of(model.grid_members),
        .parameter_set_count = model.parameter_set_count,
        .bucket_count = int(std::bit_ceil(4 * model.grid_members.size())),
        .cells_per_metre = 1 / (2 * rounding * radius),
        .first_moving = int(std::ranges::find(model.grid_members, 1, &GridMember::moves) - model.grid_members.begin())};
}

void DeviceModel::describe(const Model& model) {
    tables_.nq = model.qpos.size();
    tables_.nv = model.qvel.size();
    tables_.na = model.act.size();
    tables_.nu = model.ctrl.size();
    tables_.nmocap = size_of(model.initial.mocap_pos) / 3;
    tables_.nsensordata = model.sensordata.size();
    tables_.body_count = size_of(model.bodies);
    tables_.edge_level_count = size_of(model.edge_levels) - 1;
    tables_.tree_count = size_of(model.trees);
    tables_.joint_count = size_of(model.joints);
    tables_.entry_count = size_of(model.entries);
    tables_.padded_entry_count = model.padded_entry_count;
    tables_.entry_level_count = size_of(model.entry_levels) - 1;
    tables_.inertia_envelope = model.inertia_envelope;
    tables_.tendon_count = model.tendon_count;
    tables_.derived_count = size_of(model.derived_coordinates);
    tables_.nonzero_count = size_of(model.jacobian_entries);
    tables_.sensor_count = size_of(model.sensors);
    tables_.target_count = size_of(model.targets);
    tables_.shape_count = size_of(model.shapes);
    tables_.bound_count = size_of(model.bounds);
    tables_.bound_pair_count = size_of(model.bound_pairs);
    tables_.pair_count = size_of(model.pairs);

    tables_.has_torques = int(has_torques(model));
    tables_.has_gravcomp = int(has_gravcomp(model));
    tables_.has_adhesion = int(has_adhesion(model));
    tables_.has_fluid = int(has_fluid(model));
    tables_.fluid = model.fluid;
    tables_.magnetic_field = model.magnetic_field;
    tables_.constraints = model.constraints;

    tables_.timestep = float(model.timestep);
    tables_.damping_timestep = model.implicit_damping ? tables_.timestep : 0;
    tables_.implicit_timestep = model.is_implicit() ? tables_.timestep : 0;
    tables_.implicit_bias = int(model.integrator == Integrator::implicit);
    tables_.integrator_stages = model.integrator == Integrator::runge_kutta ? 4 : 1;
}

}  // namespace trine::physics
