#include "engine/tokamak/live/torus_cloud.h"

#include "engine/playback/cloud_splats.h"
#include "engine/tokamak/triangle_map.h"

namespace trine::engine {
namespace {

using Eigen::Vector3f;
using plots::Colour, plots::Range;
using tokamak::full_turn;

void add_stroke(Splats& splats, const Vector3f& from, const Vector3f& to, float width, const Colour& colour,
                float opacity) {
    constexpr float overlap = 0.6f;
    const Vector3f along = to - from;
    if (along.isZero(0)) return;
    add_splat(splats, (from + to) / 2, {std::max(overlap * along.norm(), width), width, width}, colour, opacity,
              Eigen::Quaternionf::FromTwoVectors(Vector3f::UnitX(), along));
}

Vector3f to_cartesian(PoloidalPoint at, double phi) {
    return Eigen::Vector3d(at.R * std::cos(phi), at.R * std::sin(phi), at.Z).cast<float>();
}

void add_poloidal_loop(Splats& splats, const std::vector<PoloidalPoint>& outline, double phi, float width,
                       const Colour& colour, float opacity) {
    constexpr double longest = 0.03;
    for (std::size_t i = 0; i < outline.size(); ++i) {
        const PoloidalPoint a = outline[i], b = outline[(i + 1) % outline.size()];
        const int pieces = 1 + int(std::hypot(b.R - a.R, b.Z - a.Z) / longest);
        const auto at = [&](double k) {
            return to_cartesian({std::lerp(a.R, b.R, k / pieces), std::lerp(a.Z, b.Z, k / pieces)}, phi);
        };
        for (int k = 0; k < pieces; ++k) add_stroke(splats, at(k), at(k + 1), width, colour, opacity);
    }
}

/// A wireframe of the outline: poloidal loops around the torus, and a few toroidal ones.
void add_wireframe(Splats& splats, const std::vector<PoloidalPoint>& outline, float opacity) {
    constexpr Colour cage_colour{0.62f, 0.66f, 0.74f};
    constexpr int poloidal_loops = 10, toroidal_loops = 4, loop_points = 256;
    constexpr float width = 0.0008f;
    for (int loop = 0; loop < poloidal_loops; ++loop)
        add_poloidal_loop(splats, outline, full_turn * loop / poloidal_loops, width, cage_colour, opacity);
    for (int k = 0; k < toroidal_loops * loop_points && !outline.empty(); ++k) {
        const PoloidalPoint at = outline[k / loop_points * outline.size() / toroidal_loops];
        add_stroke(splats, to_cartesian(at, full_turn * k / loop_points),
                   to_cartesian(at, full_turn * (k + 1) / loop_points), width, cage_colour, opacity);
    }
}

/// Flux surfaces on both sides of the axis of symmetry, brightest at the core.
void add_surfaces(Splats& splats, const CrossSection& section) {
    constexpr float width = 0.003f;
    for (std::size_t i = 0; i < section.surfaces.size(); ++i) {
        const Colour colour = magnitude_colour(1 - double(i) / double(section.surfaces.size()));
        for (const double phi : {0.0, full_turn / 2})
            add_poloidal_loop(splats, section.surfaces[i], phi, width, colour, 1);
    }
}

/// Segments are interpolated in (R, Z, phi), so they follow the torus however far apart their ends are.
void add_trail(Splats& splats, std::span<const OrbitPoint> path, const Colour& colour) {
    constexpr double longest_turn = 0.04;
    constexpr int max_pieces = 16;
    constexpr float width = 0.0022f, head = 0.012f, faintest = 0.25f;
    for (std::size_t i = 1; i < path.size(); ++i) {
        const OrbitPoint &a = path[i - 1], &b = path[i];
        const int pieces = 1 + int(std::min<double>(std::abs(b.phi - a.phi) / longest_turn, max_pieces));
        const auto at = [&](double k) {
            const double t = k / pieces;
            return to_cartesian({std::lerp(a.R, b.R, t), std::lerp(a.Z, b.Z, t)}, std::lerp(a.phi, b.phi, t));
        };
        const float opacity = std::lerp(faintest, 1.0f, float(i) / float(path.size()));
        for (int k = 0; k < pieces; ++k) add_stroke(splats, at(k), at(k + 1), width, colour, opacity);
    }
    if (path.empty()) return;
    add_splat(splats, to_cartesian({path.back().R, path.back().Z}, path.back().phi), Vector3f::Constant(head), colour,
              1);
}

void add_orbits(Splats& splats, const OrbitsRecord& record, double time, const TorusStyle& style) {
    constexpr std::size_t max_trail_points = 60'000;
    const std::size_t count = std::min(record.orbits.size(), max_drawn_orbits);
    for (std::size_t i = 0; i < count; ++i) {
        const std::vector<OrbitPoint>& path = record.orbits[i].path;
        const auto end = std::ranges::upper_bound(path, time, {}, &OrbitPoint::time);
        const std::span shown(
            std::ranges::lower_bound(path.begin(), end, (1 - style.trail) * time, {}, &OrbitPoint::time), end);
        add_trail(splats, shown.last(std::min(shown.size(), max_trail_points / count)), category_colour(i));
    }
    if (style.wall) add_wireframe(splats, record.section.wall, 0.5f);
    if (count == 0) add_surfaces(splats, record.section);
}

/// Phi over the poloidal plane, scaled to a peak of 1.
class Potential {
public:
    static constexpr int cells = 200;

