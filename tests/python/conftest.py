"""These tests run against the installed package, with any version of mujoco."""

import os
import signal
from pathlib import Path

import mujoco
import numpy as np
import pytest

import trine
import trine.mujoco as mjw

# Smooth, so that single precision stays close to MuJoCo, and with something in every field.
ARM = """<mujoco model="arm">
  <option timestep="0.005"/>
  <default><geom contype="0" conaffinity="0"/><joint damping="0.1"/></default>
  <worldbody>
    <body name="target" mocap="true" pos="0.5 0 1"><geom size="0.02"/></body>
    <body name="upper" pos="0 0 1">
      <joint name="shoulder" axis="0 1 0"/><geom type="capsule" fromto="0 0 0 0.3 0 0" size="0.03"/>
      <body name="lower" pos="0.3 0 0">
        <joint name="elbow" axis="0 1 0"/><geom type="capsule" fromto="0 0 0 0.3 0 0" size="0.03"/>
        <site name="tip" pos="0.3 0 0"/>
      </body>
    </body>
    <body name="stone" pos="0 1 2"><freejoint name="stone"/><geom type="box" size="0.05 0.04 0.03"/></body>
  </worldbody>
  <equality><joint joint1="elbow" active="false"/></equality>
  <actuator>
    <motor name="shoulder" joint="shoulder"/>
    <general name="elbow" joint="elbow" dyntype="filter" dynprm="0.05"/>
  </actuator>
  <sensor>
    <jointvel joint="elbow"/><framepos objtype="site" objname="tip" reftype="xbody" refname="target"/><clock/>
  </sensor>
  <keyframe><key name="bent" qpos="0.3 -0.6 0 1 2 1 0 0 0" ctrl="1 -1"/></keyframe>
</mujoco>"""

# One kilogram, so each step adds ctrl / 100 to qvel.
SLIDER = """<mujoco model="slider">
  <option timestep="0.01"/>
  <worldbody>
    <body name="cart"><joint name="x" type="slide" axis="1 0 0"/><geom size="0.1" mass="1"/></body>
  </worldbody>
  <actuator><motor name="push" joint="x" ctrlrange="-100 100"/></actuator>
  <sensor><jointpos joint="x"/></sensor>
</mujoco>"""


@pytest.fixture
def assets():
    return Path(__file__).parents[2] / "assets"


@pytest.fixture
def arm():
    return mujoco.MjModel.from_xml_string(ARM)


@pytest.fixture
def slider():
    return mujoco.MjModel.from_xml_string(SLIDER)


@pytest.fixture
def slider_file(tmp_path):
    path = tmp_path / "slider.xml"
    path.write_text(SLIDER)
    return path


@pytest.fixture
def wall():
    """One grey splat, 2 ahead of a camera at the origin, that fills its picture with an alpha of 0.6."""
    return trine.Splats([[0, 0, 2]], [[100, 100, 100]], [[1, 0, 0, 0]], [0.6], np.zeros((1, 1, 3)))


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def ctrl_c():
    """Call it to press Ctrl-C, which a job in the background would otherwise ignore."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda: os.kill(os.getpid(), signal.SIGINT)
    signal.signal(signal.SIGINT, before)


@pytest.fixture
def required():
    return os.environ.get("TRINE_REQUIRE", "").split(",")


@pytest.fixture(params=["cpu", "cuda", "vulkan"])
def backend(request, required, slider):
    if request.param in ("cpu", *required):
        return request.param
    if request.param == "vulkan":
        pytest.skip("Vulkan's kernels are slow to load, so it runs only if TRINE_REQUIRE names it")
    try:
        return mjw.make_data(slider, backend="cuda").backend
    except trine.InputError as error:
        pytest.skip(str(error))
