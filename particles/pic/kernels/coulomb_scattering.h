// The cumulative small-angle scattering of one pair in a step: Nanbu 1997, made relativistic by Perez et al. 2012.
//
// With p* the momentum of either particle in the centre-of-momentum frame, whose Lorentz factor is gamma_C, and with
// energies e = m gamma in the laboratory and e* in that frame, the scattering parameter is
//
//     s = n dt ln(Lambda) (q1 q2)^2 / (4 pi e1 e2)  gamma_C p* / (e1 + e2)  (e1* e2* / p*^2 + 1)^2.
//
// p* turns by an angle chi whose density is exp(A cos chi), with A such that the mean of cos chi is exp(-s).
#ifndef TRINE_PARTICLES_PIC_KERNELS_COULOMB_SCATTERING_H
#define TRINE_PARTICLES_PIC_KERNELS_COULOMB_SCATTERING_H

#include "particles/pic/kernels/draws.h"
#include "particles/pic/kernels/pushers.h"

struct CentreOfMomentum {
    real3 velocity, momentum;  // the latter is the first particle's, in that frame
    real gamma;
    real energies[2], own_energies[2];  // e and e*
};

// The Lorentz transformation of a momentum, from a frame that moves at `velocity`.
FN real3 boosted(real3 momentum, real energy, real3 velocity, real gamma) {
    return momentum + (gamma * (gamma / (gamma + 1) * dot(velocity, momentum) + energy)) * velocity;
}

FN CentreOfMomentum centre_of_momentum(real3 u1, real m1, real3 u2, real m2) {
    real e1 = m1 * gamma_of(u1), e2 = m2 * gamma_of(u2);
    real3 total = m1 * u1 + m2 * u2, velocity = (1 / (e1 + e2)) * total, relative = u1 - u2;
    // The invariant mass, from u1 . u2 - 1 in four dimensions, which is half the square of u1 - u2.
    real gamma_difference = dot(relative, u1 + u2) / (gamma_of(u1) + gamma_of(u2));
    real invariant_mass =
        sqrt((m1 + m2) * (m1 + m2) + m1 * m2 * abs(dot(relative, relative) - gamma_difference * gamma_difference));
    real gamma = (e1 + e2) / invariant_mass;
    real3 momentum = boosted(m1 * u1, e1, real(-1) * velocity, gamma);
    real squared = dot(momentum, momentum);
    CentreOfMomentum frame = {velocity, momentum, gamma, {e1, e2}, {sqrt(m1 * m1 + squared), sqrt(m2 * m2 + squared)}};
    return frame;
}

// ln(Lambda) = ln(1 + (b_max / b_min)^2) / 2. b_min is the greater of the impact parameter for a right angle, and half
// the reduced de Broglie wavelength. For slow pairs this makes the cross-section geometric.
FN float coulomb_logarithm(CentreOfMomentum frame, double charge_product, double hbar, float screening_length) {
    const float pi = 3.14159265f;
    double momentum = double(sqrt(dot(frame.momentum, frame.momentum)));
    double speed = momentum / double(frame.own_energies[0]) + momentum / double(frame.own_energies[1]);
    double classical = charge_product / (4 * double(pi) * momentum * speed), quantum = hbar / (2 * momentum);
    float ratio = min(float(double(screening_length) / (classical > quantum ? classical : quantum)), 1e18f);
    return ratio < 0.03f ? ratio * ratio / 2.0f : log(1.0f + ratio * ratio) / 2.0f;
}

// `strength` is n dt ln(Lambda) (q1 q2)^2 / 4 pi.
FN float scattering_parameter(CentreOfMomentum frame, double strength) {
    double squared = double(dot(frame.momentum, frame.momentum));
    double slowness = double(frame.own_energies[0]) * double(frame.own_energies[1]) / squared + 1;
    double e1 = double(frame.energies[0]), e2 = double(frame.energies[1]);
    double s = strength / (e1 * e2) * double(frame.gamma * sqrt(real(squared))) / (e1 + e2) * slowness * slowness;
    return s < 20 ? float(s) : 20.0f;
}

// 1 - cos chi. A is the inverse Langevin function of exp(-s), by Jedynak's (2015) rational approximation, which is
// exact at both ends.
FN float draw_versine(float s, REF(Draws) draws) {
    float rest = s < 0.03f ? s * (1.0f - s * (0.5f - s / 6.0f)) : 1.0f - exp(-s), mean = 1.0f - rest;
    float width = rest * (1.0f + 0.1f * mean) / max(mean * (3.0f - 2.6f * mean + 0.7f * mean * mean), 1e-3f);  // 1 / A
    float reach = width < 0.05f ? 1.0f : 1.0f - exp(-2.0f / width);
    return min(width * minus_log_complement(reach * draw_uniform(draws)), 2.0f);
}

// The change of the first particle's momentum in the laboratory. The second one's is its opposite.
FN real3 momentum_transfer(CentreOfMomentum frame, float s, REF(Draws) draws) {
    real3 along = unit_vector(frame.momentum);
    real3 across = unit_vector(cross(along, draw_direction(draws)) + real3(real(1e-15), real(0), real(0)));
    real versine = real(draw_versine(s, draws)), size = sqrt(dot(frame.momentum, frame.momentum));
    real3 turned = (size * sqrt(versine * (2 - versine))) * across - versine * frame.momentum;
    return boosted(turned, real(0), frame.velocity, frame.gamma);
}

#endif
