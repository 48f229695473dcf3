#include "splatting/formats/webp_image.h"

#include <webp/decode.h>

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

}  // namespace trine::splatting
