"""Runs that a released Trine stored open, export as they did then, draw and resume.

tests/stored/v1 was written by release 0.1.0 on another machine, and is never written again.
Nor is tests/stored/v2, whose runs were made from the inputs of v1.
"""

import json
import re
import shutil
import subprocess
import zlib
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

STORED = Path(__file__).parents[1] / "stored/v1"
CPU = ("--backend", "cpu", "--threads", 1)

# The command that made each run, without its length.
TROT = "strider.xml --keyframe stand --controls inputs/strider_trot.csv --worlds 2 --noise 0.1 --seed 1"
COMMANDS = {
    "robot": f"{TROT} --every 10 --record qpos,qvel,ctrl,sensordata,poses,contacts",
    "robot_interrupted": f"{TROT} --every 500",
    "scene": "garden.toml --worlds 2 --every 10 --compress",
    "task": "cartpole.toml --set planner.samples=16",
    "plasma": "landau.toml --set species.electrons.per_cell=16 --set plasma.deterministic=true",
    "modes": "cyclone.toml --set ions.rho_star=0.02 --set modes.n=5 --set markers.count=2048 --every 10",
    "orbits": "orbits.toml --every 10",
}

each_run = pytest.mark.parametrize("run", COMMANDS)


@pytest.fixture(autouse=True)
def copies(trine):
    shutil.copytree(STORED, trine.folder, dirs_exist_ok=True)


def input_of(run):
    return f"inputs/{COMMANDS[run].split()[0]}"


def simulate(trine, run, steps, out, *more):
    return trine("run", input_of(run), *COMMANDS[run].split()[1:], "--steps", steps, "--out", out, *CPU, *more)


def exported(trine, run):
    trine("export", run, "rows.csv")
    return (trine.folder / "rows.csv").read_text().splitlines()


def stored_export(run):
    return (STORED / f"exports/{run}.csv").read_text().splitlines()


def numbers(lines):
    return np.loadtxt(lines, delimiter=",", skiprows=1)


def datasets(path):
    found = {}
    with h5py.File(path) as file:
        file.visititems(lambda name, item: found.update({name: item[()]}) if isinstance(item, h5py.Dataset) else None)
    return found


@each_run
def test_it_opens_and_exports_the_same_bytes(trine, run):
    assert json.loads(trine("info", run, "--json").stdout)["complete"] == (run != "robot_interrupted")
    trine("export", run, "rows.csv")
    assert (trine.folder / "rows.csv").read_bytes() == (STORED / f"exports/{run}.csv").read_bytes()
    trine("export", run, "all.h5")
    assert datasets(trine.folder / "all.h5")


def test_an_hdf5_export_has_the_same_datasets_and_serves_as_inputs(trine):
    trine("export", "robot", "all.h5")
    ours, stored = datasets(trine.folder / "all.h5"), datasets(STORED / "exports/robot.h5")
    assert ours.keys() == stored.keys()
    for name, values in stored.items():
        assert ours[name].dtype == values.dtype, name
        assert_array_equal(ours[name], values, err_msg=name)

    replayed = trine.simulate("--inputs", "exports/robot.h5", "--steps", 10, model="inputs/strider.xml")
    assert_array_equal(replayed["qpos"][0], stored["qpos"][0])


@each_run
def test_it_draws(trine, run):
    if run in ("plasma", "modes", "orbits"):
        trine("render", run, "--size", "640x360", "--out", "pictures")
    else:
        trine("render", run, input_of(run), "--frames", 1, "--size", "64x48", "--out", "pictures", *CPU)
    pictures = [np.asarray(Image.open(path).convert("RGB")) for path in (trine.folder / "pictures").glob("*.png")]
    assert pictures
    for picture in pictures:
        assert len(np.unique(picture.reshape(-1, 3), axis=0)) > 20


@pytest.mark.parametrize(
    ("run", "saved_at", "steps"), [("scene", 20, 30), ("task", 20, 22), ("plasma", 40, 60), ("modes", 20, 30)]
)
def test_it_resumes_as_if_it_had_never_stopped(trine, run, saved_at, steps):
    """Another processor rounds differently, so a new run of the whole length agrees closely, and not to the bit."""
    assert f"Resuming from step {saved_at}" in simulate(trine, run, steps, run, "--resume").stderr
    resumed, before = exported(trine, run), stored_export(run)
    assert resumed[: len(before)] == before
    assert len(resumed) > len(before)

    own_mode = {"scene": ["--contact=anchored"], "task": ["--contact=anchored", "--set=planner.contact=anchored"]}
    simulate(trine, run, steps, "unbroken", *own_mode.get(run, []))
    ours, unbroken = numbers(resumed), numbers(exported(trine, "unbroken"))
    # The stored modes had their gyro-rings in the poloidal plane, which changes k_perp^2 by over 1%.
    tolerance = 1e-2 if run == "modes" else 1e-3
    assert np.all(np.abs(ours - unbroken) <= tolerance * np.abs(unbroken).max(axis=0) + 1e-5)


def test_an_interrupted_run_keeps_its_frames_and_steps_on_from_the_last(trine):
    """Its noisy trot is chaotic, so the reference is the integrator's own law: x' = x + h v'."""
    run = "robot_interrupted"
    assert "Resuming from step 1500" in simulate(trine, run, 1501, run, "--resume").stderr
    assert exported(trine, run)[:-2] == stored_export(run)
    frames = trine.export(run)
    position, velocity = frames["qpos"][..., :3], frames["qvel"][..., :3]
    assert np.abs(velocity[-1]).max() > 0.1
    assert_allclose(position[-1], position[-2] + 0.002 * velocity[-1], rtol=0, atol=1e-6)


