"""trine run, info and devices."""

import contextlib
import json
import os
import pty

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal


def test_a_falling_body_follows_semi_implicit_euler(trine):
    run = trine.simulate("--steps", 25, "--every", 10, "--worlds", 3)
    n = np.array([0, 10, 20, 25])
    assert_array_equal(run["step"], n)
    assert_allclose(run["time"], 0.01 * n)
    assert run["qpos"].shape == (4, 3, 2)
    assert_allclose(run["qvel"][:, 2, 1], -10 * 0.01 * n, rtol=1e-5)
    assert_allclose(run["qpos"][:, 2, 1], -10 * 0.01**2 * n * (n + 1) / 2, rtol=1e-5)
    assert_array_equal(run["sensordata"][..., 0], run["qpos"][..., 1])


@pytest.mark.parametrize(("time", "steps"), [(0, 0), (0.07, 7), (0.071, 8)])
def test_time_is_rounded_up_to_whole_steps(trine, time, steps):
    assert trine.simulate("--time", time)["step"][-1] == steps


def test_a_keyframe_gives_the_state_and_holds_its_controls(trine):
    assert_allclose(trine.simulate("--keyframe", "hover", "--steps", 50)["qpos"][-1, 0], [0, 3], atol=1e-6)


def test_noise_depends_on_the_seed_and_world_and_not_on_recording(trine):
    def noisy(*arguments):
        return trine.simulate("--noise", 2, "--steps", 60, *arguments)

    run = noisy("--worlds", 2)
    changes = np.flatnonzero(np.diff(run["ctrl"][:, 0, 0])) + 1
    assert_array_equal(changes, [25, 50])
    assert np.abs(run["ctrl"]).max() < 2
    assert not np.array_equal(run["qpos"][:, 0], run["qpos"][:, 1])
    assert_array_equal(noisy("--worlds", 5, "--every", 60, "--threads", 1)["qpos"][-1, :2], run["qpos"][-1])
    assert not np.array_equal(noisy("--worlds", 2, "--seed", 2**63)["qpos"], run["qpos"])


def test_the_demo_robot_trots_forward(trine):
    gait = ("--keyframe", "stand", "--controls", trine.assets / "strider_trot.csv", "--time", 3, "--every", 100)
    run = trine.simulate(*gait, model=trine.assets / "strider.xml")
    assert run["qpos"][-1, 0, 0] > 0.5
    assert run["qpos"][:, 0, 2].min() > 0.17
    assert not run["status"].any()


def test_info_shows_a_models_sizes_and_a_runs_resolved_settings(trine):
    model = json.loads(trine("info", "slider.xml", "--json").stdout)
    assert (model["nq"], model["nu"], model["keyframes"]) == (2, 2, ["hover"])
    assert "hover" in trine("info", "slider.xml").stdout

    trine.simulate("--time", 0.1, "--seed", 7, "--set", "timestep=0.005", "--set", "max_contacts=9")
    expected = {"steps": 20, "frames": 21, "seed": 7, "contact": "mujoco", "max_contacts": 9, "format_version": 2}
    assert json.loads(trine("info", "run", "--json").stdout).items() >= expected.items()
    shown = [line.split(maxsplit=1) for line in trine("info", "run").stdout.splitlines()]
    assert shown[0] == ["kind", "robot run"]
    assert ["comfree_stiffness", "0.2"] in shown


@pytest.mark.parametrize(
    ("options", "contact", "sweeps"),
    [("--set sweeps=5", "anchored", 5), ("--contact anchored --set timestep=0.005", "anchored", 20), ("", "mujoco", 0)],
)
def test_sweeps_belong_to_anchored_and_select_it(trine, options, contact, sweeps):
    trine.simulate("--steps", 1, *options.split())
    settings = json.loads(trine("info", "run", "--json").stdout)
    assert (settings["contact"], settings["sweeps"]) == (contact, sweeps)


