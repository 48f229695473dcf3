"""Plasma runs with sources, collisions and diagnostics: their files, their pictures, and resuming them."""

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

C, E, M = 299792458.0, 1.602176634e-19, 9.1093837139e-31

DECK = """
plasma.deterministic = true
grid = { cells = [20, 12], upper = [5, 3], fields = ["absorbing", "conducting"] }
time.steps = 40
external.E = [0, 0, "0.5*sin(t)"]
laser.a = { wall = "x_lower", a0 = 0.1, wavelength = 3, waist = 1, duration = 1 }
gas.g = { density = 1, mass = 50, temperature = 1e-3 }
species.electrons = { density = 1, thermal = 0.5, per_cell = 3 }
species.ions = { charge = 1, mass = 50 }
species.atoms = { charge = 0, mass = 90, density = 0.3, ionisation = { energies = [13], electrons = "electrons" } }
injection.top = { species = "electrons", wall = "y_upper", flux = 0.1, thermal = 0.5 }
collisions.i = { type = "ionisation", species = "electrons", gas = "g", ions = "ions", threshold = 9, file = "i.csv" }
collisions.ee = { type = "coulomb", species = "electrons" }
histogram.spectrum = { species = "electrons", axes = "energy", upper = 2, bins = 10 }
histogram.angles = { species = "electrons", axes = ["x", "atan2(uy, ux)"], lower = [0, -4], upper = [5, 4], bins = 8 }
[output]
every = 20
moments = ["density", "j", "temperature"]
average = { steps = 15, stride = 2 }
probes.middle = [2.5, 1.5]
tracks.electrons = [7]
"""


@pytest.fixture
def laboratory(trine):
    (trine.folder / "deck.toml").write_text(DECK)
    (trine.folder / "i.csv").write_text("energy,area\n9,0\n20,3e-21\n")
    return trine


def datasets(folder, step):
    found = {}
    with h5py.File(folder / f"data_{step:06}.h5") as file:
        file[f"data/{step}"].visititems(
            lambda name, item: found.update({name: item[()]}) if isinstance(item, h5py.Dataset) else None
        )
    return found


def test_a_resumed_or_repeated_run_has_the_same_bits(laboratory):
    trine, folder = laboratory, laboratory.folder
    trine("run", "deck.toml", "--out", "whole")
    trine("run", "whole", "--out", "repeated")
    trine("run", "deck.toml", "--out", "resumed", "--checkpoint-every", 30)
    for late in ("checkpoints/step_0000000040.h5", "data_000040.h5", "trine/summary.json"):
        (folder / "resumed" / late).unlink()
    assert "Resuming from step 30" in trine("run", "deck.toml", "--out", "resumed", "--resume").stderr

    whole = datasets(folder / "whole", 40)
    assert len(whole["particles/ions/id"]) > 10
    assert len(whole["particles/atoms_1/id"]) > 10
    trine("export", "whole", "whole.csv")
    for other in ("repeated", "resumed"):
        for name, values in datasets(folder / other, 40).items():
            assert_array_equal(values, whole[name], err_msg=name)
        trine("export", other, f"{other}.csv")
        assert (folder / f"{other}.csv").read_text() == (folder / "whole.csv").read_text()


def test_a_changed_cross_section_is_noticed(laboratory):
    laboratory("run", "deck.toml", "--out", "run", "--checkpoint-every", 30)
    (laboratory.folder / "i.csv").write_text("9,1e-21\n")
    assert "collisions.i.file" in laboratory.refuses("run", "deck.toml", "--out", "run", "--resume", "--steps", 50)
    assert "has changed" in laboratory.refuses("run", "run", "--out", "again")


def test_snapshots_and_pictures_show_the_diagnostics(laboratory):
    laboratory("run", "deck.toml", "--out", "run")
    first = datasets(laboratory.folder / "run", 0)
    u = np.stack([first[f"particles/electrons/momentum/{axis}"] for axis in "xyz"]).astype(float)
    weights = first["particles/electrons/weighting"]
    counts, _ = np.histogram(np.sqrt(1 + (u**2).sum(0)) - 1, 10, (0, 2), weights=weights)
    assert_allclose(first["histograms/spectrum"] * 0.2, counts, rtol=1e-5)
    assert_allclose(first["meshes/electrons_density"].mean(), 1, rtol=0.02)

    laboratory("render", "run", "--out", "pictures", "--frames", 1)
    names = {path.stem for path in (laboratory.folder / "pictures").glob("*.png")}
    assert names == {"fields_000040", "phase_000040", "species_000040", "histograms_000040", "history"}
    shown = "ions_jx,angles,balance,probe.middle,track.electrons.7,charge_out.electrons"
    laboratory("render", "run", "--out", "chosen", "--frames", 1, "--show", shown)
    assert "spectrum, energy, modes" in laboratory.refuses("render", "run", "--out", "none", "--show", "spectra")


