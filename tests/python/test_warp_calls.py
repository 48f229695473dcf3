"""trine.mujoco, against MuJoCo's steps and MuJoCo Warp's shapes."""

import copy
import inspect

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import trine
import trine.mujoco as mjw

INPUTS = ("qpos", "qvel", "act", "ctrl", "mocap_pos", "mocap_quat", "qfrc_applied", "xfrc_applied")
FIELDS = ("time", *INPUTS, "sensordata", "xpos", "xquat")


def random_data(model, random):
    data = mujoco.MjData(model)
    data.time = 1.5
    for name in INPUTS:
        getattr(data, name)[:] += random.uniform(-0.2, 0.2, getattr(data, name).shape)
    data.xfrc_applied[:, 3:] /= 100
    data.qfrc_applied[5:] /= 100
    mujoco.mj_normalizeQuat(model, data.qpos)
    mujoco.mju_normalize4(data.mocap_quat[0])
    return data


def assert_worlds_match(d, datas):
    for name in FIELDS:
        assert_allclose(getattr(d, name).numpy(), [getattr(data, name) for data in datas], atol=5e-5, err_msg=name)


def test_each_world_switches_its_own_equalities(arm, random):
    held = random_data(arm, random)
    loose = copy.copy(held)
    held.eq_active[0] = True
    m, d = mjw.put_model(arm), mjw.put_data(arm, held, nworld=2)
    assert d.eq_active.numpy().tolist() == [[1], [1]]
    d.eq_active.assign(np.array([[True], [False]]))
    for _ in range(5):
        mjw.step(m, d)
        for data in (held, loose):
            mujoco.mj_step(arm, data)
    assert_worlds_match(d, [held, loose])
    assert not d.unconverged.any()
    mjw.get_data_into(held, arm, d, 1)
    assert not held.eq_active[0]


def test_a_mesh_rests_on_a_box_as_in_this_mujoco():
    model = mujoco.MjModel.from_xml_string(
        """<mujoco><asset><mesh name="wedge" vertex="0 0 0  .2 0 0  0 .1 0  .2 .1 0  0 0 .1  0 .1 .1"/></asset>
        <worldbody><geom type="box" size="1 1 .1" pos="0 0 -.1"/>
        <body><freejoint/><geom type="mesh" mesh="wedge"/></body>
        </worldbody><option><flag multiccd="enable"/></option></mujoco>"""
    )
    m, d, data = mjw.put_model(model), mjw.make_data(model), mujoco.MjData(model)
    for _ in range(500):
        mjw.step(m, d)
        mujoco.mj_step(model, data)
    assert d.ncon.numpy()[0] == data.ncon == 4
    assert_allclose(d.qpos.numpy()[0, 2], data.qpos[2], atol=1e-4)


def test_signatures_are_warps():
    capacities = "nworld nconmax nccdmax njmax njmax_nnz naconmax naccdmax nvmax"
    for call, names in {
        mjw.put_model: "mjm batch_sizes",
        mjw.make_data: f"mjm {capacities}",
        mjw.put_data: f"mjm mjd {capacities}",
        mjw.get_data_into: "result mjm d world_id",
        mjw.step: "m d",
        mjw.forward: "m d",
        mjw.reset_data: "m d reset",
    }.items():
        parameters = inspect.signature(call).parameters.values()
        assert [each.name for each in parameters if each.kind == each.POSITIONAL_OR_KEYWORD] == names.split()


def test_shapes_are_warps(arm):
    m, d, data = mjw.put_model(arm), mjw.make_data(arm, nworld=3), mujoco.MjData(arm)
    assert (m.nq, m.nv, m.nu, m.na, m.nbody, m.nmocap, m.nsensordata, d.nworld) == (9, 8, 2, 1, 5, 1, 5, 3)
    for name in FIELDS:
        shape = (3, *np.shape(getattr(data, name)))
        values = getattr(d, name).numpy()
        assert (getattr(d, name).shape, values.shape, values.dtype) == (shape[:2], shape, np.float32)


def test_fields_may_be_empty(slider, backend):
    d = mjw.make_data(slider, nworld=2, backend=backend)
    d.act.assign(np.zeros((2, 0)))
    assert (d.act.numpy().shape, d.mocap_quat.numpy().shape) == ((2, 0), (2, 0, 4))


def test_worlds_step_as_mujoco_does(arm, random, backend):
    m, d = mjw.put_model(arm), mjw.make_data(arm, nworld=3, backend=backend)
    datas = [random_data(arm, random) for _ in range(3)]
    for name in ("time", *INPUTS):
        getattr(d, name).assign([getattr(data, name) for data in datas])
    for _ in range(20):
        mjw.step(m, d)
        for data in datas:
            mujoco.mj_step(arm, data)
    assert_worlds_match(d, datas)

    mjw.forward(m, d)
    for data in datas:
        mujoco.mj_forward(arm, data)
    assert_worlds_match(d, datas)
    assert d.backend == backend