def zero_first_texts(path):
    """Damages the header of the first object in each collection of HDF5's global heap."""
    path.write_bytes(
        re.sub(rb"(GCOL.{12}).{16}", lambda found: found[1] + bytes(16), path.read_bytes(), flags=re.DOTALL)
    )


def test_a_damaged_text_is_named_and_does_not_hang(trine):
    zero_first_texts(trine.folder / "exports/robot.h5")
    refusal = trine.refuses("run", input_of("robot"), "--inputs", "exports/robot.h5", "--out", "again", *CPU)
    assert re.search("robot.h5.*damaged", refusal)

    zero_first_texts(trine.folder / "robot_interrupted/checkpoints/step_0000001500.h5")
    words = COMMANDS["robot_interrupted"].split()[1:]
    refusal = trine.refuses("run", input_of("robot"), *words, "--out", "robot_interrupted", "--resume", *CPU)
    assert re.search("step_0000001500.h5.*damaged.*from step 1000", refusal)


def test_a_checkpoint_without_the_rows_of_inactive_equalities_resumes(trine):
    """No stored sample has such an equality, so this gives a new checkpoint the datasets of version 1."""
    (trine.folder / "rod.xml").write_text(
        """<mujoco><worldbody><body name="rod"><joint axis="0 1 0" range="-1 1"/><geom size=".1" pos=".3 0 0"/></body>
        </worldbody><equality><connect body1="rod" anchor=".3 0 0" active="false"/></equality></mujoco>"""
    )
    words = ("run", "rod.xml", "--worlds", 2, "--contact", "anchored", "--checkpoint-every", 50, *CPU)
    trine(*words, "--steps", 100, "--out", "unbroken")
    trine(*words, "--steps", 50, "--out", "old")
    with h5py.File(trine.folder / "old/checkpoints/step_0000000050.h5", "r+") as file:
        (worlds,) = [group for group in file.values() if isinstance(group, h5py.Group) and "world_status" in group]
        del worlds["eq_active"]
        for old, new, width in [("row_forces", "solver_state", 2), ("status", "world_status", 4)]:
            worlds[old] = values = worlds[new][:].reshape(2, -1)[:, :width].ravel()
            worlds[old].attrs["crc32"] = zlib.crc32(values)
            del worlds[new]
        assert worlds["row_forces"][:].any()
    assert "Resuming from step 50" in trine(*words, "--steps", 100, "--out", "old", "--resume").stderr
    assert exported(trine, "old") == exported(trine, "unbroken")


def test_a_run_without_a_checkpoint_is_made_longer_from_its_start(trine):
    """This build rounds differently, so the stored frames are set aside."""
    frames = {path.name: path.read_bytes() for path in (trine.folder / "robot").glob("frames_*")}
    simulate(trine, "robot", 120, "robot", "--resume")
    assert {path.name: path.read_bytes() for path in (trine.folder / "robot/set_aside/1").iterdir()} == frames
    resumed, before = exported(trine, "robot"), stored_export("robot")
    states = slice(0, 4 + 29)
    assert_allclose(numbers(resumed[: len(before)])[:, states], numbers(before)[:, states], atol=1e-3)
    assert numbers(resumed)[-1, 1] == 120


def test_unfinished_orbits_are_finished_from_their_checkpoint(trine):
    for name in ("trine/summary.json", "orbits.h5"):
        (trine.folder / "orbits" / name).unlink()
    assert "Resuming from step 400" in simulate(trine, "orbits", 400, "orbits", "--resume").stderr
    assert exported(trine, "orbits") == stored_export("orbits")


def test_a_run_whose_model_was_edited_says_so_and_repeats_from_its_paths(trine):
    model, manifest = trine.folder / "inputs/strider.xml", trine.folder / "robot/run.json"
    assert "is gone; name the model or a scene after the run" in trine.refuses("render", "robot", "--out", "pictures")
    manifest.write_text(manifest.read_text().replace("/example", str(trine.folder)))
    words = ("render", "robot", "--frames", 1, "--size", "16x12", "--out", "pictures", *CPU)
    assert "changed" not in trine(*words).stderr
    trine("run", "robot", "--out", "again", *CPU)
    assert_allclose(numbers(exported(trine, "again"))[:4, :33], numbers(stored_export("robot"))[:4, :33], atol=1e-4)
    model.write_text(model.read_text().replace("<worldbody>", '<worldbody><site name="new"/>'))
    assert "the run's model changed after it was made" in trine(*words).stderr


@each_run
def test_its_exports_are_known_as_trines_own(trine, run):
    trine("export", run, f"exports/{run}.csv")
    trine("export", run, "exports/robot.h5")


def test_an_interrupted_run_keeps_its_length(trine):
    with trine.start(
        "run",
        input_of("robot"),
        "--controls",
        "inputs/strider_trot.csv",
        "--out",
        "robot_interrupted",
        "--resume",
        stderr=subprocess.PIPE,
    ) as process:
        messages = [process.stderr.readline() for _ in range(3)]
        process.kill()
    assert "2 worlds, 20000 steps" in messages[0]
    assert "Resuming from step 1500" in messages[2]


@pytest.mark.parametrize("run", ["robot", "scene", "task", "plasma", "modes"])
def test_version_2_exports_draws_and_resumes_from_its_own_folder(trine, run):
    shutil.copytree(STORED.parent, trine.folder / "stored")
    folder, before = f"stored/v2/{run}", (STORED.parent / f"v2/{run}.csv").read_text().splitlines()
    assert exported(trine, folder) == before
    trine(
        "render", folder, "--size", "320x180", "--out", "pictures", *CPU, *(() if run == "modes" else ("--frames", 1))
    )
    assert "Resuming from step 4" in trine("run", folder, "--out", folder, "--resume", "--steps", 6, *CPU).stderr
    assert exported(trine, folder)[: len(before)] == before
