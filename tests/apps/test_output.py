"""The run folder and its exports: complete, described, and safe from crashes and mistakes."""

import csv
import json
import random
import resource
import subprocess
import time

import h5py
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from test_plasma import contents

ENDLESS = (
    "run",
    "slider.xml",
    "--keyframe",
    "hover",
    "--backend",
    "cpu",
    "--worlds",
    20000,
    "--every",
    1,
    "--steps",
    4000,
)


def wait_for_files(process, folder, count):
    while len(list(folder.glob("frames_*.h5"))) < count:
        assert process.poll() is None
        time.sleep(0.005)


def test_hdf5_has_names_units_and_a_version(trine):
    trine.simulate("--steps", 2)
    with h5py.File(trine.folder / "out.h5") as file:
        assert file.attrs["format_version"] == 2
        assert json.loads(file.attrs["settings"])["timestep"] == 0.01
        assert file["time"].attrs["units"] == "s"
        assert list(file["ctrl"].attrs["names"]) == ["push", "lift, gently"]
        assert list(file["qvel"].attrs["units"]) == ["m/s", "m/s"]


def test_a_model_without_controls_or_sensors_has_empty_arrays(trine):
    (trine.folder / "ball.xml").write_text(
        '<mujoco><worldbody><body><freejoint/><geom size="1"/></body></worldbody></mujoco>'
    )
    run = trine.simulate("--steps", 2, model="ball.xml")
    assert run["ctrl"].shape == run["sensordata"].shape == (3, 1, 0)


def test_csv_holds_the_same_numbers_as_hdf5(trine):
    run = trine.simulate("--steps", 4, "--worlds", 3, "--noise", 1)
    trine("export", "run", "out.csv")
    with open(trine.folder / "out.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [int(row["world"]) for row in rows] == [0, 1, 2] * 5
    assert_array_equal(np.float32([row["ctrl.lift, gently"] for row in rows]), run["ctrl"][..., 1].ravel())
    assert_array_equal(np.float32([row["qpos.x"] for row in rows]), run["qpos"][..., 0].ravel())


def test_an_earlier_run_is_replaced_only_on_request_and_with_good_input(trine):
    trine.simulate("--steps", 9)
    (trine.folder / "run/notes.txt").write_text("mine")
    before = contents(trine.folder / "run")
    assert "--overwrite" in trine.refuses("run", "slider.xml", "--out", "run")
    trine.refuses("run", "slider.xml", "--out", "run", "--overwrite", "--keyframe", "none")
    trine.refuses("export", "run", "run/frames_0000000000.h5")
    assert contents(trine.folder / "run") == before

    assert len(trine.simulate("--steps", 0)["time"]) == 1
    assert (trine.folder / "run/notes.txt").read_text() == "mine"


def test_other_files_and_folders_are_never_overwritten(trine):
    assert "other files" in trine.refuses("run", "slider.xml", "--out", ".", "--overwrite")
    assert "is a file" in trine.refuses("run", "slider.xml", "--out", "slider.xml", "--overwrite")
    (trine.folder / "run.json").write_text("{}")
    assert "not describe a Trine run" in trine.refuses("run", "slider.xml", "--out", ".", "--overwrite")


def test_a_live_run_can_be_read_and_not_overwritten(trine):
    with trine.start(*ENDLESS, "--out", "run", stderr=subprocess.DEVNULL) as process:
        try:
            wait_for_files(process, trine.folder / "run", 1)
            assert not json.loads(trine("info", "run", "--json").stdout)["complete"]
            assert "another process" in trine.refuses("run", "slider.xml", "--out", "run", "--overwrite")
        finally:
            process.kill()


def test_a_killed_run_keeps_every_frame_that_it_saved(trine):
    delays = random.Random(1)
    for attempt in range(4):
        folder = trine.folder / f"run{attempt}"
        with trine.start(*ENDLESS, "--out", folder, stderr=subprocess.DEVNULL) as process:
            try:
                wait_for_files(process, folder, 2)
                time.sleep(delays.uniform(0, 0.3))
            finally:
                process.kill()
        run = trine.export(folder)
        assert len(run["step"]) > 1
        assert_array_equal(run["step"], np.arange(len(run["step"])))
        assert np.allclose(run["qpos"][..., 1], 3, atol=1e-4)


def test_a_failed_write_is_an_error_and_spoils_nothing(trine):
    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6))

    assert "File too large" in trine(*ENDLESS, "--out", "run", status=1, preexec_fn=small_files).stderr
    assert_array_equal(trine.export()["step"], [0])
    assert not list((trine.folder / "run").glob(".*"))

    trine.simulate("--steps", 4, "--worlds", 20000)
    before = (trine.folder / "out.h5").read_bytes()
    assert "File too large" in trine("export", "run", "out.h5", status=1, preexec_fn=small_files).stderr
    assert (trine.folder / "out.h5").read_bytes() == before


@pytest.mark.parametrize("name", ["frames_0000000000.h5", "frames_0000000001.h5"])
def test_a_damaged_or_missing_file_is_named(trine, name):
    trine.simulate("--steps", 5)
    file = trine.folder / "run" / name
    file.write_bytes(file.read_bytes()[:1000])
    assert name in trine.refuses("export", "run", "out.h5")
    file.unlink()
    assert name in trine.refuses("export", "run", "out.h5")


def test_a_newer_format_is_refused(trine):
    trine.simulate("--steps", 1)
    manifest = trine.folder / "run/run.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format_version": 99}))
    assert "format version 99" in trine.refuses("export", "run", "out.h5")


def test_export_names_bad_arguments(trine):
    trine.simulate("--steps", 1)
    assert ".h5 or .csv" in trine.refuses("export", "run", "out.txt")
    assert "no folder" in trine.refuses("export", "run", "none/out.h5")
    assert "cannot open none" in trine.refuses("export", "none", "out.h5")
    assert "not a run" in trine.refuses("export", ".", "out.h5")
