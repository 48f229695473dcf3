// Checking and reading budgets, and finding the one that meets a frame time.
#pragma once

#include "trine/budget.h"

namespace trine::splatting {

/// Each throws InputError, naming the member at fault.
void check(const Budget& budget);
void check(const Gaze& gaze);

/// As in "25%", "0.25", "100000" or "8ms". Throws InputError.
Budget parse_budget(std::string_view text);

/// Of so many splats, seconds aside.
double fraction_of(const Budget& budget, std::size_t splats);

/// Learns from each frame's time what fraction of the splats the next should have.
class Pacer {
public:
    [[nodiscard]] double fraction() const { return fraction_; }
    void learn(double drawn_fraction, double seconds, double wanted_seconds);

private:
    double fraction_ = 1;
};

}  // namespace trine::splatting
