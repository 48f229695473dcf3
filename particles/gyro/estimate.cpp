#include "particles/gyro/markers.h"
#include "particles/gyro/simulation.h"

namespace trine::tokamak {
namespace {

// Kernels index with 32 bits, and the inverse field operator is a dense matrix.
constexpr double max_triangles = 2e6, max_columns = 16384, max_cells = 1 << 28, max_substeps = 1000;
constexpr double enough_markers_per_column = 100;
/// The phase that the mode may advance between two nodes, mid-way across the mesh.
constexpr double max_phase_per_node = 0.8;

/// An upper bound on the cells of the look-up table for point location.
double count_cells(const Deck& deck) {
    const double outer = deck.gyrokinetic->mesh.outer;
    const auto span = [&](double angle) {
        const PoloidalPoint a = deck.surfaces->point(outer, angle),
                            b = deck.surfaces->point(outer, angle + full_turn / 2);
        return 1.1 * std::hypot(a.R - b.R, a.Z - b.Z) / DeviceMesh::lookup_cell_size(deck);
    };
    return span(0) * span(full_turn / 4);
}

/// k_theta rho, mid-way across the mesh.
double poloidal_wavenumber(const Deck& deck, int n) {
    const double middle = (deck.gyrokinetic->mesh.inner + deck.gyrokinetic->mesh.outer) / 2;
    return std::abs(n * deck.surfaces->q(middle)) / middle * deck.rho_star();
}

// A step must follow the phase that a fast ion sees in the filter's outermost harmonic, which turns at
// k_parallel v + k_theta v_drift. Otherwise the growth rate is too low, and the fit does not show it.
int count_substeps(const Deck& deck, int n) {
    constexpr double thermal_speeds = 3, max_phase_per_step = 1.8;
    const Gyrokinetic& model = *deck.gyrokinetic;
    const double middle = (model.mesh.inner + model.mesh.outer) / 2;
    const double speed = thermal_speeds * std::exp(model.profiles.log_temperature(middle) / 2);
    const double frequency = model.filter.harmonics / std::abs(deck.surfaces->q(middle)) * speed +
                             poloidal_wavenumber(deck, n) * speed * speed;
    return int(std::clamp(std::ceil(deck.dt * frequency / max_phase_per_step), 1.0, max_substeps));
}

std::vector<std::string> warnings_for(const Deck& deck, int n, int columns) {
    const Gyrokinetic& model = *deck.gyrokinetic;
    std::vector<std::string> warnings;
    if (model.markers.count < enough_markers_per_column * columns) {
        warnings.push_back(
            fmt::format("{} markers are too few for the filter's {} columns, and will give a growth rate "
                        "that is too low; use at least {}",
                        model.markers.count, columns, enough_markers_per_column * columns));
    }
    const double middle = (model.mesh.inner + model.mesh.outer) / 2;
    const double wavenumber = poloidal_wavenumber(deck, n);
    const double widest = max_phase_per_node * model.mesh.order / wavenumber;
    if (model.mesh.spacing > widest) {
        warnings.push_back(
            fmt::format("k_theta rho is {:.2f} at r = {:g}, which needs a mesh.spacing of at "
                        "most {:.2g}, and it is {:g}",
                        wavenumber, middle, widest, model.mesh.spacing));
    }
    if (const double room = (last_radius - model.mesh.outer) / deck.rho_star(); room < model.markers.margin) {
        warnings.push_back(fmt::format(
            "markers stop at r = {:g}, which leaves {:.2g} of their margin of {:g} Larmor radii beyond mesh.outer",
            last_radius, room, model.markers.margin));
    }
    return warnings;
}

}  // namespace

ResourceEstimate estimate_resources(const Deck& deck, int n) {
    if (!deck.gyrokinetic) throw input_error("{} follows [orbits], and has no gyrokinetics", deck.source);
    if (n < 0 || n > max_toroidal_number)
        throw input_error("the toroidal number must be from 0 to {}, and is {}", max_toroidal_number, n);
    const Gyrokinetic& model = *deck.gyrokinetic;
    const double triangles = estimate_triangles(deck), cells = count_cells(deck);
    if (triangles > max_triangles || cells > max_cells) {
        throw input_error(
            "{}: the mesh would be too fine, with about {:.3g} triangles; make mesh.spacing or "
            "ions.rho_star larger",
            deck.source, triangles);
    }
    const int columns = Basis(deck, n).columns();
    if (columns > max_columns) {
        throw input_error(
            "{}: the filter would have {} columns, and the limit is {}; make the mesh narrower, "
            "modes.harmonics smaller or modes.knot_spacing larger",
            deck.source, columns, max_columns);
    }

    const double nodes = triangles / 2 * model.mesh.order * model.mesh.order;
    const double marker_bytes = (kernel::MARKER_ROWS + 2) * sizeof(float) + model.markers.ring_points * sizeof(int);
    const double triangle_bytes =
        40 + sizeof(kernel::Quadratic) + 8 * kernel::SUMS_PER_TRIANGLE + 24 * model.mesh.order;
    const double bytes = model.markers.count * marker_bytes + triangles * triangle_bytes + nodes * 20 + cells * 4 +
                         8.0 * columns * (columns + 2 * FieldSolver::slots) +
                         64.0 * double(deck.equilibrium().flux.patches().size());
    // The set-up holds three dense matrices, and each node's values in the three splines that cover it.
    const double dense_values = 3.0 * columns * columns, band_values = 3 * nodes * (2 * model.filter.harmonics + 1);
    return {.triangles = std::llround(triangles),
            .nodes = std::llround(nodes),
            .columns = columns,
            .substeps = count_substeps(deck, n),
            .device_bytes = std::uint64_t(bytes),
            .host_bytes = std::uint64_t(dense_values + band_values) * sizeof(std::complex<double>),
            .warnings = warnings_for(deck, n, columns)};
}

}  // namespace trine::tokamak
