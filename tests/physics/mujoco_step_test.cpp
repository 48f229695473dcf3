// The mode `mujoco`, one step at a time: on the same contacts, its change of velocity and its forces are MuJoCo's.
#include "tests/physics/one_step.h"
#include "tests/support/backends.h"

namespace trine::test {
namespace {

using namespace physics;

constexpr double step_tolerance = 1e-3;

class MujocoStep : public PhysicsTest {
protected:
    /// `options` are attributes of <option>, and `flags` of <flag>.
    void expect_same_steps(const std::string& options, const std::string& flags, const std::string& rest,
                           const WorldOptions& world_options = {}) {
        const std::string xml = fmt::format("<mujoco><option {}><flag {}/></option>{}</mujoco>", options, flags, rest);
        const Oracle oracle(ScratchFile(xml).path);
        const StepErrors errors = compare_steps(oracle, *queue, mujoco_trajectory(oracle, 100, 3, 1), world_options);
        EXPECT_LE(errors.percentile(100), step_tolerance) << xml;
        EXPECT_LE(errors.force, 10 * step_tolerance) << xml;
        EXPECT_EQ(errors.flagged, 0) << xml;
    }
};

ON_EVERY_BACKEND(MujocoStep);

TEST_P(MujocoStep, EveryModelOfTheOutsideDataStepsAsInMujoco) {
    REQUIRE_DATA("constraints");
    for (const std::filesystem::path& file : outside_models()) {
        const Oracle oracle(file);
        oracle.m->opt.iterations = 100;  // a file's own limit serves a warm start, and these states have none
        const StepErrors errors = compare_steps(oracle, *queue, sampled_states(oracle, device->info()));
        const std::string name = short_name(file);
        EXPECT_LE(measured(name, errors.percentile(100)), step_tolerance) << name;
        EXPECT_EQ(errors.flagged, 0) << name;
    }
}

/// A brick, a rod and a ball that land on a slope, sliding and spinning.
std::string tumblers(const std::string& geom, const std::string& more = "") {
    return fmt::format(R"(<default><geom friction=".6 .02 .01" {}/></default><worldbody>
        <geom name="floor" type="plane" size="0 0 1" euler="10 15 0" conaffinity="1"/>
        <body pos="0 0 .06" euler="5 10 20"><freejoint/><geom name="brick" type="box" size=".06 .04 .03" pos=".01 0 .005"/></body>
        <body pos="0 0 .14" euler="0 80 30"><freejoint/><geom name="rod" type="capsule" size=".02 .05"/></body>
        <body pos="0 .3 .12"><freejoint/><geom name="ball" size=".04"/></body></worldbody>{}
        <keyframe><key qvel=".5 .2 0 1 2 9  .4 0 0 0 3 5  0 -1 0 4 0 20"/></keyframe>)",
                       geom, more);
}

TEST_P(MujocoStep, BothConesHaveEveryCondimAndImpratio) {
    for (const char* cone : {"pyramidal", "elliptic"}) {
        for (const int condim : {1, 3, 4, 6}) {
            for (const int impratio : {1, 30}) {
                expect_same_steps(fmt::format(R"(cone="{}" impratio="{}")", cone, impratio), "",
                                  tumblers(fmt::format(R"(condim="{}")", condim)));
            }
        }
    }
}

TEST_P(MujocoStep, ContactsFollowSolrefSolimpMarginsAndFlags) {
    for (const char* geom : {R"(solref="-3000 -20")", R"(solref=".01 .3")", R"(solimp=".2 .99 .004 .3 3")",
                             R"(solimp=".5 .9 .01 .5 1")", R"(margin=".003" gap=".002")"}) {
        expect_same_steps("", "", tumblers(geom));
    }
    for (const char* flags : {"", R"(refsafe="disable")", R"(warmstart="disable")"})
        expect_same_steps("", flags, tumblers(R"(solref=".003 1")"));
    expect_same_steps(R"(o_margin=".004" o_solref=".03 .7" o_solimp=".6 .8 .01" o_friction=".3 .2 .01 .003 .002")",
                      R"(override="enable")", tumblers(R"(condim="6")"));
}

TEST_P(MujocoStep, APairHasUnequalFrictionAndItsOwnSolreffriction) {
    std::string pairs;
    for (const char* geom : {"brick", "rod", "ball"}) {
        pairs += fmt::format(
            R"(<pair geom1="floor" geom2="{}" condim="6" friction=".9 .2 .01 .02 .004" solreffriction=".08 1"/>)",
            geom);
    }
    for (const char* cone : {R"(cone="pyramidal")", R"(cone="elliptic")"})
        expect_same_steps(cone, "", tumblers("", "<contact>" + pairs + "</contact>"));
}

/// Two driven linkages, with every kind of limit and of friction loss. One joint's margins overlap.
std::string linkages(const std::string& equality) {
    return R"(<default><joint damping=".2" armature=".01"/><geom size=".04" contype="0"/></default><worldbody>
        <body name="upper"><joint name="a" axis="0 1 0" range="-20 20" margin=".05" frictionloss=".3" solreffriction=".1 1"/><geom pos=".3 0 0"/>
          <body name="lower" pos=".3 0 0"><joint name="b" type="ball" range="0 25"/><geom pos=".2 .1 0"/><site name="left" pos=".2 0 0" euler="0 0 20"/></body>
        </body>
        <body name="other" pos=".5 .3 0"><joint name="c" type="slide" range="-.01 .01" margin=".03" solimplimit=".1 .9 .05"/>
          <joint name="d" axis="1 0 0"/><geom pos="0 .1 0"/><site name="right" pos="0 -.27 .02" euler="0 0 15"/>
        </body></worldbody>
        <tendon><fixed name="t" range="-.05 .05" frictionloss=".5"><joint joint="a" coef=".2"/><joint joint="d" coef=".1"/></fixed>
          <spatial name="s" range="0 .08" solreflimit="-500 -10"><site site="left"/><site site="right"/></spatial></tendon>
        <actuator><motor joint="a" gear="5"/><motor joint="b" gear="1 1 2"/><damper joint="d" kv="2" ctrlrange="0 .5"/></actuator>
        <equality>)" +
           equality + "</equality>";
}

