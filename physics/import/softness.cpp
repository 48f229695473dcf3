// MuJoCo's solref and solimp, as the anchored contact model reads them. docs/contact.md has the equations.
#include <algorithm>
#include <cmath>

#include "physics/import/parts.h"

namespace trine::physics {
namespace {

constexpr double bouncy_below = 0.7;  // damping ratio
constexpr double least_width = 1e-15;

float clamp_impedance(double r) { return float(std::clamp(r, mjMINIMP, mjMAXIMP)); }

}  // namespace

kernel::Softness softness_of(const Solref& solref, const Solimp& solimp, double timestep) {
    kernel::Softness softness{.shallow = clamp_impedance(solimp[0]),
                              .deep = clamp_impedance(solimp[1]),
                              .inverse_width = float(1 / std::max(solimp[2], least_width)),
                              .midpoint = clamp_impedance(solimp[3]),
                              .power = float(std::max(solimp[4], 1.0))};
    const double deep = softness.deep;
    if (solimp[2] <= least_width) softness.shallow = softness.deep = (softness.shallow + softness.deep) / 2;

    // A negative solref is (-stiffness, -damping). Both forms give a damping ratio and T zeta, the time of a radian.
    const bool direct = solref[0] <= 0;
    const double stiffness_root = std::sqrt(std::max(-solref[0], mjMINVAL));
    double ratio = std::max(direct ? -solref[1] / (2 * stiffness_root) : solref[1], 0.0);
    const double radian_time = direct ? 1 / stiffness_root : solref[0] * ratio;

    // An underdamped spring would gain energy at these step sizes, so its bounce becomes a restitution.
    if (ratio < bouncy_below) {
        softness.restitution = float(std::exp(-2 * ratio * std::acos(ratio) / std::sqrt(1 - ratio * ratio)));
        ratio = 1;
    }
    const double time = std::max(radian_time / ratio, 2 * timestep);
    const double damping = 2 / (deep * time);
    const double stiffness = 1 / std::pow(deep * time * ratio, 2);
    softness.rate = float(stiffness / damping);
    softness.give = float(1 / (timestep * damping));
    return softness;
}

}  // namespace trine::physics
