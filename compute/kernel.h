// A compiled kernel, as the host sees it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace trine {

/// One kernel's code for every backend in this build. CMake's trine_kernel makes it.
struct KernelImage {
    int lanes = 0;  ///< in a team on a GPU; if 0, see `warps`
    int warps = 1;
    int max_teams_per_block = 1;  ///< teams of one block stay in step, and so share the instruction cache
    void (*cpu)(const void* arguments, int team, float* scratch) = nullptr;
    const void* (*cuda)() = nullptr;
    const void* (*cuda_halves)() = nullptr;  ///< with teams of half a warp, if it was built so too
    std::span<const std::uint32_t> spirv;

    [[nodiscard]] int team_size(int warp) const { return lanes > 0 ? lanes : warps * warp; }

    /// The most teams whose scratch fits in one block.
    [[nodiscard]] int teams_per_block(std::size_t scratch_bytes, std::size_t shared_bytes) const {
        constexpr int schedulers = 4;  // warp schedulers in a multiprocessor, which a block should load evenly
        int size = max_teams_per_block;
        while (size > 1 && size * scratch_bytes > shared_bytes) size -= size > schedulers ? schedulers : 1;
        return size;
    }
};

/// A kernel together with the type of its arguments.
template <class Arguments>
struct Kernel {
    const KernelImage* image;
};

inline constexpr std::size_t small_argument_bytes = 128;  ///< what Vulkan guarantees in push constants
inline constexpr std::size_t large_argument_bytes = 4096;

}  // namespace trine

/// Declares `trine::kernel::name`, built by trine_kernel. Use it at global scope.
#define TRINE_DECLARE_KERNEL(name, Arguments)               \
    namespace trine::kernel {                               \
    extern const KernelImage name##_image;                  \
    inline constexpr Kernel<Arguments> name{&name##_image}; \
    }
