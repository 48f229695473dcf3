// The exchange of ghost (guard) cells between neighbouring slabs: `width` planes on each side of a border. They are
// packed on the device, and travel through the host.
#pragma once

#include "particles/pic/domain.h"

namespace trine::particles {

/// The three components of a field or of the current.
struct GridVector {
    template <class T>
    GridVector(const Buffer<T>& x, const Buffer<T>& y, const Buffer<T>& z)
        : words{words_of(x), words_of(y), words_of(z)}, size(x.bytes() / sizeof(std::uint32_t)) {}

    template <class T>
    static std::uint32_t* words_of(const Buffer<T>& buffer) {
        return static_cast<std::uint32_t*>(buffer.memory().address());
    }

    std::array<std::uint32_t*, 3> words;  ///< on the device
    std::size_t size;                     ///< of each component, in words
};

class GhostExchange {
public:
    GhostExchange(Queue& queue, const Domain& domain, int width) : queue_(queue), domain_(domain), width_(width) {}

    /// Copies the neighbours' values into this rank's ghost cells.
    void fill(const GridVector& field);
    /// Zeroes the slab and its ghost cells.
    void clear(const GridVector& sums);
    /// Both ranks at a border have deposited on both sides of it. Afterwards each has the total on both sides.
    void add_up(const GridVector& sums);

private:
    enum Band { edge, ghost };                           // the planes just inside the slab's border, or just outside
    using Bands = std::array<std::span<const Band>, 2>;  // for each side, in the order of the planes

    /// Sends the bands `sent`, and applies the kernel's `action` to the bands `received` with the neighbours' messages.
    void exchange(const GridVector& vector, const Bands& sent, int action, const Bands& received);
    void move_bands(int action, const GridVector& vector, const Bands& bands);
    void launch(int action, const GridVector& vector, Range planes, std::size_t first_word);
    [[nodiscard]] Range planes_of(Side side, Band band) const;

    Queue& queue_;
    const Domain& domain_;
    int width_;
    Buffer<std::uint32_t> messages_;  // [side][band][component][word]
    std::vector<std::uint32_t> sent_, received_;
};

}  // namespace trine::particles
