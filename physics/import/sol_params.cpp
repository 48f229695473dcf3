// From MuJoCo's solref and solimp to SolParams. docs/contact.md has the equations.
#include <algorithm>
#include <cmath>

#include "physics/import/parts.h"

namespace trine::physics {
namespace {

constexpr double bouncy_below = 0.7;  // damping ratio
constexpr double min_width = 1e-15;
constexpr Solref default_solref{0.02, 1};

float clamp_impedance(double r) { return float(std::clamp(r, mjMINIMP, mjMAXIMP)); }

/// A positive solref is (time constant, damping ratio), and a negative one is (-stiffness, -damping).
void set_spring(Solref solref, double shortest_time, kernel::SolParams& sol_params) {
    if ((solref[0] > 0) != (solref[1] > 0)) solref = default_solref;  // as MuJoCo treats a mix of the two forms
    const double dmax = sol_params.dmax, time = std::max(solref[0], shortest_time);
    const bool direct = solref[0] <= 0;
    sol_params.stiffness = float(direct ? -solref[0] / (dmax * dmax) : 1 / std::pow(dmax * time * solref[1], 2));
    sol_params.damping = sol_params.friction_damping = float(direct ? -solref[1] / dmax : 2 / (dmax * time));
}

void set_anchored_spring(const Solref& solref, double timestep, kernel::SolParams& sol_params) {
    // Both forms give a damping ratio, and the inverse of the natural frequency.
    const bool direct = solref[0] <= 0;
    const double stiffness_root = std::sqrt(std::max(-solref[0], mjMINVAL));
    double ratio = std::max(direct ? -solref[1] / (2 * stiffness_root) : solref[1], 0.0);
    const double inverse_frequency = direct ? 1 / stiffness_root : solref[0] * ratio;

    // An underdamped spring would gain energy at these step sizes, so its bounce becomes a restitution.
    if (ratio < bouncy_below) {
        sol_params.restitution = float(std::exp(-2 * ratio * std::acos(ratio) / std::sqrt(1 - ratio * ratio)));
        ratio = 1;
    }
    const double dmax = sol_params.dmax, time = std::max(inverse_frequency / ratio, 2 * timestep);
    const double damping = 2 / (dmax * time);
    const double stiffness = 1 / std::pow(dmax * time * ratio, 2);
    sol_params.recovery_rate = float(stiffness / damping);
    sol_params.damping_compliance = float(1 / (timestep * damping));
}

}  // namespace

kernel::SolParams sol_params_of(const ModelArrays& m, const Solref& solref, const Solimp& solimp) {
    kernel::SolParams sol_params{.dmin = clamp_impedance(solimp[0]),
                                 .dmax = clamp_impedance(solimp[1]),
                                 .inverse_width = float(1 / std::max(solimp[2], min_width)),
                                 .midpoint = clamp_impedance(solimp[3]),
                                 .power = float(std::max(solimp[4], 1.0))};
    const double timestep = m["opt.timestep"]();
    set_spring(solref, is_disabled(m, mjDSBL_REFSAFE) ? 0 : 2 * timestep, sol_params);
    set_anchored_spring(solref, timestep, sol_params);
    if (solimp[2] <= min_width) sol_params.dmin = sol_params.dmax = (sol_params.dmin + sol_params.dmax) / 2;
    return sol_params;
}

}  // namespace trine::physics
