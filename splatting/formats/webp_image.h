// A WebP image as a table of bytes: no premultiplication, and no colour management.
#pragma once

#include <string>

#include "splatting/formats/bytes.h"

namespace trine::splatting {

class WebpImage {
public:
    /// Reads only the header. Errors give `name`.
    WebpImage(std::string name, Bytes file);

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] std::size_t file_size() const { return file_.size(); }
    [[nodiscard]] std::size_t width() const { return width_; }
    [[nodiscard]] std::size_t pixel_count() const { return width() * height_; }

    void decode();
    /// R, G, B and A of a pixel, in row order. Only after `decode`.
    const std::uint8_t* operator[](std::size_t pixel) const { return &rgba_[channels * pixel]; }

private:
    static constexpr int channels = 4;

    std::string name_;
    Bytes file_, rgba_;
    int width_ = 0, height_ = 0;
};

/// A lossless file of those rows of pixels. A pixel whose alpha is 0 may lose its colour.
Bytes encode_webp(ByteView rgba, std::size_t width);

}  // namespace trine::splatting
