// The tables by which kernels find a point's triangle.
#pragma once

#include "compute/queue.h"
#include "particles/gyro/annulus.h"
#include "particles/gyro/kernels/triangles.h"

namespace trine::tokamak {

class DeviceMesh {
public:
    DeviceMesh(const Deck& deck, const Annulus& annulus, Queue& queue);

    [[nodiscard]] const kernel::Triangles& view() const { return view_; }

    /// The width of the look-up table's cells.
    static double lookup_cell_size(const Deck& deck) { return deck.gyrokinetic->mesh.spacing * deck.larmor_radius / 3; }

private:
    Buffer<kernel::vec4> gradients_;
    Buffer<kernel::vec2> origins_;
    Buffer<int> neighbours_, nearest_;
    Buffer<float> shapes_;
    kernel::Triangles view_;
};

}  // namespace trine::tokamak