    Potential(const MeshRecord& mesh, const PotentialRecord& potential) {
        for (const PoloidalPoint& node : mesh.mesh.nodes) {
            parts_[0].x.include(node.R);
            parts_[0].y.include(node.Z);
        }
        parts_[0].columns = parts_[0].rows = cells;
        parts_[1] = parts_[0];
        double peak = std::numeric_limits<double>::min();
        for (const std::complex<double> value : potential.values) peak = std::max(peak, std::abs(value));
        for (const int part : {0, 1}) {
            std::vector<double> values;
            for (const auto& value : potential.values)
                values.push_back((part == 0 ? value.real() : value.imag()) / peak);
            sample_triangles(mesh.mesh, values, parts_[part]);
        }
    }

    [[nodiscard]] float cell_size() const { return float(std::max(R().size(), Z().size()) / cells); }
    [[nodiscard]] PoloidalPoint centre(int cell) const {
        const auto [row, column] = std::div(cell, cells);
        return {R().lower + (column + 0.5) * R().size() / cells, Z().lower + (row + 0.5) * Z().size() / cells};
    }

    /// NaN outside the mesh.
    [[nodiscard]] std::complex<double> at(PoloidalPoint point) const {
        const auto index = [](double x, const Range& range) {
            return std::clamp(int((x - range.lower) / range.size() * cells), 0, cells - 1);
        };
        const int cell = index(point.Z, Z()) * cells + index(point.R, R());
        return {parts_[0].values[cell], parts_[1].values[cell]};
    }

private:
    [[nodiscard]] const Range& R() const { return parts_[0].x; }
    [[nodiscard]] const Range& Z() const { return parts_[0].y; }

    std::array<plots::Map, 2> parts_;
};

/// One flux surface, with a wedge left out, and the whole mesh on the wedge's two faces.
void add_mode(Splats& splats, const TokamakSnapshot& snapshot, const TorusStyle& style) {
    constexpr int around = 420;
    constexpr float overlap = 0.7f, thickness = 1e-4f;
    const Potential potential(*snapshot.mesh, snapshot.potential);
    const auto colour_at = [&](std::complex<double> value, double phi, float light) {
        const double real = (value * std::polar(1.0, snapshot.mode.n * phi)).real();
        Colour colour = plots::colour_of(plots::ColourMap::diverging, 0.5 + 0.5 * real);
        for (float& channel : colour) channel *= light;
        return colour;
    };
    const auto toroidal_rotation = [](double phi) {
        return Eigen::Quaternionf(Eigen::AngleAxisf(float(phi), Vector3f::UnitZ()));
    };
    const double cut = style.cut_degrees * full_turn / 360, first = -full_turn / 4 + cut / 2, span = full_turn - cut;

    const auto &inner = snapshot.mesh->section.surfaces.at(0), &outer = snapshot.mesh->section.surfaces.at(1);
    const auto on_surface = [&](std::size_t i) {
        const PoloidalPoint &a = inner[i % inner.size()], &b = outer[i % inner.size()];
        return PoloidalPoint{std::lerp(a.R, b.R, style.depth), std::lerp(a.Z, b.Z, style.depth)};
    };
    for (std::size_t i = 0; i < inner.size(); ++i) {
        const PoloidalPoint at = on_surface(i), next = on_surface(i + 1);
        const std::complex<double> value = std::isnan(potential.at(at).real()) ? 0 : potential.at(at);
        const auto slope = float(std::atan2(next.Z - at.Z, next.R - at.R));
        const Vector3f scales(overlap * float(std::hypot(next.R - at.R, next.Z - at.Z)),
                              overlap * float(at.R * span / around), thickness);
        const float light = 0.72f - 0.24f * std::cos(slope);  // from above
        for (int k = 0; k < around; ++k) {
            const double phi = first + span * (k + 0.5) / around;
            add_splat(splats, to_cartesian(at, phi), scales, colour_at(value, phi, light), 1,
                      toroidal_rotation(phi) * Eigen::AngleAxisf(-slope, Vector3f::UnitY()));
        }
    }
    const Vector3f scales(overlap * potential.cell_size(), thickness, overlap * potential.cell_size());
    for (int cell = 0; cell < Potential::cells * Potential::cells; ++cell) {
        const PoloidalPoint at = potential.centre(cell);
        if (std::isnan(potential.at(at).real())) continue;
        for (const double phi : {first, first + span}) {
            add_splat(splats, to_cartesian(at, phi), scales, colour_at(potential.at(at), phi, 1), 1,
                      toroidal_rotation(phi));
        }
    }
    if (style.wall) add_wireframe(splats, snapshot.mesh->section.wall, 0.3f);
}

}  // namespace

Splats torus_cloud(const TokamakSnapshot& snapshot, const TorusStyle& style) {
    Splats splats;
    snapshot.orbits ? add_orbits(splats, *snapshot.orbits, snapshot.time, style) : add_mode(splats, snapshot, style);
    return splats;
}

}  // namespace trine::engine
