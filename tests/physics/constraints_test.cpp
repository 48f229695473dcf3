// Equalities, tendon constraints, explicit pairs and adhesion, against MuJoCo. `anchored` differs from it
// on the way, so these compare where things come to rest.
#include "tests/support/backends.h"
#include "tests/support/scene.h"

namespace trine::test {
namespace {

using namespace physics;

std::string scene(const std::string& bodies, const std::string& more) {
    return R"(<mujoco><option cone="elliptic" integrator="implicitfast"/>
        <default><joint damping="2" armature=".01"/><geom size=".05" mass="1"/></default><worldbody>)" +
           bodies + "</worldbody>" + more + "</mujoco>";
}

const std::string two_arms = R"(
    <body name="upper"><joint name="a" axis="0 1 0" ref="10"/><geom pos=".3 0 0"/>
      <body name="lower" pos=".3 0 0"><joint name="b" type="ball"/><geom pos=".2 .1 0"/><site name="left" pos=".2 0 0" euler="0 0 20"/></body>
    </body>
    <body name="other" pos=".5 .3 0"><joint name="c" type="slide" damping="20" stiffness="200"/><joint name="d" axis="1 0 0"/>
      <geom pos="0 .1 0"/><site name="right" pos="0 -.3 0" euler="0 0 15"/>
    </body>)";

class Constraints : public PhysicsTest {
protected:
    void expect_same_rest(const std::string& xml, double tolerance, int disabled = 0) {
        constexpr int steps = 2500;
        const Oracle oracle(ScratchFile(xml).path);
        oracle.m->opt.disableflags = disabled;
        const Model model = oracle.imported();
        const Keyframe& start = model.keyframes.empty() ? model.initial : model.keyframes[0];
        oracle.set(start);
        for (int step = 0; step < steps; ++step) mj_step(oracle.m, oracle.d);
        for (const WorldOptions& options : {WorldOptions{}, anchored()}) {
            Trial trial(model, *queue, options);
            trial.worlds.reset(start);
            trial.worlds.step(steps);
            EXPECT_LT((trial.qpos() - to_vector(oracle.d->qpos, oracle.m->nq)).norm(), tolerance) << xml;
        }
    }
};

ON_EVERY_BACKEND(Constraints);

TEST_P(Constraints, EveryEqualityHoldsAsInMuJoCo) {
    const std::string tendons =
        R"(<tendon><fixed name="t"><joint joint="a" coef=".2"/><joint joint="d" coef=".1"/></fixed>
        <spatial name="s"><site site="left"/><site site="right"/></spatial><fixed name="u"><joint joint="c" coef="1"/></fixed></tendon>)";
    for (const char* equality :
         {R"(<connect body1="lower" anchor=".2 .1 0"/>)", R"(<connect body1="lower" body2="other" anchor=".2 0 0"/>)",
          R"(<connect site1="left" site2="right"/>)", R"(<weld body1="lower" torquescale=".3"/>)",
          R"(<weld body1="other" body2="lower" anchor=".1 0 0"/>)", R"(<weld site1="left" site2="right"/>)",
          R"(<joint joint1="a" polycoef=".1 0 0 0 0"/>)",
          R"(<joint joint1="c" joint2="a" polycoef=".01 .1 -.05 .02 .01"/>)",
          R"(<tendon tendon1="u" tendon2="t" polycoef="0 .5 .2 0 0"/>)",
          R"(<tendon tendon1="s" polycoef=".1 0 0 0 0"/>)", R"(<weld body1="lower" active="false"/>)"}) {
        expect_same_rest(scene(two_arms, tendons + "<equality>" + equality + "</equality>"), 2e-3);
    }
}

TEST_P(Constraints, FlagsSwitchEachKindOff) {
    const std::string slider = R"(type="slide" damping="20" stiffness="100")";
    const std::string xml = scene(
        fmt::format(R"(<geom type="box" size=".1 .1 .1" pos="0 0 -.16"/>
        <body><joint {0}/><geom/></body>
        <body pos="1 0 0"><joint {0} range="-.02 1"/><geom/></body>
        <body pos="2 0 0"><joint name="held" {0}/><geom/></body>
        <body pos="3 0 0"><joint {0} frictionloss="4" solimpfriction=".9999 .9999 .001"/><geom/></body>
        <body pos="4 0 0"><joint name="rubbed" {0}/><geom/></body>
        <body pos="5 0 0"><joint {0}/><geom/><body pos="0 0 .11"><joint {0}/><geom/></body></body>)",
                    slider),
        R"(<tendon><fixed frictionloss="2" solimpfriction=".9999 .9999 .001"><joint joint="rubbed" coef="2"/></fixed></tendon>
        <equality><joint joint1="held"/></equality>)");
    for (const int flag : std::vector<int>{0, mjDSBL_CONTACT, mjDSBL_LIMIT, mjDSBL_EQUALITY, mjDSBL_FRICTIONLOSS,
                                           mjDSBL_CONSTRAINT, mjDSBL_FILTERPARENT}) {
        expect_same_rest(xml, 2e-4, flag);
    }
}

TEST_P(Constraints, AnExplicitPairOverridesItsGeoms) {
    const std::string bodies = R"(<geom name="floor" type="plane" size="0 0 1" friction="0"/>
        <body pos="0 0 .1"><freejoint/><geom name="ghost" contype="0" conaffinity="0"/></body>
        <body pos="1 0 .1"><freejoint/><geom name="ball"/></body>)";
    expect_same_rest(scene(bodies, R"(<contact><pair geom1="ghost" geom2="floor" margin=".02"/>
        <pair geom1="floor" geom2="ball" solref=".05 1" solimp=".5 .6 .01"/></contact>)"),
                     2e-5);

    Trial trial(load_xml(scene(R"(<geom name="floor" type="plane" size="0 0 1"/>
        <body pos="0 0 .05"><freejoint/><geom name="cube" type="box" size=".05 .05 .05"/></body>)",
                               R"(<contact><pair geom1="floor" geom2="cube" friction=".2 .2"/></contact>)")),
                *queue);
    trial.worlds.write(Field::qvel, std::vector<float>{1, 0, 0, 0, 0, 0});
    trial.run(1);
    EXPECT_NEAR(trial.qpos()[0], 1 / (2 * 0.2 * 9.81), 0.005);
}

TEST_P(Constraints, AdhesionLiftsAcrossAGapAndLetsGo) {
    const std::string xml = scene(
        R"(
        <body name="magnet" pos="0 0 1"><joint type="slide" stiffness="1000" damping="50"/><geom type="box" size=".1 .1 .05" gap=".01"/></body>
        <body pos="0 0 .895"><joint type="slide" damping="20" stiffness="20"/><geom/></body>)",
        R"(<actuator><adhesion body="magnet" gain="30" ctrlrange="0 1"/></actuator><keyframe><key ctrl="CTRL"/></keyframe>)");
    for (const char* control : {"1", ".1"})
        expect_same_rest(std::string(xml).replace(xml.find("CTRL"), 4, control), 1e-4);
}

}  // namespace
}  // namespace trine::test
