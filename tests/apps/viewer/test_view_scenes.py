"""Placing a scene's splats."""

import sys
from pathlib import Path

import numpy as np
import pytest
import tomllib

sys.path.append(str(Path(__file__).parents[1]))
from captures import stage, write_doubles

MODEL = """<mujoco><statistic extent="2" center="0 0 0"/><worldbody>
  <body name="left" pos="0 -0.4 0.1" mocap="true"><geom size="0.04"/></body>
  <body name="right" pos="0 0.4 0.1" mocap="true"><geom size="0.04"/></body>
</worldbody></mujoco>"""
SCENE = 'model = "marks.xml"\n[splats.stage]\nfile = "stage.ply"  # my capture\n'


@pytest.fixture
def window(view, trine):
    write_doubles(trine.folder / "stage.ply", stage())
    (trine.folder / "marks.xml").write_text(MODEL)
    (trine.folder / "scene.toml").write_text(SCENE)
    window = view(trine.folder / "scene.toml")
    window.key("space")
    window.click("Place splats")
    return window


def edit_of(state):
    return state["settings"]["splats_edit.stage"]


def save(window):
    window.click("Save the scene")
    window.until(lambda state: edit_of(state) == [0, 0, 0, 0, 0, 0, 1])
    text = (window.folder / "scene.toml").read_text()
    assert text.startswith(SCENE)
    return tomllib.loads(text)["splats"]["stage"]


def test_handles_move_turn_and_scale_the_splats_and_the_saved_scene_looks_the_same(window):
    window.settled()
    before = window.picture("scene")
    for tool, handle, by in [("Move", "move z", (0, 30)), ("Turn", "turn z", (40, 0)), ("Scale", "scale", (-45, 0))]:
        window.choose("Tool", tool)
        window.drag(handle, by)
    window.choose("Tool", "None")
    x, y, z, roll, pitch, yaw, factor = edit_of(window.settled())
    assert (x, y, roll, pitch) == (0, 0, 0, 0)
    assert z < -0.01
    assert abs(yaw) > 5
    assert factor == pytest.approx(0.5**0.5, rel=0.05)
    edited = window.picture("scene")
    assert np.abs(edited - before).mean() > 1

    pose = save(window)
    assert [*pose["position"], *pose["rotate"], pose["scale"]] == pytest.approx([0, 0, z, 0, 0, yaw, factor], abs=1e-4)
    window.until(lambda state: not state["news"])
    window.settled()
    assert np.abs(window.picture("scene") - edited).mean() < 0.5


def test_a_measured_length_sets_the_scale_and_a_box_crops(window):
    window.choose("Tool", "Measure")
    for mark in ("body left", "body right"):
        window.click(mark)
        window.settled()
    window.type_into("Length", 0.4)
    assert edit_of(window.settled())[6] == pytest.approx(0.5, rel=0.06)

    window.choose("Tool", "Crop")
    window.click("Add a box")
    window.drag("crop +z", (0, 25))
    crop = save(window)["crop"]
    assert crop[3] == pytest.approx(0.49, rel=0.06)
    assert 0 < crop[5] < 0.18
