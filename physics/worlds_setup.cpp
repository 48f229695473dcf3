// Constructing worlds: the defaults of their options, their workspace, and the teams that a big world gets.
#include "physics/layout.h"
#include "physics/worlds.h"

namespace trine::physics {
namespace {

using namespace kernel;

constexpr std::int64_t max_coefficients = 1 << 24;     // the arena counts them in floats
constexpr std::size_t largest_fused_arena = 28 << 10;  // bytes; with more, too few teams fit on a GPU at once
constexpr int items_per_team = 256;
constexpr int teams_to_fill_a_gpu = 512;
constexpr int min_teams_per_world = 16;  // with fewer for a world, their many launches cost more than they save
constexpr int teams_to_fill_a_cpu = 16;

WorldOptions resolve(WorldOptions options, const Model& model, const DeviceInfo& device) {
    if (device.caps_loops) {
        throw input_error(
            "{} ends long loops early, which a physics step cannot survive; use Mesa 25 or the cpu backend",
            device.name);
    }
    if (options.count < 1) throw input_error("the number of worlds must be at least 1, and is {}", options.count);
    options.solver = resolve_solver_options(options.solver, model);
    if (options.max_contacts == 0) options.max_contacts = default_max_contacts(model, options.solver.mode);
    const std::int64_t contact_limit = max_coefficients / std::max(max_contact_dofs(model), 1);
    if (options.max_contacts < 0 || options.max_contacts > contact_limit) {
        throw input_error("max_contacts must be from 1 to {} for this model, and is {}", contact_limit,
                          options.max_contacts);
    }

    // The choice ignores the number of worlds, because the two kernels round differently.
    const std::size_t arena = sizeof(float) * arena_layout(model, options.max_contacts, options.solver).size;
    const bool too_big = arena > device.shared_bytes || (device.backend != Backend::cpu && arena > largest_fused_arena);
    options.spread = options.spread.value_or(too_big);
    return options;
}

/// Whether 16 lanes have one for each body, and for each row of the inertia's block matrix.
bool fits_half_warp(const Model& model) {
    constexpr int lanes = 16;
    return size_of(model.bodies) <= lanes && QUAD * model.inertia_envelope.blocks <= lanes;
}

template <class To, class From>
Ptr<To> reinterpreted(Ptr<From> pointer) {
    return {reinterpret_cast<To*>(pointer.at)};
}

bool reads_acceleration(const Sensor& sensor) {
    constexpr std::array kinds{SENSE_ACCELERATION, SENSE_ANGULAR_ACCELERATION, SENSE_ACCELEROMETER, SENSE_FORCE,
                               SENSE_TORQUE};
    return std::ranges::count(kinds, sensor.kind) > 0;
}

int count_inactive_equality_rows(const Model& model) {
    return int(std::ranges::count_if(model.coordinates, [&](const Coordinate& coordinate) {
        return coordinate.equality_rows > 0 && model.eq_active0[coordinate.equality] == 0;
    }));
}

}  // namespace

Worlds::Worlds(const Model& model, Queue& queue, const WorldOptions& options, const Parameters& parameters)
    : queue_(queue),
      options_(resolve(options, model, queue.device().info())),
      model_(model, parameters, count(), queue),
      reset_buffer_(model, options_.solver.mode == MODE_MUJOCO ? 0 : options_.max_contacts, queue.device()),
      inactive_equality_rows_(count_inactive_equality_rows(model)),
      timestep_(model.timestep),
      half_warps_(fits_half_warp(model)),
      senses_accelerations_(std::ranges::any_of(model.sensors, reads_acceleration)) {
    args_.solver = options_.solver;
    args_.shows_nan = int(options_.shows_nan);
    adopt_model();
    args_.workspace.max_candidates = max_candidates(model, options_.max_contacts);
    args_.workspace.max_neighbours = model.grid_members.empty() ? 0 : args_.workspace.max_candidates;
    args_.workspace.max_contacts = options_.max_contacts;
    args_.workspace.max_width = max_contact_dofs(model);
    allocate_workspace();
    allocate_data(model);
    upload_keyframes();
    if (options_.spread == true) plan_spread();
    update_tables();
    reset(model.initial);
}

void Worlds::adopt_model() {
    const Model& model = model_.host();
    const int arena_size = args_.arena.size;
    basic_ = options_.solver.mode == MODE_ANCHORED && !needs_full_kernel(model);
    args_.model = model_.tables();
    args_.fields = model_.fields().view();
    args_.arena = arena_layout(model, options_.max_contacts, options_.solver);
    constants_layout_ = arena_layout(model, 0, {.mode = MODE_ANCHORED});
    if (options_.spread == true && arena_size != 0 && arena_size != args_.arena.size) plan_spread();
}

void Worlds::allocate_workspace() {
    const ModelTables& model = args_.model;
    Workspace& arrays = args_.workspace;
    arrays.near_pairs = workspace<int>(model.pair_count);
    arrays.candidates = workspace<Pair>(arrays.max_candidates);
    arrays.buckets = workspace<int>(model.grid.bucket_count);
    arrays.next_members = workspace<int>(model.grid.member_count);
    arrays.spheres = workspace<vec4>(model.grid.member_count);
    arrays.neighbours = workspace<Neighbours>(arrays.max_neighbours);
    arrays.separations = workspace<vec4>(2 * model.sensed_pair_count);
    snapshot_contacts_ = workspace<int>(1);
    arrays.first_sides = workspace<int>(model.tree_count);
    arrays.contacts = workspace<Contact>(arrays.max_contacts);
    arrays.next_sides = workspace<int>(model.tree_count > FEW_TREES ? 2 * arrays.max_contacts : 0);
    if (options_.solver.mode == MODE_MUJOCO) {
        if (queue_.device().info().backend != Backend::cpu)
            arrays.dense_jacobian_quads = dense_jacobian_quads(model_.host(), arrays.max_contacts);
        arrays.dense_jacobians = workspace<vec4>(arrays.dense_jacobian_quads);
        arrays.soft_contacts = workspace<SoftContact>(arrays.max_contacts);
        for (Ptr<int>* array : {&arrays.island_members, &arrays.island_ranks})
            *array = workspace<int>(model.nv + model.derived_count + arrays.max_contacts);
    } else {
        arrays.rows = workspace<ContactRows>(arrays.max_contacts);
        arrays.row_quads = reinterpreted<vec4>(arrays.rows);
    }
    const std::size_t coefficients = std::size_t(arrays.max_contacts) * arrays.max_width;
    arrays.force_by_row = workspace<vec4>(coefficients);
    arrays.force_by_column = workspace<vec4>(coefficients);
    arrays.torque_by_row = workspace<vec4>(model.has_torques != 0 ? coefficients : 0);
    arrays.torque_by_column = workspace<vec4>(model.has_torques != 0 ? coefficients : 0);
}

void Worlds::plan_spread() {
    const DeviceInfo& device = queue_.device().info();
    const int wanted = device.backend == Backend::cpu || device.software ? teams_to_fill_a_cpu : teams_to_fill_a_gpu;
    const int useful = std::max(args_.model.nv, options_.max_contacts) / items_per_team + 1;
    Spread& spread = args_.spread;
    const int teams = std::min(wanted / count(), useful);
    if (options_.solver.mode == MODE_MUJOCO) options_.teams_per_world = 1;
    if (options_.teams_per_world <= 0) options_.teams_per_world = teams >= min_teams_per_world ? teams : 1;
    spread.teams_per_world = options_.teams_per_world;
    spread.arenas = workspace<float>(args_.arena.size);
    spread.arena_quads = reinterpreted<vec4>(spread.arenas);
    if (spread.teams_per_world == 1) return;

    spread.tallies = (tallies_ = per_world<int>(spread.teams_per_world)).ptr();
    phases_without_outputs_ = count_phases(false);
    phases_with_outputs_ = count_phases(true);
    spread.phase_count = phases_with_outputs_;
    spread.totals = workspace<int>(spread.phase_count);
}

}  // namespace trine::physics
