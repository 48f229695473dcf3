// Splat files that tests make for themselves, without the product's writers, and what the tests share to check splats.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "trine/splat_files.h"

namespace trine::test {

constexpr float sh_c0 = 0.2820948f;        ///< the spherical harmonic of degree 0
constexpr float half_byte = 0.501f / 255;  ///< the most that rounding to a byte changes a fraction
constexpr double same_picture = 65;        ///< dB. Mistakes give under 40, and colours in half precision about 75

/// A folder that lasts as long as this object.
class SplatFolder {
public:
    SplatFolder();
    SplatFolder(const SplatFolder&) = delete;
    SplatFolder& operator=(const SplatFolder&) = delete;
    ~SplatFolder();

    /// Returns its path.
    std::filesystem::path write(const std::string& name, const std::string& contents) const;
    SplatFile load(const std::string& name, const std::string& contents) const;
    /// The message with which it is refused, or "loaded".
    [[nodiscard]] std::string refusal(const std::string& name, const std::string& contents) const;

    std::filesystem::path path;
};

std::string contents_of(const std::filesystem::path& path);

/// With the first `old` replaced. Throws if there is none.
std::string replaced(std::string text, const std::string& old, const std::string& with);

template <class T>
std::string packed(const std::vector<T>& values) {
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

std::string gzipped(const std::string& bytes);

/// Two splats of degree 0. Their rows are "1 2 3 0.5 0 -0.5 0 0 -1 -2 2 0 0 0" and one that begins "4 5 6".
std::string text_ply();
/// Two splats of degree 1, before gzip.
std::string spz_version_1();
/// Two splats of degree 1, as files by name.
std::map<std::string, std::string> sog_version_1();

Eigen::Matrix3f covariance_of(const Splats& splats, std::size_t i);
/// The index of the splat whose mean is nearest to `point`.
std::size_t nearest(const Splats& splats, const Eigen::Vector3f& point);

}  // namespace trine::test
