#include "splatting/cameras/lens_model.h"

#include <algorithm>

#include "foundation/error.h"

namespace trine::splatting {
namespace {

/// The rho of the farthest corner, with a margin; or less, if the distorted radius r f(r^2) stops growing before that.
float max_rho_of(const kernel::Intrinsics& lens) {
    constexpr float margin = 1.05f, min_slope = 0.02f;
    constexpr int samples_to_corner = 256, max_samples = 16 * samples_to_corner;
    const float corner = std::hypot(std::max(lens.principal.x, float(lens.width) - lens.principal.x) / lens.focal.x,
                                    std::max(lens.principal.y, float(lens.height) - lens.principal.y) / lens.focal.y);
    kernel::Distortion unlimited = lens.distortion;
    unlimited.max_rho = INFINITY;
    float rho = 0;
    for (int i = 1; i <= max_samples; ++i) {
        const float r = corner * float(i) / samples_to_corner;
        const kernel::vec3 f = kernel::radial_factor(unlimited, r * r);
        if (!(f.x > 0 && f.x + 2 * r * r * f.y > min_slope)) break;
        rho = r * r;
        if (r * f.x > margin * corner) break;
    }
    return rho;
}

void set_guard_band(kernel::Intrinsics& lens) {
    Eigen::AlignedBox2f bounds;
    for (const float x : {-kernel::GUARD_BAND, 0.5f, 1 + kernel::GUARD_BAND}) {
        for (const float y : {-kernel::GUARD_BAND, 0.5f, 1 + kernel::GUARD_BAND}) {
            const kernel::vec2 w = kernel::undistort(lens, {x * float(lens.width), y * float(lens.height)});
            bounds.extend(Eigen::Vector2f(w.x, w.y));
        }
    }
    lens.guard_low = {bounds.min().x(), bounds.min().y()};
    lens.guard_high = {bounds.max().x(), bounds.max().y()};
}

}  // namespace

bool is_pinhole(const Camera& camera) { return !camera.fisheye && camera.distortion == Camera().distortion; }

std::vector<float> distortion_of(const Camera& camera) {
    if (is_pinhole(camera)) return {};
    return {camera.distortion.begin(), camera.fisheye ? camera.distortion.begin() + 4 : camera.distortion.end()};
}

void set_distortion(Camera& camera, std::span<const float> coefficients) {
    const std::size_t count = coefficients.size();
    if (count != 0 && count != 4 && (camera.fisheye || (count != 5 && count != 8))) {
        throw input_error("distortion must be {}, and has {} numbers",
                          camera.fisheye ? "a fisheye's k1, k2, k3, k4" : "k1, k2, p1, p2[, k3[, k4, k5, k6]]", count);
    }
    camera.distortion = {};
    std::ranges::copy(coefficients, camera.distortion.begin());
}

kernel::Intrinsics intrinsics_of(const Camera& camera) {
    const std::array<float, 8>& c = camera.distortion;
    kernel::Intrinsics lens{.focal = {camera.fx, camera.fy},
                            .principal = {camera.cx, camera.cy},
                            .width = camera.width,
                            .height = camera.height,
                            .near_plane = camera.near,
                            .model = kernel::LENS_PINHOLE};
    if (camera.fisheye) {
        lens.model = kernel::LENS_FISHEYE;
        lens.distortion = {.a1 = c[0], .a2 = c[1], .a3 = c[2], .a4 = c[3]};
    } else if (!is_pinhole(camera)) {
        lens.model = kernel::LENS_DISTORTED;
        lens.distortion = {
            .a1 = c[0], .a2 = c[1], .a3 = c[4], .b1 = c[5], .b2 = c[6], .b3 = c[7], .tangential = {c[3], c[2]}};
    }
    if (!is_pinhole(camera)) lens.distortion.max_rho = max_rho_of(lens);
    set_guard_band(lens);
    return lens;
}

Eigen::Vector3f ray_through(const kernel::Intrinsics& lens, const Eigen::Vector2f& pixel) {
    const kernel::vec2 w = kernel::undistort(lens, {pixel.x(), pixel.y()});
    const float theta = std::hypot(w.x, w.y);
    if (lens.model != kernel::LENS_FISHEYE || theta == 0) return {w.x, w.y, 1};
    return {w.x * std::sin(theta) / theta, w.y * std::sin(theta) / theta, std::cos(theta)};
}

Eigen::Vector2f pixel_of(const kernel::Intrinsics& lens, const Eigen::Vector3f& point) {
    const float radius = point.head<2>().norm();
    const bool is_angle = lens.model == kernel::LENS_FISHEYE && radius > 0;
    const Eigen::Vector2f w = point.head<2>() * (is_angle ? std::atan2(radius, point.z()) / radius : 1 / point.z());
    const kernel::vec2 distorted = kernel::distort(lens.distortion, {w.x(), w.y()}).point;
    return {lens.focal.x * distorted.x + lens.principal.x, lens.focal.y * distorted.y + lens.principal.y};
}

void resize(Camera& camera, int width, int height) {
    const double across = double(width) / camera.width, down = double(height) / camera.height;
    camera.fx = float(camera.fx * across);
    camera.cx = float(camera.cx * across);
    camera.fy = float(camera.fy * down);
    camera.cy = float(camera.cy * down);
    camera.width = width;
    camera.height = height;
}

}  // namespace trine::splatting
