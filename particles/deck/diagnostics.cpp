// [histogram.NAME], and the probes, tracks and balance of [output].
#include <algorithm>

#include "particles/deck/readers.h"
#include "particles/pic/kernels/array_sizes.h"

namespace trine::particles {
namespace {

constexpr std::size_t max_probes = 64, max_tracks = kernel::MAX_TRACKS;
constexpr int default_bins = 100, max_bins = 4096;

Formula particle_formula(const Value& value, const Deck& deck) {
    return value.profile(deck.dimensions, {"ux", "uy", "uz", "energy"});
}

/// A value for each of the histogram's axes, or one for all.
Value for_axis(const Value& value, std::size_t axis, std::size_t axes) {
    if (!value.is_list()) return value;
    if (value.items().size() != axes) throw value.error("must have an entry for each of the {} axes", axes);
    return value.items()[axis];
}

Histogram read_histogram(Section& all, const std::string& name, const Deck& deck) {
    Section section = all.named_section(name, "a histogram has a name, as in [histogram.spectrum]",
                                        {"species", "axes", "bins", "lower", "upper", "weight"});
    const bool is_component = name.size() <= 2 && std::string_view("EBj").find(name[0]) != name.npos;
    if (is_component || name == "rho" || name == "phi" || name == "energy" || name == "modes" || name == "balance" ||
        deck.find_moment(name) || deck.find_moment(name + 'x'))
        throw all.error(name, "has the name of a field or a plot; choose another");
    Histogram histogram{name, read_species_name(section.need("species", "the one to count"), deck), {}, 1};
    const Value given = section.need("axes", "one or two formulas, such as \"energy\" or [\"x\", \"ux\"]");
    const std::vector<Value> axes = given.items();
    if (axes.empty() || axes.size() > 2) throw given.error("must have one or two entries");
    const std::optional<Value> bins = section.find("bins"), lower = section.find("lower");
    const Value upper = section.need("upper", "where the bins end along each axis");
    for (std::size_t a = 0; a < axes.size(); ++a) {
        const HistogramAxis& axis = histogram.axes.emplace_back(HistogramAxis{
            axes[a].text(), particle_formula(axes[a], deck),
            bins ? int(for_axis(*bins, a, axes.size()).whole(1, max_bins)) : default_bins,
            lower ? for_axis(*lower, a, axes.size()).number() : 0, for_axis(upper, a, axes.size()).number()});
        if (!std::isnormal(axis.upper - axis.lower) || axis.upper < axis.lower)
            throw upper.error("must be above lower");
    }
    if (const auto weight = section.find("weight")) histogram.weight = particle_formula(*weight, deck);
    return histogram;
}

void read_probes(Section& output, Deck& deck) {
    Section probes = output.section("probes");
    for (const std::string& name : probes.keys()) {
        probes.require_name(name);
        deck.output.probes.push_back({name, read_point_in_box(*probes.find(name), deck)});
    }
    if (deck.output.probes.size() > max_probes) throw output.error("probes", fmt::format("may have {}", max_probes));
}

void read_tracks(Section& output, Deck& deck) {
    Section section = output.section("tracks");
    std::vector<Track>& tracks = deck.output.tracks;
    for (const std::string& name : section.keys()) {
        const auto species = std::ranges::find(deck.species, name, &Species::name);
        if (species == deck.species.end()) throw section.error(name, "is not a species");
        const Value ids = *section.find(name);
        std::vector<std::uint32_t> seen;
        for (const Value& item : ids.items()) {
            const auto id = std::uint32_t(item.whole(0, UINT32_MAX));
            if (std::ranges::count(seen, id) > 0) throw ids.error("has {} twice", id);
            if (tracks.size() == max_tracks) throw output.error("tracks", fmt::format("may have {} ids", max_tracks));
            tracks.push_back({int(species - deck.species.begin()), seen.emplace_back(id)});
        }
    }
}

bool is_driven(const Deck& deck) {
    return !deck.wall_lasers.empty() || !deck.currents.empty() || !deck.electrodes.empty() ||
           !deck.gas_collisions.empty() || std::ranges::any_of(deck.species, &Species::has_source);
}

}  // namespace

void read_diagnostics(Section& root, Deck& deck) {
    Section histograms = root.section("histogram"), output = root.section("output");
    for (const std::string& name : histograms.keys())
        deck.output.histograms.push_back(read_histogram(histograms, name, deck));
    read_probes(output, deck);
    read_tracks(output, deck);
    const std::optional<Value> balance = output.find("balance");
    deck.output.balance = balance ? balance->flag() : is_driven(deck);
}

}  // namespace trine::particles
