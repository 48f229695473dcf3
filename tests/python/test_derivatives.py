"""transition_fd, against MuJoCo's own in double precision."""

import copy

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import trine
import trine.mujoco as mjw


def mujocos(model, data):
    n = 2 * model.nv + model.na
    a, b = np.zeros((n, n)), np.zeros((n, model.nu))
    mujoco.mjd_transitionFD(model, data, 1e-7, True, a, b, None, None)
    return a, b


def assert_matches(ours, model, data):
    """To 1%: the positions' and the velocities' rows, each by positions, velocities and controls."""
    parts = slice(model.nv), slice(model.nv, None)
    a, b = mujocos(model, data)
    for rows in parts:
        blocks = [(ours[0][rows, columns], a[rows, columns]) for columns in parts]
        for found, wanted in [*blocks, (ours[1][rows], b[rows])]:
            assert np.linalg.norm(found - wanted) <= 0.01 * np.linalg.norm(wanted)


def test_each_world_has_its_own_state_and_model_and_is_left_alone(arm):
    rng = np.random.default_rng(0)
    heavy = copy.copy(arm)
    heavy.dof_armature[:2] = 0.05
    states = [mujoco.MjData(model) for model in (arm, heavy)]
    m, d = mjw.put_model(arm), mjw.make_data(arm, nworld=2)
    for data in states:
        mujoco.mj_resetDataKeyframe(arm, data, 0)
        data.qvel, data.act = rng.normal(size=arm.nv), 0.3
        mujoco.mj_integratePos(arm, data.qpos, rng.normal(size=arm.nv), 0.5)
    for name in ("qpos", "qvel", "act", "ctrl"):
        getattr(d, name).assign([getattr(data, name) for data in states])
    m.dof_armature = np.stack([arm.dof_armature, heavy.dof_armature])

    before = d.qpos.numpy()
    a, b = mjw.transition_fd(m, d)
    assert_matches((a[0], b[0]), arm, states[0])
    assert_matches((a[1], b[1]), heavy, states[1])
    assert_array_equal(d.qpos.numpy(), before)


def test_a_robot_that_stands_on_its_contacts(assets):
    model = mujoco.MjModel.from_xml_path(str(assets / "strider.xml"))
    data = mujoco.MjData(model)
    mujoco.mj_resetDataKeyframe(model, data, model.key("stand").id)
    mujoco.mj_step(model, data, 300)
    assert data.ncon >= 4
    a, b = mjw.transition_fd(mjw.put_model(model), mjw.put_data(model, data, nworld=200))  # several launches on a CPU
    assert_matches((a[0], b[0]), model, data)
    assert_array_equal(a, np.broadcast_to(a[0], a.shape))


def test_a_control_at_its_limit_is_differenced_on_one_side_and_beyond_it_has_no_effect(slider):
    m, d = mjw.put_model(slider), mjw.make_data(slider, nworld=3)
    d.ctrl.assign([[0], [100], [150]])
    assert mjw.transition_fd(m, d)[1][:, 1, 0] == pytest.approx([0.01, 0.01, 0], rel=1e-3)
    with pytest.raises(trine.InputError, match="float32"):
        mjw.transition_fd(m, d, 1e-8)
