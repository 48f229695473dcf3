"""A tokamak's runs, files and pictures. The physics is validated in tests/particles."""

import csv
import json
import signal
import subprocess
import time
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
from equilibria import geqdsk
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

MODES = """
equilibrium = {minor_radius = 0.36, q = "0.86 + 2.4*r^2"}
ions = {rho_star = "1/30", temperature = "exp(-r)"}
modes = {n = [3, 0, 2], harmonics = 1, knot_spacing = 3}
mesh = {inner = 0.3, outer = 0.7}
markers = {count = 256, margin = 1}
time = {dt = 0.1, steps = 30}
"""

# The last is a fast ion near the edge.
ORBITS = """
equilibrium = {minor_radius = 0.36, q = 2}
ions = {rho_star = 0.01}
orbits = {r = [0.3, 0.5, 0.95], speed = [1, 1, 6], pitch = [0.9, -0.9, 0.5]}
time = {dt = 0.1, steps = 200}
output = {every = 4}
"""

ONE = ("--set", "modes.n=3")
SMALL = ("--out", "pictures", "--size", "840x300")


def info(trine, path):
    return json.loads(trine("info", path, "--json").stdout)


def files(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def table(path):
    with path.open() as stream:
        return list(csv.DictReader(stream))


def test_a_scan_prints_and_keeps_the_same_figures(trine):
    result, run = trine.run_deck(MODES), trine.folder / "run"
    kept = ["mesh.h5", "n0.h5", "n0.xdmf", "n2.h5", "n2.xdmf", "n3.h5", "n3.xdmf", "spectrum.csv", "spectrum.csv.meta"]
    assert files(run) == [*kept, "trine/deck.toml", "trine/summary.json", "trine/tokamak.json"]
    assert (run / "trine/deck.toml").read_text() == MODES

    deck, described = info(trine, "deck.toml"), info(trine, "run")
    assert (deck["kind"], described["kind"], described["complete"]) == ("tokamak deck", "tokamak run", True)
    assert deck["warnings"] == described["warnings"] != []  # of too few markers
    assert all(f"warning: {warning}\n" in result.stderr for warning in deck["warnings"])

    rows = zip(
        [3, 0, 2], result.stdout.splitlines()[1:], table(run / "spectrum.csv"), described["spectrum"], strict=True
    )
    for n, printed, row, summary in rows:
        with h5py.File(run / f"n{n}.h5") as file:
            fit = dict(file["fit"].attrs)
            assert_array_equal(file["history/step"], np.arange(31))
            assert_allclose(file["history/time"], 0.1 * np.arange(31))
            assert file["history/time"].attrs["units"] == "R0/v_th"
            assert "unitSI" not in file["history/time"].attrs
            assert file["harmonics/real"].shape == (len(file["harmonics/m"]), len(file["harmonics/radius"]))
        figure = "growth_rate" if n else "residual_flow"
        assert int(printed.split()[0]) == int(row["n"]) == summary["n"] == n
        assert fit[figure] == float(row[figure]) == summary[figure]
        assert f"{fit[figure]:.4f}" in printed
        assert fit["warning"] == row["warning"] == summary["warning"]
        assert not fit["warning"] or f"warning: n = {n}: {fit['warning']}" in result.stderr

    trine("export", "run", "all.csv")
    trine("export", "run", "all.h5")
    history = [float(row["log_energy"]) for row in table(trine.folder / "all.csv") if row["n"] == "2"]
    with h5py.File(trine.folder / "all.h5") as whole, h5py.File(run / "n2.h5") as own:
        assert sorted(whole) == ["mesh", "n0", "n2", "n3", "section"]
        assert_array_equal(history, own["history/log_energy"])
        for name in ("history/phase", "potential/imag", "harmonics/abs"):
            assert_array_equal(whole["n2"][name], own[name])
    assert "belongs to the run" in trine.refuses("export", "run", "run/spectrum.csv")

    trine("render", "run", *SMALL)
    assert files(trine.folder / "pictures") == ["n0.png", "n2.png", "n3.png", "spectrum.png"]


@pytest.mark.parametrize(("order", "kind"), [(1, "Triangle"), (2, "Triangle_6")])
def test_the_xdmf_describes_every_snapshot(trine, order, kind):
    trine.run_deck(MODES, *ONE, "--steps", 5, "--every", 2, "--set", f"mesh.order={order}")

    def load(element):
        item = element.find("DataItem")
        name, path = item.text.split(":")
        with h5py.File(trine.folder / "run" / name) as file:
            values = file[path][()]
        assert item.get("Dimensions").split() == list(map(str, values.shape))
        assert (item.get("NumberType")[0].lower(), int(item.get("Precision"))) == (values.dtype.kind, values.itemsize)
        return values

    grids = ElementTree.parse(trine.folder / "run/n3.xdmf").findall("Domain/Grid/Grid")
    assert_allclose([float(grid.find("Time").get("Value")) for grid in grids], [0, 0.2, 0.4, 0.5])
    seen = set()
    for grid in grids:
        assert grid.find("Topology").get("TopologyType") == kind
        nodes, triangles = load(grid.find("Geometry")), load(grid.find("Topology"))
        parts = {attribute.get("Name"): load(attribute) for attribute in grid.findall("Attribute")}
        assert_allclose(np.hypot(parts["real"], parts["imaginary"]), parts["magnitude"])
        assert triangles.shape[1] == 3 * order
        assert len(parts["real"]) == len(nodes) == triangles.max() + 1
        seen.add(parts["real"].tobytes())
    assert len(seen) == 4
    radius = np.hypot(nodes[:, 0] - 1, nodes[:, 1])[triangles[:, :3]] / 0.36
    assert_allclose([radius.min(), radius.max()], [0.3, 0.7], atol=1e-3)


def test_a_quadratic_triangle_is_drawn_with_its_shape_functions(trine):
    trine.run_deck(MODES, *ONE, "--steps", 0)
    corners = np.array([[0.75, -0.25], [1.25, -0.25], [0.75, 0.25]])
    replaced = {
        "mesh.h5": {"mesh/nodes": [*corners, *(corners + np.roll(corners, -1, 0)) / 2], "mesh/triangles": [range(6)]},
        "n3.h5": {"potential/real": [0, 0, 0, 1, 0, -1], "potential/imag": np.zeros(6)},
    }
    for name, datasets in replaced.items():
        with h5py.File(trine.folder / "run" / name, "r+") as file:
            for path, values in datasets.items():
                del file[path]
                file[path] = np.array(values)
    trine("render", "run", *SMALL)

    pixels = np.asarray(Image.open(trine.folder / "pictures/n3.png")).astype(int)[:, :280]
    ink = (pixels == [33, 36, 41]).all(axis=2)
    top, bottom = np.flatnonzero(ink.sum(axis=1) > 100)[[0, -1]]
    left, right = np.flatnonzero(ink[top:bottom].all(axis=0))[:2]
    assert abs((right - left) - (bottom - top)) <= 1
    pixels = pixels[top + 1 : bottom, left + 1 : right][::-1]

    # The axes reach 4% of their length beyond the outer rim.
    x, y = np.meshgrid(*((np.linspace(-1, 1, size) * 1.08 * 0.252 + 0.25) / 0.5 for size in pixels.shape[1::-1]))
    inside, expected = np.minimum(np.minimum(x, y), 1 - x - y) > 0.02, 4 * (1 - x - y) * (x - y)
    shown = np.sign(pixels[..., 0] - pixels[..., 2]) * (250 - pixels[..., 1])
    assert np.corrcoef(shown[inside], expected[inside])[0, 1] > 0.98


def test_orbits_keep_their_paths_losses_and_drift(trine):
    printed = trine.run_deck(ORBITS).stdout
    with h5py.File(trine.folder / "run/orbits.h5") as file:
        path = {name: values[()] for name, values in file["path"].items()}
        assert_array_equal(file["orbits/lost"], [0, 0, 1])
        assert set(file["punctures/orbit"]) >= {0, 1}
        assert_allclose(np.cos(file["punctures/phi"]), 1, atol=1e-6)
        assert_allclose(np.hypot(*(file["section/wall"][()] - [1, 0]).T), 0.36, rtol=1e-3)
        drift = file["orbits/energy_drift"][()]
    assert_allclose(path["time"][path["orbit"] == 0], 0.4 * np.arange(51), atol=1e-9)
    assert np.hypot(path["R"][-1] - 1, path["Z"][-1]) == pytest.approx(0.36, rel=1e-3)
    energy = path["energy"][path["orbit"] == 1]
    assert 0 < abs(energy / energy[0] - 1).max() <= drift[1] * (1 + 1e-6) < 1e-3

    described = info(trine, "run")
    assert (described["model"], described["lost"], described["energy_drift"]) == ("orbits", 1, drift.max())
    assert "1 of 3 orbits lost" in printed
    assert f"{drift.max():.2g} of the energy" in printed

    trine("export", "run", "paths.csv")
    assert_array_equal([float(row["Z"]) for row in table(trine.folder / "paths.csv")], path["Z"])
    trine("render", "run", *SMALL)
    assert files(trine.folder / "pictures") == ["orbits.png"]
    assert "--video does not apply" in trine.refuses("render", "run", "--video", "orbits.mp4")


def test_a_video_has_each_numbers_snapshots_or_so_many(trine):
    def frames(*arguments):
        trine("render", "run", "--video", "modes.mp4", "--size", "840x300", *arguments)
        decode = ["ffmpeg", "-v", "error", "-i", trine.folder / "modes.mp4", "-f", "rawvideo", "-pix_fmt", "gray", "-"]
        return len(subprocess.check_output(decode)) / (840 * 300)

    trine.run_deck(MODES, "--set", "modes.n=[3, 2]", "--every", 10)
    assert (frames(), frames("--frames", 2)) == (8, 4)
    assert "--frames needs --video" in trine.refuses("render", "run", *SMALL, "--frames", 2)
    assert "2 toroidal numbers" in trine("export", "run", "out.csv").stderr


def test_a_run_keeps_its_equilibrium_and_can_be_repeated_from_it(trine):
    (trine.folder / "g000.01").write_text(geqdsk())
    deck = 'equilibrium.file = "g000.01"\nions.kev = 2\norbits = {r = 0.5, pitch = 0.9}\ntime = {dt = 0.1, steps = 5}'
    messages = trine.run_deck(deck).stderr
    described = info(trine, "run")
    assert all(assumption in messages for assumption in described["assumed"])
    with h5py.File(trine.folder / "run/orbits.h5") as file:
        first = file["path/Z"][()]
        assert file["path/R"].attrs["unitSI"] == described["R0"] == pytest.approx(2)
        assert file["path/time"].attrs["unitSI"] == pytest.approx(2 / 3.096e5, rel=1e-3)
        assert file["path/toroidal_momentum"].attrs["unitSI"] == pytest.approx(12)

    (trine.folder / "g000.01").unlink()
    trine("run", "run/trine/deck.toml", "--out", "run", "--overwrite", "--backend", "cpu")
    assert (trine.folder / "run/trine/equilibrium.geqdsk").read_text() == geqdsk()
    with h5py.File(trine.folder / "run/orbits.h5") as file:
        assert_array_equal(file["path/Z"], first)
    trine.simulate("--steps", 1)
    assert files(trine.folder / "run") == [
        "frames_0000000000.h5",
        "frames_0000000001.h5",
        "run.json",
        "summary.json",
        "trine/model.h5",
    ]


def test_an_earlier_run_goes_only_when_asked_and_for_good_input(trine):
    trine.run_deck(MODES, *ONE, "--steps", 1, "--every", 1, "--seed", 7)
    run = trine.folder / "run"
    (run / "n3.png").write_text("mine")
    before = files(run)
    again = ("run", "deck.toml", "--out", "run", "--backend", "cpu")
    assert "--overwrite" in trine.refuses(*again)
    assert "markers.count" in trine.refuses(*again, "--overwrite", "--set", "markers.count=-1")
    assert "--worlds does not apply" in trine.refuses(*again, "--overwrite", "--worlds", 2)
    assert "--show does not apply" in trine.refuses("render", "run", *SMALL, "--show", "Ex")
    assert "run it" in trine.refuses("render", "deck.toml", *SMALL)
    assert (files(run), info(trine, "run")["seed"]) == (before, 7)

    with h5py.File(run / "mesh.h5", "r+") as file:
        file["mesh/triangles"][0, 0] = 10**6
        del file["mesh/triangles"].attrs["crc32"]  # as in version 1
    assert "mesh.h5: triangles has an index" in trine.refuses("render", "run", *SMALL)
    (run / "n3.h5").unlink()
    assert "n3.h5" in trine.refuses("export", "run", "all.csv")

    trine.run_deck(ORBITS, "--steps", 1)
    assert files(run) == ["n3.png", "orbits.h5", "trine/deck.toml", "trine/summary.json", "trine/tokamak.json"]


@pytest.mark.parametrize(
    ("deck", "every", "sign"), [(MODES, 1, "n3_000001.h5"), (ORBITS, 10**6, "trine/deck.toml")], ids=["modes", "orbits"]
)
def test_ctrl_c_keeps_what_is_done(trine, deck, every, sign):
    (trine.folder / "deck.toml").write_text(deck)
    steps = 10**5 if deck == MODES else 10**9
    command = ("run", "deck.toml", "--out", "run", "--backend", "cpu", "--steps", steps, "--every", every)
    with trine.start(
        *command, stderr=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        try:
            while not (trine.folder / "run" / sign).exists():
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.005)
            process.send_signal(signal.SIGINT)
            messages = process.communicate(timeout=600)[1]
        finally:
            process.kill()
    assert process.returncode == -signal.SIGINT
    assert not info(trine, "run")["complete"]
    assert not list((trine.folder / "run").rglob(".*"))
    assert "unfinished" in trine("export", "run", "all.csv").stderr
    reached = max(float(row["time"]) for row in table(trine.folder / "all.csv"))
    assert f"Interrupted after step {round(reached / 0.1)} of {steps}" in messages
    assert (trine.folder / "run/spectrum.csv").exists() == (deck == MODES)
