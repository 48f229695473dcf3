#include "engine/playback/dependencies.h"

#include "engine/kind/registry.h"
#include "engine/output/portable_path.h"
#include "foundation/error.h"
#include "foundation/text/endings.h"
#include "foundation/text/text_file.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_files = 2000, longest_name = 1024;
constexpr TextFormat watched_format{.name = "a watched file", .max_mebibytes = 16};

bool is_text(const fs::path& file) { return has_any_ending(file, std::array{".xml", ".mjcf", ".urdf", ".toml"}); }

/// Empty if the file cannot be read. Its loader reports that error.
std::string text_of(const fs::path& file) {
    try {
        return is_text(file) ? read_text_file(file, watched_format) : "";
    } catch (const InputError&) {
        return "";
    }
}

/// Every key="value" pair, in XML or TOML.
std::vector<std::pair<std::string, std::string>> quoted_in(const fs::path& file) {
    const std::string text = text_of(file);
    std::vector<std::pair<std::string, std::string>> found;
    for (std::size_t equals = text.find('=', 1); equals != std::string::npos; equals = text.find('=', equals + 1)) {
        const std::size_t open = text.find_first_not_of(" \t", equals + 1),
                          last = text.find_last_not_of(" \t", equals - 1);
        if (open == std::string::npos || last == std::string::npos || (text[open] != '"' && text[open] != '\''))
            continue;
        const std::size_t size = std::string_view(text).substr(open + 1, longest_name).find(text[open]);
        const std::size_t first = text.find_last_of(" \t\n<", last) + 1;
        if (size != std::string::npos)
            found.emplace_back(text.substr(first, last + 1 - first), text.substr(open + 1, size));
    }
    return found;
}

/// `folders` are where MuJoCo may look for assets.
void add_with_dependencies(const fs::path& file, std::vector<fs::path>& folders, FileTimes& file_times) {
    if (file_times.size() >= most_files || !file_times.try_emplace(absolute_path(file)).second) return;
    folders.push_back(file.parent_path());
    for (const auto& [key, value] : quoted_in(file)) {
        if (key.ends_with("dir")) folders.push_back(file.parent_path() / value);
        if (!key.starts_with("file") && key != "model" && key != "motion") continue;
        std::error_code ignored;
        const auto folder = std::ranges::find_if(
            folders, [&, &name = value](const fs::path& in) { return fs::is_regular_file(in / name, ignored); });
        add_with_dependencies((folder != folders.end() ? *folder : file.parent_path()) / value, folders, file_times);
    }
    if (!is_text(file)) folders.pop_back();
}

}  // namespace

FileTimes file_times_with_dependencies(const std::vector<fs::path>& files) {
    FileTimes file_times;
    for (const fs::path& file : files) {
        std::error_code ignored;
        std::vector<fs::path> folders;
        if (!fs::is_directory(file, ignored)) {
            add_with_dependencies(file, folders, file_times);
            continue;
        }
        for (const Kind* kind : kinds()) {
            if (const RunFormat* format = kind->run_format()) file_times.try_emplace(file / format->manifest);
            for (const FileType* type : kind->file_types()) {
                if (type->index_file != nullptr) file_times.try_emplace(file / type->index_file);
            }
        }
    }
    return refresh_file_times(std::move(file_times));
}

FileTimes refresh_file_times(FileTimes file_times) {
    for (auto& [file, write_provenance] : file_times) {
        std::error_code ignored;
        write_provenance = {fs::last_write_time(file, ignored), fs::file_size(file, ignored)};
    }
    return file_times;
}

}  // namespace trine::engine
