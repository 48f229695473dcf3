// A planner's call: the iterations of sampling, then those of iLQG, within a deadline.
#include <cmath>
#include <numeric>
#include <random>

#include "compute/archive.h"
#include "foundation/stopwatch.h"
#include "physics/control/function_cost.h"
#include "physics/control/ilqg.h"
#include "physics/control/plan.h"
#include "physics/control/planner_access.h"
#include "physics/control/planner_options.h"
#include "physics/control/sampler.h"
#include "physics/timing.h"

namespace trine {
namespace {

/// Tells whether another wave of samples would end in time, from how long the slowest one took.
class DeadlineTimer {
public:
    explicit DeadlineTimer(double deadline) : deadline_(deadline) {}

    [[nodiscard]] bool has_deadline() const { return std::isfinite(deadline_); }
    [[nodiscard]] double elapsed() const { return stopwatch_.seconds(); }

    /// Call it as each wave ends.
    bool allows_another_wave() {
        constexpr double margin = 1.25;  // leaves time for the update too
        const double now = elapsed();
        slowest_ = std::max(slowest_, now - std::exchange(wave_began_, now));
        return now + margin * slowest_ < deadline_;
    }

private:
    Stopwatch stopwatch_;
    double deadline_, wave_began_ = 0, slowest_ = 0;
};

/// The fewest samples that keep a device busy.
int samples_in_a_wave(const DeviceInfo& device, int models) {
    constexpr int per_thread = 2, on_a_gpu = 2048, on_an_emulated_gpu = 8;
    const int on_others = device.software ? on_an_emulated_gpu : on_a_gpu;
    return std::max((device.backend == Backend::cpu ? per_thread * device.threads : on_others) / models, 2);
}

PlannerOptions resolved(PlannerOptions options, const Model& model) {
    physics::check(options, model);
    physics::check_parameters(detail::CompiledModel::of(model).tables, options.simulation.parameters, options.models);
    if (options.timestep == 0) options.timestep = model.timestep();
    return options;
}

int steps_of(const PlannerOptions& options) {
    return physics::step_at(options.delay + options.horizon, options.timestep);
}

RolloutOptions rollout_options(const Cost& cost, const PlannerOptions& options) {
    const int samples = std::max(options.method == Method::ilqg ? 0 : options.samples,
                                 physics::uses_ilqg(options) ? physics::Ilqg::step_lengths : 0);
    RolloutOptions own{samples * options.models, steps_of(options), cost, options.simulation};
    own.simulation.parameters = physics::repeated(options.simulation.parameters, samples);
    return own;
}

}  // namespace

struct Planner::Parts {
    Parts(const Model& model, const Cost& cost, std::optional<CostFunction> given_function, const PlannerOptions& given)
        : options(resolved(given, model)),
          rollouts(detail::CompiledModel::of(
                       options.timestep != model.timestep() ? model.with_timestep(options.timestep) : model),
                   rollout_options(cost, options)),
          random(given.seed) {
        if (cost.empty() && !given_function) throw InputError("a planner's cost must have a term");
        if (given_function && physics::uses_ilqg(options))
            throw InputError("iLQG cannot differentiate a cost's function; use sampling, or terms with formulas");
        if (given_function) function.emplace(std::move(*given_function), rollouts);
        if (options.method != Method::ilqg) sampler.emplace(rollouts, options);
        if (physics::uses_ilqg(options)) ilqg.emplace(rollouts, options);
    }

    std::uint32_t draw_seed() {
        ++draws;
        return std::uint32_t(random());
    }

    void set_draws(std::int64_t count) {
        draws = count;
        random.seed(options.seed);
        random.discard(count);
    }

    /// The state's controls, held.
    void start_cold(const State& state) {
        const physics::Model& model = rollouts.model();
        const Vector ctrl = state.ctrl.size() == model.ctrl.size() ? state.ctrl : physics::state_of(model.initial).ctrl;
        // It has the sizes of a sampled plan, so that copies of it have too.
        before = plan = {.start = state.time,
                         .spacing = options.horizon,
                         .knots = ctrl.transpose().replicate(options.knots, 1),
                         .term_costs = Vector::Zero(rollouts.cost.size()),
                         .statistics = {.term_spreads = Vector::Zero(rollouts.cost.size())}};
    }

    /// A rate of control is counted from the plan that the robot follows, whatever ctrl the state has.
    const State& with_followed_controls(const State& state) {
        const double earlier = state.time - options.timestep;
        start = state;
        start.ctrl.resize(plan.knots.cols());
        physics::plan_in_effect(followed, earlier).control(earlier, physics::span_of(start.ctrl));
        return start;
    }

