#include "particles/pic/processes/gas_collisions.h"

TRINE_DECLARE_KERNEL(gas_collisions32, GasCollisionArgs)
TRINE_DECLARE_KERNEL(gas_collisions64, GasCollisionArgs)

namespace trine::particles {
namespace {

constexpr double any_g_squared = 1e30, max_trial_rate = 1e6;

static_assert(int(GasProcess::elastic) == kernel::ELASTIC && int(GasProcess::backscatter) == kernel::BACKSCATTER &&
              int(GasProcess::excitation) == kernel::EXCITATION &&
              int(GasProcess::ionisation) == kernel::IMPACT_IONISATION);

double area_at(const CrossSection& table, double energy) {
    const auto above = std::size_t(std::ranges::upper_bound(table.energies, energy) - table.energies.begin());
    if (above == 0 || above == table.energies.size()) return above == 0 ? table.areas.front() : table.areas.back();
    const double share = (energy - table.energies[above - 1]) / (table.energies[above] - table.energies[above - 1]);
    return std::lerp(table.areas[above - 1], table.areas[above], share);
}

/// A bound on the sum of sigma v / c, for g^2 up to a limit. Between two of the tables' points the sum of sigma is
/// linear, and v rises.
double max_sigma_v(std::span<const GasCollision* const> collisions, double rest_energy, double g_squared) {
    const double highest = rest_energy * g_squared / (std::sqrt(1 + g_squared) + 1);
    std::vector<double> energies{0, highest};
    for (const GasCollision* one : collisions) std::ranges::copy(one->cross_section.energies, back_inserter(energies));
    std::erase_if(energies, [&](double energy) { return energy > highest; });
    std::ranges::sort(energies);
    const auto total_at = [&](double energy) {
        double sum = 0;
        for (const GasCollision* one : collisions) sum += area_at(one->cross_section, energy);
        return sum;
    };
    double bound = 0;
    for (std::size_t i = 1; i < energies.size(); ++i) {
        const double kinetic = energies[i] / rest_energy, speed = std::sqrt(kinetic * (kinetic + 2)) / (kinetic + 1);
        bound = std::max(bound, speed * std::max(total_at(energies[i - 1]), total_at(std::nextafter(energies[i], 0))));
    }
    return bound;
}

}  // namespace

GasCollider::GasCollider(Queue& queue, const Mesh& mesh, const Deck& deck, int species, int gas)
    : queue_(queue), deck_(deck), species_(species), gas_(gas) {
    const double mass = deck.species[species].mass, atom_mass = deck.gases[gas].mass;
    args_.mass_share = atom_mass / (mass + atom_mass);
    args_.thermal_speed = float(std::sqrt(deck.gases[gas].temperature / atom_mass));
    const double rest_energy = mass * args_.mass_share * si::electron_rest_energy;
    const Units units = deck.units_in_si();
    const double column_density = upload_densities(mesh) * units.density * si::c * deck.dt * units.time;

    std::vector<kernel::GasChannel> channels;
    std::vector<float> energies, cross_sections;
    for (const GasCollision& collision : deck.gas_collisions) {
        if (collision.species != species || collision.gas != gas) continue;
        const CrossSection& table = collisions_.emplace_back(&collision)->cross_section;
        channels.push_back({int(collision.process), float(collision.threshold / rest_energy), int(energies.size()),
                            int(energies.size() + table.energies.size())});
        for (const double energy : table.energies) energies.push_back(float(energy / rest_energy));
        for (const double area : table.areas) cross_sections.push_back(float(column_density * area));
        if (collision.process == GasProcess::ionisation)
            most_ionisations_ += column_density * max_sigma_v(std::array{&collision}, rest_energy, any_g_squared);
    }
    for (int k = 0; k < kernel::SPEED_CLASSES; ++k) {
        const double g_squared = k == 0 ? any_g_squared : std::ldexp(1, 1 - k);
        args_.trial_rates[k] = float(column_density * max_sigma_v(collisions_, rest_energy, g_squared));
    }
    if (args_.trial_rates[0] > max_trial_rate) {
        throw input_error(
            "{}: fast {} may collide {:.3g} times in a step with {}, and the most is {:g}; shorten the step",
            deck.source, deck.species[species].name, args_.trial_rates[0], deck.gases[gas].name, max_trial_rate);
    }
    args_.channel_count = int(channels.size());
    args_.channels = (channels_ = queue.upload(channels)).ptr();
    args_.energies = (energies_ = queue.upload(energies)).ptr();
    args_.cross_sections = (cross_sections_ = queue.upload(cross_sections)).ptr();
}

double GasCollider::upload_densities(const Mesh& mesh) {
    const Formula& density = deck_.gases[gas_].density;
    const std::optional<double> uniform = density.constant();
    args_.is_uniform = int(uniform.has_value());
    if (uniform) return *uniform;
    std::vector<double> values(mesh.cells());
    for (std::int64_t cell = 0; cell < mesh.cells(); ++cell) values[cell] = density(mesh.cell_centre(cell));
    const auto [least, peak] = std::ranges::minmax(values);
    if (least < 0) throw input_error("{} may not be negative, and falls to {:g}", density.source(), least);
    std::vector<float> relative;
    for (const double value : values) relative.push_back(peak > 0 ? float(value / peak) : 0);
    args_.densities = (densities_ = queue_.upload(relative)).ptr();
    std::ranges::copy(mesh.grid.cells, args_.cells);
    return peak;
}

void GasCollider::apply(ParticleSpecies& particles, std::int64_t step, kernel::Ptr<kernel::int64> lost_energy,
                        IonisationEvents& events, Births& births) {
    args_.range = particles.pushed();
    args_.key = draw_key(deck_, Process::gas_collisions, species_ * deck_.gases.size() + gas_, step);
    args_.lost_energy = lost_energy;
    args_.has_ledger = int(lost_energy.at != nullptr);
    if (most_ionisations_ > 0) args_.list = events.start(std::llround(2 * most_ionisations_ * args_.range.capacity));
    queue_.run("collide with gas", deck_.float64 ? kernel::gas_collisions64 : kernel::gas_collisions32,
               teams_for(args_.range), args_);
    if (most_ionisations_ == 0) return;
    if (events.download() > 0)
        throw make_error("{}: step {} has too many ionisations to list; shorten the step", deck_.source, step);
    for (const kernel::IonisationEvent& event : events.take()) {
        const double weight = event.weight * particles.weight_unit();
        births[collisions_[event.outcome]->ions].push_back(product_of(event, event.ion_u, weight));
        births[species_].push_back(product_of(event, event.electron_u, weight));
    }
}

}  // namespace trine::particles
