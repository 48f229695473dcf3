"""A run stands without its inputs, is checked when it is read, and remembers its settings."""

import json
import os
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from equilibria import geqdsk
from long_runs import (
    KINDS,
    SLIDING,
    STREAMS,
    checkpoints,
    command,
    datasets,
    differing,
    read_json,
    results,
    running,
    wait_until,
)
from numpy.testing import assert_array_equal
from PIL import Image
from test_plasma import contents, info
from test_render import write_splat
from test_tasks import HOVER

SMALL = ("--size", "32x24", "--frames", 1, "--backend", "cpu")
SCENE = """model = "{}"  # é
splats."my.wall" = {{scale = 1, file = '{}'}}
camera.z = {{position = [0, -6, 1], target = [0, 0, 1], size = [8, 6]}}
camera.a = {{position = [6, 0, 1], target = [0, 0, 1], size = [8, 6]}}
"""
TRACKING = (
    'model = "slider.xml"\nmotion = "motion.csv"\nplanner.samples = 8\ncost.a = {quantity = "qpos", goal = "motion"}'
)
ORBITS = """equilibrium.file = "{}"
ions.kev = 1
orbits = {{r = [0.3], speed = [1], pitch = [0.9]}}
time = {{dt = 0.1, steps = 20}}
"""


def picture(trine, run, *more, **options):
    trine("render", run, "--out", "pictures", *SMALL, *more, **options)
    return np.asarray(Image.open(trine.folder / "pictures/frame_000000.png"))


def write_inputs(path, **arrays):
    with h5py.File(path, "w") as inputs:
        inputs.update(arrays)


@pytest.mark.parametrize("kind", ["model", "task"])
def test_a_moved_run_draws_resumes_and_repeats_without_its_inputs(trine, kind):
    folder = trine.folder
    (folder / "controls.csv").write_text("time,push\n0,1\n0.1,-3\n")
    write_inputs(folder / "inputs.h5", geom_size=[[[0.3, 0, 0]], [[1, 0, 0]]], qvel=[[1, 0], [2, 0]])
    (folder / "motion.csv").write_text("time,x\n0,0\n1,1\n")
    (folder / "task.toml").write_text(TRACKING)
    given = {
        "model": ("slider.xml", "--controls", "controls.csv", "--inputs", "inputs.h5", "--contact", "comfree"),
        "task": ("task.toml", "--set", f"model={folder / 'slider.xml'}", "--seed", 3),
    }[kind]
    trine("run", *given, "--steps", 20, "--out", "unbroken", "--backend", "cpu")
    trine("run", *given, "--steps", 10, "--out", "run", "--backend", "cpu", "--checkpoint-every", 10)
    drawn, first = picture(trine, "run"), results(trine)

    (folder / "slider.xml").write_text(
        (folder / "slider.xml").read_text().replace('size="1"', 'size="2" rgba="1 0 0 1"')
    )
    assert_array_equal(picture(trine, "run"), drawn)
    for name in ("slider.xml", "controls.csv", "inputs.h5", "motion.csv", "task.toml"):
        (folder / name).unlink()
    (folder / "far/away").mkdir(parents=True)
    moved = (folder / "run").rename(folder / "far/away/moved")
    assert_array_equal(picture(trine, moved), drawn)

    trine("run", moved, "--out", "repeated")
    assert differing(results(trine, "repeated"), first) == []
    assert "Resuming from step 10" in trine("run", moved, "--out", moved, "--resume", "--steps", 20).stderr
    assert differing(results(trine, moved), results(trine, "unbroken")) == []


@pytest.mark.parametrize("kind", ["scene", "streams", "modes", "orbits"])
def test_a_run_repeats_from_its_folder(trine, kind):
    trine(*command(trine, kind, steps=7), "--compress", "--seed" if kind != "orbits" else "--threads", 2)
    for deck in trine.folder.glob("*.toml"):
        deck.unlink()
    trine("run", "run", "--out", "again")
    assert differing(results(trine, "again"), results(trine)) == []


