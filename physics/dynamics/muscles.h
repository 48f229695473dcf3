// MuJoCo's muscle model: force = -peak (FL(length) FV(velocity) activation + FP(length)).
#ifndef TRINE_PHYSICS_DYNAMICS_MUSCLES_H
#define TRINE_PHYSICS_DYNAMICS_MUSCLES_H

#include "physics/step/arena.h"

FN float muscle_length(Muscle muscle, float actuator_length) {
    return muscle.length_offset + muscle.length_scale * actuator_length;
}

// The active force-length curve FL: four parabolas, from 0 at the two ends to 1 at the optimal length.
FN float force_at_length(Muscle muscle, float stretch) {
    float span = stretch < 1.0f ? 1.0f - muscle.min_length : muscle.max_length - 1.0f;
    float x = min(abs(stretch - 1.0f) / max(span, TINY), 1.0f);
    return x < 0.5f ? 1.0f - 2.0f * x * x : 2.0f * (1.0f - x) * (1.0f - x);
}

// The force-velocity curve FV, and its slope: 0 when shortening at full speed, 1 at rest, and rising to fvmax.
FN vec2 force_at_speed(Muscle muscle, float speed) {
    float shortening = max(speed + 1.0f, 0.0f);
    if (speed <= 0.0f) return vec2(shortening * shortening, 2.0f * shortening);
    float knee = max(muscle.fvmax - 1.0f, TINY);
    float left = max(knee - speed, 0.0f);
    return vec2(muscle.fvmax - left * left / knee, 2.0f * left / knee);
}

// The gain, and its derivative with respect to the actuator's speed.
FN vec2 muscle_gain(Muscle muscle, float actuator_length, float speed) {
    float strength = -muscle.peak_force * force_at_length(muscle, muscle_length(muscle, actuator_length));
    vec2 factor = force_at_speed(muscle, muscle.speed_scale * speed);
    return vec2(strength * factor.x, strength * factor.y * muscle.speed_scale);
}

// The passive force FP: a parabola from the optimal length on, and a line from halfway to the longest.
FN float muscle_bias(Muscle muscle, float actuator_length) {
    float x = max(muscle_length(muscle, actuator_length) - 1.0f, 0.0f) / max(0.5f * (muscle.max_length - 1.0f), TINY);
    return -muscle.peak_force * muscle.fpmax * (x < 1.0f ? 0.5f * x * x : x - 0.5f);
}

// Activation dynamics: a filter whose activation and deactivation times depend on the activation (Millard et al. 2013).
FN float muscle_rate(vec3 times, float control, float activation) {
    float excess = clamp(control, 0.0f, 1.0f) - activation;
    float factor = 0.5f + 1.5f * clamp(activation, 0.0f, 1.0f);
    float x = times.z > 0.0f ? clamp(excess / times.z + 0.5f, 0.0f, 1.0f) : float(excess > 0.0f);
    float rising = x * x * x * (10.0f + x * (6.0f * x - 15.0f));
    return excess / max(rising * times.x * factor + (1.0f - rising) * times.y / factor, TINY);
}

#endif
