"""A model means to Trine what it means to the version of mujoco that compiled it, or is refused by name."""

import mujoco
import numpy as np
import pytest

import trine
import trine.mujoco as mjw

VERSION = tuple(int(part) for part in mujoco.mj_versionString().split(".")[:2])
STEPS = 100
TOLERANCE = 1e-3

# Every kind of joint. Nothing collides, and no constraint is active.
SKELETON = """
  <option gravity="1 -2 -9" magnetic=".1 -.4 .3"/>
  <default><geom type="box" size=".05 .08 .11" pos=".02 -.03 .04" contype="0" conaffinity="0"/></default>
  <worldbody>
    <site name="mast" pos=".5 .5 2"/>
    <body name="trunk" pos="0 0 1">
      <joint name="root" type="free" damping=".1"/><geom/><site name="imu" pos=".1 .05 0" euler="40 0 10"/>
      <body name="arm" pos=".2 0 0" euler="0 30 0">
        <joint name="shoulder" type="ball" stiffness="3" damping=".2" armature=".01"/><geom/>
        <geom name="knob" type="sphere" size=".07" pos="0 0 0"/><site name="beside" pos="0 0 .2"/>
        <body name="forearm" pos="0 .2 0">
          <joint name="reach" type="slide" axis="1 1 0" springref=".1" stiffness="40" damping="1"/>
          <joint name="elbow" axis="0 1 1" ref="20" armature=".02"/><geom/><site name="tip" pos="0 .1 .2"/>
        </body>
      </body>
      <body name="tail" pos="-.2 0 0" gravcomp=".5">
        <joint name="tail" axis="1 0 0" damping=".5" armature=".01"/><geom/><site name="sting" pos="-.1 0 .05"/>
      </body>
    </body>
  </worldbody>
  <sensor>
    <jointpos joint="reach"/><jointvel joint="tail"/><ballquat joint="shoulder"/><gyro site="imu"/>
    <velocimeter site="tip"/><accelerometer site="imu"/><magnetometer site="tip"/><subtreecom body="trunk"/><clock/>
    <framepos objtype="site" objname="tip" reftype="xbody" refname="tail"/><framequat objtype="geom" objname="knob"/>
  </sensor>"""

SINEW = '<tendon><spatial name="sinew" {}><site site="sting"/>{}<site site="tip"/></spatial></tendon>'

FEATURES = {
    "servos": """
      <actuator>
        <position name="servo" joint="elbow" kp="20" kv="1" ctrlrange="-.1 .1"/>
        <velocity joint="tail" kv="2" forcerange="-1 2"/>
        <general joint="reach" gear="2" gaintype="affine" gainprm="3 1 -.2" biastype="affine" biasprm="1 -4 -.5"/>
      </actuator>
      <sensor><actuatorfrc actuator="servo"/><force site="beside"/><torque site="beside"/></sensor>""",
    "tendons": SINEW.format('stiffness="8" damping="1"', '<geom geom="knob"/>')
    + """
      <tendon>
        <fixed name="belt" stiffness="3"><joint joint="elbow" coef=".5"/><joint joint="reach" coef="-2"/></fixed>
      </tendon>
      <actuator><position tendon="belt" kp="4"/><motor tendon="sinew" gear="3"/></actuator>
      <sensor><tendonpos tendon="sinew"/><tendonvel tendon="belt"/></sensor>""",
    "transmissions": """
      <actuator>
        <position joint="shoulder" gear=".5 1 -1" kp="2"/><motor site="tip" gear="1 2 0 .1 0 .3"/>
        <position site="tip" refsite="sting" gear="1 0 .5 0 0 0" kp="10"/>
        <position site="tip" refsite="beside" gear="0 0 0 0 1 .5" kp="1"/>
      </actuator>""",
    "activations": """
      <actuator>
        <intvelocity joint="elbow" kp="5" actrange="-.2 .6"/><position joint="tail" kp="3" timeconst=".01"/>
        <general joint="reach" dyntype="filter" dynprm=".05" gainprm="2"/>
        <muscle joint="elbow" lengthrange="-.3 .8" force="2"/>
      </actuator>""",
    "fluid": '<option density="50" viscosity=".3" wind="1 .5 -.3"/>',
}


def compile_with(more):
    return mujoco.MjModel.from_xml_string(f"<mujoco>{SKELETON}{more}</mujoco>")


def step_both(mjm, mjd, steps):
    m, d = mjw.put_model(mjm), mjw.put_data(mjm, mjd, nworld=1)
    for _ in range(steps):
        mjw.step(m, d)
        mujoco.mj_step(mjm, mjd)
    return d


def assert_follows_mujoco(mjm):
    mjd = mujoco.MjData(mjm)
    mjd.qvel[:] = 0.3 * np.sin(1 + np.arange(mjm.nv))
    mjd.ctrl[:] = 0.3 * np.cos(np.arange(mjm.nu))
    d = step_both(mjm, mjd, STEPS)
    assert np.abs(mjd.qpos - mjm.qpos0).max() > 10 * TOLERANCE
    for field in ("qpos", "qvel", "act", "sensordata"):
        np.testing.assert_allclose(getattr(d, field).numpy()[0], getattr(mjd, field), 0, TOLERANCE, err_msg=field)


