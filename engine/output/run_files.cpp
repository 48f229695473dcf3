#include "engine/output/run_files.h"

#include <fcntl.h>

#include <cstring>
#include <fstream>

#include "engine/output/tokamak_files.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;

fs::path inner_folder(const fs::path& run) { return (run / plasma_files.manifest).parent_path(); }

const RunFiles* kind_of(const fs::path& folder) {
    for (const RunFiles* kind : {&robot_files, &plasma_files, &tokamak_files}) {
        if (fs::exists(folder / kind->manifest)) return kind;
    }
    return nullptr;
}

/// Whether it is no more than a run that died before its manifest could have left.
bool is_leftover(const fs::path& path) {
    if (!fs::is_directory(path)) return is_unpublished(path);
    return path == inner_folder(path.parent_path()) && std::all_of(fs::directory_iterator(path), {}, is_unpublished);
}

void remove_matching(const fs::path& folder, bool (*matches)(const fs::path&)) {
    std::vector<fs::path> files;
    std::copy_if(fs::directory_iterator(folder), {}, std::back_inserter(files), matches);
    for (const fs::path& file : files) fs::remove(file);
}

void remove_backwards(const fs::path& folder, const NumberedFiles& files) {
    const std::vector<std::uint64_t> numbers = files.numbers_in(folder);
    std::for_each(numbers.rbegin(), numbers.rend(), [&](auto number) { fs::remove(folder / files.name(number)); });
}

/// All but the manifest, and from the end backwards, so that a crash on the way leaves a shorter run.
void remove_data(const fs::path& folder, const RunFiles& kind) {
    fs::remove(folder / kind.summary);
    if (&kind == &robot_files) return remove_backwards(folder, frames_files);
    remove_matching(inner_folder(folder), is_unpublished);
    if (&kind == &tokamak_files) return remove_matching(folder, is_tokamak_data);
    remove_backwards(folder, history_files);
    remove_backwards(folder, snapshot_files);
}

void remove_manifest(const fs::path& folder, const RunFiles& kind) {
    if (&kind != &robot_files) fs::remove(folder / deck_file);
    if (&kind == &tokamak_files) fs::remove(folder / equilibrium_copy);
    fs::remove(folder / kind.manifest);
    if (&kind != &robot_files && fs::is_empty(inner_folder(folder))) fs::remove(inner_folder(folder));
}

fs::path made(const fs::path& folder) {
    std::error_code failure;
    fs::create_directories(folder, failure);
    if (failure) throw input_error("cannot make the folder {}: {}", folder.string(), failure.message());
    return folder;
}

}  // namespace

fs::path NumberedFiles::name(std::uint64_t number) const { return fmt::format("{}{:0{}}.h5", prefix, number, digits); }

std::optional<std::uint64_t> NumberedFiles::number_of(const fs::path& file) const {
    const std::string text = file.filename();
    const std::uint64_t number = std::strtoull(text.c_str() + (text.find('_') + 1), nullptr, 10);
    return text == name(number).filename() ? std::optional(number) : std::nullopt;
}

std::vector<std::uint64_t> NumberedFiles::numbers_in(const fs::path& run) const {
    std::vector<std::uint64_t> numbers;
    for (const fs::path& file : fs::directory_iterator((run / prefix).parent_path())) {
        if (const auto number = number_of(file)) numbers.push_back(*number);
    }
    std::ranges::sort(numbers);
    return numbers;
}

std::string to_text(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

Json read_json(const fs::path& file) {
    std::ifstream stream(file);
    if (!stream) throw make_error("{}", std::strerror(errno));
    return Json::parse(stream);
}

Json read_manifest(const fs::path& folder, const RunFiles& kind) {
    const fs::path file = folder / kind.manifest;
    if (!fs::exists(folder)) throw input_error("there is no run at {}", folder.string());
    if (!fs::exists(file)) {
        throw input_error("{} is not a run, which is a folder with a {}, a {} or a {}", folder.string(),
                          robot_files.manifest, plasma_files.manifest, tokamak_files.manifest);
    }
    return reading(file, [&] {
        Json json = read_json(file);
        if (json.value("format", "") != kind.format) throw make_error("it does not describe a Trine run");
        if (const int version = json.at("format_version"); version > kind.version) {
            throw make_error("it has format version {}, and this Trine reads up to {}; use a newer Trine", version,
                             kind.version);
        }
        return json;
    });
}

void check_run_target(const fs::path& folder, bool overwrite) {
    if (!fs::exists(folder)) return;
    if (!fs::is_directory(folder))
        throw input_error("{} is a file; a run needs a new or empty folder", folder.string());
    if (std::all_of(fs::directory_iterator(folder), {}, is_leftover)) return;
    const RunFiles* earlier = kind_of(folder);
    if (!earlier) throw input_error("{} has other files in it; a run needs a new or empty folder", folder.string());
    if (!overwrite)
        throw input_error("{} holds an earlier run; choose another folder, or pass --overwrite", folder.string());
    read_manifest(folder, *earlier);
}

RunClaim::RunClaim(const fs::path& folder, const RunFiles& kind, const Json& manifest, bool overwrite)
    : lock_(made(folder), O_RDONLY) {
    if (!lock_.try_lock()) throw input_error("another process is writing {}", folder.string());
    check_run_target(folder, overwrite);
    const RunFiles* earlier = kind_of(folder);
    made((folder / kind.manifest).parent_path());

    if (earlier) remove_data(folder, *earlier);
    remove_matching(folder, is_unpublished);
    publish_text(folder / kind.manifest, to_text(manifest));
    if (earlier && earlier != &kind) remove_manifest(folder, *earlier);
}

}  // namespace trine::engine
