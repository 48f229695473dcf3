"""trine.rollout, against mujoco.rollout."""

import copy
import inspect

import mujoco
import mujoco.rollout
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import trine
from trine.rollout import rollout

Spec = mujoco.mjtState


def state_of(model, data, spec=Spec.mjSTATE_FULLPHYSICS):
    state = np.empty(mujoco.mj_stateSize(model, int(spec)))
    mujoco.mj_getState(model, data, state, int(spec))
    return state


def starts(model, random, shape):
    state = np.tile(state_of(model, mujoco.MjData(model)), (*shape, 1))
    for part in (slice(0, 3), slice(1 + model.nq, None)):  # all but the stone's pose
        state[..., part] += random.uniform(0, 0.5, state[..., part].shape)
    return state


def assert_as_mujoco(model, data, *arguments, backend="auto", **keywords):
    state, sensordata = rollout(model, data, *arguments, backend=backend, **keywords)
    expected = mujoco.rollout.rollout(model, data, *arguments, **keywords)
    for ours, theirs in zip((state, sensordata), expected, strict=True):
        assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
        assert_allclose(ours, theirs, atol=5e-5)
    assert_array_equal(state[..., 0], expected[0][..., 0])
    return state


def test_the_signature_is_mujocos():
    ours, theirs = (
        [(each.name, each.kind, each.default) for each in inspect.signature(call).parameters.values()]
        for call in (rollout, mujoco.rollout.rollout)
    )
    assert ours[:-1] == theirs


@pytest.mark.parametrize(
    ("start", "control", "nstep"),
    [((3,), (3, 12), None), ((), (3, 12), None), ((3,), (12,), 12), ((1,), (3, 1), 12), ((), (), 5), ((), (), None)],
)
def test_shapes_are_tiled_as_in_mujoco(arm, random, backend, start, control, nstep):
    controls = random.uniform(-1, 1, (*control, arm.nu))
    assert_as_mujoco(arm, mujoco.MjData(arm), starts(arm, random, start), controls, nstep=nstep, backend=backend)


@pytest.mark.parametrize(
    "spec",
    [
        0,
        Spec.mjSTATE_QFRC_APPLIED.value,
        Spec.mjSTATE_CTRL | Spec.mjSTATE_XFRC_APPLIED,
        Spec.mjSTATE_MOCAP_POS | Spec.mjSTATE_MOCAP_QUAT,
        Spec.mjSTATE_USER.value,
    ],
)
def test_control_spec_chooses_the_inputs(arm, random, backend, spec):
    data, rows = mujoco.MjData(arm), []
    for _ in range(2 * 6):
        for name in ("ctrl", "qfrc_applied", "xfrc_applied", "mocap_pos", "mocap_quat"):
            getattr(data, name)[:] = random.uniform(-0.05, 0.05, getattr(data, name).shape)
        rows.append(state_of(arm, data, spec))
    control = np.array(rows).reshape(2, 6, len(rows[0]))
    assert_as_mujoco(arm, data, starts(arm, random, (2,)), control, control_spec=spec, backend=backend)


def test_control_switches_equalities(arm, random):
    control = np.array([[0, 0, 1, 1, 0, 1], [1, 1, 1, 0, 0, 0]])[..., np.newaxis]
    assert_as_mujoco(arm, mujoco.MjData(arm), starts(arm, random, (2,)), control, control_spec=Spec.mjSTATE_EQ_ACTIVE)


def test_without_control_data_counts_as_in_this_mujoco(arm, random):
    data = mujoco.MjData(arm)
    data.ctrl = 2, -1
    data.qfrc_applied[0] = 5  # which control_spec leaves out
    assert_as_mujoco(arm, data, starts(arm, random, (2,)), nstep=10)


def test_hints_change_nothing(arm, random):
    hints = {"initial_warmstart": np.ones(arm.nv), "chunk_size": 2, "persistent_pool": True}
    assert_as_mujoco(arm, [mujoco.MjData(arm) for _ in range(2)], starts(arm, random, (4,)), nstep=3, **hints)
    trine.rollout.shutdown_persistent_pool()


