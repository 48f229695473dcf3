// One set of splats on a device.
#pragma once

#include "compute/queue.h"
#include "splatting/render/stored.h"
#include "trine/splats.h"

namespace trine::splatting {

struct DeviceSplats {
    /// Packs and uploads a little at a time. A splat with a value that is not finite is stored, and never seen.
    DeviceSplats(Queue& queue, const Splats& splats);

    /// Replaces them with as many others, of the same degree.
    void write(Queue& queue, const Splats& splats);

    [[nodiscard]] int size() const { return int(spheres.size()); }

    Buffer<kernel::vec4> spheres;
    Buffer<kernel::uvec4> shapes;
    Buffer<kernel::uvec4> harmonics;
    int degree;
    bool antialiased;
};

}  // namespace trine::splatting
