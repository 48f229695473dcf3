// Depth and segmentation, against MuJoCo's rays from where MuJoCo puts the camera.
#include <set>

#include "tests/engine/shoot.h"
#include "tests/support/scene.h"

namespace trine::test {
namespace {

using Eigen::Vector3d, Eigen::Vector3f;

constexpr double min_agreement = 0.995;

constexpr const char* zoo_xml = R"(<mujoco>
  <asset>
    <mesh name="gem" vertex="0 0 .3  .2 0 0  0 .25 0  -.2 0 0  0 -.15 0  0 0 -.1"/>
    <mesh name="ring" builtin="supertorus" params="16 .3 1 1" scale=".2 .2 .2"/>
    <hfield name="hills" size=".5 .4 .25 .1" nrow="4" ncol="5" elevation="0 1 2 1 0  1 3 4 2 1  2 0 1 3 0  0 1 0 2 1"/>
  </asset>
  <default><geom contype="0" conaffinity="0"/></default>
  <worldbody>
    <geom name="floor" type="plane" size="0 0 1"/>
    <geom name="ramp" type="plane" size=".3 .4 1" pos="-1 .8 .3" euler="30 10 0"/>
    <geom type="hfield" hfield="hills" pos=".9 .7 .15" euler="0 0 20"/>
    <geom name="ghost" size=".5" pos="0 -.5 .5" rgba="1 1 1 0"/>
    <geom name="inner" type="box" size=".1 .1 .4" pos="1 -.7 .4" group="3"/>
    <camera name="fixed" pos="0 -3 1.5" xyaxes="1 0 0 0 .4 1" resolution="100 75"/>
    <camera name="calibrated" pos=".2 -2.5 1" xyaxes="1 0 .1 0 .3 1" resolution="90 70" sensorsize=".009 .007"
            focalpixel="80 95" principalpixel="6 -4"/>
    <camera name="aimed" pos="2 -2 1.5" mode="targetbody" target="forearm" resolution="64 64"/>
    <camera name="aimed_at_mass" pos="-2 -2 1" mode="targetbodycom" target="arm" resolution="64 48"/>
    <body name="arm" pos="-.3 0 .6">
      <joint type="ball"/>
      <geom type="capsule" size=".08 .25" euler="0 70 0"/>
      <camera name="tracking" pos="0 -2 .6" xyaxes="1 0 0 0 .3 1" mode="track" resolution="64 48"/>
      <body name="forearm" pos=".5 0 .1">
        <joint axis="0 1 0"/><joint type="slide"/>
        <geom type="cylinder" size=".1 .15" euler="20 30 0"/>
        <geom type="mesh" mesh="gem" pos=".1 -.4 0"/>
        <camera name="wrist" pos="0 0 .5" xyaxes="1 0 0 0 1 .3" fovy="100" resolution="64 48"/>
        <camera name="tracking_mass" pos="0 -2 .6" xyaxes="1 0 0 0 .3 1" mode="trackcom" resolution="64 48"/>
      </body>
    </body>
    <body pos="-.9 -.5 .3"><freejoint/><geom type="ellipsoid" size=".25 .1 .18"/><geom size=".1" pos=".2 0 .2"/></body>
    <body pos=".6 -.6 .3" mocap="true"><geom type="box" size=".2 .1 .15" euler="10 20 30"/></body>
    <body pos="0 .8 .9"><freejoint/><geom type="mesh" mesh="ring" euler="70 0 0"/></body>
  </worldbody>
</mujoco>)";

/// From the frustum that MuJoCo's own renderer would use.
Camera camera_in(const Oracle& oracle, int id, int width, int height) {
    mjvScene scene;
    mjv_defaultScene(&scene);
    mjvCamera choice{.type = mjCAMERA_FIXED, .fixedcamid = id};
    mjv_updateCamera(oracle.m, oracle.d, &choice, &scene);
    const mjvGLCamera gl = mjv_averageCamera(scene.camera, scene.camera + 1);
    const float tall = gl.frustum_top - gl.frustum_bottom;
    const float wide = gl.frustum_width != 0 ? 2 * gl.frustum_width : tall * float(width) / float(height);
    Camera camera{.width = width,
                  .height = height,
                  .fx = float(width) * gl.frustum_near / wide,
                  .fy = float(height) * gl.frustum_near / tall,
                  .cx = float(width) * (0.5f - gl.frustum_center / wide),
                  .cy = float(height) * gl.frustum_top / tall,
                  .position = Vector3f(gl.pos)};
    camera.rotation << Vector3f(gl.forward).cross(Vector3f(gl.up)), -Vector3f(gl.up), Vector3f(gl.forward);
    return camera;
}

/// The share of pixels with the same geom, at a depth within 0.1%.
double agreement(const Shot& shot, const Oracle& oracle, const Camera& camera,
                 std::array<mjtByte, mjNGROUP> groups = {1, 1, 1}) {
    const Vector3d eye = camera.position.cast<double>();
    int agreeing = 0;
    for (int i = 0; i < std::ssize(shot.depth); ++i) {
        const int x = i % camera.width, y = i / camera.width;
        const Vector3d way = camera.rotation.cast<double>() *
                             Vector3d((x + 0.5 - camera.cx) / camera.fx, (y + 0.5 - camera.cy) / camera.fy, 1);
        int geom = -1;
        const double range =
            mj_ray(oracle.m, oracle.d, eye.data(), way.normalized().data(), groups.data(), true, -1, &geom, nullptr);
        const double depth = std::max(range, 0.0) / way.norm();
        agreeing += geom == shot.segments[i] && std::abs(shot.depth[i] - depth) <= 1e-3 * depth;
    }
    return double(agreeing) / double(shot.depth.size());
}

class Rays : public CameraTest {
protected:
    const ScratchFile zoo{zoo_xml};
};
ON_EVERY_BACKEND(Rays);

TEST_P(Rays, AgreeWithMujocoForEveryShapeAndCameraInEveryWorld) {
    constexpr int count = 3;
    const Oracle oracle(zoo.path);
    Worlds worlds(Model(zoo.path), {.count = count, .simulation = simulation()});
    Cameras cameras(worlds);
    ASSERT_EQ(cameras.count(), oracle.m->ncam);

    const std::vector<physics::Keyframe> states = random_states(oracle.imported(), count, 0.3f);
    for (int world = 0; world < count; ++world) worlds.restore(physics::state_of(states[world]), {&world, 1});
    cameras.render();
    std::set<int> seen;
    for (int world = 0; world < count; ++world) {
        oracle.set(states[world]);
        mj_forward(oracle.m, oracle.d);
        for (int id = 0; id < cameras.count(); ++id) {
            const Camera& lens = cameras.camera(id);
            const Shot shot = shot_of(cameras, id, world, count);
            EXPECT_GE(measured(lens.name, agreement(shot, oracle, camera_in(oracle, id, lens.width, lens.height))),
                      min_agreement)
                << lens.name << " in world " << world;
            seen.insert(shot.segments.begin(), shot.segments.end());
        }
    }
    EXPECT_EQ(std::ssize(seen), oracle.m->ngeom - 1);  // nothing, and all but the ghost and the inner one
}

TEST_P(Rays, AgreeWithMujocoOnRealRobots) {
    for (const char* name : {"unitree_go2/scene.xml", "unitree_g1/scene.xml", "franka_emika_panda/scene_cube.xml",
                             "leap_hand/scene_cube.xml", "humanoid/humanoid.xml"}) {
        REQUIRE_DATA(name);
        const Oracle oracle(data_file(name));
        mj_forward(oracle.m, oracle.d);
        Eigen::AlignedBox3f box;
        for (int body = 1; body < oracle.m->nbody; ++body)
            box.extend(Vector3d(oracle.d->xipos + 3 * body).cast<float>());
        const Camera camera =
            aimed(box.center() + box.sizes().norm() * Vector3f(0.8f, -0.6f, 0.5f), box.center(), 120, 120);
        const Shot shot = shoot(Model(data_file(name)), {.cameras = {BodyCamera{camera}}});
        EXPECT_GE(measured(name, agreement(shot, oracle, camera)), min_agreement) << name;
        EXPECT_GT(std::set(shot.segments.begin(), shot.segments.end()).size(), 10U) << name;
    }
}

TEST_P(Rays, FindHundredsOfBodiesAfterTheyHaveScattered) {
    std::string bodies;
    for (int i = 0; i < 300; ++i) {
        bodies +=
            fmt::format(R"(<body pos="{} 0 0"><freejoint/><geom type="{}" size=".05 .1 .03" contype="0"/></body>)",
                        0.001 * i, std::array{"box", "capsule", "cylinder", "ellipsoid"}[i % 4]);
    }
    const ScratchFile file("<mujoco><worldbody>" + bodies + "</worldbody></mujoco>");
    const Oracle oracle(file.path);
    Worlds worlds(Model(file.path), {.simulation = simulation()});
    const Camera camera = aimed({0, -3, 1}, {0, 0, 0});
    Cameras cameras(worlds, {.cameras = {BodyCamera{camera}}});

    const physics::Keyframe scattered = random_states(oracle.imported(), 1)[0];
    worlds.restore(physics::state_of(scattered));
    cameras.render();
    oracle.set(scattered);
    mj_forward(oracle.m, oracle.d);
    const Shot shot = shot_of(cameras);
    EXPECT_GE(measured("agreement", agreement(shot, oracle, camera)), min_agreement);
    EXPECT_GT(std::set(shot.segments.begin(), shot.segments.end()).size(), 150U);
}

TEST_P(Rays, SeeTheChosenGroupsAndEachWorldsOwnSizes) {
    const Oracle oracle(zoo.path);
    const int size_count = 3 * int(oracle.m->ngeom);
    std::vector<float> sizes(oracle.m->geom_size, oracle.m->geom_size + size_count);
    for (int i = 0; i < size_count; ++i) {
        const int type = oracle.m->geom_type[i / 3];
        if (type >= mjGEOM_SPHERE && type <= mjGEOM_BOX) oracle.m->geom_size[i] *= 0.6;
        sizes.push_back(float(oracle.m->geom_size[i]));
    }
    SimulationOptions varied = simulation();
    varied.parameters["geom_size"] = sizes;
    Worlds worlds(Model(zoo.path), {.count = 2, .simulation = varied});
    Cameras cameras(worlds,
                    {.cameras = {ModelCamera{"fixed", 80, 40}}, .look = {.groups = {0, 3}, .hidden = {"ramp"}}});
    cameras.render();

    oracle.m->geom_rgba[4 * mj_name2id(oracle.m, mjOBJ_GEOM, "ramp") + 3] = 0;
    mj_forward(oracle.m, oracle.d);
    const Camera camera = camera_in(oracle, 0, 80, 40);
    EXPECT_GE(agreement(shot_of(cameras, 0, 1, 2), oracle, camera, {1, 0, 0, 1}), min_agreement);
    EXPECT_LT(agreement(shot_of(cameras, 0, 0, 2), oracle, camera, {1, 0, 0, 1}), 0.98);
}

TEST_P(Rays, ChangeNothingInTheWorlds) {
    Worlds watched(Model(zoo.path), {.simulation = simulation()}), alone(Model(zoo.path), {.simulation = simulation()});
    Cameras cameras(watched, {.cameras = {ModelCamera{"wrist"}}});
    for (int i = 0; i < 3; ++i) {
        watched.step(7);
        alone.step(7);
        cameras.render();
    }
    for (const Field field : {Field::time, Field::qpos, Field::qvel, Field::xpos})
        EXPECT_EQ(watched.read(field), alone.read(field));
}

TEST_P(Rays, ShowADivergedWorldAtItsLastGoodState) {
    Worlds worlds(model_of(slider_xml), {.simulation = simulation()});
    worlds.write(Field::qvel, std::array{1.0f});
    worlds.step(10);
    worlds.write(Field::ctrl, std::array{NAN});
    worlds.step(10);
    ASSERT_TRUE(worlds.trouble()[0].diverged);
    Cameras cameras(worlds, {.cameras = {BodyCamera{aimed({-1, 0, 0}, {0, 0, 0}, 1, 1)}}});
    cameras.render();
    EXPECT_NEAR(shot_of(cameras).depth[0], 1.4, 1e-5);
    EXPECT_TRUE(worlds.trouble()[0].diverged);
}

TEST_P(Rays, PassOutOfASolidAndThroughWhatIsTooNear) {
    const Model model = model_of(R"(<mujoco><worldbody>
        <geom size=".3"/><geom type="box" size=".01 1 1" pos=".5 0 0"/><geom type="box" size=".1 1 1" pos="2 0 0"/>
        </worldbody></mujoco>)");
    Camera camera = aimed({0, 0, 0}, {1, 0, 0}, 1, 1);
    EXPECT_NEAR(shoot(model, {.cameras = {BodyCamera{camera}}}).depth[0], 0.49, 1e-6);
    camera.near = 0.6f;
    EXPECT_NEAR(shoot(model, {.cameras = {BodyCamera{camera}}}).depth[0], 1.9, 1e-6);
}

TEST(Cameras, RefuseWhatCannotBeWithItsCause) {
    Worlds worlds(model_of(R"(<mujoco><worldbody><camera name="plan" projection="orthographic"/>
        <body name="cart"><geom name="wheel" size="1"/></body></worldbody></mujoco>)"),
                  {.count = 17, .simulation = {.device = {.backend = Backend::cpu}}});
    const BodyCamera good{aimed({0, -3, 0}, {0, 0, 0}, 8, 8)};
    const auto refused = [&](const Scenery& scenery, const std::string& cause) {
        EXPECT_THAT([&] { const Cameras cameras(worlds, scenery); }, throws<InputError>(cause));
    };
    refused({}, "'plan' is orthographic");
    refused({.cameras = {ModelCamera{"head"}}}, "no camera 'head'; it has plan");
    refused({.cameras = {BodyCamera{good.camera, "car"}}}, "no body 'car'; it has world, cart");
    refused({.cameras = {BodyCamera{}}}, "width and height");
    refused({.cameras = {BodyCamera{aimed({0, -3, 0}, {0, 0, 0}, 8192, 8192)}}}, "at most 16 worlds");
    refused({.cameras = {good}, .splats = {{.placement = {.scale = 0}}}}, "scale must be positive");
    refused({.cameras = {good}, .look = {.hidden = {"tyre"}}}, "no geom 'tyre'");
    refused({.cameras = {good}, .look = {.groups = {6}}}, "groups are from 0 to 5");
    refused({.cameras = {good}, .look = {.samples = 0}}, "samples must be");

    Cameras cameras(worlds, {.cameras = {good}});
    std::vector<float> too_few(64);
    EXPECT_THAT([&] { cameras.read_depth(0, too_few); }, throws<InputError>("17 images of 8x8"));
    EXPECT_THAT([&] { cameras.read_depth(1, too_few); }, throws<InputError>("no camera 1"));
}

TEST(Cameras, OutliveTheirWorlds) {
    std::optional<Worlds> worlds(std::in_place, model_of("<mujoco><worldbody><geom size='1'/></worldbody></mujoco>"));
    Cameras cameras(*worlds, {.cameras = {BodyCamera{aimed({0, -3, 0}, {0, 0, 0}, 1, 1)}}});
    worlds.reset();
    cameras.render();
    EXPECT_NEAR(shot_of(cameras).depth[0], 2, 1e-5);
}

}  // namespace
}  // namespace trine::test
