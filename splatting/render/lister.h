// All of a frame but the blend, with the memory for it, which grows as frames show the need.
#pragma once

#include "splatting/render/bin_lists.h"

namespace trine::splatting {

/// 2 GiB of them. A frame that needs more is still right, but slower.
inline constexpr std::size_t default_most_pairs = std::size_t{1} << 27;

class Lister {
public:
    /// For frames of up to so many chunks, in all their views. The queue must outlive it.
    Lister(Queue& queue, int most_chunks, std::size_t most_pairs);

    /// It allocates and waits only for a frame with more bins than any before, or after `learn` has found too little
    /// room.
    kernel::Listing list(std::span<const ShownSplats> sets, const Views& views, const RenderOptions& options);
    /// Waits, and finds how much room the frames so far have needed.
    void learn();

    [[nodiscard]] int most_chunks() const { return int(order_.boxes().size() / kernel::CHUNK); }
    [[nodiscard]] std::uint64_t pairs_needed() const { return pairs_needed_; }
    [[nodiscard]] std::size_t pair_capacity() const { return lists_.capacity(); }

private:
    void reserve_pairs(int bins);

    Queue& queue_;
    std::size_t most_pairs_;
    DepthOrder order_;
    BinLists lists_;
    std::uint64_t pairs_needed_ = 0;
    int most_bins_ = 0;  // of any frame so far
};

}  // namespace trine::splatting
