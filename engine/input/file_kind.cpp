#include "engine/input/file_kind.h"

#include <unistd.h>

#include <cstring>

#include "engine/tokamak/tokamak_files.h"
#include "foundation/text/endings.h"
#include "foundation/text/table_reader.h"
#include "foundation/text/text_file.h"
#include "particles/tokamak/geqdsk.h"
#include "splatting/formats/recognise.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;

FileKind kind_of_toml(const fs::path& file) {
    const toml::table toml = read_toml(file, {});
    const auto has_any = [&](std::initializer_list<const char*> keys) {
        return std::ranges::any_of(keys, [&](const char* key) { return toml.contains(key); });
    };
    if (has_any({"plasma", "grid"})) return FileKind::plasma_deck;
    // [ions] stands in for an [equilibrium] that is missing, so that the error names it.
    if (has_any({"equilibrium", "ions"})) return FileKind::tokamak_deck;
    return has_any({"cost", "planner", "motion", "duration", "period", "deadline"}) ? FileKind::task : FileKind::scene;
}

}  // namespace

FileKind kind_of_folder(const fs::path& folder) {
    const auto is_run = [&](const RunFiles& files) {
        std::error_code ignored;
        return fs::exists(folder / files.manifest, ignored);
    };
    if (is_run(robot_files)) return FileKind::robot_run;
    if (is_run(plasma_files)) return FileKind::plasma_run;
    if (is_run(tokamak_files)) return FileKind::tokamak_run;
    return splatting::is_splat_file(folder) ? FileKind::splats : FileKind::unknown;
}

FileKind kind_of(const fs::path& path) {
    if (access(path.c_str(), R_OK) != 0) throw input_error("cannot open {}: {}", path.string(), std::strerror(errno));
    if (fs::is_directory(path)) return kind_of_folder(path);
    refuse_special_file(path, "a file");
    if (has_ending(path, ".toml")) return kind_of_toml(path);
    if (has_any_ending(path, std::array{".xml", ".mjcf", ".urdf", ".mjb"})) return FileKind::model;
    if (has_any_ending(path, std::array{".h5", ".hdf5"})) return FileKind::hdf5;
    if (splatting::is_splat_file(path)) return FileKind::splats;
    if (tokamak::looks_like_geqdsk(path)) return FileKind::equilibrium;
    return looks_like_xml(path) ? FileKind::model : FileKind::unknown;
}

}  // namespace trine::engine
