// Dynamics without constraints, against MuJoCo.
#include <random>

#include "tests/physics/probe.h"
#include "tests/support/backends.h"

namespace trine::test {
namespace {

using namespace physics;

// Every kind of joint, actuator and sensor, several joints on one body, and three trees.
const std::string contraption = R"(
<mujoco>
  <option gravity="1 -2 -9"/>
  <default><geom type="box" size=".05 .08 .11" pos=".02 -.03 .04" euler="10 20 30" contype="0" conaffinity="0"/></default>
  <worldbody>
    <body name="trunk" pos="0 0 1">
      <joint name="root" type="free" stiffness="2" damping=".1"/><geom/>
      <site name="imu" pos=".1 .05 0" euler="40 0 10"/>
      <body pos=".2 0 0" euler="0 30 0">
        <joint name="shoulder" type="ball" pos="0 .05 0" stiffness="3" damping=".2" armature=".01"/><geom/>
        <body pos="0 .2 0">
          <joint name="reach" type="slide" axis="1 1 0" ref=".1" springref=".2" stiffness="40" damping="1"/>
          <joint name="elbow" axis="0 1 1" pos=".1 0 0" ref="20" armature=".02" actuatorfrcrange="-4 6"/><geom/>
          <body pos="0 0 .2"><geom/><site name="tip" pos="0 .1 0"/></body>
        </body>
      </body>
      <body pos="-.2 0 0"><joint name="tail" axis="1 0 0" damping=".5"/><joint name="wag" axis="0 0 1"/><geom/></body>
    </body>
    <body pos="1 0 0" euler="0 0 45"><geom/>
      <body pos="0 0 .5"><joint name="crank"/><joint type="slide" axis="0 1 0"/><joint name="wrist" type="ball" armature=".01"/><geom/></body>
    </body>
    <body mocap="true" pos="0 1 0"><body pos="0 0 .3"><joint name="hung" axis="1 0 0"/><geom/></body></body>
  </worldbody>
  <actuator>
    <position joint="elbow" kp="20" kv="1" ctrlrange="-.5 .5"/>
    <motor joint="elbow" gear="-3"/>
    <velocity joint="tail" kv="2" forcerange="-1 2"/>
    <general joint="reach" gear="2" gaintype="affine" gainprm="3 1 -.2" biastype="affine" biasprm="1 -4 -.5"/>
    <position joint="shoulder" gear=".5 1 -1" kp="2"/>
    <motor joint="root" gear="1 0 2 0 .3 0"/>
    <position joint="crank" kp="5" kv=".3"/>
  </actuator>
  <sensor>
    <jointpos joint="reach"/><jointvel joint="tail" cutoff=".5"/>
    <gyro site="imu"/><velocimeter site="tip"/><accelerometer site="tip"/><accelerometer site="imu"/>
  </sensor>
</mujoco>)";

std::vector<Keyframe> random_states(const Model& model, int count) {
    std::mt19937 random(1);
    std::uniform_real_distribution<float> unit(-1, 1);
    std::vector<Keyframe> states(count, model.initial);
    for (Keyframe& state : states) {
        for (float& q : state.qpos) q += unit(random);
        for (float& v : state.qvel) v = 3 * unit(random);
        for (float& u : state.ctrl) u = unit(random);
        for (float& x : state.mocap) x += unit(random);
    }
    return states;
}

double relative_error(const Eigen::MatrixXd& ours, const Eigen::MatrixXd& theirs) {
    return (ours - theirs).norm() / theirs.norm();
}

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

    void expect_same_trajectories(const Oracle& oracle) {
        constexpr int steps = 100;
        const Model model = oracle.imported();
        const std::vector<Keyframe> states = random_states(model, 4);
        Worlds worlds(model, *queue, {.count = int(states.size())});
        set_states(worlds, states);
        worlds.step(steps);
        const Eigen::VectorXd qpos = to_vector(worlds.read(Field::qpos));
        const Eigen::VectorXd qvel = to_vector(worlds.read(Field::qvel));

        const auto nq = oracle.m->nq, nv = oracle.m->nv;
        for (int i = 0; i < worlds.count(); ++i) {
            oracle.set(states[i]);
            for (int step = 0; step < steps; ++step) mj_step(oracle.m, oracle.d);
            EXPECT_LT(relative_error(qpos.segment(i * nq, nq), to_vector(oracle.d->qpos, nq)), 1e-4);
            EXPECT_LT(relative_error(qvel.segment(i * nv, nv), to_vector(oracle.d->qvel, nv)), 1e-4);
        }
    }
};

ON_EVERY_BACKEND(Dynamics);

TEST_P(Dynamics, EveryKindOfJointAndActuatorMatchesMuJoCo) { expect_same_terms(ScratchFile(contraption).path); }

TEST_P(Dynamics, RealRobotsMatchMuJoCo) {
    for (const char* robot :
         {"leap_hand/scene_cube.xml", "unitree_go2/scene_pd.xml", "unitree_g1/scene.xml", "humanoid/humanoid.xml"}) {
        REQUIRE_DATA(robot);
        SCOPED_TRACE(robot);
        expect_same_terms(data_file(robot));
    }
}

TEST_P(Dynamics, EulerFollowsMuJoCo) { expect_same_trajectories(Oracle(ScratchFile(contraption).path)); }

TEST_P(Dynamics, EulerWithExplicitDampingFollowsMuJoCo) {
    const Oracle oracle(ScratchFile(contraption).path);
    oracle.m->opt.disableflags |= mjDSBL_EULERDAMP;
    expect_same_trajectories(oracle);
}

TEST_P(Dynamics, ImplicitFastFollowsMuJoCo) {
    const Oracle oracle(ScratchFile(contraption).path);
    oracle.m->opt.integrator = mjINT_IMPLICITFAST;
    expect_same_trajectories(oracle);
}

TEST_P(Dynamics, SensorsMatchMuJoCo) {
    const Oracle oracle(ScratchFile(contraption).path);
    oracle.m->opt.disableflags |=
        mjDSBL_EULERDAMP;  // MuJoCo's accelerometer ignores implicit damping, and ours does not
    const Model model = oracle.imported();
    Worlds worlds(model, *queue);
    for (const Keyframe& state : random_states(model, 10)) {
        worlds.reset(state);
        worlds.sense();
        oracle.set(state);
        mj_forward(oracle.m, oracle.d);
        const std::vector<float> readings = worlds.read(Field::sensordata);
        for (int s = 0; s < oracle.m->nsensor; ++s) {
            const int at = oracle.m->sensor_adr[s], size = oracle.m->sensor_dim[s];
            EXPECT_LT(relative_error(to_vector(std::span(readings).subspan(at, size)),
                                     to_vector(oracle.d->sensordata + at, size)),
                      1e-4)
                << "sensor " << s;
        }
        EXPECT_EQ(worlds.read(Field::qpos), state.qpos);
    }
}

TEST_P(Dynamics, ATumblingBrickKeepsItsEnergy) {
    Trial trial(load_xml(R"(<mujoco><option gravity="0 0 0"/>
        <worldbody><body><freejoint/><geom type="box" size=".01 .02 .04"/></body></worldbody>
        <keyframe><key name="start" qvel="0 0 0 180 192 144"/></keyframe></mujoco>)"),
                *queue);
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