TEST_P(MujocoStep, EveryLimitFrictionLossAndEqualityActs) {
    for (const char* equality :
         {"", R"(<connect body1="lower" body2="other" anchor=".2 0 0" solref=".05 .5"/>)",
          R"(<connect site1="left" site2="right"/>)",
          R"(<weld body1="other" body2="lower" anchor=".1 0 0" torquescale=".3" solref=".2 1" solimp=".3 .6 .1"/>)",
          R"(<weld site1="left" site2="right"/>)", R"(<joint joint1="d" joint2="a" polycoef=".01 1 -.5 .2 .1"/>)",
          R"(<tendon tendon1="s" tendon2="t" polycoef="0 .5 .2 0 0"/>)", R"(<weld body1="lower" active="false"/>)"}) {
        expect_same_steps("", "", linkages(equality));
    }
}

TEST_P(MujocoStep, EveryIntegratorHasConstraints) {
    for (const char* integrator : {"Euler", "RK4", "implicit", "implicitfast"}) {
        const std::string option = fmt::format(R"(integrator="{}")", integrator);
        expect_same_steps(option, "", linkages(R"(<connect site1="left" site2="right"/>)"));
        expect_same_steps(option, "", tumblers(R"(conaffinity="0")"));
    }
}

TEST_P(MujocoStep, NoslipActsOnBothConesAndOnFrictionLoss) {
    for (const char* cone : {"pyramidal", "elliptic"}) {
        for (const int condim : {3, 6}) {
            expect_same_steps(
                fmt::format(R"(cone="{}" noslip_iterations="300" noslip_tolerance="0")", cone), "",
                fmt::format(R"(<worldbody><geom type="plane" size="0 0 1" euler="10 15 0"/><body pos="0 0 .04">
                <freejoint/><geom size=".04" condim="{}" friction=".6 .02 .01" priority="1"/></body></worldbody>
                <keyframe><key qvel="0 -.3 0 4 0 10"/></keyframe>)",
                            condim));
        }
    }
    expect_same_steps(R"(noslip_iterations="3" noslip_tolerance="0")", "", linkages(""));
}

/// A free body with two tails of beads that lie on the floor, and that has this many dofs.
std::string two_tails(int dofs) {
    std::array<std::string, 2> tails;
    for (int k = dofs - 1; k >= 6; --k) {
        const char* axis = k % 4 < 2 ? "0 1 0" : "0 0 1";
        tails[k % 2] = fmt::format(
            R"(<body pos="{} 0 0"><joint axis="{}" damping=".1" armature=".01"/><geom size=".04" pos="{} 0 0"/>{}</body>)",
            k % 2 == 0 ? 0.1 : -0.1, axis, k % 2 == 0 ? 0.05 : -0.05, tails[k % 2]);
    }
    return R"(<worldbody><geom type="plane" size="0 0 1" euler="5 0 0"/><body pos="0 0 .045"><freejoint/><geom size=".04"/>)" +
           tails[0] + tails[1] + "</body></worldbody>";
}

