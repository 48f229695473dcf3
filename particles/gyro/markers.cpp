#include "particles/gyro/markers.h"

#include "foundation/assert.h"
#include "foundation/rounding.h"

TRINE_DECLARE_KERNEL(push_markers, MarkerPushArgs)

namespace trine::tokamak {
namespace {

static_assert(max_ring_points <= kernel::MAX_RING_POINTS);

}  // namespace

int Markers::copies_on(const DeviceInfo& device, const Deck& deck) {
    if (device.backend != Backend::cpu) return 1;
    // Collecting one more copy of the sums takes as long as pushing this many markers.
    const double worthwhile = estimate_triangles(deck) / 4;
    return std::clamp(int(deck.gyrokinetic->markers.count / worthwhile), 1, device.threads);
}

Markers::Markers(const Deck& deck, int n, double dt, const FieldSolver& solver, Queue& queue, Ranks& ranks)
    : deck_(deck),
      queue_(queue),
      ranks_(ranks),
      all_blocks_(divide_up(deck.gyrokinetic->markers.count, kernel::MARKERS_PER_BLOCK)),
      field_(deck, queue) {
    const MarkerSettings& settings = deck.gyrokinetic->markers;
    if (all_blocks_ < ranks.size()) {
        throw input_error("{}: {} ranks need more than {} markers", deck.source, ranks.size(),
                          (ranks.size() - 1) * kernel::MARKERS_PER_BLOCK);
    }
    const int blocks = int(ranks.block_of(all_blocks_).count);
    const LoadedMarkers load = load_markers(deck, n);
    log_weight_unit_ = std::log(load.weight_unit);
    background_ = queue.upload(tabulate_background(deck));
    const Range own = ranks.block_of(all_blocks_).times(load.markers.values.size() / all_blocks_);
    markers_ = {queue.device(), own.count};
    queue.upload(markers_, std::span(load.markers.values).subspan(own.first, own.count));
    triangles_ = {queue.device(), std::size_t(blocks) * kernel::MARKERS_PER_BLOCK * settings.ring_points};
    ring_tilts_ = {queue.device(), std::size_t(blocks) * 2 * kernel::MARKERS_PER_BLOCK};
    flags_ = {queue.device(), std::size_t(FieldSolver::slots) * kernel::FLAGS_PER_SLOT};
    queue.zero(triangles_);
    queue.zero(ring_tilts_);
    queue.zero(flags_);

    const DeviceInfo& device = queue.device().info();
    grid_ = {device.backend == Backend::cpu ? copies_on(device, deck) : blocks};
    args_ = {.field = field_.view(),
             .mesh = solver.mesh(),
             .markers = markers_.ptr(),
             .triangles = triangles_.ptr(),
             .ring_tilts = ring_tilts_.ptr(),
             .background = background_.ptr(),
             .potential = solver.potential(),
             .sums = solver.sums(),
             .flags = flags_.ptr(),
             .n = float(n),
             .blocks = blocks,
             .blocks_per_team = divide_up(blocks, grid_.teams),
             .ring_points = settings.ring_points,
             .sums_per_team = solver.sums_per_copy()};
    for (int point = 0; point < settings.ring_points; ++point) {
        const double angle = full_turn * point / settings.ring_points;
        args_.ring_rotations[point] = {float(std::cos(angle)), float(std::sin(angle))};
    }
    push(0, 0);  // a stage that takes no time only deposits
    args_.dt = float(dt);
}

void Markers::push(int stage, int slot) {
    TRINE_ASSERT(stage >= 0 && stage < 4 && slot >= 0 && slot < FieldSolver::slots);
    args_.stage = stage;
    args_.slot = slot;
    queue_.run("push", kernel::push_markers, grid_, args_);
    if (stage == 0 && ranks_.size() > 1) queue_.upload(flags_, flags_of_all_ranks());  // so that all rescale together
}

std::vector<int> Markers::flags_of_all_ranks() {
    std::vector<int> flags = queue_.download(flags_);
    std::vector<std::int64_t> counts(flags.begin(), flags.end());
    ranks_.sum(counts);
    std::ranges::transform(counts, flags.begin(), [](std::int64_t count) { return int(count > 0); });
    return flags;
}

std::vector<double> Markers::take_weight_units(int count) {
    const std::vector<int> flags = flags_of_all_ranks();
    std::vector<double> log_units;
    for (int slot = 0; slot < count; ++slot) {
        if (flags[slot * kernel::FLAGS_PER_SLOT + kernel::OVERFLOWED] != 0) {
            throw make_error(
                "{}: the perturbation grew more than tenfold in one step, so the run is unstable; make "
                "time.dt or modes.harmonics smaller, or markers.count larger",
                deck_.source);
        }
        if (flags[slot * kernel::FLAGS_PER_SLOT + kernel::RESCALED] != 0) log_weight_unit_ -= std::log(kernel::RESCALE);
        log_units.push_back(log_weight_unit_);
    }
    queue_.zero(flags_);
    return log_units;
}

void Markers::serialise(Archive& archive) {
    archive.among_ranks(all_blocks_, {ranks_.block_of(all_blocks_)}, [&] {
        archive.serialise("table", markers_);
        archive.serialise("triangles", triangles_);  // a point on an edge could be located in either triangle
        if (archive.is_restoring() && !archive.has_saved("ring_tilts")) {  // version 1 has its rings in the plane
            queue_.zero(ring_tilts_);
        } else {
            archive.serialise("ring_tilts", ring_tilts_);
        }
    });
    archive.serialise("log_weight_unit", log_weight_unit_);
}

std::vector<OrbitPoint> Markers::points(double time) const {
    using namespace kernel;
    MarkerTable table{queue_.download(markers_)};
    std::vector<OrbitPoint> points;
    const Range own = ranks_.block_of(all_blocks_).times(MARKERS_PER_BLOCK);
    for (int i = 0; i < std::min(int(own.count), deck_.gyrokinetic->markers.count - int(own.first)); ++i) {
        const vec4 state(table(ROW_X, i), table(ROW_Z, i), table(ROW_PHI, i), table(ROW_V_PARALLEL, i));
        points.push_back(from_state(deck_, state, table(ROW_MU, i), time));
    }
    return points;
}

}  // namespace trine::tokamak
