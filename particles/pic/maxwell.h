// The electromagnetic field solver: Yee's FDTD scheme, with a perfectly matched layer (PML) outside each absorbing
// boundary. kernels/fdtd.h has the equations.
#pragma once

#include "particles/pic/fields.h"
#include "particles/pic/sources.h"

namespace trine::particles {

class MaxwellSolver {
public:
    MaxwellSolver(Queue& queue, const Mesh& mesh, const Domain& domain);

    /// Half a step of B, a whole step of E, and the other half of B: leapfrog, with E and B left at the same time.
    /// `impress` adds half a step of prescribed currents, before the step of E and after it.
    void advance(Fields& fields, const Sources& sources, const std::function<void(bool is_second_half)>& impress);
    /// Shifts the PML's state by one cell, with the moving window.
    void shift_window();
    void serialise(Archive& archive);
    [[nodiscard]] std::size_t bytes() const;

    /// The grid points in the PML at both ends of an axis.
    static std::size_t pml_points(const Mesh& mesh, int axis);

private:
    enum Equation { faraday, ampere };

    struct Pml {
        RealArray decay;
        std::array<RealArray, 2> psi;
    };

    /// The part of an axis's PML arrays that this rank saves.
    [[nodiscard]] Range own_part(int axis) const;
    void apply(Equation equation, bool updates_psi, Fields& fields, const Sources& sources);

    Queue& queue_;
    const Mesh& mesh_;
    const Domain& domain_;
    GhostExchange ghosts_;
    std::array<std::array<Pml, 3>, 2> pml_;  // [equation][axis]
};

}  // namespace trine::particles
