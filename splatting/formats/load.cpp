// Chooses a reader, and brings what it read to the invariants of Splats.
#include "foundation/text/text_file.h"
#include "splatting/arrays.h"
#include "splatting/formats/compression.h"
#include "splatting/formats/encodings.h"
#include "splatting/formats/readers.h"
#include "splatting/formats/recognise.h"

namespace trine::splatting {
namespace {

namespace fs = std::filesystem;

InputError not_splats(const InputFile& file) {
    constexpr std::size_t shown = 16;
    if (file.size() == 0) return input_error("the file is empty");
    const Bytes opening = file.read(0, std::min(file.size(), shown));
    if (is_wide_text(as_text(opening))) return input_error("the text is UTF-16 or UTF-32; save it as UTF-8");
    if (is_gzip(opening)) return input_error("a gzip stream that holds no SPZ; unpack it first");
    return input_error("not a PLY, SPZ, SOG or glTF, and not named .splat or .ksplat; it begins with {}",
                       excerpt(as_text(opening)));
}

SplatFile read_file(const InputFile& file, const LoadOptions& options) {
    const FileKind kind = recognise(file);
    if (options.level && kind != FileKind::streamed_sog)
        throw input_error("a level of detail applies only to a streamed SOG, which has a {}", streamed_sog_name);
    switch (kind) {
        case FileKind::ply: return read_ply(file);
        case FileKind::dot_splat: return read_dot_splat(file);
        case FileKind::ksplat: return read_ksplat(file);
        case FileKind::spz: return read_spz(file.read_all());
        case FileKind::sog_zip: return read_sog_zip(file);
        case FileKind::sog_meta: return read_sog_meta(file);
        case FileKind::streamed_sog: return read_streamed_sog(file, options.level);
        case FileKind::gltf: return read_gltf(file);
        case FileKind::unknown: break;
    }
    throw not_splats(file);
}

SplatFile read_file_or_folder(const fs::path& path, const LoadOptions& options) {
    if (const GeneratorKind kind = recognise_generator(path); kind != GeneratorKind::none) {
        constexpr std::array names{"", "a 4D-GS model", "Spacetime Gaussians", "6DGS Gaussians", "numbered frames"};
        throw input_error("holds {}, where still splats are needed. load_generator reads it{}", names[int(kind)],
                          kind == GeneratorKind::directional ? "" : ", and trine convert --time makes a still of it");
    }
    std::error_code ignored;
    if (!fs::is_directory(path, ignored)) return read_file(InputFile(path), options);
    if (!is_splat_file(path)) {
        throw input_error(
            "a folder of splats must be a SOG, a 4D-GS model or numbered frames, and this has no {}, no "
            "deformation.pth and no such files",
            sog_meta_name);
    }
    return read_file(InputFile(sog_in(path)), options);
}

/// Gives a splat positive scales, a unit quaternion and an opacity from 0 to 1. Returns false if it is invalid.
bool normalise_splat(Splats& splats, std::size_t i) {
    if (!is_valid(splats, i)) return false;
    splats.scales[i] = splats.scales[i].cwiseAbs();
    splats.rotations[i] = unit(splats.rotations[i]);
    splats.opacities[i] = std::clamp(splats.opacities[i], 0.0f, 1.0f);
    return true;
}

}  // namespace
}  // namespace trine::splatting

trine::SplatFile trine::load_splats(const std::filesystem::path& path, const LoadOptions& options) {
    try {
        SplatFile file = splatting::read_file_or_folder(path, options);
        file.dropped =
            splatting::keep_if(file.splats, [&](std::size_t i) { return splatting::normalise_splat(file.splats, i); });
        return file;
    } catch (const InputError& error) {
        throw input_error("{}: {}", path.string(), error.what());
    }
}