@pytest.mark.parametrize("feature", FEATURES)
def test_features_follow_mujoco(feature):
    assert_follows_mujoco(compile_with(FEATURES[feature]))


@pytest.mark.parametrize("integrator", ["RK4", "implicitfast"])
def test_integrators_follow_mujoco(integrator):
    assert_follows_mujoco(compile_with(f'{FEATURES["servos"]}<option integrator="{integrator}"/>'))


@pytest.mark.parametrize("flag", ["gravity", "spring", "damper", "actuation", "clampctrl", "eulerdamp"])
def test_disable_flags_follow_mujoco(flag):
    assert_follows_mujoco(compile_with(f'{FEATURES["servos"]}<option><flag {flag}="disable"/></option>'))


def test_multiccd_is_not_taken_for_the_flag_that_later_got_its_bit():
    assert_follows_mujoco(compile_with('<option><flag multiccd="enable"/></option>'))


def test_a_ball_rests_where_margin_and_gap_put_it():
    mjm = mujoco.MjModel.from_xml_string("""<mujoco><worldbody>
      <geom type="plane" size="1 1 1"/>
      <body pos="0 0 .16"><freejoint/><geom size=".1" margin=".05" gap=".02"/></body>
    </worldbody></mujoco>""")
    mjd = mujoco.MjData(mjm)
    d = step_both(mjm, mjd, 5 * STEPS)
    assert mjd.qpos[2] == pytest.approx(0.13 if VERSION < (3, 9) else 0.15, abs=TOLERANCE)
    assert d.qpos.numpy()[0, 2] == pytest.approx(mjd.qpos[2], abs=TOLERANCE)


def limb(inside):
    return f'<worldbody><body pos="2 0 0"><geom/>{inside}</body></worldbody>'


MESH_ZONE = """<asset><mesh name="wedge" vertex="0 0 0  1 0 0  0 1 0  0 0 1"/></asset>
  <worldbody><site name="zone" type="mesh" mesh="wedge"/></worldbody>
  <sensor><touch name="skin" site="zone"/></sensor>"""
SPOOL = """<worldbody>
    <body><joint/><geom name="drum" type="cylinder" pos="0 0 0"/><site name="knot" pos=".05 0 0"/></body>
  </worldbody>
  <tendon><spatial name="line"><site site="knot"/><geom geom="drum" turns="1"/><site site="mast"/></spatial></tendon>"""

# The first version that needs the refusal, the MJCF, and what the message must say.
REFUSALS = [
    ((3, 6), '<option><flag sleep="enable"/></option>', "the sleep flag"),
    ((3, 6), '<actuator><general joint="tail" gaintype="user"/></actuator>', "the user gain type"),
    ((3, 7), limb('<joint name="stiff" stiffness="1 2"/>'), "polynomial stiffness: joint 'stiff'"),
    ((3, 11), limb('<geom name="belt" surfacevel="1 0 0 0 0 0"/>'), "surfacevel.*geom 'belt'"),
    ((3, 11), '<actuator><orientation joint="shoulder" kp="1"/></actuator>', "orientation transmissions"),
    ((3, 12), '<actuator><general joint="tail" gaintype="user"/></actuator>', "the user gain type"),
    ((3, 13), '<option integrator="discrete"/>', "the discrete integrator"),
    ((3, 13), MESH_ZONE, "mesh.*sensor 'skin'"),
    ((3, 14), '<option integrator="discrete" solver="CG"><flag ipc="enable"/></option>', "the ipc flag"),
    ((3, 14), SINEW.format("", "") + '<sensor><force name="load" site="beside"/></sensor>', "tendon.*sensor 'load'"),
    ((3, 15), '<actuator><position site="tip" refsite="imu" gear="0 0 0 1 0 0"/></actuator>', "refsite.*actuator 0"),
    ((4, 0), '<option><flag speculative="enable"/></option>', "the speculative flag"),
    ((4, 0), limb('<joint name="soft" stiffness="1" springyield="1"/>'), "springyield.*joint 'soft'"),
    ((4, 0), SINEW.format('stiffness="1" springyield="1"', ""), "springyield.*tendon 'sinew'"),
    ((4, 0), SINEW.format("", '<geom geom="knob" sidesite="beside"/>'), "sidesite.*tendon 'sinew'"),
    ((4, 0), '<sensor><accelerometer name="still" site="mast"/></sensor>', "static body.*sensor 'still'"),
    ((4, 1), '<option fricmix="min"/>', "fricmix"),
    ((4, 1), '<option solmix="series"/>', "solmix"),
    ((4, 1), SPOOL, "spool: tendon 'line'"),
    ((4, 2), SINEW.format('stiffness="1"', '<geom geom="knob" capstan=".3"/>'), "capstan friction: tendon 'sinew'"),
]


@pytest.mark.parametrize(("since", "more", "message"), REFUSALS, ids=[message for *_, message in REFUSALS])
def test_what_trine_lacks_is_refused_by_name(since, more, message):
    if since > VERSION:
        pytest.skip(f"needs mujoco {since[0]}.{since[1]}")
    mjm = compile_with(more)
    with pytest.raises(trine.InputError, match=message):
        mjw.put_model(mjm)
