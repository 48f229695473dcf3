// The colours of surfaces, against what their laws give by hand.
#include <numbers>

#include "tests/engine/shoot.h"
#include "trine/mujoco.h"

namespace trine::test {
namespace {

using Eigen::Vector3f, Eigen::Vector4f;

constexpr float one_step = 1.01f / 255;

class Lighting : public CameraTest {
protected:
    /// With no headlight.
    static Model stage(const std::string& assets, const std::string& bodies) {
        return model_of(fmt::format(R"(<mujoco><visual><headlight active="0"/></visual><asset>{}</asset>
            <worldbody>{}</worldbody></mujoco>)",
                                    assets, bodies));
    }

    /// Along one thin ray.
    Vector4f colour(const Model& model, const Vector3f& from, const Vector3f& at, const Look& look = {}) {
        Camera camera = aimed(from, at, 1, 1);
        camera.fx = camera.fy = 1e4f;
        return shoot(model, {.cameras = {BodyCamera{camera}}, .look = look}).colour(0, 0);
    }
};
ON_EVERY_BACKEND(Lighting);

#define EXPECT_COLOUR(found, ...) \
    EXPECT_LE(((found)-Vector4f(__VA_ARGS__)).cwiseAbs().maxCoeff(), one_step) << (found).transpose()

TEST_P(Lighting, FollowsLambertAndBlinnAndStopsAtShadows) {
    const Model model = stage(
        R"(<material name="m" rgba="1 .5 .25 1" specular=".4" shininess=".1" emission=".1"/>)",
        R"(<light directional="true" pos="0 0 9" dir="1 0 -1" ambient=".1 .1 .1" diffuse=".5 .5 .5" specular="1 1 1"/>
                                 <geom type="plane" size="0 0 1" material="m"/><geom size=".2" pos="3 0 1"/>
                                 <geom size=".2" pos="-1 0 1" rgba="1 1 1 .4"/>)");
    const float diffuse = 0.2f + 0.5f / std::numbers::sqrt2_v<float>;
    const float glint = 0.4f * std::pow(std::cos(std::numbers::pi_v<float> / 8), 12.8f);
    const Vector4f lit(diffuse + glint, diffuse / 2 + glint, diffuse / 4 + glint, 1);
    EXPECT_COLOUR(colour(model, {0, 0, 2}, {0, 0, 0}), lit);
    EXPECT_COLOUR(colour(model, {4.27f, 0, 2}, {4.27f, 0, 0}), 0.2f, 0.1f, 0.05f,
                  1);  // the shadow reaches 0.283 from 4
    EXPECT_COLOUR(colour(model, {4.29f, 0, 2}, {4.29f, 0, 0}), lit);
    EXPECT_COLOUR(colour(model, {4, 0, 2}, {4, 0, 0}, {.shadows = false}), lit);
}

TEST_P(Lighting, ASpotFadesWithAngleAndDistanceAndRidesOnItsBody) {
    const Model model = stage(
        R"(<material name="m" specular="0"/>)",
        R"(<body pos="5 0 2" euler="0 90 0"><light dir="1 0 0" cutoff="40" exponent="3" diffuse="1 1 1" attenuation="1 0 .2"/></body>
                                 <geom type="plane" size="0 0 1" material="m"/><geom size=".5" pos="5 0 3"/>)");
    const float grey = std::pow(2 / std::sqrt(5.0f), 4.0f) / (1 + 0.2f * 5);
    EXPECT_COLOUR(colour(model, {6, 0, 1}, {6, 0, 0}), grey, grey, grey, 1);
    EXPECT_COLOUR(colour(model, {7, 0, 1}, {7, 0, 0}), 0, 0, 0, 1);
}

TEST_P(Lighting, NormalsAreThoseOfEachShape) {
    const Model model = stage(R"(<material name="m" specular="0"/><mesh name="ball" builtin="sphere" params="3"/>)",
                              R"(<light directional="true" pos="0 0 9" diffuse="1 1 1"/>
                                 <geom type="ellipsoid" size="1 1 2" material="m"/>
                                 <geom type="capsule" size="1 1" pos="0 3 0" material="m"/>
                                 <geom type="cylinder" size="1 1" pos="0 6 0" euler="90 0 0" material="m"/>
                                 <geom type="box" size="2 1 1" pos="0 9 0" euler="0 30 0" material="m"/>
                                 <geom type="mesh" mesh="ball" pos="0 12 0" material="m"/>)");
    const std::array<float, 5> upward{0.4f / std::sqrt(0.52f), 0.8f, 0.8f, std::sqrt(0.75f), 0.8f};
    for (int i = 0; i < std::ssize(upward); ++i) {
        EXPECT_NEAR(colour(model, {0.6f, 3.0f * float(i), 5}, {0.6f, 3.0f * float(i), 0}).x(), upward[i], 2 * one_step)
            << i;
    }
}

TEST_P(Lighting, GlassShowsWhatIsBehindAndAMirrorWhatIsBefore) {
    const Model model = stage(
        R"(<material name="glow" emission="1" specular="0"/><material name="mirror" rgba="0 0 .5 1" emission="1" reflectance=".25"/>)",
        R"(<light diffuse="0 0 0" specular="0 0 0"/><geom type="plane" size="0 0 1" material="mirror"/>
                                 <geom size=".2" pos="1 0 1" material="glow" rgba="1 0 0 1"/>
                                 <geom size=".2" pos="1 -1 1" material="glow" rgba="0 1 0 .4"/>)");
    const Look white{.background = Vector3f::Ones()};
    EXPECT_COLOUR(colour(model, {1, -3, 1}, {1, 0, 1}), 0.6f, 0.4f, 0, 1);
    EXPECT_COLOUR(colour(model, {0, -1, 0.9f}, {1, -1, 1}, white), 0.6f, 1, 0.6f, 0.4f);
    EXPECT_COLOUR(colour(model, {-1, 0, 1}, {0, 0, 0}), 0.25f, 0, 0.5f, 1);
    EXPECT_COLOUR(colour(model, {-1, 0, 1}, {0, 0, 0}, {.reflections = false}), 0, 0, 0.5f, 1);
}

TEST_P(Lighting, ACheckerRepeatsAndFadesToItsMeanUnderASky) {
    const Model model =
        stage(R"(<texture type="skybox" builtin="flat" rgb1="0 0 1" rgb2="0 1 0" width="8" height="8"/>
                                 <texture name="t" type="2d" builtin="checker" rgb1="1 0 0" rgb2="0 1 0" width="100" height="100"/>
                                 <material name="m" texture="t" texuniform="true" texrepeat="4 4" emission="1"/>)",
              R"(<light diffuse="0 0 0" specular="0 0 0"/><geom type="plane" size="9 9 1" material="m"/>)");
    const auto floor_at = [&](float x, float y) { return colour(model, {x, y, 1}, {x, y, 0}); };
    EXPECT_COLOUR(floor_at(0.1f, -0.1f), 1, 0, 0, 1);
    EXPECT_COLOUR(floor_at(0.35f, -0.1f), 0, 1, 0, 1);
    EXPECT_COLOUR(floor_at(-2.9f, 4.4f), 1, 0, 0, 1);
    EXPECT_COLOUR(colour(model, {0, 0, 1}, {0, 0, 2}), 0, 0, 1, 0);

