// Dynamics without constraints, against MuJoCo.
#include "tests/physics/probe.h"
#include "tests/physics/smooth_models.h"
#include "tests/support/backends.h"

namespace trine::test {
namespace {

using namespace physics;

void expect_same_poses(const SmoothDynamics& ours, const Oracle& oracle) {
    for (std::ptrdiff_t b = 0; b < oracle.m->nbody; ++b) {
        const Eigen::Vector4d quaternion = to_vector(oracle.d->xquat + 4 * b, 4);
        const double side = std::copysign(1, quaternion.dot(ours.quaternions.col(b)));
        EXPECT_LT((ours.positions.col(b) - to_vector(oracle.d->xpos + 3 * b, 3)).norm(), 1e-5) << "body " << b;
        EXPECT_LT((ours.quaternions.col(b) - side * quaternion).norm(), 1e-5) << "body " << b;
    }
}

/// Each entry is judged against its own dofs' diagonal, so that a heavy trunk cannot hide a wrong finger.
void expect_same_inertia(const SmoothDynamics& ours, const Oracle& oracle) {
    Eigen::MatrixXd inertia(oracle.m->nv, oracle.m->nv);
    mj_fullM(oracle.m, oracle.d, inertia.data());
    const Eigen::VectorXd scale = inertia.diagonal().cwiseSqrt().cwiseInverse();
    EXPECT_LT((scale.asDiagonal() * (ours.inertia - inertia) * scale.asDiagonal()).cwiseAbs().maxCoeff(), 1e-4);
}

class Dynamics : public PhysicsTest {
protected:
    /// The kernel keeps only the sum of the forces, so each is found by switching it on.
    void expect_same_terms(const std::filesystem::path& file) {
        const Oracle oracle(file);
        mjOption& option = oracle.m->opt;
        option.integrator = mjINT_EULER;
        const std::vector<Keyframe> states = random_states(oracle.imported(), 20);
        const auto without = [&](int flags) {
            option.disableflags = mjDSBL_EULERDAMP | mjDSBL_CONSTRAINT | flags;
            return probe_dynamics(oracle.imported(), *queue, states);
        };
        const auto bare = without(mjDSBL_ACTUATION | mjDSBL_SPRING | mjDSBL_DAMPER);
        const auto driven = without(mjDSBL_SPRING | mjDSBL_DAMPER);
        const auto whole = without(0);

        for (std::size_t i = 0; i < states.size(); ++i) {
            oracle.set(states[i]);
            mj_forward(oracle.m, oracle.d);
            const auto theirs = [&](const mjtNum* force) { return to_vector(force, oracle.m->nv); };
            expect_same_poses(whole[i], oracle);
            expect_same_inertia(whole[i], oracle);
            EXPECT_LT(relative_error(-bare[i].force, theirs(oracle.d->qfrc_bias)), 1e-4);
            EXPECT_LT(relative_error(driven[i].force - bare[i].force, theirs(oracle.d->qfrc_actuator)), 1e-4);
            EXPECT_LT(relative_error(whole[i].force, theirs(oracle.d->qfrc_smooth)), 1e-4);
        }
    }