def test_a_capture_is_found_by_its_relative_path_and_its_checksum(trine):
    project = trine.folder / "project"
    project.mkdir()
    write_splat(project / "wall.ply", mean=(0, 2, 1), size=1)
    (project / "scene.toml").write_text(SCENE.format("../slider.xml", "wall.ply"))
    trine("run", "project/scene.toml", "--steps", 1, "--out", "project/run", "--backend", "cpu")
    drawn = picture(trine, "project/run")
    assert_array_equal(picture(trine, "project/run", "project/scene.toml"), drawn)
    moved = project.rename(trine.folder / "moved")
    (moved / "scene.toml").unlink()
    assert_array_equal(picture(trine, "moved/run"), drawn)

    original = (moved / "wall.ply").rename(trine.folder / "original.ply")
    assert "moved/wall.ply" in trine.refuses("render", "moved/run", "--out", "pictures", *SMALL)
    write_splat(moved / "wall.ply", mean=(0, 2, 1), size=2)
    assert "has changed" in trine.refuses("render", "moved/run", "--out", "pictures", *SMALL)
    original.rename(moved / "run/wall.ply")
    assert_array_equal(picture(trine, "moved/run"), drawn)


@pytest.mark.parametrize("out", ["homes/alice/work/run", "scratch/run"])
@pytest.mark.parametrize("kind", ["scene", "task", "plasma", "orbits"])
def test_a_run_holds_no_user_name_or_home_folder(trine, kind, out):
    home, data = trine.folder / "homes/alice", trine.folder / "data/alice"
    for made in (home, data):
        made.mkdir(parents=True)
    model = Path(shutil.copy(trine.folder / "slider.xml", home))
    write_splat(data / "wall.ply")
    (home / "controls.csv").write_text("time,push\n0,1\n")
    (home / "g1").write_text(geqdsk())
    text, *more = {
        "scene": (SCENE.format(model, data / "wall.ply"), "--controls", home / "controls.csv"),
        "task": (HOVER, "--set", f"model={model}"),
        "plasma": (STREAMS,),
        "orbits": (ORBITS.format(home / "g1"),),
    }[kind]
    (home / "input.toml").write_text(text)
    alice = {"env": os.environ | {"HOME": str(home), "USER": "alice"}}
    trine("run", home / "input.toml", *more, "--steps", 2, "--checkpoint-every", 2, "--out", out, **alice)
    for name in ("all.h5", "all.csv"):
        trine("export", out, name, **alice)
    for file in (*(trine.folder / out).rglob("*.*"), *trine.folder.glob("all.*")):
        assert b"alice" not in file.read_bytes(), file
        assert b"homes" not in file.read_bytes(), file
    assert str(home / "input.toml") in json.loads(trine("info", out, "--json", **alice).stdout).values()
    trine("run", out, "--out", "again", **alice)


def largest_dataset(path):
    with h5py.File(path) as file:
        names = [name for name, values in datasets(path).items() if file[name].id.get_offset()]
        dataset = max((file[name] for name in names), key=lambda found: found.nbytes)
        return dataset.id.get_offset(), dataset.nbytes


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("robots", "frames_0000000001.h5"),
        ("streams", "trine/history_0000000000.h5"),
        ("modes", "mesh.h5"),
        ("orbits", "orbits.h5"),
    ],
)
def test_a_file_that_is_damaged_lost_or_another_runs_is_named(trine, kind, name):
    for out in ("run", "twin"):
        trine(*command(trine, kind, out, 20))
    file, resume = trine.folder / "run" / name, (*command(trine, kind, steps=20), "--resume")
    good = file.read_bytes()
    offset, size = largest_dataset(file)
    for spoilt, cause in (
        (good[:offset] + bytes(size) + good[offset + size :], "do not match their checksum"),
        ((trine.folder / "twin" / name).read_bytes(), "belongs to another run"),
        (None, name),
    ):
        file.write_bytes(spoilt) if spoilt else file.unlink()
        longer = [(*command(trine, kind, steps=30), "--resume")] if spoilt and kind != "orbits" else []
        for words in (("export", "run", "all.h5"), resume, *longer):
            message = trine.refuses(*words)
            assert name in message
            assert cause in message
    assert not (trine.folder / "all.h5").exists()


