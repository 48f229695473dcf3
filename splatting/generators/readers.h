// One reader for each kind of splats that change. Each throws InputError, and leaves naming the path that it was given
// to `load_generator`.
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
    /// As many, with their harmonics, and otherwise unseen.
    Splats colours;
};

/// It tells `file` their number and degree. The first name is x, which is made a NaN if any value of the splat is.
VertexTable read_vertices(PlyRows& rows, std::vector<std::string> names, GeneratorFile& file);

/// Adds the name of a file in a folder to what `work` throws.
auto blaming(const std::filesystem::path& path, const auto& work) {
    try {
        return work();
    } catch (const InputError& error) {
        throw input_error("{}: {}", path.filename().string(), error.what());
    }
}

}  // namespace trine::splatting
