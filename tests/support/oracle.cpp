#include "tests/support/oracle.h"

#include <cmath>
#include <numbers>
#include <random>

namespace trine::test {
namespace {

using Eigen::Matrix2d, Eigen::Matrix3d, Eigen::Vector2d, Eigen::Vector3d;

/// Built on std::sph_legendre, so that it shares no constant with the kernels.
double real_harmonic(int l, int m, const Vector3d& d) {
    const double polar = std::sph_legendre(l, std::abs(m), std::acos(std::clamp(d.z(), -1.0, 1.0)));
    const double azimuth = std::atan2(d.y(), d.x());
    if (m == 0) return polar;
    return std::numbers::sqrt2 * polar * (m > 0 ? std::cos(m * azimuth) : std::sin(-m * azimuth));
}

Vector3d colour_of(const Splats& splats, std::size_t i, const Vector3d& direction, int degree) {
    Vector3d sum = Vector3d::Constant(0.5);
    const Eigen::Vector3f* coefficient = &splats.harmonics[i * splats.coefficients()];
    for (int l = 0; l <= std::min(degree, splats.degree); ++l) {
        for (int m = -l; m <= l; ++m) sum += real_harmonic(l, m, direction) * (coefficient++)->cast<double>();
    }
    return sum.cwiseMax(0);
}

struct Footprint {
    Vector2d centre;
    Matrix2d conic;
    Vector3d colour;
    double opacity, depth;
    Vector3d
        plane;  ///< a ray's direction, dotted with it, is the inverse of the depth at which the ray meets the splat
};

/// The screen-space filter's variance, and the part of it that swells a splat, as docs/splatting.md defines them.
std::pair<double, double> pixel_filter(const Camera& camera, const RenderOptions& options, bool antialiased) {
    const double shrink = options.prefilter ? std::min(camera.fx * camera.fy / 1e6, 1.0) : 1;
    return {0.3 * shrink + (1 - shrink) / 12, options.antialiased.value_or(antialiased) ? 0 : 0.3 * shrink};
}

/// Inverts pixel_by_definition by Newton's method. The ray reaches a depth of 1.
Vector3d ray_by_definition(const Camera& camera, const Vector2d& pixel) {
    const auto ray_of = [&](const Vector2d& w) -> Vector3d {
        if (!camera.fisheye || w.isZero(0)) return w.homogeneous();
        return {std::sin(w.norm()) * w.x() / w.norm(), std::sin(w.norm()) * w.y() / w.norm(), std::cos(w.norm())};
    };
    Vector2d w((pixel.x() - camera.cx) / camera.fx, (pixel.y() - camera.cy) / camera.fy);
    for (int round = 0; round < 8 && camera.distortion != Camera().distortion; ++round) {
        const Vector2d at = pixel_by_definition(camera, ray_of(w));
        Matrix2d slope;
        for (int i = 0; i < 2; ++i)
            slope.col(i) = (pixel_by_definition(camera, ray_of(w + 1e-7 * Vector2d::Unit(i))) - at) / 1e-7;
        w += slope.inverse() * (pixel - at);
    }
    return ray_of(w);
}

/// A pinhole's is clamped to the guard band. Any other lens's is a central difference, and holds within its picture.
Eigen::Matrix<double, 2, 3> jacobian_at(const Camera& camera, const Vector3d& t) {
    Eigen::Matrix<double, 2, 3> jacobian;
    if (camera.fisheye || camera.distortion != Camera().distortion) {
        for (int i = 0; i < 3; ++i) {
            const Vector3d step = 1e-5 * t.norm() * Vector3d::Unit(i);
            jacobian.col(i) =
                (pixel_by_definition(camera, t + step) - pixel_by_definition(camera, t - step)) / (2 * step[i]);
        }
        return jacobian;
    }
    const Eigen::Array2d focal(camera.fx, camera.fy), principal(camera.cx, camera.cy),
        size(camera.width, camera.height);
    const Eigen::Array2d slope = t.head<2>() / t.z();
    const Eigen::Array2d clamped = slope.max((-principal - 0.15 * size) / focal).min((1.15 * size - principal) / focal);
    jacobian << focal.x(), 0, -focal.x() * clamped.x(), 0, focal.y(), -focal.y() * clamped.y();
    return jacobian / t.z();
}

void project(const OracleSet& set, const Camera& camera, const RenderOptions& options,
             std::vector<Footprint>& footprints) {
    const auto& [splats, placement] = set;
    const Matrix3d body = placement.rotation.cast<double>().normalized().toRotationMatrix();
    const Matrix3d view = camera.rotation.cast<double>().transpose();
    for (std::size_t i = 0; i < splats.size(); ++i) {
        const Vector3d offset = placement.scale * body * splats.means[i].cast<double>() +
                                placement.position.cast<double>() - camera.position.cast<double>();
        const Vector3d t = view * offset;
        const double depth = camera.fisheye ? t.norm() : t.z();
        if (depth <= camera.near) continue;
        const Matrix3d axes = placement.scale * body *
                              splats.rotations[i].cast<double>().normalized().toRotationMatrix() *
                              splats.scales[i].cast<double>().asDiagonal();
        const Eigen::Matrix<double, 2, 3> spread = jacobian_at(camera, t) * view * axes;
        const auto [variance, dilation] = pixel_filter(camera, options, splats.antialiased);
        const Matrix2d covariance = spread * spread.transpose(),
                       filtered = covariance + variance * Matrix2d::Identity();
        const double ratio = (covariance + dilation * Matrix2d::Identity()).determinant() / filtered.determinant();
        const double thickness = 0.03 * t.norm() / camera.fx;
        const Matrix3d thickened =
            view * axes * (view * axes).transpose() + thickness * thickness * Matrix3d::Identity();
        const Vector3d normal = thickened.inverse() * t;
        footprints.push_back({pixel_by_definition(camera, t), filtered.inverse(),
                              colour_of(splats, i, body.transpose() * offset.normalized(), options.degree),
                              splats.opacities[i] * std::sqrt(std::max(0.000025, ratio)), depth,
                              normal / normal.dot(t)});
    }
}

/// A splat in one pixel.
struct Fragment {
    double depth, alpha;
};

double sorted_median(std::vector<Fragment> fragments) {
    std::ranges::sort(fragments, {}, &Fragment::depth);
    double transmittance = 1;
    for (const auto [depth, alpha] : fragments) {
        transmittance *= 1 - alpha;
        if (transmittance < 0.5) return depth;
    }
    return 0;
}

/// The nearest fragment that takes the transmittance past one of a comb's levels, as median_depth.h has them.
double nearest_sample(const std::vector<Fragment>& fragments, double phase) {
    constexpr double last_level = 1.0 / 256;
    double nearest = INFINITY, transmittance = 1, power = 0.5;
    const auto is_past_level = [&] { return transmittance < phase * (power - last_level) / (1 - 2 * last_level); };
    for (const auto [depth, alpha] : fragments) {
        for (transmittance *= 1 - alpha; is_past_level(); power /= 2) nearest = std::min(nearest, depth);
    }
    return nearest;
}

double sampled_median(const std::vector<Fragment>& fragments) {
    const double farther = std::max(nearest_sample(fragments, std::sqrt(2.0)), nearest_sample(fragments, 1));
    return std::isinf(farther) ? 0 : farther;
}

void add_pixel(const std::vector<Footprint>& footprints, const Vector2d& pixel, const Vector3d& ray,
               const Eigen::Vector4d& behind, double limit, Picture& picture) {
    Vector3d colour = Vector3d::Zero();
    double transmittance = 1, depth = 0;
    std::vector<Fragment> fragments;
    for (const Footprint& footprint : footprints) {
        const double q = (pixel - footprint.centre).dot(footprint.conic * (pixel - footprint.centre));
        if (q > 12 || (limit > 0 && footprint.plane.dot(ray) < 1 / limit)) continue;
        const double met = 1 / std::max(footprint.plane.dot(ray), 0.01 / footprint.depth);
        const double alpha = std::min(0.99, footprint.opacity * std::exp(-q / 2));
        if (alpha < 1.0 / 255) continue;
        colour += alpha * transmittance * footprint.colour;
        depth += alpha * transmittance * met;
        transmittance *= 1 - alpha;
        fragments.push_back({met, alpha});
    }
    colour += transmittance * behind.head<3>();
    for (const double value : {colour.x(), colour.y(), colour.z(), 1 - transmittance * (1 - behind.w())}) {
        picture.rgba.push_back(float(value));
        picture.exact_rgba.push_back(value);
    }
    picture.expected_depth.push_back(transmittance < 1 ? float(depth / (1 - transmittance)) : 0);
    picture.median_depth.push_back(float(sampled_median(fragments)));
    picture.sorted_median_depth.push_back(float(sorted_median(fragments)));
}

}  // namespace

Vector2d pixel_by_definition(const Camera& camera, const Vector3d& point) {
    const Eigen::Array2d focal(camera.fx, camera.fy), principal(camera.cx, camera.cy);
    const auto& c = camera.distortion;
    if (camera.fisheye) {
        const double r = point.head<2>().norm(), theta = std::atan2(r, point.z());
        double distorted = theta;
        for (int i = 0; i < 4; ++i) distorted += c[i] * std::pow(theta, 2 * i + 3);
        return focal * point.head<2>().array() * (r > 0 ? distorted / r : 0) + principal;
    }
    const double x = point.x() / point.z(), y = point.y() / point.z(), r2 = x * x + y * y, r4 = r2 * r2, r6 = r4 * r2;
    const double radial = (1 + c[0] * r2 + c[1] * r4 + c[4] * r6) / (1 + c[5] * r2 + c[6] * r4 + c[7] * r6);
    const double p1 = c[2], p2 = c[3];
    return focal * Eigen::Array2d(x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x),
                                  y * radial + p1 * (r2 + 2 * y * y) + 2 * p2 * x * y) +
           principal;
}

