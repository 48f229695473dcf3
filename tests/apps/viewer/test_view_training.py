"""Training, live and from a run."""

import json
import shutil

import numpy as np
from photos import photograph


def halves(window):
    window.settled()
    scene = window.picture("scene").astype(float)
    half = scene.shape[1] // 2
    return scene[:, :half], scene[:, half : 2 * half]


def test_training_brings_the_rendering_close_to_its_photo(view, trine):
    photograph(trine)
    window = view("photos", "--steps", 300, "--splats", 2000, "--paused")
    window.key("bracketright")
    photo, before = halves(window)
    window.key("space")
    window.until(lambda state: state["step"] == 300)
    same_photo, after = halves(window)
    assert np.array_equal(photo, same_photo)
    assert np.abs(after - photo).mean() < np.abs(before - photo).mean() / 2
    assert window.picture("plots").std() > 5

    window.click("Save the splats")
    assert json.loads(trine("info", "splats.ply", "--json").stdout)["count"] == window.state["count"]


def test_a_run_opens_without_its_photos(view, trine):
    photos = photograph(trine)
    trine("train", "photos", "--out", "run", "--steps", 50, "--splats", 600, "--backend", "cpu")
    shutil.rmtree(photos)
    window = view("run")
    free = window.settled()["position"]
    window.key("bracketright")
    assert window.settled()["position"] != free
    assert window.picture("scene").std() > 5