def test_site_xpos_is_mujocos_from_its_first_use_on(arm, random, backend):
    m, d = mjw.put_model(arm), mjw.make_data(arm, nworld=3, backend=backend)
    datas = [random_data(arm, random) for _ in range(3)]
    for name in INPUTS:
        getattr(d, name).assign([getattr(data, name) for data in datas])
    assert "site_xpos" in dir(d)
    assert (d.site_xpos.shape, d.site_xpos.numpy().shape) == ((3, 1), (3, 1, 3))
    for data in datas:
        mujoco.mj_forward(arm, data)
    assert_allclose(d.site_xpos.numpy(), [data.site_xpos for data in datas], atol=1e-6)

    for _ in range(20):
        mjw.step(m, d)
        for data in datas:
            mujoco.mj_step(arm, data)
    assert_allclose(d.site_xpos.numpy(), [data.site_xpos for data in datas], atol=5e-5)


def test_ncon_is_an_array_of_integers():
    model = mujoco.MjModel.from_xml_string(
        """<mujoco><worldbody><geom type="plane" size="0 0 1"/>
        <body><joint type="slide"/><geom type="box" size="1 1 1"/></body></worldbody></mujoco>"""
    )
    d = mjw.make_data(model, nworld=2, backend="cpu")
    d.qpos.assign([[0.99], [2]])
    for values in (d.ncon.numpy(), np.from_dlpack(d.ncon)):
        assert (values.dtype, values.tolist()) == (np.int32, [4, 0])


def test_a_robot_stands_where_mujocos_does(assets, backend):
    model = mujoco.MjModel.from_xml_path(str(assets / "strider.xml"))
    data = mujoco.MjData(model)
    mujoco.mj_resetDataKeyframe(model, data, 0)
    m, d = mjw.put_model(model), mjw.put_data(model, data, nworld=2, nconmax=1, njmax=64, backend=backend)
    for _ in range(200):
        mjw.step(m, d)
    mujoco.mj_step(model, data, 200)
    assert_allclose(d.qpos.numpy()[:, 2], data.qpos[2], atol=2e-3)
    assert not d.overflowed.any()


def test_put_data_fills_every_world(arm, random, backend):
    data = random_data(arm, random)
    mujoco.mj_forward(arm, data)
    assert_worlds_match(mjw.put_data(arm, data, nworld=2, backend=backend), [data, data])


def test_get_data_into_takes_one_world_ready_to_draw(arm, random):
    data, result = random_data(arm, random), mujoco.MjData(arm)
    mujoco.mj_forward(arm, data)
    m, d = mjw.put_model(arm), mjw.put_data(arm, data, nworld=3)
    mjw.reset_data(m, d, [True, False, True])
    mjw.forward(m, d)
    mjw.get_data_into(result, arm, d, world_id=1)
    for name in (*FIELDS, "geom_xpos", "geom_xmat", "site_xpos"):
        assert_allclose(getattr(result, name), getattr(data, name), atol=1e-6, err_msg=name)


@pytest.mark.parametrize("mask", [None, [True, False, True], np.array([0, 7, 0]), [False] * 3])
def test_reset_touches_only_the_masked_worlds(arm, random, mask, backend):
    m, d = mjw.put_model(arm), mjw.put_data(arm, random_data(arm, random), nworld=3, backend=backend)
    mjw.step(m, d)
    expected = {name: getattr(d, name).numpy() for name in ("time", *INPUTS)}
    mjw.reset_data(m, d, mask)
    fresh = mujoco.MjData(arm)
    for name, values in expected.items():
        values[slice(None) if mask is None else np.array(mask, bool)] = getattr(fresh, name)
        assert_array_equal(getattr(d, name).numpy(), values, err_msg=name)


def test_a_diverged_world_shows_nan_and_lives_again_once_its_state_is_rewritten(slider, backend):
    m, d = mjw.put_model(slider), mjw.make_data(slider, nworld=3, backend=backend)
    d.qfrc_applied.assign([[0], [np.inf], [1]])
    mjw.step(m, d)
    assert d.diverged.tolist() == [False, True, False]
    assert_allclose(d.qvel.numpy()[:, 0], [0, np.nan, 0.01], rtol=1e-6)
    assert np.isnan(d.qpos.numpy()[1, 0])
    mjw.forward(m, d)
    assert np.isnan(d.sensordata.numpy()[:, 0]).tolist() == [False, True, False]

    d.qfrc_applied.assign([[1], [1], [1]])
    d.qpos.assign(np.zeros((3, 1)))
    d.qvel.assign(np.zeros((3, 1)))
    mjw.step(m, d)
    assert_allclose(d.qvel.numpy()[:, 0], 0.01, rtol=1e-6)
    assert not d.diverged.any()


def test_a_reset_clears_a_divergence(slider, backend):
    m, d = mjw.put_model(slider), mjw.make_data(slider, nworld=2, backend=backend)
    d.qfrc_applied.assign([[0], [np.inf]])
    mjw.step(m, d)
    mjw.reset_data(m, d, d.diverged)
    assert not d.diverged.any()
    assert_array_equal(d.qvel.numpy(), 0)


