#include "tests/physics/smooth_models.h"

namespace trine::test {
namespace {

const char* const skeleton = R"(
<mujoco>
  <option gravity="1 -2 -9"/>
  <default><geom type="box" size=".05 .08 .11" pos=".02 -.03 .04" euler="10 20 30" contype="0" conaffinity="0"/></default>
  <worldbody>
    <site name="mast" pos=".5 .5 2" euler="0 20 0"/>
    <body name="trunk" pos="0 0 1">
      <joint name="root" type="free" stiffness="2" damping=".1"/><geom name="hull"/>
      <site name="imu" pos=".1 .05 0" euler="40 0 10"/>
      <camera name="eye" pos="0 .1 0" euler="0 30 5"/>
      <body name="arm" pos=".2 0 0" euler="0 30 0">
        <joint name="shoulder" type="ball" pos="0 .05 0" stiffness="3" damping=".2" armature=".01"/><geom/>
        <geom name="knob" type="sphere" size=".07" pos="0 0 0"/><site name="beside" pos="0 0 .2"/>
        <body name="forearm" pos="0 .2 0">
          <joint name="reach" type="slide" axis="1 1 0" ref=".1" springref=".2" stiffness="40" damping="1"/>
          <joint name="elbow" axis="0 1 1" pos=".1 0 0" ref="20" armature=".02" actuatorfrcrange="-4 6"/><geom/>
          <body name="hand" pos="0 0 .2"><geom/><site name="tip" pos="0 .1 0" euler="5 -10 0"/></body>
        </body>
      </body>
      <body name="tail" pos="-.2 0 0">
        <joint name="tail" axis="1 0 0" damping=".5"/><joint name="wag" axis="0 0 1" armature=".01"/><geom/>
        <site name="sting" pos="-.1 0 .05"/>
      </body>
    </body>
    <body pos="1 0 0" euler="0 0 45"><geom/>
      <body name="winch" pos="0 0 .5">
        <joint name="crank"/><joint type="slide" axis="0 1 0"/><joint name="wrist" type="ball" armature=".01"/><geom/>
        <geom name="drum" type="cylinder" size=".1 .05" pos="0 0 0" euler="90 0 0"/>
        <site name="hub" pos=".01 0 0"/><site name="under" pos=".1 0 -.3"/>
      </body>
    </body>
    <site name="peg" pos="1.6 .3 .3"/>
    <body mocap="true" pos="0 1 0">
      <body name="bob" pos="0 0 .3"><joint name="hung" axis="1 0 0" armature=".01"/><geom/><site name="bob" pos="0 .1 0"/></body>
    </body>
  </worldbody>)";

const char* const joints = R"(
  <actuator>
    <position joint="elbow" kp="20" kv="1" ctrlrange="-.5 .5"/>
    <motor joint="elbow" gear="-3" group="2"/>
    <velocity joint="tail" kv="2" forcerange="-1 2"/>
    <general joint="reach" gear="2" gaintype="affine" gainprm="3 1 -.2" biastype="affine" biasprm="1 -4 -.5"/>
    <position joint="crank" kp="5" kv=".3"/>
  </actuator>)";

const char* const tendons = R"(
  <tendon>
    <fixed name="belt" stiffness="3" damping=".4" springlength="-.1 .2">
      <joint joint="elbow" coef=".5"/><joint joint="reach" coef="-2"/><joint joint="tail" coef="1"/><joint joint="hung" coef=".3"/>
    </fixed>
    <spatial name="sinew" stiffness="8" damping="1"><site site="sting"/><geom geom="knob"/><site site="tip"/></spatial>
    <spatial name="guided" stiffness="4"><site site="imu"/><geom geom="knob" sidesite="beside"/><site site="tip"/></spatial>
    <spatial name="threaded" stiffness="4"><site site="peg"/><geom geom="drum" sidesite="hub"/><site site="bob"/></spatial>
    <spatial name="tackle" stiffness="5" damping=".5">
      <site site="mast"/><site site="imu"/>
      <pulley divisor="2"/><site site="peg"/><geom geom="drum" sidesite="under"/><site site="sting"/><site site="bob"/>
      <pulley divisor="4"/><site site="peg"/><geom geom="drum"/><site site="bob"/>
    </spatial>
  </tendon>
  <actuator>
    <position name="tensioner" tendon="belt" kp="4" kv=".5" gear="1.5"/>
    <motor tendon="tackle" gear="6" group="2"/><motor tendon="sinew" gear="3"/><motor tendon="guided" gear="-2"/>
  </actuator>)";

