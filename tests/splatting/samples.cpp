#include "tests/splatting/samples.h"

#include <webp/encode.h>
#include <zlib.h>

#include <fstream>
#include <sstream>

namespace trine::test {
namespace {

namespace fs = std::filesystem;

/// One row of pixels, which is padded to `width`.
std::string webp(std::vector<std::uint8_t> rgba, int width = 4) {
    rgba.resize(4 * width, 255);
    std::uint8_t* bytes = nullptr;
    const std::size_t size = WebPEncodeLosslessRGBA(rgba.data(), width, 1, 4 * width, &bytes);
    std::string file(bytes, bytes + size);
    WebPFree(bytes);
    return file;
}

}  // namespace

SplatFolder::SplatFolder() {
    std::string name = fs::temp_directory_path() / "trine-splats-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
    path = name;
}

SplatFolder::~SplatFolder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
}

fs::path SplatFolder::write(const std::string& name, const std::string& contents) const {
    fs::remove(path / name);  // some file systems sync a file that is truncated and written again
    std::ofstream(path / name, std::ios::binary) << contents;
    return path / name;
}

SplatFile SplatFolder::load(const std::string& name, const std::string& contents) const {
    return load_splats(write(name, contents));
}

std::string SplatFolder::refusal(const std::string& name, const std::string& contents) const {
    try {
        load(name, contents);
        return "loaded";
    } catch (const InputError& error) {
        return error.what();
    }
}

std::string contents_of(const fs::path& path) {
    std::ostringstream text;
    text << std::ifstream(path, std::ios::binary).rdbuf();
    return text.str();
}

std::string replaced(std::string text, const std::string& old, const std::string& with) {
    return text.replace(text.find(old), old.size(), with);
}

std::string gzipped(const std::string& bytes) {
    const SplatFolder folder;
    const fs::path path = folder.path / "stream.gz";
    gzFile file = gzopen(path.c_str(), "wb");
    gzwrite(file, bytes.data(), bytes.size());
    gzclose(file);
    return contents_of(path);
}

std::string text_ply() {
    std::string text = "ply\nformat ascii 1.0\nelement vertex 2\n";
    for (const char* name : {"x", "y", "z", "f_dc_0", "f_dc_1", "f_dc_2", "opacity", "scale_0", "scale_1", "scale_2",
                             "rot_0", "rot_1", "rot_2", "rot_3"}) {
        text += "property float " + std::string(name) + "\n";
    }
    return text + "end_header\n1 2 3 0.5 0 -0.5 0 0 -1 -2 2 0 0 0\n4 5 6 1 1 1 9 -3 -3 -3 0 3 0 4\n";
}

std::string spz_version_1() {
    const std::string header = "NGSP" + packed<std::uint32_t>({1, 2}) + packed<std::uint8_t>({1, 0, 1, 0});
    const std::string means = packed<std::uint16_t>({0x3C00, 0xC000, 0x3800, 0, 0x4200, 0xB400});
    return header + means + packed<std::uint8_t>({255, 51}) +           // opacities
           packed<std::uint8_t>({255, 0, 204, 51, 51, 51}) +            // colours
           packed<std::uint8_t>({160, 144, 128, 0, 16, 176}) +          // scales
           packed<std::uint8_t>({255, 128, 127, 204, 127, 128}) +       // rotations
           packed<std::uint8_t>({0, 64, 96, 128, 160, 192, 1, 2, 3}) +  // the first splat's higher harmonics
           packed<std::uint8_t>({128, 128, 128, 128, 128, 128, 224, 32, 128});
}

std::map<std::string, std::string> sog_version_1() {
    constexpr int centroids_width = 64 * 3;
    return {{"meta.json", R"({
  "means": {"shape": [2, 3], "mins": [-1, 0, 0], "maxs": [1, 2, 3], "files": ["low.webp", "high.webp"]},
  "scales": {"shape": [2, 3], "mins": [-5, -5, -10], "maxs": [0, 5, 0], "files": ["scales.webp"]},
  "quats": {"shape": [2, 4], "encoding": "quaternion_packed", "files": ["quats.webp"]},
  "sh0": {"shape": [2, 1, 4], "mins": [-1, -1, -1, -5], "maxs": [1, 4, 9, 5], "files": ["sh0.webp"]},
  "shN": {"shape": [2, 9], "mins": -0.5, "maxs": 0.5, "files": ["centroids.webp", "labels.webp"]}
})"},
            {"low.webp", webp({0, 255, 0x55, 255, 255, 0, 0, 255})},
            {"high.webp", webp({0, 255, 0x55, 255, 255, 0, 0, 255})},
            {"scales.webp", webp({255, 51, 204, 255, 0, 0, 0, 255})},
            {"quats.webp", webp({255, 128, 127, 252, 128, 127, 0, 254})},
            {"sh0.webp", webp({255, 51, 102, 153, 0, 0, 0, 51})},
            {"labels.webp", webp({1, 0, 0, 255, 0, 0, 0, 255})},
            {"centroids.webp", webp({0,   0,  0, 255, 0, 0,   0, 255, 0, 0, 51,  255,   // the first centroid
                                     255, 51, 0, 255, 0, 102, 0, 255, 0, 0, 153, 255},  // and the second
                                    centroids_width)}};
}

Eigen::Matrix3f covariance_of(const Splats& splats, std::size_t i) {
    const Eigen::Matrix3f axes = splats.rotations[i].toRotationMatrix() * splats.scales[i].asDiagonal();
    return axes * axes.transpose();
}

std::size_t nearest(const Splats& splats, const Eigen::Vector3f& point) {
    const auto distance = [&](const Eigen::Vector3f& mean) { return (mean - point).squaredNorm(); };
    return std::ranges::min_element(splats.means, {}, distance) - splats.means.begin();
}

}  // namespace trine::test
