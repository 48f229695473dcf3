// PlayCanvas's SOG: lossless images in which a pixel is a splat, and a meta.json that says what their bytes stand for.
#include <Eigen/Geometry>
#include <functional>

#include "splatting/arrays.h"
#include "splatting/formats/encodings.h"
#include "splatting/formats/json.h"
#include "splatting/formats/readers.h"
#include "splatting/formats/webp_image.h"
#include "splatting/formats/zip_archive.h"

namespace trine::splatting {
namespace {

using Eigen::Vector3f;
using Fetch = std::function<Bytes(const std::string& name)>;

constexpr std::size_t newest_sog_version = 3;
constexpr std::size_t centroids_in_a_row = 64;
constexpr int byte_values = 256;

/// What each byte stands for, in each channel.
class Palette {
public:
    /// Version 1 has ranges, for all channels or for each; later ones have a codebook.
    Palette(const Json& part, int channels) {
        if (part.contains("codebook")) {
            table_.fill(read_codebook(array_member(part, "codebook")));
            return;
        }
        const auto ends = [&](const char* key) {
            const Json& value = member(part, key);
            return value.is_number() ? std::vector(channels, value.get<float>()) : numbers_member(part, key, channels);
        };
        const std::vector<float> mins = ends("mins"), maxs = ends("maxs");
        for (int c = 0; c < channels; ++c) {
            for (int byte = 0; byte < byte_values; ++byte) {
                table_[c][byte] = std::lerp(mins[c], maxs[c], fraction(byte, 8));
            }
        }
    }

    Vector3f rgb(const std::uint8_t* pixel) const {
        return {table_[0][pixel[0]], table_[1][pixel[1]], table_[2][pixel[2]]};
    }
    float alpha(const std::uint8_t* pixel) const { return table_[3][pixel[3]]; }

private:
    using Table = std::array<float, byte_values>;

    // JSON has only null for what is not finite. A splat that uses such an entry is dropped.
    static Table read_codebook(const Json& list) {
        Table table;
        for (std::size_t i = 0; i < table.size(); ++i) {
            if (i < list.size() && !list[i].is_number() && !list[i].is_null()) {
                throw input_error("'codebook' must be a list of numbers");
            }
            table[i] = i < list.size() && list[i].is_number() ? list[i].get<float>() : NAN;
        }
        return table;
    }

    std::array<Table, 4> table_{};
};

struct Sog {
    enum Image { means_low, means_high, scales, quats, sh0, labels, centroids };

    const Json& meta;
    std::size_t version, count;
    std::vector<WebpImage> images;

