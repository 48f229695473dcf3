"""Tokamaks. The physics is validated in tests/particles; here it shows that each array is what it says."""

import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import trine

TINY = {"ions.rho_star": "1/50", "markers.count": 1024, "modes.n": [5, 0], "time.end": 3}


@pytest.fixture
def deck(assets):
    return trine.TokamakDeck(assets / "plasma/cyclone.toml", TINY)


def start(deck, n, backend="cpu"):
    with pytest.warns(RuntimeWarning, match="markers"):
        return trine.Gyrokinetics(deck, n, backend=backend)


def test_a_mode_is_the_sum_of_its_harmonics(deck, backend):
    mode = start(deck, 5, backend)
    mode.step(deck.total_steps)
    assert deck.warnings == []
    assert (deck.toroidal_numbers, mode.backend, mode.steps, mode.time) == ([5, 0], backend, 30, pytest.approx(3))

    assert deck.assumed == []

    mesh, potential, harmonics = mode.mesh(), mode.potential(), mode.harmonics()
    corners = mesh.nodes[mesh.triangles[:, :3]]
    assert_allclose(mesh.nodes[mesh.triangles[:, 3:]], (corners + np.roll(corners, -1, axis=1)) / 2, atol=1e-6)
    assert_allclose(harmonics.q, np.polyval([2.52, -0.16, 0.86], harmonics.radius), rtol=1e-3)

    x, z = (mesh.nodes - [1, 0]).T
    r = np.hypot(x, z)
    angle = np.arctan2(np.sqrt(1 - r**2) * z, x + r**2)
    parts = zip(harmonics.m, harmonics.values, strict=True)
    total = sum(np.interp(r / 0.36, harmonics.radius, values) * np.exp(-1j * m * angle) for m, values in parts)
    assert np.linalg.norm(total - potential) < 0.05 * np.linalg.norm(potential)

    history, fit = mode.history(), mode.fit()
    assert_array_equal(history.step, np.arange(31))
    assert_allclose(history.time, deck.dt * history.step)
    late = slice(18, None)
    assert fit.growth_rate == pytest.approx(np.polyfit(history.time[late], history.log_energy[late], 1)[0] / 2)
    assert fit.frequency == pytest.approx(np.polyfit(history.time[late], history.phase[late], 1)[0])
    assert fit.residual_flow is None


def test_a_zonal_flow_has_a_residual(deck):
    mode = start(deck, 0)
    mode.step(deck.total_steps)
    flow = mode.history().zonal_flow
    assert flow[0] == 1
    assert flow[15:].min() <= mode.fit().residual_flow <= flow[15:].max()


def test_orbits(assets, backend):
    deck = trine.TokamakDeck(text=(assets / "plasma/orbits.toml").read_text(), settings={"time.end": 20})
    orbits = deck.follow_orbits(backend=backend)
    assert deck.toroidal_numbers == []
    assert [orbit.lost for orbit in orbits] == 5 * [False] + [True]
    path, punctures = orbits[2].path, orbits[2].punctures
    assert_allclose(path.time, deck.dt * np.arange(deck.total_steps + 1), atol=1e-9)
    assert_allclose([path.R[0], path.Z[0], path.phi[0], path.parallel_speed[0]], [1.18, 0, 0, 0.8], atol=1e-4)
    assert_allclose(path.energy, 0.5, rtol=1e-4)
    assert_allclose(path.toroidal_momentum, path.toroidal_momentum[0], rtol=1e-3)
    assert_allclose(punctures.phi[-1], 2 * np.pi * (path.phi[-1] // (2 * np.pi)), atol=1e-4)


def test_ctrl_c_stops_orbits(assets, ctrl_c):
    deck = trine.TokamakDeck(assets / "plasma/orbits.toml", {"time.steps": 10**9, "output.every": 0})
    threading.Timer(0.1, ctrl_c).start()
    with pytest.raises(KeyboardInterrupt):
        deck.follow_orbits(backend="cpu")


def test_bad_arguments_are_named(assets, deck):
    with pytest.raises(TypeError, match="TokamakDeck takes either"):
        trine.TokamakDeck()
    with pytest.raises(TypeError, match="deck"):
        trine.Gyrokinetics(assets / "plasma/cyclone.toml", 5)
    with pytest.raises(trine.InputError, match="n must be"):
        trine.Gyrokinetics(deck, 2.5)
    with pytest.raises(trine.InputError, match=r"markers\.count"):
        trine.TokamakDeck(assets / "plasma/cyclone.toml", {"markers.count": -1})
    with pytest.raises(trine.InputError, match="orbits"):
        deck.follow_orbits(backend="cpu")
    with pytest.raises(trine.InputError, match="orbits"):
        trine.Gyrokinetics(trine.TokamakDeck(assets / "plasma/orbits.toml"), 5, backend="cpu")
