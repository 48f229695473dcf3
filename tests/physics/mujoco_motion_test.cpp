// The mode `mujoco` over whole motions, with each engine's own contacts: the same experiment gives the same figures.
#include <random>

#include "tests/physics/floor_scenes.h"
#include "tests/support/backends.h"

namespace trine::test {
namespace {

using Eigen::MatrixXd;
using Eigen::Vector3d;
using namespace physics;

/// The state at the start, and after each step, as columns.
struct Motion {
    MatrixXd qpos, qvel;
    double timestep;

    [[nodiscard]] double last(int i) const { return qpos(i, qpos.cols() - 1); }
    [[nodiscard]] double change(int i) const { return last(i) - qpos(i, 0); }
    /// The most that the coordinate falls below its start.
    [[nodiscard]] double fall(int i) const { return qpos(i, 0) - qpos.row(i).minCoeff(); }
    [[nodiscard]] double rise(int i) const { return qpos.row(i).maxCoeff() - qpos(i, 0); }
    [[nodiscard]] double peak_acceleration(int k) const {
        const auto steps = qvel.cols() - 1;
        return (qvel.row(k).tail(steps) - qvel.row(k).head(steps)).cwiseAbs().maxCoeff() / timestep;
    }
};

/// Lengths in m, angles in rad, and so on.
using Figures = std::function<std::vector<double>(const Motion&)>;

/// Changes the start of one of several runs, given a source of numbers from -1 to 1.
using Variation = std::function<void(Keyframe&, const std::function<float()>&)>;

/// Trine's motion and MuJoCo's. `before_step` may move the mocap bodies of the state that it is given.
std::pair<Motion, Motion> run_both(Trial& trial, const Oracle& oracle, Keyframe start, double seconds,
                                   const std::function<void(double, Keyframe&)>& before_step = {}) {
    trial.worlds.reset(start);
    mj_resetData(oracle.m, oracle.d);
    oracle.set(start);
    const auto steps = std::lround(seconds / trial.model.timestep);
    Motion ours{MatrixXd(oracle.m->nq, steps + 1), MatrixXd(oracle.m->nv, steps + 1), trial.model.timestep};
    Motion theirs = ours;
    for (int step = 0; step <= steps; ++step) {
        ours.qpos.col(step) = trial.qpos();
        ours.qvel.col(step) = trial.qvel();
        theirs.qpos.col(step) = to_vector(oracle.d->qpos, oracle.m->nq);
        theirs.qvel.col(step) = to_vector(oracle.d->qvel, oracle.m->nv);
        if (before_step) {
            before_step(step * ours.timestep, start);
            trial.worlds.write(Field::mocap_pos, start.mocap_pos);
            trial.worlds.write(Field::mocap_quat, start.mocap_quat);
            std::ranges::copy(start.mocap_pos, oracle.d->mocap_pos);
            std::ranges::copy(start.mocap_quat, oracle.d->mocap_quat);
        }
        trial.worlds.step();
        mj_step(oracle.m, oracle.d);
    }
    EXPECT_TRUE(trial.unflagged());
    return {ours, theirs};
}

class MujocoMotion : public PhysicsTest {
protected:
    /// Each figure must be within 5% of MuJoCo's, or 0.05 mm.
    static void expect_near(const std::string& name, std::span<const double> found, std::span<const double> wanted) {
        for (std::size_t i = 0; i < found.size(); ++i) {
            std::string key = fmt::format("{} {}", name, i);
            std::erase(key, '"');  // GoogleTest writes keys into JSON as they are
            RecordProperty(key, fmt::format("{:.4g} against {:.4g}", found[i], wanted[i]));
            EXPECT_NEAR(found[i], wanted[i], std::max(0.05 * std::abs(wanted[i]), 0.05 * mm))
                << name << ", figure " << i;
        }
    }

