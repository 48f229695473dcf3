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
    Trial trial(load_file(data_file("unitree_go2/scene_pd.xml")), *queue, anchored());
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
    EXPECT_NEAR(trial.sensordata().segment<3>(3).norm(), 9.81, 0.01);
}

TEST_P(Robots, TheHumanoidStaysFiniteUnderNoise) {
    REQUIRE_DATA("humanoid/humanoid.xml");
    Trial trial(load_file(data_file("humanoid/humanoid.xml")), *queue, {.count = 8});
    trial.worlds.set_control_schedule({.starts = {0}, .values = trial.model.initial.ctrl, .noise = 1});
    trial.run(10);
    EXPECT_TRUE(trial.unflagged());
    EXPECT_LT(trial.qvel().cwiseAbs().maxCoeff(), 200);
    const Eigen::VectorXd heights = trial.qpos().reshaped(trial.model.qpos.size(), 8).row(2);
    EXPECT_GT(heights.minCoeff(), 0);
    EXPECT_LT(heights.maxCoeff(), 1.5);
}

/// Sums of what both engines' states are judged by, as MuJoCo measures them.
struct Meter {
    explicit Meter(const std::filesystem::path& file) : oracle(file) {}

    void add(const Eigen::VectorXd& qpos, const Eigen::VectorXd& qvel) {
        const mjModel* m = oracle.m;
        std::ranges::copy(qpos, oracle.d->qpos);
        std::ranges::copy(qvel, oracle.d->qvel);
        mj_kinematics(m, oracle.d);
        mj_comPos(m, oracle.d);
        mj_makeM(m, oracle.d);
        mj_energyVel(m, oracle.d);
        double worst = 0;
        for (std::ptrdiff_t j = 0; j < m->njnt; ++j) {
            const double q = qpos[m->jnt_qposadr[j]];
            if (m->jnt_limited[j]) worst = std::max({worst, m->jnt_range[2 * j] - q, q - m->jnt_range[2 * j + 1]});
        }
        energy += oracle.d->energy[1];
        violation += worst;
        ++samples;
    }

    Oracle oracle;
    double energy = 0, violation = 0;
    int samples = 0;
};

/// Controls as [period, world, nu], each held for `steps`. Visits every world's state every `stride` steps.
struct Drive {
    std::vector<std::vector<float>> controls;
    int worlds, steps, stride;
    Keyframe start;

    using Visit = std::function<void(int world, const Eigen::VectorXd& qpos, const Eigen::VectorXd& qvel)>;

    void in_trine(const Model& model, Queue& queue, ContactMode mode, const Visit& visit) const {
        Trial trial(model, queue, {.count = worlds, .solver = solver_options({.contact = mode})});
        trial.worlds.reset(start);
        for (const std::vector<float>& period : controls) {
            trial.worlds.write(Field::ctrl, period);
            for (int step = 0; step < steps; step += stride) {
                trial.worlds.step(stride);
                const Eigen::MatrixXd qpos = trial.qpos().reshaped(model.qpos.size(), worlds),
                                      qvel = trial.qvel().reshaped(model.qvel.size(), worlds);
                for (int w = 0; w < worlds; ++w) visit(w, qpos.col(w), qvel.col(w));
            }
        }
        EXPECT_TRUE(trial.unflagged());
    }

    void in_mujoco(const Oracle& oracle, const Visit& visit) const {
        for (int w = 0; w < worlds; ++w) {
            oracle.set(start);
            for (const std::vector<float>& period : controls) {
                std::copy_n(period.begin() + w * oracle.m->nu, oracle.m->nu, oracle.d->ctrl);
                for (int step = 1; step <= steps; ++step) {
                    mj_step(oracle.m, oracle.d);
                    if (step % stride == 0)
                        visit(w, to_vector(oracle.d->qpos, oracle.m->nq), to_vector(oracle.d->qvel, oracle.m->nv));
                }
            }
        }
    }
};

/// `range` gives the bounds of one actuator's control.
std::vector<std::vector<float>> draw_controls(int periods, int worlds, int nu,
                                              const std::function<std::pair<double, double>(int)>& range) {
    std::mt19937 random(4);
    std::vector<std::vector<float>> controls(periods);
    for (std::vector<float>& period : controls) {
        for (int i = 0; i < worlds * nu; ++i)
            period.push_back(float(std::uniform_real_distribution(range(i % nu).first, range(i % nu).second)(random)));
    }
    return controls;
}

