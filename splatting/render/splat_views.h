// Sets of splats that stand differently in every world, blended over the films of cameras that do too.
#pragma once

#include "splatting/film.h"
#include "splatting/render/lister.h"
#include "splatting/stance.h"

namespace trine::splatting {

struct StandingSplats {
    const Splats& splats;
    float scale = 1;
};

struct SplatViewOptions {
    int worlds = 1;
    int first_stance = 0, first_segment = 0;  ///< of the first set; the others follow
    int most_views = 0;                       ///< that are sorted together; 0 chooses by the device
    std::size_t most_pairs = default_most_pairs;
};

/// Each set is stored once. Views go through the sort in groups, so the working memory does not grow with the worlds.
class SplatViews {
public:
    SplatViews(Queue& queue, std::span<const StandingSplats> sets, const SplatViewOptions& options);
    SplatViews(const SplatViews&) = delete;
    SplatViews& operator=(const SplatViews&) = delete;

    /// `camera` is the stance of the lens.
    void blend(kernel::Stances stances, int camera, const Camera& lens, std::initializer_list<kernel::Film> films);
    /// Waits, and takes the chance to learn how much room frames need.
    void finish() { lister_.learn(); }

private:
    Queue& queue_;
    std::vector<DeviceSplats> stored_;
    std::vector<ShownSplats> sets_;
    SplatViewOptions options_;
    Buffer<float> scales_;
    Buffer<int> chunk_segments_;
    Buffer<kernel::View> views_;
    Lister lister_;
};

}  // namespace trine::splatting