std::vector<Camera> with_each_lens(const Camera& pinhole) {
    std::vector<Camera> cameras(3, pinhole);
    cameras[0].distortion = {-0.15f};
    cameras[1].distortion = {0.3f, -0.1f, 0.02f, -0.03f, 0.05f, 0.1f, 0.04f, -0.02f};
    cameras[2].distortion = {0.05f, -0.02f, 0.004f, -0.0003f};
    cameras[2].fisheye = true;
    return cameras;
}

Picture draw_by_definition(const std::vector<OracleSet>& sets, const Camera& camera, const RenderOptions& options,
                           const Picture& surfaces) {
    std::vector<Footprint> footprints;
    for (const OracleSet& set : sets) project(set, camera, options, footprints);
    std::ranges::stable_sort(footprints, {}, &Footprint::depth);
    Picture picture;
    for (int y = 0; y < camera.height; ++y) {
        for (int x = 0; x < camera.width; ++x) {
            const std::size_t i = picture.median_depth.size();
            const bool has_surfaces = !surfaces.rgba.empty();
            const Eigen::Vector4f behind =
                has_surfaces
                    ? Eigen::Vector4f(&surfaces.rgba[4 * i])
                    : Eigen::Vector4f(options.background.x(), options.background.y(), options.background.z(), 0);
            add_pixel(footprints, {x + 0.5, y + 0.5}, ray_by_definition(camera, {x + 0.5, y + 0.5}),
                      behind.cast<double>(), has_surfaces ? surfaces.median_depth[i] : 0, picture);
        }
    }
    return picture;
}

