// The size of a photograph, from its header. stbi_info would serve both formats, but in stb_image 2.27, which Debian 12
// ships, a damaged Huffman table overruns its arrays.
#include <png.h>
#include <turbojpeg.h>

#include "splatting/cameras/camera_files.h"
#include "splatting/formats/input_file.h"

namespace trine::splatting {
namespace {

std::optional<Eigen::Vector2i> png_size(const std::filesystem::path& path) {
    png_image image{.version = PNG_IMAGE_VERSION};
    if (png_image_begin_read_from_file(&image, path.c_str()) == 0) return {};
    png_image_free(&image);
    return Eigen::Vector2i(int(image.width), int(image.height));
}

std::optional<Eigen::Vector2i> jpeg_size(const std::filesystem::path& path) {
    const Bytes bytes = InputFile(path).read_all();
    const std::unique_ptr<void, int (*)(tjhandle)> decoder(tjInitDecompress(), tjDestroy);
    int width = 0, height = 0, subsampling = 0, colour_space = 0;
    // The status also reports warnings and unusual subsampling, which leave the size valid.
    tjDecompressHeader3(decoder.get(), bytes.data(), bytes.size(), &width, &height, &subsampling, &colour_space);
    if (width < 1 || height < 1) return {};
    return Eigen::Vector2i(width, height);
}

}  // namespace

std::optional<Eigen::Vector2i> image_size(const std::filesystem::path& path) {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(path, ignored)) return {};
    const std::optional<Eigen::Vector2i> size = png_size(path);
    return size ? size : jpeg_size(path);
}

}  // namespace trine::splatting
