#include "particles/pic/diagnostics/box_field.h"

namespace trine::particles {
namespace {

/// A field of zeros, and the first of its planes among the box's.
std::pair<PlasmaField, int> empty_field(const BoxRegion& region, int component) {
    const Mesh& mesh = region.mesh;
    PlasmaField field;
    std::size_t size = 1;
    int lowest = 0;
    for (int a = 0; a < mesh.dimensions(); ++a) {
        const bool staggered = mesh.is_staggered(component, a);
        int points = mesh.grid.cells[a] + int(mesh.grid.periodic[a] == 0 && !staggered);
        if (a == 2 && region.z_fraction) lowest = std::min(int(*region.z_fraction * points), points - 1), points = 1;
        field.spacing.push_back(mesh.axes[a].spacing());
        field.first.push_back(mesh.coordinate(a, staggered ? 0.5 : 0) + (a == 0 ? region.window_offset : 0) +
                              lowest * field.spacing[a]);
        size *= field.points.emplace_back(points);
    }
    field.values.resize(size);
    return {std::move(field), lowest};
}

/// `download(first, count)` gives stored values.
PlasmaField read_rows(const BoxRegion& region, int component, std::size_t stored, double unit, int pending_shift,
                      const auto& download) {
    const Mesh& mesh = region.mesh;
    const kernel::YeeGrid& grid = mesh.grid;
    auto [field, below] = empty_field(region, component);
    if (stored == 0) return std::move(field);
    Index points{1, 1, 1};
    std::ranges::copy(field.points, points.begin());
    const int lowest = grid.first[2] + below;
    const std::size_t begin = mesh.flatten({0, 0, lowest}),
                      end = std::min(mesh.flatten({0, 0, lowest + points[2]}), stored);
    const auto values = download(begin, end - begin);
    for (int row = 0; row < points[1] * points[2]; ++row) {
        const std::size_t first =
            mesh.flatten({grid.first[0] + pending_shift, grid.first[1] + row % points[1], lowest + row / points[1]}) -
            begin;
        for (int x = 0; x < points[0] - pending_shift; ++x)
            field.values[std::size_t(row) * points[0] + x] = unit * double(values[first + x]);
    }
    return std::move(field);
}

}  // namespace

PlasmaField read_box(Queue& queue, const BoxRegion& region, int component, const RealArray& stored, double unit) {
    return read_rows(region, component, stored.size(), unit, 0,
                     [&](std::size_t first, std::size_t count) { return stored.read(queue, count, first); });
}

PlasmaField read_box(Queue& queue, const BoxRegion& region, int component, const FixedPointGrid& stored, double unit,
                     int pending_shift) {
    return read_rows(region, component, stored.size(), unit, pending_shift, [&](std::size_t first, std::size_t count) {
        std::vector<kernel::int64> values(count);
        queue.download(values, stored, first);
        return values;
    });
}

PlasmaField node_field(const BoxRegion& region, std::span<const double> values, double unit) {
    auto [field, below] = empty_field(region, kernel::CHARGE_COMPONENT);
    std::ranges::transform(values.subspan(below * field.values.size(), field.values.size()), field.values.begin(),
                           [&](double value) { return unit * value; });
    return std::move(field);
}

}  // namespace trine::particles
