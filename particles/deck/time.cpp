// [time]: the step, and how many to take.
#include "particles/deck/readers.h"

namespace trine::particles {
namespace {

constexpr double default_cfl = 0.95;
constexpr double min_cfl = 1e-12, max_electrostatic_cfl = 1e12;  // so that a step's factors fit in float32
constexpr double rounding = 1e-13;                               // relative, in what a formula gives
constexpr std::int64_t max_steps = 1'000'000'000'000;

/// The Courant-Friedrichs-Lewy (CFL) limit: Yee's FDTD scheme is stable while c dt <= (sum of 1/dx^2)^(-1/2).
double yee_limit(const Deck& deck) {
    double sum = 0;
    for (int axis = 0; axis < deck.dimensions; ++axis) sum += std::pow(deck.axes[axis].spacing(), -2);
    return 1 / (deck.light_speed() * std::sqrt(sum));
}

double read_step(Section& time, const Deck& deck) {
    const double limit = yee_limit(deck);
    const auto [dt, cfl] = time.either("dt", "cfl");
    if (deck.solver == Solver::electrostatic) {
        if (cfl) throw cfl->error("{}; give dt", only_electromagnetic);
        return time.need("dt", "the time step, which the electrostatic solver cannot choose")
            .number(min_cfl * limit, max_electrostatic_cfl * limit);
    }
    if (!dt && !cfl) return default_cfl * limit;

    const Value& given = dt ? *dt : *cfl;
    const double step = given.positive() * (dt ? 1 : limit);
    if (step > limit * (1 + rounding)) {
        throw given.error("is {}, past the stability limit of light on this grid: dt = {}, or cfl = 1", given.number(),
                          limit);
    }
    if (step < min_cfl * limit) throw given.error("is under {:g} of the stability limit, dt = {}", min_cfl, limit);
    return step;
}

}  // namespace

std::int64_t read_steps(Section& time, double dt, std::int64_t most) {
    const std::optional<Value> end = time.either("steps", "end").second;
    if (!end) return time.need("steps", "how long to run, unless end gives the time").whole(0, most);
    return std::int64_t(std::ceil(end->number(0, double(most) * dt) / dt * (1 - rounding)));
}

void read_time(Section& root, Deck& deck) {
    Section time = root.section("time", {"dt", "cfl", "steps", "end"});
    deck.dt = read_step(time, deck);
    deck.steps = read_steps(time, deck.dt, max_steps);
}

}  // namespace trine::particles
