// The gyrokinetic field solver: from the markers' deposited charge to the potential, on the device (kernels/solve.h).
#pragma once

#include "compute/archive.h"
#include "compute/rank_sums.h"
#include "particles/gyro/basis.h"
#include "particles/gyro/device_mesh.h"
#include "particles/gyro/kernels/solve.h"

namespace trine::tokamak {

/// The result of one solve, as coefficients in the filter's basis.
struct FilteredField {
    std::vector<std::complex<double>> charge, potential;
};

class FieldSolver {
public:
    /// How many steps' results the device holds, each in a slot, before the host must read them.
    static constexpr int slots = 32;

    /// The charge's sums have `copies` private copies. Every rank solves for the total charge of all ranks.
    FieldSolver(const Deck& deck, int n, const Annulus& annulus, const Basis& basis, int copies, Queue& queue,
                Ranks& ranks);

    [[nodiscard]] kernel::Ptr<kernel::int64> sums() const { return args_.sums; }
    [[nodiscard]] int sums_per_copy() const { return args_.sums_per_copy; }
    [[nodiscard]] kernel::Ptr<kernel::Quadratic> potential() const { return args_.potential; }
    [[nodiscard]] const kernel::Triangles& mesh() const { return mesh_.view(); }

    /// Solves for the potential, records the result in a slot, and clears the charge's sums.
    void solve(int slot);
    /// Downloads the results in the first `count` slots.
    [[nodiscard]] std::vector<FilteredField> recorded(int count) const;
    void serialise(Archive& archive) { archive.serialise_as<float>("quadratics", potential_, potential_.size()); }

private:
    Queue& queue_;
    AllReduce over_ranks_;
    DeviceMesh mesh_;
    Buffer<int> corners_, first_incidence_, incidences_;
    Buffer<kernel::FilterSpline> splines_;
    Buffer<float> along_, angle_, real_parts_, imaginary_parts_;
    Buffer<kernel::vec2> inverse_operator_, record_;
    Buffer<kernel::int64> sums_, node_sums_;
    Buffer<kernel::Quadratic> potential_;
    kernel::FieldSolveArgs args_;
};

}  // namespace trine::tokamak
