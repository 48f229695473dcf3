// antimatter15's .splat: 32 bytes for each splat, with no header and no higher harmonics.
#include "splatting/formats/encodings.h"
#include "splatting/formats/readers.h"
#include "splatting/formats/writers.h"

namespace trine::splatting {
namespace {

struct Stored {
    float mean[3], scale[3];
    std::uint8_t rgba[4], wxyz[4];
};
static_assert(sizeof(Stored) == 32);

constexpr float zero_byte = 128;  // of a quaternion's component, and also its unit

}  // namespace

SplatFile read_dot_splat(const InputFile& input) {
    const std::size_t count = input.size() / sizeof(Stored), spare = input.size() % sizeof(Stored);
    if (spare != 0) {
        throw input_error("cut short, or no .splat: {} bytes are left after {} splats of {} each", spare, count,
                          sizeof(Stored));
    }
    SplatFile file{.splats = allocate_splats(count, 0), .format = "splat"};
    if (count == 0) file.notes.emplace_back("the file is empty, which for a .splat means no splats");
    for_blocks(count, [&](std::size_t begin, std::size_t end) {
        const Bytes block = input.read(begin * sizeof(Stored), (end - begin) * sizeof(Stored));
        for (std::size_t i = begin; i < end; ++i) {
            const auto stored = load<Stored>(block.data(), i - begin);
            file.splats.means[i] = Eigen::Vector3f(stored.mean);
            file.splats.scales[i] = Eigen::Vector3f(stored.scale);
            file.splats.rotations[i] = from_wxyz(Eigen::Array4<std::uint8_t>(stored.wxyz).cast<float>() - zero_byte);
            set_colour_and_opacity(file.splats, i, stored.rgba);
        }
    });
    return file;
}

Losses write_dot_splat(const Splats& splats, const Sink& sink) {
    const auto colour_of = [&](std::size_t i) { return colour_from_harmonic(harmonics_of(splats, i)[0]); };
    write_records(sink, splats.size(), sizeof(Stored), [&](std::size_t i, Record record) {
        record << splats.means[i] << splats.scales[i];
        for (const float channel : colour_of(i)) record << nearest_byte(255 * channel);
        record << nearest_byte(255 * splats.opacities[i]);
        for (const float q : to_wxyz(unit(splats.rotations[i]))) record << nearest_byte(zero_byte * (q + 1));
    });
    Losses losses;
    if (splats.degree > 0) losses.push_back(fmt::format("harmonics of degree {} are cut to 0", splats.degree));
    note_loss(losses, splats, "colours are clipped to between 0 and 1",
              [&](std::size_t i) { return (255 * colour_of(i).array() - 127.5f).abs().maxCoeff() > 128; });
    note_lost_flag(losses, splats);
    return losses;
}

}  // namespace trine::splatting