def test_contact_overflow_is_reported(assets):
    model = mujoco.MjModel.from_xml_path(str(assets / "strider.xml"))
    m, d = mjw.put_model(model), mjw.make_data(model, max_contacts=1)
    for _ in range(50):
        mjw.step(m, d)
    assert d.overflowed.tolist() == [True]


def test_parameters_vary_the_worlds(slider):
    m, d = mjw.put_model(slider), mjw.make_data(slider, nworld=2, parameters={"body_mass": [[0, 1], [0, 4]]})
    d.ctrl.assign([[8], [8]])
    mjw.step(m, d)
    assert_allclose(d.qvel.numpy(), [[0.08], [0.02]], rtol=1e-6)


def test_assign_takes_any_layout(arm):
    d, other = mjw.make_data(arm, nworld=2), mjw.make_data(arm, nworld=2)
    for values in (np.arange(4).reshape(2, 2).T, np.arange(8.0).reshape(2, 4)[:, ::2], np.ones((2, 2), ">f2")):
        d.ctrl.assign(values)
        other.ctrl.assign(d.ctrl)
        assert_array_equal(other.ctrl, values)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda a, m, d: d.qpos.assign(np.zeros(9)), r"qpos must have shape \(2, 9\), and has \(9,\)"),
        (lambda a, m, d: d.qpos.assign(np.zeros((9, 2))), "qpos must have shape"),
        (lambda a, m, d: d.mocap_pos.assign(np.zeros((2, 3))), r"mocap_pos must have shape \(2, 1, 3\)"),
        (lambda a, m, d: d.ctrl.assign(np.zeros((2, 2), complex)), "ctrl .* dtype complex128"),
        (lambda a, m, d: d.ctrl.assign([[1, 2], [3]]), "ctrl"),
        (lambda a, m, d: d.ctrl.assign(None), "ctrl"),
        (lambda a, m, d: d.xpos.assign(d.xpos.numpy()), "xpos"),
        (lambda a, m, d: mjw.reset_data(m, d, [True]), r"reset must have shape \(2,\)"),
        (lambda a, m, d: mjw.reset_data(m, d, [0.0, 1.0]), "reset .* dtype float64"),
        (lambda a, m, d: mjw.get_data_into(mujoco.MjData(a), a, d, 2), "world_id"),
        (lambda a, m, d: mjw.put_model(a, {"body_mass": 0}), "batch_sizes"),
        (lambda a, m, d: mjw.make_data(a, nworld=0), "nworld"),
        (lambda a, m, d: mjw.make_data(a, njmax=-1), "njmax"),
        (lambda a, m, d: mjw.make_data(a, nconmax=8, max_contacts=8), "nconmax"),
        (lambda a, m, d: mjw.make_data(a, backend="metal"), "backend"),
        (lambda a, m, d: mjw.make_data(a, backend="cpu", stream=4), "stream"),
        (lambda a, m, d: mjw.make_data(a, contact="soft"), "contact must be one of anchored, comfree"),
        (lambda a, m, d: mjw.make_data(a, sweeps=1.5), "sweeps"),
        (lambda a, m, d: mjw.make_data(a, contact="mujoco", sweeps=8), "sweeps is for the contact mode anchored"),
        (lambda a, m, d: mjw.make_data(a, 2, parameters={"body_mass": np.ones((5, 2))}), "body_mass"),
        (lambda a, m, d: mjw.make_data(a, 2, parameters={"body_mass": np.ones((2, 4))}), "body_mass"),
        (lambda a, m, d: mjw.make_data(a, 2, parameters={"colour": [1, 2]}), "colour"),
    ],
)
def test_bad_arguments_are_named(arm, call, message):
    with pytest.raises(trine.InputError, match=message):
        call(arm, mjw.put_model(arm), mjw.make_data(arm, nworld=2))


def test_what_would_be_ignored_is_refused(arm, slider):
    m, d = mjw.put_model(arm), mjw.make_data(arm)
    with pytest.raises(AttributeError, match="qpos"):
        d.qpos = np.zeros((1, 9))
    with pytest.raises(AttributeError, match="no 'qposs'; it has time, qpos"):
        _ = d.qposs
    with pytest.raises(TypeError, match="qposs"):
        trine.State(qposs=[0])
    with pytest.raises(TypeError, match="sweps"):
        mjw.make_data(arm, sweps=3)
    with pytest.raises(TypeError, match="m must be"):
        mjw.step(arm, d)
    with pytest.raises(trine.InputError, match=r"result\.qpos"):
        mjw.get_data_into(mujoco.MjData(slider), arm, d)
    with pytest.raises(trine.InputError, match=r"mjd\.qpos"):
        mjw.put_data(arm, mujoco.MjData(slider))
    arm.opt.timestep = 0.001
    with pytest.raises(trine.InputError, match="different models"):
        mjw.step(m, mjw.make_data(arm))
