"""Running a plasma deck, and its history."""

import json
import resource
import signal
import subprocess
import time

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

# Cold electrons that swing about fixed ions, and a light wave.
DECK = """
[constants]
k = 0.5
[grid]
cells = [32]
upper = ["2*pi/k"]
[time]
dt = 0.1
end = 2.5
[fields]
B = [0, 0, "0.002*cos(2*k*x + 1)"]
[species.electrons]
density = 1
drift = ["0.01*sin(k*x)", 0, 0]
per_cell = 4
start = "lattice"
[species.heavy_ions]
charge = 1
mass = 1e9
density = 1
per_cell = 4
start = "lattice"
[output]
modes = { Ex = [1], Bz = [2] }
"""
WARM = ("--set", "species.electrons.thermal=0.4", "--set", "species.electrons.start=random")
ENDLESS = ("run", "deck.toml", "--out", "run", "--backend", "cpu", "--steps", 10**7, "--every", 10**5)


def steps_saved(trine):
    return sorted(int(file.stem[5:]) for file in (trine.folder / "run").glob("*.h5"))


def info(trine, file):
    return json.loads(trine("info", file, "--json").stdout)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def all_data(trine):
    data = trine.export()

    def keep(name, item):
        if isinstance(item, h5py.Dataset):
            data[name] = item[()]

    for path in (trine.folder / "run").glob("*.h5"):
        with h5py.File(path) as file:
            file.visititems(keep)
    return {name: values.tobytes() for name, values in data.items()}


def wait_for(process, folder, pattern):
    while not list(folder.glob(pattern)):
        assert process.poll() is None
        time.sleep(0.005)


@pytest.mark.parametrize(
    ("options", "steps"),
    [
        ((), [0, 3, 6, 9, 12, 15, 18, 21, 24, 25]),
        (("--steps", 7, "--every", 5), [0, 5, 7]),
        (("--time", 0.35, "--every", 2), [0, 2, 4]),
        (("--steps", 0), [0]),
    ],
)
def test_snapshots_are_the_first_every_kth_and_the_last(trine, options, steps):
    messages = trine.run_deck(DECK, *options).stderr
    assert steps_saved(trine) == steps
    assert_array_equal(trine.export()["step"], np.arange(steps[-1] + 1))
    assert messages.count(f" {len(steps)} snapshot") == 2  # foreseen, and written
    assert ("ns per particle-step" in messages) == (steps[-1] > 0)


def test_the_history_is_that_of_a_plasma_oscillation(trine):
    trine.run_deck(DECK)
    run = trine.export()
    length, t = 4 * np.pi, run["time"]
    assert_allclose(t, 0.1 * np.arange(26))
    assert_allclose(run["electric_energy"][0], 0, atol=1e-12)
    assert_allclose(run["magnetic_energy"][0], 0.002**2 / 4 * length, rtol=1e-5)
    assert_allclose(run["kinetic_energy.electrons"][0], 0.01**2 / 4 * length, rtol=1e-2)
    assert_allclose(run["Bz_2.real"][0] + 1j * run["Bz_2.imag"][0], 0.002 * np.exp(1j), rtol=1e-5)
    assert_allclose(run["Ex_1.real"] + 1j * run["Ex_1.imag"], -0.01j * np.sin(t), atol=1e-4)
    assert_allclose(run["Ex_1.abs"], np.hypot(run["Ex_1.real"], run["Ex_1.imag"]))
    assert_array_equal(run["field_energy"], run["electric_energy"] + run["magnetic_energy"])
    parts = run["field_energy"] + run["kinetic_energy.electrons"] + run["kinetic_energy.heavy_ions"]
    assert_allclose(run["total_energy"], parts, rtol=1e-15)
    assert_allclose(run["total_energy"], run["total_energy"][0], rtol=1e-2)


