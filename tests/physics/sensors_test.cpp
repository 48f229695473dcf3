// Every sensor against MuJoCo's.
#include "tests/physics/smooth_models.h"
#include "tests/support/backends.h"
#include "tests/support/scene.h"

namespace trine::test {
namespace {

using namespace physics;

void expect_same_readings(const Eigen::VectorXd& ours, const Oracle& oracle, double tolerance, double floor) {
    for (int s = 0; s < oracle.m->nsensor; ++s) {
        const int at = oracle.m->sensor_adr[s], size = oracle.m->sensor_dim[s];
        const Eigen::VectorXd theirs = to_vector(oracle.d->sensordata + at, size);
        EXPECT_LE((ours.segment(at, size) - theirs).norm(), tolerance * theirs.norm() + floor)
            << "sensor " << s << " of type " << oracle.m->sensor_type[s] << ": " << ours.segment(at, size).transpose()
            << " against " << theirs.transpose();
    }
}

class Sensors : public PhysicsTest {
protected:
    void expect_same_at_random_states(const std::string& xml, int count, float reach, std::optional<bool> spread = {}) {
        const Oracle oracle(ScratchFile(xml).path);
        Trial trial(oracle.imported(), *queue, {.spread = spread, .teams_per_world = 2});
        const Eigen::ArrayXf pushes = Eigen::ArrayXf::LinSpaced(6 * oracle.m->nbody, 0, 100).sin();
        for (const Keyframe& state : random_states(trial.model, count, reach)) {
            trial.worlds.reset(state);
            trial.worlds.write(Field::xfrc_applied, {pushes.data(), std::size_t(pushes.size())});
            oracle.set(state);
            std::copy(pushes.begin(), pushes.end(), oracle.d->xfrc_applied);
            mj_forward(oracle.m, oracle.d);
            expect_same_readings(trial.sensordata(), oracle, 1e-4, 1e-5);
            EXPECT_EQ(trial.worlds.read(Field::qpos), state.qpos);
            EXPECT_LT(relative_error(to_vector(trial.worlds.read(Field::xpos)),
                                     to_vector(oracle.d->xpos, 3 * oracle.m->nbody)),
                      1e-6);
            EXPECT_LT(relative_error(to_vector(trial.worlds.read(Field::xquat)),
                                     to_vector(oracle.d->xquat, 4 * oracle.m->nbody)),
                      1e-6);
        }
    }
};

ON_EVERY_BACKEND(Sensors);

std::string every_smooth_sensor() {
    std::string frames;
    for (const char* kind : {"pos", "quat", "xaxis", "yaxis", "zaxis", "linvel", "angvel", "linacc", "angacc"}) {
        for (const char* object :
             {R"("site" objname="tip")", R"("body" objname="tail")", R"("xbody" objname="bob")",
              R"("geom" objname="drum")", R"("camera" objname="eye")", R"("site" objname="mast")"}) {
            frames += fmt::format("<frame{} objtype={}/>", kind, object);
            if (!std::string_view(kind).ends_with("acc"))
                frames += fmt::format(R"(<frame{} objtype={} reftype="site" refname="sting"/>)", kind, object);
        }
    }
    return three_trees(R"(<option magnetic=".1 -.4 .3"/>
      <tendon><spatial name="sinew"><site site="sting"/><geom geom="knob"/><site site="tip"/></spatial></tendon>
      <actuator>
        <position name="servo" joint="elbow" kp="9" gear="2"/><motor name="pull" tendon="sinew" gear="3"/>
        <position name="reach" site="tip" refsite="sting" gear="1 0 0 0 0 0"/>
      </actuator>
      <sensor>
        <jointpos joint="reach"/><jointvel joint="tail" cutoff=".5"/><jointactuatorfrc joint="elbow"/>
        <ballquat joint="shoulder"/><ballangvel joint="wrist"/>
        <tendonpos tendon="sinew"/><tendonvel tendon="sinew"/><tendonactuatorfrc tendon="sinew"/>
        <actuatorpos actuator="servo"/><actuatorvel actuator="pull"/><actuatorfrc actuator="servo"/><actuatorpos actuator="reach"/>
        <gyro site="imu"/><velocimeter site="tip"/><accelerometer site="tip"/><accelerometer site="imu" cutoff="3"/>
        <accelerometer site="mast"/><magnetometer site="tip"/><force site="beside"/><torque site="beside"/><torque site="hub"/>
        <subtreecom body="trunk"/><subtreelinvel body="arm"/><subtreeangmom body="trunk"/><subtreecom body="world"/><clock/>)" +
                       frames + "</sensor>");
}

TEST_P(Sensors, SmoothSensorsMatchMuJoCo) { expect_same_at_random_states(every_smooth_sensor(), 10, 1); }
TEST_P(Sensors, SmoothSensorsMatchMuJoCoInASpreadWorld) {
    expect_same_at_random_states(every_smooth_sensor(), 2, 1, true);
}

TEST_P(Sensors, RangefindersSeeEveryKindOfGeom) {
    std::string sites, sensors;
    for (int i = 0; i < 60; ++i) {
        sites += fmt::format(R"(<site name="s{}" zaxis="{} {} {}"/>)", i, std::cos(2.4 * i), std::sin(2.4 * i),
                             0.5 - i / 40.0);
        sensors += fmt::format(R"(<rangefinder site="s{}" cutoff="{}"/>)", i, i % 2 == 0 ? 0 : 1.2);
    }
    expect_same_at_random_states(fmt::format(R"(<mujoco><option><flag contact="disable"/></option>
      <asset>
        <mesh name="dent" scale=".8 .8 .8" vertex="1 0 0  0 1 0  0 0 1  -.5 -.5 -.5  .1 .1 .1"
              face="0 1 4  1 2 4  2 0 4  1 0 3  2 1 3  0 2 3" inertia="convex"/>
        <hfield name="hills" nrow="3" ncol="4" size="1.5 1.5 .3 .001" elevation="0 0 0 0  0 1 .4 0  0 0 0 0"/>
      </asset>
      <worldbody>
        <geom type="plane" size="3 2 1" pos="0 0 -1.5"/><geom type="hfield" hfield="hills" pos=".5 0 -1.4"/>
        <geom size=".5" pos="1.2 0 0"/><geom size="2" rgba="1 1 1 0"/>
        <geom type="box" size=".3 .5 .4" pos="0 1.2 0" euler="10 20 30" contype="0" conaffinity="0"/>
        <geom type="capsule" size=".3 .4" pos="-1.2 0 0" euler="40 0 0"/>
        <geom type="cylinder" size=".4 .3" pos="0 -1.2 0" euler="60 10 0"/>
        <geom type="ellipsoid" size=".6 .3 .2" pos=".8 .8 -.6"/><geom type="mesh" mesh="dent" pos="-.8 -.8 -.7"/>
        <body><freejoint/><geom size=".1"/>{}</body>
      </worldbody><sensor>{}</sensor></mujoco>)",
                                             sites, sensors),
                                 10, 0.8);
}

