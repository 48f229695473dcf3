"""Times, budgets and gazes on the command line."""

import json

import numpy as np
import pytest
from moving import ball, numbered, write_columns, write_sequence, write_spacetime
from PIL import Image
from test_convert import info, read_ply
from test_render import camera


@pytest.fixture(autouse=True)
def _files(trine):
    write_spacetime(trine.folder / "ball.ply")
    write_sequence(trine.folder / "film")
    (trine.folder / "cameras.json").write_text(json.dumps([camera("other"), camera("view", 21, 9)]))


def pictures(trine, *arguments):
    trine("render", *arguments, "--out", "out", "--backend", "cpu")
    found = {path.stem: np.asarray(Image.open(path)).astype(float) for path in sorted(trine.folder.glob("out/*"))}
    for path in trine.folder.glob("out/*"):
        path.unlink()
    return found


def columns_of_the_ball(trine, *arguments):
    found = pictures(trine, *arguments, "--cameras", "cameras.json", "--camera", "view")
    return [int(picture[4, :, 0].argmax()) for picture in found.values()]


def test_a_time_or_a_range(trine):
    assert columns_of_the_ball(trine, "ball.ply", "--time", 0.75) == [12]
    assert columns_of_the_ball(trine, "ball.ply", "--frames", 5) == [6, 8, 10, 12, 14]
    assert columns_of_the_ball(trine, "ball.ply", "--frames", 2, "--time", "1:0.25") == [14, 8]
    assert columns_of_the_ball(trine, "film") == [6, 10, 14]


def test_the_orbit_holds_the_whole_motion(trine):
    found = pictures(trine, "film", "--size", "64x48")
    assert [picture.max() > 100 for picture in found.values()] == [True] * 3


def test_a_still_is_made_of_one_time(trine):
    assert (info(trine, "ball.ply")["format"], info(trine, "film")["frames"]) == ("Spacetime Gaussians", 3)
    assert "trine convert --time" in trine.refuses("convert", "ball.ply", "still.ply")
    trine("convert", "ball.ply", "still.ply", "--time", 0.75, "--backend", "cpu")
    assert read_ply(trine.folder / "still.ply")["x"] == pytest.approx([0.2])


def test_a_pruned_file_is_what_the_budget_draws(trine):
    bonsai = trine.assets / "splats/bonsai.spz"
    view = camera("view", 160, 120, fx=170, fy=170, position=[0, -0.5, -2.4])
    (trine.folder / "cameras.json").write_text(json.dumps([view]))
    cameras, count = ["--cameras", "cameras.json"], info(trine, bonsai)["count"]
    trine("convert", bonsai, "few.ply", "--keep", "10%", *cameras, "--backend", "cpu")
    assert info(trine, "few.ply")["count"] == pytest.approx(count / 10, abs=0.5)
    whole, pruned = (pictures(trine, name, *cameras)["view"] for name in (bonsai, "few.ply"))
    budgeted = pictures(trine, bonsai, *cameras, "--budget", "10%")["view"]
    assert np.abs(pruned - budgeted).max() <= 1 < np.abs(pruned - whole).max()
    assert pruned.mean() == pytest.approx(whole.mean(), rel=0.05)

    swap_x_and_z = ["--flip", "x", "--rotate", "0,90,0"]
    trine("convert", bonsai, "moved.ply", "--keep", "10%", *cameras, *swap_x_and_z, "--scale", 2, "--backend", "cpu")
    trine("convert", "moved.ply", "back.ply", *swap_x_and_z, "--scale", 0.5)
    assert np.abs(pictures(trine, "back.ply", *cameras)["view"] - pruned).mean() < 0.2

    changed = np.abs(pictures(trine, bonsai, *cameras, "--gaze", "0.4,0.3,5")["view"] - whole).max(axis=2)
    y, x = np.indices(changed.shape)
    assert changed[np.hypot(x - 64, y - 36) < 13].max() == 0 < changed.max()


def test_a_time_that_no_frame_can_meet_lowers_the_budget(trine):
    options = ["--size", "32x24", "--frames", 3, "--out", "out", "--backend", "cpu"]
    write_columns(trine.folder / "row.ply", **ball(np.linspace(-1, 1, 100)), **numbered("f_dc", 1, 1, 1))
    assert "The last had 49% of the splats" in trine("render", "row.ply", "--budget", "1e-9ms", *options).stderr


def test_a_scene_keeps_a_share_of_its_splats(trine):
    x, y = np.mgrid[-1:1:24j, -1:1:24j].reshape(2, -1)
    write_columns(trine.folder / "wall.ply", **ball(x, y, 0, 0.06), **numbered("f_dc", np.sin(9 * x), 0, 1))
    (trine.folder / "empty.xml").write_text("<mujoco/>")
    scene = "model = 'empty.xml'\n[camera.above]\nposition = [0, 0.01, 1]\ntarget = [0, 0, 0]\n[splats.wall]\n"
    drawn = []
    for line in ["file = 'wall.ply'", "file = 'wall.ply'\nkeep = '25%'", "file = 'wall.ply'\nkeep = 144"]:
        (trine.folder / "scene.toml").write_text(scene + line)
        drawn.append(pictures(trine, "scene.toml")["above"])
    assert (drawn[1] == drawn[2]).all()
    assert (drawn[0] != drawn[1]).any()
    assert drawn[1].mean() == pytest.approx(drawn[0].mean(), rel=0.1)
    (trine.folder / "scene.toml").write_text(scene + "file = 'wall.ply'\nkeep = '3ms'")
    assert "scene.toml:7: splats.wall.keep must be a share" in trine.refuses("render", "scene.toml", "--out", "out")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("render ball.ply --time 2", "--time must be a number from 0 to 1"),
        ("render film/frame8.ply --time 0", "splats that do not move"),
        ("render slider.xml --budget 50%", "--budget does not apply"),
        ("render ball.ply --budget half", "'half' is no budget"),
        ("render film --budget 50%", "does not apply to a sequence"),
        ("render ball.ply --gaze 640,360", "--gaze must be X,Y from 0 to 1"),
        ("render ball.ply --gaze 0,0,-1", "radius must be from 0 to 180"),
        ("render ball.ply --camera view", "--camera names one of --cameras"),
        ("render ball.ply --cameras cameras.json --camera side", "there is no camera 'side'"),
        ("convert film/frame8.ply out.ply --keep 3ms", "not a time"),
        ("convert film/frame8.ply out.ply --time 0", "splats that do not move"),
    ],
)
def test_refusals_write_nothing(trine, arguments, cause):
    assert cause in trine.refuses(*arguments.split(), *["--out", "out"] * arguments.startswith("render"))
    assert not list(trine.folder.glob("out*"))
