#include "engine/kind/kind.h"

#include <unistd.h>
#include "engine/kind/align_request.h"

#include <algorithm>
#include <cstring>

#include "engine/output/stored_run.h"
#include "engine/pictures/picture_settings.h"
#include "foundation/text/endings.h"
#include "foundation/text/table_reader.h"
#include "foundation/text/text_file.h"

namespace trine::engine {

namespace fs = std::filesystem;

namespace {

bool sets_length(const std::string& line) {
    const toml::table values = parse_override(line);
    return values.at_path("time.steps") || values.at_path("time.end");
}

}  // namespace

InputPath::InputPath(fs::path given) : path(std::move(given)) {
    if (access(path.c_str(), R_OK) != 0) throw input_error("cannot open {}: {}", path.string(), std::strerror(errno));
    is_folder = fs::is_directory(path);
    if (is_folder) return;
    refuse_special_file(path, "a file");
    if (has_ending(path, ".toml")) toml = read_toml(path, {});
}

bool InputPath::has_any_key(std::initializer_list<const char*> keys) const {
    return toml && std::ranges::any_of(keys, [&](const char* key) { return toml->contains(key); });
}

fs::path RunRequest::deck() const { return original ? original->checked_copy(deck_file) : file; }

std::vector<std::string> RunRequest::deck_overrides(std::string_view seed_key) const {
    std::vector<std::string> overrides = assignments;
    if (steps) overrides.push_back(fmt::format("time.steps={}", *steps));
    if (time) overrides.push_back(fmt::format("time.end={}", *time));
    if (every) overrides.push_back(fmt::format("output.every={}", *every));
    if (seed) overrides.push_back(fmt::format("{}={}", seed_key, *seed));
    if (!earlier) return overrides;

    std::vector<std::string> all = earlier->overrides();
    const bool has_length = std::ranges::any_of(overrides, sets_length);
    std::erase_if(all, [&](const std::string& line) {
        return std::ranges::count(overrides, line) > 0 || (has_length && sets_length(line));
    });
    all.insert(all.end(), overrides.begin(), overrides.end());
    return all;
}

Json Kind::describe_run(const fs::path& folder) const { throw input_error("{} cannot be described", folder.string()); }

void Kind::run(const RunRequest& request, Ranks& /*ranks*/, Console& /*console*/) const {
    throw input_error("{} cannot be run", request.file.string());
}

void Kind::export_run(const fs::path& folder, const fs::path& /*file*/, Console& /*console*/) const {
    throw input_error("{} cannot be exported", folder.string());
}

void Kind::align(const AlignRequest& request, Console& /*console*/) const {
    throw input_error("{} cannot be aligned", request.capture.string());
}

void Kind::render(const PictureSettings& settings, const Arguments& /*arguments*/, Console& /*console*/) const {
    throw input_error("{} cannot be drawn", settings.subjects.front().string());
}

}  // namespace trine::engine
