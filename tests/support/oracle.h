// Splats drawn by the definition: in float64, with every splat tried at every pixel.
#pragma once

#include "trine/renderer.h"

namespace trine::test {

struct Picture {
    std::vector<float> rgba, expected_depth, median_depth;
    std::vector<double> exact_rgba;          ///< only from the definition, as is the next
    std::vector<float> sorted_median_depth;  ///< with each pixel's splats in the order in which its ray meets them
};

struct OracleSet {
    Splats splats;
    Placement placement;
};

/// Where a point in the camera's frame falls, by the formulas of OpenCV's manual.
Eigen::Vector2d pixel_by_definition(const Camera& camera, const Eigen::Vector3d& point);

/// The camera with each kind of lens: radial, with all of OpenCV's terms, and a fisheye.
std::vector<Camera> with_each_lens(const Camera& pinhole);

/// Over `surfaces`, if it has pixels: its rgba is their background, and its median depth, where not 0, hides splats.
Picture draw_by_definition(const std::vector<OracleSet>& sets, const Camera& camera, const RenderOptions& options = {},
                           const Picture& surfaces = {});

/// In dB, for a peak of 1.
double psnr(std::span<const float> a, std::span<const float> b);

/// Mostly within 1 of the origin, of every shape, and up to about `size` wide.
Splats random_splats(int count, int degree, float size, unsigned seed = 0);

/// Adds an isotropic splat to splats of degree 0.
void add_ball(Splats& splats, const Eigen::Vector3f& mean, float size, const Eigen::Vector3f& colour, float opacity);

/// It looks along z, from `distance` before the origin, and sees 53 degrees across.
Camera camera_before(float distance, int width, int height);

}  // namespace trine::test
