#include "splatting/formats/model_folders.h"

#include <algorithm>
#include <charconv>
#include <functional>
#include <map>

#include "foundation/text/endings.h"
#include "splatting/formats/recognise.h"

namespace trine::splatting {
namespace {

namespace fs = std::filesystem;

constexpr const char* deformation_name = "deformation.pth";

/// Grouped by name, with a slash in place of the number. Hidden files, such as macOS's ._ files, are left out.
std::map<std::string, std::vector<NumberedFile>> numbered_files(const fs::path& folder) {
    constexpr const char* digits = "0123456789";
    std::map<std::string, std::vector<NumberedFile>> groups;
    std::error_code ignored;
    for (const fs::path& path : fs::directory_iterator(folder, ignored)) {
        const std::string name = path.filename();
        const std::size_t last = name.find_last_of(digits), first = name.find_last_not_of(digits, last) + 1;
        if (last == name.npos || name.starts_with('.')) continue;
        NumberedFile file{.path = path};
        std::from_chars(&name[first], &name[last + 1], file.number);
        groups[name.substr(0, first) + '/' + name.substr(last + 1)].push_back(file);
    }
    for (auto& [name, files] : groups) std::ranges::sort(files);
    return groups;
}

}  // namespace

std::optional<fs::path> find_deformation(const fs::path& path) {
    if (has_ending(path, ".pth")) return path;
    std::vector<fs::path> places{path};
    const std::vector<NumberedFile> iterations = numbered_files(path / "point_cloud")["iteration_/"];
    std::transform(iterations.rbegin(), iterations.rend(), back_inserter(places), std::mem_fn(&NumberedFile::path));
    for (const fs::path& place : places) {
        if (std::error_code ignored; fs::exists(place / deformation_name, ignored)) return place / deformation_name;
    }
    return std::nullopt;
}

std::vector<std::vector<NumberedFile>> find_sequences(const fs::path& folder) {
    std::vector<std::vector<NumberedFile>> sequences;
    for (auto& [name, files] : numbered_files(folder)) {
        if (files.size() > 1 && has_splat_ending(files.front().path)) sequences.push_back(std::move(files));
    }
    return sequences;
}

}  // namespace trine::splatting
