#include "physics/import/hull.h"

#include <Eigen/Geometry>
#include <algorithm>
#include <numeric>
#include <set>

namespace trine::physics {
namespace {

using Eigen::Vector3d;
using namespace kernel;

constexpr double flatness = 2e-4;      // of the hull's size: how far a face's vertices may leave its plane
constexpr double same_facing = 0.999;  // cosine
constexpr int max_cells_per_side = 32;

class HullBuilder {
public:
    HullBuilder(const HullMesh& mesh, Model& model)
        : mesh_(mesh),
          points_(mesh.vertices),
          model_(model),
          first_vertex_(int(model.hull_vertices.size())),
          triangles_at_(points_.size()),
          neighbours_(points_.size()),
          faces_at_(points_.size()) {
        Vector3d inside = Vector3d::Zero();
        for (const Vector3d& point : points_) {
            inside += point / double(points_.size());
            size_ = size_.cwiseMax(point.cwiseAbs());
            radius_ = std::max(radius_, point.norm());
        }
        for (int t = 0; t < int(mesh.triangles.size()); ++t) {
            const auto [a, b, c] = mesh.triangles[t];
            const Vector3d area = (points_.at(b) - points_.at(a)).cross(points_.at(c) - points_[a]);
            areas_.push_back(area.dot(points_[a] - inside) < 0 ? -area : area);
            for (const int v : mesh.triangles[t]) {
                triangles_at_[v].push_back(t);
                neighbours_[v].insert({a, b, c});
                neighbours_[v].erase(v);
            }
        }
    }

    Shape build() {
        merge_faces();
        add_vertices();
        add_facets();
        const int cells_per_side = std::clamp(int(std::sqrt(double(points_.size()))), 2, max_cells_per_side);
        const int first_cell = int(model_.hull_cells.size());
        add_cells(cells_per_side);
        return {.size = to_vec3(size_),
                .kind = SHAPE_HULL,
                .first_cell = first_cell,
                .columns = cells_per_side,
                .rows = cells_per_side,
                .scale = float(radius_)};
    }

private:
    [[nodiscard]] HullEdge edge_to(int v) const { return {to_vec3(points_[v]), first_vertex_ + v}; }

    [[nodiscard]] bool is_coplanar(int triangle, int seed) const {
        const Vector3d normal = areas_[seed].normalized();
        const Vector3d& origin = points_[mesh_.triangles[seed][0]];
        return areas_[triangle].dot(normal) >= same_facing * areas_[triangle].norm() &&
               std::ranges::all_of(mesh_.triangles[triangle], [&](int v) {
                   return std::abs(normal.dot(points_[v] - origin)) < flatness * radius_;
               });
    }

    /// Flood-fills a face from each triangle that is not yet in one, the largest first.
    void merge_faces() {
        std::vector<int> seeds(areas_.size());
        std::iota(seeds.begin(), seeds.end(), 0);
        std::ranges::stable_sort(seeds, std::greater{}, [&](int t) { return areas_[t].squaredNorm(); });
        std::vector<bool> taken(areas_.size());
        for (const int seed : seeds) {
            if (taken[seed]) continue;
            std::set<int> corners;
            std::vector<int> open{seed};
            taken[seed] = true;
            while (!open.empty()) {
                const auto triangle = mesh_.triangles[open.back()];
                open.pop_back();
                for (const int v : triangle) {
                    if (!corners.insert(v).second) continue;
                    for (const int next : triangles_at_[v]) {
                        if (taken[next] || !is_coplanar(next, seed)) continue;
                        taken[next] = true;
                        open.push_back(next);
                    }
                }
            }
            add_face(areas_[seed].normalized(), corners);
        }
    }

    /// The convex outline of coplanar vertices, by Andrew's monotone chain.
    [[nodiscard]] std::vector<Vector3d> outline_of(const Vector3d& normal, const std::set<int>& corners) const {
        const Vector3d across = normal.unitOrthogonal();
        const Vector3d up = normal.cross(across);
        std::vector<Vector3d> sorted;
        for (const int v : corners) sorted.push_back(points_[v]);
        std::ranges::sort(sorted, {}, [&](const Vector3d& p) { return std::pair(p.dot(across), p.dot(up)); });

        std::vector<Vector3d> outline;
        for (int half = 0; half < 2; ++half) {
            const std::size_t start = outline.size();
            for (const Vector3d& p : sorted) {
                while (outline.size() >= start + 2 &&
                       (outline.back() - outline.end()[-2]).cross(p - outline.back()).dot(normal) <= 0) {
                    outline.pop_back();
                }
                outline.push_back(p);
            }
            outline.pop_back();
            std::ranges::reverse(sorted);
        }
        return outline;
    }

