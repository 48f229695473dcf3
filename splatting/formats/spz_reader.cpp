// SPZ, versions 1 to 4.
#include <numeric>

#include "splatting/formats/compression.h"
#include "splatting/formats/encodings.h"
#include "splatting/formats/readers.h"
#include "splatting/formats/spz.h"

namespace trine::splatting {
namespace {

using Eigen::Vector3f;
using spz::Header;

constexpr std::uint32_t newest_version = 4, max_fractional_bits = 31;

enum Array { means, opacities, colours, scales, rotations, higher, array_count };
using Arrays = std::array<ByteView, array_count>;

/// For one splat.
std::array<std::size_t, array_count> array_sizes(const Header& header) {
    const std::size_t mean = header.version == 1 ? 6 : 9, rotation = header.version < 3 ? 3 : 4;
    return {mean, 1, 3, 3, rotation, 3 * (coefficients_of(header.degree) - 1)};
}

Header read_header(ByteView bytes) {
    const auto header = load<Header>(slice(bytes, 0, sizeof(Header), "the header").data());
    if (!as_text(bytes).starts_with(spz_signature)) {
        throw input_error("no SPZ: it lacks the signature {}", spz_signature);
    }
    if (header.version < 1 || header.version > newest_version) {
        throw input_error("SPZ version {}; Trine reads 1 to {}", header.version, newest_version);
    }
    if (header.degree > highest_stored_degree) {
        throw input_error("the harmonics' degree is {}, and at most {} is defined", header.degree,
                          highest_stored_degree);
    }
    if (header.version > 1 && header.fractional_bits > max_fractional_bits) {
        throw input_error("means cannot have {} fractional bits", header.fractional_bits);
    }
    return header;
}

std::string promise_of(const Header& header) { return fmt::format("the header promises {} splats", header.count); }

// Equal splats shrink to almost nothing, so a small file could fill any memory. A real splat takes ten bytes or more.
void require_plausible_count(const Header& header, std::size_t file_size) {
    constexpr std::size_t spare_splats = 1 << 20;
    if (header.count <= file_size + spare_splats) return;
    throw input_error("{}, but the data has only {} bytes", promise_of(header), file_size);
}

Vector3f decode_mean(const Header& header, const std::uint8_t* bytes) {
    Vector3f mean;
    for (int axis = 0; axis < 3; ++axis) {
        if (header.version == 1) {
            mean[axis] = float(std::bit_cast<Eigen::half>(load<std::uint16_t>(bytes, axis)));
        } else {
            const int fixed = load<std::uint16_t>(bytes + 3 * axis) + load<std::int8_t>(bytes, 3 * axis + 2) * 65536;
            mean[axis] = float(fixed) / float(1u << header.fractional_bits);
        }
    }
    return mean;
}

Eigen::Quaternionf decode_rotation(const Header& header, const std::uint8_t* bytes) {
    if (header.version < 3) {
        const Vector3f v = spz::quaternion_vectors.decode(bytes);
        return {std::sqrt(std::max(0.0f, 1 - v.squaredNorm())), v.x(), v.y(), v.z()};
    }
    const auto word = load<std::uint32_t>(bytes);
    const auto field = [&](int shift) { return (word >> (shift + 9) & 1 ? -1.0f : 1.0f) * fraction(word >> shift, 9); };
    return Eigen::Quaternionf(SmallestThree{int(word >> 30), {field(20), field(10), field(0)}}.unpack());  // x, y, z, w
}

// A record is a type, a length and that many bytes.
void note_extensions(ByteView records, SplatFile& file) {
    constexpr std::uint32_t frame_type = 0xADBE0003, ply_frame = 6;
    constexpr std::string_view frames[] = {"", "LDB", "RDB", "LUB", "RUB", "LDF", "RDF", "LUF", "RUF"};
    for (std::size_t offset = 0; offset < records.size();) {
        const auto [type, length] =
            load<std::array<std::uint32_t, 2>>(slice(records, offset, 8, "an extension").data());
        const ByteView payload = slice(records, offset + 8, length, "an extension");
        offset += 8 + payload.size();
        if (type != frame_type || length != sizeof(std::uint32_t)) {
            add_note(file, "extension records are skipped");
        } else if (const auto frame = load<std::uint32_t>(payload.data()); frame != ply_frame && frame != 0) {
            const std::string_view axes = frame < std::size(frames) ? frames[frame] : "permuted";
            add_note(file, fmt::format("axes are loaded as stored: {}, not a PLY's RDF (right, down, forward)", axes));
        }
    }
}

SplatFile decode(const Header& header, const Arrays& arrays, ByteView extensions) {
    SplatFile file{.format = fmt::format("SPZ {}", header.version)};
    if ((header.flags & spz::extensions_flag) != 0) note_extensions(extensions, file);
    make_room(file, header.count, header.degree);
    Splats& splats = file.splats;
    splats.antialiased = (header.flags & spz::antialiased_flag) != 0;
    const auto sizes = array_sizes(header);
    for_each_index(splats.size(), [&](std::size_t i) {
        const auto in = [&](Array array) { return arrays[array].data() + i * sizes[array]; };
        splats.means[i] = decode_mean(header, in(means));
        splats.opacities[i] = fraction(*in(opacities), 8);
        splats.scales[i] = scales_from_logs(spz::log_scales.decode(in(scales)));
        splats.rotations[i] = decode_rotation(header, in(rotations));
        const std::span<Vector3f> harmonics = harmonics_of(splats, i);
        harmonics[0] = spz::first_harmonics.decode(in(colours));
        for (std::size_t n = 1; n < harmonics.size(); ++n) {
            harmonics[n] = spz::higher_harmonics.decode(in(higher) + 3 * (n - 1));
        }
    });
    return file;
}

SplatFile read_one_stream(ByteView packed) {
    const Header header = read_header(gunzip_opening(packed, sizeof(Header)));
    if (header.version == newest_version) throw input_error("SPZ version 4 is never in a gzip stream; unpack it first");
    require_plausible_count(header, packed.size());
    const auto sizes = array_sizes(header);
    const std::size_t size = sizeof(Header) + header.count * std::reduce(sizes.begin(), sizes.end());
    constexpr std::size_t spare = 1 << 16, extensions_growth = 4;
    const std::size_t tail =
        spare + ((header.flags & spz::extensions_flag) != 0 ? extensions_growth * packed.size() : 0);
    const Bytes bytes = unpack(Codec::gzip, packed, size, size + tail, promise_of(header));

    ByteView left = ByteView(bytes).subspan(sizeof(Header));
    Arrays arrays;
    for (int a = 0; a < array_count; ++a) {
        arrays[a] = left.first(header.count * sizes[a]);
        left = left.subspan(arrays[a].size());
    }
    return decode(header, arrays, left);
}

SplatFile read_many_streams(ByteView bytes) {
    constexpr std::size_t long_header_size = 32;
    struct Stream {
        std::uint64_t packed_size, size;
    };
    const Header header = read_header(bytes);
    if (header.version != newest_version) throw input_error("SPZ version {} must be in a gzip stream", header.version);
    require_plausible_count(header, bytes.size());
    const std::size_t table_offset =
        load<std::uint32_t>(&slice(bytes, 0, long_header_size, "the header")[sizeof(Header)]);
    if (table_offset < long_header_size) throw input_error("the table of streams lies within the header");
    const ByteView table = slice(bytes, table_offset, header.streams * sizeof(Stream), "the table of streams");

    const auto sizes = array_sizes(header);
    std::array<Bytes, array_count> unpacked;
    Arrays arrays;
    std::size_t offset = table_offset + table.size();
    for (int a = 0; a < array_count; ++a) {
        const std::size_t size = header.count * sizes[a];
        if (size == 0) continue;
        const Stream stream = a < header.streams ? load<Stream>(table.data(), a) : Stream{};
        if (stream.size != size) {
            throw input_error("{}, but stream {} has {} of {} bytes", promise_of(header), a, stream.size, size);
        }
        const ByteView packed = slice(bytes, offset, stream.packed_size, "a stream");
        arrays[a] = unpacked[a] = unpack(Codec::zstd, packed, size, size, promise_of(header));
        offset += packed.size();
    }
    return decode(header, arrays, bytes.subspan(long_header_size, table_offset - long_header_size));
}

}  // namespace

SplatFile read_spz(ByteView bytes) { return is_gzip(bytes) ? read_one_stream(bytes) : read_many_streams(bytes); }

}  // namespace trine::splatting
