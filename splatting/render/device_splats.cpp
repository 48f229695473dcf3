#include "splatting/render/device_splats.h"

#include <omp.h>

#include <bit>

#include "compute/dialect/half.h"
#include "foundation/assert.h"
#include "splatting/arrays.h"
#include "splatting/checks.h"

namespace trine::splatting {
namespace {

using kernel::LARGEST_HALF;

constexpr std::size_t max_splats = std::size_t{1} << 28;  // kernels index a set's SH blocks with an int
constexpr std::size_t piece_splats = std::size_t{1} << 16;

using Halves = std::array<std::uint16_t, 3 * coefficients_of(Splats::highest_degree)>;

std::uint32_t pack_halves(float low, float high) { return kernel::packHalf2x16({low, high}); }

std::uint32_t pack_shorts(float low, float high) {
    const auto to_short = [](float x) { return std::uint32_t(std::lrint(x * INT16_MAX)) & UINT16_MAX; };
    return to_short(low) | to_short(high) << 16;
}

kernel::uvec4 no_shape() { return {0, pack_shorts(0, 1), 0, 0}; }

/// A range of a set's splats, packed on the host.
struct Piece {
    Piece(std::size_t count, std::size_t rest_blocks)
        : blocks(rest_blocks),
          spheres(std::min(piece_splats, count), {0, 0, 0, kernel::HIDDEN}),
          shapes(spheres.size(), no_shape()),
          sh_first(spheres.size(), {0, 0, 0, 0}),
          sh_rest(spheres.size() * blocks, {0, 0, 0, 0}) {}

    void pack(const Splats& splats, std::size_t from, std::size_t to) {
        const Eigen::Map<const Eigen::ArrayXf> coefficients(harmonics_of(splats, from)[0].data(),
                                                            Eigen::Index(3 * splats.coefficients()));
        const Eigen::Vector3f &mean = splats.means[from], scales = splats.scales[from].cwiseAbs();
        const Eigen::Vector4f& rotation = splats.rotations[from].coeffs();
        const Eigen::Vector4f q = rotation / rotation.cwiseAbs().maxCoeff();
        const float opacity = std::clamp(splats.opacities[from], 0.0f, 1.0f);
        if (!mean.allFinite() || !scales.allFinite() || !q.allFinite() || !coefficients.allFinite() ||
            std::isnan(opacity)) {
            return;
        }

        const float size = std::max(scales.maxCoeff(), std::numeric_limits<float>::min());
        spheres[to] = {mean.x(), mean.y(), mean.z(), size};
        shapes[to] = {pack_shorts(q.x(), q.y()), pack_shorts(q.z(), q.w()),
                      pack_halves(scales.x() / size, scales.y() / size), pack_halves(scales.z() / size, opacity)};

        Halves halves{};
        for (int k = 0; k < coefficients.size(); ++k) {
            halves[k] = std::uint16_t(kernel::half::encode(std::clamp(coefficients[k], -LARGEST_HALF, LARGEST_HALF)));
        }
        const auto all = std::bit_cast<std::array<kernel::uvec4, sizeof(Halves) / sizeof(kernel::uvec4)>>(halves);
        sh_first[to] = all[0];
        std::copy_n(&all[1], blocks, sh_rest.data() + to * blocks);
    }

    void unpack(std::size_t from, Splats& splats, std::size_t to) const {
        const kernel::vec4 sphere = spheres[from];
        const bool is_valid = sphere.w != kernel::HIDDEN;
        const auto shape = std::bit_cast<std::array<std::uint16_t, 8>>(is_valid ? shapes[from] : no_shape());
        const auto part = [&](int k) { return float(std::int16_t(shape[k])); };
        const auto share = [&](int k) { return kernel::half::decode(shape[k]); };
        splats.means[to] = {sphere.x, sphere.y, sphere.z};
        splats.rotations[to] = Eigen::Quaternionf(part(3), part(0), part(1), part(2)).normalized();
        splats.scales[to] = std::abs(sphere.w) * Eigen::Vector3f(share(4), share(5), share(6));
        splats.opacities[to] = sphere.w < 0 ? 0 : share(7);

        std::array<kernel::uvec4, sizeof(Halves) / sizeof(kernel::uvec4)> all{sh_first[from]};
        std::copy_n(sh_rest.data() + from * blocks, blocks, &all[1]);
        const auto halves = std::bit_cast<Halves>(all);
        for (std::size_t k = 0; k < 3 * splats.coefficients(); ++k)
            harmonics_of(splats, to)[k / 3][int(k % 3)] = kernel::half::decode(halves[k]);
    }