def test_csv_and_hdf5_hold_the_same_numbers_and_hdf5_their_units(trine):
    trine.run_deck(DECK)
    run = trine.export()
    trine("export", "run", "run/history.csv")
    header, *rows = (trine.folder / "run/history.csv").read_text().splitlines()
    assert header.startswith("time,step,field_energy,electric_energy,magnetic_energy,kinetic_energy.electrons,")
    assert sorted(header.split(",")) == sorted(run)
    assert_array_equal(np.loadtxt(rows, delimiter=",").T, [run[name] for name in header.split(",")])

    omega, rest_energy, c = 5.64146e13, 8.18711e-14, 299792458  # at 1e24 electrons to a cubic metre
    with h5py.File(trine.folder / "out.h5") as file:
        assert (file.attrs["format"], file.attrs["format_version"], file.attrs["complete"]) == (
            "trine-plasma-run",
            2,
            1,
        )
        assert file["time"].attrs["units"] == "1/ω_p"
        factors = [file[name].attrs["unitSI"] for name in ("time", "total_energy", "Ex_1.abs", "Bz_2.real")]
    assert_allclose(factors, [1 / omega, 1e24 * rest_energy * c / omega, 9.61592e10, 320.753], rtol=1e-5)


def test_a_deterministic_deck_repeats_to_the_bit_from_what_the_run_holds(trine):
    grid = ("--set", "grid.cells=[40, 24]", "--set", "grid.upper=[12, 9]", "--set", "plasma.deterministic=true")
    trine.run_deck(DECK, *WARM, *grid, "--seed", 5, "--steps", 12, "--every", 6, "--threads", 1)
    first = all_data(trine)
    settings = [word for setting in info(trine, "run")["overrides"] for word in ("--set", setting)]
    again = ("run", "run/trine/deck.toml", "--out", "run", "--overwrite", "--backend", "cpu", *settings)
    for threads in 1, 3:
        trine(*again, "--threads", threads)
        assert all_data(trine) == first
    trine(*again, "--seed", 6)
    assert all_data(trine)["total_energy"] != first["total_energy"]
    assert (trine.folder / "run/trine/deck.toml").read_text() == DECK


def test_info_foresees_a_deck_and_describes_its_run(trine):
    messages = trine.run_deck(DECK.replace("per_cell = 4", "per_cell = 400\nthermal = 1e-3", 1), "--seed", 3).stderr
    deck, run = info(trine, "deck.toml"), info(trine, "run")
    assert (deck["kind"], deck["cells"], deck["steps"], deck["seed"]) == ("plasma deck", [32], 25, 0)
    assert [species["name"] for species in deck["species"]] == ["electrons", "heavy_ions"]
    assert deck["device_bytes"] > 32 * 404 * 20
    assert "Debye" in deck["warnings"][0]
    assert messages.index("of the device's memory") < messages.index(deck["warnings"][0]) < messages.index("Took")

    assert (run["kind"], run["format_version"], run["complete"], run["seed"]) == ("plasma run", 2, True, 3)
    assert (run["snapshots"], run["history_rows"], run["particles"]) == (deck["snapshots"], 26, 32 * 404)
    assert run["warnings"] == deck["warnings"]
    assert "electromagnetic" in trine("info", "deck.toml").stdout


@pytest.mark.parametrize("deck", ["landau", "cyclone"])
def test_a_misspelt_constant_is_refused(trine, deck):
    added = (trine.assets / f"plasma/{deck}.toml", "--set", "constants.kk=3")
    assert "constants.kk is set, but" in trine.refuses("info", *added)
    assert json.loads(trine("info", *added, "--set", 'time.dt="kk/100"', "--json").stdout)["dt"] == pytest.approx(0.03)


@pytest.mark.parametrize("deck", ["landau", "cyclone"])
def test_info_forecasts_a_deck_with_other_settings(trine, deck):
    def forecast(every):
        settings = ("--set", "time.steps=100", "--set", f"output.every={every}")
        return json.loads(trine("info", trine.assets / f"plasma/{deck}.toml", "--json", *settings).stdout)

    seldom, often = forecast(50), forecast(10)
    assert (seldom["steps"], seldom["every"]) == (100, 50)
    assert often["disk_bytes"] > 3 * seldom["disk_bytes"]


@pytest.mark.parametrize(
    "option",
    ["--worlds=2", "--keyframe=a", "--controls=a", "--inputs=a", "--record=qpos", "--noise=1", "--contact=comfree"],
)
def test_options_for_robots_are_refused_by_name(trine, option):
    (trine.folder / "deck.toml").write_text(DECK)
    assert option.split("=")[0] + " does not apply" in trine.refuses("run", "deck.toml", "--out", "run", option)
    assert not (trine.folder / "run").exists()


