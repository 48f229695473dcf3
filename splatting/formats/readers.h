// One reader for each format. Each throws InputError with the cause alone, and leaves it to `load_splats` to name the
// file, normalise the quaternions, clamp the opacities and drop what is unsound.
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

constexpr const char* sog_meta_name = "meta.json";
constexpr std::string_view spz_signature = "NGSP";
constexpr int highest_stored_degree = 4;

/// Gives `file` room for splats that are stored with `degree`, and a note if that is more than Trine keeps.
void make_room(SplatFile& file, std::size_t count, std::size_t degree);

/// Unless it has that one already.
void add_note(SplatFile& file, const std::string& note);

/// Of harmonics that have `count` numbers beside the first three.
int degree_of_rest(std::size_t count);

InputError broken_promise(std::size_t promised, std::size_t held, std::string_view things = "splats");

constexpr const char* surfel_note = "2DGS surfels are read as flat splats, which only approximates their picture";

}  // namespace trine::splatting
