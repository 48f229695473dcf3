// The tensors that torch.save writes of a state dictionary: a ZIP archive with a pickle, and raw floats.
#pragma once

#include "splatting/formats/pickle.h"
#include "splatting/formats/zip_archive.h"

namespace trine::splatting {

struct Tensor {
    std::vector<std::size_t> shape;
    std::vector<float> values;  ///< with the last index fastest
};

/// Failures are InputErrors that leave naming the file to the caller.
class Checkpoint {
public:
    explicit Checkpoint(const std::filesystem::path& path);

    [[nodiscard]] bool has(const std::string& name) const { return layouts_.contains(name); }
    /// The tensor must have this shape, in which 0 matches any positive size, and its values must be finite.
    Tensor read(const std::string& name, const std::vector<std::size_t>& shape);

private:
    ZipArchive archive_;
    std::string folder_;
    std::map<std::string, TensorLayout> layouts_;
};

}  // namespace trine::splatting
