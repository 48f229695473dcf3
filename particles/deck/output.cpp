// [output]: what snapshots hold, and which modes the history follows.
#include <algorithm>

#include "foundation/rounding.h"
#include "particles/deck/readers.h"
#include "particles/pic/kernels/array_sizes.h"

namespace trine::particles {
namespace {

constexpr std::int64_t default_snapshots = 10;
constexpr std::size_t max_modes = kernel::MAX_MODES;
constexpr std::array<std::string_view, 6> field_components{"Ex", "Ey", "Ez", "Bx", "By", "Bz"};

std::vector<std::string> read_names(const Value& value, std::span<const std::string_view> known) {
    std::vector<std::string> names;
    for (const Value& item : value.items()) {
        if (known.empty()) throw value.error("must be empty, because the deck has no species");
        const std::string_view name = known[item.index_in(known)];
        if (std::ranges::count(names, name) != 0) throw value.error("names {} twice", name);
        names.emplace_back(name);
    }
    return names;
}

std::vector<std::string> read_field_names(Section& output, bool has_light) {
    const std::optional<Value> value = output.find("fields");
    if (!value) return has_light ? std::vector<std::string>{"E", "B", "rho"} : std::vector<std::string>{"E", "rho"};
    std::vector<std::string> names = read_names(*value, Words{"E", "B", "j", "rho", "phi"});
    for (const std::string& name : names) {
        if (!has_light && (name == "B" || name == "j"))
            throw value->error("names {}, which {}", name, only_electromagnetic);
        if (has_light && name == "phi") throw value->error("names phi, which is only for the electrostatic solver");
    }
    return names;
}

/// Adds a field for each moment of each species.
void read_moments(Section& output, Deck& deck) {
    const std::optional<Value> value = output.find("moments");
    if (!value) return output.refuse("average", "is only for moments");
    for (const std::string& moment : read_names(*value, Words{"density", "j", "temperature"})) {
        for (const Species& species : deck.species) {
            if (species.positions.empty()) deck.output.fields.push_back(species.name + '_' + moment);
        }
    }
    Section average = output.section("average", {"steps", "stride"});
    if (!output.find("average")) return;
    deck.output.average_steps = average.need("steps", "how many to average, up to a snapshot").whole(1, INT64_MAX);
    if (deck.output.average_steps > deck.output.every)
        throw average.error("steps", fmt::format("must be at most the {} between snapshots", deck.output.every));
    if (const auto stride = average.find("stride"))
        deck.output.average_stride = stride->whole(1, deck.output.average_steps);
}

std::vector<std::string> read_species_names(Section& output, const Deck& deck) {
    std::vector<std::string_view> all;
    for (const Species& species : deck.species) all.emplace_back(species.name);
    const std::optional<Value> value = output.find("particles");
    return value ? read_names(*value, all) : std::vector<std::string>(all.begin(), all.end());
}

/// A number of wavelengths along x, or one for each axis.
Mode read_mode(const Value& value, int component, const Deck& deck) {
    Mode mode{.component = component, .name = std::string(field_components[component])};
    const std::vector<Value> waves = value.per_axis(value.is_list() ? deck.dimensions : 1);
    for (std::size_t axis = 0; axis < waves.size(); ++axis) {
        const int most = deck.axes[axis].cells / 2;
        mode.waves[axis] = int(waves[axis].whole(-most, most));
        mode.name += fmt::format("_{}", mode.waves[axis]);
    }
    return mode;
}

std::vector<Mode> read_modes(Section& output, const Deck& deck) {
    if (!output.find("modes")) return {{.component = 0, .waves = {1, 0, 0}, .name = "Ex_1"}};
    Section section = output.section("modes", {"Ex", "Ey", "Ez", "Bx", "By", "Bz"});
    std::vector<Mode> modes;
    for (int component = 0; component < std::ssize(field_components); ++component) {
        const std::optional<Value> list = section.find(field_components[component]);
        if (!list) continue;
        for (const Value& item : list->items()) {
            if (component >= 3 && deck.solver == Solver::electrostatic) throw item.error("{}", only_electromagnetic);
            Mode mode = read_mode(item, component, deck);
            if (std::ranges::count(modes, mode.name, &Mode::name) != 0) throw item.error("has {} twice", mode.name);
            modes.push_back(std::move(mode));
            if (modes.size() > max_modes) throw output.error("modes", fmt::format("may have at most {}", max_modes));
        }
    }
    return modes;
}

}  // namespace

std::optional<MomentField> Deck::find_moment(std::string_view name) const {
    const std::size_t split = name.rfind('_');
    const auto owner = std::ranges::find(species, name.substr(0, split), &Species::name);
    if (split == name.npos || owner == species.end()) return std::nullopt;
    const int index = int(owner - species.begin());
    const std::string_view moment = name.substr(split + 1);
    if (moment == "density") return {{index, Moment::density}};
    if (moment == "temperature") return {{index, Moment::temperature}};
    if (moment == "jx" || moment == "jy" || moment == "jz") return {{index, Moment::current, moment[1] - 'x'}};
    return std::nullopt;
}

void read_output(Section& root, Deck& deck) {
    Section output = root.section(
        "output", {"every", "fields", "particles", "modes", "moments", "average", "probes", "tracks", "balance"});
    const std::optional<Value> every = output.find("every");
    deck.output.every = every ? every->whole(1, std::numeric_limits<std::int64_t>::max())
                              : std::max<std::int64_t>(1, divide_up(deck.steps, default_snapshots));
    deck.output.fields = read_field_names(output, deck.solver == Solver::electromagnetic);
    read_moments(output, deck);
    deck.output.particles = read_species_names(output, deck);
    deck.output.modes = read_modes(output, deck);
}

}  // namespace trine::particles
