// Chooses the size of a frame's tiles, and so of its bins.
#pragma once

#include "foundation/rounding.h"
#include "splatting/render/bins.h"
#include "trine/camera.h"

namespace trine::splatting {

inline constexpr int max_bins = 1 << kernel::BIN_BITS;  ///< in a frame

struct Tiling {
    bool fine = false;

    [[nodiscard]] int tile_side() const { return fine ? kernel::FINE_TILE : kernel::COARSE_TILE; }
    [[nodiscard]] int bin_side() const { return kernel::BIN_TILES * tile_side(); }
    /// Along one side of the image.
    [[nodiscard]] int bins_in(int pixels) const { return divide_up(pixels, bin_side()); }
    [[nodiscard]] int bins_in(const Camera& lens) const { return bins_in(lens.width) * bins_in(lens.height); }
};

/// Where splats far outnumber pixels, most cover only a pixel or two, and coarse tiles would mostly evaluate misses.
inline Tiling tiling_for(const Camera& lens, std::size_t splats) {
    constexpr double splats_per_pixel = 8;
    constexpr int max_bins_across = 256;  // a packed BinRect has a byte for each bound
    static_assert(Camera::longest_side <= max_bins_across * kernel::BIN_TILES * kernel::COARSE_TILE);
    static_assert(max_bins_across * max_bins_across <= max_bins);

    const bool fits = Tiling{.fine = true}.bins_in(std::max(lens.width, lens.height)) <= max_bins_across;
    return {.fine = fits && double(splats) >= splats_per_pixel * lens.width * lens.height};
}

}  // namespace trine::splatting
