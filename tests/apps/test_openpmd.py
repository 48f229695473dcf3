"""A plasma's snapshots, as openPMD's own tools read them."""

import itertools

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from openpmd_validator.check_h5 import check_file
from openpmd_viewer import OpenPMDTimeSeries

C, Q_E, M_E, EPSILON0 = 299792458, 1.602176634e-19, 9.1093837139e-31, 8.8541878188e-12
DENSITY = 4e23
OMEGA = np.sqrt(DENSITY * Q_E**2 / (EPSILON0 * M_E))
SKIN = C / OMEGA
FIELD = {"E": M_E * C * OMEGA / Q_E, "B": M_E * OMEGA / Q_E}

# In normalised units. No two axes are alike.
CELLS, LOWER, SIZE, DT = np.array([8, 6, 4]), np.array([-1, 2, 0.5]), np.array([4, 4.5, 5]), 0.125
READERS = ["h5py", "openpmd-api"]

every_grid = pytest.mark.parametrize(("dimensions", "units"), list(itertools.product([1, 2, 3], ["SI", "normalised"])))


def box(dimensions, units):
    """The same plasma in either units. Its constants are the normalised units, in the deck's."""
    si = units == "SI"
    length = SKIN if si else 1
    return f"""
[plasma]
units = "{units}"
{"" if si else f"reference_density = {DENSITY}"}
[constants]
L = {length}
N = {DENSITY if si else 1}
E0 = {FIELD["E"] if si else 1}
B0 = {FIELD["B"] if si else 1}
[grid]
cells = {CELLS[:dimensions].tolist()}
lower = {(length * LOWER[:dimensions]).tolist()}
upper = {(length * (LOWER + SIZE)[:dimensions]).tolist()}
[time]
dt = {DT / OMEGA if si else DT}
steps = 1
"""


def snapshots(trine, reader="h5py"):
    """Once they have all passed the validator."""
    for file in (trine.folder / "run").glob("*.h5"):
        errors, warnings = check_file(str(file))
        assert (errors, warnings) == (0, 0)
    return OpenPMDTimeSeries(str(trine.folder / "run"), backend=reader)


def coordinates(info):
    """In metres, of each point of a field."""
    labels = list(info.axes.values())
    grids = np.meshgrid(*(getattr(info, label) for label in labels), indexing="ij")
    return dict(zip(labels, grids, strict=True))


@every_grid
def test_fields_have_their_si_values_at_the_places_that_the_file_gives(trine, dimensions, units):
    axes = "xyz"[:dimensions]
    waves = dict(zip(axes, 2 * np.pi / SIZE, strict=False))
    phase = " + ".join(f"{k}*{axis}/L" for axis, k in waves.items())
    components = {field: [f"{n + 1}*{field}0*sin({phase} + {n})" for n in range(3)] for field in "EB"}
    trine.run_deck(box(dimensions, units) + f"[fields]\nE = {components['E']}\nB = {components['B']}")

    for reader in READERS:
        series = snapshots(trine, reader)
        assert_allclose(series.t, [0, DT / OMEGA], rtol=1e-12)
        for field, (n, component) in itertools.product("EB", enumerate("xyz")):
            values, info = series.get_field(field, component, iteration=0)
            assert values.shape == tuple(CELLS[:dimensions][::-1])
            points = coordinates(info)
            expected = (n + 1) * np.sin(sum(k * points[axis] / SKIN for axis, k in waves.items()) + n)
            assert_allclose(values / FIELD[field], expected, atol=1e-6)
            for axis, lower, spacing in zip(axes, LOWER, SIZE / CELLS, strict=False):
                is_between_nodes = (axis == component) == (field == "E")
                assert_allclose(points[axis].min() / SKIN, lower + 0.5 * spacing * is_between_nodes, rtol=1e-12)


