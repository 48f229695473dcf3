// A stable radix sort that never involves the host.
#pragma once

#include <array>

#include "compute/queue.h"

namespace trine {

/// Unsigned keys, each with a value unless `values` is empty.
struct SortItems {
    Buffer<std::uint32_t> keys, values;
};

/// The bits [first, end) of a key, counted from the lowest. A sort takes one pass for every eight.
struct BitRange {
    int first = 0, end = 32;
};

struct SortOptions {
    std::size_t capacity = 0;
    bool values = true;
    int max_polls = 4096;  ///< of an earlier tile's status, before a team counts that tile's keys itself
};

/// Holds the working memory for sorts of up to `capacity` items, on one queue at a time.
class RadixSort {
public:
    static constexpr std::size_t max_items = std::size_t{1} << 30;  ///< Vulkan addresses 4 GiB of a buffer

    RadixSort(Device& device, SortOptions options);

    /// Sorts the first `count[0]` items, or `capacity` if that is less. It neither allocates nor waits, so it may be
    /// recorded. Passes alternate between `items` and a spare set: use the one that is returned.
    [[nodiscard]] const SortItems& operator()(Queue& queue, SortItems& items, const Buffer<int>& count,
                                              BitRange bits = {});

private:
    SortOptions options_;
    int tiles_;
    SortItems spare_;
    Buffer<int> totals_;
    std::array<Buffer<int>, 2> statuses_;
};

}  // namespace trine
