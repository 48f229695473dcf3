#include "physics/control/sampler.h"

#include <climits>
#include <cmath>

#include "physics/control/plan.h"
#include "physics/control/planner_options.h"
#include "physics/timing.h"

TRINE_DECLARE_KERNEL(sampling, SamplingArgs)

namespace trine::physics {
namespace {

using namespace kernel;

static_assert(int(Spline::cubic) == SPLINE_CUBIC && int(Method::cross_entropy) == METHOD_CROSS_ENTROPY);

// For noise that adapts. The samples' factors, correlations and shares of the actuators spread over these ranges, so
// that some suit any task.
constexpr float log_factor_half_width = 0.8f, least_log_factor = -4, most_log_factor = -0.5f;
constexpr float most_correlation = 0.9f, least_changed_share = 0.2f;

bool adapts_noise(const PlannerOptions& options) {
    return options.noise.empty() && options.method != Method::cross_entropy;
}

std::vector<ControlBounds> bounds_of(const Model& model, const Vector& noise) {
    constexpr float least_share = 0.1f;  // so that the cross-entropy method keeps exploring
    std::vector<ControlBounds> bounds;
    for (const vec2& range : model.control_ranges)
        bounds.push_back({range.x, range.y, least_share * noise[size_of(bounds)]});
    return bounds;
}

/// The noise grows geometrically along the horizon, since later controls have had fewer updates (Xue et al. 2024).
Matrix annealed_deviations(const Vector& noise, const PlannerOptions& options) {
    const Eigen::ArrayXf exponents = Eigen::ArrayXf::LinSpaced(options.knots, 1, 0);
    return Eigen::pow(options.horizon_annealing, exponents).matrix() * noise.transpose();
}

int tail_models(const PlannerOptions& options) {
    if (options.risk == Risk::mean) return options.models;
    return options.risk == Risk::worst ? 1 : std::max(int(std::lround(options.cvar_share * float(options.models))), 1);
}

/// The plan's controls within their ranges, as if its spline were `spline`.
void resample(const Plan& plan, Spline spline, double time, const Model& model, std::span<float> ctrl) {
    interpolate_knots(plan, spline, time, ctrl);
    for (int u = 0; u < std::ssize(ctrl); ++u) {
        const vec2 range = model.control_ranges[u];
        ctrl[u] = std::clamp(ctrl[u], range.x, range.y);
    }
}

}  // namespace

Sampler::Sampler(Rollouts& rollouts, const PlannerOptions& options)
    : rollouts_(rollouts),
      options_(options),
      spacing_(options.horizon / (options.spline == Spline::hold ? options.knots : std::max(options.knots - 1, 1))) {
    Device& device = rollouts.queue->device();
    const Vector noise = noise_of(options, rollouts.model());
    const std::size_t values = std::size_t(options.knots) * noise.size(), samples = options.samples;
    if (values * samples > INT_MAX) throw Error("out of memory: the samples are more than kernels can index");
    first_deviations_ = annealed_deviations(noise, options);
    host_plan_.resize(values + SUMMARY_TERMS + 2 * rollouts.cost.size());
    args_ = {.plan = (plan_ = {device, host_plan_.size()}).ptr(),
             .deviations = (deviations_ = {device, values}).ptr(),
             .delay_controls = (device_delay_controls_ = {device, 0}).ptr(),
             .samples = (samples_ = {device, values * samples}).ptr(),
             .scores = (scores_ = {device, samples}).ptr(),
             .weights = (weights_ = {device, samples}).ptr(),
             .best = (best_ = {device, 1}).ptr(),
             .costs = rollouts.costs.totals.ptr(),
             .term_costs = rollouts.costs.terms.ptr(),
             .statuses = rollouts.worlds.arguments().data.status,
             .bounds = (bounds_ = rollouts.queue->upload(bounds_of(rollouts.model(), noise))).ptr(),
             .method = int(options.method),
             .spline = int(options.spline),
             .knots = options.knots,
             .nu = int(noise.size()),
             .models = options.models,
             .terms = rollouts.cost.size(),
             .tail_models = tail_models(options),
             .temperature = options.temperature,
             .most_correlation = adapts_noise(options) ? most_correlation : 0,
             .log_least_share = adapts_noise(options) ? std::log(least_changed_share) : 0,
             .knots_per_step = float(options.timestep / spacing_)};
    rollouts.queue->upload(deviations_, span_of(first_deviations_));
}

void Sampler::begin(double time, PlanSequence followed) {
    Queue& queue = *rollouts_.queue;
    const std::size_t nu = args_.nu;
    start_ = time + options_.delay;
    args_.steps = rollouts_.steps();
    args_.controls = rollouts_.controls.ptr();
    args_.delay_steps = step_at(options_.delay, options_.timestep);
    // Resampling blurs a plan. Knots that keep their times need none.
    constexpr double rounding = 1e-6;
    first_knot_ = adapts_noise(options_) ? spacing_ * std::floor(start_ / spacing_ + rounding) : start_;
    args_.first_place = float((time - first_knot_) / spacing_);

    delay_controls_.resize(args_.delay_steps * nu);
    for (int step = 0; step < args_.delay_steps; ++step) {
        const double now = time + step * options_.timestep;
        const Plan& plan = plan_in_effect(followed, now);
        resample(plan, plan.spline, now, rollouts_.model(), {&delay_controls_[step * nu], nu});
    }
    device_delay_controls_.reserve(queue.device(), delay_controls_.size());
    args_.delay_controls = device_delay_controls_.ptr();
    queue.upload(device_delay_controls_, delay_controls_);

    // Unless it is smoothed, a hold that is shifted by less than a knot never changes.
    const Plan& last = *followed.back();
    for (int knot = 0; knot < args_.knots; ++knot) {
        resample(last, std::max(last.spline, Spline::linear), first_knot_ + knot * spacing_, rollouts_.model(),
                 {&host_plan_[knot * nu], nu});
    }
    queue.upload(plan_, host_plan_);
    if (options_.method == Method::cross_entropy) queue.upload(deviations_, span_of(first_deviations_));
}

/// Adapted factors lie about `log_factor`, but for some that reach up to the widest noise, so the search never stops.
NoiseFactors Sampler::noise_factors(int iteration) const {
    if (options_.method == Method::cross_entropy) return {};
    const float widest = float(iteration) * std::log(options_.iteration_annealing);
    const vec2 given(widest + std::log(options_.least_noise_share), widest);
    if (!options_.noise.empty()) return {given, given};
    const float middle = widest + log_factor;
    return {{middle - log_factor_half_width, std::min(middle + log_factor_half_width, widest)}, {middle, widest}};
}

int Sampler::elites() const {
    constexpr float cross_entropy_share = 0.05f;
    const auto tried = float(args_.tried);
    const float usual = options_.method == Method::cross_entropy ? cross_entropy_share * tried : std::sqrt(tried) / 2;
    return int(std::lround(options_.elite_share > 0 ? options_.elite_share * tried : usual));
}

/// A success rule, as in evolution strategies (Rechenberg 1973). The noise grows if more samples beat the plan than
/// there are elites, and shrinks if fewer do.
void Sampler::adapt_noise(float successes) {
    constexpr float rate = 0.3f;
    const auto wanted = float(std::max(elites(), 1));
    log_factor =
        std::clamp(log_factor + rate * (successes - wanted) / (successes + wanted), least_log_factor, most_log_factor);
}

void Sampler::try_samples(int iteration, std::uint32_t seed, int first, int count, const std::function<void()>& poll) {
    args_.factors = noise_factors(iteration);
    args_.seed = seed;
    args_.first_sample = first;
    run("draw samples", STAGE_SAMPLE, count);
    rollouts_.launch(first * args_.models, count * args_.models, poll);
}

void Sampler::update(int tried) {
    const bool has_elites =
        options_.method == Method::cross_entropy || (options_.method == Method::mppi && options_.temperature == 0);
    args_.tried = tried;
    args_.elites = has_elites ? elites() : 0;
    run("weigh samples", STAGE_WEIGH, 1);
    run("update plan", STAGE_UPDATE, int(deviations_.size()) + args_.terms + 1);
}

void Sampler::end(Plan& plan) {
    rollouts_.queue->download(host_plan_, plan_);
    const std::span summary = std::span(host_plan_).subspan(deviations_.size());
    std::ranges::replace(summary, UNBOUNDED, std::numeric_limits<float>::infinity());
    plan.start = start_;
    plan.lead = start_ - first_knot_;
    plan.spacing = spacing_;
    plan.spline = options_.spline;
    plan.knots = Matrix::Map(host_plan_.data(), args_.knots, args_.nu);
    plan.feedback = {};
    plan.cost = summary[SUMMARY_COST];
    plan.term_costs = Vector::Map(summary.data() + SUMMARY_TERMS, args_.terms);
    plan.trouble = {summary[SUMMARY_DIVERGED] > 0, summary[SUMMARY_OVERFLOWED] > 0, summary[SUMMARY_UNCONVERGED] > 0};

    const bool adapts = adapts_noise(options_);
    SampleStatistics& statistics = plan.statistics;
    statistics.failed_share = summary[SUMMARY_FAILED] / float(args_.tried);
    statistics.effective = summary[SUMMARY_EFFECTIVE];
    statistics.temperature = options_.method == Method::mppi ? summary[SUMMARY_TEMPERATURE] : 0;
    statistics.noise_factor = adapts ? std::exp(log_factor) : 1;
    statistics.term_spreads = Vector::Map(summary.data() + SUMMARY_TERMS + args_.terms, args_.terms);
    if (adapts && std::isfinite(plan.cost)) adapt_noise(summary[SUMMARY_SUCCESSES]);
}

void Sampler::run(const char* name, int stage, int teams) {
    args_.stage = stage;
    rollouts_.queue->run(name, sampling, {teams}, args_);
}

}  // namespace trine::physics
