// Checking and parsing budgets, and finding the budget that meets a frame time.
#pragma once

#include "trine/budget.h"

namespace trine::splatting {

/// Each throws InputError, naming the member at fault.
void check(const Budget& budget);
void check(const Gaze& gaze);

/// As in "25%", "0.25", "100000" or "8ms". Throws InputError.
Budget parse_budget(std::string_view text);

/// The fraction of `splats` that the budget allows. Its limit in seconds is ignored.
double fraction_of(const Budget& budget, std::size_t splats);

/// A feedback controller: from each frame's time, it sets the fraction of the splats that the next may draw.
class FrameTimeController {
public:
    [[nodiscard]] double fraction() const { return fraction_; }
    void update(double drawn_fraction, double seconds, double wanted_seconds);

private:
    double fraction_ = 1;
};

}  // namespace trine::splatting
