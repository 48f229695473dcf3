// The size of a photograph, from its header alone. stbi_info is avoided because it also parses a JPEG's Huffman tables,
// and in stb_image 2.27, which Debian 12 ships, a damaged table overruns its arrays.
#include <fstream>

#include "splatting/cameras/camera_files.h"

namespace trine::splatting {
namespace {

constexpr int png_magic = 0x8950, png_size_offset = 16;
constexpr int jpeg_magic = 0xffd8, jpeg_fill = 0xff;

int big_endian(std::istream& stream, int bytes) {
    std::uint32_t value = 0;
    while (bytes-- > 0) value = (value << 8) | std::uint8_t(stream.get());
    return int(value);
}

/// Markers C0 to CF, but for the three that announce tables and extensions.
bool starts_frame(int marker) { return marker >> 4 == 0xc && marker != 0xc4 && marker != 0xc8 && marker != 0xcc; }

/// A JPEG is a chain of segments: FF, a marker, and a length that counts itself.
Eigen::Vector2i jpeg_size(std::istream& stream) {
    while (stream.get() == jpeg_fill) {
        while (stream.peek() == jpeg_fill) stream.ignore();
        const int marker = stream.get(), length = big_endian(stream, 2);
        if (starts_frame(marker)) {
            stream.ignore();  // the precision
            const int height = big_endian(stream, 2);
            return {big_endian(stream, 2), height};
        }
        stream.ignore(length - 2);
    }
    return {0, 0};
}

}  // namespace

std::optional<Eigen::Vector2i> image_size(const std::filesystem::path& path) {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(path, ignored)) return {};
    std::ifstream stream(path, std::ios::binary);
    Eigen::Vector2i size(0, 0);
    const int magic = big_endian(stream, 2);
    if (magic == jpeg_magic) size = jpeg_size(stream);
    if (magic == png_magic) {
        stream.seekg(png_size_offset);
        for (int& side : size) side = big_endian(stream, 4);
    }
    if (!stream || size.minCoeff() < 1) return {};
    return size;
}

}  // namespace trine::splatting
