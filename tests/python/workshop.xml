<!-- Something of every kind, so that each data field, model field and sensor has a value that matters.
     MuJoCo would compile a simple body's inertia as diagonal for good. -->
<mujoco model="workshop">
  <compiler angle="radian"/>
  <option timestep="0.002" density="20" viscosity="0.05" wind="1 -0.5 0.2" impratio="2" tolerance="1e-10">
    <flag energy="enable"/>
  </option>
  <default>
    <default class="ghost"><geom contype="0" conaffinity="0"/></default>
  </default>
  <asset>
    <mesh name="wedge" vertex="-.06 -.04 .15  .06 -.04 .15  0 .05 .15  0 0 0"/>
    <mesh name="spike" vertex="-.05 -.03 .153  .05 -.03 .153  0 .04 .153  0 0 0"/>
    <hfield name="hill" nrow="3" ncol="3" size=".3 .3 .1 .05" elevation="0 .2 0  .3 1 .5  0 .4 .1"/>
  </asset>
  <worldbody>
    <geom name="floor" type="plane" size="0 0 1" friction="0.4"/>
    <geom name="hill" type="hfield" hfield="hill" pos="2 2 0.1" group="1"/>
    <geom name="wall" type="box" size=".05 .5 .3" pos="-1.5 0 .3" euler="0 0 .2" group="2"/>
    <site name="post" pos="0 .4 1.4"/>
    <site name="rail" pos=".25 0 1.35" zaxis="-1 0 -1.3"/>
    <site name="zone" type="box" size=".3 .3 .2" pos="1 0 .1"/>
    <camera name="watch" mode="targetbodycom" target="upper" pos="1 -2 1"/>
    <camera name="fixed" pos="0 -3 1" xyaxes="1 0 0 0 0 1" resolution="64 48" fovy="50"/>
    <camera name="lens" pos="0 -3 1" xyaxes="1 0 0 0 0 1" resolution="64 48" sensorsize=".04 .03" focal=".03 .035"/>
    <light pos="0 0 3" dir="0 .1 -1"/>
    <body name="handle" simple="false" mocap="true" pos="0 -1 1"><geom class="ghost" size=".02"/></body>
    <body name="upper" pos="0 0 1" euler="0 0 .1" gravcomp="0.3">
      <joint name="shoulder" axis="0 1 0" pos="0 0 .02" ref=".1" springref=".2" stiffness="2" damping=".1" armature=".01"
             frictionloss=".05" range="-.02 .02" actuatorfrcrange="-.3 .3"/>
      <geom name="upper" class="ghost" type="capsule" fromto="0 0 0 .3 0 0" size=".03"/>
      <site name="pin" pos=".1 0 .05"/>
      <camera mode="track" pos="0 -1 0" euler="1.5 0 0"/>
      <light mode="trackcom" pos="0 0 1" dir=".2 0 -1"/>
      <body name="lower" pos=".3 0 0">
        <joint name="elbow" axis="0 1 1" damping=".05" armature=".01"/>
        <joint name="reach" type="slide" axis="1 0 0" stiffness="20"/>
        <geom name="lower" class="ghost" type="box" size=".1 .03 .02" pos=".1 0 0" euler=".3 0 0"/>
        <site name="tip" pos=".19 0 0" euler="0 2.6 0"/>
        <camera mode="trackcom" pos="0 -1 .2" euler="1.2 0 0"/>
        <light mode="track" pos="0 .2 1" dir="0 .3 -1"/>
        <body name="hand" pos=".2 0 0">
          <joint name="wrist" type="ball" stiffness=".1" damping=".01" armature=".002"/>
          <geom name="hand" class="ghost" type="ellipsoid" size=".05 .03 .02" pos=".05 0 0"/>
          <camera pos="0 0 .1" euler="0 .3 0"/>
        </body>
      </body>
    </body>
    <body name="crate" simple="false" pos="1 0 .045">
      <freejoint/>
      <geom name="crate" type="box" size=".1 .08 .05" friction=".6" pos=".002 0 0"/>
      <site name="crate" pos="0 0 .02"/>
    </body>
    <body name="ball" simple="false" pos="1 0 .135"><freejoint/><geom name="ball" size=".045" pos="0 .002 0" condim="6" friction=".7 .02 .01"/></body>
    <body name="roller" simple="false" pos="1 1 .035"><freejoint/><geom name="roller" type="capsule" size=".04 .1" euler="1.57 0 0"/></body>
    <body name="chock" simple="false" pos="-.6 1 -.003"><freejoint/><geom name="chock" type="mesh" mesh="wedge"/></body>
    <body name="bob" simple="false" pos="0 -1 .8"><freejoint/><geom name="bob" class="ghost" type="cylinder" size=".04 .06" pos=".002 0 0"/></body>
  </worldbody>
  <contact><pair geom1="floor" geom2="roller" friction=".5 .3 .01 .001 .001"/></contact>
  <equality><connect body1="bob" body2="handle" anchor="0 0 .1"/></equality>
  <tendon>
    <fixed name="link" stiffness="3" damping=".2" armature=".02" frictionloss=".1" range="-.01 .01" springlength=".02 .03"
           actuatorfrclimited="true" actuatorfrcrange="-.2 .2">
      <joint joint="elbow" coef=".5"/><joint joint="reach" coef="-1"/>
    </fixed>
    <spatial name="cord" stiffness="5" damping=".3" armature=".1"><site site="post"/><site site="tip"/></spatial>
  </tendon>
  <actuator>
    <position joint="shoulder" kp="5" kv=".1"/>
    <motor tendon="link" gear="2"/>
    <general joint="elbow" dyntype="filter" dynprm=".05" gainprm="2" forcerange="-.05 .05"/>
    <motor cranksite="pin" slidersite="rail" cranklength=".35" gear=".1"/>
    <general joint="reach" gainprm="3" biastype="affine" biasprm=".1 -2 -.1"/>
  </actuator>
  <sensor>
    <contact geom1="floor" geom2="crate" data="found force torque dist pos normal tangent" num="2" reduce="mindist"/>
    <contact body1="crate" data="found force torque pos" reduce="netforce"/>
    <contact subtree1="ball" subtree2="crate" data="found force torque dist pos normal" num="2"/>
    <contact geom2="roller" data="force normal" reduce="maxforce"/>
    <contact site="zone"/>
    <contact body1="bob" data="found force"/>
    <contact/>
    <distance geom1="hand" geom2="floor" cutoff="5"/>
    <distance body1="ball" body2="roller" cutoff="5"/>
    <distance geom1="crate" geom2="wall" cutoff=".5"/>
    <normal geom1="ball" geom2="upper" cutoff="5"/>
    <fromto geom1="ball" geom2="wall" cutoff="5"/>
    <fromto geom1="chock" geom2="ball" cutoff="5"/>
    <insidesite site="zone" objtype="xbody" objname="ball"/>
    <insidesite site="zone" objtype="geom" objname="roller"/>
    <camprojection site="tip" camera="fixed"/>
    <camprojection site="tip" camera="lens"/>
    <e_potential/><e_kinetic/>
    <user dim="2"/>
    <magnetometer site="tip"/><accelerometer site="crate"/><rangefinder site="tip"/>
    <tendonactuatorfrc tendon="link"/><jointactuatorfrc joint="shoulder"/>
  </sensor>
  <keyframe>
    <key name="pushed" time="2" ctrl=".1 .2 .3 .4 .5" act=".2" mpos="0 -1 1.1"/>
    <key name="idle" time="3"/>
  </keyframe>
</mujoco>
