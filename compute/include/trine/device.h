// Choosing where to compute.
#pragma once

#include <optional>
#include <string_view>

#include "trine/error.h"

struct CUstream_st;

namespace trine {

enum class Backend { cuda, vulkan, cpu };

TRINE_API std::string_view name_of(Backend backend);

/// Reads "cuda", "vulkan" or "cpu"; "auto" gives nothing.
TRINE_API std::optional<Backend> parse_backend(std::string_view name);

/// The same type as cudaStream_t.
using CudaStream = CUstream_st*;

/// A backend or index that is named and missing is an InputError, never a fallback.
struct DeviceChoice {
    std::optional<Backend> backend;  ///< by default the fastest that can do the job; never software Vulkan
    std::optional<int> index;        ///< among the backend's devices; under CUDA by default the current one
    int threads = 0;                 ///< for the CPU; 0 means one for each core
    /// Queues all work on this stream, which must outlive it. Null is CUDA's default stream, and suits any backend.
    std::optional<CudaStream> stream;
};

}  // namespace trine
