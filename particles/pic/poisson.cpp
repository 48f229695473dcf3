#include "particles/pic/poisson.h"

#include <numbers>

#include "foundation/rounding.h"

TRINE_DECLARE_KERNEL(multigrid32, MultigridArgs)
TRINE_DECLARE_KERNEL(multigrid64, MultigridArgs)

namespace trine::particles {
namespace {

using kernel::MultigridLevel;
using kernel::MultigridStage;

constexpr int most_cycles = 20;
constexpr int points_per_team = 2048;
constexpr int sweeps = 4;  // half before the coarser level, and half after
// Jacobi sweeps smooth only along the axes with the shortest cells, so only those are coarsened.
constexpr double least_stiffness_coarsened = 0.5;

MultigridLevel level_with(const Mesh& mesh, const Index& cells, int offset) {
    MultigridLevel level{.offset = offset, .size = 1};
    for (int a = 0; a < 3; ++a) {
        const int finest = mesh.grid.points[a] - int(mesh.grid.periodic[a] == 0);
        level.cells[a] = cells[a];
        level.points[a] = cells[a] + int(mesh.grid.periodic[a] == 0);
        level.stiffness[a] = cells[a] > 1 ? std::pow(cells[a] / (finest * mesh.spacing[a]), 2) : 0;
        level.size *= level.points[a];
    }
    level.strips = level.points[1] * level.points[2] * divide_up(level.points[0], kernel::STRIP_POINTS);
    level.strips_per_team = points_per_team / std::min(level.points[0], kernel::STRIP_POINTS);
    return level;
}

// The last level has one node that is not on a wall.
std::vector<MultigridLevel> make_levels(const Mesh& mesh) {
    Index cells{};
    for (int a = 0; a < 3; ++a) cells[a] = mesh.grid.points[a] - int(mesh.grid.periodic[a] == 0);
    std::vector<MultigridLevel> levels{level_with(mesh, cells, 0)};
    for (;;) {
        const MultigridLevel fine = levels.back();
        const auto stiffness = [&](int a) {
            return fine.points[a] > (mesh.grid.periodic[a] != 0 ? 1 : 3) ? fine.stiffness[a] : 0;
        };
        const double stiffest = std::max({stiffness(0), stiffness(1), stiffness(2)});
        if (stiffest == 0) return levels;
        for (int a = 0; a < 3; ++a) {
            if (stiffness(a) >= least_stiffness_coarsened * stiffest) cells[a] = (cells[a] + 1) / 2;
        }
        levels.push_back(level_with(mesh, cells, fine.offset + fine.size));
    }
}

double diagonal(const MultigridLevel& level) {
    return 2 * (level.stiffness[0] + level.stiffness[1] + level.stiffness[2]);
}

// The waves that the coarser level cannot hold have eigenvalues from about 2 / dx^2, along the softest axis that it
// coarsens, to twice the diagonal. An axis with one node between its walls adds just 2 / dx^2 to all of them. The
// sweeps are the factors of the Chebyshev polynomial that is least on that range.
double damping(const MultigridLevel& level, const MultigridLevel& coarser, int sweep) {
    double softest = HUGE_VAL, between_walls = 0;
    for (int a = 0; a < 3; ++a) {
        if (coarser.cells[a] < level.cells[a]) softest = std::min(softest, 2 * level.stiffness[a]);
        if (level.cells[a] == 2 && level.points[a] == 3) between_walls += 2 * level.stiffness[a];
    }
    const double lowest = softest + between_walls, highest = 2 * diagonal(level) - between_walls;
    return 2 / (highest + lowest + (highest - lowest) * std::cos(std::numbers::pi * (sweep + 0.5) / sweeps));
}

std::vector<MultigridStage> make_stages(const std::vector<MultigridLevel>& levels) {
    const int last = int(levels.size()) - 1;
    std::vector<MultigridStage> stages{{.kind = kernel::TAKE_CHARGE}};
    for (int cycle = 0; cycle < most_cycles; ++cycle) {
        const auto add = [&](int kind, int level, double factor = 0) {
            stages.push_back({factor, kind, level, cycle});
        };
        for (int l = 0; l < last; ++l) {
            add(kernel::RELAX, l, damping(levels[l], levels[l + 1], 0));
            add(kernel::RELAX_BACK, l, damping(levels[l], levels[l + 1], 3));
            add(kernel::FIND_RESIDUAL, l);
            add(kernel::RESTRICT_RESIDUAL, l + 1);
        }
        if (diagonal(levels[last]) > 0) {
            add(kernel::RELAX, last, 1 / diagonal(levels[last]));
            add(kernel::RELAX_BACK, last);
        }
        for (int l = last - 1; l >= 0; --l) {
            add(kernel::PROLONG, l);
            add(kernel::RELAX, l, damping(levels[l], levels[l + 1], 2));
            add(kernel::RELAX_BACK, l, damping(levels[l], levels[l + 1], 1));
        }
    }
    stages.push_back({.kind = kernel::GIVE_FIELD});
    return stages;
}

std::size_t points_of(const std::vector<MultigridLevel>& levels) {
    return std::size_t(levels.back().offset) + levels.back().size;
}

}  // namespace

std::size_t Poisson::bytes_for(const Mesh& mesh) {
    return mesh.points() * sizeof(kernel::int64) + 3 * points_of(make_levels(mesh)) * sizeof(double);
}

Poisson::Poisson(Queue& queue, const Mesh& mesh, Sums background)
    : queue_(queue),
      mesh_(mesh),
      levels_(make_levels(mesh)),
      stages_(make_stages(levels_)),
      device_levels_(queue.upload(levels_)),
      device_stages_(queue.upload(stages_)),
      background_(std::move(background)),
      phi_(queue.device(), points_of(levels_)),
      spare_(queue.device(), phi_.size()),
      rho_(queue.device(), phi_.size()),
      wanted_(queue.device(), most_cycles + 1) {
    queue.zero(phi_);
    queue.zero(spare_);
}

void Poisson::serialise(Archive& archive) {
    archive.serialise("background", background_);
    archive.serialise("potential", phi_);
}

void Poisson::add_field(Fields& fields, const Sources& sources) {
    kernel::MultigridArgs args{.levels = device_levels_.ptr(),
                               .stages = device_stages_.ptr(),
                               .phi = phi_.ptr(),
                               .spare = spare_.ptr(),
                               .rho = rho_.ptr(),
                               .wanted = wanted_.ptr(),
                               .charge = sources.charge.ptr(),
                               .background = background_.ptr(),
                               .per_charge = sources.per_charge(),
                               .tolerance = sources.charge_noise()};
    for (int a = 0; a < 3; ++a) {
        args.electric[a] = fields.own[a].ptr();
        args.inverse_spacing[a] = 1 / mesh_.spacing[a];
        args.periodic[a] = mesh_.grid.periodic[a];
    }
    queue_.zero(wanted_);
    const auto teams_for = [&](int s) {
        const MultigridLevel& level = levels_[stages_[s].level];
        return divide_up(level.strips, level.strips_per_team);
    };
    while (args.end_stage < std::ssize(stages_)) {
        args.first_stage = args.end_stage++;
        const int teams = teams_for(args.first_stage);
        while (teams == 1 && args.end_stage < std::ssize(stages_) && teams_for(args.end_stage) == 1) ++args.end_stage;
        queue_.run("multigrid", mesh_.float64 ? kernel::multigrid64 : kernel::multigrid32, {teams}, args);
    }
}

}  // namespace trine::particles
