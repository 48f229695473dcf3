// Real robots, unedited, against the limits in docs/contact.md.
#include <random>

#include "tests/support/backends.h"
#include "tests/support/scene.h"

namespace trine::test {
namespace {

using namespace physics;

constexpr double mm = 1e-3;

class Robots : public PhysicsTest {};
ON_EVERY_BACKEND(Robots);

/// Where each of the named geoms is at `qpos`.
Eigen::Matrix3Xd geom_positions(const Oracle& oracle, const Eigen::VectorXd& qpos,
                                const std::vector<const char*>& geoms) {
    std::ranges::copy(qpos, oracle.d->qpos);
    mj_kinematics(oracle.m, oracle.d);
    Eigen::Matrix3Xd positions(3, geoms.size());
    for (int i = 0; i < positions.cols(); ++i) {
        positions.col(i) =
            to_vector(oracle.d->geom_xpos + std::ptrdiff_t{3} * mj_name2id(oracle.m, mjOBJ_GEOM, geoms[i]), 3);
    }
    return positions;
}

TEST_P(Robots, LeapHoldsItsCubeStill) {
    REQUIRE_DATA("leap_hand/scene_cube.xml");
    Trial trial(load_file(data_file("leap_hand/scene_cube.xml")), *queue);
    trial.start_from("home");
    const Eigen::VectorXd start = trial.qpos();
    trial.run(2);
    EXPECT_TRUE(trial.unflagged());
    EXPECT_LE((trial.qpos() - start).segment<3>(16).norm(), 1 * mm);
}

TEST_P(Robots, Go2StandsWithoutSlipping) {
    REQUIRE_DATA("unitree_go2/scene_pd.xml");
    const Oracle oracle(data_file("unitree_go2/scene_pd.xml"));
    Trial trial(load_file(data_file("unitree_go2/scene_pd.xml")), *queue);
    const auto feet = [&] { return geom_positions(oracle, trial.qpos(), {"FL", "FR", "RL", "RR"}); };
    trial.start_from("home");
    trial.run(1.5);
    const Eigen::Matrix3Xd before = feet();
    trial.run(1);
    EXPECT_TRUE(trial.unflagged());
    EXPECT_NEAR(trial.qpos()[2], 251 * mm, 3 * mm);
    EXPECT_LE((feet() - before).colwise().norm().maxCoeff(), 0.2 * mm);
}

TEST_P(Robots, G1StandsAndFeelsGravity) {
    REQUIRE_DATA("unitree_g1/scene.xml");
    Trial trial(load_file(data_file("unitree_g1/scene.xml")), *queue);
    trial.start_from("stand");
    trial.run(1.5);
    const Eigen::VectorXd before = trial.qpos();
    trial.run(1);
    EXPECT_TRUE(trial.unflagged());
    EXPECT_NEAR(trial.qpos()[2], 791 * mm, 1 * mm);
    EXPECT_LE((trial.qpos() - before).head<3>().norm(), 0.5 * mm);
    EXPECT_NEAR(to_vector(trial.worlds.read(Field::sensordata)).segment<3>(3).norm(), 9.81, 0.01);
}

TEST_P(Robots, TheHumanoidStaysFiniteUnderNoise) {
    REQUIRE_DATA("humanoid/humanoid.xml");
    Trial trial(load_file(data_file("humanoid/humanoid.xml")), *queue, {.count = 8});
    trial.worlds.follow({.starts = {0}, .values = trial.model.initial.ctrl, .noise = 1});
    trial.run(10);
    EXPECT_TRUE(trial.unflagged());
    EXPECT_LT(trial.qvel().cwiseAbs().maxCoeff(), 200);
    const Eigen::VectorXd heights = trial.qpos().reshaped(trial.model.qpos.size(), 8).row(2);
    EXPECT_GT(heights.minCoeff(), 0);
    EXPECT_LT(heights.maxCoeff(), 1.5);
}

double kinetic_energy(const Oracle& oracle) {
    mj_kinematics(oracle.m, oracle.d);
    mj_comPos(oracle.m, oracle.d);
    mj_makeM(oracle.m, oracle.d);
    mj_energyVel(oracle.m, oracle.d);
    return oracle.d->energy[1];
}

/// Both engines get the same controls, drawn from each one's whole range every 0.1 s.
double energy_against_mujoco(const std::filesystem::path& file, Queue& queue) {
    constexpr int worlds = 8, periods = 50, samples = 5;
    const Oracle oracle(file), meter(file);
    Trial trial(oracle.imported(), queue, {.count = worlds});
    const auto nq = oracle.m->nq, nv = oracle.m->nv, nu = oracle.m->nu;
    const Keyframe& start = trial.model.keyframes.empty() ? trial.model.initial : trial.model.keyframes[0];
    const auto energy_at = [&](const Eigen::VectorXd& qpos, const Eigen::VectorXd& qvel) {
        std::ranges::copy(qpos, meter.d->qpos);
        std::ranges::copy(qvel, meter.d->qvel);
        return kinetic_energy(meter);
    };

    std::mt19937 random(4);
    std::vector<std::vector<float>> controls(periods);
    for (std::vector<float>& period : controls) {
        for (std::ptrdiff_t i = 0; i < worlds * nu; ++i) {
            const mjtNum* range = oracle.m->actuator_ctrlrange + 2 * (i % nu);
            period.push_back(float(std::uniform_real_distribution(range[0], range[1])(random)));
        }
    }

    const int steps = int(std::lround(0.1 / samples / trial.model.timestep));
    double ours = 0, theirs = 0;
    trial.worlds.reset(start);
    for (const std::vector<float>& period : controls) {
        trial.worlds.write(Field::ctrl, period);
        for (int sample = 0; sample < samples; ++sample) {
            trial.worlds.step(steps);
            const Eigen::VectorXd qpos = trial.qpos(), qvel = trial.qvel();
            for (int w = 0; w < worlds; ++w) ours += energy_at(qpos.segment(w * nq, nq), qvel.segment(w * nv, nv));
        }
    }
    EXPECT_TRUE(trial.unflagged());
    for (int w = 0; w < worlds; ++w) {
        oracle.set(start);
        for (const std::vector<float>& period : controls) {
            std::copy_n(period.begin() + w * nu, nu, oracle.d->ctrl);
            for (int sample = 0; sample < samples; ++sample) {
                for (int step = 0; step < steps; ++step) mj_step(oracle.m, oracle.d);
                theirs += energy_at(to_vector(oracle.d->qpos, nq), to_vector(oracle.d->qvel, nv));
            }
        }
    }
    return ours / theirs;
}

TEST_P(Robots, ThrashingRobotsAreAsLivelyAsInMuJoCo) {
    for (const char* robot :
         {"leap_hand/scene_cube.xml", "unitree_go2/scene_pd.xml", "unitree_g1/scene.xml", "humanoid/humanoid.xml"}) {
        REQUIRE_DATA(robot);
        EXPECT_NEAR(measured(robot, energy_against_mujoco(data_file(robot), *queue)), 1, 0.3) << robot;
    }
}

TEST_P(Robots, AHundredMixedBodiesSettleInABin) {
    REQUIRE_DATA("piles/pile_100.xml");
    const Oracle oracle(data_file("piles/pile_100.xml"));
    Trial trial(oracle.imported(), *queue);
    trial.run(2);
    EXPECT_TRUE(trial.unflagged());

    std::ranges::copy(trial.qpos(), oracle.d->qpos);
    mj_fwdPosition(oracle.m, oracle.d);
    EXPECT_GT(oracle.d->ncon, 100);
    EXPECT_GE(std::ranges::min(std::span(oracle.d->contact, oracle.d->ncon), {}, &mjContact::dist).dist, -2.5 * mm);
    const Eigen::MatrixXd velocities = trial.qvel().reshaped(6, 100).topRows(3);
    EXPECT_LE(velocities.norm() / std::sqrt(100), 20 * mm);
}

}  // namespace
}  // namespace trine::test
