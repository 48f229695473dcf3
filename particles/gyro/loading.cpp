// Markers fill an annulus a little wider than the mesh, uniformly in r^2 and the angle. For importance sampling their
// Maxwellian is hotter than the ions'. They follow a Hammersley sequence, with a random shift that the seed sets.
#include "particles/gyro/loading.h"

#include <algorithm>

#include "compute/random.h"
#include "foundation/error.h"
#include "particles/tokamak/device_field.h"

namespace trine::tokamak {
namespace {

using namespace kernel;

constexpr std::array<unsigned, 5> bases{2, 3, 5, 7, 11};
constexpr int starting_harmonics = 3;  // on each side of n q

std::array<double, bases.size()> draw(std::uint64_t seed, int marker) {
    std::array<double, bases.size()> u{};
    for (std::size_t k = 0; k < u.size(); ++k) {
        const double shifted = radical_inverse(marker, bases[k]) + to_unit_interval(split_mix(seed, k));
        u[k] = std::clamp(shifted - std::floor(shifted), 1e-12, 1 - 1e-12);
    }
    return u;
}

/// ln (n (2 pi T)^-3/2).
double log_peak(const Profiles& profiles, double radius) {
    return profiles.log_density(radius) - 1.5 * (std::log(full_turn) + profiles.log_temperature(radius));
}

double envelope(const Gyrokinetic& model, int n, double radius) {
    if (model.envelope) return (*model.envelope)(radius);
    const double across = (radius - model.mesh.inner) / (model.mesh.outer - model.mesh.inner);
    if (n == 0) return across > 0 && across < 1 ? std::sin(full_turn * across) : 0;
    return std::exp(-std::pow(6 * (across - 0.5), 2));
}

/// The initial delta f / f0: a field-aligned perturbation that balloons on the outboard side.
std::complex<double> perturbation(const Deck& deck, int n, double radius, double angle, double phi) {
    const double height = envelope(*deck.gyrokinetic, n, radius);
    if (n == 0) return height;
    const double resonant = n * deck.surfaces->q(radius), straight = deck.surfaces->straight_angle(radius, angle);
    std::complex<double> sum = 0;
    for (int k = -starting_harmonics; k <= starting_harmonics; ++k) {
        const double m = std::round(resonant) + k;
        sum += std::polar(std::exp(-(m - resonant) * (m - resonant) / 2), n * phi - m * straight);
    }
    return height * sum;
}

void place_marker(const Deck& deck, int n, int marker, MarkerTable& table) {
    const Gyrokinetic& model = *deck.gyrokinetic;
    const double margin = model.markers.margin * deck.rho_star();
    const double inner = std::max(model.mesh.inner - margin, 0.0),
                 outer = std::min(model.mesh.outer + margin, last_radius);
    const double share = (outer * outer - inner * inner) / model.markers.count;  // of r^2
    const auto [u_angle, u_speed, u_moment, u_phi, u_ring] = draw(model.markers.seed, marker);

    const double radius = std::sqrt(inner * inner + (marker + 0.5) * share), angle = full_turn * u_angle;
    const PoloidalPoint at = deck.surfaces->point(radius, angle);
    const double temperature = std::exp(model.profiles.log_temperature(radius));
    const double marker_temperature = model.markers.temperature * temperature;
    const double v = std::sqrt(marker_temperature) * inverse_normal(u_speed);
    const double across = -marker_temperature * std::log(1 - u_moment), energy = v * v / 2 + across;

    const double area = deck.surfaces->area_element(radius, angle) * full_turn * share / (2 * radius);
    const double log_volume = std::log(full_turn * at.R * area) + 1.5 * std::log(full_turn * marker_temperature) +
                              energy / marker_temperature;
    const std::complex<double> weight = std::exp(log_volume + log_peak(model.profiles, radius) - energy / temperature) *
                                        perturbation(deck, n, radius, angle, full_turn * u_phi);

    const vec4 state = to_state(deck.equilibrium(), at, full_turn * u_phi, v);
    const std::pair<int, double> values[] = {{ROW_X, state.x},
                                             {ROW_Z, state.y},
                                             {ROW_PHI, state.z},
                                             {ROW_V_PARALLEL, state.w},
                                             {ROW_REAL, weight.real()},
                                             {ROW_IMAGINARY, weight.imag()},
                                             {ROW_MU, across / deck.equilibrium().field_strength(at)},
                                             {ROW_LOG2_VOLUME, log_volume / std::numbers::ln2},
                                             {ROW_RING_X, std::cos(full_turn * u_ring)},
                                             {ROW_RING_Z, std::sin(full_turn * u_ring)}};
    for (const auto& [row, value] : values) table(row, marker) = float(value);
}

}  // namespace

LoadedMarkers load_markers(const Deck& deck, int n) {
    const int count = deck.gyrokinetic->markers.count, blocks = (count - 1) / MARKERS_PER_BLOCK + 1;
    MarkerTable table{std::vector<float>(std::size_t(blocks) * MARKER_ROWS * MARKERS_PER_BLOCK)};
#pragma omp parallel for
    for (int marker = 0; marker < count; ++marker) place_marker(deck, n, marker, table);

    float most = 0;
    for (int marker = 0; marker < count; ++marker)
        most = std::max(most, std::abs(table(ROW_REAL, marker)) + std::abs(table(ROW_IMAGINARY, marker)));
    if (!std::isnormal(most))
        throw input_error("{}: modes.start is zero, or beyond float32, wherever there are markers", deck.source);
    const double unit = double(most) / (LARGE_WEIGHT / 4);
    for (int marker = 0; marker < count; ++marker) {
        for (const int row : {ROW_REAL, ROW_IMAGINARY}) table(row, marker) = float(table(row, marker) / unit);
        for (int row = 0; row < VARIABLES; ++row) table(ROWS_AT_START + row, marker) = table(row, marker);
    }
    return {std::move(table), unit};
}

std::vector<kernel::vec4> tabulate_background(const Deck& deck) {
    constexpr int entries = kernel::BACKGROUND_ENTRIES;
    const Profiles& profiles = deck.gyrokinetic->profiles;
    std::vector<kernel::vec4> table;
    for (int i = 0; i < entries; ++i) {
        const double flux = std::pow((i + 0.5) / entries, 2);
        const double radius = std::min(deck.surfaces->radius_of(flux), last_radius);
        const double inwards = -deck.surfaces->minor_radius() * deck.surfaces->radius_per_flux(flux);
        table.push_back(
            to_vec4(log_peak(profiles, radius) / std::numbers::ln2, std::exp(-profiles.log_temperature(radius)),
                    inwards * profiles.density_gradient(radius), inwards * profiles.temperature_gradient(radius)));
    }
    return table;
}

}  // namespace trine::tokamak
