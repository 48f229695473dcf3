// The Yee grid and tiling of a deck (kernels/grid.h, kernels/tiles.h), and the conversion to the kernels' units.
#pragma once

#include "particles/deck/deck.h"
#include "particles/pic/kernels/grid.h"
#include "particles/pic/kernels/tiles.h"

namespace trine::particles {

using Index = std::array<int, 3>;

/// A position in the box.
struct Place {
    Index cell{};
    Point fraction{};
};

struct Mesh {
    explicit Mesh(const Deck& deck);

    kernel::YeeGrid grid{};
    kernel::Tiling tiling{};
    std::array<Axis, 3> axes;
    bool float64;
    Units units;      ///< the kernels' units, measured in the deck's
    Point spacing{};  ///< in the kernels' units
    double dt;        ///< in the kernels' units

    [[nodiscard]] int dimensions() const { return grid.dimensions; }
    [[nodiscard]] std::size_t points() const { return std::size_t(grid.points[0]) * grid.points[1] * grid.points[2]; }
    [[nodiscard]] std::size_t rows() const { return points() / grid.points[0]; }
    [[nodiscard]] std::int64_t cells() const { return std::int64_t(grid.cells[0]) * grid.cells[1] * grid.cells[2]; }
    [[nodiscard]] int tiles() const { return tiling.tiles[0] * tiling.tiles[1] * tiling.tiles[2]; }
    [[nodiscard]] int tile_bits() const { return TILE_SIDE_BITS(dimensions()) * dimensions(); }
    [[nodiscard]] double cell_size() const { return spacing[0] * spacing[1] * spacing[2]; }
    /// The same in the deck's units, in which an axis that the grid lacks is 1 long.
    [[nodiscard]] double cell_volume() const { return cell_size() * std::pow(units.length, dimensions()); }
    /// The energy in a cell, in the deck's units, for an energy density of 1 in the kernels'.
    [[nodiscard]] double energy_unit() const { return cell_size() * units.energy() * units.weight(dimensions()); }
    [[nodiscard]] std::size_t real_bytes() const { return float64 ? sizeof(double) : sizeof(float); }

    [[nodiscard]] std::size_t flatten(const Index& at) const {
        return (std::size_t(at[2]) * grid.points[1] + at[1]) * grid.points[0] + at[0];
    }
    [[nodiscard]] Index unflatten(std::size_t i) const {
        const std::size_t row = i / grid.points[0];
        return {int(i % grid.points[0]), int(row % grid.points[1]), int(row / grid.points[1])};
    }

    [[nodiscard]] bool is_staggered(int component, int axis) const {
        return component != kernel::CHARGE_COMPONENT && axis < dimensions() && kernel::is_staggered(component, axis);
    }
    /// The coordinate that lies `cells` into the box, in the deck's units.
    [[nodiscard]] double coordinate(int axis, double cells) const {
        return axis < dimensions() ? axes[axis].lower + cells * axes[axis].spacing() : 0;
    }
    /// Of a cell of the box, in the deck's units. Cells are numbered with x fastest.
    [[nodiscard]] Point cell_centre(std::int64_t cell) const;
    /// Nothing if the point is outside the box. A periodic axis wraps it.
    [[nodiscard]] std::optional<Place> locate(const Point& point) const;
    [[nodiscard]] int code_of(const Index& cell) const {
        return kernel::encode_cell(tiling, cell[0], cell[1], cell[2]);
    }
    /// The coordinates of a component's stored point, before a moving window has moved.
    [[nodiscard]] Point position(int component, const Index& at) const;
    /// Whether a conducting wall fixes the component at zero at that point, or the point lies beyond the wall. Only
    /// the walls of the axes from `first_axis` on count.
    [[nodiscard]] bool on_conductor(int component, const Index& at, int first_axis = 0) const;
    /// The size of a component's unit, in the deck's.
    [[nodiscard]] double field_unit(int component) const {
        return component < kernel::FIRST_MAGNETIC ? units.electric() : units.magnetic();
    }
};

}  // namespace trine::particles
