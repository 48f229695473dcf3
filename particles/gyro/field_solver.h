// Turns the markers' deposits into the potential, on the device.
#pragma once

#include "compute/archive.h"
#include "compute/rank_sums.h"
#include "particles/gyro/basis.h"
#include "particles/gyro/device_mesh.h"
#include "particles/gyro/kernels/solve.h"

namespace trine::tokamak {

/// One solve, within the filter's columns.
struct FilteredField {
    std::vector<std::complex<double>> charge, potential;
};

class FieldSolver {
public:
    /// How many solves it can record.
    static constexpr int slots = 32;

    /// There are `copies` sets of sums to deposit in. Every rank solves for the deposits of all.
    FieldSolver(const Deck& deck, int n, const Annulus& annulus, const Basis& basis, int copies, Queue& queue,
                Ranks& ranks);

    [[nodiscard]] kernel::Ptr<kernel::int64> sums() const { return args_.sums; }
    [[nodiscard]] int sums_per_copy() const { return args_.sums_per_copy; }
    [[nodiscard]] kernel::Ptr<kernel::Quadratic> potential() const { return args_.potential; }
    [[nodiscard]] const kernel::Triangles& mesh() const { return mesh_.view(); }

    /// Clears the sums, and records the result in a slot.
    void solve(int slot);
    /// The first `count` slots.
    [[nodiscard]] std::vector<FilteredField> recorded(int count) const;
    void serialise(Archive& archive) { archive.serialise_as<float>("quadratics", potential_, potential_.size()); }

private:
    Queue& queue_;
    RankSums over_ranks_;
    DeviceMesh mesh_;
    Buffer<int> corners_, first_place_, places_;
    Buffer<kernel::FilterSpline> splines_;
    Buffer<float> along_, angle_, real_parts_, imaginary_parts_;
    Buffer<kernel::vec2> response_, record_;
    Buffer<kernel::int64> sums_, node_sums_;
    Buffer<kernel::Quadratic> potential_;
    kernel::SolveArgs args_;
};

}  // namespace trine::tokamak
