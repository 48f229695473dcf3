// Telling splat files from others, and from each other.
#pragma once

#include <filesystem>
#include <string_view>

namespace trine::splatting {

class InputFile;

enum class FileKind { unknown, ply, dot_splat, ksplat, spz, sog_zip, sog_meta, streamed_sog, gltf };

/// By its signature, or else, for the formats that have none, by its name.
FileKind recognise(const InputFile& file);

enum class GeneratorKind { none, hexplane, spacetime, directional, sequence };

/// Takes a file or a folder. Gives `none` for one that cannot be read.
GeneratorKind recognise_generator(const std::filesystem::path& path);
inline bool holds_generator(const std::filesystem::path& path) {
    return recognise_generator(path) != GeneratorKind::none;
}

/// Whether `load_splats` or `load_generator` is the one to read this file or folder, or to say what is wrong with it.
bool is_splat_file(const std::filesystem::path& path);

/// The meta.json or lod-meta.json of a SOG in that folder, or an empty path.
std::filesystem::path sog_in(const std::filesystem::path& folder);

bool has_splat_ending(const std::filesystem::path& path);

}  // namespace trine::splatting
