// The electrostatic field solver: Poisson's equation by geometric multigrid. The device itself tests for convergence,
// so the V-cycles never wait for the host.
#pragma once

#include "particles/pic/fields.h"
#include "particles/pic/kernels/multigrid.h"
#include "particles/pic/sources.h"

namespace trine::particles {

class PoissonSolver {
public:
    /// `background` is added to the charge. In a periodic box their total must be zero.
    PoissonSolver(Queue& queue, const Mesh& mesh, FixedPointGrid background);

    /// Solves for phi and adds -grad phi to E. It starts from the last solution, and cycles until the residual is as
    /// small as the charge's rounding error. After `max_cycles` V-cycles it stops, converged or not.
    void add_field(Fields& fields, const Sources& sources);

    void serialise(Archive& archive);

    [[nodiscard]] std::size_t bytes() const { return background_.bytes() + 3 * phi_.bytes(); }
    static std::size_t bytes_for(const Mesh& mesh);

private:
    Queue& queue_;
    const Mesh& mesh_;
    std::vector<kernel::MultigridLevel> levels_;
    std::vector<kernel::MultigridStage> stages_;
    Buffer<kernel::MultigridLevel> device_levels_;
    Buffer<kernel::MultigridStage> device_stages_;
    FixedPointGrid background_;
    Buffer<double> phi_, spare_, rho_;
    Buffer<int> cycle_needed_;
};

}  // namespace trine::particles