def test_a_big_run_is_thinned_by_default(trine):
    with trine.start("run", "slider.xml", "--out", "run", "--steps", 10**9, stderr=-1) as process:
        note = process.stderr.readline()
        process.kill()
    assert "a frame every 1000 steps" in note


def test_devices_accounts_for_every_backend_and_a_missing_one_is_an_error(trine):
    hidden = os.environ | {"CUDA_VISIBLE_DEVICES": "", "VK_DRIVER_FILES": "/none", "VK_ICD_FILENAMES": "/none"}
    lines = trine("devices", env=hidden).stdout.splitlines()
    assert [line.split()[:2] for line in lines] == [["cuda", "-"], ["vulkan", "-"], ["cpu", "0"]]
    assert "cuda" in trine("run", "slider.xml", "--out", "a", "--backend", "cuda", env=hidden, status=2).stderr
    assert "on cpu" in trine("run", "slider.xml", "--out", "b", env=hidden).stderr


def test_overflow_is_reported_and_recorded(trine):
    arguments = ("--keyframe", "stand", "--steps", 5, "--set", "max_contacts=2", "--backend", "cpu")
    result = trine("run", trine.assets / "strider.xml", "--out", "run", *arguments)
    assert "contacts overflowed in 1 world (0), from step 2" in result.stderr  # it starts just touching
    assert_array_equal(trine.export()["status"][:, 0], [0, 0, 2, 2, 2, 2])


def test_divergence_is_reported_and_the_record_stays_finite(trine):
    (trine.folder / "stiff.xml").write_text(
        '<mujoco><worldbody><body><joint type="slide" stiffness="1e9"/><geom size=".01"/></body></worldbody></mujoco>'
    )
    result = trine("run", "stiff.xml", "--out", "run", "--steps", 20, "--backend", "cpu", status=1)
    assert "stopped being finite in 1 world" in result.stderr
    run = trine.export()
    assert run["status"][-1, 0] == 1
    assert np.isfinite(run["qvel"]).all()


def test_a_terminal_is_shown_progress(trine):
    ours, theirs = pty.openpty()
    with trine.start("run", "slider.xml", "--out", "run", "--steps", 10**9, stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):
            while b"left" not in shown:
                shown += os.read(ours, 1024)
        process.kill()
    os.close(ours)
    assert b"of 1000000000" in shown


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--steps -1", "--steps"),
        ("--steps 1.5", "whole number"),
        ("--steps 5 --time 1", "excludes"),
        ("--time nan", "the time"),
        ("--time 1e30", "steps"),
        ("--worlds 0", "--worlds"),
        ("--every 0", "--every"),
        ("--seed -1", "--seed"),
        ("--noise -1", "noise"),
        ("--keyframe sit", "the model has hover"),
        ("--backend metal", "metal"),
        ("--backend cpu --device 3", "3"),
        ("--contact soft", "soft"),
        ("--record qpos,speed", "cannot record 'speed'"),
        ("--inputs slider.xml", "slider.xml"),
        ("--set sweps=3", "no setting 'sweps'"),
        ("--set sweps=3", "The nearest is 'sweeps'"),
        ("--set timestep=0", "positive"),
        ("--set sweeps", "key=value"),
        ("--controls none.csv", "No such file"),
    ],
)
def test_bad_arguments_are_named_and_write_nothing(trine, arguments, message):
    assert message in trine.refuses("run", "slider.xml", "--out", "run", *arguments.split())
    assert not (trine.folder / "run").exists()


def test_info_gives_a_person_a_line_for_each_record(trine):
    lines = trine("info", trine.assets / "plasma/two_stream.toml").stdout.splitlines()
    first, second = (line for line in lines if "per_cell" in line)
    assert first.split()[:4] == ["species", "name", "left,", "charge"]
    assert second.index("name right, charge -1, mass 1,") == first.index("name")


