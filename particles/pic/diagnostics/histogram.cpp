#include "particles/pic/diagnostics/histogram.h"

#include <algorithm>
#include <cmath>

namespace trine::particles {

PlasmaField bin_particles(const Deck& deck, const Histogram& histogram, const PlasmaParticles& particles) {
    PlasmaField field;
    std::size_t bins = 1;
    double bin_size = 1;
    for (const HistogramAxis& axis : histogram.axes) {
        field.points.push_back(axis.bins);
        bin_size *= field.spacing.emplace_back((axis.upper - axis.lower) / axis.bins);
        field.first.push_back(axis.lower + field.spacing.back() / 2);
        bins *= axis.bins;
    }

    const Species& species = deck.species[histogram.species];
    std::vector<std::pair<std::size_t, double>> terms;
    double largest = 0;
    for (std::size_t i = 0; i < particles.id.size(); ++i) {
        Point position{};
        for (int a = 0; a < deck.dimensions; ++a) position[a] = particles.position[a][i];
        const Point u{particles.u[0][i], particles.u[1][i], particles.u[2][i]};
        const double squared = u[0] * u[0] + u[1] * u[1] + u[2] * u[2];
        const Arguments arguments{.u = u,
                                  .energy = species.mass * deck.rest_energy() * squared / (std::sqrt(1 + squared) + 1)};
        std::size_t bin = 0;
        bool is_inside = true;
        for (std::size_t a = histogram.axes.size(); a-- > 0 && is_inside;) {
            const HistogramAxis& axis = histogram.axes[a];
            const double place = (axis.quantity(position, arguments) - axis.lower) / field.spacing[a];
            is_inside = place >= 0 && place < axis.bins;
            if (is_inside) bin = bin * axis.bins + std::size_t(place);
        }
        if (!is_inside) continue;
        const double weight =
            (species.positions.empty() ? particles.weight[i] : 1) * histogram.weight(position, arguments);
        largest = std::max(largest, std::abs(terms.emplace_back(bin, weight).second));
    }

    constexpr double steps = 0x1p90;  // of the fixed point, in the largest term
    std::vector<__int128> sums(bins);
    for (const auto& [bin, weight] : terms) sums[bin] += largest > 0 ? __int128(weight / largest * steps) : 0;
    for (const __int128 sum : sums) field.values.push_back(double(sum) / steps * largest / bin_size);
    return field;
}

}  // namespace trine::particles
