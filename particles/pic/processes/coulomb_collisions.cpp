#include "particles/pic/processes/coulomb_collisions.h"

#include <bit>
#include <numeric>

TRINE_DECLARE_KERNEL(coulomb_collisions32, CoulombArgs)
TRINE_DECLARE_KERNEL(coulomb_collisions64, CoulombArgs)

namespace trine::particles {

CoulombCollider::CoulombCollider(Queue& queue, const Mesh& mesh, const Domain& domain, const Deck& deck)
    : queue_(queue), mesh_(mesh), domain_(domain), deck_(deck), codes_(std::size_t(mesh.tiles()) << mesh.tile_bits()) {
    const double metres = mesh.units.length * deck.units_in_si().length;
    args_.dt = mesh.dt;
    args_.hbar = si::hbar / (si::electron_mass * si::c * metres);
    args_.charge_squared = 1 / normalised_in_si(metres).weight(3);
    for (const CoulombCollision& collision : deck.coulomb_collisions) {
        if (!collision.logarithm && screening_.size() == 0) screening_ = {queue.device(), 2 * codes_};
        for (const int s : collision.species) {
            if (!lists_.contains(s))
                lists_[s] = {.cell_ranges = {queue.device(), 2 * codes_}, .count = {queue.device(), 1}};
        }
    }
    if (screening_.size() > 0) args_.screening = screening_.ptr();
}

void CoulombCollider::launch(int stage, const CellList& own, const CellList& other) {
    args_.own = own.arguments;
    args_.other = other.arguments;
    args_.stage = stage;
    queue_.run("coulomb collisions", mesh_.float64 ? kernel::coulomb_collisions64 : kernel::coulomb_collisions32,
               teams_for(own.arguments.range), args_);
}

// Both sorts take an even number of passes, and so end in the list's own arrays.
void CoulombCollider::group_by_cell(CellList& list, kernel::DrawKey key) {
    const auto capacity = std::size_t(std::max(list.arguments.range.capacity, 1));
    if (capacity > sort_capacity_) {
        sort_capacity_ = TiledParticles::with_headroom(std::int64_t(capacity));
        sort_.emplace(queue_.device(), SortOptions{.capacity = sort_capacity_});
    }
    if (list.items.keys.size() < sort_capacity_)
        list.items = {{queue_.device(), sort_capacity_}, {queue_.device(), sort_capacity_}};
    list.arguments.keys = list.items.keys.ptr();
    list.arguments.order = list.items.values.ptr();
    list.arguments.cell_ranges = list.cell_ranges.ptr();
    list.arguments.count = list.count.ptr();
    args_.key = key;
    for (const auto& [stage, bits] :
         {std::pair(kernel::SHUFFLE_KEYS, 32), {kernel::CELL_KEYS, codes_ > 1 << 16 ? 32 : 16}}) {
        launch(stage, list, list);
        [[maybe_unused]] const SortItems& sorted = sort_.value()(queue_, list.items, list.count, {0, bits});
        TRINE_ASSERT(&sorted == &list.items);
    }
    queue_.zero(list.cell_ranges);
    launch(kernel::FIND_CELL_RANGES, list, list);
}

void CoulombCollider::gather_copies(ParticleSpecies& species, CellList& list) {
    Ranks& ranks = domain_.ranks();
    std::vector<std::int64_t> counts{species.count()};
    HostParticles all = species.compact_set().read(queue_, counts[0]);
    ranks.all_gather(counts);
    for_each_array(
        mesh_.dimensions(), [&](ArrayInfo, auto& values) { ranks.all_gather(values); }, all);
    list.own = {std::size_t(std::reduce(counts.begin(), counts.begin() + ranks.rank())),
                std::size_t(counts[ranks.rank()])};
    if (all.id.size() > list.copies.capacity())
        list.copies = ParticleSet(queue_.device(), mesh_, TiledParticles::with_headroom(std::ssize(all.id)));
    list.copies.write(queue_, all, 0);
    list.copy_count = queue_.upload(std::vector{std::uint32_t(all.id.size())});
    list.arguments.range.set = list.copies.pointers();
    list.arguments.range.count = list.copy_count.ptr();
    list.arguments.range.capacity = int(all.id.size());
}

void CoulombCollider::keep_own_copies(ParticleSpecies& species, const CellList& list) {
    HostParticles own = list.copies.read(queue_, list.own.end());
    const auto drop_others = [&](ArrayInfo info, auto& values) {
        if (info.stored) values.erase(values.begin(), values.begin() + std::ptrdiff_t(list.own.first));
    };
    for_each_array(mesh_.dimensions(), drop_others, own);
    species.compact_set().write(queue_, own, 0);
}

void CoulombCollider::apply(std::deque<ParticleSpecies>& species, std::int64_t step) {
    const bool shares_cells = domain_.ranks().size() > 1 && !domain_.has_slabs();
    queue_.zero(screening_);
    for (auto& [s, list] : lists_) {
        list.arguments = {.range = species[s].compact(),
                          .charge = species[s].settings().charge,
                          .mass = species[s].settings().mass,
                          .density = species[s].density_unit() / mesh_.units.density};
        if (shares_cells) gather_copies(species[s], list);
        group_by_cell(list, draw_key(deck_, Process::shuffle, s, step));
        if (screening_.size() > 0) launch(kernel::ADD_SCREENING, list, list);
    }
    for (std::size_t launches = 0; const CoulombCollision& collision : deck_.coulomb_collisions) {
        const CellList &first = lists_.at(collision.species[0]), &second = lists_.at(collision.species[1]);
        args_.logarithm = float(collision.logarithm.value_or(0));
        for (int turn = 0; turn < (&first == &second ? 1 : 2); ++turn) {
            args_.key = draw_key(deck_, Process::coulomb_collisions, launches++, step);
            args_.leads_ties = int(turn == 0);
            launch(&first == &second ? kernel::COLLIDE_ALIKE : kernel::COLLIDE_UNLIKE, turn == 0 ? first : second,
                   turn == 0 ? second : first);
        }
    }
    for (const auto& [s, list] : lists_) {
        if (shares_cells) keep_own_copies(species[s], list);
    }
}

}  // namespace trine::particles
