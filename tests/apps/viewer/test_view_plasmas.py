"""Particle-in-cell plasmas, tokamaks and their runs."""

import csv

import numpy as np
import pytest

SMALL_MODE = ["--set", "markers.count=4096", "--set", "ions.rho_star=0.02", "--set", "modes.n=6", "--set", "time.end=2"]


def play_to_the_end(window):
    window.choose("speed", "Fastest")
    window.key("space")
    window.until(lambda state: state["step"] == state["last_step"] and not state["playing"])
    return window.settled()


def count(picture, colour):
    """Of the pixels that have about that hue."""
    unit = picture / (np.linalg.norm(picture, axis=2, keepdims=True) + 1)
    return ((unit @ colour / np.linalg.norm(colour) > 0.985) & (picture.sum(axis=2) > 150)).sum()


@pytest.mark.parametrize(("deck", "theory", "tolerance"), [("two_stream", 0.2845, 0.03), ("landau", -0.1533, 0.05)])
def test_the_fitted_rate_is_that_of_theory(view, trine, deck, theory, tolerance):
    window = view(trine.assets / f"plasma/{deck}.toml", "--paused", size="900x860")
    assert play_to_the_end(window)["rate"] == pytest.approx(theory, rel=tolerance)


def test_particles_are_coloured_by_species_or_energy_and_plots_follow_their_panels(view, trine):
    window = view(trine.assets / "plasma/two_stream.toml", "--paused")
    blue, orange = [80, 160, 255], [255, 125, 50]
    assert window.settled()["sampled"] == pytest.approx(40_000, rel=0.03)
    assert min(count(window.picture("scene"), blue), count(window.picture("scene"), orange)) > 2000
    window.click("left")
    window.settled()
    assert count(window.picture("scene"), blue) == 0
    by_species = window.picture("scene")
    window.click("Energy")
    window.settled()
    assert np.abs(window.picture("scene") - by_species).mean() > 1

    for control, name, third in [("Component", "rho", 0), ("Up", "uy", 1)]:
        before = window.picture("plots")
        window.choose(control, name)
        window.settled()
        changes = [part.any() for part in np.array_split(window.picture("plots") != before, 3, axis=1)]
        assert changes == [index == third for index in range(3)]


def test_a_recorded_plasma_has_the_commands_history_and_can_be_scrubbed(view, trine):
    deck = [trine.assets / "plasma/two_stream.toml", "--set", "time.end=20", "--set", "plasma.deterministic=true"]
    window = view(*deck, "--paused")
    window.click("Record")
    assert not play_to_the_end(window)["recording"]
    trine("run", *deck, "--out", "run", "--backend", "cpu")
    tables = []
    for run in ("run", "two_stream-001-run"):
        assert "unfinished" not in trine("export", run, "out.csv").stderr
        with open(trine.folder / "out.csv") as file:
            tables.append(list(csv.reader(file)))
    assert tables[0] == tables[1]

    window.drop(trine.folder / "two_stream-001-run")
    window.until(lambda state: state["kind"] == "plasma run")
    window.key("Left", "BackSpace")  # a step pauses it
    assert (window.settled()["step"], window.state["last_step"]) == (0, 4)
    first = window.picture("plots")
    window.click("timeline", across=0.75)
    assert window.settled()["time"] == pytest.approx(15)
    assert (window.picture("plots") != first).any()


def test_a_tokamaks_mode_is_shown_as_it_grows_and_from_its_recording(view, trine):
    window = view(trine.assets / "plasma/cyclone.toml", *SMALL_MODE, "--set", "output.every=5", "--paused")
    window.key("r")
    rate = play_to_the_end(window)["rate"]
    torus = window.picture("scene")
    assert min(((torus[..., a] - torus[..., b]) > 60).sum() for a, b in [(0, 2), (2, 0)]) > 200  # both signs
    window.type_into("n", "8")
    window.until(lambda state: state.get("n") == 8)

    window.drop(trine.folder / "cyclone-001-run")
    window.until(lambda state: state["kind"] == "tokamak run")
    window.key("Left")
    window.click("timeline")
    state = window.settled()
    assert (state["n"], state["last_step"], state["time"], state["rate"]) == (6, 4, pytest.approx(1), rate)


def test_orbits_are_traced_in_space_as_the_timeline_moves(view, trine):
    window = view(trine.assets / "plasma/orbits.toml", "--paused")
    window.settled()
    coloured = [(np.ptp(window.picture("scene"), axis=2) > 60).sum()]
    window.click("timeline", across=0.9)
    assert window.settled()["time"] > 150
    coloured.append((np.ptp(window.picture("scene"), axis=2) > 60).sum())
    assert coloured[1] > 10 * coloured[0] > 0


def test_a_species_moments_a_histogram_and_the_balance_are_shown(view, trine):
    spectrum = "histogram.spectrum={species='ions', axes='energy', upper=1e5}"
    window = view(trine.assets / "plasma/diode.toml", "--paused", "--set", "time.steps=300", "--set", spectrum)
    play_to_the_end(window)
    for name in ("ions_density", "spectrum"):
        window.choose("Component", name)
        window.until(lambda state, name=name: state["field"] == name)
    window.settled()
    energies = window.picture("plots")
    window.choose("Plot", "Balance")
    window.settled()
    assert (window.picture("plots") != energies).any()
