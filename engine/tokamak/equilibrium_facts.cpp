#include "engine/tokamak/equilibrium_facts.h"

#include "engine/output/json.h"
#include "particles/tokamak/geqdsk.h"

namespace trine::engine {
namespace {

constexpr std::array<double, 4> q_at = {0.25, 0.5, 0.75, 0.95};

const char* direction_of(double toroidal) { return toroidal > 0 ? "anticlockwise" : "clockwise"; }

Json describe(const tokamak::Equilibrium& equilibrium) {
    const double metres = equilibrium.metres;
    const tokamak::Knots &R = equilibrium.flux.x(), &Z = equilibrium.flux.y();
    const double width = equilibrium.distance_to(1, 0) + equilibrium.distance_to(1, tokamak::full_turn / 2);
    std::vector<double> q;
    for (const double flux : q_at) q.push_back(std::abs(equilibrium.safety_factor(flux)));
    return {{"kind", "equilibrium"},
            {"grid", {R.count, Z.count}},
            {"grid_R", {R.first * metres, R.last * metres}},
            {"grid_Z", {Z.first * metres, Z.last * metres}},
            {"axis", {equilibrium.axis.R * metres, equilibrium.axis.Z * metres}},
            {"minor_radius", width / 2 * metres},
            {"field_on_axis", equilibrium.tesla},
            {"field_direction", direction_of(equilibrium.toroidal(0))},
            {"current_direction", direction_of(-equilibrium.edge_flux)},
            {"q_at", q_at},
            {"q", q},
            {"q_sign", equilibrium.toroidal(0) * equilibrium.edge_flux > 0 ? 1 : -1},
            {"wall_points", equilibrium.wall.size()},
            {"assumed", equilibrium.assumed},
            {"warnings", equilibrium.warnings}};
}

}  // namespace

Json describe_equilibrium(const std::filesystem::path& file) {
    const tokamak::Equilibrium equilibrium = tokamak::read_geqdsk(file);
    try {
        return describe(equilibrium);
    } catch (const InputError& cause) {
        throw input_error("{}: {}", file.string(), cause.what());
    }
}

}  // namespace trine::engine
