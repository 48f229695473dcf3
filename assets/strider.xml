<mujoco model="Strider">
  <!-- A 5 kg quadruped on position servos, and some things for it to walk into. strider_trot.csv makes it trot. -->
  <compiler angle="radian"/>
  <option integrator="implicitfast"/>

  <default>
    <geom friction="0.8"/>
    <default class="leg">
      <joint axis="0 1 0" damping="0.1" armature="0.005" frictionloss="0.05"/>
      <geom type="capsule" fromto="0 0 0 0 0 -0.12" material="limb"/>
    </default>
    <default class="foot">
      <geom type="sphere" size="0.02" pos="0 0 -0.12" mass="0.03" material="rubber"/>
    </default>
    <position kp="25" kv="0.4" forcerange="-8 8" inheritrange="1"/>
  </default>

  <asset>
    <texture name="tiles" type="2d" builtin="checker" rgb1="0.82 0.82 0.8" rgb2="0.72 0.72 0.7" width="128" height="128"/>
    <material name="floor" texture="tiles" texuniform="true" texrepeat="4 4"/>
    <material name="shell" rgba="0.95 0.5 0.1 1"/>
    <material name="limb" rgba="0.35 0.38 0.42 1"/>
    <material name="rubber" rgba="0.1 0.1 0.1 1"/>
    <material name="toy" rgba="0.2 0.55 0.85 1"/>
    <mesh name="nose" vertex="0 0.06 0.03  0 -0.06 0.03  0 0.06 -0.03  0 -0.06 -0.03
                              0.07 0.03 0.005  0.07 -0.03 0.005  0.07 0.03 -0.025  0.07 -0.03 -0.025"/>
  </asset>

  <worldbody>
    <light pos="1 -1 3" dir="-0.3 0.3 -1" directional="true"/>
    <geom name="floor" type="plane" size="0 0 0.05" material="floor"/>

    <body name="trunk" pos="0 0 0.26">
      <freejoint name="trunk"/>
      <geom type="box" size="0.17 0.07 0.035" mass="3.3" material="shell"/>
      <geom type="mesh" mesh="nose" pos="0.17 0 0" mass="0.1" material="shell"/>
      <site name="imu"/>
      <body name="front_left_thigh" pos="0.14 0.1 0" childclass="leg">
        <joint name="front_left_hip" range="-0.6 1.8"/>
        <geom size="0.018" mass="0.25"/>
        <body name="front_left_shin" pos="0 0 -0.12">
          <joint name="front_left_knee" range="-2.4 0"/>
          <geom size="0.012" mass="0.12"/>
          <geom class="foot"/>
        </body>
      </body>
      <body name="front_right_thigh" pos="0.14 -0.1 0" childclass="leg">
        <joint name="front_right_hip" range="-0.6 1.8"/>
        <geom size="0.018" mass="0.25"/>
        <body name="front_right_shin" pos="0 0 -0.12">
          <joint name="front_right_knee" range="-2.4 0"/>
          <geom size="0.012" mass="0.12"/>
          <geom class="foot"/>
        </body>
      </body>
      <body name="rear_left_thigh" pos="-0.14 0.1 0" childclass="leg">
        <joint name="rear_left_hip" range="-0.6 1.8"/>
        <geom size="0.018" mass="0.25"/>
        <body name="rear_left_shin" pos="0 0 -0.12">
          <joint name="rear_left_knee" range="-2.4 0"/>
          <geom size="0.012" mass="0.12"/>
          <geom class="foot"/>
        </body>
      </body>
      <body name="rear_right_thigh" pos="-0.14 -0.1 0" childclass="leg">
        <joint name="rear_right_hip" range="-0.6 1.8"/>
        <geom size="0.018" mass="0.25"/>
        <body name="rear_right_shin" pos="0 0 -0.12">
          <joint name="rear_right_knee" range="-2.4 0"/>
          <geom size="0.012" mass="0.12"/>
          <geom class="foot"/>
        </body>
      </body>
    </body>

    <body name="ball" pos="0.7 0.08 0.05">
      <freejoint name="ball"/>
      <geom size="0.05" mass="0.06" condim="6" friction="0.8 0.005 0.001" material="toy"/>
    </body>
    <body name="can" pos="1 -0.02 0.12">
      <freejoint name="can"/>
      <geom type="cylinder" size="0.03 0.12" mass="0.05" material="toy"/>
    </body>
  </worldbody>

  <actuator>
    <position name="front_left_hip" joint="front_left_hip"/>
    <position name="front_left_knee" joint="front_left_knee"/>
    <position name="front_right_hip" joint="front_right_hip"/>
    <position name="front_right_knee" joint="front_right_knee"/>
    <position name="rear_left_hip" joint="rear_left_hip"/>
    <position name="rear_left_knee" joint="rear_left_knee"/>
    <position name="rear_right_hip" joint="rear_right_hip"/>
    <position name="rear_right_knee" joint="rear_right_knee"/>
  </actuator>

  <sensor>
    <gyro name="gyro" site="imu"/>
    <accelerometer name="accelerometer" site="imu"/>
  </sensor>

  <keyframe>
    <key name="stand" ctrl="0.7 -1.4  0.7 -1.4  0.7 -1.4  0.7 -1.4"
         qpos="0 0 0.2036 1 0 0 0  0.7 -1.4  0.7 -1.4  0.7 -1.4  0.7 -1.4  0.7 0.08 0.05 1 0 0 0  1 -0.02 0.12 1 0 0 0"/>
  </keyframe>
</mujoco>
