#include "splatting/cameras/photo_file.h"

#include <png.h>
#include <turbojpeg.h>
#include <webp/encode.h>

#include "splatting/formats/input_file.h"

namespace trine::splatting {
namespace {

using JpegDecoder = std::unique_ptr<void, int (*)(tjhandle)>;

std::optional<Eigen::Vector2i> png_size(const Bytes& file) {
    png_image image{.version = PNG_IMAGE_VERSION};
    if (png_image_begin_read_from_memory(&image, file.data(), file.size()) == 0) return {};
    png_image_free(&image);
    return Eigen::Vector2i(int(image.width), int(image.height));
}

std::optional<Eigen::Vector2i> jpeg_size(const Bytes& file) {
    const JpegDecoder decoder(tjInitDecompress(), tjDestroy);
    int width = 0, height = 0, subsampling = 0, colour_space = 0;
    // The status also reports warnings and unusual subsampling, which leave the size valid.
    tjDecompressHeader3(decoder.get(), file.data(), file.size(), &width, &height, &subsampling, &colour_space);
    if (width < 1 || height < 1) return {};
    return Eigen::Vector2i(width, height);
}

void decode_png(const Bytes& file, std::vector<std::uint32_t>& rgba) {
    png_image image{.version = PNG_IMAGE_VERSION};
    png_image_begin_read_from_memory(&image, file.data(), file.size());
    image.format = PNG_FORMAT_RGBA;
    image.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;  // libpng would otherwise take 16 bits for linear light
    if (png_image_finish_read(&image, nullptr, rgba.data(), 0, nullptr) == 0)
        throw input_error("the PNG is damaged: {}", image.message);
}

// libjpeg only warns of a file that is cut short, and makes the rest grey. It also warns of harmless padding.
void decode_jpeg(const Bytes& file, const Eigen::Vector2i& size, std::vector<std::uint32_t>& rgba) {
    const JpegDecoder decoder(tjInitDecompress(), tjDestroy);
    const int status =
        tjDecompress2(decoder.get(), file.data(), file.size(), reinterpret_cast<std::uint8_t*>(rgba.data()), size.x(),
                      0, size.y(), TJPF_RGBA, TJFLAG_LIMITSCANS);
    const std::string_view message = tjGetErrorStr2(decoder.get());
    const bool lost_data = tjGetErrorCode(decoder.get()) == TJERR_FATAL ||
                           message.find("remature end") != message.npos || message.find("bad Huffman") != message.npos;
    if (status != 0 && lost_data) throw input_error("the JPEG is damaged: {}", message);
}

}  // namespace

std::optional<Eigen::Vector2i> image_size(const std::filesystem::path& path) {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(path, ignored)) return {};
    const Bytes file = InputFile(path).read_all();
    const std::optional<Eigen::Vector2i> size = png_size(file);
    return size ? size : jpeg_size(file);
}

Image decode_image(const std::filesystem::path& path) {
    constexpr std::size_t max_image_pixels = std::size_t{1} << 28;
    const Bytes file = InputFile(path).read_all();
    const std::optional<Eigen::Vector2i> png = png_size(file), own = png ? png : jpeg_size(file);
    if (!own) throw input_error("it is neither PNG nor JPEG");
    const std::size_t pixels = std::size_t(own->x()) * own->y();
    if (pixels > max_image_pixels)
        throw input_error("it is {}x{}, and a photo can have {} pixels", own->x(), own->y(), max_image_pixels);

    std::vector<std::uint32_t> rgba(pixels);
    png ? decode_png(file, rgba) : decode_jpeg(file, *own, rgba);
    return {*own, std::move(rgba)};
}

Image resampled(Image image, const Eigen::Vector2i& size) {
    if (image.size == size) return image;
    WebPPicture picture{.use_argb = 1,
                        .width = image.size.x(),
                        .height = image.size.y(),
                        .argb = image.rgba.data(),
                        .argb_stride = image.size.x()};
    const std::unique_ptr<WebPPicture, void (*)(WebPPicture*)> owner(&picture, WebPPictureFree);
    if (WebPPictureRescale(&picture, size.x(), size.y()) == 0) throw std::bad_alloc();
    return {size, {picture.argb, picture.argb + std::size_t(size.x()) * size.y()}};
}

}  // namespace trine::splatting
