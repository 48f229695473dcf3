"""Input that is well formed and cannot be what was meant, and failures that must not pass for success."""

import os
import subprocess

import h5py
import numpy as np
import pytest
from long_runs import SLIDING, command
from test_plasma import contents, info
from test_render import DATA


def test_controls_of_which_no_row_applies_are_refused(trine):
    (trine.folder / "log.csv").write_text("time,push\n1767225600.5,1\n1767225601,2\n")
    assert "the first has the time 1767225600.5" in trine.refuses(*SLIDING, "--controls", "log.csv")
    (trine.folder / "late.csv").write_text("time,push\n0.1,1\n")
    assert "no row of late.csv ever applies" in trine.refuses(*SLIDING, "--controls", "late.csv", "--steps", 10)
    assert not (trine.folder / "run").exists()
    assert trine.simulate("--controls", "late.csv", "--steps", 11)["qvel"][-1, 0, 0] > 0


def test_controls_that_are_nearly_all_clamped_get_a_warning(trine):
    model, trot = trine.assets / "strider.xml", trine.assets / "strider_trot.csv"
    words = ("run", model, "--steps", 1, "--out", "run", "--overwrite", "--backend", "cpu")
    assert "warning" not in trine(*words, "--controls", trot).stderr
    rows = np.loadtxt(trot, delimiter=",", skiprows=1)
    rows[:, 1:] = np.degrees(rows[:, 1:])
    np.savetxt(trine.folder / "degrees.csv", rows, delimiter=",", header=trot.read_text().splitlines()[0])
    with h5py.File(trine.folder / "degrees.h5", "w") as inputs:
        inputs["ctrl"] = rows[:, None, 1:]
    for option, name in (("--controls", "degrees.csv"), ("--inputs", "degrees.h5")):
        assert f"of the controls in {name} are outside their ctrlrange" in trine(*words, option, name).stderr


@pytest.mark.parametrize(
    ("kind", "more"),
    [("robots", ("--worlds", 1000)), ("scene", ()), ("wake", ()), ("modes", ()), ("streams", ("--compress",))],
)
def test_a_run_that_cannot_fit_is_refused_before_it_replaces_another(trine, kind, more):
    trine(*SLIDING, "--steps", 1)
    before = contents(trine.folder / "run")
    words = ("run", command(trine, kind)[1], "--out", "run", "--overwrite", "--every", 1)
    words += ("--steps", 10**7 if kind == "modes" else 10**9)
    bigger = {
        "scene": ("--worlds", 100),
        "streams": ("--set", "grid.cells=[6400]"),
        "modes": ("--set", "mesh.spacing=0.3"),
    }
    assert "of disk" in trine.refuses(*words, *more, *bigger.get(kind, ())).splitlines()[-1]
    assert contents(trine.folder / "run") == before


def test_a_robots_forecast_is_its_size(trine):
    messages = trine(*SLIDING, "--steps", 100, "--worlds", 3000).stderr
    megabytes = sum(map(len, contents(trine.folder / "run").values())) / 1e6
    assert float(messages.split("Needs about ")[1].split(" MB")[0]) == pytest.approx(megabytes, rel=0.05)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "deck.toml is empty"),
        ("# to do\n", "deck.toml is empty"),
        ("[species.electrons]\ndensity = 1\n", "grid"),
        ("[markers]\ncount = 1000\n", "equilibrium"),
    ],
)
def test_an_unfinished_deck_is_not_taken_for_a_scene(trine, text, cause):
    (trine.folder / "deck.toml").write_text(text)
    message = trine.refuses("run", "deck.toml", "--out", "run")
    assert cause in message
    assert "scene" not in message


def virtual(file, source):
    layout = h5py.VirtualLayout((200, 3), "f8")
    layout[:] = h5py.VirtualSource(source, "values", (200, 3))
    file.create_virtual_dataset("gravity", layout)


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda file: file.create_dataset("gravity", data=np.ones((200, 3)), compression="lzf"), "the HDF5 filter lzf"),
        (lambda file: file.create_dataset("gravity", data=np.ones((2, 3), "c8")), "not real numbers"),
        (lambda file: file.create_group("gravity"), "not a dataset"),
        (lambda file: virtual(file, "gone.h5"), "its source values in gone.h5"),
    ],
)
def test_hdf5_that_cannot_be_read_gets_its_cause(trine, write, cause):
    with h5py.File(trine.folder / "inputs.h5", "w") as file:
        write(file)
    message = trine.refuses(*SLIDING, "--inputs", "inputs.h5")
    assert "/gravity" in message
    assert cause in message


def test_a_virtual_dataset_is_read_from_its_source(trine):
    with h5py.File(trine.folder / "source.h5", "w") as source, h5py.File(trine.folder / "inputs.h5", "w") as file:
        source["values"] = np.tile([0, 0, -3.0], (200, 1))
        virtual(file, "source.h5")
    assert trine.simulate("--inputs", "inputs.h5", "--steps", 1)["qvel"][1, :, 1] == pytest.approx(-0.03)


def test_a_layout_that_is_too_new_gets_its_cause(trine):
    with h5py.File(trine.folder / "inputs.h5", "w", libver="latest") as file:
        file.create_dataset("gravity", data=[[0, 0, -3.0]], compression="gzip")
    ended = subprocess.run(
        [trine.program, *map(str, SLIDING), "--inputs", "inputs.h5"], cwd=trine.folder, capture_output=True, text=True
    )
    assert ended.returncode == 0 or "libver='latest'" in ended.stderr  # by the versions of the two HDF5s


def test_a_ply_with_plain_scales_and_opacities_is_named(trine, lacks):
    activated = DATA / "cases/activated/activated.ply"
    if not activated.exists():
        lacks("data", f"{activated} is missing")
    assert "log(scale) and logit(opacity)" in trine.refuses("render", activated, "--out", "out")
    assert info(trine, DATA / "formats/small.ply")["count"] == 1873


@pytest.mark.parametrize("words", [("devices",), ("info", "slider.xml"), ("info", "slider.xml", "--json"), ("--help",)])
def test_a_failed_write_to_standard_output_is_an_error(trine, words):
    with open("/dev/full", "w") as full, trine.start(*words, stdout=full, stderr=subprocess.PIPE) as process:
        assert "cannot write to standard output: No space left on device" in process.stderr.read()
    assert process.returncode == 1


@pytest.mark.parametrize("kind", ["modes", "orbits"])
@pytest.mark.parametrize("how", ["pipe", "closed"])
def test_a_closed_pipe_loses_no_results(trine, kind, how):
    reader, writer = os.pipe()
    os.close(reader)
    closing = (lambda: os.closerange(1, 3)) if how == "closed" else None
    with trine.start(*command(trine, kind, steps=5), stdout=writer, stderr=writer, preexec_fn=closing) as process:
        os.close(writer)
    assert process.returncode == 1
    assert info(trine, "run")["complete"]
    assert not list((trine.folder / "run").glob(".*"))


def test_mesa_does_not_complain_of_a_missing_desktop(trine):
    environment = {name: value for name, value in os.environ.items() if name != "XDG_RUNTIME_DIR"}
    assert trine("devices", env=environment | {"DISPLAY": ""}).stderr == ""
