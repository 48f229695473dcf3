"""The --inputs file."""

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal


def write(trine, **arrays):
    with h5py.File(trine.folder / "in.h5", "w") as file:
        file.update(arrays)
    return ("--inputs", "in.h5")


def test_each_world_has_its_own_state_controls_forces_and_parameters(trine):
    inputs = write(
        trine,
        qpos=[[1, 2], [3, 4]],
        qvel=[[0.5, 0], [0, 0]],
        ctrl=[[2, 0], [0, 8]],
        body_mass=[[0, 2], [0, 4]],
        gravity=[[0, 0, -1], [0, 0, -3]],
        qfrc_applied=[[0, 6], [0, 0]],
        xfrc_applied=[[[0] * 6, [0] * 6], [[0] * 6, [20, 0, 0, 0, 0, 0]]],
    )
    run = trine.simulate(*inputs, "--time", 1)
    assert_array_equal(run["qpos"][0], [[1, 2], [3, 4]])
    assert_allclose(run["qvel"][-1], [[0.5 + 2 / 2, 6 / 2 - 1], [20 / 4, 8 / 4 - 3]], rtol=1e-5)


def test_rows_of_controls_are_steps_or_follow_their_times(trine):
    ctrl = np.arange(12).reshape(3, 2, 2)
    assert_array_equal(trine.simulate(*write(trine, ctrl=ctrl), "--steps", 3)["ctrl"], ctrl[[0, 1, 2, 2]])
    timed = write(trine, ctrl=ctrl, time=[0, 0.02, 0.03])
    assert_array_equal(trine.simulate(*timed, "--steps", 3)["ctrl"], ctrl[[0, 0, 1, 2]])


def test_an_export_plays_again_to_the_bit(trine):
    model = trine.assets / "strider.xml"
    first = trine.simulate("--keyframe", "stand", "--worlds", 3, "--noise", 0.5, "--steps", 80, model=model)
    (trine.folder / "out.h5").rename(trine.folder / "in.h5")
    assert_array_equal(trine.simulate("--inputs", "in.h5", "--steps", 80, model=model)["qpos"], first["qpos"])


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({}, "no inputs"),
        ({"qposs": [[0, 0]]}, "/qposs is not an input"),
        ({"qpos": [0, 0]}, "needs [world, 2]"),
        ({"qpos": [[0, 0, 0]]}, "/qpos has the shape [1, 3]"),
        ({"qpos": np.zeros((0, 2))}, "no world"),
        ({"qpos": [[0, 0]], "qvel": [[0, 0]] * 2}, "/qvel has 2 worlds"),
        ({"qvel": [[0, np.nan]]}, "/qvel must be finite"),
        ({"body_mass": [[0, -1]]}, "not negative"),
        ({"ctrl": np.zeros((2, 1, 2)), "time": [0]}, "/ctrl has 2 rows"),
        ({"ctrl": np.zeros((2, 1, 2)), "time": [0, 0]}, "must increase"),
    ],
)
def test_a_bad_file_is_named_with_its_dataset(trine, arrays, message):
    assert message in trine.refuses("run", "slider.xml", "--out", "run", *write(trine, **arrays))


def test_flags_may_not_contradict_the_file(trine):
    inputs = write(trine, ctrl=[[0, 0]] * 2)
    assert "has 2 worlds" in trine.refuses("run", "slider.xml", "--out", "run", *inputs, "--worlds", 3)
    assert "both" in trine.refuses("run", "slider.xml", "--out", "run", *inputs, "--controls", "u.csv")


def test_a_disabled_force_stays_disabled(trine):
    model = trine.folder / "slider.xml"
    model.write_text(model.read_text().replace("<worldbody>", '<option><flag gravity="disable"/></option><worldbody>'))
    assert not trine.simulate(*write(trine, gravity=[[0, 0, -5]]), "--steps", 9)["qpos"].any()


def test_replaying_a_thinned_export_is_mentioned(trine):
    trine.simulate("--steps", 20, "--every", 10)
    assert "not recorded at every step" in trine("run", "slider.xml", "--out", "b", "--inputs", "out.h5").stderr


def test_a_small_file_cannot_promise_a_vast_dataset(trine):
    with h5py.File(trine.folder / "inputs.h5", "w") as inputs:
        inputs.create_dataset("ctrl", (10**6, 10**6, 2), "f4", chunks=(1, 1000, 2))
    assert "/ctrl has 2e+12 values" in trine.refuses("run", "slider.xml", "--inputs", "inputs.h5", "--out", "run")