    const Shot distant = shoot(model, {.cameras = {BodyCamera{aimed({0.3f, 0.2f, 12}, {0, 0, 0}, 9, 9)}}});
    for (int i = 0; i < 9; ++i) EXPECT_COLOUR(distant.colour(i, i), 0.5f, 0.5f, 0, 1);
}

// The coordinates are those that MuJoCo 3.12's OpenGL renderer shows at the same points.
TEST_P(Lighting, TexturesLieOnEachShapeAsInMujoco) {
    struct Case {
        const char *geom, *material;
        Vector3f point, outward;
        float u, v;
    };
    constexpr const char *plane = "type='plane' size='.5 .8 1'", *box = "type='box' size='.5 .8 .4'";
    constexpr const char *cylinder = "type='cylinder' size='.5 .8'", *capsule = "type='capsule' size='.5 .8'";
    const Vector3f level(0.4045f, 0.2939f, 0), raised(0.3273f, 0.2378f, 0.2939f), up = Vector3f::UnitZ();
    for (const Case& one : std::vector<Case>{{plane, "texrepeat='.5 .25'", {0.1f, 0.4f, 0}, up, 0.3f, 0.063f},
                                             {plane, "texuniform='true'", {-0.3f, -0.2f, 0}, up, 0.1f, 0.5f},
                                             {"type='plane' size='0 0 1'", "", {0.1f, 0.4f, 0}, up, 0.55f, 0.3f},
                                             {"type='plane' size='.5 0 1'", "", {0.1f, 0.4f, 0}, up, 0.1f, 0.3f},
                                             {box, "", {0.1f, 0.4f, 0.4f}, up, 0.6f, 0.25f},
                                             {box, "", {-0.5f, 0.4f, 0.3f}, {-1, 0, 0}, 0.75f, 0.125f},
                                             {box, "texuniform='true'", {0.1f, 0.8f, 0.3f}, {0, 1, 0}, 0.3f, 0.1f},
                                             {"size='.5'", "", raised, raised, 0.1f, 0.3f},
                                             {cylinder, "", 0.4f * up - level, -level, 0.6f, 0.25f},
                                             {cylinder, "", {0.1f, 0.3f, 0.8f}, up, 0.6f, 0.8f},
                                             {capsule, "texuniform='true'", level + 0.4f * up, level, 0.05f, 0.125f},
                                             {capsule, "", raised + 0.8f * up, raised, 0.1f, 0.6f}}) {
        const Oracle oracle(
            ScratchFile(fmt::format(
                            R"(<mujoco><visual><headlight ambient="1 1 1" specular="0 0 0"/></visual><asset>
            <texture name="t" type="2d" builtin="flat" width="256" height="256"/><material name="m" texture="t" {}/>
            </asset><worldbody><geom {} material="m"/></worldbody></mujoco>)",
                            one.material, one.geom))
                .path);
        for (int i = 0; i < 256 * 256; ++i)
            std::ranges::copy(std::array{i % 256, i / 256, 0}, &oracle.m->tex_data[3 * i]);
        const Vector4f found = colour(from_mujoco(*oracle.m), one.point + one.outward, one.point);
        EXPECT_LT((found - Vector4f(one.u, one.v, 0, 1)).norm(), 0.008) << one.geom << ": " << found.transpose();
    }
}

TEST_P(Lighting, SamplesFindTheCoverageOfAnEdge) {
    const Model model = stage("", R"(<geom type="box" size="1 1 1" pos="1 0 0"/>)");
    Camera camera = aimed({0, -3, 0}, {0, 0, 0}, 1, 1);
    camera.fx = camera.fy = 100;
    for (const float edge : {0.2f, 0.7f}) {
        camera.cx = edge;
        const Shot shot = shoot(model, {.cameras = {BodyCamera{camera}}, .look = {.samples = 64}});
        EXPECT_NEAR(shot.colour(0, 0).w(), 1 - edge, 0.03);
        EXPECT_EQ(shot.segments[0], edge < 0.5f ? 0 : -1);
    }
}

}  // namespace
}  // namespace trine::test