    std::size_t blocks;
    std::vector<kernel::vec4> spheres;
    std::vector<kernel::uvec4> shapes, sh_first, sh_rest;
};

int threads_for(const Queue& queue) {
    const DeviceInfo& device = queue.device().info();
    return device.backend == Backend::cpu ? device.threads : omp_get_max_threads();
}

}  // namespace

void DeviceSplats::resize(Queue& queue, std::size_t count, int degree, bool antialiased) {
    if (count > max_splats)
        throw input_error("a set takes at most {} splats, and this has {}; split it", max_splats, count);
    TRINE_ASSERT(degree >= 0 && degree <= Splats::highest_degree);
    count_ = 0;  // in case there is no memory
    degree_ = degree;
    antialiased_ = antialiased;
    make_room(queue.device(), spheres_, count);
    make_room(queue.device(), shapes_, count);
    make_room(queue.device(), sh_first_, count);
    make_room(queue.device(), sh_rest_, count * rest_blocks());
    count_ = int(count);
}

void DeviceSplats::write(Queue& queue, const Splats& splats) {
    check(splats);
    resize(queue, splats.size(), splats.degree, splats.antialiased);
    for (std::size_t first = 0; first < splats.size(); first += piece_splats) {
        Piece piece(splats.size() - first, rest_blocks());
#pragma omp parallel for num_threads(threads_for(queue))
        for (std::size_t i = 0; i < piece.spheres.size(); ++i) piece.pack(splats, first + i, i);
        queue.upload(spheres_, piece.spheres, first);
        queue.upload(shapes_, piece.shapes, first);
        queue.upload(sh_first_, piece.sh_first, first);
        queue.upload(sh_rest_, piece.sh_rest, first * piece.blocks);
    }
}

void DeviceSplats::copy(Queue& queue, const DeviceSplats& other) {
    const auto take = [&](auto& to, const auto& from) {
        make_room(queue.device(), to, from.size());
        queue.copy(to, from);
    };
    count_ = 0;
    take(spheres_, other.spheres_);
    take(shapes_, other.shapes_);
    take(sh_first_, other.sh_first_);
    take(sh_rest_, other.sh_rest_);
    std::tie(count_, degree_, antialiased_) = std::tie(other.count_, other.degree_, other.antialiased_);
}

Splats DeviceSplats::read(Queue& queue) const {
    Splats splats = allocate_splats(count_, degree_);
    splats.antialiased = antialiased_;
    for (std::size_t first = 0; first < splats.size(); first += piece_splats) {
        Piece piece(splats.size() - first, rest_blocks());
        queue.download(piece.spheres, spheres_, first);
        queue.download(piece.shapes, shapes_, first);
        queue.download(piece.sh_first, sh_first_, first);
        queue.download(piece.sh_rest, sh_rest_, first * piece.blocks);
#pragma omp parallel for num_threads(threads_for(queue))
        for (std::size_t i = 0; i < piece.spheres.size(); ++i) piece.unpack(i, splats, first + i);
    }
    return splats;
}

std::size_t DeviceSplats::bytes() const {
    return spheres_.bytes() + shapes_.bytes() + sh_first_.bytes() + sh_rest_.bytes();
}

DrawableSplats DeviceSplats::drawable() const {
    return {{spheres_.ptr(), shapes_.ptr(), sh_first_.ptr(), sh_rest_.ptr()}, count_, degree_, antialiased_};
}

}  // namespace trine::splatting
