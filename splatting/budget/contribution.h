// How much each splat contributes to sample views, and how much work it costs them.
#pragma once

#include "splatting/cameras/subject.h"
#include "splatting/render/tile_binner.h"

namespace trine::splatting {

/// The means over the views.
struct Contributions {
    std::vector<float> pixels;  ///< [splat]: the sum of alpha T over the pixels
    std::vector<float> tiles;   ///< [splat]: the number of tiles in which that sum is not 0
};

class ContributionMeter {
public:
    ContributionMeter(Queue& queue, int count);

    /// Waits. The camera is in the splats' own frame.
    void add_view(DrawableSplats splats, Camera camera);
    [[nodiscard]] Contributions contributions() const;

private:
    Queue& queue_;
    TileBinner binner_;
    Buffer<kernel::uvec4> index_colours_;
    Buffer<kernel::View> view_;
    Buffer<std::uint32_t> weights_, tiles_;
    Contributions sums_;
    int views_ = 0;
};

/// Orbits about each axis, both ways up. In a room they stay inside.
std::vector<Camera> views_all_around(const Subject& subject);
/// An evenly spaced subset, of as many views as a ranking needs.
std::vector<Camera> sample_of(std::span<const Camera> views);

}  // namespace trine::splatting
