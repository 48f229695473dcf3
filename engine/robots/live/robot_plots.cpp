#include "engine/robots/live/robot_plots.h"

#include "engine/plots/lettering.h"

namespace trine::engine {
namespace {

constexpr std::size_t max_plots = 3;
constexpr double margin = 0.06, shortest_span = 1;  // s
constexpr plots::Colour total_colour{0.15f, 0.15f, 0.15f};

plots::Line line_of(const RobotSnapshot& snapshot, int place, const Channel& channel, std::size_t index) {
    const bool is_total = channel.kind == Channel::Kind::cost && channel.name == "total";
    plots::Line line{channel.kind == Channel::Kind::planning ? "" : plots::verbatim(channel.name),
                     is_total ? total_colour : plots::line_colour(index)};
    for (const auto& reading : snapshot.history) {
        line.x.push_back(reading->time);
        line.y.push_back(reading->values.at(place));
    }
    return line;
}

}  // namespace

std::vector<plots::Plot> channel_plots(const RobotSnapshot& snapshot,
                                       std::span<const std::pair<int, Channel>> channels) {
    constexpr std::array names{"sensor", "position", "control", "cost", "planning time"};
    const double first = snapshot.history.empty() ? 0 : snapshot.history.front()->time;
    const double last = snapshot.history.empty() ? 0 : snapshot.history.back()->time;
    std::vector<plots::Plot> all;
    for (const auto& [place, channel] : channels) {
        const plots::Axis axis{names.at(std::size_t(channel.kind)), {channel.unit == "1" ? "" : channel.unit}};
        auto plot = std::ranges::find_if(all, [&](const plots::Plot& one) {
            return one.y.name == axis.name && one.y.unit.symbol == axis.unit.symbol;
        });
        if (plot == all.end() && all.size() == max_plots) {
            (--plot)->y = {.name = "mixed", .range = all.back().y.range};
        } else if (plot == all.end()) {
            plot = all.insert(plot, {.x = {"t", {"s"}, {first, std::max(last, first + shortest_span)}}, .y = axis});
        }
        plot->lines.push_back(line_of(snapshot, place, channel, plot->lines.size()));
        plot->y.range.include(plots::range_of(plot->lines.back().y));
        if (channel.kind >= Channel::Kind::cost) plot->y.range.include(0);
    }
    for (plots::Plot& plot : all) {
        plot.y.range = plot.y.range.padded(margin);
        if (snapshot.time < last) plot.cursor = snapshot.time;
    }
    return all;
}

}  // namespace trine::engine
