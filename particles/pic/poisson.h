// The electric field of a charge density, by multigrid V-cycles that never involve the host.
#pragma once

#include "particles/pic/fields.h"
#include "particles/pic/kernels/multigrid.h"
#include "particles/pic/sources.h"

namespace trine::particles {

class Poisson {
public:
    /// `background` is added to the charge. In a periodic box their total must be zero.
    Poisson(Queue& queue, const Mesh& mesh, Sums background);

    /// Adds the field to E. It starts from the last solution, and cycles until the residual is the charge's own
    /// rounding.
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
    Sums background_;
    Buffer<double> phi_, spare_, rho_;
    Buffer<int> wanted_;
};

}  // namespace trine::particles