// For 5 s, both engines get the same controls, drawn from each one's whole range every 0.1 s.
TEST_P(Robots, RandomControlsGiveMuJoCosKineticEnergyWithinJointLimits) {
    for (const char* robot : {"leap_hand/scene_cube.xml", "unitree_go2/scene_pd.xml",
                              "franka_emika_panda/scene_cube.xml", "unitree_g1/scene.xml", "humanoid/humanoid.xml"}) {
        REQUIRE_DATA(robot);
        const Oracle oracle(data_file(robot));
        const Model model = oracle.imported();
        const auto range = [&](std::ptrdiff_t a) {
            return std::pair(oracle.m->actuator_ctrlrange[2 * a], oracle.m->actuator_ctrlrange[2 * a + 1]);
        };
        const int steps = int(std::lround(0.1 / model.timestep));
        const Drive drive{draw_controls(50, 8, model.ctrl.size(), range), 8, steps, steps / 5,
                          model.keyframes.empty() ? model.initial : model.keyframes[0]};

        Meter hard(data_file(robot)), soft(data_file(robot)), theirs(data_file(robot));
        drive.in_trine(model, *queue, ContactMode::anchored,
                       [&](int, const auto& qpos, const auto& qvel) { hard.add(qpos, qvel); });
        drive.in_mujoco(oracle, [&](int, const auto& qpos, const auto& qvel) { theirs.add(qpos, qvel); });
        EXPECT_NEAR(measured(robot + std::string(", anchored"), hard.energy / theirs.energy), 1, 0.3) << robot;
        EXPECT_LE(hard.violation / hard.samples, theirs.violation / theirs.samples + 1e-3) << robot;

        if (device->info().software) continue;  // it would take a minute; MujocoStep checks these robots there
        drive.in_trine(model, *queue, ContactMode::mujoco,
                       [&](int, const auto& qpos, const auto& qvel) { soft.add(qpos, qvel); });
        EXPECT_NEAR(measured(robot, soft.energy / theirs.energy), 1, 0.3) << robot;
    }
}

TEST_P(Robots, ShortTrajectoriesStayNearMuJoCos) {
    constexpr int runs = 12;
    for (const auto& row : {std::tuple("leap_hand/scene_cube.xml", "grasp", 0.2, 16, ContactMode::anchored, 12 * mm),
                            {"leap_hand/scene_cube.xml", "grasp", 0.2, 16, ContactMode::mujoco, 0.5 * mm},
                            {"unitree_go2/scene_pd.xml", "home", 0.3, 0, ContactMode::mujoco, 0.5 * mm},
                            {"unitree_go2/scene_pd.xml", "home", 0.3, 0, ContactMode::anchored, 8 * mm}}) {
        const auto& [robot, keyframe, noise, position, mode, limit] = row;
        REQUIRE_DATA(robot);
        const Oracle oracle(data_file(robot));
        const Model model = oracle.imported();
        const Keyframe& start = model.keyframe(keyframe);
        const auto range = [&, reach = noise](int a) {
            return std::pair(start.ctrl[a] - reach, start.ctrl[a] + reach);
        };
        const Drive drive{draw_controls(4, runs, model.ctrl.size(), range), runs, 25, 25, start};

        Eigen::MatrixXd ours(model.qpos.size(), runs), theirs = ours;
        drive.in_trine(model, *queue, mode, [&](int w, const auto& qpos, const auto&) { ours.col(w) = qpos; });
        drive.in_mujoco(oracle, [&](int w, const auto& qpos, const auto&) { theirs.col(w) = qpos; });
        Eigen::VectorXd errors = (ours - theirs).middleRows(position, 3).colwise().norm();
        std::sort(errors.begin(), errors.end());
        EXPECT_LE(measured(fmt::format("{}, {}", robot, contact_mode_names.at(int(mode))), errors[runs / 2]), limit)
            << robot;
    }
}

TEST_P(Robots, AHundredMixedBodiesSettleInABin) {
    REQUIRE_DATA("piles/pile_100.xml");
    const Oracle oracle(data_file("piles/pile_100.xml"));
    Trial trial(oracle.imported(), *queue, anchored());
    std::vector<double> depths;
    for (int sample = 0; sample < 100; ++sample) {
        trial.run(0.02);
        std::ranges::copy(trial.qpos(), oracle.d->qpos);
        mj_fwdPosition(oracle.m, oracle.d);
        for (const mjContact& contact : std::span(oracle.d->contact, oracle.d->ncon)) depths.push_back(-contact.dist);
    }
    EXPECT_TRUE(trial.unflagged());
    const Eigen::VectorXd all = to_vector(depths.data(), std::ssize(depths));
    EXPECT_GT(oracle.d->ncon, 100);
    EXPECT_LE(measured("mean depth", all.mean() / mm), 0.7);
    EXPECT_LE(measured("last depth", all.tail(oracle.d->ncon).maxCoeff() / mm), 2.5);
    EXPECT_LE(measured("speed", trial.qvel().reshaped(6, 100).topRows(3).norm() / std::sqrt(100) / mm), 20);
}

}  // namespace
}  // namespace trine::test
