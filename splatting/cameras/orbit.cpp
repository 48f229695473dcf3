// Aiming cameras. An orbit is planned in an upright frame, whose y points down.
#include "splatting/cameras/orbit.h"

#include <numbers>

#include "foundation/error.h"
#include "splatting/checks.h"

namespace trine::splatting {
namespace {

using Eigen::Vector3d;

constexpr double degree = std::numbers::pi / 180, full_turn = 360 * degree;
constexpr int max_frames = 100'000;

constexpr double outdoor_elevation = 25 * degree, indoor_elevation = 15 * degree;
constexpr double stray_share = 0.005;   // of the weight, which may lie beyond each side of the box
constexpr double unseen_share = 0.001;  // of the weight, which may lie beyond each edge of a picture
constexpr double margin = 1.12;         // of the distance
constexpr double near_share = 0.1;      // of the distance
constexpr double indoor_share = 0.6;    // of the way from the middle of a room to its nearest wall
constexpr int trial_angles = 12;

/// Its columns are right, down and forward. Looking straight along `up`, any roll is as good as another.
Eigen::Matrix3d facing(const Vector3d& direction, const Vector3d& up) {
    constexpr double parallel = 1e-9;
    const Vector3d forward = direction.normalized(), across = forward.cross(up.normalized());
    const Vector3d right = across.norm() > parallel ? across.normalized() : forward.unitOrthogonal();
    return (Eigen::Matrix3d() << right, forward.cross(right), forward).finished();
}

/// A level camera's axes. With -y up they are the world's own.
Eigen::Matrix3d upright_frame(const Vector3d& up) {
    const Vector3d down = -up.normalized();
    const Vector3d ahead = std::abs(down.z()) < std::abs(down.y()) ? Vector3d::UnitZ() : Vector3d::UnitY();
    const Vector3d level = ahead - ahead.dot(down) * down;
    return facing(level, up);
}

Eigen::Matrix3d turned(double azimuth, double elevation = 0) {
    return (Eigen::AngleAxisd(-azimuth, Vector3d::UnitY()) * Eigen::AngleAxisd(-elevation, Vector3d::UnitX())).matrix();
}

struct Box {
    Eigen::Matrix3d axes;
    Vector3d low, size;  // along those axes