    /// Drops the corners that hold least area, until few enough are left.
    static void simplify(std::vector<Vector3d>& outline) {
        while (outline.size() > MAX_FACE_POINTS) {
            const std::size_t n = outline.size();
            const auto area_at = [&](std::size_t i) {
                return (outline[(i + 1) % n] - outline[i]).cross(outline[(i + n - 1) % n] - outline[i]).squaredNorm();
            };
            std::size_t least = 0;
            for (std::size_t i = 1; i < n; ++i) {
                if (area_at(i) < area_at(least)) least = i;
            }
            outline.erase(outline.begin() + std::ptrdiff_t(least));
        }
    }

    HullFace add_outline(const Vector3d& normal, std::vector<Vector3d> outline) {
        simplify(outline);
        const HullFace face{to_vec3(normal), int(model_.hull_points.size()), int(outline.size())};
        for (const Vector3d& point : outline) model_.hull_points.push_back(to_vec3(point));
        return face;
    }

    void add_face(const Vector3d& normal, const std::set<int>& corners) {
        const HullFace face =
            add_outline(normal, normal.isZero() ? std::vector<Vector3d>() : outline_of(normal, corners));
        for (const int v : corners) faces_at_[v].push_back(face);
    }

    void add_vertices() {
        for (std::size_t v = 0; v < points_.size(); ++v) {
            model_.hull_vertices.push_back({int(model_.hull_edges.size()), int(neighbours_[v].size()),
                                            int(model_.hull_faces.size()), int(faces_at_[v].size())});
            for (const int next : neighbours_[v]) model_.hull_edges.push_back(edge_to(next));
            model_.hull_faces.insert(model_.hull_faces.end(), faces_at_[v].begin(), faces_at_[v].end());
        }
    }

    void add_facets() {
        std::vector<HullFace> faces;
        for (const Polygon& polygon : mesh_.polygons) {
            std::vector<Vector3d> outline;
            for (const int v : polygon.vertices) outline.push_back(points_.at(v));
            // A polygon is only nearly flat, and MuJoCo takes its plane through the last vertex.
            if (!outline.empty()) std::ranges::rotate(outline, outline.end() - 1);
            faces.push_back(add_outline(polygon.normal, outline));
        }
        for (int v = 0; v < int(points_.size()); ++v) {
            model_.facet_ranges.push_back({size_of(model_.hull_facets), size_of(mesh_.polygons_at.at(v))});
            for (const int p : mesh_.polygons_at[v]) {
                const std::vector<int>& loop = mesh_.polygons.at(p).vertices;
                const std::size_t place = std::ranges::find(loop, v) - loop.begin();
                model_.hull_facets.push_back(
                    {faces[p], to_vec3(points_[loop.at((place == 0 ? loop.size() : place) - 1)])});
            }
        }
    }

    [[nodiscard]] int farthest_vertex(const Vector3d& direction) const {
        int best = mesh_.triangles.at(0)[0];
        for (int v = 0; v < int(points_.size()); ++v) {
            if (direction.dot(points_[v] - points_[best]) > 0 && !neighbours_[v].empty()) best = v;
        }
        return best;
    }

    /// The cube map that hull_support reads: for each cell, the support vertex in the direction of its centre.
    void add_cells(int n) {
        for (int cell = 0; cell < 6 * n * n; ++cell) {
            const int side = cell / (n * n);
            const int axis = side / 2;
            Vector3d direction;
            direction[axis] = side % 2 == 0 ? 1 : -1;
            direction[(axis + 1) % 3] = double(2 * (cell % n) + 1 - n) / n;
            direction[(axis + 2) % 3] = double(2 * (cell / n % n) + 1 - n) / n;
            model_.hull_cells.push_back(edge_to(farthest_vertex(direction)));
        }
    }

    const HullMesh& mesh_;
    const std::vector<Vector3d>& points_;
    Model& model_;
    int first_vertex_;
    Vector3d size_ = Vector3d::Zero();
    double radius_ = 0;
    std::vector<Vector3d> areas_;  // each triangle's outward normal, times twice its area
    std::vector<std::vector<int>> triangles_at_;
    std::vector<std::set<int>> neighbours_;
    std::vector<std::vector<HullFace>> faces_at_;
};

}  // namespace

Shape add_hull(const HullMesh& mesh, Model& model) { return HullBuilder(mesh, model).build(); }

}  // namespace trine::physics
