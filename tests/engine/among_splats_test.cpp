// Robots among splats: against the definition, against the single-view renderer, and under rigid motions.
#include "engine/scene/robot_cameras.h"
#include "physics/api/worlds_parts.h"
#include "splatting/cameras/lens_model.h"
#include "splatting/render/tiling.h"
#include "tests/engine/shoot.h"
#include "tests/support/oracle.h"

namespace trine::test {
namespace {

using Eigen::Quaternionf, Eigen::Vector3f;

constexpr double min_psnr = 55;

constexpr const char* carts_xml = R"(<mujoco><worldbody>
    <body name="cart" mocap="true"><geom type="box" size=".5 .02 .4" euler="0 20 40" rgba=".9 .6 .2 1"/></body>
    <body name="tripod" mocap="true"/></worldbody></mujoco>)";

std::vector<float> clamped(std::vector<float> values) {
    for (float& value : values) value = std::clamp(value, 0.0f, 1.0f);
    return values;
}

State posed(const Placement& cart, const Placement& tripod = {}) {
    State state{.mocap_pos = Vector(6), .mocap_quat = Vector(8)};
    state.mocap_pos << cart.position, tripod.position;
    state.mocap_quat << cart.rotation.w(), cart.rotation.vec(), tripod.rotation.w(), tripod.rotation.vec();
    return state;
}

Placement motion(int i) {
    const auto t = float(i);
    return {0.2f * Vector3f(std::sin(t), std::cos(2 * t), std::sin(3 * t)),
            Quaternionf(Eigen::AngleAxisf(0.9f * t, Vector3f(1, t, 2).normalized()))};
}

class AmongSplats : public CameraTest {
protected:
    Worlds worlds_at(const std::vector<State>& states) {
        Worlds worlds(model, {.count = int(states.size()), .simulation = simulation()});
        for (int world = 0; world < worlds.count(); ++world) worlds.restore(states[world], {&world, 1});
        return worlds;
    }

    /// For two sets that are placed as those of `scenery` are.
    void expect_the_definition(const Scenery& shown);

