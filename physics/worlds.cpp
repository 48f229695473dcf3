#include "physics/worlds.h"

#include <climits>

#include "physics/layout.h"

TRINE_DECLARE_KERNEL(step_in_shared_memory, StepArgs)
TRINE_DECLARE_KERNEL(step_in_device_memory, StepArgs)

namespace trine::physics {
namespace {

using namespace kernel;

constexpr int most_sweeps = 10'000;
constexpr std::int64_t most_coefficients = 1 << 24;  // the arena counts them in floats

template <class T>
int size_of(const std::vector<T>& table) {
    return int(table.size());
}

WorldOptions resolve(WorldOptions options, const Model& model) {
    if (options.count < 1) throw InputError("the number of worlds must be at least 1, and is {}", options.count);
    if (options.sweeps < 0 || options.sweeps > most_sweeps) {
        throw InputError("sweeps must be from 1 to {}, and is {}", most_sweeps, options.sweeps);
    }
    if (options.sweeps == 0) options.sweeps = default_sweeps(model);
    if (options.max_contacts == 0) options.max_contacts = default_max_contacts(model);
    const std::int64_t most_contacts = most_coefficients / std::max(widest_contact(model), 1);
    if (options.max_contacts < 0 || options.max_contacts > most_contacts) {
        throw InputError("max_contacts must be from 1 to {} for this model, and is {}", most_contacts,
                         options.max_contacts);
    }
    return options;
}

std::vector<float> repeat(const std::vector<float>& values, int times) {
    std::vector<float> all;
    all.reserve(values.size() * times);
    for (int i = 0; i < times; ++i) all.insert(all.end(), values.begin(), values.end());
    return all;
}

}  // namespace

Worlds::Worlds(const Model& model, Queue& queue, const WorldOptions& options)
    : queue_(queue), options_(resolve(options, model)) {
    const DeviceInfo& device = queue.device().info();
    if (device.caps_loops) {
        throw InputError(
            "{} ends long loops early, which a physics step cannot survive; use Mesa 25 or the cpu backend",
            device.name);
    }
    args_.arena = arena_layout(model, options_.max_contacts);
    args_.worlds.max_contacts = options_.max_contacts;
    args_.worlds.max_width = widest_contact(model);
    options_.shared_memory = options_.shared_memory && sizeof(float) * args_.arena.size <= device.shared_bytes;
    upload_model(model);
    allocate_worlds();
    reset(model.initial);
}

template <class T>
Ptr<const T> Worlds::constant(const std::vector<T>& table) {
    auto buffer = std::make_shared<Buffer<T>>(queue_.upload(table));
    owned_.push_back(buffer);
    return buffer->ptr();
}

template <class T>
Buffer<T> Worlds::per_world(std::size_t size) {
    if (size * count() > INT_MAX) {
        throw Error(
            "out of memory: {} worlds of this model need more than kernels can index; at most {} fit in one run",
            count(), INT_MAX / size);
    }
    return {queue_.device(), size * count()};
}

template <class T>
Ptr<T> Worlds::workspace(std::size_t size) {
    auto buffer = std::make_shared<Buffer<T>>(per_world<T>(size));
    owned_.push_back(buffer);
    return buffer->ptr();
}

void Worlds::upload_model(const Model& model) {
    args_.model = {.bodies = constant(model.bodies),
                   .inertials = constant(model.inertials),
                   .branches = constant(model.branches),
                   .branch_levels = constant(model.branch_levels),
                   .trees = constant(model.trees),
                   .joints = constant(model.joints),
                   .qpos_spring = constant(model.qpos_spring),
                   .limited_balls = constant(model.limited_balls),
                   .dofs = constant(model.dofs),
                   .links = constant(model.links),
                   .entries = constant(model.entries),
                   .entry_levels = constant(model.entry_levels),
                   .actuators = constant(model.actuators),
                   .sensors = constant(model.sensors),
                   .shapes = constant(model.shapes),
                   .bounds = constant(model.bounds),
                   .bound_pairs = constant(model.bound_pairs),
                   .pairs = constant(model.pairs),
                   .materials = constant(model.materials),
                   .hull_vertices = constant(model.hull_vertices),
                   .hull_edges = constant(model.hull_edges),
                   .hull_cells = constant(model.hull_cells),
                   .hull_faces = constant(model.hull_faces),
                   .hull_points = constant(model.hull_points),
                   .nq = model.qpos.size(),
                   .nv = model.qvel.size(),
                   .nu = model.ctrl.size(),
                   .nmocap = size_of(model.initial.mocap) / 7,
                   .nsensordata = model.sensordata.size(),
                   .body_count = size_of(model.bodies),
                   .branch_level_count = size_of(model.branch_levels) - 1,
                   .tree_count = size_of(model.trees),
                   .joint_count = size_of(model.joints),
                   .limited_ball_count = size_of(model.limited_balls),
                   .entry_level_count = size_of(model.entry_levels) - 1,
                   .sensor_count = size_of(model.sensors),
                   .bound_count = size_of(model.bounds),
                   .bound_pair_count = size_of(model.bound_pairs),
                   .pair_count = size_of(model.pairs),
                   .has_torques = int(has_torques(model)),
                   .gravity = model.gravity,
                   .timestep = float(model.timestep),
                   .implicit_timestep = model.integrator == Integrator::implicit_fast ? float(model.timestep) : 0,
                   .sweeps = options_.sweeps};
}

void Worlds::allocate_worlds() {
    const ModelTables& model = args_.model;
    WorldArrays& arrays = args_.worlds;
    const auto keep = [this]<class T>(Buffer<T>& buffer, int size) {
        buffer = per_world<T>(size);
        return buffer.ptr();
    };
    arrays.qpos = keep(qpos_, model.nq);
    arrays.qvel = keep(qvel_, model.nv);
    arrays.ctrl = keep(ctrl_, model.nu);
    arrays.mocap = keep(mocap_, 7 * model.nmocap);
    arrays.sensordata = keep(sensordata_, model.nsensordata);
    arrays.joint_forces = keep(joint_forces_, 2 * model.nv);
    arrays.cache = keep(cache_, arrays.max_contacts);
    arrays.status = keep(status_, 1);

    const std::size_t coefficients = std::size_t(arrays.max_contacts) * arrays.max_width;
    arrays.arena = workspace<float>(options_.shared_memory ? 0 : args_.arena.size);
    arrays.candidates = workspace<int>(model.pair_count);
    arrays.contacts = workspace<Contact>(arrays.max_contacts);
    arrays.rows = workspace<ContactRows>(arrays.max_contacts);
    arrays.force_by_row = workspace<Coefficient>(coefficients);
    arrays.force_by_column = workspace<Coefficient>(coefficients);
    arrays.torque_by_row = workspace<Coefficient>(model.has_torques != 0 ? coefficients : 0);
    arrays.torque_by_column = workspace<Coefficient>(model.has_torques != 0 ? coefficients : 0);
}

void Worlds::reset(const Keyframe& keyframe) {
    write(Field::qpos, repeat(keyframe.qpos, count()));
    write(Field::qvel, repeat(keyframe.qvel, count()));
    write(Field::ctrl, repeat(keyframe.ctrl, count()));
    write(Field::mocap, repeat(keyframe.mocap, count()));
    queue_.zero(sensordata_);
    queue_.zero(joint_forces_);
    queue_.zero(status_);
    args_.first_step = 0;
    args_.controls = {};
    schedule_starts_.clear();
}

void Worlds::follow(const ControlSchedule& schedule) {
    const std::vector<int>& starts = schedule.starts;
    if (starts.empty() || starts[0] != 0 || !std::ranges::is_sorted(starts)) {
        throw InputError("a control schedule's starts must ascend from step 0");
    }
    if (schedule.values.size() != starts.size() * args_.model.nu) {
        throw InputError("a control schedule of {} rows needs {} values for each, and has {} in all", starts.size(),
                         args_.model.nu, schedule.values.size());
    }
    schedule_starts_ = starts;
    starts_ = queue_.upload(starts);
    scheduled_values_ = queue_.upload(schedule.values);
    args_.controls = {.starts = starts_.ptr(),
                      .values = scheduled_values_.ptr(),
                      .row_count = size_of(starts),
                      .noise = schedule.noise,
                      .noise_period = ControlSchedule::noise_period,
                      .seed_low = std::uint32_t(schedule.seed),
                      .seed_high = std::uint32_t(schedule.seed >> 32)};
    launch("set controls", 0, false);
}

void Worlds::step(int steps) {
    if (steps < 0 || steps >= INT_MAX - steps_taken()) {
        throw InputError("cannot take {} steps after {}: the count must stay from 0 to {}", steps, steps_taken(),
                         INT_MAX - 1);
    }
    launch("step worlds", steps, false);
    args_.first_step += steps;
}

void Worlds::sense() {
    if (args_.model.sensor_count > 0) launch("read sensors", 1, true);
}

void Worlds::launch(const char* name, int steps, bool sense_only) {
    args_.steps = steps;
    args_.sense_only = int(sense_only);
    args_.controls.first_row =
        int(std::ranges::upper_bound(schedule_starts_, steps_taken()) - schedule_starts_.begin()) - 1;
    if (options_.shared_memory) {
        queue_.run(name, step_in_shared_memory, {count(), args_.arena.size}, args_);
    } else {
        queue_.run(name, step_in_device_memory, {count()}, args_);
    }
}

Buffer<float>& Worlds::buffer(Field field) {
    switch (field) {
        case Field::qpos: return qpos_;
        case Field::qvel: return qvel_;
        case Field::ctrl: return ctrl_;
        case Field::mocap: return mocap_;
        default: return sensordata_;
    }
}

std::vector<float> Worlds::read(Field field) { return queue_.download(buffer(field)); }

void Worlds::read(Field field, std::span<float> values) { queue_.download(values, buffer(field)); }

void Worlds::write(Field field, std::span<const float> values) {
    Buffer<float>& target = buffer(field);
    if (values.size() != target.size()) {
        throw InputError("{} worlds take {} values, and {} were given", count(), target.size(), values.size());
    }
    queue_.upload(target, values);
}

std::vector<WorldStatus> Worlds::status() { return queue_.download(status_); }

std::vector<CachedContact> Worlds::contacts(int world) {
    const std::size_t first = std::size_t(world) * options_.max_contacts;
    std::vector<CachedContact> front(first + status().at(world).cached_contacts);
    queue_.download(front, cache_);
    return {front.begin() + std::ptrdiff_t(first), front.end()};
}

}  // namespace trine::physics
