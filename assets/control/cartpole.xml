<mujoco model="Cart-pole">
  <!-- The pole hangs down at 0. The motor is too weak to lift it in one swing. -->
  <option timestep="0.01">
    <flag contact="disable"/>
  </option>

  <worldbody>
    <light pos="0 -2 3" dir="0 2 -3" directional="true"/>
    <geom name="rail" type="capsule" fromto="-1.6 0 1 1.6 0 1" size="0.01" rgba="0.35 0.38 0.42 1"/>
    <body name="cart" pos="0 0 1">
      <joint name="cart" type="slide" axis="1 0 0" range="-1.5 1.5" damping="0.1"/>
      <geom type="box" size="0.12 0.05 0.05" mass="1" rgba="0.95 0.5 0.1 1"/>
      <body name="pole" pos="0 -0.07 0">
        <joint name="pole" axis="0 1 0" damping="0.002"/>
        <geom type="capsule" fromto="0 0 0 0 0 -0.7" size="0.015" mass="0.15" rgba="0.2 0.55 0.85 1"/>
        <site name="tip" pos="0 0 -0.7"/>
      </body>
    </body>
  </worldbody>

  <actuator>
    <motor name="push" joint="cart" ctrlrange="-8 8"/>
  </actuator>
</mujoco>