def test_bad_input_is_named_and_leaves_an_earlier_run_alone(trine):
    trine.run_deck(DECK)
    before = contents(trine.folder / "run")
    again = ("run", "deck.toml", "--out", "run", "--backend", "cpu")
    assert "--overwrite" in trine.refuses(*again)
    assert "per_cell" in trine.refuses(*again, "--overwrite", "--set", "species.electrons.percell=2")
    assert "limit" in trine.refuses(*again, "--overwrite", "--set", "time.dt=0.5")
    assert "time.end" in trine.refuses(*again, "--overwrite", "--time=-1")
    assert "density" in trine.refuses(*again, "--overwrite", "--set", "species.electrons.density=sqrt(x - 5)")
    assert "snapshot" in trine.refuses("export", "run", "run/out.h5")
    assert "belongs to the run" in trine.refuses("export", "run", "run/trine/history_0000000000.h5")
    assert ".h5 or .csv" in trine.refuses("export", "run", "out.txt")
    assert contents(trine.folder / "run") == before


def test_a_run_replaces_one_of_either_kind_and_nothing_else(trine):
    def files():
        return sorted(str(path.relative_to(trine.folder / "run")) for path in (trine.folder / "run").rglob("*"))

    trine.run_deck(DECK)
    (trine.folder / "run/data_mine.h5").write_text("mine")
    trine.simulate("--steps", 0)
    assert files() == ["data_mine.h5", "frames_0000000000.h5", "run.json", "summary.json", "trine", "trine/model.h5"]
    for steps in 9, 0:
        trine.run_deck(DECK, "--steps", steps)
    inner = ["deck.toml", "history_0000000000.h5", "run.json", "summary.json"]
    assert files() == ["data_000000.h5", "data_mine.h5", "trine", *(f"trine/{name}" for name in inner)]


def test_a_live_run_can_be_read_and_a_killed_one_keeps_what_it_saved(trine):
    (trine.folder / "deck.toml").write_text(DECK)
    with trine.start(*ENDLESS, "--threads", 1, stderr=subprocess.DEVNULL) as process:
        try:
            wait_for(process, trine.folder, "run/trine/history_*.h5")
            assert not info(trine, "run")["complete"]
            assert "another process" in trine.refuses(*ENDLESS, "--overwrite")
        finally:
            process.kill()
    killed = trine.export()
    assert_array_equal(killed["step"], np.arange(len(killed["step"])))
    trine("render", "run", "--out", "pictures", "--frames", 1, "--size", "320x180", "--show", "energy")

    trine.run_deck(DECK, "--steps", min(len(killed["step"]), 100))
    for name, values in trine.export().items():
        assert_array_equal(values[:-1], killed[name][: len(values) - 1])


def test_ctrl_c_saves_the_history_up_to_the_last_step(trine):
    (trine.folder / "deck.toml").write_text(DECK)
    with trine.start(
        *ENDLESS, stderr=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        try:
            wait_for(process, trine.folder, "run/data_000000.h5")
            process.send_signal(signal.SIGINT)
            messages = process.communicate(timeout=600)[1]
        finally:
            process.kill()
    assert process.returncode == -signal.SIGINT
    assert f"Interrupted after step {trine.export()['step'][-1]} of" in messages
    assert not info(trine, "run")["complete"]
    assert not list((trine.folder / "run").rglob(".*"))


def test_a_failed_write_is_an_error_and_leaves_no_part_of_a_file(trine):
    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10**5, 10**5))

    (trine.folder / "deck.toml").write_text(DECK)
    failure = trine(*ENDLESS[:6], "--set", "species.electrons.per_cell=200", status=1, preexec_fn=small_files).stderr
    assert "data_000000.h5: File too large" in failure
    assert [path.name for path in (trine.folder / "run").iterdir()] == ["trine"]
    assert len(trine.export()["time"]) == 0


def test_a_damaged_run_is_named(trine):
    trine.run_deck(DECK)
    history, manifest = trine.folder / "run/trine/history_0000000000.h5", trine.folder / "run/trine/run.json"
    history.write_bytes(history.read_bytes()[:1000])
    assert history.name in trine.refuses("export", "run", "out.csv")
    history.unlink()
    assert history.name in trine.refuses("export", "run", "out.csv")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format_version": 99}))
    assert "format version 99" in trine.refuses("info", "run")
