// What the tests of the public interface share.
#pragma once

#include <trine/physics.h>

#include "tests/support/backends.h"
#include "tests/support/scene.h"

namespace trine::test {

/// A two-link arm with a filtered wrist, which can sweep a loose box along the floor.
inline constexpr std::string_view arm_xml = R"(<mujoco><option timestep="0.004" integrator="implicitfast"/>
    <worldbody>
      <geom type="plane" size="1 1 1"/>
      <body name="upper" pos="0 0 .06"><joint name="shoulder" damping=".1" range="-60 60" frictionloss=".01"/>
        <geom type="capsule" fromto="0 0 0 .2 0 0" size=".02"/>
        <body name="lower" pos=".2 0 0"><joint name="elbow" damping=".1"/>
          <geom type="capsule" fromto="0 0 0 .2 0 0" size=".02"/><site name="tip" pos=".2 0 0" euler="20 30 0"/>
        </body>
      </body>
      <body name="box" pos=".3 .09 .05"><freejoint name="box"/><geom type="box" size=".05 .05 .05" mass=".1"/></body>
      <body name="mark" mocap="true" pos=".1 .3 .2" euler="0 0 40"/>
    </worldbody>
    <actuator>
      <position name="shoulder" joint="shoulder" kp="4" ctrlrange="-1 1"/>
      <position name="elbow" joint="elbow" kp="2" timeconst=".02" ctrlrange="-2 2"/>
    </actuator>
    <sensor><jointvel name="speed" joint="elbow"/><framepos name="tip" objtype="site" objname="tip"/><clock/></sensor>
  </mujoco>)";

/// A unit mass on a rail, pushed by up to 2 N.
inline constexpr std::string_view slider_xml = R"(<mujoco><option timestep="0.05"/>
    <worldbody><body name="mass"><joint name="x" type="slide" axis="1 0 0"/><geom size=".1" mass="1"/></body></worldbody>
    <actuator><motor name="push" joint="x" ctrlrange="-2 2"/></actuator></mujoco>)";

inline Model model_of(std::string_view xml) { return Model(ScratchFile(std::string(xml)).path); }

inline std::span<float> span_of(auto& values) { return {values.data(), std::size_t(values.size())}; }

/// Smooth, and different in each rollout.
inline std::vector<float> wavy_controls(int batch, int steps, int nu) {
    std::vector<float> controls;
    for (int b = 0; b < batch; ++b) {
        for (int i = 0; i < steps * nu; ++i) controls.push_back(0.9f * std::sin(1 + 0.4f * b + i % nu + 0.01f * i));
    }
    return controls;
}

class PublicTest : public PhysicsTest {
protected:
    [[nodiscard]] SimulationOptions simulation() const { return {.device = {.backend = GetParam()}}; }
};

}  // namespace trine::test
