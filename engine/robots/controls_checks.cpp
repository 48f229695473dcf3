#include "engine/robots/controls_checks.h"

#include "physics/timing.h"

namespace trine::engine {

void require_first_row_applies(const std::filesystem::path& file, double first_time, int steps, double timestep) {
    if (physics::step_at(first_time, timestep) < std::max(steps, 1)) return;
    throw input_error(
        "no row of {} ever applies: the first has the time {:.15g}, and the run lasts from 0 to {:g} s. Times are "
        "in seconds since the run's start",
        file.string(), first_time, steps * timestep);
}

// Zero is the same in any unit, so zeros are not counted.
std::optional<std::string> clamping_warning(const std::filesystem::path& file, std::span<const float> values,
                                            const physics::Model& model) {
    constexpr double suspicious_share = 0.75;
    constexpr float rounding = 1e-3f;  // of the range, for a limit that was typed with fewer digits
    const std::size_t nu = model.control_ranges.size();
    std::size_t limited = 0, clamped = 0, example = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
        const auto [low, high] = model.control_ranges[i % nu];
        if (values[i] == 0 || high >= kernel::UNBOUNDED) continue;
        ++limited;
        if (std::max(low - values[i], values[i] - high) > rounding * (high - low) && clamped++ == 0) example = i;
    }
    if (clamped == 0 || double(clamped) < suspicious_share * double(limited)) return {};
    const kernel::vec2 range = model.control_ranges[example % nu];
    return fmt::format(
        "{:.0f}% of the controls in {} are outside their ctrlrange, and are clamped: {} is {:g}, and its range is from "
        "{:g} to {:g}. Angles are in radians, not degrees",
        100 * double(clamped) / double(limited), file.string(), model.ctrl.names[example % nu], values[example],
        range.x, range.y);
}

}  // namespace trine::engine
