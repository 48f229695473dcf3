#include "trine/worlds.h"

#include "physics/api/worlds_parts.h"

namespace trine {
namespace {

physics::WorldOptions options_of(const WorldsOptions& options) {
    physics::WorldOptions own = detail::options_of(options.simulation, options.count);
    own.report_contacts = options.contacts;
    return own;
}

}  // namespace

detail::WorldsParts::WorldsParts(const Model& given, const WorldsOptions& options)
    : model(given),
      queue(open_queue(options.simulation.device)),
      device(choice_of(queue->device(), options.simulation.device)),
      worlds(CompiledModel::of(model).tables, *queue, trine::options_of(options), options.simulation.parameters),
      report(options.sensors ? physics::Report::everything : physics::Report::poses) {}

void detail::WorldsParts::require_whole(Field field, std::size_t size) const {
    require_size("values", size, {worlds.count(), int(worlds.buffer(field).size()) / worlds.count()});
}

void detail::WorldsParts::require_writable(Field field, std::size_t size) const {
    if (field >= Field::sensordata) throw InputError("sensordata, xpos, xquat and contacts cannot be written");
    require_whole(field, size);
}

Worlds::Worlds(const Model& model, const WorldsOptions& options)
    : parts_(std::make_shared<detail::WorldsParts>(model, options)) {}
Worlds::Worlds(Worlds&& other) noexcept = default;
Worlds& Worlds::operator=(Worlds&& other) noexcept = default;
Worlds::~Worlds() = default;

int Worlds::count() const { return parts_->worlds.count(); }
int Worlds::size(Field field) const { return int(parts_->worlds.buffer(field).size()) / count(); }
DeviceChoice Worlds::device() const { return parts_->device; }

void Worlds::step(int steps) { parts_->worlds.step(steps, parts_->report); }
void Worlds::forward() { parts_->worlds.sense(); }
void Worlds::finish() { parts_->queue->finish(); }

Matrix Worlds::read(Field field) {
    Matrix values(count(), size(field));
    read(field, {values.data(), std::size_t(values.size())});
    return values;
}

void Worlds::read(Field field, std::span<float> values) {
    parts_->require_whole(field, values.size());
    parts_->worlds.read(field, values);
}

void Worlds::write(Field field, std::span<const float> values) {
    parts_->require_writable(field, values.size());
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
    if (parts_->device.backend == Backend::vulkan) {
        throw InputError("Vulkan's memory cannot be shared; use the cuda or cpu backend");
    }
    return parts_->worlds.expose(field).ptr().at;
}

void Worlds::write_from_device(Field field, std::span<const float> values) {
    parts_->require_writable(field, values.size());
    parts_->queue->copy_foreign(parts_->worlds.expose(field), values);
}

void Worlds::run_after(CudaStream stream) { parts_->queue->run_after(stream); }
void Worlds::run_before(CudaStream stream) { parts_->queue->run_before(stream); }

}  // namespace trine
