#include "particles/gyro/basis.h"

#include <algorithm>
#include <cmath>

#include "foundation/assert.h"

namespace trine::tokamak {

Basis::Basis(const Deck& deck, int n) : width(2 * deck.gyrokinetic->filter.harmonics + 1) {
    const Gyrokinetic& model = *deck.gyrokinetic;
    const double across = (model.mesh.outer - model.mesh.inner) / (model.filter.knot_spacing * deck.rho_star());
    knots = {model.mesh.inner, model.mesh.outer, int(across + 1e-9) + 1};
    for (int j = 0; j + 3 < knots.count; ++j) {
        const double centre = (knots.at(j) + knots.at(j + 3)) / 2;
        first_m.push_back(int(std::lround(n * deck.surfaces->q(centre))) - model.filter.harmonics);
    }
}

double Basis::spline(int j, double radius) const {
    const double off_centre = std::abs(along(radius) - j - 1.5);
    const double wide = std::max(1.5 - off_centre, 0.0), narrow = std::max(0.5 - off_centre, 0.0);
    return (wide * wide - 3 * narrow * narrow) / 2;
}

void Basis::columns_at(int j, double radius, double straight_angle, std::span<std::complex<double>> values) const {
    TRINE_ASSERT(j >= 0 && j < splines() && std::ssize(values) == width);
    const std::complex<double> turn = std::polar(1.0, -straight_angle);
    values[0] = std::polar(spline(j, radius), -first_m[j] * straight_angle);
    for (int k = 1; k < width; ++k) values[k] = values[k - 1] * turn;
}

Basis::Range Basis::covered(int j, std::span<const double> radii) const {
    const double end = j + 4 < knots.count ? knots.at(j + 3) : knots.last;
    return {int(std::ranges::upper_bound(radii, knots.at(j)) - radii.begin()),
            int(std::ranges::lower_bound(radii, end) - radii.begin())};
}

std::complex<double> Basis::harmonic(std::span<const std::complex<double>> coefficients, int m, double radius) const {
    TRINE_ASSERT(std::ssize(coefficients) == columns());
    const int last = int(along(radius));
    std::complex<double> sum = 0;
    for (int j = std::max(last - 2, 0); j <= std::min(last, splines() - 1); ++j) {
        const int k = m - first_m[j];
        if (k >= 0 && k < width) sum += spline(j, radius) * coefficients[j * width + k];
    }
    return sum;
}

}  // namespace trine::tokamak
