#include "splatting/formats/recognise.h"

#include "foundation/text/endings.h"
#include "foundation/text/text_file.h"
#include "splatting/formats/compression.h"
#include "splatting/formats/json.h"
#include "splatting/formats/model_folders.h"
#include "splatting/formats/ply.h"
#include "splatting/formats/readers.h"

namespace trine::splatting {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t opening_size = 4096;  // gzip's own header may hold a name
constexpr std::string_view endings[] = {".ply", ".splat", ".ksplat", ".spz", ".sog", ".glb", ".gltf"};

std::string_view without_byte_order_mark(std::string_view text) {
    constexpr std::string_view mark = "\xEF\xBB\xBF";
    return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

bool opens_an_object(std::string_view text) {
    const std::size_t first = text.find_first_not_of(" \t\r\n");
    return first != text.npos && text[first] == '{';
}

FileKind recognise_json(const InputFile& file) {
    const Json json = parse_json(file.read_all());
    if (json.contains("means")) return FileKind::sog_meta;
    if (json.contains("lodLevels")) return FileKind::streamed_sog;
    return json.contains("asset") && json.contains("meshes") ? FileKind::gltf : FileKind::unknown;
}

}  // namespace

// A .splat begins with any float at all, so only signatures of four bytes or more may overrule its name.
FileKind recognise(const InputFile& file) {
    const Bytes opening = file.read(0, std::min(file.size(), opening_size));
    const std::string_view text = without_byte_order_mark(as_text(opening));
    refuse_lfs_pointer(opening);
    if (text.starts_with("ply\n") || text.starts_with("ply\r") || text.starts_with("ply ")) return FileKind::ply;
    if (text.starts_with("glTF")) return FileKind::gltf;
    if (text.starts_with("PK\3\4")) return FileKind::sog_zip;
    if (text.starts_with(spz_signature) || as_text(gunzip_opening(opening, spz_signature.size())) == spz_signature) {
        return FileKind::spz;
    }
    if (has_ending(file.path(), ".splat")) return FileKind::dot_splat;
    if (has_ending(file.path(), ".ksplat")) return FileKind::ksplat;
    if (is_gzip(opening) && has_ending(file.path(), ".spz")) return FileKind::spz;
    if (opening.empty() || is_wide_text(text)) return FileKind::unknown;
    if (has_ending(file.path(), ".gltf")) return FileKind::gltf;
    if (file.path().filename() == sog_meta_name) return FileKind::sog_meta;
    if (file.path().filename() == streamed_sog_name) return FileKind::streamed_sog;
    return opens_an_object(text) ? recognise_json(file) : FileKind::unknown;
}

GeneratorKind recognise_generator(const fs::path& path) {
    if (find_deformation(path)) return GeneratorKind::hexplane;
    if (!sog_in(path).empty()) return GeneratorKind::none;
    if (!find_sequences(path).empty()) return GeneratorKind::sequence;
    try {
        const InputFile file(path);
        if (recognise(file) != FileKind::ply) return GeneratorKind::none;
        const PlyRows rows(file);
        if (vertices_of(rows).has("trbf_center")) return GeneratorKind::spacetime;
        return vertices_of(rows).has("l_diag_0") ? GeneratorKind::directional : GeneratorKind::none;
    } catch (const InputError&) {
        return GeneratorKind::none;
    }
}

bool is_splat_file(const fs::path& path) {
    std::error_code ignored;
    if (fs::is_directory(path, ignored)) return !sog_in(path).empty() || holds_generator(path);
    if (path.filename() == sog_meta_name || path.filename() == streamed_sog_name || has_splat_ending(path) ||
        find_deformation(path))
        return true;
    try {
        return recognise(InputFile(path)) != FileKind::unknown;
    } catch (const InputError&) {
        return false;
    }
}

fs::path sog_in(const fs::path& folder) {
    for (const char* name : {sog_meta_name, streamed_sog_name}) {
        if (std::error_code ignored; fs::exists(folder / name, ignored)) return folder / name;
    }
    return {};
}

bool has_splat_ending(const fs::path& path) { return has_any_ending(path, endings); }

}  // namespace trine::splatting
