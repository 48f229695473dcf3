#include "trine/worlds.h"

#include "compute/jobs.h"
#include "physics/api/worlds_parts.h"

namespace trine {
namespace {

physics::WorldOptions world_options(const WorldsOptions& given) {
    physics::WorldOptions options = detail::options_of(given.simulation, given.count);
    options.shows_nan = given.shows_nan;
    if (given.poses) options.outputs = {Field::xpos, Field::xquat};
    if (given.sensors) options.outputs.push_back(Field::sensordata);
    if (given.contacts) options.outputs.push_back(Field::contacts);
    return options;
}

void require_writable(Field field) {
    if (!field_info(field).writable())
        throw input_error("{} is an output, and cannot be written", field_info(field).name);
}

void require_floats(Field field) {
    if (field_info(field).type == ElementType::float32) return;
    throw input_error("{} holds integers, and not floats; use device_address", field_info(field).name);
}

void require_shareable(const DeviceChoice& device) {
    if (device.backend == Backend::vulkan)
        throw InputError("Vulkan's memory cannot be shared; use the cuda or cpu backend");
}

}  // namespace

detail::WorldsParts::WorldsParts(const Model& given, const WorldsOptions& options)
    : model(given),
      queue(open_queue(choice_for(Job::physics, options.simulation.device))),
      device(choice_of(queue->device(), options.simulation.device)),
      worlds(CompiledModel::of(model).tables, *queue, world_options(options), options.simulation.parameters),
      step_outputs(options.sensors ? physics::Outputs::all : physics::Outputs::kinematic) {}

Worlds::Worlds(const Model& model, const WorldsOptions& options)
    : parts_(std::make_shared<detail::WorldsParts>(model, options)) {}
Worlds::Worlds(Worlds&& other) noexcept = default;
Worlds& Worlds::operator=(Worlds&& other) noexcept = default;
Worlds::~Worlds() = default;

int Worlds::count() const { return parts_->worlds.count(); }
int Worlds::size(Field field) const { return parts_->worlds.size(field); }

std::vector<int> Worlds::shape(Field field) const {
    return physics::shape_of(field_info(field), detail::CompiledModel::of(parts_->model).tables,
                             parts_->worlds.options().max_contacts);
}

DeviceChoice Worlds::device() const { return parts_->device; }

void Worlds::step(int steps) { parts_->worlds.step(steps, parts_->step_outputs); }

void Worlds::forward() {
    request(Field::sensordata);
    parts_->worlds.forward();
}

void Worlds::kinematics() { parts_->worlds.forward_kinematics(); }
void Worlds::finish() { parts_->queue->finish(); }
void Worlds::request(Field output) { parts_->worlds.request(output); }
bool Worlds::is_requested(Field field) const { return parts_->worlds.is_allocated(field); }

Matrix Worlds::read(Field field) {
    Matrix values(count(), size(field));
    read(field, {values.data(), std::size_t(values.size())});
    return values;
}

void Worlds::read(Field field, std::span<float> values) {
    detail::require_size("values", values.size(), {count(), size(field)});
    parts_->worlds.read(field, values);
}

void Worlds::read(Field field, int world, std::span<float> values) {
    if (world < 0 || world >= count()) throw input_error("there is no world {} among {}", world, count());
    detail::require_size("values", values.size(), {size(field)});
    parts_->worlds.read(field, values, world * values.size());
}

void Worlds::write(Field field, std::span<const float> values) {
    require_writable(field);
    detail::require_size("values", values.size(), {count(), size(field)});
    parts_->worlds.write(field, values);
}

State Worlds::save(int world) {
    State state;
    save(world, state);
    return state;
}

void Worlds::save(int world, State& state) { parts_->worlds.save(world, state); }
void Worlds::restore(const State& state) { parts_->worlds.restore(state); }
void Worlds::restore(const State& state, std::span<const int> chosen) { parts_->worlds.restore(state, chosen); }

int Worlds::copies(ModelField field) const { return parts_->worlds.model().fields().copies(field); }
void Worlds::vary(ModelField field) { parts_->worlds.vary(field); }

Matrix Worlds::read(ModelField field) {
    const physics::DeviceFields& fields = parts_->worlds.model().fields();
    return Matrix::Map(fields.read(field).data(), fields.copies(field), fields.size(field));
}

void Worlds::write(ModelField field, std::span<const float> values) { parts_->worlds.write(field, values); }
void Worlds::set_const() { parts_->worlds.set_const(); }

std::vector<Trouble> Worlds::trouble() {
    std::vector<Trouble> all(count());
    trouble(all);
    return all;
}

void Worlds::trouble(std::span<Trouble> each) {
    detail::require_size("trouble", each.size(), {count()});
    parts_->worlds.trouble(each);
}

float* Worlds::device_data(Field field) {
    require_floats(field);
    return static_cast<float*>(device_address(field));
}

void* Worlds::device_address(Field field) {
    require_shareable(parts_->device);
    return parts_->worlds.address(field);
}

void* Worlds::device_address(ModelField field) {
    require_shareable(parts_->device);
    return parts_->worlds.address(field);
}

void Worlds::use_memory(ModelField field, void* address, int copies) {
    require_shareable(parts_->device);
    parts_->worlds.use_memory(field, address, copies);
}

void Worlds::use_memory(Field output, void* address) {
    require_shareable(parts_->device);
    if (field_info(output).writable()) throw input_error("{} is not an output", field_info(output).name);
    parts_->worlds.use_memory(output, address);
}

void Worlds::write_from_device(Field field, std::span<const float> values) {
    require_writable(field);
    detail::require_size("values", values.size(), {count(), size(field)});
    require_floats(field);
    parts_->queue->copy_foreign(parts_->worlds.writable_buffer(field), values);
}

void Worlds::run_after(CudaStream stream) { parts_->queue->run_after(stream); }
void Worlds::run_before(CudaStream stream) { parts_->queue->run_before(stream); }

}  // namespace trine