    /// From random states, and under random applied forces.
    void expect_same_trajectories(const Oracle& oracle, std::optional<bool> spread = {}) {
        constexpr double tolerance = 1e-3;
        const int steps = spread ? 10 : 100, count = spread ? 1 : 4;  // lavapipe is slow to launch each phase
        const auto nq = oracle.m->nq, nv = oracle.m->nv, wrenches = 6 * oracle.m->nbody;
        const Model model = oracle.imported();
        const std::vector<Keyframe> states = random_states(model, count, 0.5);
        const Eigen::ArrayXf pushes = Eigen::ArrayXf::LinSpaced(count * (nv + wrenches), 0, 1000).sin();
        const std::span<const float> on_dofs(pushes.data(), count * nv),
            on_bodies(pushes.data() + count * nv, count * wrenches);

        Worlds worlds(model, *queue, {.count = count, .spread = spread, .teams_per_world = 2});
        set_states(worlds, states);
        worlds.write(Field::qfrc_applied, on_dofs);
        worlds.write(Field::xfrc_applied, on_bodies);
        worlds.step(steps);
        const Eigen::VectorXd qpos = to_vector(worlds.read(Field::qpos)), qvel = to_vector(worlds.read(Field::qvel));

        for (int i = 0; i < count; ++i) {
            oracle.set(states[i]);
            std::ranges::copy(on_dofs.subspan(i * nv, nv), oracle.d->qfrc_applied);
            std::ranges::copy(on_bodies.subspan(i * wrenches, wrenches), oracle.d->xfrc_applied);
            for (int step = 0; step < steps; ++step) mj_step(oracle.m, oracle.d);
            EXPECT_LT(relative_error(qpos.segment(i * nq, nq), to_vector(oracle.d->qpos, nq)), tolerance);
            EXPECT_LT(relative_error(qvel.segment(i * nv, nv), to_vector(oracle.d->qvel, nv)), tolerance);
        }
    }
};

ON_EVERY_BACKEND(Dynamics);

TEST_P(Dynamics, EveryKindOfJointAndActuatorMatchesMuJoCo) {
    for (const char* name : {"joints", "tendons", "transmissions", "activations"}) {
        SCOPED_TRACE(name);
        expect_same_terms(ScratchFile(unconstrained_models().at(name)).path);
    }
}

TEST_P(Dynamics, RealRobotsMatchMuJoCo) {
    for (const char* robot : {"leap_hand/scene_cube.xml", "unitree_go2/scene_pd.xml", "unitree_g1/scene.xml",
                              "humanoid/humanoid.xml", "franka_emika_panda/scene_cube.xml"}) {
        REQUIRE_DATA(robot);
        SCOPED_TRACE(robot);
        expect_same_terms(data_file(robot));
    }
}

TEST_P(Dynamics, TrajectoriesFollowMuJoCoUnderEachIntegrator) {
    for (const auto& [name, xml] : unconstrained_models()) {
        const Oracle oracle(ScratchFile(xml).path);
        for (const int integrator : {mjINT_EULER, mjINT_IMPLICITFAST, mjINT_IMPLICIT, mjINT_RK4}) {
            SCOPED_TRACE(fmt::format("{}, integrator {}", name, integrator));
            oracle.m->opt.integrator = integrator;
            expect_same_trajectories(oracle);
        }
    }
}

TEST_P(Dynamics, DisableFlagsActAsInMuJoCo) {
    const std::vector<int> flags{
        mjDSBL_EULERDAMP, mjDSBL_GRAVITY,  mjDSBL_SPRING, mjDSBL_DAMPER, mjDSBL_SPRING | mjDSBL_DAMPER,
        mjDSBL_CLAMPCTRL, mjDSBL_ACTUATION};
    for (const char* name : {"joints", "tendons", "activations", "fluid_and_gravcomp"}) {
        const Oracle oracle(ScratchFile(unconstrained_models().at(name)).path);
        oracle.m->opt.disableactuator = 1 << 2;
        for (const int flag : flags) {
            SCOPED_TRACE(fmt::format("{}, flag {}", name, flag));
            oracle.m->opt.disableflags = flag;
            expect_same_trajectories(oracle);
        }
    }
}

TEST_P(Dynamics, SpreadWorldsFollowMuJoCo) {
    for (const char* name : {"tendons", "activations"}) {
        const Oracle oracle(ScratchFile(unconstrained_models().at(name)).path);
        for (const int integrator : {mjINT_IMPLICIT, mjINT_RK4}) {
            oracle.m->opt.integrator = integrator;
            expect_same_trajectories(oracle, true);
        }
    }
}

TEST_P(Dynamics, ASnakeOfOverAHundredDofsFollowsMuJoCo) {
    std::string links;
    for (int i = 0; i < 40; ++i) {
        links =
            R"(<body pos=".1 0 0"><joint type="ball" armature=".01" damping=".01"/><geom size=".03" pos=".05 0 0"/>)" +
            links + "</body>";
    }
    const Oracle oracle(ScratchFile("<mujoco><worldbody>" + links + "</worldbody></mujoco>").path);
    oracle.m->opt.disableflags = mjDSBL_CONTACT;
    oracle.m->opt.timestep = 0.0005;
    expect_same_trajectories(oracle);
}

TEST_P(Dynamics, ATumblingBrickFollowsMuJoCoUnderImplicitFast) {
    const Oracle oracle(ScratchFile(R"(<mujoco><option integrator="implicitfast"/>
        <worldbody><body><freejoint/><geom type="box" size=".1 .05 .02" euler="10 20 30"/></body></worldbody>
        <keyframe><key name="start" qvel="0 0 0 10 20 30"/></keyframe></mujoco>)")
                            .path);
    Trial trial(oracle.imported(), *queue);
    trial.start_from("start");
    oracle.set(trial.model.keyframe("start"));
    trial.run(0.2, [&] { mj_step(oracle.m, oracle.d); });
    EXPECT_LT(relative_error(trial.qvel(), to_vector(oracle.d->qvel, 6)), 1e-4);
}

// Float32 rounds the spin to 1e-4 rad/s. Strong gravity lifts the precession well clear of that.
TEST_P(Dynamics, AFastGyroscopeFollowsMuJoCoUnderImplicit) {
    const Oracle oracle(ScratchFile(R"(<mujoco><option integrator="implicit" gravity="0 0 -100"/><worldbody>
          <body><joint type="ball"/><geom size=".02" pos=".1 0 0"/>
            <body pos=".2 0 0"><joint axis="1 0 0"/><geom type="cylinder" size=".1 .01" zaxis="1 0 0"/></body>
          </body>
          <body pos="0 1 0"><freejoint/><geom type="box" size=".1 .05 .02" pos=".03 0 0" euler="10 20 30"/></body>
        </worldbody><keyframe><key name="start" qvel="0 1 2 1500  0 0 0 30 60 90"/></keyframe></mujoco>)")
                            .path);
    Trial trial(oracle.imported(), *queue);
    trial.start_from("start");
    oracle.set(trial.model.keyframe("start"));
    trial.run(0.2, [&] { mj_step(oracle.m, oracle.d); });
    const Eigen::VectorXd theirs = to_vector(oracle.d->qvel, 10);
    EXPECT_LT(relative_error(trial.qvel().head(3), theirs.head(3)), 1e-3);
    EXPECT_LT(relative_error(trial.qvel().tail(6), theirs.tail(6)), 1e-3);
}

TEST_P(Dynamics, UnderAnchoredATumblingBrickKeepsItsEnergy) {
    Trial trial(load_xml(R"(<mujoco><option gravity="0 0 0"/>
        <worldbody><body><freejoint/><geom type="box" size=".01 .02 .04"/></body></worldbody>
        <keyframe><key name="start" qvel="0 0 0 180 192 144"/></keyframe></mujoco>)"),
                *queue, anchored());
    trial.start_from("start");
    const Eigen::Vector3d moments(4 + 16, 1 + 16, 1 + 4);
    const auto energy = [&] { return moments.dot(trial.qvel().tail<3>().cwiseAbs2()); };
    const double start = energy();
    for (int second = 0; second < 10; ++second) {
        trial.run(1);
        EXPECT_NEAR(energy() / start, 1, 0.05);
    }
}

}  // namespace
}  // namespace trine::test