    /// Returns whether there is time for more.
    bool sample(int iteration, double time, DeadlineTimer& timer, const std::function<void()>& poll) {
        Queue& queue = *rollouts.queue;
        const int wave =
            timer.has_deadline() ? samples_in_a_wave(queue.device().info(), options.models) : options.samples;
        const std::uint32_t seed = draw_seed();
        bool in_time = true;
        for (tried = 0; in_time && tried < options.samples;) {
            const int count = std::min(wave, options.samples - tried);
            if (poll && next.samples + tried > 0) poll();
            sampler->try_samples(iteration, seed, tried, count, poll);
            tried += count;
            if (timer.has_deadline()) queue.finish();
            in_time = timer.allows_another_wave();
        }
        if (function) function->add(tried * options.models, time);
        sampler->update(tried);
        next.samples += tried;
        return in_time;
    }

    /// Returns whether there is time for more.
    bool plan_by_sampling(const State& state, DeadlineTimer& timer, const std::function<void()>& poll) {
        rollouts.prepare({&state, 1},
                         {.states = keeps_paths || function, .sensors = function && rollouts.sensor_count > 0});
        sampler->begin(state.time, followed);
        bool in_time = true;
        for (int i = 0; i < options.iterations && in_time; ++i) in_time = sample(i, state.time, timer, poll);
        sampler->end(next);
        return in_time;
    }

    /// At rest at a symmetric pose, such as a hanging pole's, no gradient points anywhere. A little noise breaks the
    /// tie.
    Plan jittered_plan(double time) {
        constexpr float share_of_noise = 0.05f;
        Plan guess{.start = time + options.delay, .spacing = options.horizon / options.knots};
        const Vector noise = share_of_noise * physics::noise_of(options, rollouts.model());
        guess.knots = plan.knots;
        for (auto knot : guess.knots.rowwise()) {
            for (int u = 0; u < noise.size(); ++u) knot[u] += noise[u] * (std::ldexp(float(draw_seed()), -31) - 1);
        }
        return guess;
    }

    void plan_by_ilqg(const State& state, bool in_time, DeadlineTimer& timer, const std::function<void()>& poll) {
        const Plan cold = sampler || warm ? Plan() : jittered_plan(state.time);
        const Plan* guess = sampler ? &next : warm ? &plan : &cold;
        ilqg->begin(state, std::array<const Plan*, 3>{&before, &plan, guess}, poll);
        const int iterations = options.polish + (sampler ? 0 : options.iterations);
        for (int i = 0; i < iterations && in_time; ++i) {
            if (poll) poll();
            in_time = ilqg->iterate(poll) && timer.allows_another_wave();
        }
        ilqg->end(next);
    }

    PlannerOptions options;
    physics::Rollouts rollouts;
    std::optional<physics::FunctionCost> function;
    std::optional<physics::Sampler> sampler;
    std::optional<physics::Ilqg> ilqg;

