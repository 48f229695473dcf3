#include "particles/pic/sources.h"

#include <bit>

#include "particles/pic/kernels/binomial_filter.h"

TRINE_DECLARE_KERNEL(binomial_filter, BinomialFilterArgs)

namespace trine::particles {
namespace {

constexpr double noise_float32 = 1e-7, noise_float64 = 1e-12;

// How many of a sum's 63 bits lie below the peak density. The rest have room for all the box's charge on one node, and
// for several times that if a moving window brings in more. Injection and ionisation may raise a density far more.
int fraction_bits(const Mesh& mesh, const Deck& deck) {
    constexpr int sum_bits = 62, window_bits = 4, growth_bits = 24, most_in_float32 = 44, most_in_float64 = 51;
    int headroom = int(std::bit_width(std::uint64_t(mesh.cells() - 1))) + (deck.window_start ? window_bits : 0);
    if (std::ranges::any_of(deck.species, &Species::has_source)) headroom = std::max(headroom + 1, growth_bits);
    return std::min(sum_bits - headroom, mesh.float64 ? most_in_float64 : most_in_float32);
}

}  // namespace

Sources::Sources(Queue& queue, const Mesh& mesh, const Domain& domain, const Deck& deck, double peak_charge)
    : charge(queue.device(), mesh.points()),
      queue_(queue),
      mesh_(mesh),
      domain_(domain),
      passes_(deck.smoothing),
      ghost_width_(Domain::current_ghosts(deck)),
      ghosts_(queue, domain, ghost_width_),
      over_ranks_(queue, domain.ranks()),
      peak_charge_(peak_charge > 0 ? peak_charge : 1),
      charge_unit_(std::ldexp(peak_charge_, -fraction_bits(mesh, deck))) {
    if (passes_ > 0) spare_ = FixedPointGrid(queue.device(), mesh.points());
    queue.zero(spare_);
    if (deck.solver == Solver::electrostatic) return;
    for (FixedPointGrid& sums : current) {
        sums = FixedPointGrid(queue.device(), mesh.points());
        queue.zero(sums);
    }
    for (FixedPointGrid& sums : unfiltered_current) {
        if (passes_ > 0 && deck.output.balance) sums = FixedPointGrid(queue.device(), mesh.points());
    }
}

// Along an axis of the grid, the deposited value is the charge that crossed a face during the step.
double Sources::current_unit(int axis) const {
    return axis < mesh_.dimensions() ? charge_unit_ * mesh_.spacing[axis] / mesh_.dt : charge_unit_;
}

double Sources::relative_noise() const { return mesh_.float64 ? noise_float64 : noise_float32; }

void Sources::find_charge(const std::function<void()>& deposit) {
    queue_.zero(charge);
    deposit();
    over_ranks_.add_up(charge);
    smooth(charge, kernel::CHARGE_COMPONENT);
}

void Sources::find_current(const std::function<void()>& deposit) {
    if (domain_.has_slabs()) {
        const GridVector vector(current[0], current[1], current[2]);
        ghosts_.clear(vector);
        deposit();
        ghosts_.add_up(vector);
    } else {
        for (FixedPointGrid& sums : current) queue_.zero(sums);
        deposit();
        for (FixedPointGrid& sums : current) over_ranks_.add_up(sums);
    }
    for (int a = 0; a < 3; ++a) {
        if (unfiltered_current[a].size() > 0) queue_.copy(unfiltered_current[a], current[a]);
        smooth(current[a], a);
    }
}

void Sources::serialise(Archive& archive) {
    saved_unit_ = charge_unit_;
    archive.serialise("per_charge", saved_unit_);
    for (int a = 0; a < 3; ++a) {
        archive.serialise_part<kernel::int64>(fmt::format("j{}", "xyz"[a]), current[a],
                                              domain_.part_of(current[a].size()));
        convert_saved(current[a]);
    }
}

void Sources::convert_saved(FixedPointGrid& sums) const {
    if (saved_unit_ == charge_unit_ || sums.size() == 0) return;
    std::vector<kernel::int64> values = queue_.download(sums);
    for (kernel::int64& value : values) value = std::llround(double(value) * saved_unit_ / charge_unit_);
    queue_.upload(sums, values);
}

// Each pass invalidates one more plane of ghost cells, from the outside in.
void Sources::smooth(FixedPointGrid& sums, int component) {
    for (int pass = 0; pass < passes_; ++pass) {
        for (int a = 0; a < mesh_.dimensions(); ++a) {
            const auto filter = [&](Range segments) {
                queue_.run("smooth", kernel::binomial_filter, {int(segments.count)},
                           {sums.ptr(), spare_.ptr(), mesh_.grid, a, int(mesh_.is_staggered(component, a)),
                            int(segments.first)});
            };
            component == kernel::CHARGE_COMPONENT ? filter({0, std::size_t(mesh_.grid.segments)})
                                                  : domain_.for_segments(ghost_width_, filter);
            std::swap(sums, spare_);
        }
    }
}

}  // namespace trine::particles