@every_grid
def test_particles_and_what_they_deposit_have_their_si_values(trine, dimensions, units):
    drift, charge, mass, wave = np.array([0.3, -0.2, 0.1]), 2, 7000, 2 * np.pi / SIZE[0]
    trine.run_deck(
        box(dimensions, units)
        + f"""
[species.alphas]
charge = {charge}
mass = {mass}
density = "N*(3 + cos({wave}*x/L))"
drift = {drift.tolist()}
per_cell = {[1] * dimensions}
start = "lattice"
[output]
fields = ["j", "rho"]
""",
        *("--set", "plasma.background=matched"),
    )
    spacing = SIZE / CELLS
    centres = [LOWER[a] + spacing[a] * (np.arange(CELLS[a]) + 0.5) for a in range(dimensions)]
    lattice = np.array(list(itertools.product(*centres))).T
    velocity = C * drift / np.sqrt(1 + drift @ drift)

    def density(x):
        return DENSITY * (3 + np.cos(wave * x))

    for reader in READERS:
        series = snapshots(trine, reader)
        position = np.array(series.get_particle(list("xyz"[:dimensions]), iteration=0)) / SKIN
        order = np.lexsort(position.round(3)[::-1])
        assert_allclose(position[:, order], lattice, atol=1e-6)
        *u, weight, masses, charges = series.get_particle(["ux", "uy", "uz", "w", "mass", "charge"], iteration=0)
        assert_allclose(np.transpose(u), np.broadcast_to(drift, (len(weight), 3)), rtol=1e-6)
        assert_allclose(weight, density(position[0]) * np.prod(SKIN * spacing[:dimensions]), rtol=1e-6)
        assert_allclose(masses, mass * M_E, rtol=1e-12)
        assert_allclose(charges, charge * Q_E, rtol=1e-12)

        rho, info = series.get_field("rho", iteration=0)
        x = coordinates(info)["x"] / SKIN
        assert_allclose(rho, charge * Q_E * (density(x - spacing[0] / 2) + density(x + spacing[0] / 2)) / 2, rtol=1e-5)
        for component, speed in zip("xyz", velocity, strict=True):
            current, info = series.get_field("j", component, iteration=1)
            assert_allclose(current.mean(), charge * Q_E * 3 * DENSITY * speed, rtol=1e-5)
            assert_allclose(info.field_attrs["timeOffset"], -0.5 * (DT / OMEGA if units == "SI" else DT))


def test_between_walls_every_component_has_a_value_for_each_cell(trine):
    deck = box(3, "normalised") + '[fields]\nB = ["(x + 1)*(3 - x)*(y + 10*z)", 0, 0]'
    trine.run_deck(deck, "--set", "grid.fields=conducting")
    for reader in READERS:
        values, info = snapshots(trine, reader).get_field("B", "x", iteration=0)
        x, y, z = (coordinates(info)[axis] / SKIN for axis in "xyz")
        assert values.shape == tuple(CELLS[::-1])
        assert_allclose(values / FIELD["B"], (x + 1) * (3 - x) * (y + 10 * z), rtol=1e-6, atol=1e-9)


def test_momenta_are_as_old_as_the_file_says(trine):
    trine.run_deck(box(1, "normalised") + "[external]\nE = [0, 2, 0]\n[species.probe]\npositions = [[1]]", "--steps", 4)
    for step in 0, 4:
        with h5py.File(trine.folder / f"run/data_{step:06}.h5") as file:
            iteration = file[f"data/{step}"]
            momentum = iteration["particles/probe/momentum"]
            time = iteration.attrs["time"] + momentum.attrs["timeOffset"]
            assert_allclose(momentum["y"][0], -2 * time, rtol=1e-6)


