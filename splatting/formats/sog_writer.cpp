// Writes version 2 of SOG, which all its readers take, as an archive. sog.cpp describes the format.
#include "foundation/rounding.h"
#include "splatting/formats/codebook.h"
#include "splatting/formats/encodings.h"
#include "splatting/formats/json.h"
#include "splatting/formats/readers.h"
#include "splatting/formats/spatial_order.h"
#include "splatting/formats/webp_image.h"
#include "splatting/formats/writers.h"
#include "splatting/formats/zip_archive.h"

namespace trine::splatting {
namespace {

class SogWriter {
public:
    static constexpr float max_harmonic = 1e6f;  // so that squared errors stay finite

    explicit SogWriter(const Splats& splats) : splats_(splats), order_(spatial_order(splats.means, locality)) {}

    ZipEntries write() {
        Json meta{{"version", 2}, {"asset", {{"generator", "Trine"}}}, {"count", splats_.size()}};
        if (splats_.antialiased) meta["model"] = "antialiased";
        if (splats_.size() > 0)
            meta.update({{"means", means()}, {"scales", scales()}, {"quats", rotations()}, {"sh0", colours()}});
        if (splats_.size() > 0 && splats_.degree > 0) meta["shN"] = higher_bands();
        const std::string text = meta.dump();
        files_.emplace_back(sog_meta_name, Bytes(text.begin(), text.end()));
        return std::move(files_);
    }

private:
    static constexpr std::size_t locality = 16;  // neighbours in an image are then alike, and compress
    static constexpr int byte_codes = 256, opaque = 255;
    using Pixel = Eigen::Vector4i;

    std::string add_image(const char* name, std::size_t count, std::size_t width, const auto& pixel) {
        Bytes rgba(sizeof(std::uint32_t) * width * divide_up(count, width));
        for_each_index(count, [&](std::size_t i) {
            Eigen::Map<Eigen::Vector4<std::uint8_t>>{&rgba[sizeof(std::uint32_t) * i]} =
                Pixel(pixel(i)).cast<std::uint8_t>();
        });
        return files_.emplace_back(fmt::format("{}.webp", name), encode_webp(rgba, width)).first;
    }

    /// An image with a pixel for each splat.
    std::string add_image(const char* name, const auto& pixel) {
        return add_image(name, order_.size(), std::size_t(std::ceil(std::sqrt(double(order_.size())))),
                         [&](std::size_t i) { return pixel(order_[i]); });
    }

    /// A column of three values for each splat.
    [[nodiscard]] Eigen::Matrix3Xf gather(const auto& values) const {
        Eigen::Matrix3Xf all(3, splats_.size());
        for_each_index(splats_.size(), [&](std::size_t i) { all.col(Eigen::Index(i)) = values(i); });
        return all;
    }

    static Codebook byte_codebook(const Eigen::Ref<const Eigen::MatrixXf>& values) {
        return make_codebook(Eigen::Map<const Eigen::MatrixXf>(values.data(), 1, values.size()), byte_codes);
    }

    static Pixel codes_of(const Codebook& codebook, std::size_t triple, int alpha = opaque) {
        const int* labels = &codebook.labels[3 * triple];
        return {labels[0], labels[1], labels[2], alpha};
    }

    static std::vector<float> entries_of(const Codebook& codebook) {
        std::vector<float> entries(codebook.centroids.data(), codebook.centroids.data() + codebook.centroids.size());
        entries.resize(byte_codes, entries.back());
        return entries;
    }

    Json means() {
        const Eigen::Matrix3Xf logs = gather([&](std::size_t i) {
            return splats_.means[i].unaryExpr([](float x) { return std::copysign(std::log1p(std::abs(x)), x); });
        });
        const Eigen::Vector3f low = logs.rowwise().minCoeff(), high = logs.rowwise().maxCoeff();
        const auto byte_at = [&](int shift) {
            return [&, shift](std::size_t i) {
                Pixel pixel = Pixel::Constant(opaque);
                for (int axis = 0; axis < 3; ++axis) {
                    const float range = high[axis] - low[axis], share = logs(axis, Eigen::Index(i)) - low[axis];
                    pixel[axis] = int(quantise(range > 0 ? share / range : 0, 16) >> shift & UINT8_MAX);
                }
                return pixel;
            };
        };
        return {{"mins", {low.x(), low.y(), low.z()}},
                {"maxs", {high.x(), high.y(), high.z()}},
                {"files", Json::array({add_image("means_l", byte_at(0)), add_image("means_u", byte_at(8))})}};
    }

    Json scales() {
        constexpr float lowest_log = -30;
        const Codebook codebook =
            byte_codebook(gather([&](std::size_t i) { return logs_of_scales(splats_.scales[i], lowest_log); }));
        return {{"codebook", entries_of(codebook)},
                {"files", Json::array({add_image("scales", [&](std::size_t i) { return codes_of(codebook, i); })})}};
    }

    Json rotations() {
        constexpr int first_tag = 252;
        const auto pixel = [&](std::size_t i) {
            const SmallestThree packed = SmallestThree::pack(to_wxyz(unit(splats_.rotations[i])));
            const auto byte = [&](int axis) { return int(nearest_byte(127.5f * (packed.rest[axis] + 1))); };
            return Pixel(byte(0), byte(1), byte(2), first_tag + packed.omitted);
        };
        return {{"files", Json::array({add_image("quats", pixel)})}};
    }

    Json colours() {
        const Codebook codebook = byte_codebook(gather(
            [&](std::size_t i) { return harmonics_of(splats_, i)[0].cwiseMin(max_harmonic).cwiseMax(-max_harmonic); }));
        const auto pixel = [&](std::size_t i) { return codes_of(codebook, i, int(quantise(splats_.opacities[i], 8))); };
        return {{"codebook", entries_of(codebook)}, {"files", Json::array({add_image("sh0", pixel)})}};
    }

    Json higher_bands() {
        constexpr int max_centroids = 1 << 16, palette_columns = 64;
        const std::size_t each = splats_.coefficients() - 1;
        const Eigen::Map<const Eigen::MatrixXf> all(splats_.harmonics.front().data(), Eigen::Index(3 * (each + 1)),
                                                    Eigen::Index(splats_.size()));
        const Codebook palette =
            make_codebook(all.bottomRows(3 * each).cwiseMin(max_harmonic).cwiseMax(-max_harmonic), max_centroids);
        const Codebook codebook = byte_codebook(palette.centroids);
        const auto label = [&](std::size_t i) {
            return Pixel(palette.labels[i] & UINT8_MAX, palette.labels[i] >> 8, 0, opaque);
        };
        const std::string centroids =
            add_image("shN_centroids", each * palette.centroids.cols(), each * palette_columns,
                      [&](std::size_t i) { return codes_of(codebook, i); });
        return {{"count", palette.centroids.cols()},
                {"bands", splats_.degree},
                {"codebook", entries_of(codebook)},
                {"files", Json::array({centroids, add_image("shN_labels", label)})}};
    }

    const Splats& splats_;
    std::vector<std::size_t> order_;
    ZipEntries files_;
};

}  // namespace

Losses write_sog(const Splats& splats, const Sink& sink) {
    sink(make_zip(SogWriter(splats).write()));
    Losses losses;
    note_clipped_harmonics(losses, splats, SogWriter::max_harmonic);
    return losses;
}

}  // namespace trine::splatting
