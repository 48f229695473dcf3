// An axis of a plot or its colour bar: its range, its ticks and its label.
#pragma once

#include <limits>
#include <span>
#include <string>
#include <vector>

namespace trine::plots {

/// It starts empty.
struct Range {
    double lower = std::numeric_limits<double>::infinity(), upper = -lower;

    [[nodiscard]] bool empty() const { return !(lower <= upper); }
    [[nodiscard]] double size() const { return upper - lower; }
    /// Values that are not finite are passed over.
    void include(double value);
    void include(const Range& other);
    /// With this share of its size added at each end; and with some size, even if it had none.
    [[nodiscard]] Range padded(double share) const;
};

/// Of the finite values, without that share of them at each end.
Range range_of(std::span<const double> values, double outliers = 0);

struct Unit {
    std::string symbol;
    bool takes_prefix = false;  ///< as "V/m" does

    /// With four digits at most: "12.5 fs".
    [[nodiscard]] std::string measure(double value) const;
};

struct Axis {
    std::string name;
    Unit unit;
    Range range;  ///< must have a size, and be positive if the axis is logarithmic
    bool logarithmic = false;

    /// 0 at the lower end, and 1 at the upper.
    [[nodiscard]] double share(double value) const;
};

struct Tick {
    double share;
    std::string text;  ///< a minor tick has none
};

struct Ruler {
    std::vector<Tick> ticks;
    std::string label;  ///< with the unit, and the power of ten that the ticks leave out
};

/// With round values, and about so many texts at most.
Ruler rule(const Axis& axis, double most_texts);

}  // namespace trine::plots
