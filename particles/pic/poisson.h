// The electrostatic field solver: Poisson's equation by geometric multigrid. The device itself tests for convergence,
// so the V-cycles never wait for the host.
#pragma once

#include "particles/pic/fields.h"
#include "particles/pic/kernels/multigrid.h"
#include "particles/pic/sources.h"

namespace trine::particles {

/// An electrode's potential, and the potential on each node if it alone were at 1. In the kernels' units.
struct AppliedPotential {
    double voltage = 0;
    const Buffer<double>* in_vacuum = nullptr;
};

class PoissonSolver {
public:
    /// `background` is added to the charge. The Laplacian takes the cells to have that `spacing`.
    PoissonSolver(Queue& queue, const Mesh& mesh, FixedPointGrid background, const Point& spacing);

    /// Solves for phi and adds -grad phi to E. It starts from the last solution, and cycles until the residual is as
    /// small as the charge's rounding error, and small beside the net charge and the faintest species' peak.
    void add_field(Fields& fields, const Sources& sources, double faintest_charge,
                   std::span<const AppliedPotential> electrodes = {});
    /// The latest solution on each node, with the electrodes' potentials.
    [[nodiscard]] std::vector<double> potential(std::span<const AppliedPotential> electrodes) const;
    /// The potential of a charge density on the nodes, which is not all zero. The residual is under that fraction of
    /// its mean magnitude.
    [[nodiscard]] std::vector<double> potential_of(std::span<const double> rho, double tolerance);
    /// Whether any solve has run out of V-cycles far from its solution. It waits for the device.
    [[nodiscard]] bool has_failed() const;

    /// It must follow the sources'.
    void serialise(Archive& archive, const Sources& sources);

    [[nodiscard]] std::size_t bytes() const { return background_.bytes() + 3 * phi_.bytes(); }
    static std::size_t bytes_for(const Mesh& mesh);

private:
    /// Runs the first `count` stages. The caller gives the charge, the tolerances and E.
    void run_stages(kernel::MultigridArgs args, int count);

    Queue& queue_;
    const Mesh& mesh_;
    std::vector<kernel::MultigridLevel> levels_;
    std::vector<kernel::MultigridStage> stages_;
    Buffer<kernel::MultigridLevel> device_levels_;
    Buffer<kernel::MultigridStage> device_stages_;
    FixedPointGrid background_;
    Buffer<double> phi_, spare_, rho_;
    Buffer<int> cycle_needed_, has_failed_;
    Buffer<kernel::int64> totals_;
};

}  // namespace trine::particles
