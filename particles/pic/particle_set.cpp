#include "particles/pic/particle_set.h"

#include "foundation/assert.h"

namespace trine::particles {

ParticleSize::ParticleSize(const Mesh& mesh) {
    for_each_array(mesh.dimensions(), [&](ArrayInfo info) { (info.is_real ? reals : integers) += int(info.stored); });
    bytes = integers * sizeof(int) + reals * mesh.real_bytes();
}

HostParticles zero_particles(const Mesh& mesh, std::size_t count) {
    HostParticles particles;
    const auto resize = [&](ArrayInfo info, auto& values) { values.resize(info.stored ? count : 0); };
    for_each_array(mesh.dimensions(), resize, particles);
    return particles;
}

ParticleSet::ParticleSet(Device& device, const Mesh& mesh, std::size_t capacity) : dimensions_(mesh.dimensions()) {
    const auto allocate = [&](ArrayInfo info, auto& array) {
        if (info.stored) array = {device, capacity, mesh.float64};
    };
    for_each_array(dimensions_, allocate, arrays_);
}

kernel::ParticleArrays ParticleSet::pointers() const {
    kernel::ParticleArrays all{};
    const auto point = [](ArrayInfo, auto& pointer, const auto& array) { pointer = array.ptr(); };
    for_each_array(dimensions_, point, all, arrays_);
    return all;
}

void ParticleSet::write(Queue& queue, const HostParticles& particles, std::size_t first) {
    if (particles.cell.empty()) return;
    const auto upload = [&](ArrayInfo info, auto& array, const auto& values) {
        TRINE_ASSERT(values.size() == (info.stored ? particles.cell.size() : 0));
        array.write(queue, values, info.stored ? first : 0);
    };
    for_each_array(dimensions_, upload, arrays_, particles);
}

HostParticles ParticleSet::read(Queue& queue, std::size_t count) const {
    HostParticles particles;
    const auto download = [&](ArrayInfo info, auto& values, const auto& array) {
        if (info.stored) values = array.read(queue, count);
    };
    for_each_array(dimensions_, download, particles, arrays_);
    return particles;
}

void ParticleSet::copy_from(Queue& queue, ParticleSet& other) {
    TRINE_ASSERT(other.dimensions_ == dimensions_);
    const auto copy = [&](ArrayInfo, auto& to, auto& from) { queue.copy(to.words(), from.words()); };
    for_each_array(dimensions_, copy, arrays_, other.arrays_);
}

// A component that is not stored still has a dataset, which is empty.
void ParticleSet::serialise(Archive& archive, std::size_t count) {
    TRINE_ASSERT(count <= capacity());
    const auto serialise_array = [&](ArrayInfo info, auto& array) { array.serialise(archive, info.name, count); };
    for_each_array(dimensions_, serialise_array, arrays_);
}

void ParticleSet::scale_weights(Queue& queue, std::size_t count, double factor) {
    std::vector<double> weights = arrays_.weight.read(queue, count);
    for (double& weight : weights) weight *= factor;
    arrays_.weight.write(queue, weights);
}

}  // namespace trine::particles
