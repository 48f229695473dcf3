// [plasma]: the units and the numerical method.
#include <algorithm>

#include "particles/deck/readers.h"

namespace trine::particles {
namespace {

constexpr double min_reference_density = 1e-10, max_reference_density = 1e50;

}  // namespace

void read_method(Section& root, Deck& deck) {
    Section plasma = root.section("plasma", {"units", "reference_density", "solver", "precision", "order", "pusher",
                                             "smoothing", "background", "deterministic", "seed"});
    if (const auto units = plasma.find("units")) deck.si = units->choice<bool>({"normalised", "SI"});
    if (deck.si) plasma.refuse("reference_density", "is only for normalised units");
    if (const auto density = plasma.find("reference_density")) {
        deck.reference_density = density->number(min_reference_density, max_reference_density, "per cubic metre");
    }
    if (const auto solver = plasma.find("solver")) {
        deck.solver = solver->choice<Solver>({"electromagnetic", "electrostatic"});
    }
    if (const auto precision = plasma.find("precision")) deck.float64 = precision->choice<bool>({"float32", "float64"});
    if (const auto order = plasma.find("order")) deck.order = int(order->whole(1, Deck::max_order));
    if (const auto pusher = plasma.find("pusher"))
        deck.pusher = pusher->choice<Pusher>({"boris", "vay", "higuera-cary"});
    if (const auto smoothing = plasma.find("smoothing")) deck.smoothing = int(smoothing->whole(0, Deck::max_smoothing));
    if (const auto deterministic = plasma.find("deterministic")) deck.deterministic = deterministic->flag();
    if (const auto seed = plasma.find("seed")) deck.seed = seed->whole(0, std::numeric_limits<std::int64_t>::max());
}

void read_background(Section& root, Deck& deck) {
    deck.background = std::ranges::all_of(deck.axes, &Axis::periodic) ? Background::uniform : Background::none;
    if (deck.window_start) deck.background = Background::matched;
    const std::optional<Value> background = root.section("plasma").find("background");
    if (!background) return;
    deck.background_is_given = true;
    deck.background = background->choice<Background>({"none", "uniform", "matched"});
    if (deck.background == Background::uniform && deck.window_start) {
        throw background->error("cannot be uniform with a moving window; choose matched or none");
    }
}

}  // namespace trine::particles
