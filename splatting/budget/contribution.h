// How much each splat gives to sample views, and what it costs them.
#pragma once

#include "splatting/cameras/subject.h"
#include "splatting/render/lister.h"

namespace trine::splatting {

/// The means over the views.
struct Contributions {
    std::vector<float> pixels;  ///< the sum of alpha T
    std::vector<float> tiles;   ///< in which that is not 0
};

class Weigher {
public:
    Weigher(Queue& queue, int count);

    /// Waits. The camera is in the splats' own frame.
    void add_view(ShownSplats splats, Camera camera);
    [[nodiscard]] Contributions contributions() const;

private:
    Queue& queue_;
    Lister lister_;
    Buffer<kernel::uvec4> paint_;
    Buffer<kernel::View> view_;
    Buffer<std::uint32_t> weights_, tiles_;
    Contributions sums_;
    int views_ = 0;
};

/// Orbits about each axis, both ways up. In a room they stay inside.
std::vector<Camera> views_all_around(const Subject& subject);
/// As many of them as a ranking needs, evenly spread.
std::vector<Camera> sample_of(std::span<const Camera> views);

}  // namespace trine::splatting
