// Yee's scheme, with absorbing layers.
#pragma once

#include "particles/pic/fields.h"
#include "particles/pic/sources.h"

namespace trine::particles {

class Maxwell {
public:
    Maxwell(Queue& queue, const Mesh& mesh, const Domain& domain);

    /// Half a step of B, a step of E, and the other half.
    void advance(Fields& fields, const Sources& sources);
    /// Follows the window by one cell.
    void slide();
    void serialise(Archive& archive);
    [[nodiscard]] std::size_t bytes() const;

    /// The points in the layers at both ends of an axis.
    static std::size_t layer_points(const Mesh& mesh, int axis);

private:
    enum Equation { faraday, ampere };

    struct Layers {
        Reals decay;
        std::array<Reals, 2> psi;
    };

    /// Of an axis's layers: the part that this rank saves.
    [[nodiscard]] Range own_part(int axis) const;
    void run(Equation equation, Fields& fields, const Sources& sources);

    Queue& queue_;
    const Mesh& mesh_;
    const Domain& domain_;
    Halo halo_;
    std::array<std::array<Layers, 3>, 2> layers_;  // [equation][axis]
};

}  // namespace trine::particles
