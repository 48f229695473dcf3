#include "particles/pic/diagnostics/ledger_entries.h"

namespace trine::particles {
namespace {

using Read = std::function<double(const LedgerReading&)>;

Read scaled(int accumulator, double unit) {
    return [=](const LedgerReading& at) { return unit * at.row.sums[accumulator]; };
}

Read weighted(int species, int tally, double unit) {
    return [=](const LedgerReading& at) {
        return unit * at.weight_units[species] * at.row.sums[LedgerLayout::of_species(species) + tally];
    };
}

/// By the trapezoidal rule, from a rate times dt.
Read over_step(const Read& rate) {
    return [=](const LedgerReading& at) {
        return (rate(at) + rate({at.previous, at.previous, at.base_u, at.weight_units, 0})) / 2;
    };
}

class EntryList {
public:
    explicit EntryList(const Deck& deck) : deck_(deck), mesh_(deck), layout_(deck) {
        for (std::size_t i = 0; i < deck.output.probes.size(); ++i) add_probe(int(i));
        for (std::size_t i = 0; i < deck.output.tracks.size(); ++i) add_track(int(i));
        if (!deck.output.balance) return;
        for (int s = 0; s < std::ssize(deck.species); ++s) add_species(s);
        add_sources();
        for (const Electrode& electrode : deck.electrodes) add_electrode(electrode);
        add_field_losses();
        add_totals();
    }

    std::vector<LedgerEntry> entries;

private:
    void add_flow(std::string name, Account account, Read read) {
        const bool is_energy = account == Account::energy_in || account == Account::energy_out;
        entries.push_back(
            {std::move(name), is_energy ? Dimension::energy : Dimension::charge, std::move(read), account, true});
    }

    void add_probe(int probe) {
        for (int c = 0; c < kernel::COMPONENTS; ++c) {
            const bool electric = c < kernel::FIRST_MAGNETIC;
            if (!electric && deck_.solver == Solver::electrostatic) return;
            entries.push_back({fmt::format("probe.{}.{}{}", deck_.output.probes[probe].name, "EB"[c / 3], "xyz"[c % 3]),
                               electric ? Dimension::electric : Dimension::magnetic,
                               scaled(layout_.probes + probe * kernel::COMPONENTS + c, mesh_.field_unit(c))});
        }
    }

    void add_track(int index) {
        const Track track = deck_.output.tracks[index];
        const int first = layout_.tracks + index * kernel::TRACK_TALLIES;
        const auto add = [&](const std::string& quantity, Dimension dimension, const Read& read) {
            entries.push_back({fmt::format("track.{}.{}.{}", deck_.species[track.species].name, track.id, quantity),
                               dimension, [=](const LedgerReading& at) {
                                   return at.row.sums[first + kernel::TRACK_PRESENT] == 1 ? read(at) : NAN;
                               }});
        };
        for (int a = 0; a < deck_.dimensions; ++a) {
            add({"xyz"[a]}, Dimension::length, [=, axis = deck_.axes[a]](const LedgerReading& at) {
                const double cells =
                    at.row.sums[first + kernel::TRACK_CELL + a] + double(a == 0 ? at.row.window_cells : 0);
                return axis.lower + (cells + at.row.sums[first + kernel::TRACK_FRACTION + a]) * axis.spacing();
            });
        }
        for (int a = 0; a < 3; ++a) {
            add({'u', "xyz"[a]}, Dimension::momentum, [=](const LedgerReading& at) {
                return at.base_u[track.species][a] + at.row.sums[first + kernel::TRACK_U + a];
            });
        }
    }

    void add_particle_flow(int s, int flow, bool inward, const std::string& suffix) {
        const Species& species = deck_.species[s];
        const std::string ending = (inward ? "_in." : "_out.") + species.name + suffix;
        if (species.charge != 0) {
            add_flow("charge" + ending, inward ? Account::charge_in : Account::charge_out,
                     weighted(s, flow, charge_of(deck_, species)));
        }
        add_flow("energy" + ending, inward ? Account::energy_in : Account::energy_out,
                 weighted(s, flow + 1, rest_energy(s)));
    }

    [[nodiscard]] double rest_energy(int s) const { return deck_.species[s].mass * mesh_.units.energy(); }

