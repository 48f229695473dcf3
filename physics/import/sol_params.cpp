// From MuJoCo's solref and solimp to SolParams. docs/contact.md has the equations.
#include <algorithm>
#include <cmath>

#include "physics/import/parts.h"

namespace trine::physics {
namespace {

constexpr double bouncy_below = 0.7;  // damping ratio
constexpr double min_width = 1e-15;

float clamp_impedance(double r) { return float(std::clamp(r, mjMINIMP, mjMAXIMP)); }

}  // namespace

kernel::SolParams sol_params_of(const Solref& solref, const Solimp& solimp, double timestep) {
    kernel::SolParams sol_params{.dmin = clamp_impedance(solimp[0]),
                                 .dmax = clamp_impedance(solimp[1]),
                                 .inverse_width = float(1 / std::max(solimp[2], min_width)),
                                 .midpoint = clamp_impedance(solimp[3]),
                                 .power = float(std::max(solimp[4], 1.0))};
    const double dmax = sol_params.dmax;
    if (solimp[2] <= min_width) sol_params.dmin = sol_params.dmax = (sol_params.dmin + sol_params.dmax) / 2;

    // A negative solref is (-stiffness, -damping). Both forms give a damping ratio, and the inverse of the natural
    // frequency.
    const bool direct = solref[0] <= 0;
    const double stiffness_root = std::sqrt(std::max(-solref[0], mjMINVAL));
    double ratio = std::max(direct ? -solref[1] / (2 * stiffness_root) : solref[1], 0.0);
    const double inverse_frequency = direct ? 1 / stiffness_root : solref[0] * ratio;

    // An underdamped spring would gain energy at these step sizes, so its bounce becomes a restitution.
    if (ratio < bouncy_below) {
        sol_params.restitution = float(std::exp(-2 * ratio * std::acos(ratio) / std::sqrt(1 - ratio * ratio)));
        ratio = 1;
    }
    const double time = std::max(inverse_frequency / ratio, 2 * timestep);
    const double damping = 2 / (dmax * time);
    const double stiffness = 1 / std::pow(dmax * time * ratio, 2);
    sol_params.recovery_rate = float(stiffness / damping);
    sol_params.damping_compliance = float(1 / (timestep * damping));
    return sol_params;
}

}  // namespace trine::physics
