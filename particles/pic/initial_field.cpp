#include "particles/pic/initial_field.h"

#include <ranges>

#include "particles/pic/background.h"
#include "particles/pic/bunch_field.h"

namespace trine::particles {

FixedPointGrid add_bunch_fields(Queue& queue, const Mesh& mesh, const Deck& deck, std::span<const SpeciesStart> starts,
                                const DepositCharge& deposit, const Sources& sources, Fields& fields) {
    const auto charge_of = [&](const std::function<bool(int)>& is_chosen) {
        if (std::ranges::none_of(std::views::iota(0, int(starts.size())), is_chosen))
            return std::vector<kernel::int64>(mesh.points());
        deposit(is_chosen);
        return queue.download(sources.charge);
    };
    std::vector<kernel::int64> immobile(mesh.points());
    const auto subtract = [&](const std::vector<kernel::int64>& charge) {
        std::ranges::transform(immobile, charge, immobile.begin(), std::minus());
    };
    if (deck.background != Background::matched) {
        immobile = uniform_background(mesh, deck, sources, charge_of([&](int s) { return !starts[s].is_neutralised; }));
    }
    for (int bunch = 0; bunch < std::ssize(starts); ++bunch) {
        if (!starts[bunch].bunch_velocity) continue;
        const std::vector<kernel::int64> charge = charge_of([&](int s) { return s == bunch; });
        std::vector<double> rho(charge.size());
        std::ranges::transform(charge, rho.begin(),
                               [&](kernel::int64 sum) { return sources.charge_unit() * double(sum); });
        if (!add_bunch_field(queue, mesh, rho, *starts[bunch].bunch_velocity, sources.relative_noise(), fields)) {
            throw input_error("{}: the field of {} cannot be found on this grid; let its drift lie along an axis",
                              deck.source, deck.species[bunch].name);
        }
        subtract(charge);
    }
    subtract(charge_of([&](int s) {
        return !starts[s].bunch_velocity && (starts[s].is_neutralised || deck.background == Background::matched);
    }));
    deposit([](int) { return true; });
    return queue.upload(immobile);
}

}  // namespace trine::particles
