#include "engine/tokamak/description.h"

#include "engine/output/json.h"
#include "engine/output/portable_path.h"
#include "foundation/rounding.h"

namespace trine::engine {
namespace {

namespace fs = std::filesystem;
using tokamak::Deck, tokamak::ResourceEstimate;

Json path_or_null(const fs::path& path) { return path.empty() ? Json() : Json(absolute_path(path)); }
Json positive_or_null(double value) { return value > 0 ? Json(value) : Json(); }

Json gyrokinetic_settings(const tokamak::Gyrokinetic& model) {
    return {{"toroidal_numbers", model.toroidal_numbers},
            {"temperature_ratio", model.electron_temperature},
            {"polarisation", model.polarisation == tokamak::Polarisation::pade ? "pade" : "long wavelength"},
            {"mesh_rims", {model.mesh.inner, model.mesh.outer}},
            {"mesh_spacing", model.mesh.spacing},
            {"mesh_order", model.mesh.order},
            {"knot_spacing", model.filter.knot_spacing},
            {"harmonics", model.filter.harmonics},
            {"markers", model.markers.count},
            {"ring_points", model.markers.ring_points},
            {"marker_temperature", model.markers.temperature},
            {"marker_margin", model.markers.margin},
            {"seed", model.markers.seed}};
}

/// The number of potentials saved for each toroidal number, including the last step's.
std::int64_t count_potentials(const Deck& deck) { return 1 + (deck.every > 0 ? divide_up(deck.steps, deck.every) : 0); }

}  // namespace

Json settings_of(const Deck& deck) {
    const tokamak::Equilibrium& equilibrium = deck.equilibrium();
    Json settings = {{"deck", path_or_null(deck.source)},
                     {"overrides", deck.settings},
                     {"model", deck.gyrokinetic ? "gyrokinetic" : "orbits"},
                     {"equilibrium", path_or_null(deck.equilibrium_file)},
                     {"assumed", equilibrium.assumed},
                     {"R0", positive_or_null(equilibrium.metres)},
                     {"B0", positive_or_null(equilibrium.tesla)},
                     {"v_th", positive_or_null(deck.thermal_speed)},
                     {"minor_radius", deck.surfaces->minor_radius()},
                     {"rho_star", deck.rho_star()},
                     {"dt", deck.dt},
                     {"steps", deck.steps},
                     {"every", deck.every}};
    settings.update(deck.gyrokinetic ? gyrokinetic_settings(*deck.gyrokinetic)
                                     : Json{{"orbits", deck.orbits.size()}, {"punctures", deck.punctures}});
    return settings;
}

Json describe(const ModeRecord& mode) {
    const GyrokineticFit& fit = mode.fit;
    Json row = {{"n", mode.n},
                {"steps", mode.history.back().step},
                {"growth_rate", fit.growth_rate},
                {"growth_rate_error", fit.growth_rate_error},
                {"frequency", fit.frequency},
                {"frequency_error", fit.frequency_error}};
    if (fit.residual_flow) row["residual_flow"] = *fit.residual_flow;
    row["warning"] = fit.warning;
    return row;
}

Json describe(const std::vector<ModeRecord>& modes) {
    Json rows = Json::array();
    for (const ModeRecord& mode : modes) rows.push_back(describe(mode));
    return rows;
}

Json describe(const OrbitsRecord& record) {
    const auto largest = [](const std::vector<double>& drifts) {
        return drifts.empty() ? 0 : std::ranges::max(drifts);
    };
    return {{"lost", std::ranges::count_if(record.orbits, &Orbit::lost)},
            {"energy_drift", largest(record.energy_drift)},
            {"momentum_drift", largest(record.momentum_drift)}};
}

std::string about_mode(int n, const std::string& warning) { return fmt::format("n = {}: {}", n, warning); }

ResourceEstimate estimate_all(const Deck& deck) {
    ResourceEstimate most{.warnings = deck.equilibrium().warnings};
    if (!deck.gyrokinetic) return most;
    const std::vector<int>& numbers = deck.gyrokinetic->toroidal_numbers;
    std::vector<ResourceEstimate> each;
    for (const int n : numbers) each.push_back(tokamak::estimate_resources(deck, n));
    for (std::size_t i = 0; i < each.size(); ++i) {
        most.triangles = each[i].triangles;
        most.nodes = each[i].nodes;
        most.columns = std::max(most.columns, each[i].columns);
        most.device_bytes = std::max(most.device_bytes, each[i].device_bytes);
        most.host_bytes = std::max(most.host_bytes, each[i].host_bytes);
        for (const std::string& warning : each[i].warnings) {
            const auto has_it = [&](const ResourceEstimate& one) {
                return std::ranges::count(one.warnings, warning) > 0;
            };
            if (has_it(most)) continue;
            most.warnings.push_back(std::ranges::all_of(each, has_it) ? warning : about_mode(numbers[i], warning));
        }
    }
    return most;
}

// Three doubles for each node of each potential; or every point and puncture that the orbits may have.
double disk_bytes(const Deck& deck, const ResourceEstimate& estimate) {
    const auto records = double(count_potentials(deck));
    if (!deck.gyrokinetic) {
        constexpr double point = sizeof(OrbitPoint) + sizeof(int), outcome = 2 * sizeof(double) + sizeof(int);
        return double(deck.orbits.size()) * ((std::max(records, 2.0) + deck.punctures) * point + outcome);
    }
    const double potentials = records * double(deck.gyrokinetic->toroidal_numbers.size());
    return double(estimate.nodes * sizeof(double)) * (2 + 3 * potentials);
}

// A checkpoint has at least each marker's five coordinates and complex weight.
DiskForecast disk_forecast(const Deck& deck, const ResourceEstimate& estimate) {
    if (!deck.gyrokinetic) return {deck.steps, disk_bytes(deck, estimate), 0};
    const double history =
        double(deck.steps) * double(sizeof(GyrokineticSample) * deck.gyrokinetic->toroidal_numbers.size());
    return {deck.steps, disk_bytes(deck, estimate) + history,
            double(deck.gyrokinetic->markers.count) * 7 * sizeof(float)};
}

}  // namespace trine::engine
