// [grid] and [window]: the box, its cells, its boundary conditions and the moving window.
#include <algorithm>

#include "particles/deck/readers.h"

namespace trine::particles {
namespace {

constexpr std::string_view axis_names = "xyz";
constexpr std::int64_t cell_limit = 1 << 30;
constexpr int min_cells = 2, min_absorber_cells = 4, max_absorber_cells = 256;
constexpr double min_spacing = 1e-30, max_spacing = 1e30;
constexpr double min_relative_spacing = 1e-12;  // of the distance from the origin, so that a double resolves a cell

void read_box(Section& grid, Deck& deck) {
    const Value cells = grid.need("cells", "the number of cells along each axis, as in [64, 32]");
    const std::vector<Value> counts = cells.items();
    if (counts.empty() || counts.size() > deck.axes.size()) {
        throw cells.error("must have one, two or three entries, and has {}", counts.size());
    }
    deck.dimensions = int(counts.size());

    const std::optional<Value> lower = grid.find("lower");
    const Value upper = grid.need("upper", "where the box ends along each axis");
    const Point from = lower ? lower->point(deck.dimensions) : Point{}, to = upper.point(deck.dimensions);
    for (int a = 0; a < deck.dimensions; ++a) {
        Axis& axis = deck.axes[a];
        axis = {.cells = int(counts[a].whole(min_cells, cell_limit - 1)), .lower = from[a], .upper = to[a]};
        if (to[a] <= from[a]) {
            throw upper.error("must be above lower, and {} runs from {:g} to {:g}", axis_names[a], from[a], to[a]);
        }
        const double least = std::max(min_spacing, min_relative_spacing * std::max(-from[a], to[a]));
        if (axis.spacing() < least || axis.spacing() > max_spacing) {
            throw upper.error("makes cells {:g} wide along {}, and they must be from {:g} to {:g}", axis.spacing(),
                              axis_names[a], least, max_spacing);
        }
    }
}

/// One word for the whole box; or for each axis, a word or a pair of them.
template <class Boundary>
std::array<Boundary, 2> read_ends(const Value& value, int axis, int dimensions, Words words) {
    if (value.is_list() && std::ssize(value.items()) != dimensions) {
        throw value.error(
            "must be one word, or have an entry for each axis of the {}D grid: a word, or a pair such as "
            "[\"{}\", \"{}\"]",
            dimensions, words.begin()[1], words.begin()[2]);
    }
    const std::vector<Value> ends = (value.is_list() ? value.items()[axis] : value).items();
    if (ends.empty() || ends.size() > 2) throw value.error("must give {} a word, or a pair of them", axis_names[axis]);
    const std::array pair{ends.front().choice<Boundary>(words), ends.back().choice<Boundary>(words)};
    if ((pair[0] == Boundary::periodic) != (pair[1] == Boundary::periodic)) {
        throw value.error("is periodic at only one end of {}", axis_names[axis]);
    }
    return pair;
}

void read_boundaries(Section& grid, int a, Deck& deck) {
    Axis& axis = deck.axes[a];
    const bool moves = a == 0 && deck.window_start;
    if (const auto fields = grid.find("fields")) {
        axis.fields = read_ends<FieldBoundary>(*fields, a, deck.dimensions, {"periodic", "conducting", "absorbing"});
        if (moves && axis.periodic()) throw fields->error("cannot be periodic along x with a moving window");
        if (deck.solver == Solver::electrostatic && std::ranges::count(axis.fields, FieldBoundary::absorbing) != 0) {
            throw fields->error("cannot be absorbing with the electrostatic solver; choose periodic or conducting");
        }
    }
    if (moves) axis.fields.fill(FieldBoundary::conducting);

    if (!axis.periodic()) axis.particles.fill(ParticleBoundary::absorbing);
    if (const auto ends = grid.find("particles")) {
        axis.particles =
            read_ends<ParticleBoundary>(*ends, a, deck.dimensions, {"periodic", "reflecting", "absorbing"});
        if ((axis.particles[0] == ParticleBoundary::periodic) != axis.periodic()) {
            throw ends->error("must be periodic just where the fields are, and along {} those are {}", axis_names[a],
                              axis.periodic() ? "periodic" : "not");
        }
    }
    if (moves) axis.particles.fill(ParticleBoundary::absorbing);
}

void check_size(const Section& grid, const Deck& deck) {
    double cells = 1;
    for (const Axis& axis : deck.axes) {
        cells *= double(axis.cells + deck.absorber_cells * std::ranges::count(axis.fields, FieldBoundary::absorbing));
    }
    if (cells < double(cell_limit)) return;
    throw grid.error(
        "cells", fmt::format("makes {:.0f} cells in all, with any absorbers, and there must be fewer than {}", cells,
                             cell_limit));
}

}  // namespace

Wall read_wall(const Value& value, const Deck& deck) {
    static constexpr std::array<std::string_view, Wall::count> names{"x_lower", "x_upper", "y_lower",
                                                                     "y_upper", "z_lower", "z_upper"};
    const Wall wall = Wall::at(value.index_in(std::span(names).first(2 * deck.dimensions)));
    if (!deck.axes[wall.axis].periodic()) return wall;
    throw value.error("is no wall, since {} is periodic; see grid.fields", axis_names[wall.axis]);
}

Point read_point_in_box(const Value& value, const Deck& deck) {
    const Point point = value.point(deck.dimensions);
    for (int a = 0; a < deck.dimensions; ++a) {
        const Axis& axis = deck.axes[a];
        if (point[a] >= axis.lower && point[a] <= axis.upper) continue;
        throw value.error("has {} = {:g}, outside the box, which runs from {:g} to {:g}", axis_names[a], point[a],
                          axis.lower, axis.upper);
    }
    return point;
}

void read_window(Section& root, Deck& deck) {
    if (deck.solver == Solver::electrostatic) root.refuse("window", only_electromagnetic);
    if (!root.find("window")) return;
    const std::optional<Value> start = root.section("window", {"start"}).find("start");
    deck.window_start = start ? start->number() : 0;
    if (*deck.window_start < 0) throw start->error("must not be negative, and is {:g}", *deck.window_start);
}

void read_grid(Section& root, Deck& deck) {
    Section grid = root.section("grid", {"cells", "lower", "upper", "fields", "particles", "absorber_cells"});
    read_box(grid, deck);
    for (int axis = 0; axis < deck.dimensions; ++axis) read_boundaries(grid, axis, deck);
    if (const auto cells = grid.find("absorber_cells")) {
        deck.absorber_cells = int(cells->whole(min_absorber_cells, max_absorber_cells));
    }
    check_size(grid, deck);
}

}  // namespace trine::particles
