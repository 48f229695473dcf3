"""trine.Plasma. The physics is validated in tests/particles; here it shows that each array is what it says."""

import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import trine

COLD = """
plasma = {solver = "electrostatic", deterministic = true}
grid = {cells = [64], upper = ["2*pi"]}
time = {dt = 0.1, steps = 30}
species.electrons = {density = "1 + 0.001*sin(x)", per_cell = 64, start = "quiet"}
"""

VACUUM = """
grid = {cells = [8, 6, 4], lower = [1, 2, 3], upper = [9, 5, 4]}
time = {steps = 1}
fields = {B = [0, 0, "x + 10*y"]}
"""


@pytest.fixture
def cold():
    return trine.Plasma(text=COLD, backend="cpu")


def test_a_cold_plasma_rings(backend):
    plasma = trine.Plasma(text=COLD, backend=backend)
    plasma.step(plasma.total_steps)
    assert (plasma.backend, plasma.species, plasma.warnings) == (backend, ["electrons"], [])
    assert (plasma.steps, plasma.dt, plasma.time) == (30, 0.1, pytest.approx(3))

    history = plasma.history()
    assert_array_equal(history.step, np.arange(31))
    assert_allclose(history.modes["Ex_1"], 0.001 * np.cos(history.time), atol=1e-5)
    assert_allclose(history.electric_energy + history.kinetic_energy["electrons"], np.pi * 0.001**2 / 2, rtol=0.02)
    assert not history.magnetic_energy.any()
    assert_array_equal(plasma.history(28).electric_energy, history.electric_energy[28:])

    field = plasma.field("Ex")
    assert_allclose(field.values, 0.001 * np.cos(3) * np.cos(*field.coordinates), atol=1e-5)


def test_a_field_has_x_last_and_its_own_points():
    field = trine.Plasma(text=VACUUM, backend="cpu").field("Bz")
    x, y, z = field.coordinates
    assert (x[0], y[0], z[0]) == (1.5, 2.25, 3)
    assert_allclose(field.values, np.broadcast_to(x + 10 * y[:, None], (4, 6, 8)), rtol=1e-6)


def test_particles_come_first_in_their_arrays():
    starts = np.array([[2, 3, 3.5], [7, 4, 3.25]])
    settings = {"species.dust": {"charge": 0, "positions": starts, "drift": (0.75, 0, 0)}, "plasma.deterministic": True}
    plasma = trine.Plasma(text=VACUUM, settings=settings, backend="cpu")
    plasma.step(3)
    dust = plasma.particles("dust")
    assert_allclose(dust.position, starts + [0.6 * plasma.time, 0, 0], rtol=1e-6)
    assert_allclose(dust.u, [[0.75, 0, 0]] * 2, rtol=1e-6)
    assert (dust.id.dtype, dust.id.tolist()) == (np.uint64, [0, 1])


def test_empty_things_keep_their_shapes():
    settings = {"species.none.density": 0, "output.modes": {}}
    plasma = trine.Plasma(text=VACUUM, settings=settings, backend="cpu")
    assert plasma.particles("none").position.shape == (0, 3)
    assert plasma.history().modes == {}
    assert trine.Plasma(text=VACUUM, backend="cpu").history().kinetic_energy == {}


def test_settings_replace_a_files_values(assets):
    settings = {"constants.k": np.float32(0.25), "grid.cells": [np.int64(32)], "species.electrons.per_cell": "2**3"}
    electrons = trine.Plasma(assets / "plasma/landau.toml", settings, backend="cpu").particles("electrons")
    assert electrons.weight.shape == (256,)
    assert electrons.weight.sum() == pytest.approx(2 * np.pi * 0.01 / 0.25, rel=1e-5)


def test_wide_cells_give_a_warning():
    with pytest.warns(RuntimeWarning, match="Debye") as caught:
        plasma = trine.Plasma(text=COLD, settings={"species.electrons.thermal": 1e-3}, backend="cpu")
    assert [str(warning.message) for warning in caught] == plasma.warnings


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda _: trine.Plasma(), TypeError, "either a deck's file or its text"),
        (lambda _: trine.Plasma(COLD), trine.InputError, "as text="),
        (lambda _: trine.Plasma("nowhere.toml"), trine.InputError, "cannot open nowhere.toml"),
        (lambda _: trine.Plasma(text=COLD.replace("steps", "stpes")), trine.InputError, "deck:4: .* is 'steps'"),
        (lambda _: trine.Plasma(text=COLD, settings=["time.dt = 1"]), TypeError, "settings must be a Mapping"),
        (lambda _: trine.Plasma(text=COLD, settings={"time.dt": None}), trine.InputError, "the setting time.dt"),
        (lambda _: trine.Plasma(text=COLD, settings={"time.dt": np.nan}), trine.InputError, "must be finite"),
        (lambda plasma: plasma.step(-1), trine.InputError, "count must be an integer"),
        (lambda plasma: plasma.field("E"), trine.InputError, "Ex"),
        (lambda plasma: plasma.particles("ions"), trine.InputError, "ions"),
        (lambda plasma: plasma.history(1), trine.InputError, "first must be an integer from 0 to 0"),
    ],
)
def test_bad_arguments_are_named(cold, call, error, message):
    with pytest.raises(error, match=message):
        call(cold)


def test_ctrl_c_stops_a_long_step_and_loses_nothing(cold, ctrl_c):
    def interrupt():
        while cold.steps == 0:
            pass
        ctrl_c()

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        cold.step(10**12)
    cold.step(5)

    unbroken = trine.Plasma(text=COLD, backend="cpu")
    unbroken.step(cold.steps)
    assert_array_equal(cold.particles("electrons").u, unbroken.particles("electrons").u)
