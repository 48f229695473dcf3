#include "physics/device_model.h"

#include <bit>
#include <climits>

#include "physics/import/import.h"
#include "physics/layout.h"

namespace trine::physics {

using namespace kernel;

namespace {

ModelFieldSet set_of(std::initializer_list<ModelField> fields) {
    ModelFieldSet set;
    for (const ModelField field : fields) set.set(std::size_t(field));
    return set;
}

/// The fields from which physics/update/ fills each of TRINE_VARIED_TABLES.
struct TableSources {
#define TABLE_SOURCES(type, name) ModelFieldSet name;
    TRINE_VARIED_TABLES(TABLE_SOURCES)
#undef TABLE_SOURCES
};

TableSources table_sources(const Model& model) {
    using enum ModelField;
    const std::array of_frames{ModelFieldSet(),
                               set_of({geom_pos, geom_quat}),
                               set_of({site_pos, site_quat}),
                               set_of({body_ipos, body_iquat}),
                               set_of({cam_pos, cam_quat}),
                               set_of({eq_data}),
                               set_of({eq_data})};
    ModelFieldSet frames, geometry = set_of({geom_size, geom_dataid, geom_pos, geom_quat});
    for (const FrameSource& source : model.frame_sources) frames |= of_frames.at(source.kind);
    const auto static_geoms = std::span(model.geom_order).first(model.static_tree.geom_count);
    if (std::ranges::any_of(static_geoms, [&](int g) { return model.geoms[g].body != 0; }))
        geometry |= set_of({body_pos, body_quat});
    return {.body_frames = set_of({body_pos, body_quat}),
            .inertials = set_of({body_ipos, body_iquat, body_mass, body_inertia}),
            .joints = set_of({qpos0, jnt_stiffness}),
            .frames = frames,
            .coordinates = set_of(
                {jnt_range, jnt_actfrcrange, dof_frictionloss, tendon_range, tendon_actfrcrange, tendon_frictionloss}),
            .inverse_weights = set_of({dof_invweight0, tendon_invweight0, body_invweight0}),
            .derived_coordinates = set_of({tendon_stiffness, tendon_damping, tendon_lengthspring, eq_data}),
            .actuators = set_of({actuator_gainprm, actuator_biasprm, actuator_forcerange}),
            .muscles = set_of({actuator_gainprm, actuator_biasprm, actuator_acc0}),
            .shapes = set_of({geom_size, geom_dataid}),
            .bounds = geometry,
            .pair_parameters = set_of({pair_friction}),
            .grid_scales = geometry,
            .static_nodes = geometry};
}

}  // namespace

DeviceModel::DeviceModel(const Model& model, const Parameters& parameters, int worlds, Queue& queue)
    : model_(model), worlds_(worlds), queue_(queue), fields_(model, worlds, queue) {
    check_parameters(model, parameters, worlds);
    upload_fixed();
    upload_hulls();
    list_varied_tables();
    describe();
    for (const auto& [name, values] : parameters) {
        const ModelField field = model_field_named(name);
        fields_.vary(field);
        fields_.write(field, values);
        note_change(field);
    }
}

template <class T>
Ptr<T> DeviceModel::upload(const std::vector<T>& table) {
    auto buffer = std::make_shared<Buffer<T>>(queue_.upload(table));
    buffers_.push_back(buffer);
    return buffer->ptr();
}

void DeviceModel::upload_fixed() {
    tables_.bodies = upload(model_.bodies);
    tables_.fluid_ellipsoids = upload(model_.fluid_ellipsoids);
    tables_.sites = upload(model_.sites);
    const TreeScan& scan = queue_.device().info().backend == Backend::cpu ? model_.serial_scan : model_.parallel_scan;
    tables_.scan_steps = upload(scan.steps);
    tables_.scan_rounds = upload(scan.rounds);
    tables_.scan_round_count = size_of(scan.rounds) - 1;
    tables_.trees = upload(model_.trees);
    tables_.dofs = upload(model_.dofs);
    tables_.ancestors = upload(model_.ancestors);
    tables_.ancestor_pairs = {reinterpret_cast<const uvec4*>(tables_.ancestors.at)};
    tables_.entries = upload(model_.entries);
    tables_.entry_levels = upload(model_.entry_levels);
    tables_.inertia_columns = upload(model_.inertia_columns);
    tables_.jacobian_entries = upload(model_.jacobian_entries);
    tables_.jacobian_by_dof = upload(model_.jacobian_by_dof);
    tables_.tendon_segments = upload(model_.tendon_segments);
    tables_.actuators_by_coordinate = upload(model_.actuators_by_coordinate);
    tables_.bound_pairs = upload(model_.bound_pairs);
    tables_.pairs = upload(model_.pairs);
    tables_.grid_members = upload(model_.grid_members);
    tables_.heights = upload(model_.heights);
    tables_.sensors = upload(model_.sensors);
    tables_.contact_sensors = upload(model_.contact_sensors);
    tables_.distance_sensors = upload(model_.distance_sensors);
    tables_.sensed_pairs = upload(model_.sensed_pairs);
    tables_.frame_sources = upload(model_.frame_sources);
    tables_.cameras = upload(model_.cameras);
    tables_.lights = upload(model_.lights);
    tables_.control_ranges = upload(model_.control_ranges);
    tables_.controllers = upload(model_.controllers);
    tables_.geoms = upload(model_.geoms);
    tables_.geom_order = upload(model_.geom_order);
    tables_.static_levels = upload(model_.static_levels);
    tables_.tree_parameters = upload(model_.tree_parameters);
    tables_.explicit_pairs = upload(model_.explicit_pairs);
    tables_.groups = upload(model_.groups);
    tables_.surfaces = upload(model_.surfaces);
    tables_.ray_nodes = upload(model_.ray_nodes);
    tables_.ray_corners = upload(model_.ray_corners);
}

void DeviceModel::upload_hulls() {
    tables_.assets = upload(model_.assets);
    tables_.hull_vertices = upload(model_.hull_vertices);
    tables_.hull_edges = upload(model_.hull_edges);
    tables_.hull_cells = upload(model_.hull_cells);
    tables_.facet_ranges = upload(model_.facet_ranges);
    tables_.hull_facets = upload(model_.hull_facets);
    tables_.hull_faces = upload(model_.hull_faces);
    tables_.hull_points = upload(model_.hull_points);
    tables_.sampled_shapes = upload(model_.sampled_shapes);
    tables_.shell_nodes = upload(model_.shell_nodes);
    tables_.sdf_bricks = upload(model_.sdf_bricks);
    tables_.sdf_samples = upload(model_.sdf_samples);
}

void DeviceModel::list_varied_tables() {
    const auto add = [&]<class T>(const std::vector<T>& table, ModelFieldSet sources, Ptr<const T>& to_read,
                                  Ptr<T>& to_write, int& stride) {
        const auto upload_copies = [&](int copies) {
            if (table.size() * copies > INT_MAX) {
                throw make_error("out of memory: {} copies of a table of {} rows are more than kernels can index",
                                 copies, table.size());
            }
            std::vector<T> all;
            all.reserve(table.size() * copies);
            for (int copy = 0; copy < copies; ++copy) all.insert(all.end(), table.begin(), table.end());
            to_read = to_write = upload(all);
            stride = copies > 1 ? size_of(table) : 0;
        };
        upload_copies(1);
        varied_.push_back({table.empty() ? ModelFieldSet() : sources, size_of(table), &stride, upload_copies});
    };
    const TableSources sources = table_sources(model_);
#define ADD_TABLE(type, name) add(model_.name, sources.name, tables_.name, updates_.name, tables_.strides.name);
    TRINE_VARIED_TABLES(ADD_TABLE)
#undef ADD_TABLE
}

void DeviceModel::note_change(ModelField field) {
    const auto i = std::size_t(field);
    if (fields_.size(field) == 0) return;
    stale_.set(i);
    exposed_[i] = fields_.is_exposed(field);
    for (const VariedTable& table : varied_) {
        if (table.sources[i] && fields_.copies(field) > 1 && *table.stride == 0) table.upload(worlds_);
    }
    if (model_.changed_fields[i]) return;
    model_.changed_fields.set(i);
    describe();
    if (field != ModelField::geom_dataid) return;
    add_all_hulls(model_);
    upload_hulls();
}

std::optional<Updates> DeviceModel::take_updates() {
    const ModelFieldSet changed = std::exchange(stale_, {}) | exposed_;
    if (changed.none()) return {};
    std::array<int, sizeof(TableIntegers) / sizeof(int)> counts{};
    std::ranges::transform(varied_, counts.begin(),
                           [&](const VariedTable& table) { return (table.sources & changed).any() ? table.rows : 0; });
    updates_.counts = std::bit_cast<TableIntegers>(counts);
    return std::ranges::max(counts) > 0 ? std::optional(updates_) : std::nullopt;
}

Updates DeviceModel::constants() const {
    Updates updates{};
#define BIND_CONSTANT(name, ...) updates.name = {static_cast<float*>(fields_.address(ModelField::name))};
    TRINE_CONSTANT_FIELDS(BIND_CONSTANT)
    BIND_CONSTANT(eq_data, )
#undef BIND_CONSTANT
    return updates;
}

bool DeviceModel::prepare_rays() {
    if (!model_.ray_nodes.empty() || model_.assets.empty()) return false;
    add_ray_meshes(model_);
    tables_.assets = upload(model_.assets);
    tables_.ray_nodes = upload(model_.ray_nodes);
    tables_.ray_corners = upload(model_.ray_corners);
    return true;
}

void DeviceModel::describe() {
    tables_.nq = model_.qpos.size();
    tables_.nv = model_.qvel.size();
    tables_.na = model_.act.size();
    tables_.nu = model_.ctrl.size();
    tables_.nmocap = size_of(model_.initial.mocap_pos) / 3;
    tables_.nsensordata = model_.sensordata.size();
    tables_.body_count = size_of(model_.bodies);
    tables_.tree_count = size_of(model_.trees);
    tables_.joint_count = size_of(model_.joints);
    tables_.entry_count = size_of(model_.entries);
    tables_.padded_entry_count = model_.padded_entry_count;
    tables_.entry_level_count = size_of(model_.entry_levels) - 1;
    tables_.inertia_envelope = model_.inertia_envelope;
    tables_.tendon_count = model_.tendon_count;
    tables_.derived_count = size_of(model_.derived_coordinates);
    tables_.nonzero_count = size_of(model_.jacobian_entries);
    tables_.sensor_count = size_of(model_.sensors);
    tables_.contact_sensor_count = size_of(model_.contact_sensors);
    tables_.distance_sensor_count = size_of(model_.distance_sensors);
    tables_.sensed_pair_count = size_of(model_.sensed_pairs);
    tables_.actuator_count = size_of(model_.actuators);
    tables_.controller_count = size_of(model_.controllers);
    tables_.camera_count = size_of(model_.cameras);
    tables_.light_count = size_of(model_.lights);
    tables_.geom_count = size_of(model_.geoms);
    tables_.group_count = size_of(model_.groups);
    tables_.explicit_pair_count = size_of(model_.explicit_pairs);
    tables_.mesh_count = model_.mesh_count;
    tables_.material_count = model_.material_count;
    tables_.shape_count = size_of(model_.shapes);
    tables_.bound_count = size_of(model_.bounds);
    tables_.bound_pair_count = size_of(model_.bound_pairs);
    tables_.pair_count = size_of(model_.pairs);
    tables_.static_tree = model_.static_tree;
    const std::vector<GridMember>& members = model_.grid_members;
    tables_.grid = {.member_count = size_of(members),
                    .parameter_set_count = model_.parameter_set_count,
                    .bucket_count = members.empty() ? 0 : int(std::bit_ceil(4 * members.size())),
                    .first_moving = int(std::ranges::find(members, 1, &GridMember::moves) - members.begin())};

    tables_.has_torques = int(has_torques(model_));
    tables_.has_gravcomp = int(has_gravcomp(model_));
    tables_.has_adhesion = int(has_adhesion(model_));
    tables_.has_fluid = int(has_fluid(model_));
    tables_.has_tendon_armature = int(model_.tendon_count > 0 && model_.may_be_nonzero(ModelField::tendon_armature));
    const auto tendons = std::span(model_.coordinates).subspan(model_.dofs.size(), model_.tendon_count);
    tables_.limits_forces_late =
        int(!model_.controllers.empty() || std::ranges::any_of(tendons, &Coordinate::limits_force));
    tables_.constraints = model_.constraints;

    tables_.timestep = float(model_.timestep);
    tables_.damping_timestep = model_.implicit_damping ? tables_.timestep : 0;
    tables_.implicit_timestep = model_.is_implicit() ? tables_.timestep : 0;
    tables_.implicit_bias = int(model_.integrator == Integrator::implicit);
    tables_.integrator_stages = model_.integrator == Integrator::runge_kutta ? 4 : 1;
    tables_.has_implicit_terms =
        int(model_.is_implicit() || (model_.implicit_damping && model_.may_be_nonzero(ModelField::dof_damping)));
}

}  // namespace trine::physics