// A warp solves as many dofs as it has lanes in registers, and the rest by blocks.
TEST_P(MujocoStep, TreesOfAboutAWarpsDofsStepAlike) {
    const int lanes = device->info().software ? device->info().warp : 32;
    for (const int more : {-1, 0, 1, 4, 9}) expect_same_steps("", "", two_tails(std::max(lanes + more, 6)));
}

// Two nearly parallel hinges with a light link between them make the inertia nearly singular.
TEST_P(MujocoStep, ANearlySingularInertiaStopsTheSolverNoSooner) {
    expect_same_steps("", "",
                      R"(<default><joint range="-5 5" frictionloss=".01"/><geom size=".04"/></default><worldbody>
        <body><joint name="a" axis="0 1 0"/><geom mass=".01"/>
          <body><joint axis=".02 1 0"/><geom pos=".1 0 0" mass="1"/></body></body></worldbody>
        <actuator><motor joint="a" gear=".02"/></actuator>)");
}

// A finger that slides fast has a normal force that is a small difference of large residuals.
TEST_P(MujocoStep, RoundingDoesNotKeepTheSolverIterating) {
    REQUIRE_DATA("leap_hand");
    const Oracle oracle(data_file("leap_hand/scene_cube.xml"));
    const auto velocities_with = [&](int iterations) {
        oracle.m->opt.iterations = iterations;
        const Model model = oracle.imported();
        Worlds worlds(model, *queue, {.count = device->info().software ? 2 : 16});
        worlds.reset(model.keyframe("home"));
        worlds.set_control_schedule({.starts = {0}, .values = model.keyframe("home").ctrl, .noise = 0.3f});
        worlds.step(300);
        return worlds.read(Field::qvel);
    };
    EXPECT_EQ(velocities_with(50), velocities_with(100));
}

// Each ball touches its neighbours, so all are one island, whose envelope is too large to factor.
TEST_P(MujocoStep, AnIslandTooLargeToFactorGetsTheSameAnswer) {
    std::string balls;
    for (int i = 0; i < 64; ++i) {
        const int cell = 27 * i % 64;  // so that neighbours are far apart in the model's order
        const int layer = cell / 16;
        balls += fmt::format(R"(<body pos="{} {} {}"><freejoint/><geom size=".0505" density="{}"/></body>)",
                             0.1 * (cell % 4), 0.1 * (cell / 4 % 4), 0.05 + 0.1 * layer, 100 + 300 * (i % 7));
    }
    const Oracle oracle(
        ScratchFile(R"(<mujoco><worldbody><geom type="plane" size="0 0 1"/>)" + balls + "</worldbody></mujoco>").path);
    const std::vector<Keyframe> states = mujoco_trajectory(oracle, 4, 3, 0);
    const StepErrors errors = compare_steps(oracle, *queue, states);
    EXPECT_LE(errors.percentile(100), step_tolerance);
    EXPECT_EQ(errors.flagged, 0);

    // MuJoCo's exact directions might have sufficed, so stopping short with inexact ones is reported.
    oracle.m->opt.iterations = 1;
    Worlds worlds(oracle.imported(), *queue);
    worlds.step(2);
    EXPECT_EQ(worlds.status()[0].unconverged_at, 1);
}

// Its centre of mass is on its axle, so its translational inverse weight is zero, and its contact as stiff as can be.
TEST_P(MujocoStep, ABarOnAFixedAxleStrikesTheFloor) {
    const Oracle oracle(ScratchFile(R"(<mujoco><worldbody><geom type="plane" size="0 0 1"/>
        <body pos="0 0 .3"><joint axis="0 1 0"/><geom type="box" size=".35 .05 .05"/></body></worldbody>
        <keyframe><key qvel="3"/></keyframe></mujoco>)")
                            .path);
    for (const int cone : {mjCONE_PYRAMIDAL, mjCONE_ELLIPTIC}) {
        oracle.m->opt.cone = cone;
        const StepErrors errors = compare_steps(oracle, *queue, mujoco_trajectory(oracle, 100, 3, 0));
        EXPECT_LE(errors.percentile(100), step_tolerance);
        EXPECT_EQ(errors.flagged, 0);
    }
}

