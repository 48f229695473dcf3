#include "apps/viewer/content.h"

#include "foundation/error.h"
#include "engine/input/file_kind.h"
#include "splatting/formats/recognise.h"

namespace trine::viewer {

namespace fs = std::filesystem;
using engine::FileKind;

bool Settings::is_like(const Json& given, const Json& own) {
    if (!own.is_array()) return given.type() == own.type() || (given.is_number() && own.is_number());
    const Json element = own.empty() ? Json("") : own.front();  // the lists that may be empty are of names
    return given.is_array() && std::ranges::all_of(given, [&](const Json& one) { return is_like(one, element); });
}

void Settings::numbers(const std::string& key, std::span<float> values) {
    std::vector<float> listed(values.begin(), values.end());
    (*this)(key, listed);
    const bool are_finite = std::ranges::all_of(listed, [](float value) { return std::isfinite(value); });
    if (listed.size() == values.size() && are_finite) std::ranges::copy(listed, values.begin());
}

void Settings::one_of(const std::string& key, std::string& value, std::span<const std::string> names) {
    std::string given = value;
    (*this)(key, given);
    if (std::ranges::count(names, given) > 0) value = given;
}

void Settings::one_of(const std::string& key, int& index, std::span<const std::string> names) {
    std::string name = names[index];
    one_of(key, name, names);
    index = int(std::ranges::find(names, name) - names.begin());
}

bool is_document(const fs::path& folder) { return engine::kind_of_folder(folder) != FileKind::unknown; }

bool has_frames(const fs::path& folder) {
    return splatting::recognise_generator(folder) == splatting::GeneratorKind::sequence;
}

bool holds_cameras(const fs::path& path) {
    std::error_code ignored;
    if (fs::is_directory(path, ignored)) return !is_document(path);
    const bool is_colmap = path.extension() == ".bin" || path.extension() == ".txt";
    return is_colmap || (path.extension() == ".json" && path.filename() != "meta.json");
}

std::unique_ptr<Content> open_content(const Opening& opening) {
    const Request& request = opening.request;
    const fs::path& file = request.files.front();
    const FileKind kind = engine::kind_of(file);
    if (kind == FileKind::hdf5)
        throw input_error("{} is a part of a run, or an export; open the run's folder", file.string());

    const bool is_plasma = kind == FileKind::plasma_deck || kind == FileKind::plasma_run;
    const bool is_robots = describes_robots(kind) || kind == FileKind::robot_run;
    const bool is_tokamak =
        kind == FileKind::tokamak_deck || kind == FileKind::tokamak_run || kind == FileKind::equilibrium;
    const bool is_splats = !is_plasma && !is_robots && !is_tokamak,
               is_simulated = !is_splats && !fs::is_directory(file);
    const auto refuse = [&](bool wrong, const char* option) {
        if (wrong) throw input_error("{} does not apply to {}", option, file.string());
    };
    refuse(request.files.size() > (kind == FileKind::robot_run ? 2 : 1) && !is_splats, "a second file");
    refuse(!request.cameras.empty() && !is_splats, "--cameras");
    refuse(!request.assignments.empty() && !is_simulated, "--set");
    refuse(!request.controls.empty() && !(is_robots && is_simulated), "--controls");
    refuse(!request.keyframe.empty() && !(is_robots && is_simulated), "--keyframe");
    refuse(request.worlds && !is_robots, "--worlds");
    return (is_plasma ? open_plasma : is_tokamak ? open_tokamak : is_robots ? open_robots : open_splats)(opening);
}

}  // namespace trine::viewer
