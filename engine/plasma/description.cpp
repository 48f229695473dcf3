#include "engine/plasma/description.h"

#include <numeric>

#include "engine/output/json.h"
#include "engine/output/portable_path.h"
#include "engine/plasma/history.h"
#include "engine/plasma/names.h"

namespace trine::engine {
namespace {

using particles::Deck;

template <class Enum>
const char* word_for(Enum value, std::initializer_list<const char*> words) {
    return std::data(words)[std::size_t(value)];
}

template <class Describe>
Json for_each_axis(const Deck& deck, const Describe& describe) {
    Json list = Json::array();
    for (int axis = 0; axis < deck.dimensions; ++axis) list.push_back(std::invoke(describe, deck.axes[axis]));
    return list;
}

template <class Enum>
Json describe_ends(const std::array<Enum, 2>& ends, std::initializer_list<const char*> words) {
    return Json::array({word_for(ends[0], words), word_for(ends[1], words)});
}

Json describe_species(const particles::Species& species) {
    const bool fills_cells = species.positions.empty() && !species.bunch;
    return {{"name", species.name},
            {"charge", species.charge},
            {"mass", species.mass},
            {"per_cell", fills_cells ? Json(species.per_cell) : Json()},
            {"start", fills_cells ? word_for(species.start, {"quiet", "lattice", "random"}) : Json()},
            {"tracer", species.tracer}};
}

}  // namespace

Json settings_of(const Deck& deck) {
    const auto field_ends = [](const particles::Axis& axis) {
        return describe_ends(axis.fields, {"periodic", "conducting", "absorbing"});
    };
    const auto particle_ends = [](const particles::Axis& axis) {
        return describe_ends(axis.particles, {"periodic", "reflecting", "absorbing"});
    };
    Json species = Json::array(), modes = Json::array();
    for (const particles::Species& one : deck.species) species.push_back(describe_species(one));
    for (const particles::Mode& mode : deck.output.modes) modes.push_back(mode.name);
    Json settings = {{"deck", absolute_path(deck.source)},
                     {"overrides", deck.settings},
                     {"units", deck.si ? "SI" : "normalised"},
                     {"reference_density", deck.si ? Json() : Json(deck.reference_density)},
                     {"solver", word_for(deck.solver, {"electromagnetic", "electrostatic"})},
                     {"precision", deck.float64 ? "float64" : "float32"},
                     {"order", deck.order},
                     {"pusher", word_for(deck.pusher, {"boris", "vay", "higuera-cary"})},
                     {"smoothing", deck.smoothing},
                     {"background", word_for(deck.background, {"none", "uniform", "matched"})},
                     {"deterministic", deck.deterministic},
                     {"seed", deck.seed},
                     {"cells", for_each_axis(deck, &particles::Axis::cells)},
                     {"lower", for_each_axis(deck, &particles::Axis::lower)},
                     {"upper", for_each_axis(deck, &particles::Axis::upper)},
                     {"field_ends", for_each_axis(deck, field_ends)},
                     {"particle_ends", for_each_axis(deck, particle_ends)},
                     {"absorber_cells", deck.absorber_cells},
                     {"window_start", deck.window_start ? Json(*deck.window_start) : Json()},
                     {"dt", deck.dt},
                     {"steps", deck.steps},
                     {"species", species},
                     {"every", deck.output.every},
                     {"output_fields", deck.output.fields},
                     {"output_particles", deck.output.particles},
                     {"modes", modes}};
    for (const particles::Histogram& histogram : deck.output.histograms) {
        Json axes = Json::array();
        for (const particles::HistogramAxis& axis : histogram.axes) axes.push_back(axis.text);
        settings["histograms"].push_back({{"name", histogram.name}, {"axes", axes}});
    }
    return settings;
}

std::int64_t count_snapshots(const Deck& deck) {
    return 1 + deck.steps / deck.output.every + (deck.steps % deck.output.every != 0 ? 1 : 0);
}

double bytes_per_snapshot(const Deck& deck, const particles::ResourceEstimate& estimate) {
    const double real = deck.float64 ? sizeof(double) : sizeof(float);
    const double cells = double(deck.axes[0].cells) * deck.axes[1].cells * deck.axes[2].cells;
    const double position_and_id = double(deck.dimensions * sizeof(double) + sizeof(std::uint64_t));
    const double momentum_and_weight = 4 * real;
    double bytes = 0;
    for (const std::string& field : deck.output.fields) bytes += (is_scalar_field(field) ? 1 : 3) * real * cells;
    for (const particles::Histogram& one : deck.output.histograms)
        bytes += double(sizeof(double)) * one.axes[0].bins * (one.axes.size() > 1 ? one.axes[1].bins : 1);
    for (std::size_t i = 0; i < deck.species.size(); ++i) {
        if (std::ranges::count(deck.output.particles, deck.species[i].name) == 0) continue;
        bytes += double(estimate.peak_count[i]) * (position_and_id + momentum_and_weight);
    }
    return bytes;
}

std::int64_t max_particles(const particles::ResourceEstimate& estimate) {
    return std::accumulate(estimate.peak_count.begin(), estimate.peak_count.end(), std::int64_t{0});
}

double disk_bytes(const Deck& deck, const particles::ResourceEstimate& estimate) {
    return double(count_snapshots(deck)) * bytes_per_snapshot(deck, estimate);
}

// A checkpoint has at least E and B, and each particle's position, momentum and weight.
DiskForecast disk_forecast(const Deck& deck, const particles::ResourceEstimate& estimate) {
    const double history = double(deck.steps + 1) * double(sizeof(double) * (1 + history_columns(deck).size()));
    const double cells = double(deck.axes[0].cells) * deck.axes[1].cells * deck.axes[2].cells;
    const double reals = 6 * cells + double(max_particles(estimate)) * (deck.dimensions + 4);
    return {deck.steps, disk_bytes(deck, estimate) + history, reals * (deck.float64 ? sizeof(double) : sizeof(float))};
}

}  // namespace trine::engine