def test_no_page_of_zeros_gives_a_wrong_export_or_a_hang(trine, monkeypatch):
    monkeypatch.setenv("ASAN_OPTIONS", "detect_leaks=0")  # HDF5 leaks a header that fails its checksum
    trine(*SLIDING, "--steps", 40, "--worlds", 16, "--checkpoint-every", 40)
    right = trine.export()
    for file in (trine.folder / "run/frames_0000000001.h5", checkpoints(trine)[0]):
        good = file.read_bytes()
        for at in range(0, len(good), 4096):
            shutil.rmtree(trine.folder / "copy", ignore_errors=True)
            copy = shutil.copytree(trine.folder / "run", trine.folder / "copy")
            (copy / file.relative_to(trine.folder / "run")).write_bytes(
                (good[:at] + bytes(4096) + good[at + 4096 :])[: len(good)]
            )
            words = (
                ("export", "copy", "all.h5")
                if "frames" in file.name
                else ("run", "copy", "--out", "copy", "--resume", "--steps", 41)
            )
            with running(trine, *words) as process:
                message = process.communicate(timeout=600)[1]
            if process.returncode == 0:
                assert_array_equal(trine.export("copy")["qpos"][:41], right["qpos"])
            else:
                assert (process.returncode, file.name in message) == (2, True), message


def test_a_damaged_snapshot_or_copy_is_not_drawn(trine):
    trine(*command(trine, "streams", "plasma", 1))
    snapshot = trine.folder / "plasma/data_000001.h5"
    with h5py.File(snapshot, "r+") as file:
        file["data/1/particles/left/momentum/x"][3] = 0
    assert "momentum/x is damaged" in trine.refuses("render", "plasma", "--out", "plots")
    shutil.copy(trine.folder / "plasma/data_000000.h5", snapshot)
    assert "it is a copy of data_000000.h5" in trine.refuses("render", "plasma", "--out", "plots")

    trine(*command(trine, "scene", steps=1))
    with open(trine.folder / "run/trine/scene.toml", "a") as scene:
        scene.write("look.shadows = false\n")
    assert "scene.toml has changed" in trine.refuses("render", "run", "--out", "pictures", *SMALL)


@pytest.mark.parametrize("record", [(), ("--record", "qpos,ctrl")])
def test_an_export_replays_exactly_with_its_parameters_and_settings(trine, record):
    model = trine.assets / "strider.xml"
    sizes = info(trine, model)
    push = np.zeros((2, sizes["nbody"], 6))
    push[:, 1, 0] = 3, -4
    speeds = np.full((2, sizes["nv"]), 0.1)
    write_inputs(trine.folder / "inputs.h5", gravity=[[0, 0, -7], [1, 0, -12]], xfrc_applied=push, qvel=speeds)
    settings = ("--contact", "comfree", "--set", "timestep=0.001", "--set", "comfree_stiffness=0.3", "--noise", 0.3)
    first = trine.simulate(
        "--keyframe", "stand", "--inputs", "inputs.h5", "--steps", 300, *settings, *record, model=model
    )
    (trine.folder / "inputs.h5").unlink()
    trine("export", "run", "first.h5")
    assert_array_equal(trine.simulate("--inputs", "first.h5", model=model)["qpos"], first["qpos"])

    trine("export", "run", "second.h5")
    assert_array_equal(trine.simulate("--inputs", "second.h5", model=model)["qpos"], first["qpos"])
    other = trine.simulate("--inputs", "first.h5", "--contact", "anchored", "--steps", 50, model=model)["qpos"]
    assert len(other) == 51
    assert not np.array_equal(other, first["qpos"][:51])


