#include "particles/pic/diagnostics/moments.h"

#include <cfloat>

#include "particles/pic/kernels/moments.h"

TRINE_DECLARE_KERNEL(moments32, MomentArgs)
TRINE_DECLARE_KERNEL(moments64, MomentArgs)

namespace trine::particles {
namespace {

std::vector<std::pair<int, int>> sums_for(const MomentField& field) {
    if (field.moment == Moment::density) return {{field.species, kernel::NUMBER_MOMENT}};
    if (field.moment == Moment::current) return {{field.species, kernel::FIRST_FLUX_MOMENT + field.axis}};
    std::vector<std::pair<int, int>> all;
    for (int moment = 0; moment < kernel::MOMENTS; ++moment) all.emplace_back(field.species, moment);
    return all;
}

/// Over m c^2.
double temperature_of(const std::array<double, kernel::MOMENTS>& sums) {
    const double n = sums[kernel::NUMBER_MOMENT];
    if (n <= 0) return 0;
    double pressure = sums[kernel::PRESSURE_MOMENT] / n, speed_squared = 0;
    for (int a = 0; a < 3; ++a) {
        const double velocity = sums[kernel::FIRST_FLUX_MOMENT + a] / n;
        pressure -= velocity * sums[kernel::FIRST_MOMENTUM_MOMENT + a] / n;
        speed_squared += velocity * velocity;
    }
    return std::max(pressure, 0.0) / (3 * std::sqrt(std::max(1 - speed_squared, DBL_EPSILON)));
}

}  // namespace

Moments::Moments(Queue& queue, const Mesh& mesh, const Domain& domain, const Deck& deck,
                 std::deque<ParticleSpecies>& species)
    : queue_(queue), mesh_(mesh), domain_(domain), deck_(deck), species_(species) {
    for (int a = 0; a < 3; ++a) nodes_[a] = mesh.grid.cells[a] + int(mesh.grid.periodic[a] == 0);
    if (deck.output.average_steps == 1) return;
    for (const std::string& name : deck.output.fields) {
        for (const char* axis : {"", "x", "y", "z"}) {
            const std::optional<MomentField> field = deck.find_moment(name + axis);
            if (!field) continue;
            std::ranges::copy(sums_for(*field), back_inserter(averaged_));
        }
    }
    std::ranges::sort(averaged_);
    averaged_.erase(std::ranges::unique(averaged_).begin(), averaged_.end());
    for (Average& average : averages_) {
        for (const Key& key : averaged_) average.totals[key].resize(std::size_t(nodes_[0]) * nodes_[1] * nodes_[2]);
    }
}

std::map<Moments::Key, std::vector<double>> Moments::deposit(const std::vector<Key>& keys) {
    const std::size_t count = std::size_t(nodes_[0]) * nodes_[1] * nodes_[2];
    if (sums_.size() == 0) sums_ = {queue_.device(), 2 * count};
    kernel::MomentArgs args{.sums = sums_.ptr(), .nodes = {nodes_[0], nodes_[1], nodes_[2]}};
    std::map<Key, std::vector<double>> densities;
    for (int packed = -1; const auto& [s, moment] : keys) {
        if (std::exchange(packed, s) != s) args.range = species_[s].compact();
        args.moment = moment;
        queue_.zero(sums_);
        queue_.run("deposit moment", mesh_.float64 ? kernel::moments64 : kernel::moments32, teams_for(args.range),
                   args);
        std::vector<kernel::int64> sums = queue_.download(sums_);
        domain_.ranks().sum(sums);
        std::vector<double>& values = densities[{s, moment}] = std::vector<double>(count);
        for (std::size_t i = 0; i < count; ++i) {
            values[i] = (double(sums[2 * i]) + double(sums[2 * i + 1]) / kernel::FINE_STEPS) / kernel::COARSE_STEPS *
                        species_[s].density_unit();
            for (std::size_t a = 0, rest = i; a < 3; rest /= nodes_[a++]) {  // a node on a wall has half a cell
                if (mesh_.grid.periodic[a] == 0 && rest % nodes_[a] % mesh_.grid.cells[a] == 0) values[i] *= 2;
            }
        }
    }
    return densities;
}

void Moments::add_step(Average& average, std::int64_t snapshot, std::int64_t step) {
    const std::int64_t ahead = snapshot - step;
    if (ahead < 0 || ahead >= deck_.output.average_steps || ahead % deck_.output.average_stride != 0) return;
    if (std::exchange(average.snapshot, snapshot) != snapshot) average.samples = 0;
    for (const auto& [key, values] : deposit(averaged_)) {
        std::vector<double>& total = average.totals.at(key);
        for (std::size_t i = 0; i < total.size(); ++i) total[i] = (average.samples > 0 ? total[i] : 0) + values[i];
    }
    ++average.samples;
}

void Moments::end_step(std::int64_t step) {
    if (averaged_.empty()) return;
    const std::int64_t every = deck_.output.every;
    add_step(averages_[0], step + (every - step % every) % every, step);
    if (deck_.steps % every != 0) add_step(averages_[1], deck_.steps, step);
}

std::vector<double> Moments::values(const MomentField& field, std::int64_t step) {
    const std::vector<Key> keys = sums_for(field);
    const Average& average = averages_[int(averages_[0].snapshot != step)];
    const bool is_averaged = average.snapshot == step && std::ranges::includes(averaged_, keys);
    const auto present = deposit(is_averaged ? std::vector<Key>() : keys);
    std::vector<std::span<const double>> sums;
    for (const Key& key : keys) sums.emplace_back((is_averaged ? average.totals : present).at(key));

    const Species& species = deck_.species[field.species];
    const double unit =
        (field.moment == Moment::current ? species.charge * mesh_.units.charge * mesh_.units.speed() : 1) /
        double(is_averaged ? average.samples : 1);
    std::vector<double> values(sums[0].size());
    for (std::size_t i = 0; i < values.size(); ++i) {
        std::array<double, kernel::MOMENTS> at_node{};
        for (std::size_t m = 0; m < sums.size(); ++m) at_node[m] = sums[m][i];
        values[i] = field.moment == Moment::temperature ? species.mass * deck_.rest_energy() * temperature_of(at_node)
                                                        : unit * at_node[0];
    }
    return values;
}

void Moments::serialise(Archive& archive) {
    if (averaged_.empty()) return;
    for (Average& average : averages_) {
        archive.within(&average == averages_.data() ? "regular" : "last", [&] {
            archive.serialise("samples", average.samples);
            archive.serialise("snapshot", average.snapshot);
            for (auto& [key, total] : average.totals) {
                archive.serialise_span<double>(fmt::format("{}/{}", deck_.species[key.first].name, key.second),
                                               std::span(total));
            }
        });
    }
}

}  // namespace trine::particles
