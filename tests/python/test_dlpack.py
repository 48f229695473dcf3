"""DLPack on the CPU, with NumPy as the other side. test_gpu.py has CUDA."""

import gc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import trine
import trine.mujoco as mjw

needs_numpy_2 = pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.2.5", reason="its views are read-only")


class OnlyDLPack:
    """An array of an older library, whose __dlpack__ takes no keywords."""

    def __init__(self, array):
        self.__dlpack_device__ = array.__dlpack_device__
        self.array = array

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)


@pytest.mark.parametrize("wrap", [lambda array: array, OnlyDLPack])
def test_views_follow_the_steps(arm, wrap):
    m, d = mjw.put_model(arm), mjw.make_data(arm, nworld=3, backend="cpu")
    names = ("time", "qpos", "qvel", "act", "ctrl", "sensordata", "xpos", "xquat", "mocap_pos", "xfrc_applied")
    views = {name: np.from_dlpack(wrap(getattr(d, name))) for name in names}
    for _ in range(3):
        mjw.step(m, d)
    seen = {name: view.copy() for name, view in views.items()}
    for name, values in seen.items():
        assert_array_equal(values, getattr(d, name).numpy(), err_msg=name)
    assert seen["qvel"].any()
    assert d.qpos.__dlpack_device__() == (1, 0)


@needs_numpy_2
def test_writes_to_a_view_reach_the_step(slider):
    m, d = mjw.put_model(slider), mjw.make_data(slider, nworld=2, backend="cpu")
    ctrl, qvel = np.from_dlpack(d.ctrl), np.from_dlpack(d.qvel)
    ctrl[1] = 3
    mjw.step(m, d)
    assert_allclose(qvel, [[0], [0.03]], rtol=1e-6)


def test_a_view_keeps_its_worlds_alive(slider):
    d = mjw.make_data(slider, nworld=100_000, backend="cpu")
    d.qpos.assign(np.full((100_000, 1), 7))
    view = np.from_dlpack(d.qpos)
    del d
    gc.collect()
    mjw.make_data(slider, nworld=100_000, backend="cpu")
    assert (view == 7).all()


def test_an_empty_field_has_a_view(slider):
    assert np.from_dlpack(mjw.make_data(slider, nworld=2, backend="cpu").mocap_pos).shape == (2, 0, 3)


@needs_numpy_2
def test_a_copy_is_made_on_request(slider, backend):
    d = mjw.make_data(slider, backend=backend)
    d.qpos.assign([[2]])
    copy = np.from_dlpack(d.qpos, device="cpu", copy=True)
    d.qpos.assign([[3]])
    assert copy.tolist() == [[2]]
    with pytest.raises(BufferError, match="qpos"):
        d.qpos.__dlpack__(dl_device=(2, 99))


def test_assign_takes_dlpack(slider):
    d = mjw.make_data(slider, nworld=2)
    d.ctrl.assign(OnlyDLPack(np.array([[1.0], [2.0]])))
    assert d.ctrl.numpy().tolist() == [[1], [2]]


def test_assigning_from_the_gpu_checks_its_source(arm, monkeypatch):
    monkeypatch.setattr("trine._field.is_on_gpu", lambda *_: True)
    monkeypatch.setattr(OnlyDLPack, "__dlpack__", lambda self, stream: self.array.__dlpack__())
    d, values = mjw.make_data(arm, nworld=2, backend="cpu"), np.arange(6, dtype=np.float32).reshape(3, 2)
    d.ctrl.assign(OnlyDLPack(values[1:]))
    assert_array_equal(d.ctrl, values[1:])
    for source, message in (
        (values, r"ctrl must have shape \(2, 2\), and has \(3, 2\)"),
        (np.zeros((2, 2)), "ctrl must be float32"),
        (values[1:].T, "ctrl must be contiguous"),
        (values[::2], "ctrl must be contiguous"),
    ):
        with pytest.raises(trine.InputError, match=message):
            d.ctrl.assign(OnlyDLPack(source))


@pytest.mark.parametrize("backend", ["vulkan"], indirect=True)
def test_vulkan_refuses_a_view(slider, backend):
    with pytest.raises(BufferError, match="Vulkan"):
        np.from_dlpack(mjw.make_data(slider, backend=backend).qpos)