    void add_species(int s) {
        const Species& species = deck_.species[s];
        if (!species.positions.empty()) return;
        entries.push_back({"number." + species.name, Dimension::number, weighted(s, kernel::WEIGHT_IN_BOX, 1)});
        if (species.tracer) return;
        if (species.charge != 0) {
            entries.push_back({"charge." + species.name, Dimension::charge,
                               weighted(s, kernel::WEIGHT_IN_BOX, charge_of(deck_, species)), Account::total_charge});
        }
        if (species.has_source || deck_.window_start) add_particle_flow(s, kernel::CREATED_FLOW, true, "");
        for (int index = 0; index < Wall::count; ++index) {
            const Wall wall = Wall::at(index);
            if (deck_.axes[wall.axis].particles[wall.end] == ParticleBoundary::absorbing)
                add_particle_flow(s, kernel::FIRST_EXIT_FLOW + 2 * index, false, '.' + wall.name());
        }
        if (species.ionisation) add_particle_flow(s, kernel::FIRST_EXIT_FLOW + 2 * kernel::IONISED, false, ".ionised");
        if (std::ranges::count(deck_.gas_collisions, s, &GasCollision::species) > 0) {
            add_flow("energy_out." + species.name + ".gas", Account::energy_out,
                     weighted(s, kernel::LOST_TO_GAS, rest_energy(s)));
        }
        if (has_external_e(deck_) && species.charge != 0) {
            add_flow("work.external." + species.name, Account::energy_in,
                     over_step(weighted(s, kernel::EXTERNAL_POWER, rest_energy(s))));
        }
    }

    void add_sources() {
        int accumulator = layout_.work;
        for (const WallLaser& laser : deck_.wall_lasers)
            add_flow("work.laser." + laser.name, Account::energy_in, scaled(accumulator++, mesh_.energy_unit()));
        for (const ImpressedCurrent& current : deck_.currents)
            add_flow("work.current." + current.name, Account::energy_in, scaled(accumulator++, mesh_.energy_unit()));
        if (deck_.smoothing > 0 && deck_.solver == Solver::electromagnetic) {
            add_flow("energy_out.smoothing", Account::energy_out,
                     scaled(layout_.filter, -mesh_.energy_unit() * mesh_.dt / 2));
        }
    }

    // The circuit supplies whatever change of the surface charge the particles do not.
    void add_electrode(const Electrode& electrode) {
        const Wall wall = electrode.wall;
        const int accumulator = layout_.walls + wall.index();
        const double unit =
            mesh_.cell_size() / mesh_.spacing[wall.axis] * mesh_.units.charge * mesh_.units.weight(deck_.dimensions);
        std::vector<Read> absorbed;
        for (int s = 0; s < std::ssize(deck_.species); ++s) {
            absorbed.push_back(
                weighted(s, kernel::FIRST_EXIT_FLOW + 2 * wall.index(), charge_of(deck_, deck_.species[s])));
        }
        const Read supplied = [=](const LedgerReading& at) {
            double charge = unit * (at.row.sums[accumulator] - at.previous.sums[accumulator]) +
                            at.row.injected_charge[wall.index()];
            for (const Read& one : absorbed) charge -= one(at);
            return charge;
        };
        entries.push_back({"surface_charge." + wall.name(), Dimension::charge, scaled(accumulator, unit)});
        add_flow("circuit_charge." + wall.name(), Account::none, supplied);
        add_flow("work.electrode." + wall.name(), Account::energy_in,
                 [=, potential = electrode.potential, dt = deck_.dt](const LedgerReading& at) {
                     const double time = double(at.row.step) * dt;
                     return (potential.at_time(time - dt) + potential.at_time(time)) / 2 * supplied(at);
                 });
    }

    void add_field_losses() {
        for (int index = 0; index < Wall::count; ++index) {
            const Wall wall = Wall::at(index);
            if (deck_.axes[wall.axis].fields[wall.end] != FieldBoundary::absorbing) continue;
            add_flow(
                "field_energy_out." + wall.name(), Account::energy_out,
                over_step(scaled(layout_.walls + index, mesh_.energy_unit() * mesh_.dt / mesh_.spacing[wall.axis])));
        }
        if (!deck_.window_start) return;
        add_flow("field_energy_out.window", Account::energy_out,
                 [first = layout_.unshifted, unit = mesh_.energy_unit() / 2](const LedgerReading& at) {
                     const bool has_moved = at.row.window_cells > at.previous.window_cells;
                     return has_moved ? unit * (at.row.sums[first] + at.row.sums[first + 1]) - at.field_energy : 0;
                 });
    }

    void add_totals() {
        constexpr std::array names{"energy_in",  "energy_out",   "total_charge", "charge_in",
                                   "charge_out", "energy_error", "charge_error"};
        for (int i = 0; i < std::ssize(names); ++i)
            entries.push_back({names[i], names[i][0] == 'e' ? Dimension::energy : Dimension::charge, {}, Account(i)});
    }

    const Deck& deck_;
    Mesh mesh_;
    LedgerLayout layout_;
};

}  // namespace

LedgerLayout::LedgerLayout(const Deck& deck)
    : walls(of_species(int(deck.species.size()))),
      work(walls + Wall::count),
      filter(work + int(deck.wall_lasers.size() + deck.currents.size())),
      unshifted(filter + 1),
      probes(unshifted + 2),
      tracks(probes + kernel::COMPONENTS * int(deck.output.probes.size())),
      size(tracks + kernel::TRACK_TALLIES * int(deck.output.tracks.size())) {}

std::vector<LedgerEntry> ledger_entries(const Deck& deck) { return EntryList(deck).entries; }

}  // namespace trine::particles
