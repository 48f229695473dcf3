// A prescribed current on the device: a laser's antenna, or a deck's [current.NAME].
#pragma once

#include "particles/pic/fields.h"
#include "particles/pic/kernels/impressed_current.h"

namespace trine::particles {

class CurrentSource {
public:
    CurrentSource(Queue& queue, const Mesh& mesh, const Domain& domain, const WallLaser& laser);
    CurrentSource(Queue& queue, const Mesh& mesh, const Domain& domain, const ImpressedCurrent& current);

    /// Half of the step from `step` on (kernels/impressed_current.h). The work goes to that accumulator, unless it is
    /// null.
    void apply(Fields& fields, std::int64_t step, bool is_second_half, std::int64_t window_cells,
               kernel::Ptr<kernel::int64> work);

private:
    /// `frequency` is the carrier's, in the kernels' units.
    CurrentSource(Queue& queue, const Mesh& mesh, const Domain& domain, const Formula& envelope, double frequency,
                  std::vector<kernel::CurrentElement> elements);
    void tabulate_envelope(std::int64_t first_half_step);
    [[nodiscard]] kernel::CurrentPhase phase_at(std::int64_t half_step) const;

    Queue& queue_;
    const Mesh& mesh_;
    const Formula& envelope_;
    double frequency_;
    int least_delay_ = 0, most_delay_ = 0;  // in half steps
    Buffer<kernel::CurrentElement> elements_;
    Buffer<float> table_;
    std::optional<std::int64_t> table_start_;  // the first half step that the table serves
};

}  // namespace trine::particles
