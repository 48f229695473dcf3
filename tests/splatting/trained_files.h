// Files as the trainers of moving splats write them, with made-up numbers. Benchmarks use them too.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "splatting/formats/checkpoint.h"
#include "trine/splats.h"

namespace trine::test {

using Columns = std::map<std::string, std::vector<float>>;
using Tensors = std::map<std::string, splatting::Tensor>;

/// Of contents by name, which are stored as they are.
std::string zip_of(const std::map<std::string, std::string>& files);

/// Logarithms and logits, with quaternions of several lengths.
Columns raw_columns(const Splats& splats);
std::string ply_of(const Columns& columns, const std::string& comment = "");

/// With `transposed`, tensors are stored with their first index fastest.
std::string pickle_of(const Tensors& tensors, bool transposed = false);
std::string checkpoint_of(const Tensors& tensors, const std::string& pickle, bool transposed = false);

/// By default, that of the D-NeRF scenes.
struct NetworkShape {
    std::array<std::size_t, 4> cells{64, 64, 64, 25};
    std::size_t levels = 2, features = 32, width = 64;
    int depth = 1;
};

/// Its box is from -1.1 to 0.9. Its outputs are about `reach`.
Tensors random_network(const NetworkShape& shape, float reach);

void write_model(const std::filesystem::path& folder, const std::string& checkpoint, const Columns& cloud,
                 const std::string& settings = "Namespace()");

}  // namespace trine::test
