#include "splatting/arrays.h"
#include "splatting/formats/readers.h"
#include "splatting/formats/recognise.h"

namespace trine {
namespace splatting {
namespace {

namespace fs = std::filesystem;

SplatFile read_any(const fs::path& path) {
    const InputFile file(fs::is_directory(path) ? path / sog_meta_name : path);
    const Bytes start = file.read(0, std::min<std::size_t>(file.size(), 64));
    refuse_lfs_pointer(start);
    if (as_text(start).starts_with("ply")) return read_ply(file);
    if (as_text(start).starts_with("PK")) return read_sog_zip(file);
    if (file.path().extension() == ".json") return read_sog_meta(file);
    throw input_error("not a PLY or a SOG");
}

/// Brings a splat to what Splats promises, if it can be.
bool settle(Splats& splats, std::size_t i) {
    if (!is_sound(splats, i)) return false;
    splats.scales[i] = splats.scales[i].cwiseAbs();
    splats.rotations[i] =
        splats.rotations[i].cast<double>().normalized().cast<float>();  // a float's square may overflow
    splats.opacities[i] = std::clamp(splats.opacities[i], 0.0f, 1.0f);
    return true;
}

}  // namespace

bool is_splat_file(const fs::path& path) {
    return fs::exists(path / sog_meta_name) || path.filename() == sog_meta_name || path.extension() == ".ply" ||
           path.extension() == ".sog";
}

}  // namespace splatting

SplatFile load_splats(const std::filesystem::path& path) {
    try {
        SplatFile file = splatting::read_any(path);
        file.dropped +=
            splatting::keep_if(file.splats, [&](std::size_t i) { return splatting::settle(file.splats, i); });
        return file;
    } catch (const InputError& error) {
        throw input_error("{}: {}", path.string(), error.what());
    }
}

}  // namespace trine