    /// From the named keyframe, or else the model's first, if it has one.
    void expect_same_figures(const std::filesystem::path& file, const std::string& name, double seconds,
                             const Figures& figures, const std::string& keyframe = "") {
        SCOPED_TRACE(name);
        const Oracle oracle(file);
        Trial trial(oracle.imported(), *queue);
        const Keyframe& first = trial.model.keyframes.empty() ? trial.model.initial : trial.model.keyframes[0];
        const auto [ours, theirs] =
            run_both(trial, oracle, keyframe.empty() ? first : trial.model.keyframe(keyframe), seconds);
        expect_near(name, figures(ours), figures(theirs));
    }

    /// For a figure that MuJoCo's own rounding changes: compares its mean over many starts.
    void expect_same_mean(const std::filesystem::path& file, const std::string& name, double seconds, int runs,
                          const Variation& vary, const std::function<double(const Motion&)>& figure) {
        const Oracle oracle(file);
        Trial trial(oracle.imported(), *queue);
        std::mt19937 random(1);
        double found = 0, wanted = 0;
        for (int run = 0; run < runs; ++run) {
            Keyframe start = trial.model.keyframes.empty() ? trial.model.initial : trial.model.keyframes[0];
            vary(start, [&] { return std::uniform_real_distribution<float>(-1, 1)(random); });
            const auto [ours, theirs] = run_both(trial, oracle, start, seconds);
            found += figure(ours) / runs;
            wanted += figure(theirs) / runs;
        }
        expect_near(name, {&found, 1}, {&wanted, 1});
    }

    void expect_same_in_file(const std::string& name, double seconds, const Figures& figures,
                             const std::string& keyframe = "") {
        REQUIRE_DATA(name + ".xml");
        expect_same_figures(data_file(name + ".xml"), name, seconds, figures, keyframe);
    }