def test_ids_follow_particles_across_the_box(trine):
    steps, stream = 60, "[species.stream]\ntracer = true\ndensity = 1\nthermal = 0.7\nper_cell = 3"
    trine.run_deck(
        box(2, "normalised") + stream, "--steps", steps, "--set", "grid.cells=[40, 20]", "--set", "time.dt=0.08"
    )
    series = snapshots(trine)

    def by_id(step):
        ids, *values = series.get_particle(["id", "x", "y", "ux", "uy", "uz"], iteration=step)
        return np.sort(ids), np.array(values)[:, np.argsort(ids)]

    (ids, start), (later_ids, end) = by_id(0), by_id(steps)
    assert len(np.unique(ids)) == 40 * 20 * 3
    assert_array_equal(later_ids, ids)
    assert_allclose(end[2:], start[2:], rtol=1e-6)
    path = steps * 0.08 * start[2:4] / np.sqrt(1 + (start[2:] ** 2).sum(axis=0))
    laps = ((end[:2] - start[:2]) / SKIN - path) / SIZE[:2, None]
    assert_allclose(laps, laps.round(), atol=1e-5)
    assert laps.round().any()


def test_a_moving_window_keeps_fields_and_particles_in_the_laboratory(trine):
    trine.run_deck("""
[plasma]
reference_density = 4e23
[grid]
cells = [128, 4]
upper = [32, 40]
[time]
dt = 0.24
steps = 100
[window]
[fields]
E = [0, 0, "exp(-((x - 16)/3)^2)"]
B = [0, "-exp(-((x - 16)/3)^2)", 0]
[species.probe]
charge = 0
positions = [[30.1, 7]]
""")
    for reader in READERS:
        series = snapshots(trine, reader)
        values, info = series.get_field("E", "z", iteration=100)
        x = coordinates(info)["x"] / SKIN
        assert abs(x.min() - 24) <= 0.25
        assert_allclose(values / FIELD["E"], np.exp(-(((x - 40) / 3) ** 2)), atol=5e-3)
        assert_allclose(series.get_particle(["x"], iteration=100)[0] / SKIN, [30.1], atol=1e-5)


@pytest.mark.parametrize("precision", ["float32", "float64"])
def test_values_keep_the_precision_of_the_run(trine, precision):
    deck = box(1, "normalised") + "[species.electrons]\ndensity = 1\nper_cell = 2\n"
    trine.run_deck(deck, "--set", f"plasma.precision={precision}")
    with h5py.File(trine.folder / "run/data_000001.h5") as file:
        for name in "meshes/E/x", "meshes/rho", "particles/electrons/momentum/z", "particles/electrons/weighting":
            assert file["data/1"][name].dtype == precision
        assert file["data/1/particles/electrons/position/x"].dtype == np.float64


def test_weights_beyond_the_range_of_float32_are_kept(trine):
    trine.run_deck("""
[plasma]
units = "SI"
[grid]
cells = [2, 2, 2]
upper = [2e20, 2e20, 2e20]
[time]
dt = 1e8
steps = 0
[species.sparse]
density = 1e-21
per_cell = 1
""")
    assert_allclose(snapshots(trine).get_particle(["w"], iteration=0)[0], [1e39] * 8, rtol=1e-6)


@pytest.mark.parametrize("nothing", ["output.fields=[]", "output.particles=[]", "species.probe.drift=[50, 0, 0]"])
def test_a_snapshot_without_fields_or_particles_is_still_valid(trine, nothing):
    deck = box(1, "normalised") + "[species.probe]\npositions = [[2.9]]"
    trine.run_deck(deck, "--set", "grid.fields=conducting", "--steps", 3, "--every", 3, "--set", nothing)
    for reader in READERS:
        series = snapshots(trine, reader)
        assert (series.avail_fields is None) == ("fields" in nothing)
        assert (series.avail_species is None) == ("particles" in nothing)
        if "drift" in nothing:
            assert [len(series.get_particle(["x"], iteration=step)[0]) for step in (0, 3)] == [1, 0]
            assert [len(series.get_field("E", axis, iteration=3)[0]) for axis in "xy"] == [8, 8]
