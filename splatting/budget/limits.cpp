#include "splatting/budget/limits.h"

#include <charconv>

#include "foundation/error.h"
#include "splatting/budget/merge_delta.h"

namespace trine::splatting {

void check(const Budget& budget) {
    if (!(budget.fraction > 0 && budget.fraction <= 1))
        throw input_error("a budget's fraction must be above 0 and at most 1, and is {}", budget.fraction);
    if (budget.count == 0U) throw input_error("a budget's count must not be 0");
    if (budget.seconds && !(*budget.seconds > 0))
        throw input_error("a budget's seconds must be positive, and are {}", *budget.seconds);
}

void check(const Gaze& gaze) {
    if (!gaze.point.allFinite()) throw input_error("the gaze's point must be finite");
    if (!(gaze.radius >= 0 && gaze.radius <= 180))
        throw input_error("the gaze's radius must be from 0 to 180 degrees, and is {}", gaze.radius);
}

Budget parse_budget(std::string_view text) {
    constexpr double most = 1e15;
    double number = 0;
    const char* const end = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
    std::string_view unit = text.substr(end - text.data());
    if (unit.starts_with(' ')) unit.remove_prefix(1);

    if (number > 0 && number < most) {
        if (unit == "%" && number <= 100) return {.fraction = number / 100};
        if (unit == "ms") return {.seconds = number / 1000};
        if (unit == "k" || unit == "M")
            return {.count = std::size_t(std::ceil(number * (unit == "k" ? 1e3 : 1e6) - 1e-6))};
        if (unit.empty() && number < 1) return {.fraction = number};
        if (unit.empty() && number > 1 && number == std::floor(number)) return {.count = std::size_t(number)};
    }
    throw input_error(
        "'{}' is no budget; give a share such as 25%, a count such as 80000 or 1.5M, or a time such as 8ms", text);
}

double fraction_of(const Budget& budget, std::size_t splats) {
    if (!budget.count || *budget.count >= splats) return budget.fraction;
    return std::min(budget.fraction, double(*budget.count) / double(splats));
}

// Time grows more slowly than the fraction does, so a proportional step never overshoots. Steps are bounded, so one
// slow frame costs little. A load from `low` to 1 is a dead band, in which the picture holds still.
void FrameTimeController::update(double drawn_fraction, double seconds, double wanted_seconds) {
    constexpr double low = 0.85, aim = 0.92, furthest_down = 0.7, furthest_up = 1.2;
    constexpr double least = 1.0 / (1 << kernel::LOD_LEVELS);
    const double load = seconds / wanted_seconds;
    const double step = load >= low && load <= 1 ? 1 : std::clamp(aim / load, furthest_down, furthest_up);
    fraction_ = std::clamp(drawn_fraction * step, least, 1.0);
}

}  // namespace trine::splatting