    [[nodiscard]] Vector3d centre() const { return axes * (low + size / 2); }
    /// From 0 to 1 inside.
    [[nodiscard]] Eigen::Array3d locate(const Vector3d& point) const {
        return (axes.transpose() * point - low).array() / size.array();
    }
};

Box bound(const Subject& subject, const Eigen::Matrix3d& axes) {
    Box box{.axes = axes};
    for (int axis = 0; axis < 3; ++axis) {
        const auto along = [&](const SplatSample& sample) { return axes.col(axis).dot(sample.position); };
        box.low[axis] = quantile(subject, stray_share, along);
        box.size[axis] = quantile(subject, 1 - stray_share, along) - box.low[axis];
    }
    return box;
}

/// The upright bounding box of least floor area, which lines up with any walls.
Box tightest_box(const Subject& subject) {
    Box best = bound(subject, turned(0));
    for (int i = 1; i < trial_angles; ++i) {
        const Box box = bound(subject, turned(full_turn / 4 * i / trial_angles));
        if (box.size.x() * box.size.z() < best.size.x() * best.size.z()) best = box;
    }
    return best;
}

/// A room is longer than it is high, and has walls, a floor and mostly air. A captured object may be hollow too,
/// but no camera saw its underside.
bool is_room(const Subject& subject, const Box& box) {
    constexpr int cells = 8, last = cells - 1;
    constexpr double min_length = 1.1, filled_share = 2e-4, most = 0.7;
    if (box.size.minCoeff() <= 0 || std::max(box.size.x(), box.size.z()) < min_length * box.size.y()) return false;

    double weights[cells][cells][cells] = {}, total = 0;
    for (const SplatSample& sample : subject) {
        const Eigen::Array3i cell = (cells * box.locate(sample.position)).max(0).min(last).cast<int>();
        weights[cell.x()][cell.y()][cell.z()] += sample.weight;
        total += sample.weight;
    }
    struct Tally {
        double filled = 0, cells = 0;
    } floor, walls, air;
    for (int i = 0; i < cells * cells * cells; ++i) {
        const int x = i % cells, y = i / cells % cells, z = i / (cells * cells);
        const bool rim = x == 0 || x == last || z == 0 || z == last, eye_level = y >= cells / 4 && y < cells / 2;
        if (y != last && !eye_level) continue;
        Tally& tally = y == last ? floor : rim ? walls : air;
        tally.filled += weights[x][y][z] > filled_share * total;
        tally.cells += 1;
    }
    return floor.filled > most * floor.cells && walls.filled > most * walls.cells &&
           air.filled < (1 - most) * air.cells;
}

/// Half the picture's height, at a distance of 1.
double half_height(const ViewOptions& view) { return std::tan(view.fov * degree / 2); }

/// The least distance from which the subject stays, all round the orbit, within one edge of the picture: that which
/// lies towards `edge` at a half angle a. For a sphere of radius r at p from the target, in the camera's axes, it is
/// (edge . p) / tan a + r / sin a - p.z.
double distance_to_clear(const Subject& subject, const Vector3d& target, const Vector3d& edge, double tan_a) {
    const double sin_a = std::sin(std::atan(tan_a));
    double distance = std::numeric_limits<double>::lowest();
    for (int i = 0; i < trial_angles; ++i) {
        const Eigen::Matrix3d axes = turned(full_turn * i / trial_angles, outdoor_elevation);
        const Vector3d outward = axes * (edge / tan_a - Vector3d::UnitZ());
        const auto needed = [&](const SplatSample& sample) {
            return outward.dot(sample.position - target) + sample.radius / sin_a;
        };
        distance = std::max(distance, quantile(subject, 1 - unseen_share, needed));
    }
    return distance;
}

struct Circle {
    Vector3d target;
    double distance = 0, elevation = 0;
};

/// At half the room's height, looking down at what stands in it.
Circle circle_inside(const Vector3d& centre, double distance) {
    return {centre + distance * std::sin(indoor_elevation) * Vector3d::UnitY(), distance, indoor_elevation};
}

Circle circle_outside(const Subject& subject, const Vector3d& centre, const OrbitOptions& options) {
    const double tan_down = half_height(options.view), tan_across = tan_down * options.view.width / options.view.height;
    const auto clear = [&](const Vector3d& edge, double tan_a) {
        return distance_to_clear(subject, centre, edge, tan_a);
    };
    const double top = clear(-Vector3d::UnitY(), tan_down), bottom = clear(Vector3d::UnitY(), tan_down);
    const double sides = std::max(clear(-Vector3d::UnitX(), tan_across), clear(Vector3d::UnitX(), tan_across));

    // Seen from above, the near ground leaves the picture first. Aiming lower evens the top and bottom margins.
    const double drop = (bottom - top) * tan_down / (2 * std::cos(outdoor_elevation));
    const double needed = std::max((top + bottom) / 2, sides) + drop * std::sin(outdoor_elevation);
    const double fitted = needed > 0 ? margin * needed : 1, distance = options.distance ? *options.distance : fitted;
    return {centre + std::min(1.0, distance / fitted) * drop * Vector3d::UnitY(), distance, outdoor_elevation};
}

Camera camera_at(const Vector3d& position, const Eigen::Matrix3d& rotation, const ViewOptions& view) {
    const auto focal = float(view.height / (2 * half_height(view)));
    return {.width = view.width,
            .height = view.height,
            .fx = focal,
            .fy = focal,
            .cx = float(view.width) / 2,
            .cy = float(view.height) / 2,
            .position = position.cast<float>(),
            .rotation = rotation.cast<float>()};
}

void check_view(const ViewOptions& view) {
    if (!(view.fov > 0 && view.fov < 180)) {
        throw input_error("fov must be between 0 and 180 degrees, and is {}", view.fov);
    }
    if (!view.up.allFinite() || view.up.isZero(0)) throw input_error("up must be finite, and not 0");
    check(camera_at(Vector3d::Zero(), Eigen::Matrix3d::Identity(), view));
}

}  // namespace

void check(const OrbitOptions& options) {
    check_view(options.view);
    if (options.frames < 1 || options.frames > max_frames) {
        throw input_error("an orbit has from 1 to {} frames, not {}", max_frames, options.frames);
    }
    if (options.distance && !(*options.distance > 0 && std::isfinite(*options.distance))) {
        throw input_error("an orbit's distance must be positive, and is {}", *options.distance);
    }
}

Orbit orbit_around(Subject subject, const OrbitOptions& options, double first_degrees) {
    check(options);
    const Eigen::Matrix3d to_world = upright_frame(options.view.up.cast<double>());
    if (subject.empty()) subject.push_back({.position = Vector3d::Zero(), .weight = 1});
    for (SplatSample& sample : subject) sample.position = to_world.transpose() * sample.position;

    const Box box = tightest_box(subject);
    const double half_width = std::min(box.size.x(), box.size.z()) / 2;
    const bool indoors = options.distance.value_or(0) <= half_width && is_room(subject, box);
    const Circle circle = indoors ? circle_inside(box.centre(), options.distance.value_or(indoor_share * half_width))
                                  : circle_outside(subject, box.centre(), options);

    Orbit path{.distance = float(circle.distance), .indoors = indoors};
    const std::size_t digits = std::max<std::size_t>(4, std::to_string(options.frames - 1).size());
    for (int i = 0; i < options.frames; ++i) {
        const Eigen::Matrix3d axes = turned(first_degrees * degree + full_turn * i / options.frames, circle.elevation);
        const Vector3d eye = circle.target - circle.distance * axes.col(2);
        Camera camera = camera_at(to_world * eye, to_world * axes, options.view);
        camera.name = fmt::format("orbit_{:0{}}", i, digits);
        camera.near = float(near_share * path.distance);
        check(camera);
        path.cameras.push_back(std::move(camera));
    }
    return path;
}

}  // namespace trine::splatting

namespace trine {

Camera look_at(const Eigen::Vector3f& position, const Eigen::Vector3f& target, const ViewOptions& view) {
    splatting::check_view(view);
    const Eigen::Vector3d eye = position.cast<double>(), direction = target.cast<double>() - eye;
    if (!direction.allFinite() || direction.isZero(0)) {
        throw input_error("a camera's position and target must be finite, and differ");
    }
    return splatting::camera_at(eye, splatting::facing(direction, view.up.cast<double>()), view);
}

std::vector<Camera> orbit(const Splats& splats, const OrbitOptions& options) {
    return splatting::orbit_around(splatting::subject_of(splats), options).cameras;
}

}  // namespace trine