def test_an_export_of_another_model_lends_no_timestep(trine):
    trine.simulate("--steps", 3)
    model = trine.folder / "slider.xml"
    model.write_text(model.read_text().replace("0.01", "0.005"))
    assert "is of another model" in trine("run", model, "--inputs", "out.h5", "--out", "again").stderr
    assert info(trine, "again")["timestep"] == 0.005


@pytest.mark.parametrize("kind", KINDS)
def test_resuming_takes_the_length_and_the_settings_from_the_run(trine, kind):
    arguments, steps = (*command(trine, kind), "--compress"), KINDS[kind][1]
    trine(*arguments, "--checkpoint-every", steps // 2)
    whole = results(trine)
    kept = checkpoints(trine)
    kept[-1].unlink()
    (trine.folder / "run/n3.h5").unlink(missing_ok=True)
    next((trine.folder / "run").rglob("summary.json")).unlink()
    assert f"Resuming from step {steps // 2}" in trine("run", arguments[1], "--out", "run", "--resume").stderr
    assert differing(results(trine), whole) == []
    assert (info(trine, "run")["steps"], checkpoints(trine)) == (steps, kept)


def test_a_long_run_is_not_cut_to_the_default_length(trine):
    with running(trine, *SLIDING, "--steps", 5 * 10**8, "--every", 10**7) as process:
        wait_until(process, (trine.folder / "run/frames_0000000000.h5").exists)
    with running(trine, "run", "slider.xml", "--out", "run", "--resume") as process:
        assert "500000000 steps" in process.stderr.readline()


@pytest.mark.parametrize(
    ("text", "length", "edits"),
    [
        (HOVER, "duration = 2", ("duration = 0.05", "duration = 0.1")),
        (STREAMS, "steps = 100", ("steps = 5", "steps = 10")),
    ],
    ids=["task", "deck"],
)
def test_a_length_that_is_edited_in_the_file_still_counts(trine, text, length, edits):
    for edit in edits:
        (trine.folder / "input.toml").write_text(text.replace(length, edit))
        trine("run", "input.toml", "--out", "run", "--resume", "--backend", "cpu")
    assert info(trine, "run")["steps"] == 10


@pytest.mark.parametrize(("forces", "status"), [([[0, 3e11]], 1), ([[0, 0], [0, 3e11]], 0)])
def test_a_finished_run_repeats_its_failure(trine, forces, status):
    write_inputs(trine.folder / "inputs.h5", qfrc_applied=forces)
    trine(*SLIDING, "--inputs", "inputs.h5", "--steps", 20, status=status)
    before = contents(trine.folder / "run")
    messages = trine(*SLIDING, "--resume", status=status).stderr
    assert "1 world diverged" in messages
    assert ("complete" in messages) == (status == 0)
    assert contents(trine.folder / "run") == before


@pytest.mark.parametrize(("kind", "name"), [("streams", "data_000000.h5"), ("modes", "n3_000000.h5")])
def test_a_run_that_lacks_a_snapshot_is_not_called_complete(trine, kind, name):
    trine(*command(trine, kind, steps=2))
    (trine.folder / "run" / name).unlink()
    messages = trine(*command(trine, kind, steps=2), "--resume").stderr
    assert f"lacks 1 snapshot, such as {name}" in messages
    assert "complete" not in messages


@pytest.mark.parametrize("name", ["spectrum.csv", "n3.xdmf"])
def test_a_tokamak_whose_text_files_were_cut_is_not_called_complete(trine, name):
    trine(*command(trine, "modes", steps=2))
    os.truncate(trine.folder / "run" / name, (trine.folder / "run" / name).stat().st_size - 20)
    assert f"{name} is damaged" in trine.refuses("run", "run", "--out", "run", "--resume")


def test_another_runs_summary_is_refused(trine):
    for out in ("run", "twin"):
        trine("run", "slider.xml", "--steps", 1, "--out", out)
    assert read_json(trine.folder / "run/run.json")["run_id"] != read_json(trine.folder / "twin/run.json")["run_id"]
    shutil.copy(trine.folder / "twin/summary.json", trine.folder / "run")
    assert "summary.json: it belongs to another run" in trine.refuses("info", "run")
