#include "splatting/formats/webp_image.h"

#include <webp/decode.h>
#include <webp/encode.h>

#include <memory>

namespace trine::splatting {

WebpImage::WebpImage(std::string name, Bytes file) : name_(std::move(name)), file_(std::move(file)) {
    if (WebPGetInfo(file_.data(), file_.size(), &width_, &height_) == 0) {
        throw input_error("{}: not a WebP image", name_);
    }
}

void WebpImage::decode() {
    rgba_.resize(channels * pixel_count());
    if (WebPDecodeRGBAInto(file_.data(), file_.size(), rgba_.data(), rgba_.size(), channels * width_) == nullptr) {
        throw input_error("{}: the image is cut short or damaged", name_);
    }
    file_ = Bytes();
}

Bytes encode_webp(ByteView rgba, std::size_t width) {
    const std::size_t stride = sizeof(std::uint32_t) * width, height = rgba.size() / stride;
    std::uint8_t* file = nullptr;
    const std::size_t size = WebPEncodeLosslessRGBA(rgba.data(), int(width), int(height), int(stride), &file);
    const std::unique_ptr<void, void (*)(void*)> owner(file, WebPFree);
    if (size == 0) throw input_error("WebP cannot hold an image of {}x{}", width, height);
    return {file, file + size};
}

}  // namespace trine::splatting