double psnr(std::span<const float> a, std::span<const float> b) {
    if (a.size() != b.size()) return 0;
    double sum = 0;
    for (std::size_t i = 0; i < a.size(); ++i) sum += double(a[i] - b[i]) * double(a[i] - b[i]);
    return -10 * std::log10(sum / double(a.size()));
}

Splats random_splats(int count, int degree, float size, unsigned seed) {
    std::mt19937 random(seed);
    std::normal_distribution<float> normal;
    std::uniform_real_distribution<float> uniform;
    const auto draw = [&](auto& from) { return Eigen::Vector3f{from(random), from(random), from(random)}; };
    Splats splats{.degree = degree};
    for (int i = 0; i < count; ++i) {
        splats.means.emplace_back(0.5f * draw(normal));
        splats.scales.emplace_back(size * (-4 * draw(uniform)).array().exp());
        const Eigen::Vector3f axis = draw(normal);
        splats.rotations.push_back(Eigen::Quaternionf(normal(random), axis.x(), axis.y(), axis.z()).normalized());
        splats.opacities.push_back(std::min(1.2f * uniform(random), 1.0f));
        splats.harmonics.push_back(draw(normal));
        for (std::size_t n = 1; n < splats.coefficients(); ++n) splats.harmonics.emplace_back(0.2f * draw(normal));
    }
    return splats;
}

void add_ball(Splats& splats, const Eigen::Vector3f& mean, float size, const Eigen::Vector3f& colour, float opacity) {
    splats.means.push_back(mean);
    splats.scales.emplace_back(size, size, size);
    splats.rotations.push_back(Eigen::Quaternionf::Identity());
    splats.opacities.push_back(opacity);
    splats.harmonics.emplace_back((colour.array() - 0.5f) * 2 * std::sqrt(std::numbers::pi_v<float>));
}

Camera camera_before(float distance, int width, int height) {
    const auto w = float(width), h = float(height);
    return {
        .width = width, .height = height, .fx = w, .fy = w, .cx = w / 2, .cy = h / 2, .position = {0, 0, -distance}};
}

}  // namespace trine::test
