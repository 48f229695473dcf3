// PNG and JPEG files, through libpng and libjpeg-turbo. Like COLMAP, these ignore EXIF's orientation.
#pragma once

#include <Eigen/Core>
#include <filesystem>
#include <optional>
#include <vector>

namespace trine::splatting {

/// The width and height of a PNG or JPEG file, if that is one.
std::optional<Eigen::Vector2i> image_size(const std::filesystem::path& path);

struct Image {
    Eigen::Vector2i size;
    std::vector<std::uint32_t> rgba;
};

/// Throws InputError, which leaves naming the file to the caller.
Image decode_image(const std::filesystem::path& path);
/// Averages over areas, and weights colours by their alpha.
Image resampled(Image image, const Eigen::Vector2i& size);

}  // namespace trine::splatting
