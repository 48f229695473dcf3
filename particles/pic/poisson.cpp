#include "particles/pic/poisson.h"

#include <bit>
#include <numbers>

#include "foundation/rounding.h"

TRINE_DECLARE_KERNEL(multigrid32, MultigridArgs)
TRINE_DECLARE_KERNEL(multigrid64, MultigridArgs)

namespace trine::particles {
namespace {

using kernel::MultigridLevel;
using kernel::MultigridStage;

constexpr int points_per_team = 2048;
constexpr int longest_line = 2048;  // that one lane solves directly, sooner than a team could by V-cycles
constexpr int sweeps = 4;           // half before the coarser level, and half after
// Semi-coarsening: Jacobi sweeps smooth only along the axes with the shortest cells. So an axis is coarsened only if
// its 1 / dx^2 is at least this fraction of the largest.
constexpr double semicoarsening_threshold = 0.5;

MultigridLevel level_with(const Mesh& mesh, const Point& spacing, const Index& cells, int offset) {
    MultigridLevel level{.offset = offset, .size = 1};
    for (int a = 0; a < 3; ++a) {
        const int finest = mesh.grid.points[a] - int(mesh.grid.periodic[a] == 0);
        level.cells[a] = cells[a];
        level.points[a] = cells[a] + int(mesh.grid.periodic[a] == 0);
        level.inverse_dx2[a] = cells[a] > 1 ? std::pow(cells[a] / (finest * spacing[a]), 2) : 0;
        level.size *= level.points[a];
    }
    level.strips = level.points[1] * level.points[2] * divide_up(level.points[0], kernel::STRIP_POINTS);
    level.strips_per_team = points_per_team / std::min(level.points[0], kernel::STRIP_POINTS);
    return level;
}

// The last level has one node that is not on a wall.
std::vector<MultigridLevel> make_levels(const Mesh& mesh, const Point& spacing) {
    Index cells{};
    for (int a = 0; a < 3; ++a) cells[a] = mesh.grid.points[a] - int(mesh.grid.periodic[a] == 0);
    std::vector<MultigridLevel> levels{level_with(mesh, spacing, cells, 0)};
    for (;;) {
        const MultigridLevel fine = levels.back();
        const auto inverse_dx2 = [&](int a) {
            return fine.points[a] > (mesh.grid.periodic[a] != 0 ? 1 : 3) ? fine.inverse_dx2[a] : 0;
        };
        const double largest = std::max({inverse_dx2(0), inverse_dx2(1), inverse_dx2(2)});
        if (largest == 0) return levels;
        for (int a = 0; a < 3; ++a) {
            if (inverse_dx2(a) >= semicoarsening_threshold * largest) cells[a] = (cells[a] + 1) / 2;
        }
        levels.push_back(level_with(mesh, spacing, cells, fine.offset + fine.size));
    }
}

double diagonal(const MultigridLevel& level) {
    return 2 * (level.inverse_dx2[0] + level.inverse_dx2[1] + level.inverse_dx2[2]);
}

// The weight of a sweep of the Chebyshev smoother. The error modes that the coarser level cannot represent have
// eigenvalues from about 2 / dx^2, for the longest dx that is coarsened, up to twice the diagonal. An axis with one
// node between its walls adds just 2 / dx^2 to all of them. The weights are the reciprocals of the roots of the
// Chebyshev polynomial on that range.
double damping(const MultigridLevel& level, const MultigridLevel& coarser, int sweep) {
    double smallest = HUGE_VAL, between_walls = 0;
    for (int a = 0; a < 3; ++a) {
        if (coarser.cells[a] < level.cells[a]) smallest = std::min(smallest, 2 * level.inverse_dx2[a]);
        if (level.cells[a] == 2 && level.points[a] == 3) between_walls += 2 * level.inverse_dx2[a];
    }
    const double lowest = smallest + between_walls, highest = 2 * diagonal(level) - between_walls;
    return 2 / (highest + lowest + (highest - lowest) * std::cos(std::numbers::pi * (sweep + 0.5) / sweeps));
}

std::vector<MultigridStage> make_stages(const std::vector<MultigridLevel>& levels) {
    const int last = int(levels.size()) - 1;
    std::vector<MultigridStage> stages{{.kind = kernel::MEASURE_CHARGE}, {.kind = kernel::LOAD_CHARGE}};
    const bool is_short_line = levels[0].size == levels[0].points[0] && levels[0].cells[0] <= longest_line;
    if (is_short_line) stages.push_back({.kind = kernel::SOLVE_LINE});
    for (int cycle = 0; cycle < kernel::MAX_CYCLES && !is_short_line; ++cycle) {
        const auto add = [&](int kind, int level, double factor = 0) {
            stages.push_back({factor, kind, level, cycle});
        };
        for (int l = 0; l < last; ++l) {
            add(kernel::JACOBI_TO_SPARE, l, damping(levels[l], levels[l + 1], 0));
            add(kernel::JACOBI_FROM_SPARE, l, damping(levels[l], levels[l + 1], 3));
            add(kernel::FIND_RESIDUAL, l);
            add(kernel::RESTRICT_RESIDUAL, l + 1);
        }
        if (diagonal(levels[last]) > 0) {
            add(kernel::JACOBI_TO_SPARE, last, 1 / diagonal(levels[last]));
            add(kernel::JACOBI_FROM_SPARE, last);
        }
        for (int l = last - 1; l >= 0; --l) {
            add(kernel::PROLONG, l);
            add(kernel::JACOBI_TO_SPARE, l, damping(levels[l], levels[l + 1], 2));
            add(kernel::JACOBI_FROM_SPARE, l, damping(levels[l], levels[l + 1], 1));
        }
    }
    stages.push_back({.kind = kernel::ADD_FIELD});
    return stages;
}

std::size_t points_of(const std::vector<MultigridLevel>& levels) {
    return std::size_t(levels.back().offset) + levels.back().size;
}

}  // namespace

std::size_t PoissonSolver::bytes_for(const Mesh& mesh) {
    return mesh.points() * sizeof(kernel::int64) + 3 * points_of(make_levels(mesh, mesh.spacing)) * sizeof(double);
}

PoissonSolver::PoissonSolver(Queue& queue, const Mesh& mesh, FixedPointGrid background, const Point& spacing)
    : queue_(queue),
      mesh_(mesh),
      levels_(make_levels(mesh, spacing)),
      stages_(make_stages(levels_)),
      device_levels_(queue.upload(levels_)),
      device_stages_(queue.upload(stages_)),
      background_(std::move(background)),
      phi_(queue.device(), points_of(levels_)),
      spare_(queue.device(), phi_.size()),
      rho_(queue.device(), phi_.size()),
      cycle_needed_(queue.device(), kernel::MAX_CYCLES + 1),
      has_failed_(queue.device(), 1),
      totals_(queue.device(), 2) {
    queue.zero(has_failed_);
    queue.zero(phi_);
    queue.zero(spare_);
}

void PoissonSolver::serialise(Archive& archive, const Sources& sources) {
    archive.serialise("background", background_);
    sources.convert_saved(background_);
    archive.serialise("potential", phi_);
}

void PoissonSolver::add_field(Fields& fields, const Sources& sources, double faintest_charge,
                              std::span<const AppliedPotential> electrodes) {
    constexpr double net_noise_factor = 100, faintest_fraction = 1e-3;
    kernel::MultigridArgs args{.charge = sources.charge.ptr(),
                               .charge_unit = sources.charge_unit(),
                               .max_tolerance = std::min(sources.relative_noise() * sources.peak_charge(),
                                                         faintest_fraction * faintest_charge),
                               .relative_tolerance = net_noise_factor * sources.relative_noise()};
    for (int a = 0; a < 3; ++a) args.electric[a] = fields.evolved[a].ptr();
    for (const AppliedPotential& electrode : electrodes) {
        args.voltages[args.electrodes] = electrode.voltage;
        args.vacuum_potentials[args.electrodes++] = electrode.in_vacuum->ptr();
    }
    run_stages(args, int(stages_.size()));
}

std::vector<double> PoissonSolver::potential(std::span<const AppliedPotential> electrodes) const {
    std::vector<double> phi(mesh_.points());
    queue_.download(phi, phi_);
    for (const AppliedPotential& electrode : electrodes) {
        const std::vector<double> unit = queue_.download(*electrode.in_vacuum);
        for (std::size_t i = 0; i < phi.size(); ++i) phi[i] += electrode.voltage * unit[i];
    }
    return phi;
}

std::vector<double> PoissonSolver::potential_of(std::span<const double> rho, double tolerance) {
    const int fraction_bits = std::min(44, 61 - int(std::bit_width(rho.size())));  // so that their sum fits
    const auto [least, most] = std::ranges::minmax(rho);
    const double unit = std::ldexp(std::max(-least, most), -fraction_bits);
    std::vector<kernel::int64> sums(rho.size());
    std::ranges::transform(rho, sums.begin(), [&](double value) { return std::llround(value / unit); });
    const FixedPointGrid charge = queue_.upload(sums);
    queue_.zero(phi_);
    run_stages(
        {.charge = charge.ptr(), .charge_unit = unit, .max_tolerance = HUGE_VAL, .relative_tolerance = tolerance},
        int(stages_.size()) - 1);
    std::vector<double> phi(rho.size());
    queue_.download(phi, phi_);
    return phi;
}

bool PoissonSolver::has_failed() const { return queue_.download(has_failed_)[0] != 0; }

void PoissonSolver::run_stages(kernel::MultigridArgs args, int count) {
    args.levels = device_levels_.ptr();
    args.stages = device_stages_.ptr();
    args.phi = phi_.ptr();
    args.spare = spare_.ptr();
    args.rho = rho_.ptr();
    args.totals = totals_.ptr();
    args.cycle_needed = cycle_needed_.ptr();
    args.has_failed = has_failed_.ptr();
    args.background = background_.ptr();
    for (int a = 0; a < 3; ++a) {
        args.inverse_spacing[a] = 1 / mesh_.spacing[a];
        args.periodic[a] = mesh_.grid.periodic[a];
    }
    queue_.zero(totals_);
    queue_.zero(cycle_needed_);
    const auto teams_for = [&](int s) {
        const MultigridLevel& level = levels_[stages_[s].level];
        return divide_up(level.strips, level.strips_per_team);
    };
    // Consecutive stages that each fit in one team share a launch.
    while (args.end_stage < count) {
        args.first_stage = args.end_stage++;
        const int teams = teams_for(args.first_stage);
        while (teams == 1 && args.end_stage < count && teams_for(args.end_stage) == 1) ++args.end_stage;
        queue_.run("multigrid", mesh_.float64 ? kernel::multigrid64 : kernel::multigrid32, {teams}, args);
    }
}

}  // namespace trine::particles