const char* const transmissions = R"(
  <actuator>
    <position joint="shoulder" gear=".5 1 -1" kp="2" kv=".2"/>
    <position jointinparent="wrist" gear="1 .3 -.5" kp="2" kv=".2"/>
    <velocity joint="root" gear="1 0 2 0 .3 0" kv=".5"/>
    <motor jointinparent="root" gear="0 1 0 .3 0 .2"/>
    <velocity site="tip" gear="1 2 0 .1 0 .3" kv="2"/>
    <position site="tip" refsite="sting" gear="1 0 .5 0 0 0" kp="10" kv="1"/>
    <position site="tip" refsite="imu" gear="0 0 0 0 1 .5" kp="1" kv=".1"/>
    <position site="bob" refsite="mast" gear="0 1 0 .2 0 0" kp="3"/>
  </actuator>)";

const char* const activations = R"(
  <tendon><spatial name="sinew"><site site="sting"/><site site="tip"/></spatial></tendon>
  <actuator>
    <intvelocity joint="crank" kp="5" kv=".2" actrange="-.2 .6"/>
    <general joint="tail" dyntype="filter" dynprm=".05" gainprm="2" group="2"/>
    <position joint="wag" kp="3" timeconst=".01"/>
    <general joint="hung" dyntype="filter" dynprm=".02" actearly="true" gaintype="affine" gainprm="1 .2 -.1"/>
    <cylinder joint="reach" timeconst=".1" area="3" bias="1 -2 -.3"/>
    <muscle tendon="sinew" lengthrange=".3 .6" force="20"/>
    <muscle joint="elbow" lengthrange="-.3 .5" range=".6 1.3" scale="40" tausmooth=".3"/>
  </actuator>)";

const char* const fluid_and_gravcomp = R"(
  <option density="50" viscosity=".3" wind="1 .5 -.3"/>
  <worldbody>
    <body gravcomp=".7">
      <joint name="lift" axis="0 1 0" actuatorgravcomp="true" actuatorfrcrange="-2 2"/><geom pos=".2 0 0"/>
      <body pos=".3 0 0" gravcomp="1.2"><joint type="ball" armature=".02"/><geom/></body>
    </body>
  </worldbody>
  <actuator><motor joint="lift"/></actuator>)";

// The ellipsoid model's drag stays explicit under implicitfast, where MuJoCo's is implicit, so the fluid is thin.
const char* const fluid_ellipsoids = R"(
  <option density="2" viscosity=".01" wind="3 0 1"/>
  <worldbody>
    <body pos="0 0 3">
      <joint type="slide"/><joint type="ball" armature=".01"/>
      <geom type="ellipsoid" size=".2 .1 .02" fluidshape="ellipsoid" fluidcoef=".5 .3 1.5 2 .8"/>
      <geom type="capsule" size=".02 .2" pos=".2 0 0" fluidshape="ellipsoid"/>
    </body>
  </worldbody>)";

}  // namespace

std::string three_trees(const std::string& more) { return skeleton + more + "</mujoco>"; }

const std::map<std::string, std::string>& unconstrained_models() {
    static const std::map<std::string, std::string> models{{"joints", three_trees(joints)},
                                                           {"tendons", three_trees(tendons)},
                                                           {"transmissions", three_trees(transmissions)},
                                                           {"activations", three_trees(activations)},
                                                           {"fluid_and_gravcomp", three_trees(fluid_and_gravcomp)},
                                                           {"fluid_ellipsoids", three_trees(fluid_ellipsoids)}};
    return models;
}

}  // namespace trine::test
