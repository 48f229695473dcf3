// Slows the numerical Cherenkov instability of a plasma that drifts near c (Godfrey and Vay 2014).
//
// The Yee grid slows light, so some light waves keep pace with such a plasma, and grow if they push it sideways. Their
// force, E + v x B, does not cancel on the grid: B is a mean over two half steps, and is gathered at a lower order than
// E. It cancels if particles feel
//
//     sinc(k c dt) / sinc^2(k dx / 2)
//
// times the transverse E, where k is the wavenumber along the drift. A filter approximates that factor. The aliases
// that remain are near the grid's shortest waves, and the binomial filter weakens those.
// cherenkov_limit.h refuses a run that is long enough for the rest to matter.
#pragma once

#include "particles/pic/fields.h"
#include "particles/pic/kernels/cherenkov_filter.h"

namespace trine::particles {

/// The filter's factor, as a function of k dx along that axis.
std::function<double(double)> corrector_response(const Mesh& mesh, int axis);

class CherenkovCorrector {
public:
    /// `axis` is the drift's.
    CherenkovCorrector(Queue& queue, const Mesh& mesh, const Domain& domain, int axis);

    /// Fills `fields.corrected`.
    void apply(Fields& fields);

private:
    Queue& queue_;
    const Mesh& mesh_;
    const Domain& domain_;
    kernel::CherenkovFilterArgs args_;
};

}  // namespace trine::particles
