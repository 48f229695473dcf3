#include <cmath>
#include <random>

#include "compute/archive.h"
#include "foundation/stopwatch.h"
#include "physics/control/sampler.h"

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

}  // namespace

void Plan::control(double time, std::span<float> ctrl) const {
    if (knots.rows() == 0 || !(spacing > 0)) throw InputError("the plan is empty");
    if (std::isnan(time)) throw InputError("time must be a number");
    detail::require_size("ctrl", ctrl.size(), {int(knots.cols())});
    const auto [a, b, c, d, t] = kernel::segment_at(float((time - start) / spacing), int(knots.rows()));
    for (int u = 0; u < knots.cols(); ++u) {
        const float value = kernel::interpolate(int(spline), knots(a, u), knots(b, u), knots(c, u), knots(d, u), t);
        ctrl[u] = std::clamp(value, std::min(knots(b, u), knots(c, u)), std::max(knots(b, u), knots(c, u)));
    }
}

Vector Plan::control(double time) const {
    Vector ctrl(knots.cols());
    control(time, {ctrl.data(), std::size_t(ctrl.size())});
    return ctrl;
}

struct Planner::Parts {
    Parts(const Model& model, const Cost& cost, const PlannerOptions& given)
        : sampler(model, cost, given), options(given), random(given.seed) {}

    /// Returns whether there is time for more.
    bool iterate(DeadlineTimer& timer, const std::function<void()>& poll) {
        Queue& queue = *sampler.rollouts().queue;
        const int wave =
            timer.has_deadline() ? samples_in_a_wave(queue.device().info(), options.models) : options.samples;
        const auto seed = std::uint32_t(random());
        ++draws;
        int tried = 0;
        bool in_time = true;
        while (in_time && tried < options.samples) {
            const int count = std::min(wave, options.samples - tried);
            if (poll && plan.samples + tried > 0) poll();
            sampler.try_samples(seed, tried, count, poll);
            tried += count;
            if (timer.has_deadline()) queue.finish();
            in_time = timer.allows_another_wave();
        }
        sampler.update(tried);
        plan.samples += tried;
        return in_time;
    }

    void set_draws(std::int64_t count) {
        draws = count;
        random.seed(options.seed);
        random.discard(count);
    }

    physics::Sampler sampler;
    PlannerOptions options;
    std::mt19937_64 random;
    std::int64_t draws = 0;  ///< numbers drawn from `random` since it was seeded
    Plan plan;
    bool warm = false;  ///< whether `plan` warm-starts the next call
};

Planner::Planner(const Model& model, const Cost& cost, const PlannerOptions& options)
    : parts_(std::make_unique<Parts>(model, cost, options)) {}
Planner::Planner(Planner&& other) noexcept = default;
Planner& Planner::operator=(Planner&& other) noexcept = default;
Planner::~Planner() = default;

const Plan& Planner::plan(const State& state, double deadline) { return plan(state, deadline, {}); }

const Plan& Planner::plan(const State& state, double deadline, const std::function<void()>& poll) {
    if (std::isnan(deadline)) throw InputError("the deadline must be a number");
    Parts& own = *parts_;
    DeadlineTimer timer(std::max(deadline, 0.0));
    if (!own.warm) own.sampler.hold(state, own.plan);
    own.sampler.begin(state, own.plan);
    own.plan.samples = 0;
    const std::int64_t draws = own.draws;
    try {
        for (int i = 0; i < own.options.iterations && own.iterate(timer, poll);) ++i;
    } catch (...) {
        own.set_draws(draws);
        throw;
    }
    own.sampler.end(own.plan);
    own.plan.seconds = timer.elapsed();
    own.warm = true;
    return own.plan;
}

void Planner::reset() {
    parts_->warm = false;
    parts_->set_draws(0);
}

void Planner::set_goal(std::string_view term, std::span<const float> goal) {
    parts_->sampler.rollouts().cost.set_goal(term, goal);
}

void Planner::set_weight(std::string_view term, float weight, std::optional<float> final_weight) {
    parts_->sampler.rollouts().cost.set_weight(term, weight, final_weight);
}

DeviceChoice Planner::device() const { return parts_->sampler.rollouts().device; }

physics::Sampler& detail::PlannerAccess::sampler_of(Planner& planner) { return planner.parts_->sampler; }

void detail::PlannerAccess::serialise(Planner& planner, Archive& archive) {
    Planner::Parts& own = *planner.parts_;
    archive.serialise("draws", own.draws);
    physics::serialise(own.plan, archive);
    if (!archive.is_restoring()) return;
    own.warm = own.draws > 0;
    own.set_draws(own.draws);
}

}  // namespace trine
