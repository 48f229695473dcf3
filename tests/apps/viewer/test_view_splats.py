"""Splat files."""

import json

import numpy as np
import pytest
from moving import write_sequence, write_spacetime
from PIL import Image


@pytest.fixture
def bonsai(trine):
    return trine.assets / "splats/bonsai.spz"


def seen(window):
    window.settled()
    return window.picture("scene")


def test_views_harmonics_and_the_up_axis(view, bonsai):
    window = view(bonsai)
    colour = seen(window)
    covered = colour.sum(axis=2) > 60
    window.click("Depth")
    depth = seen(window).sum(axis=2)
    rows = np.flatnonzero(covered[:, covered.shape[1] // 2])
    assert depth[rows[-12], covered.shape[1] // 2] > depth[covered].mean() > depth[0, 0]  # the tray's front is nearest
    window.click("Overdraw")
    overdraw = seen(window).sum(axis=2)
    assert overdraw[covered].mean() > overdraw[0, 0] + 150
    window.click("Colour")
    assert (seen(window) == colour).all()
    window.click("0")
    assert 0.05 < np.abs(seen(window) - colour).mean() < 10

    window.click("+y")
    turned = seen(window).sum(axis=2) > 60
    state = window.state
    assert state["position"][1] > state["target"][1]
    assert np.argmax(turned.sum(axis=1)) < np.argmax(covered.sum(axis=1))  # the tray is on top


def test_dragging_a_face_of_the_crop_box_hides_what_is_beyond(view, bonsai):
    window = view(bonsai)
    window.click("Crop to a box")
    window.click("Crop to a box")
    whole = seen(window)
    window.click("Crop to a box")
    before = window.state["settings"]["crop_to"]
    window.drag("crop +x", window.place("scene") * [1, 0] - window.place("crop +x") * [1, 0])
    after = window.state["settings"]["crop_to"]
    assert (after[0], after[1:]) == (pytest.approx(0, abs=0.1), before[1:])
    right = np.s_[:, 2 * whole.shape[1] // 3 :]
    assert seen(window)[right].mean() < 0.02 * whole[right].mean()
    window.click("Crop to a box")
    assert (seen(window) == whole).all()


def test_a_dropped_datasets_camera_shows_what_render_draws(view, trine, bonsai):
    window = view(bonsai)
    left, top, right, bottom = map(int, window.state["places"]["scene"])
    c, s = np.cos(0.3), np.sin(0.3)
    camera = {"width": right - left, "height": bottom - top, "fx": 700, "fy": 700, "position": [0.1, -0.5, -2.4]}
    cameras = [{**camera, "img_name": "rolled", "rotation": [[c, -s, 0], [s, c, 0], [0, 0, 1]]}]
    (trine.folder / "cameras.json").write_text(json.dumps(cameras))
    window.drop(trine.folder / "cameras.json")
    window.choose("Seen from", "rolled")
    trine("render", bonsai, "--cameras", "cameras.json", "--out", ".", "--backend", "cpu")
    window.until(lambda state: not state["news"])
    assert np.abs(seen(window) - np.asarray(Image.open(trine.folder / "rolled.png"))).mean() < 0.05


def test_moving_splats_loop_and_can_be_scrubbed(view, trine):
    write_spacetime(trine.folder / "ball.ply")
    window = view("ball.ply")
    window.until(lambda state: state["time"] > 0.7)
    window.until(lambda state: state["time"] < 0.3)
    window.key("Left")
    columns = []
    for share in (0.25, 0.5, 0.75):
        window.click("timeline", across=share)
        assert window.settled()["time"] == pytest.approx(share, abs=0.03)
        red = seen(window)[..., 0]
        columns.append(np.nonzero(red > 200)[1].mean())
    assert np.diff(columns) == pytest.approx(np.diff(columns).mean(), rel=0.3)
    assert abs(columns[2] - columns[0]) > 50


def test_numbered_files_are_browsed_and_played(view, trine):
    write_sequence(trine.folder / "film")
    window = view()
    window.key("ctrl+o")
    assert "frame9.ply" in window.click("film")["places"]
    window.click("Play the numbered files")
    assert "Keep" not in window.until(lambda state: state.get("last_step") == 2)["places"]


def test_the_budget_thins_the_splats_and_the_gaze_follows_the_mouse(view, bonsai):
    window = view(bonsai)
    whole = seen(window)
    window.type_into("Keep", "5")
    thinned = seen(window)
    assert np.abs(thinned - whole).mean() > 0.3
    assert thinned.mean() == pytest.approx(whole.mean(), rel=0.1)

    window.type_into("Keep", "100")
    window.click("Gaze follows the mouse")
    height, width = whole.shape[:2]
    spots = {down: np.s_[int(down * height) - 20 :, width // 2 - 20 :] for down in (0.25, 0.75)}
    for down in spots:
        window.move("scene", down=down)
        changed = np.abs(seen(window) - whole)
        assert [changed[spot][:40, :40].max() <= 1 for spot in spots.values()] == [each == down for each in spots]
