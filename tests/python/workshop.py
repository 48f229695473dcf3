"""A model with something of every kind, and MuJoCo's own results for it."""

from pathlib import Path

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose

import trine.mujoco as mjw
from trine.lib import _core

INPUTS = ("qpos", "qvel", "act", "ctrl", "mocap_pos", "qfrc_applied", "xfrc_applied")
OUTPUTS = [
    field.name
    for field in _core.Field
    if not _core.field_info(field).writable and not _core.field_info(field).lists_contacts and field.name != "contacts"
]

with_our_mujoco = pytest.mark.skipif(mujoco.__version__ != "3.12.0", reason="the reference is MuJoCo 3.12")


def load():
    return mujoco.MjModel.from_xml_path(str(Path(__file__).with_name("workshop.xml")))


def random_state(model, random):
    """Near the model's own pose, so that the same geoms touch."""
    data = mujoco.MjData(model)
    mujoco.mj_integratePos(
        model, data.qpos, random.uniform(-1, 1, model.nv) * np.where(np.arange(model.nv) < 6, 0.2, 0.002), 1
    )
    for name, scale in (("qvel", 0.2), ("act", 1), ("ctrl", 1), ("qfrc_applied", 0.02), ("xfrc_applied", 0.02)):
        getattr(data, name)[:] = random.uniform(-scale, scale, getattr(data, name).shape)
    data.mocap_pos += random.uniform(-0.01, 0.01, 3)
    for name in INPUTS:
        getattr(data, name)[:] = getattr(data, name).astype(np.float32)
    return data


def put_states(d, states):
    for name in INPUTS:
        getattr(d, name).assign([getattr(state, name) for state in states])


def forward(model, data):
    mujoco.mj_forward(model, data)
    mujoco.mj_rnePostConstraint(model, data)
    data.cfrc_int[0] = 0  # MuJoCo adds up wrenches about different points there
    mujoco.mj_subtreeVel(model, data)
    return data


def worlds_at(model, states, backend):
    m, d = mjw.put_model(model), mjw.make_data(model, len(states), backend=backend)
    put_states(d, states)
    return m, d


def assert_close(ours, theirs, name, tolerance=2e-4):
    """Relative to the largest value, since float32 loses the small ones in sums of the large."""
    theirs = np.asarray(theirs, float)
    assert_allclose(
        np.reshape(ours, theirs.shape),
        theirs,
        rtol=0,
        atol=tolerance * max(1, np.abs(theirs).max(initial=0)),
        err_msg=name,
    )


def assert_same_outputs(model, d, references):
    for name in OUTPUTS:
        for world, (ours, reference) in enumerate(zip(getattr(d, name).numpy(), references, strict=True)):
            if name != "sensordata":
                assert_close(ours, getattr(reference, name), f"{name} of world {world}")
                continue
            for sensor, (first, size) in enumerate(zip(model.sensor_adr, model.sensor_dim, strict=True)):
                assert_close(
                    ours[first:][:size], reference.sensordata[first:][:size], f"sensor {sensor} of world {world}", 1e-3
                )
