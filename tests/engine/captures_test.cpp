// Cameras in synthetic captures, against the true surfaces: depth, occlusion, small pictures, shadows and looks.
#include "tests/support/captures.h"
#include "tests/engine/shoot.h"
#include "tests/support/oracle.h"

namespace trine::test {
namespace {

class InACapture : public CameraTest {
protected:
    static Splats floor_of(float spacing) {
        Splats floor;
        add_floor(floor, 3, spacing);
        return floor;
    }

    const Model block = model_of(R"(<mujoco><visual><headlight active="0"/></visual><worldbody>
        <light dir="0 1 -1" directional="true" ambient=".25 .25 .25" diffuse=".75 .75 .75"/>
        <geom name="floor" type="plane" size="0 0 1"/><geom name="block" type="box" size=".02 .02 .02" pos="1 0 .02"/>
        </worldbody></mujoco>)");
    const Look without_floor{.hidden = {"floor"}};
};
ON_EVERY_BACKEND(InACapture);

TEST_P(InACapture, AFloorOfSplatsHasThePlanesDepthAndHidesNothingOnIt) {
    for (const float spacing : {0.03f, 0.1f, 0.3f}) {
        for (const float height : {0.1f, 0.3f, 1.5f}) {
            SCOPED_TRACE(fmt::format("spacing {}, height {}", spacing, height));
            const BodyCamera eye{aimed({0, 0, height}, {1, 0, 0}, 160, 100)};
            const Shot plane = shoot(block, {{eye}}),
                       shot = shoot(block, {{eye}, {{floor_of(spacing)}}, without_floor});
            int floor_pixels = 0, right_pixels = 0;
            for (std::size_t i = 0; i < shot.depth.size(); ++i) {
                if (plane.segments[i] != 0 || plane.depth[i] > 2) continue;
                ++floor_pixels;
                right_pixels += std::abs(shot.depth[i] / plane.depth[i] - 1) < 0.02;
            }
            EXPECT_GT(right_pixels, 0.99 * floor_pixels);
            EXPECT_GE(std::ranges::count(shot.segments, 1), 0.95 * double(std::ranges::count(plane.segments, 1)));
        }
    }
}

// Each rail is a tenth as wide as its gap, and far thinner than a pixel.
TEST_P(InACapture, AFenceKeepsItsCoverageInASmallPicture) {
    Splats fence;
    for (int rail = -20; rail <= 20; ++rail)
        add_panel(fence, {0.05f * float(rail), 0, 0}, {0.002f, 0, 0}, {0, 0, 1}, 0.004f);
    const auto coverage = [&](int side) {
        const Shot shot =
            shoot(block, {{BodyCamera{aimed({0, -1, 0}, {0, 0, 0}, side, side)}}, {{fence}}, {.groups = {}}});
        return Eigen::Map<const Eigen::Matrix4Xf>(shot.rgba.data(), 4, side * side).row(0).mean();
    };
    const float large = coverage(768);
    EXPECT_NEAR(coverage(96), large, 0.25 * large);
}

TEST_P(InACapture, AGeomCastsItsShadowOnSplats) {
    Scenery scenery{{BodyCamera{aimed({1, 0.041f, 0.2f}, {1, 0.04f, 0}, 63, 63)}}, {{floor_of(0.1f)}}, without_floor};
    const Shot shadowed = shoot(block, scenery);
    scenery.look.shadows = false;
    const Shot lit = shoot(block, scenery);
    EXPECT_NEAR(shadowed.colour(31, 31).x(), 0.25 * lit.colour(31, 31).x(), 0.005);  // the ambient light's share
    EXPECT_EQ(shadowed.colour(2, 31), lit.colour(2, 31));
    EXPECT_GT(lit.colour(31, 31).x(), 0.45);
}

TEST_P(InACapture, EachWorldHasItsOwnSplatsTintAndExposure) {
    Splats grey;
    add_ball(grey, {0, 0, 0}, 100, Eigen::Vector3f::Constant(0.4f), 0.9f);
    const SplatLooks looks{.visible = {true, true, false}, .tint = {{1, 1, 1}, {1, 0.5f, 0}}};
    Worlds worlds(block, {.count = 4, .simulation = simulation()});
    Cameras cameras(
        worlds, {{BodyCamera{aimed({0, -2, 0}, {0, 0, 0}, 1, 1)}}, {{.splats = grey, .looks = looks}}, {.groups = {}}});
    const auto expect_colour = [&](int world, const Eigen::Vector3f& factors) {
        EXPECT_LT((shot_of(cameras, 0, world, 4).colour(0, 0).head<3>() - 0.36f * factors).norm(), 0.006) << world;
    };
    cameras.render();
    expect_colour(0, {1, 1, 1});
    expect_colour(1, {1, 0.5f, 0});
    expect_colour(2, {0, 0, 0});
    expect_colour(3, {1, 0.5f, 0});
    EXPECT_EQ(shot_of(cameras, 0, 2, 4).depth[0], 0);

    cameras.set_looks(0, {.exposure = {0, 1}});
    cameras.render();
    expect_colour(2, {1, 1, 1});
    expect_colour(3, Eigen::Vector3f::Constant(std::pow(2.0f, 1 / 2.2f)));  // twice the light, as a display shows it
    EXPECT_THAT([&] { cameras.set_looks(0, {.tint = {{-1, 0, 0}}}); }, throws<InputError>("tint"));
}

}  // namespace
}  // namespace trine::test