def test_each_rollout_may_have_its_own_model(arm, random):
    heavy, quick = copy.copy(arm), copy.copy(arm)
    heavy.body_mass[3] *= 3
    quick.opt.timestep = 0.001
    state = assert_as_mujoco([arm, heavy, copy.copy(arm), quick], mujoco.MjData(arm), starts(arm, random, ()), nstep=10)
    assert len(np.unique(state[:, -1, 1])) == 3


def test_parameters_do_as_a_list_of_models(slider):
    data, control = mujoco.MjData(slider), np.ones((2, 1, 1))
    for masses in ([1, 2], [4, 5]):
        state, _ = rollout(slider, data, np.zeros(3), control, parameters={"body_mass": np.c_[[0, 0], masses]})
        assert_allclose(state[:, 0, 2], 0.01 / np.array(masses), rtol=1e-6)


def test_an_edited_model_is_not_stale(arm, random):
    data, start = mujoco.MjData(arm), starts(arm, random, ())
    before = assert_as_mujoco(arm, data, start, nstep=10)
    arm.dof_damping[0] = 5
    damped = assert_as_mujoco(arm, data, start, nstep=10)
    arm.opt.gravity[2] = 0
    weightless = assert_as_mujoco(arm, data, start, nstep=10)
    assert len({state[0, -1, 1] for state in (before, damped, weightless)}) == 3


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_outputs_are_filled_in_place_and_set_the_shape(arm, random, dtype):
    data, start = mujoco.MjData(arm), starts(arm, random, ())
    state, sensordata = np.zeros((2, 4, len(start)), dtype), np.zeros((2, 4, arm.nsensordata), dtype)
    rollout(arm, data, start, state=state, sensordata=sensordata, skip_checks=True)
    expected = mujoco.rollout.rollout(arm, data, np.array([start, start]), nstep=4)
    assert_allclose(state, expected[0], atol=5e-6)
    assert_allclose(sensordata, expected[1], atol=5e-6)


def test_divergence_warns_and_spares_the_others(slider):
    control = np.ones((2, 4, 1))
    control[1, 2] = np.inf
    with pytest.warns(RuntimeWarning, match="1 of 2 rollouts, from number 1, diverged"):
        state, _ = rollout(slider, mujoco.MjData(slider), np.zeros(3), control, control_spec=Spec.mjSTATE_QFRC_APPLIED)
    assert_allclose(state[:, :, 2], [[0.01, 0.02, 0.03, 0.04], [0.01, 0.02, 0.02, 0.02]], rtol=1e-6)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"initial_state": np.zeros(5)}, r"initial_state must have shape \(nbatch, 19\), and has \(5,\)"),
        ({"initial_state": np.zeros((1, 1, 19))}, "initial_state"),
        ({"initial_state": np.zeros((0, 19))}, "initial_state"),
        ({"control": np.zeros((2, 3, 1))}, r"control must have shape \(nbatch, nstep, 2\)"),
        ({"control": np.zeros(2, complex)}, "control .* dtype"),
        ({"control": np.zeros((3, 4, 2))}, "nbatch is 2 in initial_state, but 3 in control"),
        ({"control": np.zeros((4, 2)), "nstep": 5}, "nstep is 5 in nstep, but 4 in control"),
        ({"control_spec": Spec.mjSTATE_QPOS}, "control_spec"),
        ({"nstep": 2.5}, "nstep"),
        ({"nstep": 0}, "nstep"),
        ({"initial_warmstart": np.zeros(3)}, "initial_warmstart"),
        ({"state": np.zeros((2, 1, 19), int)}, "state must be a writable"),
        ({"state": np.zeros((1, 1, 19))}, r"state must have shape \(2, 1, 19\)"),
        ({"sensordata": np.zeros((2, 1, 4))}, "sensordata"),
        ({"model": []}, "model"),
    ],
)
def test_bad_arguments_are_named(arm, random, keywords, message):
    good = {"model": arm, "data": mujoco.MjData(arm), "initial_state": starts(arm, random, (2,))}
    with pytest.raises(ValueError, match=message):
        rollout(**good | keywords)


def test_models_must_be_alike(arm, slider):
    with pytest.raises(ValueError, match="same sizes"):
        rollout([slider, arm], mujoco.MjData(slider), np.zeros(3))
