// Prefix sums that never involve the host.
#pragma once

#include "compute/kernels/scan.h"
#include "compute/queue.h"

namespace trine {

/// Holds the working memory for scans, on one queue at a time.
class Scan {
public:
    static constexpr std::size_t max_values = std::size_t{1} << 30;  ///< Vulkan addresses 4 GiB of a buffer

    explicit Scan(Device& device);

    /// Replaces each of the first `count` values by the sum of those before it, modulo 2^32. It neither allocates nor
    /// waits, so it may be recorded.
    void operator()(Queue& queue, Buffer<std::uint32_t>& values, int count);

    /// One element: the exact sum of the last scan's values. Its high word shows whether their prefixes wrapped.
    [[nodiscard]] const Buffer<kernel::WideSum>& total() const { return total_; }

private:
    Buffer<kernel::WideSum> segment_sums_, total_;
};

}  // namespace trine
