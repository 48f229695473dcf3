#include "particles/gyro/markers.h"

#include "foundation/rounding.h"

TRINE_DECLARE_KERNEL(push_markers, PushArgs)

namespace trine::tokamak {
namespace {

static_assert(most_ring_points <= kernel::MOST_RING_POINTS);

}  // namespace

int Markers::copies_on(const DeviceInfo& device, const Deck& deck) {
    if (device.backend != Backend::cpu) return 1;
    // A team's sums must be collected, which takes longer than pushing fewer markers than this.
    const double worthwhile = estimate_triangles(deck) / 4;
    return std::clamp(int(deck.gyrokinetic->markers.count / worthwhile), 1, device.threads);
}

Markers::Markers(const Deck& deck, int n, const FieldSolver& solver, Queue& queue, Ranks& ranks)
    : deck_(deck),
      queue_(queue),
      ranks_(ranks),
      all_rounds_(divide_up(deck.gyrokinetic->markers.count, kernel::MARKERS_PER_ROUND)),
      field_(deck, queue) {
    const MarkerSettings& settings = deck.gyrokinetic->markers;
    if (all_rounds_ < ranks.size()) {
        throw input_error("{}: {} ranks need more than {} markers", deck.source, ranks.size(),
                          (ranks.size() - 1) * kernel::MARKERS_PER_ROUND);
    }
    const int rounds = int(ranks.share_of(all_rounds_).count);
    const Load load = load_markers(deck, n);
    log_weight_unit_ = std::log(load.weight_unit);
    background_ = queue.upload(tabulate_background(deck));
    const Range own = ranks.share_of(all_rounds_).times(load.markers.values.size() / all_rounds_);
    markers_ = {queue.device(), own.count};
    queue.upload(markers_, std::span(load.markers.values).subspan(own.first, own.count));
    triangles_ = {queue.device(), std::size_t(rounds) * kernel::MARKERS_PER_ROUND * settings.ring_points};
    alarms_ = {queue.device(), std::size_t(FieldSolver::slots) * kernel::ALARMS};
    queue.zero(triangles_);
    queue.zero(alarms_);

    const DeviceInfo& device = queue.device().info();
    grid_ = {device.backend == Backend::cpu ? copies_on(device, deck) : rounds};
    args_ = {.field = field_.view(),
             .mesh = solver.mesh(),
             .markers = markers_.ptr(),
             .triangles = triangles_.ptr(),
             .background = background_.ptr(),
             .potential = solver.potential(),
             .sums = solver.sums(),
             .alarms = alarms_.ptr(),
             .n = float(n),
             .rounds = rounds,
             .rounds_per_team = divide_up(rounds, grid_.teams),
             .ring_points = settings.ring_points,
             .sums_per_team = solver.sums_per_copy()};
    for (int point = 0; point < settings.ring_points; ++point) {
        const double angle = full_turn * point / settings.ring_points;
        args_.ring_turns[point] = {float(std::cos(angle)), float(std::sin(angle))};
    }
    push(0, 0);  // a stage that takes no time only deposits
    args_.dt = float(deck.dt);
}

void Markers::push(int stage, int slot) {
    args_.stage = stage;
    args_.slot = slot;
    queue_.run("push", kernel::push_markers, grid_, args_);
    if (stage == 0 && ranks_.size() > 1) queue_.upload(alarms_, all_alarms());  // so that all rescale together
}

std::vector<int> Markers::all_alarms() {
    std::vector<int> alarms = queue_.download(alarms_);
    std::vector<std::int64_t> counts(alarms.begin(), alarms.end());
    ranks_.sum(counts);
    std::ranges::transform(counts, alarms.begin(), [](std::int64_t count) { return int(count > 0); });
    return alarms;
}

std::vector<double> Markers::settle(int count) {
    const std::vector<int> alarms = all_alarms();
    std::vector<double> log_units;
    for (int slot = 0; slot < count; ++slot) {
        if (alarms[slot * kernel::ALARMS + kernel::OVERFLOWED] != 0) {
            throw make_error(
                "{}: the perturbation grew more than tenfold in one step, so the run is unstable; make "
                "time.dt or modes.harmonics smaller, or markers.count larger",
                deck_.source);
        }
        if (alarms[slot * kernel::ALARMS + kernel::RESCALED] != 0) log_weight_unit_ -= std::log(kernel::RESCALE);
        log_units.push_back(log_weight_unit_);
    }
    queue_.zero(alarms_);
    return log_units;
}

void Markers::serialise(Archive& archive) {
    archive.among_ranks(all_rounds_, {ranks_.share_of(all_rounds_)}, [&] {
        archive.serialise("table", markers_);
        archive.serialise("triangles", triangles_);  // a point on an edge belongs to the one that its search meets first
    });
    archive.serialise("log_weight_unit", log_weight_unit_);
}

std::vector<OrbitPoint> Markers::points(double time) const {
    using namespace kernel;
    MarkerTable table{queue_.download(markers_)};
    std::vector<OrbitPoint> points;
    const Range own = ranks_.share_of(all_rounds_).times(MARKERS_PER_ROUND);
    for (int i = 0; i < std::min(int(own.count), deck_.gyrokinetic->markers.count - int(own.first)); ++i) {
        const vec4 state(table(ROW_X, i), table(ROW_Z, i), table(ROW_PHI, i), table(ROW_SPEED, i));
        points.push_back(from_state(deck_, state, table(ROW_MOMENT, i), time));
    }
    return points;
}

}  // namespace trine::tokamak
