// Finding the files of splats that come as folders.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

namespace trine::splatting {

/// A 4D-GS model's deformation.pth: the path itself, in it, or in its last point_cloud/iteration_N.
std::optional<std::filesystem::path> find_deformation(const std::filesystem::path& path);

struct NumberedFile {
    std::uint64_t number = 0;
    std::filesystem::path path;

    auto operator<=>(const NumberedFile&) const = default;
};

/// A sequence is two or more splat files whose names differ only in their last number, sorted by that number.
std::vector<std::vector<NumberedFile>> find_sequences(const std::filesystem::path& folder);

}  // namespace trine::splatting
