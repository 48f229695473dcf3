// Sets of macroparticles on the host and on the device. Both follow from the table in kernels/attributes.h.
#pragma once

#include "particles/pic/device_arrays.h"
#include "particles/pic/mesh.h"

namespace trine::particles {

/// A member for each row of the table: one array for a scalar, and three for a vector. A component that is not stored,
/// such as the position along an axis that the grid lacks, has an empty array.
template <class int_array, class uint_array, class real_array>
struct AttributeArrays {
#define SCALAR(type, name) type##_array name;
#define VECTOR(type, name, components) std::array<type##_array, 3> name;
    PARTICLE_ARRAYS(SCALAR, VECTOR, 3)
#undef SCALAR
#undef VECTOR
};

using HostParticles = AttributeArrays<std::vector<int>, std::vector<std::uint32_t>, std::vector<double>>;

struct ArrayInfo {
    std::string_view name;  ///< the dataset in a checkpoint, such as "weight" or "u/x"
    bool is_real;
    bool stored;  ///< on a grid of the given dimensions
};

/// Calls visit(ArrayInfo, array of the first set, array of the second set, ...) for each scalar and each component of
/// a vector. A set is an AttributeArrays or a kernel::ParticleArrays.
void for_each_array(int dimensions, const auto& visit, auto&... sets) {
#define IS_REAL(type) (std::string_view(#type) == "real")
#define SCALAR(type, name) visit(ArrayInfo{#name, IS_REAL(type), true}, sets.name...);
#define VECTOR(type, name, components)                                                \
    for (int a = 0; a < 3; ++a) {                                                     \
        const std::array paths{#name "/x", #name "/y", #name "/z"};                   \
        visit(ArrayInfo{paths[a], IS_REAL(type), a < (components)}, sets.name[a]...); \
    }
    PARTICLE_ARRAYS(SCALAR, VECTOR, dimensions)
#undef IS_REAL
#undef SCALAR
#undef VECTOR
}

/// How many numbers of each kind one macroparticle stores.
struct ParticleSize {
    explicit ParticleSize(const Mesh& mesh);

    int integers = 0, reals = 0;
    std::size_t bytes = 0;
};

/// `count` particles whose attributes are all zero.
HostParticles zero_particles(const Mesh& mesh, std::size_t count);

/// The device memory behind a kernel::ParticleArrays.
class ParticleSet {
public:
    ParticleSet() = default;
    ParticleSet(Device& device, const Mesh& mesh, std::size_t capacity);

    [[nodiscard]] std::size_t capacity() const { return arrays_.cell.size(); }
    [[nodiscard]] kernel::ParticleArrays pointers() const;

    /// Uploads the particles to the indices from `first` on.
    void write(Queue& queue, const HostParticles& particles, std::size_t first);
    /// Downloads the first `count` particles.
    [[nodiscard]] HostParticles read(Queue& queue, std::size_t count) const;
    /// Copies all of a set that is no larger.
    void copy_from(Queue& queue, ParticleSet& other);
    void serialise(Archive& archive, std::size_t count);
    void scale_weights(Queue& queue, std::size_t count, double factor);

private:
    int dimensions_ = 0;
    AttributeArrays<IntegerArray<int>, IntegerArray<std::uint32_t>, RealArray> arrays_;
};

}  // namespace trine::particles
