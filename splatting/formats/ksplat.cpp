// GaussianSplats3D's .ksplat: sections of records, whose means may be offsets from the centres of buckets.
#include "splatting/arrays.h"
#include "splatting/formats/encodings.h"
#include "splatting/formats/readers.h"

namespace trine::splatting {
namespace {

using Eigen::Vector3f;

constexpr std::size_t header_size = 4096, section_header_size = 1024;
constexpr int highest_level = 2, highest_degree = 2;
constexpr float default_harmonic_range = 1.5f;
constexpr std::uint32_t default_half_block = 32767;

struct KsplatHeader {
    std::uint8_t major, minor, unused[2];
    std::uint32_t section_slots, sections, capacity, count;
    std::uint16_t level, padding;
    float centre[3], lowest_harmonic, highest_harmonic;
};

struct Section {
    std::uint32_t count, capacity, bucket_size, buckets;
    float block_size;
    std::uint16_t bucket_bytes, padding;
    std::uint32_t half_block;  ///< in the units of a stored mean
    std::uint32_t bytes, full_buckets, partial_buckets;
    std::uint16_t degree;
};

/// A record: three numbers of mean, three of scale and four of rotation; four bytes of colour; the higher harmonics.
struct Layout {
    static constexpr std::size_t shape_count = 7, max_rest = 3 * (coefficients_of(highest_degree) - 1);

    Layout(int level, int degree)
        : mean_type(level == 0 ? Scalar::float32 : Scalar::uint16),
          shape_type(level == 0 ? Scalar::float32 : Scalar::float16),
          rest_type(level == highest_level ? Scalar::uint8 : shape_type),
          rest_count(3 * (coefficients_of(degree) - 1)),
          shape(3 * size_of(mean_type)),
          colour(shape + shape_count * size_of(shape_type)),
          rest(colour + 4),
          size(rest + rest_count * size_of(rest_type)) {}

    Scalar mean_type, shape_type, rest_type;
    std::size_t rest_count, shape, colour, rest, size;
};

void decode(const std::uint8_t* record, const Layout& layout, const KsplatHeader& header, Splats& splats,
            std::size_t i) {
    std::array<double, Layout::max_rest> values{};
    const auto read = [&](std::size_t offset, std::size_t count, Scalar type) {
        Column{record + offset, count, size_of(type), type}.read(values.data());
    };
    read(0, 3, layout.mean_type);
    splats.means[i] = Eigen::Vector3d(values.data()).cast<float>();
    read(layout.shape, Layout::shape_count, layout.shape_type);
    splats.scales[i] = Eigen::Vector3d(values.data()).cast<float>();
    splats.rotations[i] = from_wxyz(Eigen::Vector4d(&values[3]).cast<float>());
    set_colour_and_opacity(splats, i, record + layout.colour);

    read(layout.rest, layout.rest_count, layout.rest_type);
    if (layout.rest_type == Scalar::uint8) {
        for (double& value : values) value = std::lerp(header.lowest_harmonic, header.highest_harmonic, value / 255);
    }
    const double* next = values.data();
    for (int band = 1; band <= splats.degree; ++band) {
        for (int c = 0; c < 3; ++c) {
            for (Vector3f& k : harmonics_of(splats, i).subspan(band * band, 2 * band + 1)) k[c] = float(*next++);
        }
    }
}

void add_bucket_centres(const Section& section, ByteView partial_lengths, ByteView centres, Splats& splats) {
    const std::size_t buckets = std::size_t(section.full_buckets) + section.partial_buckets;
    if (buckets > section.buckets || section.bucket_bytes < sizeof(Vector3f)) {
        throw input_error("a section has {} buckets and too few centres for them", buckets);
    }
    const auto half_block = float(section.half_block != 0 ? section.half_block : default_half_block);
    const float step = section.block_size / (2 * half_block);
    std::size_t i = 0;
    for (std::size_t b = 0; b < buckets; ++b) {
        const auto centre = load<std::array<float, 3>>(&centres[b * section.bucket_bytes]);
        const std::size_t length = b < section.full_buckets
                                       ? section.bucket_size
                                       : load<std::uint32_t>(partial_lengths.data(), b - section.full_buckets);
        for (const std::size_t end = std::min(i + length, splats.size()); i < end; ++i) {
            splats.means[i] = Vector3f(centre.data()).array() + (splats.means[i].array() - half_block) * step;
        }
    }
    if (i < splats.size()) throw input_error("a section has {} splats, but its buckets hold {}", splats.size(), i);
}

Splats read_section(const InputFile& input, const KsplatHeader& header, const Section& section, std::size_t& offset) {
    if (section.degree > highest_degree) {
        throw input_error("a section's degree is {}, and at most {} is defined", section.degree, highest_degree);
    }
    if (section.count > section.capacity) {
        throw input_error("a section has {} splats and room for {}", section.count, section.capacity);
    }
    const auto take = [&](std::size_t count, std::size_t each, std::string_view what) {
        return input.read(std::exchange(offset, offset + count * each), count * each, what);
    };
    const Layout layout(header.level, section.degree);
    const Bytes partial_lengths = take(section.partial_buckets, sizeof(std::uint32_t), "the buckets' lengths");
    const Bytes centres = take(section.buckets, section.bucket_bytes, "the buckets' centres");
    const std::size_t held = (input.size() - offset) / layout.size;
    if (held < section.capacity) throw truncation_error(section.capacity, held);
    const Bytes records = take(section.capacity, layout.size, "a section");

    Splats splats = allocate_splats(section.count, section.degree);
    for_each_index(splats.size(), [&](std::size_t i) { decode(&records[i * layout.size], layout, header, splats, i); });
    if (header.level > 0 && section.count > 0) add_bucket_centres(section, partial_lengths, centres, splats);
    return splats;
}

}  // namespace

SplatFile read_ksplat(const InputFile& input) {
    if (input.size() == 0) throw input_error("the file is empty");
    auto header = load<KsplatHeader>(input.read(0, header_size, "the header").data());
    if (header.major != 0 || header.minor != 1) {
        throw input_error("no .ksplat, or one of version {}.{}; Trine reads 0.1", header.major, header.minor);
    }
    if (header.level > highest_level) {
        throw input_error("compression level {}; Trine reads 0 to {}", header.level, highest_level);
    }
    if (header.lowest_harmonic == 0) header.lowest_harmonic = -default_harmonic_range;
    if (header.highest_harmonic == 0) header.highest_harmonic = default_harmonic_range;

    const Bytes table = input.read(header_size, header.section_slots * section_header_size, "the table of sections");
    std::size_t offset = header_size + table.size();
    std::vector<Splats> sections;
    for (std::size_t slot = 0; slot < header.section_slots; ++slot) {
        sections.push_back(read_section(input, header, load<Section>(&table[slot * section_header_size]), offset));
    }
    SplatFile file{.splats = merge(std::move(sections)), .format = "ksplat"};
    if (file.splats.size() < header.count) throw truncation_error(header.count, file.splats.size());
    return file;
}

}  // namespace trine::splatting
