#include "engine/pictures/picture.h"

#include <png.h>
#include <zlib.h>

#include <fstream>
#include <mutex>

#include "engine/output/hdf5.h"
#include "foundation/atomic_files.h"
#include "foundation/error.h"
#include "splatting/cameras/lens_model.h"

namespace trine::engine {
namespace {

constexpr std::int64_t depth_format_version = 1;

// An empty private chunk, straight after the header, marks a PNG as ours. Its last capital tells editors to drop it
// once they change the picture.
constexpr std::string_view png_mark = "trNE";
constexpr std::streamoff png_mark_offset = 37;  // the signature, IHDR, and the chunk's length

bool is_own_png(const std::filesystem::path& file) {
    std::string type(png_mark.size(), '\0');
    return std::ifstream(file, std::ios::binary).seekg(png_mark_offset).read(type.data(), std::ssize(type)) &&
           type == png_mark;
}

bool is_own_depth(const std::filesystem::path& file) {
    return hdf5::is_file_that(file, [](const hdf5::Object& opened) {
        return opened.has_attribute("format_version") && std::ranges::count(opened.children(), "intrinsics") > 0;
    });
}

/// A NaN becomes 0.
std::uint8_t to_byte(float x) { return std::uint8_t(int(std::min(255.0f, std::max(0.0f, 255 * x + 0.5f)))); }

Pixels blank_pixels(const Camera& camera, int channels) {
    const std::size_t bytes = std::size_t(camera.width) * camera.height * channels;
    return {camera.width, camera.height, channels, std::vector<std::uint8_t>(bytes)};
}

/// libpng leaves by longjmp, so nothing here may have a destructor.
bool encode(png_structp png, png_infop info, const Pixels& pixels, std::FILE* file) {
    if (setjmp(png_jmpbuf(png))) return false;
    png_init_io(png, file);
    // One filter and run-length encoding only: several times as fast as the defaults, for a slightly larger file.
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
    png_set_compression_strategy(png, Z_RLE);
    png_set_IHDR(png, info, pixels.width, pixels.height, 8,
                 pixels.channels == 4 ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    png_write_chunk(png, reinterpret_cast<png_const_bytep>(png_mark.data()), nullptr, 0);
    const std::size_t row_bytes = std::size_t(pixels.width) * pixels.channels;
    for (int row = 0; row < pixels.height; ++row) png_write_row(png, &pixels.bytes[row * row_bytes]);
    png_write_end(png, info);
    return std::fflush(file) == 0;
}

void write_png_in_place(const Pixels& pixels, const std::filesystem::path& path) {
    std::FILE* file = std::fopen(path.c_str(), "r+be");
    if (file == nullptr) throw make_error("{}", std::strerror(errno));
    const auto fail_silently = [](png_structp png, const char*) { png_longjmp(png, 1); };
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, fail_silently, nullptr);
    png_infop info = png_create_info_struct(png);
    const bool written = info != nullptr && encode(png, info, pixels, file);
    const int cause = errno;
    png_destroy_write_struct(&png, &info);
    if (std::fclose(file) != 0 || !written) throw make_error("{}", std::strerror(written ? errno : cause));
}

void write_depth_in_place(const Picture& picture, const std::filesystem::path& path) {
    const Camera& camera = picture.camera;
    std::vector<float> alpha(picture.rgba.size() / 4);
    for (std::size_t i = 0; i < alpha.size(); ++i) alpha[i] = picture.rgba[4 * i + 3];
    const auto rotation = camera.rotation.reshaped<Eigen::RowMajor>();

    static std::mutex library;
    const std::scoped_lock one_at_a_time(library);
    hdf5::Object file = hdf5::Object::create_file(path);
    file.set_attribute("format", "trine-depth");
    file.set_attribute("format_version", depth_format_version);
    file.set_attribute("name", camera.name);
    const auto store = [&](const char* name, const hdf5::Shape& shape, const std::vector<float>& values) {
        file.create_dataset<float>(name, shape).write(values);
    };
    const hdf5::Shape image = {std::size_t(camera.height), std::size_t(camera.width)};
    if (picture.depth.empty()) {
        store("expected_depth", image, picture.expected_depth);
        store("median_depth", image, picture.median_depth);
    } else {
        store("depth", image, picture.depth);
        file.create_dataset<std::int32_t>("segmentation", image).write(picture.segmentation);
    }
    store("alpha", image, alpha);
    store("intrinsics", {3, 3}, {camera.fx, 0, camera.cx, 0, camera.fy, camera.cy, 0, 0, 1});
    if (const std::vector<float> distortion = splatting::distortion_of(camera); !distortion.empty())
        store(camera.fisheye ? "fisheye_distortion" : "distortion", {distortion.size()}, distortion);
    store("position", {3}, {camera.position.begin(), camera.position.end()});
    store("rotation", {3, 3}, {rotation.begin(), rotation.end()});
    file.close();
}

}  // namespace

const OutputType png_output{"a picture", is_own_png}, depth_output{"a depth file", is_own_depth};

Pixels to_rgb(const Picture& picture) {
    Pixels pixels = blank_pixels(picture.camera, 3);
    std::uint8_t* out = pixels.bytes.data();
    for (const float* in = picture.rgba.data(), *end = in + picture.rgba.size(); in != end; in += 4) {
        for (int channel = 0; channel < 3; ++channel) *out++ = to_byte(in[channel]);
    }
    return pixels;
}

Pixels to_straight_rgba(const Picture& picture) {
    Pixels pixels = blank_pixels(picture.camera, 4);
    std::uint8_t* out = pixels.bytes.data();
    for (const float* in = picture.rgba.data(), *end = in + picture.rgba.size(); in != end; in += 4) {
        const float alpha = in[3], gain = alpha > 0 ? 1 / alpha : 0;
        for (int channel = 0; channel < 3; ++channel) {
            *out++ = to_byte(gain * (in[channel] - (1 - alpha) * picture.background[channel]));
        }
        *out++ = to_byte(alpha);
    }
    return pixels;
}

void write_png(const Pixels& pixels, const std::filesystem::path& path) {
    publish(link_target(path), [&](const std::filesystem::path& temporary) { write_png_in_place(pixels, temporary); });
}

void write_depth(const Picture& picture, const std::filesystem::path& path) {
    publish(link_target(path),
            [&](const std::filesystem::path& temporary) { write_depth_in_place(picture, temporary); });
}

}  // namespace trine::engine
