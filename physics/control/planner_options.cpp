#include "physics/control/planner_options.h"

#include <climits>
#include <cmath>

#include "foundation/error.h"

namespace trine::physics {
namespace {

constexpr int max_samples = 1 << 20, most_steps = 1 << 20, max_knots = 1024;

void require_option(std::string_view name, double value, bool holds, std::string_view rule) {
    if (!holds || !std::isfinite(value)) throw input_error("{} must be {}, and is {:g}", name, rule, value);
}

}  // namespace

void check(const PlannerOptions& options, const trine::Model& model) {
    const int nu = model.size(Field::ctrl);
    const auto count = [&](std::string_view name, int value, int most) {
        require_option(name, value, value >= 1 && value <= most, fmt::format("from 1 to {}", most));
    };
    const auto share = [&](std::string_view name, float value) {
        require_option(name, value, value > 0 && value <= 1, "above 0 and at most 1");
    };
    if (nu == 0) throw InputError("a planner needs a model with actuators");
    count("samples", options.samples, max_samples);
    count("iterations", options.iterations, INT_MAX / options.samples);
    count("models", options.models, INT_MAX / options.samples);
    count("knots", options.knots, max_knots);
    require_option("timestep", options.timestep, options.timestep >= 0, "positive, or 0 for the model's");
    const double step = options.timestep > 0 ? options.timestep : model.timestep(), longest = most_steps * step;
    require_option("horizon", options.horizon, options.horizon >= step && options.horizon <= longest,
                   fmt::format("from one step, {:g} s, to {:g} s", step, longest));
    check_delay(options.delay, step);
    require_option("temperature", options.temperature, options.temperature >= 0, "positive, or 0 to adapt");
    require_option("polish", options.polish, options.polish >= 0, "0 or more");
    if (uses_ilqg(options) && options.models > 1) throw InputError("iLQG plans in one model; use sampling for several");
    share("horizon_annealing", options.horizon_annealing);
    share("iteration_annealing", options.iteration_annealing);
    share("cvar_share", options.cvar_share);
    share("least_noise_share", options.least_noise_share);
    if (options.elite_share != 0) share("elite_share", options.elite_share);
    if (options.noise.size() > 1 && std::ssize(options.noise) != nu) {
        throw input_error("noise must have 1 or {} numbers, and has {}", nu, options.noise.size());
    }
    for (const float noise : options.noise) require_option("noise", noise, noise >= 0, "0 or more");
}

void check_delay(double delay, double timestep) {
    if (delay >= 0 && delay <= most_steps * timestep) return;
    throw input_error("delay must be from 0 to {:g} s, and is {:g}", most_steps * timestep, delay);
}

Parameters repeated(const Parameters& parameters, int times) {
    Parameters all;
    for (const auto& [name, values] : parameters) {
        for (int i = 0; i < times; ++i) std::ranges::copy(values, back_inserter(all[name]));
    }
    return all;
}

std::vector<float> servo_reaches(const Model& model) {
    std::vector<float> reaches(model.ctrl.size());
    for (const kernel::Actuator& actuator : model.actuators) {
        const bool is_affine = actuator.controller == kernel::NONE && actuator.bias_muscle == kernel::NONE;
        if (is_affine && actuator.bias.y < 0 && actuator.dynamics != kernel::DYNAMICS_INTEGRATOR)
            reaches.at(actuator.control) = std::abs(actuator.gain.x / actuator.bias.y);
    }
    return reaches;
}

Vector noise_of(const PlannerOptions& options, const Model& model) {
    constexpr float share_of_range = 0.25f, without_range = 1, longest_reach = 0.5f;
    const std::vector<float> reaches = servo_reaches(model);
    Vector noise(model.ctrl.size());
    for (int u = 0; u < noise.size(); ++u) {
        const float range = model.control_ranges[u].y - model.control_ranges[u].x;
        noise[u] = range < kernel::UNBOUNDED ? share_of_range * range : without_range;
        if (reaches[u] > 0) noise[u] = std::min(noise[u], longest_reach / reaches[u]);
        if (!options.noise.empty()) noise[u] = options.noise[u % options.noise.size()];
    }
    return noise;
}

}  // namespace trine::physics
