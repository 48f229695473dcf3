// NVIDIA's radix sort, as a peer.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace trine::bench {

/// Device addresses: the input, and a spare of the same size.
using SortHalves = std::array<std::uint32_t*, 2>;

/// Sorts on the default stream, waits, and returns which half holds the result. `values` may be null.
/// Without `workspace`, it only sets `workspace_bytes`.
int cub_sort(void* workspace, std::size_t& workspace_bytes, SortHalves keys, SortHalves values, int count);

}  // namespace trine::bench