// At rest, both engines' constraint forces are fixed by statics.
TEST_P(Sensors, ConstraintSensorsMatchMuJoCoAtRest) {
    const Oracle oracle(ScratchFile(R"(<mujoco><option cone="elliptic" integrator="implicitfast"/>
      <default><joint damping="1"/><geom size=".05" mass="1"/></default>
      <worldbody>
        <geom type="plane" size="0 0 1"/>
        <body pos="0 0 .05"><freejoint/><geom type="box" size=".1 .1 .05"/>
          <site name="sole" type="box" size=".2 .2 .01" pos="0 0 -.05"/><site name="heel" size=".03" pos=".1 .1 -.05"/>
          <site name="crown" type="capsule" size=".02 .01" pos="0 0 .02"/>
        </body>
        <body pos="0 0 .15"><freejoint/><geom mass="2"/></body>
        <body pos="1 0 .06"><joint axis="0 1 0"/><geom pos=".3 0 0"/>
          <body pos=".3 0 0"><geom pos=".3 0 0" condim="1" priority="1"/><site name="ankle" euler="10 20 30"/></body>
        </body>
        <body pos="2 0 1"><joint name="stopped" axis="0 1 0" range="-10 10"/><geom pos=".3 0 0"/></body>
        <body pos="3 0 1"><joint name="coned" type="ball" range="0 10" armature=".01"/><geom pos=".3 0 0"/></body>
        <body pos="4 0 1"><joint name="drop" type="slide"/><geom/></body>
        <body name="load" pos="5 0 1"><joint axis="0 1 0"/><geom pos=".1 0 0"/><site name="pivot"/></body>
      </worldbody>
      <tendon><fixed name="tether" range="-.1 .1" margin=".01"><joint joint="drop" coef="2"/></fixed></tendon>
      <equality><connect body1="load" anchor=".3 0 0"/></equality>
      <sensor>
        <touch site="sole"/><touch site="heel"/><touch site="crown"/><force site="ankle"/><torque site="ankle"/><force site="pivot"/>
        <jointlimitpos joint="stopped"/><jointlimitvel joint="stopped"/><jointlimitfrc joint="stopped"/>
        <jointlimitpos joint="coned"/><jointlimitfrc joint="coned"/>
        <tendonlimitpos tendon="tether"/><tendonlimitvel tendon="tether"/><tendonlimitfrc tendon="tether"/>
        <accelerometer site="sole"/><clock/>
      </sensor></mujoco>)")
                            .path);
    Trial trial(oracle.imported(), *queue);
    trial.run(2);
    for (int step = 0; step < 1000; ++step) mj_step(oracle.m, oracle.d);
    mj_forward(oracle.m, oracle.d);
    expect_same_readings(trial.sensordata(), oracle, 0.01, 2e-5);
}

TEST_P(Sensors, DisabledActuatorsReadAsInMuJoCo) {
    expect_same_at_random_states(R"(<mujoco><option><flag actuation="disable"/></option>
        <worldbody><body pos="0 0 1"><joint name="j"/><geom size="1"/></body></worldbody>
        <actuator><position name="a" joint="j"/></actuator>
        <sensor><actuatorpos actuator="a"/><actuatorvel actuator="a"/><actuatorfrc actuator="a"/></sensor></mujoco>)",
                                 2, 1);
}

}  // namespace
}  // namespace trine::test
