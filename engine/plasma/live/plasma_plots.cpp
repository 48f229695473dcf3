#include "engine/plasma/live/plasma_plots.h"

namespace trine::engine {
namespace {

constexpr plots::Colour fit_colour{0.1f, 0.1f, 0.1f};

/// "position/x" gives "x", and "momentum/x" gives "ux".
std::string coordinate_in(const std::string& dataset) {
    return fmt::format("{}{}", dataset.starts_with("momentum") ? "u" : "", dataset.back());
}

}  // namespace

std::vector<std::string> coordinates_of(const PlasmaLayout& layout) {
    std::vector<std::string> names(axis_names.begin(), axis_names.begin() + layout.cells.size());
    names.insert(names.end(), {"ux", "uy", "uz"});
    return names;
}

const std::vector<double>& values_of(const PlasmaParticles& particles, std::string_view coordinate) {
    return (coordinate.front() == 'u' ? particles.u : particles.position).at(coordinate.back() - 'x');
}

plots::Plot phase_plot(const PlasmaDescription& description, const PlasmaSnapshot& snapshot,
                       const std::array<std::string, 2>& coordinates, const std::vector<bool>& hidden) {
    const auto read = [&](std::uint64_t, const std::vector<std::string>& datasets, const ParticleSource::Visit& visit) {
        for (std::size_t i = 0; i < snapshot.species.size(); ++i) {
            const PlasmaParticles& one = snapshot.species[i];
            if (hidden[i]) continue;
            visit({values_of(one, coordinate_in(datasets[0])), values_of(one, coordinate_in(datasets[1])), one.weight});
        }
    };
    const auto ends = [&](std::uint64_t, int axis) {
        return std::array{snapshot.box[axis].lower, snapshot.box[axis].upper};
    };
    const std::uint64_t only = 0;
    return phase_panel(description.layout, {"phase space", read, ends}, coordinates, {&only, 1}).plot(only);
}

FittedPlot history_plot(const PlasmaDescription& description, const PlasmaSnapshot& snapshot, const std::string& name,
                        std::optional<plots::Range> span) {
    const History& history = snapshot.history;
    const HistorySource source{description.layout, description.columns,
                               history.size() > 0 ? history.values[0].back() : 0,
                               [&](const auto& visit) { history.size() > 0 ? visit(history) : void(); }};
    FittedPlot made{history_panel(source, name).value().plot({})};
    if (snapshot.time < source.end) made.plot.cursor = snapshot.time;
    const bool modes = name == "modes";
    if (!modes && name != "energy") return made;

    const plots::Line* strongest = nullptr;
    for (const plots::Line& line : made.plot.lines) {
        if (!modes && line.name != "electric" && line.name != "magnetic") continue;
        if (strongest == nullptr || std::ranges::max(line.y) > std::ranges::max(strongest->y)) strongest = &line;
    }
    if (strongest != nullptr) made.fit = fit_rate(strongest->x, strongest->y, span);
    if (!made.fit) return made;

    plots::Line fitted{.colour = fit_colour, .weight = 1.5};
    for (const double time : {made.fit->span.lower, made.fit->span.upper}) {
        fitted.x.push_back(time);
        fitted.y.push_back(std::exp(made.fit->intercept + made.fit->rate * time));
    }
    if (!modes) made.fit->rate /= 2;
    fitted.name = fmt::format("γ = {}{:.3g} {}", made.fit->rate < 0 ? "−" : "", std::abs(made.fit->rate),
                              description.layout.si ? "/ s" : "ω_p");
    made.plot.lines.push_back(std::move(fitted));
    return made;
}

}  // namespace trine::engine
