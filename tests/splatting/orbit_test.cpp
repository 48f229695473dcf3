// Cameras that are aimed, judged by where known points fall in their pictures.
#include <gmock/gmock.h>

#include <random>

#include "trine/camera.h"

namespace trine {
namespace {

using Eigen::Vector3f;

Eigen::Vector2f project(const Camera& camera, const Vector3f& point) {
    const Vector3f p = camera.rotation.transpose() * (point - camera.position);
    EXPECT_GT(p.z(), camera.near);
    return {camera.fx * p.x() / p.z() + camera.cx, camera.fy * p.y() / p.z() + camera.cy};
}

/// How far the points reach from the picture's centre, where 1 is its edge.
float reach(const Camera& camera, const std::vector<Vector3f>& points) {
    const Eigen::Array2f centre(camera.cx, camera.cy);
    float most = 0;
    for (const Vector3f& point : points) {
        most = std::max(most, (project(camera, point).array() / centre - 1).abs().maxCoeff());
    }
    return most;
}

class Orbits : public testing::Test {
protected:
    Vector3f in_cube() {
        return Vector3f::NullaryExpr([&] { return std::uniform_real_distribution(-1.0f, 1.0f)(random); });
    }
    Vector3f on_sphere() { return in_cube().normalized(); }

    Vector3f on_cube() {
        const Vector3f point = in_cube();
        return point / point.cwiseAbs().maxCoeff();
    }

    void add(int count, float size, float opacity, const std::function<Vector3f()>& where) {
        for (int i = 0; i < count; ++i) {
            splats.means.push_back(where());
            splats.scales.emplace_back(size, size, size);
            splats.rotations.push_back(Eigen::Quaternionf::Identity());
            splats.opacities.push_back(opacity);
            splats.harmonics.emplace_back(0, 0, 0);
        }
    }

    void expect_framed(const std::vector<Vector3f>& points, const OrbitOptions& options = {.frames = 5}) const {
        for (const Camera& camera : orbit(splats, options)) {
            EXPECT_THAT(reach(camera, points), testing::AllOf(testing::Gt(0.7), testing::Lt(1))) << camera.name;
        }
    }

    std::mt19937 random;
    Splats splats;
};

TEST(LookAt, PutsTheTargetInTheMiddleAndUpAtTheTop) {
    const Camera camera = look_at({1, 2, 3}, {5, 2, 3}, {.width = 200, .height = 100, .fov = 90, .up = {0, 0, 2}});
    EXPECT_TRUE(project(camera, {5, 2, 3}).isApprox(Eigen::Vector2f(100, 50)));
    EXPECT_TRUE(project(camera, {5, 0, 7}).isApprox(Eigen::Vector2f(125, 0)));
    EXPECT_EQ(look_at({0, 0, -1}, {0, 0, 0}).rotation, Eigen::Matrix3f::Identity());
    EXPECT_FLOAT_EQ(look_at({0, -1, 0}, {0, 0, 0}).rotation.determinant(), 1);  // straight down
    EXPECT_THROW(look_at({1, 1, 1}, {1, 1, 1}), InputError);
    EXPECT_THROW(look_at({0, 0, 0}, {1, 1, 1}, {.fov = 180}), InputError);
    EXPECT_THROW(look_at({0, 0, 0}, {1, 1, 1}, {.up = {0, 0, 0}}), InputError);
}

TEST_F(Orbits, AnObjectFillsThePictureInAnyUnit) {
    for (const float unit : {1e-20f, 1e-3f, 1.0f, 1e20f}) {
        splats = {};
        add(2000, 0.01f * unit, 1, [&] { return Vector3f(unit * (on_sphere() + Vector3f(30, -20, 10))); });
        expect_framed(splats.means);
        expect_framed(splats.means, {.frames = 5, .view = {.width = 300, .height = 900, .fov = 80}});
    }
}

TEST_F(Orbits, FloatersHazeAndAFarSkyAreIgnored) {
    add(2000, 0.01f, 1, [&] { return on_sphere(); });
    const std::vector<Vector3f> object = splats.means;
    add(100, 0.05f, 1, [&] { return Vector3f(15 * in_cube() + Vector3f(8, 0, 0)); });
    add(2000, 0.05f, 0.001f, [&] { return Vector3f(3 * in_cube()); });
    add(1, 0.01f, 1, [&] { return Vector3f(1e30f, NAN, 0); });
    expect_framed(object);
    add(3000, 2, 1, [&] { return Vector3f(100 * on_sphere()); });  // more than the object has
    expect_framed(object);
}

TEST_F(Orbits, ARoomIsSeenFromInsideAndABoxFromOutside) {
    const Eigen::Affine3f room =
        Eigen::Translation3f(7, 1, 0) * Eigen::AngleAxisf(0.5f, Vector3f::UnitY()) * Eigen::Scaling(3.0f, 1.3f, 2.0f);
    add(4000, 0.03f, 1, [&] { return room * on_cube(); });
    const Splats empty_room = splats;
    add(1000, 0.02f, 1, [&] { return room * (0.3f * on_cube() + Vector3f(0.2f, 0.7f, 0)); });
    for (const Splats& scene : {empty_room, splats}) {
        for (const Camera& camera : orbit(scene))
            EXPECT_LT((room.inverse() * camera.position).cwiseAbs().maxCoeff(), 0.8);
    }

    splats = {};
    add(4000, 0.03f, 1, [&] {
        Vector3f point = on_cube();
        if (point.y() == 1) point.y() = -1;  // no capture has an underside
        return room * point;
    });
    for (const Camera& camera : orbit(splats)) EXPECT_GT((room.inverse() * camera.position).cwiseAbs().maxCoeff(), 1.5);
}

TEST_F(Orbits, OneSplatOrNoneHasAnOrbit) {
    EXPECT_EQ(orbit(splats).size(), 24);
    add(1, 0.25f, 1, [] { return Vector3f(4, 5, 6); });
    for (const Camera& camera : orbit(splats)) {
        EXPECT_LT(reach(camera, splats.means), 1e-4);
        EXPECT_THAT(reach(camera, {splats.means[0] + 0.5f * camera.rotation.col(1)}),
                    testing::AllOf(testing::Gt(0.7), testing::Lt(1)));
    }
}

TEST_F(Orbits, ItTurnsEvenlyAboutUpAndLooksFromAbove) {
    for (const Vector3f& up : {Vector3f(0, -1, 0), Vector3f(0, 0, 1), Vector3f(1, 0, 0), Vector3f(0.6f, 0, -0.8f)}) {
        const std::vector<Camera> cameras = orbit(splats, {.frames = 4, .view = {.up = up}, .distance = 2});
        EXPECT_EQ(cameras[3].name, "orbit_0003");
        for (int i = 0; i < 4; ++i) {
            const Vector3f next = Eigen::AngleAxisf(float(EIGEN_PI / 2), up) * cameras[i].position;
            EXPECT_TRUE(next.isApprox(cameras[(i + 1) % 4].position));
            EXPECT_FLOAT_EQ(cameras[i].position.norm(), 2);
            EXPECT_GT(cameras[i].position.dot(up), 0);
            EXPECT_NEAR(cameras[i].rotation.col(0).dot(up), 0, 1e-6);
            EXPECT_LT(cameras[i].rotation.col(1).dot(up), 0);
        }
    }
    EXPECT_THROW(orbit(splats, {.frames = 0}), InputError);
    EXPECT_THROW(orbit(splats, {.distance = -1}), InputError);
}

}  // namespace
}  // namespace trine
