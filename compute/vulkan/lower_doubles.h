// Lets a kernel that has a few doubles run on a device that has none.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace trine::vulkan {

/// Whether the SPIR-V module has the functions of dialect/soft_doubles.h.
bool has_soft_doubles(std::span<const std::uint32_t> spirv);

/// Such a module, with 64-bit integers in place of its doubles, and calls to those functions in place of its arithmetic
/// on them. Throws Error if it has an operation on doubles for which there is no function.
std::vector<std::uint32_t> lower_doubles(std::span<const std::uint32_t> spirv);

}  // namespace trine::vulkan
