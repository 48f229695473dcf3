// E and B on the Yee grid: the self-consistent fields that the solver evolves, and the deck's external fields.
#pragma once

#include <functional>

#include "particles/pic/device_arrays.h"
#include "particles/pic/domain.h"
#include "particles/pic/kernels/point_gather.h"

namespace trine::particles {

class Fields {
public:
    /// Sets the initial fields from the deck's formulas and lasers.
    Fields(Queue& queue, const Mesh& mesh, const Domain& domain, const Deck& deck);

    /// Shifts the fields by one cell, for a moving window that has now travelled `window_cells`.
    void shift_window(std::int64_t window_cells);
    /// Evaluates the external components that depend on time, on the host.
    void set_time(double time, std::int64_t window_cells);
    void serialise(Archive& archive);
    [[nodiscard]] std::size_t bytes() const;
    /// The self-consistent fields as particles feel them.
    [[nodiscard]] kernel::FieldArrays gathered() const;

    /// Ex to Bz. A component that is always zero is not allocated: the evolved B of an electrostatic deck, and the
    /// external components that the deck leaves out.
    std::array<RealArray, kernel::COMPONENTS> evolved, external;
    /// Where these are allocated, particles feel them in place of the evolved ones (cherenkov_corrector.h).
    std::array<RealArray, kernel::COMPONENTS> corrected;

private:
    [[nodiscard]] double value_at(const Formula& formula, int component, const Index& at,
                                  std::int64_t window_cells) const;
    [[nodiscard]] double initial_value(int component, const Index& at, std::int64_t window_cells) const;
    void fill_external(int component, std::int64_t window_cells);
    /// Shifts an array by one cell, and gives each row a new last point.
    void shift_in(RealArray& values, const std::function<double(const Index&)>& incoming);

    Queue& queue_;
    const Mesh& mesh_;
    const Domain& domain_;
    const Deck& deck_;
    RealArray incoming_;
    std::array<bool, kernel::COMPONENTS> varies_in_time_{};
    double time_ = 0;
};

kernel::FieldArrays pointers_to(const std::array<RealArray, kernel::COMPONENTS>& components);

/// Shifts rows by one point towards -x: the rows of this rank's planes and their ghost cells, or the given `rows`. Each
/// row's last point comes from `incoming`, or is zero.
void shift_rows(Queue& queue, const Domain& domain, RealArray& values, int row_points,
                const RealArray* incoming = nullptr);
void shift_rows(Queue& queue, RealArray& values, int row_points, Range rows, const RealArray* incoming = nullptr);

}  // namespace trine::particles
