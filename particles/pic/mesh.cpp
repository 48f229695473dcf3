#include "particles/pic/mesh.h"

#include "foundation/error.h"
#include "foundation/rounding.h"

namespace trine::particles {
namespace {

constexpr int max_points = 1 << 30;  // so that all the levels of a multigrid can be indexed by an int

Units kernel_units(const Deck& deck) {
    const double length = deck.axes[0].spacing();
    return deck.si ? normalised_in_si(length)
                   : Units{.length = length, .time = length, .density = 1 / (length * length)};
}

}  // namespace

Mesh::Mesh(const Deck& deck)
    : axes(deck.axes), float64(deck.float64), units(kernel_units(deck)), dt(deck.dt / units.time) {
    grid.dimensions = tiling.dimensions = deck.dimensions;
    const int side = 1 << TILE_SIDE_BITS(deck.dimensions);
    for (int a = 0; a < 3; ++a) {
        const Axis& axis = axes[a];
        const auto layer = [&](int end) {
            return axis.fields[end] == FieldBoundary::absorbing ? deck.absorber_cells : 0;
        };
        grid.cells[a] = axis.cells;
        grid.periodic[a] = int(axis.periodic());
        grid.first[a] = layer(0);
        grid.points[a] = axis.periodic() ? axis.cells : layer(0) + axis.cells + 1 + layer(1);
        tiling.tiles[a] = divide_up(axis.cells, side);
        spacing[a] = a < deck.dimensions ? axis.spacing() / units.length : 1;
    }
    const double padded_cells = std::ldexp(double(tiling.tiles[0]) * tiling.tiles[1] * tiling.tiles[2], tile_bits());
    if (std::max(padded_cells, double(points())) > max_points) {
        throw input_error("{}: with its walls and whole tiles, the grid has over {} points", deck.source, max_points);
    }
    grid.segments = int(rows()) * divide_up(grid.points[0], kernel::SEGMENT_POINTS);
}

Point Mesh::position(int component, const Index& at) const {
    Point point{};
    for (int a = 0; a < 3; ++a)
        point[a] = coordinate(a, at[a] - grid.first[a] + (is_staggered(component, a) ? 0.5 : 0));
    return point;
}

Point Mesh::cell_centre(std::int64_t cell) const {
    Point centre{};
    for (int a = 0; a < 3; cell /= grid.cells[a++]) centre[a] = coordinate(a, double(cell % grid.cells[a]) + 0.5);
    return centre;
}

std::optional<Place> Mesh::locate(const Point& point) const {
    Place place;
    for (int a = 0; a < dimensions(); ++a) {
        double share = (point[a] - axes[a].lower) / (axes[a].upper - axes[a].lower);
        if (axes[a].periodic()) share -= std::floor(share);
        if (!(share >= 0 && share <= 1)) return std::nullopt;
        place.cell[a] = std::min(int(share * axes[a].cells), axes[a].cells - 1);
        place.fraction[a] = share * axes[a].cells - place.cell[a];
    }
    return place;
}

bool Mesh::on_conductor(int component, const Index& at, int first_axis) const {
    for (int a = first_axis; a < dimensions(); ++a) {
        if (grid.periodic[a] != 0) continue;
        const bool last = at[a] == grid.points[a] - 1;
        if (is_staggered(component, a) ? last : component < kernel::FIRST_MAGNETIC && (last || at[a] == 0)) return true;
    }
    return false;
}

}  // namespace trine::particles
