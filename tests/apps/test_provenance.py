"""What a run records of its making, and what it therefore refuses to resume or read."""

import json
import os
import shutil
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
from long_runs import (
    KINDS,
    SLIDING,
    TEXTS,
    checkpoints,
    command,
    read_json,
)
from numpy.testing import assert_array_equal
from test_plasma import contents


@pytest.mark.parametrize(
    ("kind", "change", "named"),
    [
        ("robots", ("--seed", 4), "seed was 0 and is now 4"),
        ("robots", ("--set", "timestep=0.001"), "timestep was 0.002 and is now 0.001"),
        ("robots", ("--record", "poses"), "record"),
        ("robots", ("--compress",), "compression"),
        ("task", ("--set", "cost.calm.weight=0.5"), "task.cost.calm.weight was 0.01 and is now 0.5"),
        ("wake", ("--set", "species.electrons.thermal=0.1"), "species.electrons.thermal was 0.2 and is now 0.1"),
        ("wake", ("--set", "plasma.pusher=vay"), 'plasma.pusher was not given and is now "vay"'),
        ("modes", ("--set", "markers.count=300"), "markers.count was 256 and is now 300"),
    ],
)
def test_other_settings_are_refused_by_name(trine, kind, change, named):
    trine(*command(trine, kind, steps=2), "--checkpoint-every", 1)
    before = contents(trine.folder / "run")
    assert named in trine.refuses(*command(trine, kind, steps=4), "--resume", *change)
    assert contents(trine.folder / "run") == before


def test_it_is_what_the_files_mean_that_counts(trine):
    model, controls = trine.folder / "slider.xml", trine.folder / "controls.csv"
    controls.write_text("time,push\n0,1\n")
    trine(*SLIDING, "--controls", controls, "--steps", 2, "--checkpoint-every", 2)
    longer = ("--out", "run", "--noise", 1, "--backend", "cpu", "--controls", controls, "--steps", 4, "--resume")

    (trine.folder / "heavy.xml").write_text(model.read_text().replace('mass="2"', 'mass="3"'))
    assert "model.body_mass was [0,2] and is now [0,3]" in trine.refuses("run", "heavy.xml", *longer)
    controls.write_text("time,push\n0,2\n")
    assert "controls has changed" in trine.refuses("run", model, *longer)
    assert "not a trine-plasma-run" in trine.refuses(*command(trine, "streams"), "--resume")

    controls.write_text("time;push\r\n0.0;1.0\r\n")
    (trine.folder / "moved.xml").write_text("<!-- The same. -->" + model.read_text())
    assert "Resuming from step 2" in trine("run", "moved.xml", *longer).stderr


def test_a_tasks_terms_must_keep_their_order(trine):
    head, *terms = (trine.assets / "control/cartpole.toml").read_text().split("[cost.")
    shutil.copy(trine.assets / "control/cartpole.xml", trine.folder)
    arguments = ("run", "task.toml", "--out", "run", "--backend", "cpu", "--resume", "--steps")
    (trine.folder / "task.toml").write_text("[cost.".join([head, *terms]))
    trine(*arguments, 1)
    (trine.folder / "task.toml").write_text("[cost.".join([head, *reversed(terms)]))
    assert "the order of the cost's terms" in trine.refuses(*arguments, 2)


def damage_a_value(path):
    with h5py.File(path) as file:
        offset = file["worlds/qvel"].id.get_offset()
    data = bytearray(path.read_bytes())
    data[offset] ^= 1
    path.write_bytes(data)


def promise_values(path):
    with h5py.File(path, "r+") as file:
        del file["worlds/qvel"]
        file.create_dataset("worlds/qvel", (2**40,), "f4")


def make_newer(path):
    with h5py.File(path, "r+") as file:
        file.attrs["format_version"] = 7


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (damage_a_value, "/worlds/qvel is damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:-100]), "truncated"),
        (promise_values, "a dataset of 1099511627776 values was never written"),
        (make_newer, "format version 7, and this Trine reads up to 2"),
    ],
)
def test_a_spoilt_checkpoint_is_named_and_the_one_before_it_serves(trine, spoil, cause):
    trine(*SLIDING, "--steps", 5, "--checkpoint-every", 5)
    trine(*SLIDING, "--steps", 10, "--resume")
    latest = checkpoints(trine)[-1]
    spoil(latest)
    before = contents(trine.folder / "run")
    message = trine.refuses(*SLIDING, "--steps", 15, "--resume")
    assert latest.name in message
    assert cause in message
    assert "from step 5" in message
    assert contents(trine.folder / "run") == before

    latest.unlink()
    trine(*SLIDING, "--steps", 15, "--resume")
    resumed = trine.export()
    assert_array_equal(resumed["qpos"], trine.simulate("--noise", 1, "--steps", 15)["qpos"])
    assert checkpoints(trine) == []