    /// Under each kind of cone. The floor's slope is a tilt of gravity, towards `downhill`.
    void expect_same_on_floor(const std::string& name, const std::string& bodies, const std::string& qvel,
                              double seconds, const Figures& figures, double slope = 0,
                              const Vector3d& downhill = Vector3d::UnitX(), double timestep = 0.002) {
        const Vector3d gravity = g * (std::sin(slope) * downhill - std::cos(slope) * Vector3d::UnitZ());
        for (const char* cone : {"elliptic", "pyramidal"}) {
            const std::string xml = fmt::format(R"(<mujoco><option cone="{}" gravity="{} {} {}" timestep="{}"/>
                <default><geom friction="0.5 0.005 0.002"/></default>
                <asset><mesh name="cube" scale=".01 .01 .01" vertex="-1 -1 -1 -1 -1 1 -1 1 -1 -1 1 1 1 -1 -1 1 -1 1 1 1 -1 1 1 1"/></asset>
                <worldbody><geom type="plane" size="0 0 1"/>{}</worldbody><keyframe><key {}/></keyframe></mujoco>)",
                                                cone, gravity.x(), gravity.y(), gravity.z(), timestep, bodies,
                                                qvel.empty() ? "" : "qvel=\"" + qvel + '"');
            expect_same_figures(ScratchFile(xml).path, fmt::format("{}, {}", name, cone), seconds, figures);
        }
    }
};

ON_EVERY_BACKEND(MujocoMotion);

Figures changes_of(const std::vector<int>& coordinates) {
    return [=](const Motion& motion) {
        std::vector<double> changes;
        for (const int i : coordinates) changes.push_back(motion.change(i));
        return changes;
    };
}

/// The deepest point and the last one, below the height at which a body touches.
Figures depths_of(int i, double touching) {
    return [=](const Motion& m) { return std::vector{touching - m.qpos.row(i).minCoeff(), touching - m.last(i)}; };
}

TEST_P(MujocoMotion, ImpactsAreAsSoftAsTheModelSays) {
    const auto landing = [](const Motion& m) {
        return std::vector{half - m.qpos.row(2).minCoeff(), half - m.last(2), m.peak_acceleration(2)};
    };
    expect_same_in_file("constraints/default_drop", 1, landing);
    expect_same_in_file("constraints/soft_mat_z1", 1.5, landing);
    expect_same_in_file("constraints/press_thin_part", 2, depths_of(7, -0.02));
    expect_same_in_file("cases/bounce", 2, [](const Motion& m) {
        const MatrixXd late = m.qpos.rightCols(m.qpos.cols() * 3 / 4);
        return std::vector{late.row(2).maxCoeff(), late.row(9).maxCoeff(), late.row(16).maxCoeff()};
    });
    expect_same_in_file("cases/thin_wall", 0.4, changes_of({0}));
    expect_same_in_file("cases/margin", 3, [](const Motion& m) { return std::vector{m.last(1) + 0.25, m.last(0)}; });
    expect_same_on_floor("drop", loose({0, 0, half + 0.5}), "", 1, depths_of(2, half));
    expect_same_on_floor("buried", loose({0, 0, half - 0.03}), "", 1,
                         [](const Motion& m) { return std::vector{m.qpos.row(2).maxCoeff() - half}; });
}

TEST_P(MujocoMotion, BodiesRestAsDeep) {
    expect_same_in_file("constraints/pyramid_impratio", 2, changes_of({2}));
    expect_same_in_file("constraints/grid_sag", 1, changes_of({2, 4, 5}));
    expect_same_in_file("constraints/squeeze_robotiq_pads", 2, changes_of({0, 4}));
    expect_same_in_file("constraints/tower_10_0.005", 4, changes_of({63, 64, 65}));
    expect_same_in_file("cases/squeeze", 2, changes_of({0, 4}));
    for (const double mass : {10.0, 100.0}) {
        const std::string heavy =
            loose({0, 0, 3 * half}, fmt::format(R"(type="box" size=".05 .05 .05" mass="{}")", mass));
        expect_same_on_floor(fmt::format("{} kg on 1 kg", mass), loose({0, 0, half}) + heavy, "", 2.5, changes_of({9}));
    }
    std::string plate;
    for (int i = 0; i < 36; ++i) {
        const auto [row, column] = std::div(i, 6);
        plate += fmt::format(R"(<geom type="mesh" mesh="cube" pos="{} {} 0"/>)", 0.02 * row, 0.02 * column);
    }
    expect_same_on_floor("36 meshes", R"(<body pos="0 0 .01"><freejoint/>)" + plate + "</body>", "", 0.5,
                         changes_of({2}));
}

TEST_P(MujocoMotion, StacksSagAlikeAtAnyTimestep) {
    const auto stack = [](int boxes, const std::string& more = "") {
        std::string bodies;
        for (int i = 0; i < boxes; ++i) {
            bodies += loose({2 * mm * std::sin(3 * i), 2 * mm * std::cos(5 * i), half * (2 * i + 1)},
                            R"(type="box" size=".05 .05 .05" mass="1" )" + more);
        }
        return bodies;
    };
    expect_same_on_floor("five boxes", stack(5), "", 1, changes_of({30}));
    expect_same_on_floor("five bouncy boxes", stack(5, R"(solref=".02 .3")"), "", 1, changes_of({30}));
    for (const double timestep : {0.002, 0.01}) {
        expect_same_on_floor(fmt::format("ten boxes at {} s", timestep), stack(10), "", 1, changes_of({65}), 0,
                             Vector3d::UnitX(), timestep);
    }
}

// A load makes the depth large enough to tell the number of points.
TEST_P(MujocoMotion, EverySolidRestsAsDeepOnAPlaneAndOnABox) {
    for (const char* solid :
         {R"(type="box" size=".05 .05 .05")", R"(type="cylinder" size=".05 .05")",
          R"(type="cylinder" size=".05 .1" euler="90 0 0")", R"(type="capsule" size=".05 .1" euler="90 0 0")",
          R"(type="ellipsoid" size=".07 .06 .05")"}) {
        const std::string geom = std::string(solid) + R"( solref=".1 1" priority="1")";
        expect_same_on_floor(solid, loose({0, 0, half}, geom), "", 1, changes_of({2}));
        // ALyingCylinderRestsAsDeepOnAverage has this case.
        if (geom.find("cylinder") != std::string::npos && geom.find("euler") != std::string::npos) continue;
        expect_same_on_floor(solid + std::string(" on a box"),
                             R"(<geom type="box" size=".3 .3 .1"/>)" + loose({0, 0, 0.1 + half}, geom), "", 1,
                             changes_of({2}));
    }
}

// MuJoCo gives it from two to five points on a box, as its rounding falls, so that it rests from 1 to 4 mm deep.
TEST_P(MujocoMotion, ALyingCylinderRestsAsDeepOnAverage) {
    if (device->info().software) GTEST_SKIP() << "too many steps for a software driver";
    const ScratchFile file(R"(<mujoco><worldbody><geom type="box" size=".3 .3 .1"/><body pos="0 0 .15"><freejoint/>
        <geom type="cylinder" size=".05 .1" euler="90 0 0" solref=".1 1" priority="1"/></body></worldbody></mujoco>)");
    const auto place = [](Keyframe& start, const auto& draw) {
        const float half_yaw = float(M_PI) * draw();
        start.qpos = {0.1f * draw(), 0.1f * draw(), start.qpos[2], std::cos(half_yaw), 0, 0, std::sin(half_yaw)};
    };
    expect_same_mean(file.path, "depth", 0.6, 128, place, [](const Motion& m) { return m.change(2); });
}

// Each prism under it gives a point, and it covers about forty.
TEST_P(MujocoMotion, ACapsuleRestsAsDeepOnAFineHeightField) {
    const ScratchFile file(R"(<mujoco><asset><hfield name="flat" nrow="41" ncol="41" size=".4 .4 .01 .1"/></asset>
        <worldbody><geom type="hfield" hfield="flat"/><body pos=".003 .007 .02"><freejoint/>
        <geom type="capsule" size=".02 .16" euler="90 0 0" solref=".2 1" priority="1"/></body></worldbody></mujoco>)");
    expect_same_figures(file.path, "capsule", 1, changes_of({2}));
}

TEST_P(MujocoMotion, APileIsAsDeep) {
    REQUIRE_DATA("piles/pile_100.xml");
    if (device->info().software) GTEST_SKIP() << "too many steps for a software driver";
    const Oracle gauge(data_file("piles/pile_100.xml"));
    expect_same_in_file("piles/pile_100", 2, [&](const Motion& m) {
        double depths = 0, contacts = 0;
        for (int step = 10; step < m.qpos.cols(); step += 10) {
            std::ranges::copy(m.qpos.col(step), gauge.d->qpos);
            mj_kinematics(gauge.m, gauge.d);
            mj_collision(gauge.m, gauge.d);
            for (const mjContact& contact : std::span(gauge.d->contact, gauge.d->ncon)) depths -= contact.dist;
            contacts += gauge.d->ncon;
        }
        return std::vector{depths / contacts};
    });
}

// In MuJoCo, 0.01 mm of change in the start takes the hop from 0.29 to 0.56 mm.
TEST_P(MujocoMotion, APuckHopsAsHighOverSeamsOnAverage) {
    REQUIRE_DATA("constraints/seams_cyl_2.xml");
    if (device->info().software) GTEST_SKIP() << "too many steps for a software driver";
    expect_same_mean(
        data_file("constraints/seams_cyl_2.xml"), "hop", 1.5, 24,
        [](Keyframe& start, const auto& draw) { start.qpos[0] += 1e-5f * draw(); },
        [](const Motion& m) { return m.rise(2); });
}

TEST_P(MujocoMotion, FrictionCreepsAndSlidesAlike) {
    const std::string cube = loose({0, 0, half});
    for (const double slope : {20, 25, 35})
        expect_same_on_floor(fmt::format("{} degrees", slope), cube, "", 1.2, changes_of({0}), slope * degree);
    expect_same_on_floor("diagonal", cube, "", 1, changes_of({0, 1}), steep, Vector3d(1, 1, 0).normalized());
    expect_same_on_floor("slide", cube, "2 0 0 0 0 0", 1, changes_of({0}));
    expect_same_on_floor("spin", loose({0, 0, half}, R"(size=".05" mass="1" condim="4")"), "0 0 0 0 0 20", 1,
                         [](const Motion& m) { return std::vector{m.qvel.row(5).sum() * m.timestep}; });
    expect_same_on_floor("roll", loose({0, 0, half}, R"(size=".05" mass="1" condim="6")"), "1 0 0 0 20 0", 1,
                         [](const Motion& m) { return std::vector{1 - m.qvel(0, m.qvel.cols() - 1)}; });
    expect_same_on_floor("no friction",
                         loose({0, 0, half}, R"(type="box" size=".05 .05 .05" friction="0" priority="1")"),
                         "1 0 0 0 0 0", 2, changes_of({0, 2}));
    for (const double slope : {60, 70}) {  // it starts a little deep, or rounding would decide its first contacts
        expect_same_on_floor(fmt::format("a grippy slab at {} degrees", slope),
                             loose({0, 0, 9.99 * mm}, R"(type="box" size=".1 .1 .01" friction="2")"), "", 0.5,
                             changes_of({0}), slope * degree);
    }
    // The rider's slip is chaotic: in MuJoCo, a change of 1e-8 in the start takes it from 63 to 100 mm.
    expect_same_in_file("cases/light_heavy", 1, [](const Motion& m) { return std::vector{m.change(0), m.last(9)}; });
    expect_same_in_file("constraints/seams_cyl_2", 1.5, changes_of({0}));
    expect_same_in_file("constraints/solreffriction", 2, changes_of({0}));
    expect_same_in_file("constraints/frictionloss_follower", 2, changes_of({0, 1}));
}

TEST_P(MujocoMotion, EqualitiesAndLimitsYieldAlike) {
    expect_same_in_file("constraints/welded_payload", 2, depths_of(9, 0));
    expect_same_in_file("constraints/geared_damper_1e-5", 1, changes_of({0}));
    expect_same_in_file("constraints/mocap_step", 0.3, [](const Motion& m) {
        return std::vector{m.qvel.row(0).maxCoeff(), m.peak_acceleration(0), m.qpos(0, 5)};
    });
    expect_same_in_file("constraints/spring_weld", 1, [](const Motion& m) {
        return std::vector{m.fall(0), m.last(0)};
    });
    expect_same_in_file("cases/four_bar", 3, changes_of({0}));
    expect_same_in_file("cases/tendons", 1, [](const Motion& m) {
        return std::vector{m.change(0), m.change(1), m.fall(2), m.change(2)};
    });
    expect_same_in_file("cases/mocap_weld", 1, changes_of({2}));
    expect_same_in_file("cases/chain", 0.5, changes_of({63, 65}));  // later it is chaotic
    expect_same_figures(ScratchFile(rod(R"(axis="0 1 0" frictionloss="3")")).path, "friction loss", 1, changes_of({0}));
    const double limit = 10 * degree;
    expect_same_figures(ScratchFile(rod(R"(axis="0 1 0" range="-10 10")")).path, "limit", 1, [&](const Motion& m) {
        return std::vector{m.rise(0) - limit, m.last(0) - limit};
    });
}

TEST_P(MujocoMotion, AWeldLagsAsFarBehindItsTarget) {
    REQUIRE_DATA("cases/mocap_weld.xml");
    const Oracle oracle(data_file("cases/mocap_weld.xml"));
    Trial trial(oracle.imported(), *queue);
    const auto swing = [](double time) { return float(std::sin(2 * M_PI * time)); };
    const auto [ours, theirs] = run_both(trial, oracle, trial.model.initial, 1, [&](double time, Keyframe& state) {
        state.mocap_pos[0] = 0.1f * swing(time);
        state.mocap_quat = {std::cos(swing(time) / 2), 0, 0, std::sin(swing(time) / 2)};
    });
    const auto worst_lags = [&](const Motion& m) {
        std::array<double, 2> lags{};
        for (int step = 0; step < m.qpos.cols(); ++step) {
            const double target = swing(step * m.timestep), yaw = 2 * std::atan2(m.qpos(6, step), m.qpos(3, step));
            lags = {std::max(lags[0], std::abs(m.qpos(0, step) - 0.1 * target)),
                    std::max(lags[1], std::abs(yaw - target))};
        }
        return lags;
    };
    expect_near("lag", worst_lags(ours), worst_lags(theirs));
}

TEST_P(MujocoMotion, RobotsStandAndHoldAlike) {
    expect_same_in_file("unitree_go2/scene_pd", 2.5, changes_of({0, 2}));
    expect_same_in_file("unitree_g1/scene", 2.5, changes_of({0, 2}));
    // The cube rocks on the palm, and in both engines wanders by a chaotic 0.2 mm, so only its height is compared.
    expect_same_in_file("leap_hand/scene_cube", 2, changes_of({18}), "home");
    expect_same_in_file("franka_emika_panda/scene_cube", 2, changes_of({7, 8, 9, 10, 11}), "hold");
}

TEST_P(MujocoMotion, SlowMotionFarFromTheOriginIsKept) {
    expect_same_in_file("constraints/docking_at_100m", 4, changes_of({0}));

    Trial trial(
        load_xml(R"(<mujoco><option gravity="0 0 0"/><worldbody><body><joint type="slide"/><geom size=".1"/></body>
        </worldbody><keyframe><key name="far" qpos="1000" qvel=".001"/></keyframe></mujoco>)"),
        *queue);
    trial.start_from("far");
    trial.run(10);
    EXPECT_NEAR(trial.qpos()[0] - 1000, 10 * mm, 0.05 * mm);
}

// The pendulum is chaotic, so this compares its energy, which starts at zero, and not its path.
TEST_P(MujocoMotion, RungeKuttaKeepsItsOrderBesideAContact) {
    REQUIRE_DATA("constraints/rk4_bystander.xml");
    const Oracle oracle(data_file("constraints/rk4_bystander.xml"));
    Trial trial(oracle.imported(), *queue);
    const auto energy = [&] {
        mj_forward(oracle.m, oracle.d);
        mj_energyPos(oracle.m, oracle.d);
        mj_energyVel(oracle.m, oracle.d);
        return oracle.d->energy[0] + oracle.d->energy[1];
    };
    const double before = energy();
    for (int step = 0; step < 1000; ++step) mj_step(oracle.m, oracle.d);
    const double theirs = energy() - before;
    trial.run(10);
    std::ranges::copy(trial.qpos(), oracle.d->qpos);
    std::ranges::copy(trial.qvel(), oracle.d->qvel);
    EXPECT_NEAR(measured("energy", energy() - before), measured("MuJoCo's", theirs), 0.05 * std::abs(theirs));
}

TEST_P(MujocoMotion, EachWorldSwitchesItsOwnEqualities) {
    const Model model = load_xml(R"(<mujoco><worldbody><body name="held"><freejoint/><geom size=".05"/></body>
        <body name="loose" pos="1 0 0"><freejoint/><geom size=".05"/></body></worldbody>
        <equality><connect body1="loose" anchor="0 0 0" active="false"/><weld body1="held"/></equality></mujoco>)");
    for (const ContactMode mode : {ContactMode::mujoco, ContactMode::anchored}) {
        Trial trial(model, *queue, {.count = 2, .solver = solver_options({.contact = mode})});
        EXPECT_THAT(trial.worlds.read(Field::eq_active), testing::ElementsAre(0, 1, 0, 1));
        trial.worlds.write(Field::eq_active, std::vector<float>{0, 1, 1, 0});
        trial.run(1);
        const Eigen::VectorXd qpos = trial.qpos();
        for (const int hanging : {2, 14 + 9}) EXPECT_NEAR(qpos[hanging], -0.367 * mm, 0.01 * mm);
        for (const int falling : {9, 14 + 2}) EXPECT_NEAR(qpos[falling], -g / 2, 0.02);
    }
}

}  // namespace
}  // namespace trine::test
