"""Pictures of a plasma's run."""

import shutil
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

SMALL = ("--size", "480x270")

BEAMS = """
[plasma]
solver = "electrostatic"
[grid]
cells = [48]
upper = [1]
[time]
dt = 0.1
steps = 4
[species.slow]
density = "x < 0.5 ? 0.1 : 0.001"
drift = [-0.1, 0, 0]
per_cell = 2
start = "lattice"
[species.fast]
density = 0.01
drift = [0.1, 0, 0]
per_cell = 20
start = "lattice"
[output]
every = 2
"""


def vacuum(cells, field):
    return f'[grid]\ncells = {cells}\nupper = {[1] * len(cells)}\n[time]\nsteps = 0\n[fields]\nE = [0, 0, "{field}"]'


def names(trine):
    return sorted(path.stem for path in (trine.folder / "pictures").iterdir())


def frame(trine, plot):
    """The pixels inside the plot's axes at step 0, from the bottom up."""
    trine("render", "run", "--out", "pictures", "--show", plot, *SMALL)
    pixels = np.asarray(Image.open(trine.folder / "pictures/frame_000000.png"))
    ink = (pixels == [33, 36, 41]).all(axis=2)
    rows = np.flatnonzero(ink.sum(axis=1) > 100)
    columns = np.flatnonzero(ink[rows[0] : rows[-1]].all(axis=0))
    return pixels[rows[0] + 1 : rows[-1], columns[0] + 1 : columns[1]][::-1]


def lightness(pixels):
    """In Oklab, from 0 to 100."""
    linear = np.where(pixels <= 10, pixels / 255 / 12.92, ((pixels / 255 + 0.055) / 1.055) ** 2.4)
    cones = [[0.41222, 0.53633, 0.05145], [0.21190, 0.68070, 0.10740], [0.08830, 0.28172, 0.62998]]
    return 100 * np.cbrt(linear @ np.transpose(cones)) @ [0.21045, 0.79362, -0.00407]


def test_a_run_gives_fields_phase_space_and_its_history(trine):
    trine.run_deck(BEAMS)
    trine("render", "run", "--out", "pictures", *SMALL)
    assert names(trine) == [*(f"fields_00000{n}" for n in "024"), "history", *(f"phase_00000{n}" for n in "024")]
    assert Image.open(trine.folder / "pictures/history.png").size == (480, 270)
    for count, steps in (1, "4"), (2, "04"), (9, "024"):
        shutil.rmtree(trine.folder / "pictures")
        trine("render", "run", "--out", "pictures", "--frames", count, "--show", "rho,modes", "--size", "320x180")
        assert names(trine) == [f"frame_00000{n}" for n in steps]


def test_a_line_follows_the_field(trine):
    trine.run_deck(vacuum([200], "sin(2*pi*x)"))
    pixels = frame(trine, "Ez").astype(int)
    blue = (pixels[..., 2] - pixels[..., 0] > 60)[:, :-3]
    height = (blue * np.arange(len(blue))[:, None]).sum(axis=0) / blue.sum(axis=0) / len(blue)
    x = (np.arange(len(height)) + 0.5) / pixels.shape[1]
    assert_allclose(height, 0.5 + np.sin(2 * np.pi * x) / 2.24, atol=0.015)  # with a margin of 6% at each end


@pytest.mark.parametrize("cells", [[32, 24], [32, 24, 4]])
def test_a_map_shows_each_sign_in_its_place(trine, cells):
    in_the_middle_plane = "*(z > 0.5 && z < 0.75 ? 1 : -1)" if len(cells) == 3 else ""
    trine.run_deck(vacuum(cells, "(x < 0.5 ? 1 : -1)*(y < 0.5 ? 1 : 0)" + in_the_middle_plane))
    pixels = frame(trine, "Ez").astype(int)
    side = len(pixels)
    assert abs(pixels.shape[1] - side) <= 1
    positive, negative, zero = (pixels[y * side // 4, x * side // 4] for x, y in [(1, 1), (3, 1), (1, 3)])
    assert positive[0] > 2 * positive[2]
    assert negative[2] > 2 * negative[0]
    assert abs(lightness(positive) - lightness(negative)) < 1
    assert zero.min() > 245


def test_lightness_rises_evenly_with_a_value(trine):
    trine.run_deck(vacuum([100, 4], "x"))
    shade = lightness(frame(trine, "Ez")[50, :-3])
    assert shade[-1] - shade[0] > 75
    assert_allclose(shade, np.linspace(shade[0], shade[-1], len(shade)), atol=1)


def test_phase_space_counts_weight_and_not_particles(trine):
    trine.run_deck(BEAMS, "--steps", 0, "--set", "plasma.background=matched")
    shade = lightness(frame(trine, "slow+fast:x:ux"))
    height, width = shade.shape
    dense, thin = shade[: height // 4, [width // 4, 3 * width // 4]].max(axis=0)
    middling, empty = shade[-height // 4 :, width // 4].max(), shade[height // 2].max()
    decades = 3 * (np.array([dense, middling, thin]) - empty) / (dense - empty)
    assert_allclose(decades, [3, 2, 1], atol=0.05)


def test_a_video_has_a_frame_for_each_snapshot(trine):
    trine.run_deck(BEAMS)
    trine("render", "run", "--video", "run.mp4", "--fps", 2, *SMALL)
    decode = ["ffmpeg", "-v", "error", "-i", trine.folder / "run.mp4", "-f", "rawvideo", "-pix_fmt", "gray", "-"]
    assert len(subprocess.run(decode, capture_output=True, check=True).stdout) == 3 * 480 * 270


def test_a_plasma_with_nothing_in_it_is_drawn_only_on_request(trine):
    trine.run_deck(vacuum([4], "0"))
    assert "nothing to draw" in trine.refuses("render", "run", "--out", "pictures")
    trine("render", "run", "--out", "pictures", "--show", "Ex,energy,modes", *SMALL)
    assert names(trine) == ["frame_000000"]


def test_bad_input_is_named_before_anything_is_written(trine):
    trine.run_deck(BEAMS)
    render = ("render", "run", "--out", "pictures")
    for option in "--alpha", "--depth", "--cameras=a", "--fov=40", "--background=white", "--world=0", "--degree=1":
        assert option.split("=")[0] + " does not apply" in trine.refuses(*render, option)
    for plot in "By", "slow:x:y", "slow:x:x", "slow+slow:x:ux", "ions:x:ux", "slow":
        assert f"'{plot}': run has Ex, Ey, Ez, rho, energy, modes, slow:A:B" in trine.refuses(*render, "--show", plot)
    assert "320x180" in trine.refuses(*render, "--size", "100x100")
    assert "alone" in trine.refuses("render", "run", "slider.xml", "--out", "pictures")
    assert "run it" in trine.refuses("render", "deck.toml", "--out", "pictures")
    assert "--show" in trine.refuses("render", "slider.xml", "--out", "pictures", "--show", "Ex")

    snapshot = trine.folder / "run/data_000002.h5"
    snapshot.write_bytes(snapshot.read_bytes()[:1000])
    assert snapshot.name in trine.refuses(*render)
    assert not (trine.folder / "pictures").exists()
    snapshot.unlink()
    trine(*render, "--show", "rho", *SMALL)
    assert names(trine) == ["frame_000000", "frame_000004"]
