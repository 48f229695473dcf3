// SuperSplat's compressed PLY: four words for each splat, which are fractions of the bounds of its chunk of 256.
#include "splatting/arrays.h"
#include "splatting/formats/encodings.h"
#include "splatting/formats/ply.h"
#include "splatting/formats/readers.h"
#include "splatting/formats/spatial_order.h"
#include "splatting/formats/writers.h"

namespace trine::splatting {
namespace {

using Eigen::AlignedBox3f;
using Eigen::Vector3f;

constexpr std::size_t splats_per_chunk = 256;
constexpr float harmonic_range = 4;  // either side of 0

const std::vector<std::string> word_names{"packed_position", "packed_rotation", "packed_scale", "packed_color"};
const std::vector<std::string> bound_names{
    "min_x",       "min_y",       "min_z",       "max_x", "max_y", "max_z", "min_scale_x", "min_scale_y", "min_scale_z",
    "max_scale_x", "max_scale_y", "max_scale_z", "min_r", "min_g", "min_b", "max_r",       "max_g",       "max_b"};
constexpr int bounds_without_colour = 12;

struct Chunk {
    AlignedBox3f means, log_scales, colours;
};

struct Words {
    std::uint32_t position, rotation, scale, colour;
};

std::size_t chunks_for(std::size_t splats) { return (splats + splats_per_chunk - 1) / splats_per_chunk; }

Vector3f within(const AlignedBox3f& box, const Vector3f& t) {
    return box.min().array() * (1 - t.array()) + box.max().array() * t.array();
}

Vector3f unpack_11_10_11(std::uint32_t word) {
    return {fraction(word >> 21, 11), fraction(word >> 11, 10), fraction(word, 11)};
}

void unpack(const Words& words, const Chunk& chunk, Splats& splats, std::size_t i) {
    const Vector3f rest(fraction(words.rotation >> 20, 10), fraction(words.rotation >> 10, 10),
                        fraction(words.rotation, 10));
    const Vector3f colour(fraction(words.colour >> 24, 8), fraction(words.colour >> 16, 8),
                          fraction(words.colour >> 8, 8));
    splats.means[i] = within(chunk.means, unpack_11_10_11(words.position));
    splats.scales[i] = scales_from_logs(within(chunk.log_scales, unpack_11_10_11(words.scale)));
    splats.rotations[i] = from_wxyz(SmallestThree{int(words.rotation >> 30), 2 * rest.array() - 1}.unpack());
    splats.opacities[i] = fraction(words.colour, 8);
    harmonics_of(splats, i)[0] = harmonic_from_colour(within(chunk.colours, colour));
}

// A byte stands for the middle of its bin, but the outermost two for the ends of the range.
float unpack_harmonic(double byte) {
    const double share = byte == 0 ? 0 : byte == 255 ? 1 : (byte + 0.5) / 256;
    return float(2 * share - 1) * harmonic_range;
}

std::uint32_t to_word(double value) {
    if (value >= 0 && value <= UINT32_MAX) return std::uint32_t(value);
    throw input_error("{} does not fit a uint", value);  // only text can say so
}

void require_type(const PlyElement& element, std::string_view prefix, Scalar type, std::string_view type_name) {
    for (const PlyProperty& property : element.properties) {
        if (!property.name.starts_with(prefix) || property.type == type) continue;
        throw input_error("{} must be of type {}", excerpt(property.name), type_name);
    }
}

void request_chunks(PlyRows& rows, std::size_t splat_count, std::vector<Chunk>& chunks) {
    const PlyElement* element = rows.header().find("chunk");
    if (element == nullptr || element->count < chunks_for(splat_count)) {
        throw input_error("{} splats need {} chunks, and there are {}", splat_count, chunks_for(splat_count),
                          element == nullptr ? 0 : element->count);
    }
    const bool has_colours = element->has("min_r");
    const std::vector names(bound_names.begin(),
                            has_colours ? bound_names.end() : bound_names.begin() + bounds_without_colour);
    rows.request(*element, names, [&chunks, has_colours](std::size_t i, const double* row) {
        const auto box = [&](int n) { return AlignedBox3f(three_values(row + 6 * n), three_values(row + 6 * n + 3)); };
        chunks[i] = {box(0), box(1), has_colours ? box(2) : AlignedBox3f(Vector3f::Zero(), Vector3f::Ones())};
    });
    chunks.resize(element->count);
}

/// Returns their degree.
int request_harmonics(PlyRows& rows, std::size_t splat_count, Splats& splats) {
    const PlyElement* element = rows.header().find("sh");
    if (element == nullptr) return 0;
    if (element->count != splat_count) {
        throw input_error("{} splats have {} rows of harmonics", splat_count, element->count);
    }
    require_type(*element, "f_rest_", Scalar::uint8, "uchar");
    const std::size_t rest_count = element->count_prefixed("f_rest_");
    std::vector<std::string> names;
    const int degree = degree_of_rest(rest_count);
    if (degree == 0) return 0;
    add_numbered(names, "f_rest_", rest_count);
    rows.request(*element, names, [&splats, rest_count](std::size_t i, const double* row) {
        const std::span<Vector3f> harmonics = harmonics_of(splats, i);
        for (std::size_t n = 1; n < harmonics.size(); ++n) {
            for (int c = 0; c < 3; ++c) harmonics[n][c] = unpack_harmonic(row[rest_index(rest_count, c, n)]);
        }
    });
    return degree;
}

Vector3f bounded_log_scales(const Splats& splats, std::size_t i) {
    constexpr float lowest = -20;  // any lower would only coarsen the rest of the chunk
    return logs_of_scales(splats.scales[i], lowest);
}

Vector3f colour_of(const Splats& splats, std::size_t i) { return colour_from_harmonic(harmonics_of(splats, i)[0]); }

Chunk bound(const Splats& splats, std::span<const std::size_t> members) {
    Chunk chunk;
    for (const std::size_t i : members) {
        chunk.means.extend(splats.means[i]);
        chunk.log_scales.extend(bounded_log_scales(splats, i));
        chunk.colours.extend(colour_of(splats, i));
    }
    return chunk;
}

/// The inverse of `within`.
Vector3f share_of(const AlignedBox3f& box, const Vector3f& point) {
    const Eigen::Array3d low = box.min().cast<double>(), size = box.max().cast<double>().array() - low;
    return (size > 0).select((point.cast<double>().array() - low) / size, 0).cast<float>();
}

std::uint32_t pack_three(const Vector3f& shares, int x_bits, int y_bits, int z_bits) {
    return (quantise(shares.x(), x_bits) << y_bits | quantise(shares.y(), y_bits)) << z_bits |
           quantise(shares.z(), z_bits);
}

Words pack(const Splats& splats, std::size_t i, const Chunk& chunk) {
    const SmallestThree rotation = SmallestThree::pack(to_wxyz(unit(splats.rotations[i])));
    return {.position = pack_three(share_of(chunk.means, splats.means[i]), 11, 10, 11),
            .rotation = std::uint32_t(rotation.omitted) << 30 | pack_three((rotation.rest.array() + 1) / 2, 10, 10, 10),
            .scale = pack_three(share_of(chunk.log_scales, bounded_log_scales(splats, i)), 11, 10, 11),
            .colour = pack_three(share_of(chunk.colours, colour_of(splats, i)), 8, 8, 8) << 8 |
                      quantise(splats.opacities[i], 8)};
}

std::uint8_t pack_harmonic(float value) { return nearest_byte(128 * (value / harmonic_range + 1) - 0.5f); }

}  // namespace

SplatFile read_compressed_ply(PlyRows& rows, const PlyElement& vertex) {
    SplatFile file{.format = "compressed PLY"};
    std::vector<Words> words;
    std::vector<Chunk> chunks;
    require_type(vertex, "packed_", Scalar::uint32, "uint");
    rows.request(vertex, word_names, [&](std::size_t i, const double* row) {
        words[i] = {to_word(row[0]), to_word(row[1]), to_word(row[2]), to_word(row[3])};
    });
    request_chunks(rows, vertex.count, chunks);
    make_room(file, vertex.count, request_harmonics(rows, vertex.count, file.splats));
    words.resize(vertex.count);
    rows.read();
    for_each_index(words.size(),
                   [&](std::size_t i) { unpack(words[i], chunks[i / splats_per_chunk], file.splats, i); });
    return file;
}

Losses write_compressed_ply(const Splats& splats, const Sink& sink) {
    const std::vector<std::size_t> order = spatial_order(splats.means, splats_per_chunk);
    std::vector<Chunk> chunks(chunks_for(splats.size()));
    std::vector<std::string> rest_names;
    add_numbered(rest_names, "f_rest_", 3 * (splats.coefficients() - 1));

    sink(as_bytes(ply_opening(splats) + ply_element("chunk", chunks.size(), "float", bound_names) +
                  ply_element("vertex", splats.size(), "uint", word_names)));
    if (splats.degree > 0) sink(as_bytes(ply_element("sh", splats.size(), "uchar", rest_names)));
    sink(as_bytes(ply_closing));
    write_records(sink, chunks.size(), bound_names.size() * sizeof(float), [&](std::size_t c, Record record) {
        const std::span members = std::span(order).subspan(c * splats_per_chunk);
        chunks[c] = bound(splats, members.first(std::min(members.size(), splats_per_chunk)));
        for (const AlignedBox3f& box : {chunks[c].means, chunks[c].log_scales, chunks[c].colours}) {
            record << box.min() << box.max();
        }
    });
    write_records(sink, splats.size(), sizeof(Words), [&](std::size_t i, Record record) {
        record << pack(splats, order[i], chunks[i / splats_per_chunk]);
    });
    write_records(sink, splats.size(), rest_names.size(), [&](std::size_t i, Record record) {
        for (int c = 0; c < 3; ++c) {
            for (const Vector3f& k : harmonics_of(splats, order[i]).subspan(1)) record << pack_harmonic(k[c]);
        }
    });
    Losses losses;
    note_clipped_harmonics(losses, splats, harmonic_range);
    return losses;
}

}  // namespace trine::splatting
