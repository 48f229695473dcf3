// The 10 cm, 1 kg cube of docs/contact.md, and other things on its floor.
#pragma once

#include "tests/support/scene.h"

namespace trine::test {

inline constexpr double g = 9.81, mu = 0.5, mm = 1e-3, degree = M_PI / 180;
inline constexpr double half = 0.05;  // of a cube's side, and a ball's radius

inline std::string loose(const Eigen::Vector3d& at,
                         const std::string& geom = R"(type="box" size=".05 .05 .05" mass="1")") {
    return fmt::format(R"(<body pos="{} {} {}"><freejoint/><geom {}/></body>)", at.x(), at.y(), at.z(), geom);
}

inline physics::Model on_floor(const std::string& bodies, const Eigen::Vector3d& gravity = {0, 0, -g},
                               double timestep = 0.002) {
    return load_xml(fmt::format(R"(<mujoco><option gravity="{} {} {}" timestep="{}"/>
        <default><geom friction="0.5 0.005 0.002"/></default>
        <asset><mesh name="cube" scale=".01 .01 .01" vertex="-1 -1 -1 -1 -1 1 -1 1 -1 -1 1 1 1 -1 -1 1 -1 1 1 1 -1 1 1 1"/></asset>
        <worldbody><geom type="plane" size="0 0 1"/>{}</worldbody></mujoco>)",
                                gravity.x(), gravity.y(), gravity.z(), timestep, bodies));
}

inline physics::Model cube_at(double height) { return on_floor(loose({0, 0, half + height})); }

inline physics::Model cube_on_incline(double slope, const Eigen::Vector3d& downhill = Eigen::Vector3d::UnitX()) {
    return on_floor(loose({0, 0, half}), g * (std::sin(slope) * downhill - std::cos(slope) * Eigen::Vector3d::UnitZ()));
}

inline void launch(Trial& trial, const std::vector<float>& qvel) { trial.worlds.write(Field::qvel, qvel); }

/// A 1 kg, 30 cm rod that sticks out level from its joint.
inline std::string rod(const std::string& joint) {
    return fmt::format(R"(<mujoco><worldbody><body><joint {}/>
        <geom type="capsule" size=".02" fromto="0 0 0 .3 0 0" mass="1"/></body></worldbody></mujoco>)",
                       joint);
}

inline physics::Model hung_from_connect(double up = 1) {
    return load_xml(fmt::format(R"(<mujoco><option gravity="0 0 {}"/>
        <worldbody><body name="bob"><freejoint/><geom size=".05" mass="1"/></body></worldbody>
        <equality><connect body1="bob" anchor="0 0 0"/></equality></mujoco>)",
                                -up * g));
}

inline physics::Model ball_with_rows(int condim) {
    return on_floor(loose({0, 0, half}, fmt::format(R"(size=".05" mass="1" condim="{}")", condim)));
}

// Experiments, for either contact mode.

struct Landing {
    double depth = 0, rebound = 0;
};

inline Landing watch_landing(Trial& trial) {
    Landing landing;
    trial.run(1, [&] {
        const double height = trial.qpos()[2] - half;
        landing.depth = std::max(landing.depth, -height);
        if (landing.depth > 0) landing.rebound = std::max(landing.rebound, height);
    });
    return landing;
}

/// The mean speed from 0.7 s to 1.2 s.
inline double creep_of(Trial& trial) {
    trial.run(0.7);
    const Eigen::VectorXd before = trial.qpos();
    trial.run(0.5);
    return (trial.qpos() - before).head<3>().norm() / 0.5;
}

inline constexpr double steep = 35 * degree;

inline double acceleration_over_theory(Trial& trial, const Eigen::Vector3d& downhill) {
    trial.run(0.5);
    const Eigen::VectorXd before = trial.qvel();
    trial.run(0.5);
    return (trial.qvel() - before).head<3>().dot(downhill) / 0.5 / (g * (std::sin(steep) - mu * std::cos(steep)));
}

struct Slide {
    double distance_over_theory = 0, lift = 0;
};

inline Slide watch_slide(Trial& trial) {
    Slide slide;
    trial.run(0.5);
    launch(trial, {2, 0, 0, 0, 0, 0});
    trial.run(1, [&] { slide.lift = std::max(slide.lift, trial.qpos()[2] - half); });
    slide.distance_over_theory = trial.qpos()[0] / (2 * 2 / (2 * mu * g));
    return slide;
}

inline double spin_over_theory(Trial& trial) {
    trial.run(0.5);
    launch(trial, {0, 0, 0, 0, 0, 20});
    double angle = 0;
    trial.run(1, [&] { angle += trial.model.timestep * trial.qvel()[5]; });
    const double deceleration = 0.005 * g / (0.4 * half * half);
    return angle / (20 * 20 / (2 * deceleration));
}

inline double braking_over_theory(Trial& trial) {
    trial.run(0.5);
    launch(trial, {1, 0, 0, 0, 1 / half, 0});
    trial.run(1);
    return (1 - trial.qvel()[0]) / (0.002 * g / (1.4 * half));
}

}  // namespace trine::test
