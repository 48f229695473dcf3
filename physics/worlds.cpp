#include "physics/worlds.h"

#include <climits>
#include <cmath>

#include "compute/archive.h"
#include "physics/layout.h"

TRINE_DECLARE_KERNEL(step_basic, StepArgs)
TRINE_DECLARE_KERNEL(step_fused, StepArgs)
TRINE_DECLARE_KERNEL(step_spread, StepArgs)

namespace trine::physics {
namespace {

using namespace kernel;

constexpr int most_sweeps = 10'000;
constexpr std::int64_t most_coefficients = 1 << 24;    // the arena counts them in floats
constexpr std::size_t largest_fused_arena = 28 << 10;  // bytes; with more, too few teams fit on a GPU at once
constexpr int items_per_team = 256;
constexpr int teams_to_fill_a_gpu = 512;
constexpr int fewest_teams = 16;  // with fewer for a world, their many launches cost more than they save
constexpr int teams_to_fill_a_cpu = 16;

WorldOptions resolve(WorldOptions options, const Model& model, const DeviceInfo& device) {
    if (device.caps_loops) {
        throw input_error(
            "{} ends long loops early, which a physics step cannot survive; use Mesa 25 or the cpu backend",
            device.name);
    }
    if (options.count < 1) throw input_error("the number of worlds must be at least 1, and is {}", options.count);
    if (options.sweeps < 0 || options.sweeps > most_sweeps) {
        throw input_error("sweeps must be from 1 to {}, and is {}", most_sweeps, options.sweeps);
    }
    if (!(options.comfree_stiffness > 0) || !(options.comfree_damping >= 0)) {
        throw input_error("comfree_stiffness must be positive and comfree_damping not negative, and they are {} and {}",
                          options.comfree_stiffness, options.comfree_damping);
    }
    if (options.sweeps == 0) options.sweeps = default_sweeps(model);
    if (options.max_contacts == 0) options.max_contacts = default_max_contacts(model);
    const std::int64_t most_contacts = most_coefficients / std::max(widest_contact(model), 1);
    if (options.max_contacts < 0 || options.max_contacts > most_contacts) {
        throw input_error("max_contacts must be from 1 to {} for this model, and is {}", most_contacts,
                          options.max_contacts);
    }

    // The number of worlds has no say, because the two kernels round differently.
    const std::size_t arena =
        sizeof(float) * arena_layout(model, options.max_contacts, options.mode == ContactMode::comfree).size;
    const bool too_big = arena > device.shared_bytes || (device.backend != Backend::cpu && arena > largest_fused_arena);
    options.spread = options.spread.value_or(too_big);
    return options;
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

}  // namespace

Worlds::Worlds(const Model& model, Queue& queue, const WorldOptions& options, const Parameters& parameters)
    : queue_(queue),
      options_(resolve(options, model, queue.device().info())),
      model_(model, parameters, count(), queue),
      starts_(model, options_.max_contacts, queue.device()),
      timestep_(model.timestep),
      senses_accelerations_(std::ranges::any_of(model.sensors, reads_acceleration)) {
    const bool comfree = options_.mode == ContactMode::comfree;
    basic_ = !comfree && !needs_extras(model);
    args_.model = model_.tables();
    args_.solver = {options_.sweeps, int(comfree), options_.comfree_stiffness, options_.comfree_damping};
    args_.arena = arena_layout(model, options_.max_contacts, comfree);
    args_.worlds.max_candidates = max_candidates(model, options_.max_contacts);
    args_.worlds.max_neighbours = model.grid_members.empty() ? 0 : args_.worlds.max_candidates;
    args_.worlds.max_contacts = options_.max_contacts;
    args_.worlds.max_width = widest_contact(model);
    args_.worlds.max_reports = options_.report_contacts ? options_.max_contacts : 0;
    if (parameters.contains("geom_size")) geom_sizes_ = parameters.at("geom_size");
    allocate_workspace();
    allocate_state();
    if (options_.spread == true) plan_spread();
    reset(model.initial);
}

template <class T>
Buffer<T> Worlds::per_world(std::size_t size) {
    if (size * count() > INT_MAX) {
        throw make_error(
            "out of memory: {} worlds of this model need more than kernels can index; at most {} fit in one run",
            count(), INT_MAX / size);
    }
    return {queue_.device(), size * count()};
}

template <class T>
Ptr<T> Worlds::workspace(std::size_t size) {
    auto buffer = std::make_shared<Buffer<T>>(per_world<T>(size));
    workspace_.push_back(buffer);
    return buffer->ptr();
}

void Worlds::allocate_state() {
    const ModelTables& model = args_.model;
    WorldArrays& arrays = args_.worlds;
    const auto keep = [this](Field field, int size) {
        return (fields_.at(std::size_t(field)) = per_world<float>(size)).ptr();
    };
    arrays.time = keep(Field::time, 1);
    arrays.qpos = keep(Field::qpos, model.nq);
    arrays.qvel = keep(Field::qvel, model.nv);
    arrays.act = keep(Field::act, model.na);
    arrays.ctrl = keep(Field::ctrl, model.nu);
    arrays.mocap_pos = keep(Field::mocap_pos, 3 * model.nmocap);
    arrays.mocap_quat = keep(Field::mocap_quat, 4 * model.nmocap);
    arrays.qfrc_applied = keep(Field::qfrc_applied, model.nv);
    arrays.xfrc_applied = keep(Field::xfrc_applied, 6 * model.body_count);
    arrays.sensordata = keep(Field::sensordata, model.nsensordata);
    arrays.xpos = keep(Field::xpos, 3 * model.body_count);
    arrays.xquat = keep(Field::xquat, 4 * model.body_count);
    arrays.reports = reinterpreted<ContactReport>(
        keep(Field::contacts, arrays.max_reports * int(sizeof(ContactReport) / sizeof(float))));
    arrays.row_forces = (row_forces_ = per_world<float>(2 * (model.nv + model.lever_count))).ptr();
    arrays.status = (status_ = per_world<WorldStatus>(1)).ptr();
    arrays.clocks = (clocks_ = per_world<Clock>(1)).ptr();
    arrays.cache = (cache_ = per_world<CachedContact>(arrays.max_contacts)).ptr();
    chosen_ = per_world<int>(1);
    queue_.zero(status_);
    queue_.zero(cache_);
}

void Worlds::allocate_workspace() {
    const ModelTables& model = args_.model;
    WorldArrays& arrays = args_.worlds;
    const std::size_t coefficients = std::size_t(arrays.max_contacts) * arrays.max_width;
    arrays.force_by_row = workspace<vec4>(coefficients);
    arrays.force_by_column = workspace<vec4>(coefficients);
    arrays.torque_by_row = workspace<vec4>(model.has_torques != 0 ? coefficients : 0);
    arrays.torque_by_column = workspace<vec4>(model.has_torques != 0 ? coefficients : 0);
    arrays.near_pairs = workspace<int>(model.pair_count);
    arrays.candidates = workspace<Pair>(arrays.max_candidates);
    arrays.buckets = workspace<int>(model.grid.bucket_count);
    arrays.next_members = workspace<int>(model.grid.member_count);
    arrays.spheres = workspace<vec4>(model.grid.member_count);
    arrays.neighbours = workspace<Neighbours>(arrays.max_neighbours);
    arrays.first_sides = workspace<int>(model.tree_count);
    arrays.next_sides = workspace<int>(model.tree_count > FEW_TREES ? 2 * arrays.max_contacts : 0);
    arrays.contacts = workspace<Contact>(arrays.max_contacts);
    arrays.rows = workspace<ContactRows>(arrays.max_contacts);
    arrays.row_quads = reinterpreted<vec4>(arrays.rows);
}

void Worlds::plan_spread() {
    const DeviceInfo& device = queue_.device().info();
    const int wanted = device.backend == Backend::cpu || device.software ? teams_to_fill_a_cpu : teams_to_fill_a_gpu;
    const int useful = std::max(args_.model.nv, options_.max_contacts) / items_per_team + 1;
    Spread& spread = args_.spread;
    const int teams = std::min(wanted / count(), useful);
    if (options_.teams_per_world <= 0) options_.teams_per_world = teams >= fewest_teams ? teams : 1;
    spread.teams_per_world = options_.teams_per_world;
    spread.arenas = workspace<float>(args_.arena.size);
    spread.arena_quads = reinterpreted<vec4>(spread.arenas);
    if (spread.teams_per_world == 1) return;

    spread.tallies = (tallies_ = per_world<int>(spread.teams_per_world)).ptr();
    stepping_stages_ = count_stages(Report::nothing);
    watching_stages_ = count_stages(Report::everything);
    spread.stage_count = watching_stages_;
    spread.totals = workspace<int>(spread.stage_count);
}

int Worlds::count_stages(Report report) {
    StepArgs walk = stepping(1, report);
    walk.end_world = 1;
    walk.spread.stage = NONE;
    queue_.run("count stages", step_spread, {1}, walk);
    int stages = 0;
    queue_.download({&stages, 1}, tallies_);
    return stages;
}

void Worlds::reset(const Keyframe& keyframe) {
    args_.first_step = 0;
    args_.controls = {};
    schedule_starts_.clear();
    restore(state_of(keyframe));
    for (const Field result : {Field::sensordata, Field::xpos, Field::xquat, Field::contacts}) {
        queue_.zero(fields_.at(std::size_t(result)));
    }
}

void Worlds::restore(const State& state, std::optional<std::span<const int>> chosen) {
    StepArgs args = stepping(0, Report::nothing);
    use_starts({&state, 1}, args);
    if (chosen) {
        choices_.assign(count(), 0);
        for (const int world : *chosen) choices_[checked_world(world)] = 1;
        queue_.upload(chosen_, choices_);
        args.starts.choosy = 1;
    }
    args_.pushed = args.pushed;
    launch("restore worlds", args, count());
}

void Worlds::use_starts(std::span<const State> states, StepArgs& args) {
    args.starts = starts_.upload(states, queue_);
    args.starts.chosen = chosen_.ptr();
    if (starts_.push()) args.pushed = 1;
}

std::size_t Worlds::checked_world(int world) const {
    if (world < 0 || world >= count()) throw input_error("there is no world {} among {}", world, count());
    return std::size_t(world);
}

void Worlds::save(int world, State& state) {
    const std::size_t w = checked_world(world);
    const auto own = [&]<class T>(const Buffer<T>& from) {
        T value{};
        queue_.download({&value, 1}, from, w);
        return value;
    };
    const Clock clock = own(clocks_);
    const float time = own(buffer(Field::time));
    state.time = time == clock.shown ? clock.origin + clock.steps * timestep_ : time;
    for (const StateVector& vector : state_vectors) {
        const std::size_t size = buffer(vector.field).size() / count();
        (state.*vector.member).resize(Eigen::Index(size));
        queue_.download({(state.*vector.member).data(), size}, buffer(vector.field), w * size);
    }

    const ForceCache cache = starts_.make_cache(own(status_).cached_contacts);
    queue_.download(cache.row_forces, row_forces_, w * cache.row_forces.size());
    queue_.download(cache.contacts, cache_, w * options_.max_contacts);
    starts_.pack(cache, state.force_cache);
}

void Worlds::succeed(Worlds& earlier) {
    State first;
    earlier.save(0, first);
    first.force_cache.clear();
    restore(first);
    for (const StateVector& vector : state_vectors) {
        const std::vector<float> values = earlier.read(vector.field);
        Buffer<float>& own = fields_.at(std::size_t(vector.field));
        queue_.upload(own, std::span(values).first(std::min(values.size(), own.size())));
    }
    args_.pushed = earlier.args_.pushed;
    args_.first_step = earlier.steps_taken();
}

void Worlds::keep(Archive& archive) {
    const auto keep_field = [&](const char* name, Field field) { archive.keep(name, fields_.at(std::size_t(field))); };
    archive.keep("step", args_.first_step);
    archive.keep("pushed", args_.pushed);
    keep_field("time", Field::time);
    for (const StateVector& vector : state_vectors) keep_field(vector.name, vector.field);
    // A world that has diverged goes on showing its last readings.
    keep_field("sensordata", Field::sensordata);
    keep_field("contacts", Field::contacts);
    archive.keep("row_forces", row_forces_);
    archive.keep_as<int>("status", status_, status_.size());
    archive.keep_as<std::uint32_t>("clocks", clocks_, clocks_.size());
    archive.keep_as<std::uint32_t>("contact_cache", cache_, cache_.size());
}

void Worlds::follow(const ControlSchedule& schedule) {
    const std::vector<int>& starts = schedule.starts;
    const int nu = args_.model.nu;
    if (starts.empty() || starts[0] != 0 || !std::ranges::is_sorted(starts)) {
        throw input_error("a control schedule's starts must ascend from step 0");
    }
    const bool shared = schedule.values.size() == starts.size() * nu;
    if (!shared && schedule.values.size() != starts.size() * count() * nu) {
        throw input_error(
            "a control schedule of {} rows needs {} values for each, or for each world in each, and has {} in all",
            starts.size(), nu, schedule.values.size());
    }
    if (schedule.values.size() > INT_MAX) throw input_error("a control schedule may have at most {} values", INT_MAX);
    schedule_starts_ = starts;
    scheduled_starts_ = queue_.upload(starts);
    scheduled_values_ = queue_.upload(schedule.values);
    args_.controls = {.starts = scheduled_starts_.ptr(),
                      .values = scheduled_values_.ptr(),
                      .row_count = size_of(starts),
                      .row_stride = shared ? nu : count() * nu,
                      .world_stride = shared ? 0 : nu,
                      .noise = schedule.noise,
                      .seed_low = std::uint32_t(schedule.seed),
                      .seed_high = std::uint32_t(schedule.seed >> 32),
                      .first_world = schedule.first_world};
    launch("set controls", stepping(0, Report::nothing), count());
}

void Worlds::step(int steps, Report report) {
    const auto overflows = [&] { return steps >= INT_MAX - steps_taken(); };
    if (schedule_starts_.empty() && overflows()) args_.first_step = 0;  // nothing else depends on the count
    if (steps < 0 || overflows()) {
        throw input_error("cannot take {} steps after {}: the count must stay from 0 to {}", steps, steps_taken(),
                          INT_MAX - 1);
    }
    const int at_once = args_.spread.teams_per_world > 1 ? 1 : steps;
    for (int left = steps; left > 0; left -= at_once) {
        launch("step worlds", stepping(at_once, left == at_once ? report : Report::nothing), count());
        args_.first_step += at_once;
    }
}

void Worlds::sense() {
    StepArgs args = stepping(0, Report::everything);
    args.watch.end = args.read_only = 1;
    args.controls = {};
    launch("sense worlds", args, count());
}

void Worlds::find_poses(Buffer<float>& xpos, Buffer<float>& xquat) {
    StepArgs args = stepping(0, Report::poses);
    args.watch.end = args.read_only = 1;
    args.controls = {};
    args.worlds.xpos = xpos.ptr();
    args.worlds.xquat = xquat.ptr();
    launch("find poses", args, count());
}

StepArgs Worlds::stepping(int steps, Report report) const {
    StepArgs args = args_;
    args.steps = steps;
    args.controls.first_row =
        int(std::ranges::upper_bound(schedule_starts_, steps_taken()) - schedule_starts_.begin()) - 1;
    args.watch.steps = args.watch.poses = int(report != Report::nothing);
    if (report == Report::everything) use_sensors(args.watch);
    return args;
}

void Worlds::use_sensors(Watch& watch) const {
    if (args_.model.sensor_count == 0 && args_.worlds.max_reports == 0) return;
    watch.sensors = watch.forces = 1;
    watch.accelerations = int(senses_accelerations_);
}

void Worlds::launch(const char* name, StepArgs args, int worlds) {
    args.end_world = args.first_world + worlds;
    if (options_.spread == false) {
        const bool basic = basic_ && args.watch.sensors == 0;
        return queue_.run(name, basic ? step_basic : step_fused, {worlds, args.arena.size}, args);
    }
    Spread& spread = args.spread;
    for (spread.stage = 0; spread.stage < (args.watch.steps > 0 ? watching_stages_ : stepping_stages_);
         ++spread.stage) {
        queue_.run(name, step_spread, {worlds * spread.teams_per_world}, args);
    }
}

std::vector<float> Worlds::read(Field field) { return queue_.download(buffer(field)); }

void Worlds::read(Field field, std::span<float> values) { queue_.download(values, buffer(field)); }

void Worlds::write(Field field, std::span<const float> values) {
    Buffer<float>& target = expose(field);
    if (values.size() != target.size()) {
        throw input_error("{} worlds take {} values, and {} were given", count(), target.size(), values.size());
    }
    queue_.upload(target, values);
}

Buffer<float>& Worlds::expose(Field field) {
    if (field == Field::qfrc_applied || field == Field::xfrc_applied) args_.pushed = 1;
    return fields_.at(std::size_t(field));
}

std::vector<WorldStatus> Worlds::status() { return queue_.download(status_); }

void Worlds::trouble(std::span<Trouble> each) {
    statuses_.resize(each.size());
    queue_.download(statuses_, status_);
    std::ranges::transform(statuses_, each.begin(), [](const WorldStatus& status) {
        return Trouble{status.diverged_at != 0, status.overflowed_at != 0};
    });
}

}  // namespace trine::physics
