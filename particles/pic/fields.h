// E and B on the device: the plasma's own, and those that the deck applies.
#pragma once

#include "particles/pic/domain.h"
#include "particles/pic/reals.h"

namespace trine::particles {

class Fields {
public:
    /// Starts them as the deck's formulas and lasers say.
    Fields(Queue& queue, const Mesh& mesh, const Domain& domain, const Deck& deck);

    /// Follows a window that has now moved `travel` cells, one more than before.
    void slide(std::int64_t travel);
    void serialise(Archive& archive);
    [[nodiscard]] std::size_t bytes() const;

    /// A component that is always zero is empty: B, if the deck is electrostatic, and what it does not apply.
    std::array<Reals, kernel::COMPONENTS> own, applied;

private:
    [[nodiscard]] double value_at(const Formula& formula, int component, const Index& at, std::int64_t travel) const;

    Queue& queue_;
    const Mesh& mesh_;
    const Domain& domain_;
    const Deck& deck_;
    Reals incoming_;
};

/// Moves rows back by one point: those in a rank's planes and their halo, or the given ones. The last point comes from
/// `incoming`, or is zero.
void slide_rows(Queue& queue, const Domain& domain, Reals& values, int row_points, const Reals* incoming = nullptr);
void slide_rows(Queue& queue, Reals& values, int row_points, Range rows, const Reals* incoming = nullptr);

}  // namespace trine::particles
