// One reader for each format. Each throws InputError with the cause alone, and leaves it to `load_splats` to name the
// file, normalise the quaternions, clamp the opacities and drop invalid splats.
#pragma once

#include "splatting/formats/input_file.h"
#include "trine/splat_files.h"

namespace trine::splatting {

SplatFile read_ply(const InputFile& file);
SplatFile read_dot_splat(const InputFile& file);
SplatFile read_ksplat(const InputFile& file);
SplatFile read_spz(ByteView bytes);
SplatFile read_gltf(const InputFile& file);
SplatFile read_sog_zip(const InputFile& file);
SplatFile read_sog_meta(const InputFile& file);
SplatFile read_streamed_sog(const InputFile& file, std::optional<int> level);

constexpr const char *sog_meta_name = "meta.json", *streamed_sog_name = "lod-meta.json";
constexpr std::string_view spz_signature = "NGSP";
constexpr int highest_stored_degree = 4;

/// Allocates `file`'s splats. Adds a note if `degree`, as stored, is more than Trine keeps.
void make_room(SplatFile& file, std::size_t count, std::size_t degree);

/// Adds the note, unless the file has it already.
void add_note(SplatFile& file, const std::string& note);

/// The SH degree of a splat with `count` f_rest values.
int degree_of_rest(std::size_t count);

InputError truncation_error(std::size_t promised, std::size_t held, std::string_view things = "splats");

constexpr const char* surfel_note = "2DGS surfels are read as flat splats, which only approximates their picture";

}  // namespace trine::splatting
