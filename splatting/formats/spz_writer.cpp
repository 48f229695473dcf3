// SPZ version 2, which more viewers read than any later one.
#include "splatting/formats/compression.h"
#include "splatting/formats/encodings.h"
#include "splatting/formats/spz.h"
#include "splatting/formats/writers.h"

namespace trine::splatting {
namespace {

using Eigen::Vector3f;

constexpr int usual_fractional_bits = 12, finest_fractional_bits = 23;
constexpr double largest_fixed = (1 << 23) - 1;

/// The usual number; fewer where the means would not fit 24 bits, and more where the scene is small.
int choose_fractional_bits(const Splats& splats) {
    constexpr int spared_bits = 6;  // the finest ones would be noise, which does not compress
    double reach = 0;
    for (const Vector3f& mean : splats.means) reach = std::max<double>(reach, mean.lpNorm<Eigen::Infinity>());
    if (reach > largest_fixed) {
        throw input_error("SPZ reaches {:.0f} from the origin, and a splat is at {:g}; move, scale or crop the scene",
                          largest_fixed, reach);
    }
    if (reach == 0) return usual_fractional_bits;
    const int fitting = std::ilogb(largest_fixed / reach);
    return std::min(fitting, std::clamp(fitting - spared_bits, usual_fractional_bits, finest_fractional_bits));
}

// The reader finds w from x, y and z, which is ill-conditioned where w is small. A half turn about one of its own axes
// leaves a splat as it was and brings that component to w, so we can always make w the largest.
Vector3f quaternion_vector(const Eigen::Quaternionf& rotation) {
    Eigen::Quaternionf half_turn(0, 0, 0, 0);
    int largest = 0;
    rotation.coeffs().cwiseAbs().maxCoeff(&largest);
    half_turn.coeffs()[largest] = 1;
    const Eigen::Quaternionf turned = unit(rotation) * half_turn;
    return std::copysign(1.0f, turned.w()) * turned.vec();
}

Vector3f log_scales_of(const Splats& splats, std::size_t i) { return logs_of_scales(splats.scales[i], -INFINITY); }

void put(Record& record, const spz::ByteScale& scale, const Vector3f& values) {
    for (const float value : scale.encode(values)) record << nearest_byte(value);
}

void write_arrays(const Splats& splats, int fractional_bits, const Sink& sink) {
    const std::size_t count = splats.size();
    write_records(sink, count, 9, [&](std::size_t i, Record record) {
        for (const double x : splats.means[i]) {
            const long fixed = std::lrint(std::ldexp(x, fractional_bits));
            record << std::uint16_t(fixed) << std::uint8_t(fixed >> 16);
        }
    });
    write_records(sink, count, 1,
                  [&](std::size_t i, Record record) { record << nearest_byte(255 * splats.opacities[i]); });
    write_records(sink, count, 3,
                  [&](std::size_t i, Record record) { put(record, spz::first_harmonics, harmonics_of(splats, i)[0]); });
    write_records(sink, count, 3,
                  [&](std::size_t i, Record record) { put(record, spz::log_scales, log_scales_of(splats, i)); });
    write_records(sink, count, 3, [&](std::size_t i, Record record) {
        put(record, spz::quaternion_vectors, quaternion_vector(splats.rotations[i]));
    });
    write_records(sink, count, 3 * (splats.coefficients() - 1), [&](std::size_t i, Record record) {
        for (const Vector3f& k : harmonics_of(splats, i).subspan(1)) put(record, spz::higher_harmonics, k);
    });
}

Losses find_losses(const Splats& splats, int fractional_bits) {
    const auto overflows = [](const Eigen::Array3f& bytes) { return (bytes < -0.5f || bytes > 255.5f).any(); };
    Losses losses;
    if (fractional_bits < usual_fractional_bits) {
        losses.push_back(fmt::format("means lie so far out that they are rounded to 1/{}", 1 << fractional_bits));
    }
    note_loss(losses, splats, "colours are clipped to between -0.44 and 1.44",
              [&](std::size_t i) { return overflows(spz::first_harmonics.encode(harmonics_of(splats, i)[0])); });
    note_loss(losses, splats, "scales are clipped to between 0.000045 and 379",
              [&](std::size_t i) { return overflows(spz::log_scales.encode(log_scales_of(splats, i))); });
    note_clipped_harmonics(losses, splats, 1);
    return losses;
}

}  // namespace

Losses write_spz(const Splats& splats, const Sink& sink) {
    if (splats.size() > UINT32_MAX) throw input_error("SPZ holds at most {} splats", UINT32_MAX);
    const spz::Header header{.signature = {'N', 'G', 'S', 'P'},
                             .version = 2,
                             .count = std::uint32_t(splats.size()),
                             .degree = std::uint8_t(splats.degree),
                             .fractional_bits = std::uint8_t(choose_fractional_bits(splats)),
                             .flags = splats.antialiased ? spz::antialiased_flag : std::uint8_t(0)};
    gzip(sink, [&](const Sink& packer) {
        packer(bytes_of(header));
        write_arrays(splats, header.fractional_bits, packer);
    });
    return find_losses(splats, header.fractional_bits);
}

}  // namespace trine::splatting
