// One reader for each kind of dynamic splats. Each throws InputError, to which `load_generator` adds the path.
#pragma once

#include "splatting/formats/model_folders.h"
#include "splatting/formats/ply.h"
#include "trine/splat_files.h"

namespace trine::splatting {

GeneratorFile read_hexplane(const std::filesystem::path& checkpoint);
GeneratorFile read_spacetime(const InputFile& input);
GeneratorFile read_directional(const InputFile& input);
GeneratorFile read_sequence(const std::vector<NumberedFile>& frames);

/// Some properties of a PLY's vertices, as they are stored.
struct VertexTable {
    [[nodiscard]] std::size_t size() const { return values.size() / width; }
    [[nodiscard]] const float* row(std::size_t i) const { return &values[i * width]; }

    std::size_t width = 0;
    std::vector<float> values;
    /// A splat for each row, with its spherical harmonics, and with no size or opacity.
    Splats colours;
};

/// Also sets `file`'s count and degree. The first name must be x, which becomes NaN if any value of the splat is NaN.
VertexTable read_vertices(PlyRows& rows, std::vector<std::string> names, GeneratorFile& file);

/// Runs `work`, and puts the file's name before the message of any InputError.
auto with_file_name(const std::filesystem::path& path, const auto& work) {
    try {
        return work();
    } catch (const InputError& error) {
        throw input_error("{}: {}", path.filename().string(), error.what());
    }
}

}  // namespace trine::splatting
