#include "engine/pictures/names.h"

#include <algorithm>
#include <map>
#include <set>

#include "foundation/error.h"
#include "foundation/text/endings.h"

namespace trine::engine {
namespace {

constexpr std::size_t longest_part = 200;  // bytes; a file system allows 255, and the temporary name is longer
constexpr std::array image_endings = {".png", ".jpg",  ".jpeg", ".tif",  ".tiff",
                                      ".bmp", ".webp", ".exr",  ".heic", ".ppm"};

std::filesystem::path without_image_ending(std::filesystem::path name) {
    return has_any_ending(name, image_endings) ? name.replace_extension() : name;
}

std::string confined(std::string name) {
    std::ranges::replace(name, '\\', '/');
    std::ranges::replace_if(
        name, [](unsigned char letter) { return std::iscntrl(letter); }, '_');
    std::string path;
    for (const std::string part : without_image_ending(name).relative_path()) {
        if (part.empty() || part == "." || part == "..") continue;
        if (part.size() > longest_part) {
            throw input_error("camera '{:.40}...': a file's name can have {} bytes", part, longest_part);
        }
        if (path.ends_with(png_ending) || path.ends_with(depth_ending))
            path += '_';  // or this folder could clash with a picture
        path += path.empty() ? part : '/' + part;
    }
    return path;
}

}  // namespace

std::vector<std::string> picture_names(std::span<const Camera> cameras) {
    std::vector<std::string> names;
    for (const Camera& camera : cameras) {
        const std::string name = confined(camera.name);
        names.push_back(name.empty() ? fmt::format("{:04}", names.size()) : name);
    }

    std::set<std::string> taken(names.begin(), names.end());
    std::map<std::string, int> uses;
    for (std::string& name : names) {
        int& number = uses[name];
        if (++number == 1) continue;
        while (!taken.insert(fmt::format("{}_{}", name, number)).second) ++number;
        name += fmt::format("_{}", number);
    }
    return names;
}

}  // namespace trine::engine
