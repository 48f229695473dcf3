<mujoco model="Hand">
  <!-- Three fingers and a thumb on position servos, palm up, with a 6 cm cube. -->
  <compiler angle="radian"/>
  <option integrator="implicitfast"/>

  <default>
    <default class="finger">
      <joint axis="0 -1 0" range="0 1.7" damping="0.03" armature="0.0002"/>
      <geom type="capsule" size="0.011" mass="0.025" friction="0.6" rgba="0.35 0.38 0.42 1"/>
      <default class="spread">
        <joint axis="0 0 1" range="-0.7 0.7"/>
      </default>
      <default class="pad">
        <geom fromto="0 0 0 0.03 0 0" friction="1" rgba="0.1 0.1 0.1 1"/>
      </default>
    </default>
    <position kp="1" forcerange="-0.5 0.5" inheritrange="1"/>
  </default>

  <asset>
    <texture type="skybox" builtin="gradient" rgb1="0.3 0.52 0.88" rgb2="1 1 0.95" width="32" height="32"/>
    <texture name="tiles" type="2d" builtin="checker" rgb1="0.82 0.82 0.8" rgb2="0.72 0.72 0.7" width="128" height="128"/>
    <material name="floor" texture="tiles" texuniform="true" texrepeat="16 16"/>
  </asset>

  <worldbody>
    <light pos="0.3 -0.3 1" dir="-0.3 0.3 -1" directional="true"/>
    <geom name="floor" type="plane" size="0 0 0.05" material="floor"/>

    <body name="palm" pos="0 0 0.15">
      <geom type="box" size="0.045 0.05 0.012" friction="0.4" contype="2" conaffinity="0" rgba="0.95 0.5 0.1 1"/>
      <body name="index_base" pos="0.035 0.034 0" euler="0 0 0.35" childclass="finger">
        <joint name="index_spread" class="spread"/>
        <joint name="index_knuckle" range="-0.3 1.6"/>
        <geom fromto="0 0 0 0.045 0 0"/>
        <body name="index_middle" pos="0.045 0 0">
          <joint name="index_middle"/>
          <geom fromto="0 0 0 0.036 0 0"/>
          <body name="index_end" pos="0.036 0 0">
            <joint name="index_end"/>
            <geom class="pad"/>
            <site name="index_tip" pos="0.03 0 0"/>
          </body>
        </body>
      </body>
      <body name="long_base" pos="0.042 0 0" childclass="finger">
        <joint name="long_spread" class="spread"/>
        <joint name="long_knuckle" range="-0.3 1.6"/>
        <geom fromto="0 0 0 0.045 0 0"/>
        <body name="long_middle" pos="0.045 0 0">
          <joint name="long_middle"/>
          <geom fromto="0 0 0 0.036 0 0"/>
          <body name="long_end" pos="0.036 0 0">
            <joint name="long_end"/>
            <geom class="pad"/>
            <site name="long_tip" pos="0.03 0 0"/>
          </body>
        </body>
      </body>
      <body name="ring_base" pos="0.035 -0.034 0" euler="0 0 -0.35" childclass="finger">
        <joint name="ring_spread" class="spread"/>
        <joint name="ring_knuckle" range="-0.3 1.6"/>
        <geom fromto="0 0 0 0.045 0 0"/>
        <body name="ring_middle" pos="0.045 0 0">
          <joint name="ring_middle"/>
          <geom fromto="0 0 0 0.036 0 0"/>
          <body name="ring_end" pos="0.036 0 0">
            <joint name="ring_end"/>
            <geom class="pad"/>
            <site name="ring_tip" pos="0.03 0 0"/>
          </body>
        </body>
      </body>
      <body name="thumb_base" pos="-0.038 0.02 0" euler="0 0 2.8" childclass="finger">
        <joint name="thumb_spread" class="spread"/>
        <joint name="thumb_knuckle" range="-0.3 1.6"/>
        <geom fromto="0 0 0 0.045 0 0"/>
        <body name="thumb_middle" pos="0.045 0 0">
          <joint name="thumb_middle"/>
          <geom fromto="0 0 0 0.036 0 0"/>
          <body name="thumb_end" pos="0.036 0 0">
            <joint name="thumb_end"/>
            <geom class="pad"/>
            <site name="thumb_tip" pos="0.03 0 0"/>
          </body>
        </body>
      </body>
    </body>

    <body name="cube" pos="0 0 0.192">
      <freejoint name="cube"/>
      <geom type="box" size="0.03 0.03 0.03" mass="0.08" friction="0.4" conaffinity="3" rgba="0.2 0.55 0.85 1"/>
    </body>
  </worldbody>

  <actuator>
    <position name="index_spread" joint="index_spread"/>
    <position name="index_knuckle" joint="index_knuckle"/>
    <position name="index_middle" joint="index_middle"/>
    <position name="index_end" joint="index_end"/>
    <position name="long_spread" joint="long_spread"/>
    <position name="long_knuckle" joint="long_knuckle"/>
    <position name="long_middle" joint="long_middle"/>
    <position name="long_end" joint="long_end"/>
    <position name="ring_spread" joint="ring_spread"/>
    <position name="ring_knuckle" joint="ring_knuckle"/>
    <position name="ring_middle" joint="ring_middle"/>
    <position name="ring_end" joint="ring_end"/>
    <position name="thumb_spread" joint="thumb_spread"/>
    <position name="thumb_knuckle" joint="thumb_knuckle"/>
    <position name="thumb_middle" joint="thumb_middle"/>
    <position name="thumb_end" joint="thumb_end"/>
  </actuator>

  <keyframe>
    <key name="ready" ctrl="0 0.7 1 0.6  0 0.7 1 0.6  0 0.7 1 0.6  0 0.7 1 0.6"
         qpos="0 0.7 1 0.6  0 0.7 1 0.6  0 0.7 1 0.6  0 0.7 1 0.6  0 0 0.192 1 0 0 0"/>
  </keyframe>
</mujoco>
