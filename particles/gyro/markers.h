// The markers on a device.
#pragma once

#include "particles/gyro/field_solver.h"
#include "particles/gyro/loading.h"
#include "particles/tokamak/device_field.h"

namespace trine::tokamak {

class Markers {
public:
    /// Loads this rank's share of them, and queues their first deposit.
    Markers(const Deck& deck, int n, const FieldSolver& solver, Queue& queue, Ranks& ranks);

    /// The sets of sums that they deposit in: one on a GPU, and one for each team on the CPU.
    static int copies_on(const DeviceInfo& device, const Deck& deck);

    /// Gathers, advances and deposits. A step's four stages share a slot, in which they raise alarms.
    void push(int stage, int slot);
    /// The true size of a weight of 1 after each of the first `count` slots' steps, as a logarithm; and clears the
    /// slots. Throws Error if the weights overflowed.
    std::vector<double> settle(int count);

    /// Between steps.
    void serialise(Archive& archive);

    /// Of this rank's.
    [[nodiscard]] std::vector<OrbitPoint> points(double time) const;

private:
    /// Those that any rank has raised.
    std::vector<int> all_alarms();

    const Deck& deck_;
    Queue& queue_;
    Ranks& ranks_;
    int all_rounds_;
    DeviceField field_;
    Buffer<kernel::vec4> background_;
    Buffer<float> markers_;
    Buffer<int> triangles_, alarms_;
    kernel::PushArgs args_;
    Grid grid_;
    double log_weight_unit_;
};

}  // namespace trine::tokamak