def test_a_bad_model_is_named_and_leaves_no_files(trine):
    (trine.folder / "bad.xml").write_text('<mujoco><worldbody><geom size="x"/></worldbody></mujoco>')
    assert "bad.xml" in trine.refuses("run", "bad.xml", "--out", "run")
    assert sorted(path.name for path in trine.folder.iterdir()) == ["bad.xml", "slider.xml"]


def test_comfree_takes_its_two_parameters_and_warns_of_stiff_geoms(trine):
    def depth(*arguments, solimp=".9 .95 .001"):
        ball = f'<geom size="1" solimp="{solimp}" priority="1"/>'
        geoms = f'<geom type="plane" size="0 0 1"/><body pos="0 0 1"><freejoint/>{ball}</body>'
        (trine.folder / "ball.xml").write_text(f"<mujoco><worldbody>{geoms}</worldbody></mujoco>")
        return 1 - trine.simulate("--contact", "comfree", *arguments, model="ball.xml")["qpos"][-1, 0, 2]

    assert depth("--set", "comfree_stiffness=0.4", "--set", "comfree_damping=0.002") < 0.6 * depth()
    depth("--steps", 1, solimp=".9 .99 .001")
    assert "solimp of 0.99" in trine("run", "ball.xml", "--out", "b", "--contact", "comfree", "--steps", 1).stderr


def test_record_chooses_poses_and_contacts(trine):
    standing = ("--keyframe", "stand", "--time", 1, "--every", 500, "--record", "poses,contacts", "--record", "qpos")
    run = trine.simulate(*standing, model=trine.assets / "strider.xml")
    assert run.keys() == {"time", "step", "status", "qpos", "xpos", "xquat", "contacts"}
    assert_array_equal(run["xpos"][:, 0, 1], run["qpos"][:, 0, :3])
    assert_allclose(run["xquat"][:, 0, 1], run["qpos"][:, 0, 3:7], atol=1e-6)

    with h5py.File(trine.folder / "out.h5") as file:
        columns, geoms = (list(file["contacts"].attrs[name]) for name in ("names", "geom_names"))
        assert file["xpos"].attrs["items"][1] == "trunk"
    contacts = run["contacts"][-1, 0]
    on_floor = contacts[contacts[:, columns.index("geom1")] == geoms.index("floor")]
    assert on_floor[:, columns.index("force.z")].sum() == pytest.approx(5.11 * 9.81, rel=1e-3)

    trine("export", "run", "out.csv")
    header, row = (line.split(",") for line in (trine.folder / "out.csv").read_text().splitlines()[:2])
    assert np.float32(row[header.index("xpos.trunk.z")]) == run["qpos"][0, 0, 2]


def test_the_integrator_can_be_set(trine):
    assert "implicit, implicitfast" in trine.refuses("run", "slider.xml", "--out", "run", "--set", "integrator=rk4")
    exact = trine.simulate("--set", "integrator=RK4", "--time", 1)
    assert exact["qpos"][-1, 0, 1] == pytest.approx(-10 / 2, rel=1e-5)
    assert json.loads((trine.folder / "run/run.json").read_text())["settings"]["integrator"] == "RK4"


def test_a_device_is_listed_with_its_jobs_and_refuses_the_others(trine):
    small = os.environ | {"TRINE_VULKAN_SMALL": "1"}
    lines = trine("devices", env=small).stdout.splitlines()
    assert lines[-1].endswith("does physics, rendering, training splats, plasma, float64 plasma, tokamaks")
    if not any(line.startswith("vulkan 0") for line in lines):
        pytest.skip("there is no Vulkan device")
    assert any(line.endswith("not float64 plasma, for lack of doubles") for line in lines)
    run = ["run", trine.assets / "plasma/landau.toml", "--steps", 2, "--backend", "vulkan", "--set"]
    refused = trine(*run, "plasma.precision=float64", "--out", "a", env=small, status=2)
    assert "cannot do float64 plasma, since it lacks doubles" in refused.stderr
    assert "on vulkan" in trine(*run, "plasma.precision=float32", "--out", "b", env=small).stderr