    std::mt19937_64 random;
    std::int64_t draws = 0;  ///< numbers drawn from `random` since it was seeded
    Plan plan, before;       ///< the last plan, and the one that the robot follows until that starts
    Plan next;               ///< the plan that is being made
    const std::array<const Plan*, 2> followed{&before, &plan};
    State start;
    int tried = 0;      ///< the samples whose rollouts are on the device
    bool warm = false;  ///< whether `plan` warm-starts the next call
    bool keeps_paths = false;
};

Planner::Planner(const Model& model, const Cost& cost, const PlannerOptions& options)
    : parts_(std::make_unique<Parts>(model, cost, std::nullopt, options)) {}
Planner::Planner(const Model& model, const Cost& cost, CostFunction function, const PlannerOptions& options)
    : parts_(std::make_unique<Parts>(model, cost, std::move(function), options)) {}
Planner::Planner(Planner&& other) noexcept = default;
Planner& Planner::operator=(Planner&& other) noexcept = default;
Planner::~Planner() = default;

const Plan& Planner::plan(const State& state, double deadline) { return plan(state, deadline, {}); }

const Plan& Planner::plan(const State& state, double deadline, const std::function<void()>& poll) {
    if (std::isnan(deadline)) throw InputError("the deadline must be a number");
    Parts& own = *parts_;
    if (std::abs(state.time) > physics::latest_time && own.rollouts.cost.rows().uses(kernel::PUSH_TIME)) {
        throw input_error("a formula reads the time in float32, so count it from the task's start; it is {:g} s",
                          state.time);
    }
    DeadlineTimer timer(std::max(deadline, 0.0));
    if (!own.warm) own.start_cold(state);
    own.next.samples = 0;
    const std::int64_t draws = own.draws;
    const float log_factor = own.sampler ? own.sampler->log_factor : 0;
    try {
        const State& start =
            own.rollouts.cost.rows().uses(kernel::PUSH_CTRL_RATE) ? own.with_followed_controls(state) : state;
        const bool in_time = !own.sampler || own.plan_by_sampling(start, timer, poll);
        if (own.ilqg) own.plan_by_ilqg(start, in_time, timer, poll);
    } catch (...) {
        own.set_draws(draws);
        if (own.sampler) own.sampler->log_factor = log_factor;
        throw;
    }
    own.next.seconds = timer.elapsed();
    own.before = own.plan;
    own.plan = own.next;
    own.warm = true;
    return own.plan;
}

void Planner::reset() {
    parts_->warm = false;
    parts_->set_draws(0);
    if (parts_->sampler) parts_->sampler->log_factor = physics::Sampler::first_log_factor;
    if (parts_->ilqg) parts_->ilqg->damping = physics::Ilqg::first_damping;
}

void Planner::warm_start(const Plan& plan) {
    physics::check(plan, parts_->rollouts.model());
    parts_->plan = parts_->before = plan;
    parts_->warm = true;
}

Matrix Planner::predict(const State& state) {
    Parts& own = *parts_;
    if (!own.warm) throw InputError("there is no plan to predict from");
    physics::Policy policy = policy_of(own.followed, state.time, own.rollouts);
    const Matrix unchanged = Matrix::Zero(policy.controls.rows(), policy.controls.cols());
    physics::PolicyRollouts rollouts(own.rollouts);
    rollouts.run(state, policy, {&unchanged, 1});
    rollouts.read(0, policy);
    own.tried = 1;
    return policy.states.bottomRows(own.rollouts.steps());
}

void Planner::set_delay(double seconds) {
    physics::check_delay(seconds, parts_->options.timestep);
    PlannerOptions& options = parts_->options;
    parts_->rollouts.set_steps(physics::step_at(seconds + options.horizon, options.timestep));
    options.delay = seconds;
}

void Planner::set_goal(std::string_view term, std::span<const float> goal) {
    parts_->rollouts.cost.set_goal(term, goal);
}

void Planner::set_weight(std::string_view term, float weight, std::optional<float> final_weight) {
    parts_->rollouts.cost.set_weight(term, weight, final_weight);
}

void Planner::set_reference(std::string_view term, std::span<const float> rows, double interval, double start) {
    parts_->rollouts.cost.set_reference(term, rows, interval, start);
}

const PlannerOptions& Planner::options() const { return parts_->options; }
DeviceChoice Planner::device() const { return parts_->rollouts.device; }

const physics::Model& detail::PlannerAccess::model_of(const Planner& planner) {
    return planner.parts_->rollouts.model();
}
Queue& detail::PlannerAccess::queue_of(Planner& planner) { return *planner.parts_->rollouts.queue; }
void detail::PlannerAccess::keep_paths(Planner& planner) { planner.parts_->keeps_paths = true; }

physics::SampledPaths detail::PlannerAccess::paths(Planner& planner, int most) {
    Planner::Parts& own = *planner.parts_;
    physics::Rollouts& rollouts = own.rollouts;
    if (rollouts.states.size() == 0) return {};
    if (own.ilqg) {
        const std::span states = physics::span_of(own.plan.feedback.states);
        return {int(own.plan.feedback.states.rows()), {own.plan.cost}, {states.begin(), states.end()}};
    }
    const int models = own.options.models;
    const std::vector<float> costs = rollouts.queue->download(rollouts.costs.totals);
    std::vector<int> ranked(own.tried);
    std::iota(ranked.begin(), ranked.end(), 0);
    std::ranges::sort(ranked, {}, [&](int sample) { return costs[sample * models]; });

    const std::size_t count = std::min(most, own.tried), size = std::size_t(rollouts.steps()) * rollouts.state_size();
    physics::SampledPaths found{.steps = rollouts.steps(), .states = std::vector<float>(count * size)};
    for (std::size_t i = 0; i < count; ++i) {
        const int world = ranked[i * ranked.size() / count] * models;
        found.costs.push_back(costs[world]);
        rollouts.queue->download(std::span(found.states).subspan(i * size, size), rollouts.states, size * world);
    }
    return found;
}

void detail::PlannerAccess::serialise(Planner& planner, Archive& archive) {
    Planner::Parts& own = *planner.parts_;
    archive.serialise("draws", own.draws);
    physics::serialise(own.plan, archive);
    if (own.sampler && own.options.noise.empty()) archive.serialise("log_noise_factor", own.sampler->log_factor);
    if (own.ilqg) archive.serialise("damping", own.ilqg->damping);
    int has_before = int(!archive.is_restoring());  // earlier checkpoints have only the last plan
    if (has_before != 0 || archive.has_saved("has_before")) archive.serialise("has_before", has_before);
    if (has_before != 0) {
        archive.within("before", [&] { physics::serialise(own.before, archive); });
    } else {
        own.before = own.plan;
    }
    if (!archive.is_restoring()) return;
    own.warm = own.draws > 0;
    own.set_draws(own.draws);
}

}  // namespace trine