def test_a_checkpoint_needs_its_own_run_and_the_output_before_it(trine):
    trine(*SLIDING, "--steps", 5, "--checkpoint-every", 5)
    trine("run", "slider.xml", "--out", "other", "--steps", 6, "--checkpoint-every", 6)
    stranger = shutil.copy(checkpoints(trine, "other")[0], trine.folder / "run/checkpoints")
    assert "noise was 0.0 and is now 1.0" in trine.refuses(*SLIDING, "--steps", 9, "--resume")
    os.remove(stranger)
    for name in ("summary.json", "frames_0000000001.h5"):
        (trine.folder / "run" / name).unlink()
    assert "frames_0000000001.h5 is missing" in trine.refuses(*SLIDING, "--steps", 9, "--resume")


def provenance_of(path):
    if path.suffix == ".csv":
        return read_json(path.with_suffix(".csv.meta"))
    if path.suffix in (".json", ".meta"):
        return read_json(path)
    if path.suffix == ".xdmf":
        texts = {item.get("Name"): item.get("Value") for item in ElementTree.parse(path).findall("Domain/Information")}
    else:
        with h5py.File(path) as file:
            prefix = "trine_" if "openPMD" in file.attrs else ""
            names = ("format", "format_version", "build", "settings", "inputs")
            texts = {name: np.asarray(file.attrs[prefix + name], str).item() for name in names}
    return {name: text if name in ("format", "build") else json.loads(text) for name, text in texts.items()}


@pytest.mark.parametrize("kind", KINDS)
def test_every_file_says_what_made_it(trine, kind):
    trine(*command(trine, kind, steps=3), "--checkpoint-every", 3, "--threads", 1)
    exports = [trine.folder / "all.h5", trine.folder / "all.csv"]
    for export in exports:
        trine("export", "run", export)
    made = provenance_of(exports[0])
    assert made["build"].startswith("Trine 0.")
    assert made["settings"]["steps"] == 3
    assert made["inputs"]

    files = [
        path for path in (trine.folder / "run").rglob("*.*") if path.suffix != ".toml" and path.name != "controls.csv"
    ]
    assert len(files) >= 4
    for path in [*exports, *files]:
        provenance = provenance_of(path)
        assert provenance["format"] == ("trine-checkpoint" if path.parent.name == "checkpoints" else made["format"])
        assert provenance["format_version"] == 2
        assert (provenance["build"], provenance["settings"]) == (made["build"], made["settings"])
        assert provenance["inputs"].keys() == made["inputs"].keys()


def test_markup_in_a_path_survives_in_the_xdmf(trine):
    deck = trine.folder / '<l\'été> & "co".toml'
    deck.write_text(TEXTS["modes"])
    trine("run", deck, "--out", "run", "--steps", 1, "--backend", "cpu")
    assert provenance_of(trine.folder / "run/n2.xdmf")["settings"]["deck"] == f"../{deck.name}"


def test_the_manifest_has_the_threads_apart_from_the_device(trine):
    def settings(threads):
        trine(*SLIDING, "--steps", 1, "--threads", threads, "--overwrite")
        return read_json(trine.folder / "run/run.json")["settings"]

    assert settings(1) | {"threads": 3} == settings(3)


@pytest.mark.parametrize("kind", ["robots", "streams", "orbits"])
def test_a_file_of_a_newer_format_is_refused_by_name(trine, kind):
    trine(*command(trine, kind, steps=3))
    newer = next(path for path in (trine.folder / "run").rglob("*.h5") if not path.name.startswith("data"))
    make_newer(newer)
    assert f"{newer.name}: it has format version 7" in trine.refuses("export", "run", "all.h5")


@pytest.mark.parametrize("kind", ["robots", "streams", "orbits"])
def test_a_summary_of_a_newer_format_is_refused_by_name(trine, kind):
    trine(*command(trine, kind, steps=3))
    assert "settings" not in json.loads(trine("info", "run", "--json").stdout)
    summary = next((trine.folder / "run").rglob("summary.json"))
    summary.write_text(json.dumps(read_json(summary) | {"format_version": 7}))
    assert "summary.json: it has format version 7" in trine.refuses("info", "run")


@pytest.mark.parametrize(
    ("kind", "change", "cause"),
    [
        ("robots", {"worlds": 5.5}, "5.5 in place of a count"),
        ("robots", {"format_version": 1e39}, "format version 1e+39"),
        ("robots", {"build": 3}, "must be string"),
        ("robots", {"settings": []}, "settings are not a table"),
        ("robots", {"resumed_from": 1}, "resumed_from is not a list"),
        ("streams", {"settings": {"steps": -1}}, "-1 in place of a count"),
        ("streams", {"settings": {"cells": [2**32 + 64]}}, "4294967360 in place of a count"),
    ],
)
def test_a_spoilt_manifest_is_refused_by_name(trine, kind, change, cause):
    trine(*command(trine, kind, steps=1))
    file = next((trine.folder / "run").rglob("run.json"))
    manifest = read_json(file)
    for key, value in change.items():
        manifest[key] = manifest[key] | value if isinstance(value, dict) else value
    file.write_text(json.dumps(manifest))
    message = trine.refuses("export", "run", "all.h5")
    assert file.name in message
    assert cause in message