    const Model model = model_of(carts_xml);
    const Camera camera = aimed({0.2f, -2.5f, 0.6f}, {0, 0, 0}, 83, 61);
    const Placement tilted{{0.3f, 0, 0.1f}, Quaternionf(0.8f, 0, 0.6f, 0), 0.7f};
    const Scenery scenery{
        .cameras = {BodyCamera{camera, "tripod"}},
        .splats = {{random_splats(900, 1, 0.08f, 1)}, {random_splats(700, 3, 0.12f, 2), tilted, "cart"}}};
};
ON_EVERY_BACKEND(AmongSplats);

TEST_P(AmongSplats, ThroughALensTheSurfacesAndTheSplatsAgree) {
    const Model wall =
        model_of(R"(<mujoco><worldbody><geom type="box" size="9 .5 9" pos="0 1.5 0"/></worldbody></mujoco>)");
    for (const Camera& lens : with_each_lens(camera)) {
        // Each pixel's depth, along the ray that the definition takes to that pixel, ends on the wall.
        const Shot bare = shoot(wall, {.cameras = {BodyCamera{lens}}});
        for (int i = 0; i < std::ssize(bare.depth); i += 7) {
            const int column = i % lens.width, row = i / lens.width;
            const Eigen::Vector2f pixel(float(column) + 0.5f, float(row) + 0.5f);
            const Vector3f point = bare.depth[i] * splatting::ray_through(splatting::intrinsics_of(lens), pixel);
            ASSERT_LT((pixel_by_definition(lens, point.cast<double>()).cast<float>() - pixel).norm(), 1e-3);
            ASSERT_NEAR((lens.position + lens.rotation * point).y(), 1, 1e-4);
        }
        Splats splats = random_splats(900, 1, 0.08f, 1);
        crop(splats, {Vector3f(-0.7f, -0.7f, -0.5f), Vector3f(0.7f, 2, 0.5f)});
        const Picture wanted =
            draw_by_definition({{splats}}, lens, {.prefilter = true}, {.rgba = bare.rgba, .median_depth = bare.depth});
        EXPECT_GE(psnr(shoot(wall, {.cameras = {BodyCamera{lens}}, .splats = {{splats}}}).rgba, clamped(wanted.rgba)),
                  min_psnr);
    }
}

void AmongSplats::expect_the_definition(const Scenery& shown) {
    const Camera& lens = std::get<BodyCamera>(shown.cameras[0]).camera;
    const Shot bare = shoot(model, {.cameras = shown.cameras}), shot = shoot(model, shown);
    const std::vector<OracleSet> sets{{shown.splats[0].splats}, {shown.splats[1].splats, tilted}};
    const Picture wanted =
        draw_by_definition(sets, lens, {.prefilter = true}, {.rgba = bare.rgba, .median_depth = bare.depth});
    EXPECT_GE(measured("psnr", psnr(shot.rgba, clamped(wanted.rgba))), min_psnr);
    EXPECT_LT(psnr(shot.rgba, clamped(draw_by_definition(sets, lens, {.prefilter = true}).rgba)),
              40);  // so the surface matters

    std::map<int, int> agreeing;  // by segment
    for (std::size_t i = 0; i < shot.depth.size(); ++i) {
        const bool splat = wanted.median_depth[i] > 0;
        const bool same_depth = std::abs(shot.depth[i] - (splat ? wanted.median_depth[i] : bare.depth[i])) <
                                (splat ? 1e-4 : 1e-5);  // a splat's depends on its scales, which are halves
        agreeing[shot.segments[i]] +=
            same_depth && (splat ? shot.segments[i] > 0 : shot.segments[i] == bare.segments[i]);
    }
    for (const int segment : {-1, 0, 1, 2}) EXPECT_GT(agreeing[segment], 50) << segment;
    EXPECT_GT(agreeing[-1] + agreeing[0] + agreeing[1] + agreeing[2], 0.995 * double(shot.depth.size()));
}

TEST_P(AmongSplats, ASurfaceThatCutsACloudMatchesTheDefinition) { expect_the_definition(scenery); }

TEST_P(AmongSplats, ASurfaceThatCutsTinySplatsOnFineTilesMatchesTheDefinition) {
    const Camera small = aimed({0.2f, -2.5f, 0.6f}, {0, 0, 0}, 54, 39);
    Scenery tiny = scenery;
    tiny.cameras = {BodyCamera{small, "tripod"}};
    tiny.splats[0].splats = random_splats(9000, 1, 0.02f, 1);
    tiny.splats[1].splats = random_splats(9000, 0, 0.03f, 2);
    ASSERT_TRUE(splatting::tiling_for(small, 18'000).fine);
    expect_the_definition(tiny);
}

TEST_P(AmongSplats, SegmentsNameTheSetThatIsSeen) {
    Scenery balls{
        .cameras = {BodyCamera{camera_before(3, 2, 1)}}, .splats = std::vector<BodySplats>(3), .look = {.groups = {}}};
    std::get<BodyCamera>(balls.cameras[0]).camera.fx = 1;
    add_ball(balls.splats[0].splats, {1.5f, 0, 0}, 1, Vector3f::Ones(), 0.9f);
    add_ball(balls.splats[2].splats, {-1, 0, -1}, 0.6f, Vector3f::Ones(), 0.9f);
    const Shot shot = shoot(model, balls);
    EXPECT_THAT(shot.segments, testing::ElementsAre(3, 1));
    EXPECT_THAT(shot.depth, testing::ElementsAre(testing::FloatNear(2, 1e-5f), testing::FloatNear(3, 1e-5f)));
}

// A red box has part of the pixel, before green fog that hides a blue sky.
TEST_P(AmongSplats, AnEdgeIsSmoothedAgainstTheSplatsBehindIt) {
    const Model box = model_of(R"(<mujoco><visual><headlight ambient="1 1 1" specular="0 0 0"/></visual>
        <worldbody><geom type="box" size="1 1 1" pos="1 0 0" rgba="1 0 0 1"/></worldbody></mujoco>)");
    Scenery foggy{.splats = std::vector<BodySplats>(1), .look = {.samples = 64, .background = Vector3f::UnitZ()}};
    add_ball(foggy.splats[0].splats, {0, 5, 0}, 100, Vector3f::UnitY(), 0.9f);
    for (const float edge : {0.2f, 0.7f}) {
        Camera lens = aimed({0, -3, 0}, {0, 0, 0}, 1, 1);
        lens.fx = lens.fy = 100;
        lens.cx = edge;
        foggy.cameras = {BodyCamera{lens}};
        const Shot shot = shoot(box, foggy);
        EXPECT_LT((shot.colour(0, 0).head<3>() - Vector3f(1 - edge, 0.9f * edge, 0.1f * edge)).norm(), 0.04) << edge;
        EXPECT_EQ(shot.depth[0], edge < 0.5f ? 2 : 8);
    }
}

TEST_P(AmongSplats, MovingABodyIsMovingTheCameraTheOtherWay) {
    const Placement moved = motion(1), back{moved.rotation.inverse() * -moved.position, moved.rotation.inverse()};
    Worlds worlds = worlds_at({posed(moved), posed({}, back), posed({})});
    Cameras cameras(worlds, {.cameras = scenery.cameras, .splats = {scenery.splats[1]}});
    cameras.render();
    EXPECT_GE(measured("psnr", psnr(shot_of(cameras, 0, 0, 3).rgba, shot_of(cameras, 0, 1, 3).rgba)), min_psnr);
    EXPECT_LT(psnr(shot_of(cameras, 0, 0, 3).rgba, shot_of(cameras, 0, 2, 3).rgba), 30);
}

TEST_P(AmongSplats, AViewInABatchIsThatOfTheSingleViewRenderer) {
    constexpr int count = 19;
    std::vector<State> states;
    for (int world = 0; world < count; ++world) states.push_back(posed(motion(world)));
    Worlds worlds = worlds_at(states);
    Camera wide = aimed({2, 1, 0}, {0, 0, 0}, 140, 30);
    Cameras cameras(
        worlds, {.cameras = {BodyCamera{camera}, BodyCamera{wide}}, .splats = scenery.splats, .look = {.groups = {}}});
    cameras.render();

    Renderer single(simulation().device);
    for (const BodySplats& set : scenery.splats) single.add(set.splats);
    double least = INFINITY;
    for (int view = 0; view < 2 * count; ++view) {
        const Placement cart = motion(view / 2);
        single.place(1,
                     {cart.position + cart.rotation * tilted.position, cart.rotation * tilted.rotation, tilted.scale});
        single.render(cameras.camera(view % 2), {.prefilter = true});
        least =
            std::min(least, psnr(shot_of(cameras, view % 2, view / 2, count).rgba, clamped(single.read(Layer::rgba))));
    }
    EXPECT_GE(measured("psnr", least), min_psnr);
}

TEST_P(AmongSplats, GroupingViewsAndOverflowingPairsChangeNoPixel) {
    constexpr int count = 7;
    std::vector<State> states;
    for (int world = 0; world < count; ++world) states.push_back(posed(motion(world), motion(world % 2)));
    Worlds worlds = worlds_at(states);
    const auto images = [&](const splatting::BatchOptions& options) {
        engine::RobotCameras cameras(detail::CompiledModel::of(model).arrays, detail::WorldsParts::of(worlds)->worlds,
                                     scenery, options);
        cameras.render();
        std::array<std::vector<std::byte>, 3> all;
        for (int image = 0; image < 3; ++image) {
            all[image].resize(4 * count * camera.width * camera.height);
            cameras.read(0, engine::Image(image), all[image]);
        }
        return all;
    };
    const auto alone = images({.max_views = 1});
    EXPECT_TRUE(images({.max_views = 3}) == alone);
    EXPECT_TRUE(images({.max_views = count}) == alone);
    EXPECT_TRUE(images({.max_views = count, .max_pairs = 3000}) == alone);
}

}  // namespace
}  // namespace trine::test