    [[nodiscard]] bool has_higher_bands() const { return meta.contains("shN") && !meta["shN"].is_null(); }
};

void fetch_images(Sog& sog, const Fetch& fetch) {
    const auto add = [&](const char* part, std::size_t index) {
        const Json& files = array_member(member(sog.meta, part), "files");
        if (index >= files.size() || !files[index].is_string()) throw input_error("'{}' lacks a file's name", part);
        sog.images.emplace_back(files[index], fetch(files[index]));
    };
    add("means", 0);
    add("means", 1);
    add("scales", 0);
    add("quats", 0);
    add("sh0", 0);
    if (!sog.has_higher_bands()) return;
    add("shN", 1);
    add("shN", 0);
}

// A blank image of a gigabyte takes a few dozen bytes, so its size is checked against the file's before it is decoded.
void require_plausible_images(const Sog& sog) {
    constexpr std::size_t max_padding = 4, spare_pixels = 1 << 22, max_splats_to_a_byte = 16, spare_splats = 1 << 16;
    std::size_t bytes = 0;
    for (const WebpImage& image :
         std::span(sog.images).first(std::min<std::size_t>(sog.images.size(), Sog::centroids))) {
        bytes += image.file_size();
        if (image.pixel_count() >= sog.count && image.pixel_count() <= max_padding * sog.count + spare_pixels) {
            continue;
        }
        throw input_error("the JSON promises {} splats, but {} has {} pixels", sog.count, image.name(),
                          image.pixel_count());
    }
    if (sog.count > max_splats_to_a_byte * bytes + spare_splats) {
        throw input_error("the JSON promises {} splats, but their images have only {} bytes", sog.count, bytes);
    }
}

int stored_degree(const Sog& sog) {
    if (!sog.has_higher_bands()) return 0;
    const WebpImage& centroids = sog.images[Sog::centroids];
    for (int degree = 1; degree <= highest_stored_degree; ++degree) {
        const bool fits = centroids.width() == centroids_in_a_row * (coefficients_of(degree) - 1);
        if (fits && count_member(sog.meta["shN"], "bands", degree) == std::size_t(degree)) return degree;
    }
    throw input_error("{}: a width of {} does not suit the harmonics' bands", centroids.name(), centroids.width());
}

// Means are stored as sign(x) ln(1 + |x|), which spends the 16 bits near the middle of the scene.
void decode_means(const Sog& sog, Splats& splats) {
    const std::vector<float> mins = numbers_member(sog.meta["means"], "mins", 3);
    const std::vector<float> maxs = numbers_member(sog.meta["means"], "maxs", 3);
    for_each_index(sog.count, [&](std::size_t i) {
        for (int axis = 0; axis < 3; ++axis) {
            const int word = sog.images[Sog::means_low][i][axis] | sog.images[Sog::means_high][i][axis] << 8;
            const float v = std::lerp(mins[axis], maxs[axis], fraction(word, 16));
            splats.means[i][axis] = std::copysign(std::expm1(std::abs(v)), v);
        }
    });
}

Eigen::Quaternionf decode_smallest_three(const std::uint8_t* pixel) {
    constexpr int first_tag = 252;
    if (pixel[3] < first_tag) return {0, 0, 0, 0};
    return from_wxyz(SmallestThree{pixel[3] - first_tag, three_bytes(pixel).array() / 127.5f - 1}.unpack());
}

// The axis, with a length of 1 for a half turn.
Eigen::Quaternionf decode_rotation_vector(const std::uint8_t* pixel) {
    const Vector3f p = (three_bytes(pixel).array() - 128) / 127;
    return Eigen::Quaternionf(Eigen::AngleAxisf(std::numbers::pi_v<float> * p.norm(), p.normalized()));
}

void decode_shapes(const Sog& sog, bool is_flat, Splats& splats) {
    const Palette log_scales(sog.meta["scales"], 3);
    const auto decode_rotation = sog.version < 3 ? decode_smallest_three : decode_rotation_vector;
    for_each_index(sog.count, [&](std::size_t i) {
        splats.scales[i] = scales_from_logs(log_scales.rgb(sog.images[Sog::scales][i]));
        if (is_flat) splats.scales[i].z() = 0;
        splats.rotations[i] = decode_rotation(sog.images[Sog::quats][i]);
    });
}

void decode_colours(const Sog& sog, Splats& splats) {
    constexpr float opaque_root = 204;
    const Palette palette(sog.meta["sh0"], 4);
    for_each_index(sog.count, [&](std::size_t i) {
        const std::uint8_t* pixel = sog.images[Sog::sh0][i];
        const float root = float(pixel[3]) / opaque_root;
        harmonics_of(splats, i)[0] = palette.rgb(pixel);
        splats.opacities[i] = sog.version == 1   ? sigmoid(palette.alpha(pixel))
                              : sog.version == 2 ? fraction(pixel[3], 8)
                                                 : root * root;
    });
}

void decode_higher_bands(const Sog& sog, int degree, Splats& splats) {
    const Palette palette(sog.meta["shN"], 3);
    const WebpImage& centroids = sog.images[Sog::centroids];
    const std::size_t each = coefficients_of(degree) - 1, centroid_count = centroids.pixel_count() / each;
    for_each_index(sog.count, [&](std::size_t i) {
        const std::uint8_t* pixel = sog.images[Sog::labels][i];
        const std::size_t label = pixel[0] | pixel[1] << 8 | (sog.version < 3 ? 0 : pixel[2] << 16);
        if (label >= centroid_count) throw input_error("splat {} uses centroid {} of {}", i, label, centroid_count);
        const std::span<Vector3f> harmonics = harmonics_of(splats, i);
        for (std::size_t n = 1; n < harmonics.size(); ++n) harmonics[n] = palette.rgb(centroids[label * each + n - 1]);
    });
}

SplatFile read_sog(ByteView meta_text, const Fetch& fetch) {
    const Json meta = parse_json(meta_text);
    Sog sog{.meta = meta, .version = count_member(meta, "version", 1)};
    if (sog.version < 1 || sog.version > newest_sog_version) {
        throw input_error("SOG version {}; Trine reads 1 to {}", sog.version, newest_sog_version);
    }
    if (sog.version == 1) {
        const Json& shape = array_member(member(meta, "means"), "shape");
        sog.count = as_count(shape.empty() ? Json() : shape[0], "shape");
    } else {
        sog.count = count_member(meta, "count");
    }
    const std::string model = meta.contains("model") ? text_member(meta, "model") : "";

    SplatFile file{.format = fmt::format("SOG {}", sog.version)};
    if (sog.count > 0) {
        fetch_images(sog, fetch);
        require_plausible_images(sog);
        const int degree = stored_degree(sog);
        for (WebpImage& image : sog.images) image.decode();
        make_room(file, sog.count, degree);
        decode_means(sog, file.splats);
        decode_shapes(sog, model == "2dgs", file.splats);
        decode_colours(sog, file.splats);
        if (degree > 0) decode_higher_bands(sog, degree, file.splats);
    }
    file.splats.antialiased = model == "antialiased";
    if (model == "2dgs") file.notes.emplace_back(surfel_note);
    return file;
}

}  // namespace

SplatFile read_sog_meta(const InputFile& file) {
    return read_sog(file.read_all(),
                    [&](const std::string& name) { return read_companion(file.path().parent_path(), name); });
}

SplatFile read_sog_zip(const InputFile& file) {
    ZipArchive archive(file.path());
    std::vector<std::filesystem::path> metas;  // zipping a folder by hand puts everything one level down
    for (const std::filesystem::path name : archive.names()) {
        if (name.filename() == sog_meta_name) metas.push_back(name);
    }
    if (metas.size() != 1) {
        throw input_error("a SOG archive holds one {}, and this has {}", sog_meta_name, metas.size());
    }
    return read_sog(archive.read(metas[0]),
                    [&](const std::string& name) { return archive.read(metas[0].parent_path() / name); });
}

}  // namespace trine::splatting
