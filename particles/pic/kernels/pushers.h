// Relativistic particle pushers. Each integrates du/dt = (q/m) (E + v x B) over one step, given e = q E dt / 2m and
// tau = q B dt / 2m. It returns the change of u = gamma v, which may be far below the precision of u itself.
#ifndef TRINE_PARTICLES_PIC_KERNELS_PUSHERS_H
#define TRINE_PARTICLES_PIC_KERNELS_PUSHERS_H

#include "compute/dialect/wide.h"

FN real gamma_of(real3 u) { return sqrt(1 + dot(u, u)); }
FN real kinetic_energy(real3 u) { return dot(u, u) / (gamma_of(u) + 1); }  // gamma - 1, which would cancel
FN real inverse_gamma(real3 u) { return inversesqrt(1 + dot(u, u)); }

// Boris (1970): half the electric impulse, a rotation about B by 2 atan(|tau| / gamma), and the other half. The
// rotation is the usual w + 2 (w + w x t) x t / (1 + t^2), with t = tau / gamma multiplied out.
FN real3 boris(real3 u, real3 e, real3 tau) {
    real3 w = u + e;
    return real(2) * e + (2 / (1 + dot(w, w) + dot(tau, tau))) * cross(gamma_of(w) * w + cross(w, tau), tau);
}

// The rotation vector t = tau / gamma(r), where the rotated momentum r solves r = w + r x t. g = gamma(r)^2 is the
// positive root of g^2 - (1 + w^2 - tau^2) g - tau^2 - (w . tau)^2.
FN real3 implicit_rotation(real3 w, real3 tau) {
    real s = 1 + dot(w, w) - dot(tau, tau), parallel = dot(w, tau);
    real q = dot(tau, tau) + parallel * parallel, bigger = (abs(s) + sqrt(s * s + 4 * q)) / 2;
    return inversesqrt(s >= 0 ? bigger : q / bigger) * tau;  // the roots' product is -q, so nothing need cancel
}

// Solves r = w + r x t, and returns r - w.
FN real3 rotation_change(real3 w, real3 t) { return (1 / (1 + dot(t, t))) * cross(w + cross(w, t), t); }

// Vay (2008): the magnetic force takes the mean of the old and new velocities, so E + v x B can cancel exactly.
FN real3 vay(real3 u, real3 e, real3 tau) {
    real3 kick = real(2) * e + inverse_gamma(u) * cross(u, tau), w = u + kick;
    return kick + rotation_change(w, implicit_rotation(w, tau));
}

// Higuera and Cary (2017): the magnetic force takes the velocity of the mean u, which preserves phase-space volume.
FN real3 higuera_cary(real3 u, real3 e, real3 tau) {
    real3 w = u + e;
    return real(2) * (e + rotation_change(w, implicit_rotation(w, tau)));
}

#endif
