// The delta-f markers on a device: the simulation particles of kernels/push.h.
#pragma once

#include "particles/gyro/field_solver.h"
#include "particles/gyro/loading.h"
#include "particles/tokamak/device_field.h"

namespace trine::tokamak {

class Markers {
public:
    /// Loads this rank's share of the markers, and queues their first deposit.
    Markers(const Deck& deck, int n, double dt, const FieldSolver& solver, Queue& queue, Ranks& ranks);

    /// How many copies of the charge's sums the markers deposit in: one on a GPU, and one for each team on the CPU.
    static int copies_on(const DeviceInfo& device, const Deck& deck);

    /// One RK4 stage: gathers, advances and deposits. A step's four stages share a slot of flags.
    void push(int stage, int slot);
    /// For the steps in the first `count` slots, the logarithm of the physical value of a weight of 1, which rescaling
    /// changes. Clears the flags. Throws Error if the weights overflowed.
    std::vector<double> take_weight_units(int count);

    /// Call it only between whole steps.
    void serialise(Archive& archive);

    /// The guiding centres of this rank's markers.
    [[nodiscard]] std::vector<OrbitPoint> points(double time) const;

private:
    /// A flag is set if any rank has set it.
    std::vector<int> flags_of_all_ranks();

    const Deck& deck_;
    Queue& queue_;
    Ranks& ranks_;
    int all_blocks_;
    DeviceField field_;
    Buffer<kernel::vec4> background_;
    Buffer<float> markers_, ring_tilts_;
    Buffer<int> triangles_, flags_;
    kernel::MarkerPushArgs args_;
    Grid grid_;
    double log_weight_unit_;
};

}  // namespace trine::tokamak