// Its contact has a friction row that no dof moves.
TEST_P(MujocoStep, NoslipHoldsAPlanarBall) {
    expect_same_steps(R"(cone="elliptic" noslip_iterations="20" noslip_tolerance="0")", "",
                      R"(<worldbody><geom type="plane" size="0 0 1" euler="0 10 0"/><body pos="0 0 .04">
        <joint type="slide" axis="1 0 0"/><joint type="slide"/><joint axis="0 1 0"/><geom size=".04"/></body></worldbody>
        <keyframe><key qvel="1 0 0"/></keyframe>)");
}

// Eight coordinates fit in any GPU's warp, and so get dense matrices.
TEST_P(MujocoStep, ASmallWorldHasEveryKindOfRow) {
    for (const char* cone : {R"(cone="pyramidal")", R"(cone="elliptic")", R"(cone="elliptic" impratio="100")"}) {
        for (const int condim : {1, 3, 4, 6}) {
            expect_same_steps(cone, "",
                              fmt::format(R"(<default><geom friction=".6 .02 .01" condim="{}"/></default>
                <worldbody><geom type="plane" size="0 0 1" euler="10 15 0"/>
                  <body pos="0 0 .06" euler="5 10 20"><freejoint/><geom type="box" size=".06 .04 .03"/>
                    <body pos=".08 0 0"><joint name="tail" axis="0 1 0" range="-30 10" frictionloss=".01"/>
                      <geom type="capsule" size=".015" fromto="0 0 0 .1 0 0"/></body></body></worldbody>
                <tendon><fixed range="-.1 1" frictionloss=".01"><joint joint="tail" coef=".5"/></fixed></tendon>
                <actuator><motor joint="tail" gear=".3"/></actuator>
                <keyframe><key qvel=".5 .2 0 1 2 9 0"/></keyframe>)",
                                          condim));
        }
    }
}

TEST_P(MujocoStep, AWildWarmStartChangesNoAnswer) {
    const Model model = load_xml(R"(<mujoco><worldbody><geom type="plane" size="0 0 1"/>
        <body pos="0 0 .049" euler="1 0 0"><freejoint/><geom type="box" size=".05 .05 .05"/></body></worldbody></mujoco>)");
    const std::array starts{0.0f, 3.0f, -1e4f, 1e9f, 1e30f, NAN};
    Worlds worlds(model, *queue, {.count = int(starts.size())});
    std::vector<float> warm_starts;
    for (const float start : starts) warm_starts.insert(warm_starts.end(), 6, start);
    worlds.set_state(warm_starts, state_warmstart, {}, Location::host);
    worlds.step();
    const Eigen::MatrixXd qvel = to_vector(worlds.read(Field::qvel)).reshaped(6, starts.size());
    for (int w = 1; w < worlds.count(); ++w)
        EXPECT_LE((qvel.col(w) - qvel.col(0)).norm(), step_tolerance * qvel.col(0).norm()) << starts.at(w);
    EXPECT_GT(qvel(2, 0), 0);
}

TEST_P(MujocoStep, AWorldOnAWideTeamStepsAlike) {
    expect_same_steps(R"(cone="elliptic" integrator="implicitfast")", "", tumblers(R"(condim="6")"), {.spread = true});
}

TEST_P(MujocoStep, ANanForceEndsTheSolveAndOnlyItsOwnWorld) {
    const Model model = load_xml(R"(<mujoco><worldbody><geom type="plane" size="0 0 1"/>
        <body pos="0 0 .049"><freejoint/><geom type="box" size=".05 .05 .05"/></body></worldbody></mujoco>)");
    Worlds worlds(model, *queue, {.count = 2});
    std::vector<float> forces(12);
    forces[2] = NAN;
    worlds.write(Field::qfrc_applied, forces);
    worlds.step(2);
    EXPECT_EQ(worlds.status()[0].diverged_at, 1);
    EXPECT_EQ(worlds.status()[1].diverged_at, 0);
}

TEST_P(MujocoStep, IterationsLimitTheSolverAndRaiseNoFlag) {
    const Oracle oracle(ScratchFile("<mujoco>" + tumblers("") + "</mujoco>").path);
    const std::vector<Keyframe> states = mujoco_trajectory(oracle, 100, 3, 0);
    double error = INFINITY;
    for (const int iterations : {1, 2, 100}) {
        oracle.m->opt.iterations = iterations;
        const StepErrors errors = compare_steps(oracle, *queue, states);
        EXPECT_LT(errors.percentile(100), error) << iterations;
        error = errors.percentile(100);
        EXPECT_EQ(errors.flagged, 0);
    }
}

}  // namespace
}  // namespace trine::test
