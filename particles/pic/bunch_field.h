// The field of a charge that moves rigidly at the velocity beta c. With A = beta phi,
//
//     E = -grad phi + beta (beta . grad phi),    B = curl A,    div E = rho.
//
// For motion along x the last is Poisson's equation with d^2/dx^2 divided by gamma^2, which multigrid solves. Any other
// direction also has mixed derivatives, so that solver is the preconditioner of conjugate gradients.
#pragma once

#include "particles/pic/fields.h"

namespace trine::particles {

/// Adds the field of `rho`, which is on the nodes, in the kernels' units. On the grid div B = 0, and div E is rho to
/// that fraction of its peak. Returns false, and adds nothing, if the solver does not converge.
[[nodiscard]] bool add_bunch_field(Queue& queue, const Mesh& mesh, std::span<const double> rho, const Point& beta,
                                   double tolerance, Fields& fields);

}  // namespace trine::particles
