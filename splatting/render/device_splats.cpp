#include "splatting/render/device_splats.h"

#include <omp.h>

#include <cstring>

#include "compute/dialect/half.h"
#include "splatting/checks.h"

namespace trine::splatting {
namespace {

constexpr std::size_t most_splats = std::size_t{1} << 28;  // kernels count a set's blocks of harmonics in an int
constexpr std::size_t piece_splats = std::size_t{1} << 16;
constexpr float largest_half = 65504;

std::uint32_t pack_halves(float low, float high) { return kernel::packFloat2x16({low, high}); }

std::uint32_t pack_shorts(float low, float high) {
    const auto to_short = [](float x) { return std::uint32_t(std::lrint(x * INT16_MAX)) & UINT16_MAX; };
    return to_short(low) | to_short(high) << 16;
}

/// Some of a set's splats, packed.
class Piece {
public:
    Piece(const Splats& splats, std::size_t first, int threads)
        : spheres(std::min(piece_splats, splats.size() - first), {0, 0, 0, 0}),
          shapes(spheres.size(), {0, pack_shorts(0, 1), 0, 0}),
          harmonics(spheres.size() * kernel::harmonic_blocks(splats.degree), {0, 0, 0, 0}) {
#pragma omp parallel for num_threads(threads)
        for (std::size_t i = 0; i < spheres.size(); ++i) pack(splats, first + i, i);
    }

    std::vector<kernel::vec4> spheres;
    std::vector<kernel::uvec4> shapes;
    std::vector<kernel::uvec4> harmonics;

private:
    void pack(const Splats& splats, std::size_t from, std::size_t to) {
        const Eigen::Map<const Eigen::ArrayXf> coefficients(splats.harmonics[from * splats.coefficients()].data(),
                                                            Eigen::Index(3 * splats.coefficients()));
        const Eigen::Vector3f &mean = splats.means[from], scales = splats.scales[from].cwiseAbs();
        const Eigen::Vector4f& rotation = splats.rotations[from].coeffs();
        const Eigen::Vector4f spread = rotation / rotation.cwiseAbs().maxCoeff();
        const float opacity = std::clamp(splats.opacities[from], 0.0f, 1.0f);
        if (!mean.allFinite() || !scales.allFinite() || !spread.allFinite() || !coefficients.allFinite() ||
            std::isnan(opacity)) {
            return;
        }

        const float size = std::max(scales.maxCoeff(), std::numeric_limits<float>::min());
        spheres[to] = {mean.x(), mean.y(), mean.z(), size};
        shapes[to] = {pack_shorts(spread.x(), spread.y()), pack_shorts(spread.z(), spread.w()),
                      pack_halves(scales.x() / size, scales.y() / size), pack_halves(scales.z() / size, opacity)};

        std::array<std::uint16_t, 3 * (Splats::highest_degree + 1) * (Splats::highest_degree + 1)> halves{};
        for (int k = 0; k < coefficients.size(); ++k) {
            halves[k] = std::uint16_t(kernel::half::encode(std::clamp(coefficients[k], -largest_half, largest_half)));
        }
        const int blocks = kernel::harmonic_blocks(splats.degree);
        std::memcpy(static_cast<void*>(&harmonics[to * blocks]), halves.data(), blocks * sizeof(kernel::uvec4));
    }
};

}  // namespace

DeviceSplats::DeviceSplats(Queue& queue, const Splats& splats)
    : degree(splats.degree), antialiased(splats.antialiased) {
    check(splats);
    if (splats.size() > most_splats) {
        throw input_error("a set takes at most {} splats, and this has {}; split it", most_splats, splats.size());
    }
    Device& device = queue.device();
    spheres = {device, splats.size()};
    shapes = {device, splats.size()};
    harmonics = {device, splats.size() * kernel::harmonic_blocks(degree)};
    write(queue, splats);
}

void DeviceSplats::write(Queue& queue, const Splats& splats) {
    const DeviceInfo& device = queue.device().info();
    const std::size_t blocks = kernel::harmonic_blocks(degree);
    const int threads = device.backend == Backend::cpu ? device.threads : omp_get_max_threads();
    for (std::size_t first = 0; first < splats.size(); first += piece_splats) {
        const Piece piece(splats, first, threads);
        queue.upload(spheres, piece.spheres, first);
        queue.upload(shapes, piece.shapes, first);
        queue.upload(harmonics, piece.harmonics, first * blocks);
    }
}

}  // namespace trine::splatting
