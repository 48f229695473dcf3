// An axis of a plot or its colour bar: its range, its ticks and its label.
#pragma once

#include <limits>
#include <span>
#include <string>
#include <vector>

namespace trine::plots {

/// An interval, which is initially empty.
struct Range {
    double lower = std::numeric_limits<double>::infinity(), upper = -lower;

    [[nodiscard]] bool empty() const { return !(lower <= upper); }
    [[nodiscard]] double size() const { return upper - lower; }
    /// Values that are not finite are ignored.
    void include(double value);
    void include(const Range& other);
    /// Widened at each end by this fraction of its size. An interval of zero size gets a small one.
    [[nodiscard]] Range padded(double share) const;
};

/// The range of the finite values, without that fraction of them at each end.
Range range_of(std::span<const double> values, double outliers = 0);

struct Unit {
    std::string symbol;
    bool takes_prefix = false;  ///< whether an SI prefix may be added, as for "V/m"

    /// Formats a value with at most four digits: "12.5 fs".
    [[nodiscard]] std::string measure(double value) const;
};

struct Axis {
    std::string name;
    Unit unit;
    Range range;  ///< must have a size, and be positive if the axis is logarithmic
    bool logarithmic = false;

    /// The value's position along the axis: 0 at the lower end, and 1 at the upper.
    [[nodiscard]] double share(double value) const;
};

struct Tick {
    double share;
    std::string text;  ///< a minor tick has none
};

struct AxisTicks {
    std::vector<Tick> ticks;
    std::string label;  ///< with the unit, and the power of ten that the ticks leave out
};

/// Chooses ticks at round values, with roughly `max_texts` labels at most.
AxisTicks rule(const Axis& axis, double max_texts);

}  // namespace trine::plots
