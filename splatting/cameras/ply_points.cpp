// A point cloud, as nerfstudio and COLMAP's exporter write their sparse points.
#include "splatting/cameras/camera_files.h"
#include "splatting/cameras/dataset_files.h"
#include "splatting/formats/ply.h"

namespace trine::splatting {

std::vector<SparsePoint> read_ply_points(const std::filesystem::path& path) {
    return within(path.string(), [&] {
        const InputFile file(path);
        PlyRows rows(file);
        const PlyElement& vertex = vertices_of(rows);
        const auto red = std::ranges::find(vertex.properties, "red", &PlyProperty::name);
        const bool has_colour = red != vertex.properties.end();
        const bool is_fraction = has_colour && (red->type == Scalar::float32 || red->type == Scalar::float64);
        const float white = is_fraction ? 1 : UINT8_MAX;
        std::vector<std::string> names{"x", "y", "z"};
        if (has_colour) names.insert(names.end(), {"red", "green", "blue"});

        std::vector<SparsePoint> points;
        rows.request(vertex, names, [&](std::size_t i, const double* row) {
            points[i] = {three_values(row), Eigen::Vector3f::Constant(0.5f)};
            if (has_colour) points[i].colour = (three_values(row + 3) / white).cwiseMin(1).cwiseMax(0);
        });
        points.resize(vertex.count);
        rows.read();
        return points;
    });
}

}  // namespace trine::splatting
