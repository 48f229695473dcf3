#include "physics/control/sampler.h"

#include <climits>
#include <cmath>
#include <numeric>

#include "compute/archive.h"
#include "physics/timing.h"

TRINE_DECLARE_KERNEL(sampling, SamplingArgs)

namespace trine::physics {
namespace {

using namespace kernel;

static_assert(int(Spline::cubic) == SPLINE_CUBIC && int(Method::cross_entropy) == METHOD_CROSS_ENTROPY);

constexpr int max_samples = 1 << 20, most_steps = 1 << 20, max_knots = 1024;

trine::Model planning_model(const trine::Model& model, const PlannerOptions& options) {
    check(options, model);
    return options.timestep > 0 ? model.with_timestep(options.timestep) : model;
}

/// World w is model w % models of sample w / models.
RolloutOptions rollout_options(const Model& model, const Cost& cost, const PlannerOptions& options) {
    if (cost.empty()) throw InputError("a planner's cost must have a term");
    const int steps = step_at(options.delay + options.horizon, model.timestep);
    RolloutOptions own{options.samples * options.models, steps, cost, options.simulation};
    check_parameters(model, options.simulation.parameters, options.models);
    for (const auto& [name, values] : options.simulation.parameters) {
        for (int s = 1; s < options.samples; ++s)
            std::ranges::copy(values, back_inserter(own.simulation.parameters[name]));
    }
    return own;
}

std::vector<ControlBounds> bounds_of(const Model& model, const std::vector<float>& noise) {
    std::vector<ControlBounds> bounds;
    for (const vec2& range : model.control_ranges)
        bounds.push_back({range.x, range.y, noise[bounds.size() % noise.size()]});
    return bounds;
}

}  // namespace

void check(const PlannerOptions& options, const trine::Model& model) {
    const int nu = model.size(Field::ctrl);
    const auto require = [](std::string_view name, double value, bool holds, std::string_view rule) {
        if (!holds || !std::isfinite(value)) throw input_error("{} must be {}, and is {:g}", name, rule, value);
    };
    const auto count = [&](std::string_view name, int value, int most) {
        require(name, value, value >= 1 && value <= most, fmt::format("from 1 to {}", most));
    };
    const auto share = [&](std::string_view name, float value) {
        require(name, value, value > 0 && value <= 1, "above 0 and at most 1");
    };
    if (nu == 0) throw InputError("a planner needs a model with actuators");
    count("samples", options.samples, max_samples);
    count("iterations", options.iterations, INT_MAX / options.samples);
    count("models", options.models, INT_MAX / options.samples);
    count("knots", options.knots, max_knots);
    require("timestep", options.timestep, options.timestep >= 0, "positive, or 0 for the model's");
    const double step = options.timestep > 0 ? options.timestep : model.timestep(), longest = most_steps * step;
    require("horizon", options.horizon, options.horizon >= step && options.horizon <= longest,
            fmt::format("from one step, {:g} s, to {:g} s", step, longest));
    require("delay", options.delay, options.delay >= 0 && options.delay <= longest,
            fmt::format("from 0 to {:g} s", longest));
    require("temperature", options.temperature, options.temperature > 0, "positive");
    share("least_noise_share", options.least_noise_share);
    share("elite_share", options.elite_share);
    if (options.noise.size() != 1 && std::ssize(options.noise) != nu) {
        throw input_error("noise must have 1 or {} numbers, and has {}", nu, options.noise.size());
    }
    for (const float noise : options.noise) require("noise", noise, noise >= 0, "0 or more");
}

void serialise(Plan& plan, Archive& archive) {
    std::array<std::int64_t, 4> form{int(plan.spline), plan.knots.rows(), plan.knots.cols(), plan.term_costs.size()};
    archive.serialise_span<std::int64_t>("form", std::span<std::int64_t>(form));
    plan.spline = Spline(form[0]);
    plan.knots.resize(form[1], form[2]);
    plan.term_costs.resize(form[3]);
    archive.serialise("start", plan.start);
    archive.serialise("spacing", plan.spacing);
    archive.serialise("cost", plan.cost);
    archive.serialise_span<float>("knots", std::span(plan.knots.data(), plan.knots.size()));
    archive.serialise_span<float>("term_costs", std::span(plan.term_costs.data(), plan.term_costs.size()));
}

Sampler::Sampler(const trine::Model& model, const Cost& cost, const PlannerOptions& options)
    : Sampler(detail::CompiledModel::of(planning_model(model, options)), cost, options) {}

Sampler::Sampler(const detail::CompiledModel& model, const Cost& cost, const PlannerOptions& options)
    : rollouts_(model, rollout_options(model.tables, cost, options)),
      delay_(options.delay),
      spacing_(options.horizon / (options.spline == Spline::hold ? options.knots : std::max(options.knots - 1, 1))),
      elite_share_(options.method == Method::cross_entropy ? options.elite_share : 0),
      resting_(state_of(model.tables.initial).ctrl) {
    Device& device = rollouts_.queue->device();
    const int nu = model.tables.ctrl.size();
    const std::size_t values = std::size_t(options.knots) * nu;
    if (values * options.samples > INT_MAX) throw Error("out of memory: the samples are more than kernels can index");
    downloaded_.resize(values + SUMMARY_TERMS + cost.size());
    args_ = {.plan = (plan_ = {device, downloaded_.size()}).ptr(),
             .old_plan = (old_plan_ = {device, values}).ptr(),
             .deviations = (deviations_ = {device, values}).ptr(),
             .samples = (samples_ = {device, values * options.samples}).ptr(),
             .scores = (scores_ = {device, std::size_t(options.samples)}).ptr(),
             .ranking = (ranking_ = {device, 1}).ptr(),
             .controls = rollouts_.controls.ptr(),
             .costs = rollouts_.costs.ptr(),
             .term_costs = rollouts_.term_costs.ptr(),
             .statuses = rollouts_.worlds.arguments().data.status,
             .bounds = (bounds_ = rollouts_.queue->upload(bounds_of(model.tables, options.noise))).ptr(),
             .method = int(options.method),
             .spline = int(options.spline),
             .knots = options.knots,
             .nu = nu,
             .steps = rollouts_.steps,
             .models = options.models,
             .terms = size_of(cost),
             .temperature = options.temperature,
             .least_noise_share = options.method == Method::cross_entropy ? 1 : options.least_noise_share,
             .delay_steps = step_at(delay_, model.tables.timestep),
             .knots_per_step = float(model.tables.timestep / spacing_),
             .first_place = float(-delay_ / spacing_)};
}

void Sampler::hold(const State& state, Plan& plan) const {
    const Vector& ctrl = state.ctrl.size() == args_.nu ? state.ctrl : resting_;
    plan.start = state.time;
    plan.spacing = spacing_;
    plan.spline = Spline(args_.spline);
    plan.knots = ctrl.transpose().replicate(args_.knots, 1);
}

void Sampler::begin(const State& state, const Plan& plan) {
    rollouts_.prepare({&state, 1}, {.states = keeps_paths_});
    rollouts_.queue->upload(old_plan_, {plan.knots.data(), old_plan_.size()});
    start_ = state.time + delay_;
    args_.shift = float((start_ - plan.start) / spacing_);
    run("shift plan", STAGE_SHIFT, 1);
}

void Sampler::try_samples(std::uint32_t seed, int first, int count, const std::function<void()>& poll) {
    args_.seed = seed;
    args_.first_sample = first;
    run("draw samples", STAGE_SAMPLE, count);
    rollouts_.launch(first * args_.models, count * args_.models, poll);
}

void Sampler::update(int tried) {
    args_.tried = tried;
    args_.elites = int(std::lround(elite_share_ * float(tried)));
    run("rank samples", STAGE_RANK, 1);
    run("update plan", STAGE_UPDATE, int(old_plan_.size()) + 1);
}

void Sampler::end(Plan& plan) {
    rollouts_.queue->download(downloaded_, plan_);
    const float* summary = &downloaded_[old_plan_.size()];
    plan.start = start_;
    plan.knots = Matrix::Map(downloaded_.data(), args_.knots, args_.nu);
    plan.cost = summary[SUMMARY_COST];
    plan.term_costs = Vector::Map(summary + SUMMARY_TERMS, args_.terms);
    if (plan.cost == UNBOUNDED) plan.term_costs.fill(plan.cost = std::numeric_limits<float>::infinity());
    plan.trouble = {summary[SUMMARY_DIVERGED] > 0, summary[SUMMARY_OVERFLOWED] > 0, summary[SUMMARY_UNCONVERGED] > 0};
}

SampledPaths Sampler::paths(int most) {
    if (rollouts_.states.size() == 0) return {};
    Queue& queue = *rollouts_.queue;
    std::vector<float> scores(args_.tried);
    queue.download(scores, scores_);
    std::vector<int> ranked(scores.size());
    std::iota(ranked.begin(), ranked.end(), 0);
    std::ranges::sort(ranked, {}, [&](int sample) { return scores[sample]; });

    const std::size_t count = std::min(most, args_.tried), size = rollouts_.states.size() / rollouts_.batch();
    SampledPaths found{.steps = rollouts_.steps, .states = std::vector<float>(count * size)};
    for (std::size_t i = 0; i < count; ++i) {
        const int sample = ranked[i * ranked.size() / count];
        found.costs.push_back(scores[sample]);
        queue.download(std::span(found.states).subspan(i * size, size), rollouts_.states, size * sample * args_.models);
    }
    return found;
}

void Sampler::run(const char* name, int stage, int teams) {
    args_.stage = stage;
    rollouts_.queue->run(name, sampling, {teams}, args_);
}

}  // namespace trine::physics