BUNCH = """
plasma = { units = "SI", deterministic = true }
grid = { cells = [16, 16, 16], lower = [-1e-3, -1e-3, -1e-3], upper = [1e-3, 1e-3, 1e-3], fields = "conducting" }
time.steps = 0
species.beam.openpmd = { file = "beam.h5", axes = "zxy" }
"""


def write_bunch(path, position, u, weights):
    """As other codes do: in micrometres from an offset, with a macroparticle's whole momentum."""
    with h5py.File(path, "w") as file:
        file.attrs.update(openPMD=np.bytes_("1.1.0"), particlesPath=np.bytes_("particles/"))
        species = file.create_group("data/100/particles/bunch")
        species["weighting"] = weights
        for a, axis in enumerate("xyz"):
            species.create_dataset(f"position/{axis}", data=position[a] * 1e6 - 5).attrs["unitSI"] = 1e-6
            species.create_group(f"positionOffset/{axis}").attrs.update(value=5, unitSI=1e-6, shape=[len(weights)])
            species[f"momentum/{axis}"] = u[a] * M * C * weights
        species["momentum"].attrs.update(macroWeighted=1, weightingPower=1.0)
        species.create_group("charge").attrs.update(value=-E, shape=[len(weights)])


def test_a_bunch_comes_from_an_openpmd_file(trine):
    random = np.random.default_rng(0)
    position, weights = random.uniform(-4e-4, 4e-4, (3, 500)), random.uniform(1, 2, 500)
    u = random.normal(0, 0.1, (3, 500)) + np.array([[0], [0], [50]])
    write_bunch(trine.folder / "beam.h5", position, u, weights)
    trine.run_deck(BUNCH)
    loaded = datasets(trine.folder / "run", 0)
    for axis, source in zip("xyz", (2, 0, 1), strict=True):
        assert_allclose(loaded[f"particles/beam/position/{axis}"], position[source], atol=1e-10)
        assert_allclose(loaded[f"particles/beam/momentum/{axis}"], u[source], atol=1e-5)
    assert_allclose(loaded["particles/beam/weighting"], weights, rtol=1e-6)
    assert_allclose(np.abs(loaded["meshes/B/z"]).max() * C, np.abs(loaded["meshes/E/y"]).max(), rtol=0.2)

    own_snapshot = "species.beam.openpmd={file='run/data_000000.h5', axes='xyz'}"
    trine("run", "deck.toml", "--out", "again", "--set", own_snapshot)
    assert_allclose(datasets(trine.folder / "again", 0)["meshes/rho"], loaded["meshes/rho"], rtol=1e-4, atol=1e-12)
    field = ("--set", "external.E=[0, 1e9, 0]")
    trine("run", "deck.toml", "--out", "pushed", "--set", own_snapshot, *field)
    momentum = "particles/beam/momentum/y"  # which that file has half a step before the positions already
    assert_allclose(datasets(trine.folder / "pushed", 0)[momentum], loaded[momentum], atol=1e-6)

    write_bunch(trine.folder / "flat.h5", np.stack([position[0], np.full(500, 5e-6), position[2]]), u, weights)
    for setting, cause in [
        ("openpmd.file=flat.h5", "no positions along y"),
        ("charge=1", "charge -1"),
        ("openpmd.species=b", "bunch"),
        ("openpmd.iteration=3", "100"),
        ("openpmd.file=deck.toml", "cannot read"),
    ]:
        assert cause in trine.refuses("info", "deck.toml", "--set", f"species.beam.{setting}")


def test_books_that_do_not_balance_give_a_warning(trine):
    deck = (trine.assets / "plasma/diode.toml").read_text()
    assert "warning" not in trine.run_deck(deck, "--steps", 1000).stderr
    assert "out of balance" in trine.run_deck(deck, "--steps", 50, "--set", "time.dt=2e-7").stderr
