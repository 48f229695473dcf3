#include "engine/plots/axis.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace trine::plots {
namespace {

constexpr double slack = 1e-9;  // lets a tick lie on an end of its axis, whatever the rounding

std::string with_true_minus(const std::string& number) {
    return number.starts_with('-') ? "−" + number.substr(1) : number;
}

std::string power_of_ten(int exponent) { return "10^{" + with_true_minus(std::to_string(exponent)) + '}'; }

/// The engineering exponent: the multiple of three that leaves one to three digits before the point; or 0 if the number
/// is already short.
int exponent_for(double value, const Unit& unit) {
    if (value == 0) return 0;
    const double digits = std::log10(std::abs(value)) + slack;
    if (!unit.takes_prefix && digits >= -2 && digits < 4) return 0;
    return 3 * int(std::floor(digits / 3));
}

const char* prefix_for(int exponent, const Unit& unit) {
    static constexpr std::array prefixes{"a", "f", "p", "n", "µ", "m", "", "k", "M", "G", "T", "P", "E"};
    const int index = exponent / 3 + int(prefixes.size() / 2);
    if (exponent == 0) return "";
    return unit.takes_prefix && index >= 0 && index < std::ssize(prefixes) ? prefixes[index] : nullptr;
}

std::string label_of(const Axis& axis, int exponent) {
    const std::string& symbol = axis.unit.symbol;
    const char* prefix = prefix_for(exponent, axis.unit);
    const std::string unit = prefix ? prefix + symbol : power_of_ten(exponent) + (symbol.empty() ? "" : " ") + symbol;
    return unit.empty() ? axis.name : fmt::format("{}  ({})", axis.name, unit);
}

/// Rounds up to 1, 2 or 5 times a power of ten.
double round_up(double step) {
    const double decade = std::pow(10, std::floor(std::log10(step)));
    for (const double factor : {1, 2, 5}) {
        if (factor * decade >= step * (1 - slack)) return factor * decade;
    }
    return 10 * decade;
}

AxisTicks rule_evenly(const Axis& axis, double max_texts) {
    const Range& range = axis.range;
    const int exponent = exponent_for(std::max(std::abs(range.lower), std::abs(range.upper)), axis.unit);
    const double step = round_up(range.size() / max_texts), scale = std::pow(10, exponent);
    const int decimals = std::max(0, int(std::ceil(-std::log10(step / scale) - slack)));
    const double first = std::ceil(range.lower / step - slack), last = std::floor(range.upper / step + slack);

    AxisTicks ruler{.label = label_of(axis, exponent)};
    for (int i = 0; i <= last - first; ++i) {
        const double value = (first + i) * step;
        const std::string text = value == 0 ? "0" : fmt::format("{:.{}f}", value / scale, decimals);
        ruler.ticks.push_back({axis.share(value), with_true_minus(text)});
    }
    return ruler;
}

AxisTicks rule_by_decades(const Axis& axis, double max_texts) {
    const double lower = std::log10(axis.range.lower), upper = std::log10(axis.range.upper);
    const int stride = int(std::ceil((upper - lower) / max_texts));
    AxisTicks ruler{.label = label_of(axis, 0)};
    for (int exponent = int(std::floor(lower)); exponent <= upper + slack; ++exponent) {
        for (int digit = 1; digit <= (stride == 1 ? 9 : 1); ++digit) {
            const double share = axis.share(digit * std::pow(10, exponent));
            if (share < -slack || share > 1 + slack) continue;
            ruler.ticks.push_back({share, digit == 1 && exponent % stride == 0 ? power_of_ten(exponent) : ""});
        }
    }
    return ruler;
}

}  // namespace

void Range::include(double value) {
    if (!std::isfinite(value)) return;
    lower = std::min(lower, value);
    upper = std::max(upper, value);
}

void Range::include(const Range& other) {
    include(other.lower);
    include(other.upper);
}

Range Range::padded(double share) const {
    constexpr double finest = 1e-6, around_one_value = 0.1;  // of the values' size
    const double largest = std::max(std::abs(lower), std::abs(upper));
    if (empty() || largest < std::numeric_limits<double>::min() / finest) return {-1, 1};
    const double margin = size() > finest * largest ? share * size() : around_one_value * largest;
    return {lower - margin, upper + margin};
}

Range range_of(std::span<const double> values, double outliers) {
    std::vector<double> finite;
    std::ranges::copy_if(values, std::back_inserter(finite), [](double value) { return std::isfinite(value); });
    if (finite.empty()) return {};
    const auto ranked = [&](std::size_t rank) {
        std::nth_element(finite.begin(), finite.begin() + std::ptrdiff_t(rank), finite.end());
        return finite[rank];
    };
    const auto left_out = std::size_t(outliers * double(finite.size()));
    return {ranked(left_out), ranked(finite.size() - 1 - left_out)};
}

std::string Unit::measure(double value) const {
    const int exponent = exponent_for(value, *this);
    const std::string number = with_true_minus(fmt::format("{:.4g}", value / std::pow(10, exponent)));
    const char* prefix = prefix_for(exponent, *this);
    const std::string unit = symbol.starts_with("1/") ? "/ " + symbol.substr(2) : symbol;
    return prefix ? fmt::format("{} {}{}", number, prefix, unit)
                  : fmt::format("{} × {} {}", number, power_of_ten(exponent), unit);
}

double Axis::share(double value) const {
    if (logarithmic) return std::log(value / range.lower) / std::log(range.upper / range.lower);
    return (value - range.lower) / range.size();
}

AxisTicks rule(const Axis& axis, double max_texts) {
    constexpr double fewest = 5;  // labels; at least two remain after the step is rounded up
    return (axis.logarithmic ? rule_by_decades : rule_evenly)(axis, std::max(max_texts, fewest));
}

}  // namespace trine::plots
