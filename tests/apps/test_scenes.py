"""Scenes: the images of trine run, and trine render on models and runs."""

import json
import re
import subprocess

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from test_render import write_splat

# The slider's ball has a radius of 1 and falls at 10 m/s^2. Far below it is a sheet of fog.
SCENE = """model = "slider.xml"

[splats.fog]
file = "fog.ply"
position = [0, 0, -50]
rotate = [180, 0, 0]

[camera.above]
position = [0, 0, 6]
target = [0, 0, 0]
up = [0, 1, 0]
size = [9, 7]

[camera."on/board"]
body = "body1"
position = [0, -3, 0]
target = [0, 0, 0]
intrinsics = [4, 4, 2.5, 1.5]
size = [5, 3]
"""


@pytest.fixture(autouse=True)
def scene(trine):
    write_splat(trine.folder / "fog.ply", size=1000)
    (trine.folder / "scene.toml").write_text(SCENE)
    return trine.folder / "scene.toml"


def run(trine, *arguments, model="scene.toml"):
    trine("run", model, "--out", "run", "--overwrite", "--backend", "cpu", "--steps", 40, "--every", 10, *arguments)
    trine("export", "run", "out.h5")
    return h5py.File(trine.folder / "out.h5")


def render(trine, *arguments):
    trine("render", *arguments, "--out", "out", "--backend", "cpu")
    return sorted(str(path.relative_to(trine.folder / "out")) for path in (trine.folder / "out").rglob("*.png"))


def depth_of(trine, name):
    with h5py.File(trine.folder / "out" / f"{name}.depth.h5") as file:
        return {key: file[key][()] for key in file}


def test_a_run_records_images_of_each_frames_state(trine):
    with h5py.File(trine.folder / "starts.h5", "w") as inputs:
        inputs["qpos"] = [[0, 0], [0, 1.5]]
    with run(trine, "--inputs", "starts.h5") as file:
        assert (file["rgb/above"].shape, file["rgb/above"].dtype) == ((5, 2, 7, 9, 3), np.uint8)
        assert_allclose(file["depth/above"][:, :, 3, 4], 5 - file["qpos"][..., 1], rtol=1e-5)
        assert_allclose(file["depth/above"][:, :, 0, 0], 58, rtol=1e-5)
        assert_allclose(file["rgb/above"][0, 0, 0, 0] / 255, 0.6 * np.array([1, 0.4, 0.2]), atol=0.005)
        segments = file["segmentation/above"]
        assert [segments.attrs["names"][segments[0, 0, y, 4]] for y in (3, 0)] == ["geom0", "fog"]
        assert_allclose(file["depth/on_board"][:, :, 1, 2], 2, rtol=1e-5)
        assert file["depth/on_board"].attrs["intrinsics"].tolist() == [4, 4, 2.5, 1.5]
    trine("run", "scene.toml", "--inputs", "out.h5", "--steps", 1, "--out", "again", "--backend", "cpu")
    trine("export", "run", "out.csv")
    assert len((trine.folder / "out.csv").read_text().splitlines()) == 11


def test_record_chooses_among_images(trine):
    with run(trine, "--record", "depth") as file:
        assert set(file) == {"time", "step", "status", "depth"}
    with run(trine, "--record", "qpos") as file:
        assert set(file) == {"time", "step", "status", "qpos"}
    assert "the model has no camera" in trine.refuses("run", "slider.xml", "--record", "rgb", "--out", "other")
    assert not (trine.folder / "other").exists()


@pytest.mark.parametrize("states", ["qpos", "poses"])
def test_a_run_is_drawn_again_as_it_was_recorded(trine, states):
    with h5py.File(trine.folder / "starts.h5", "w") as inputs:
        inputs["qpos"], inputs["geom_size"] = [[0, 0], [0.5, 1]], [[[1, 0, 0]], [[2, 0, 0]]]
    with run(trine, "--inputs", "starts.h5", "--record", f"{states},rgb,depth") as file:
        assert len(render(trine, "run", "--world", 1, "--samples", 1, "--depth")) == 5
        for frame in range(5):
            assert_array_equal(Image.open(trine.folder / f"out/frame_{frame:06}.png"), file["rgb/above"][frame, 1])
            assert_array_equal(depth_of(trine, f"frame_{frame:06}")["depth"], file["depth/above"][frame, 1])


def test_a_plain_run_is_followed_or_drawn_in_a_scene(trine):
    with run(trine, model="slider.xml") as file:
        heights = file["qpos"][:, 0, 1]
    assert len(render(trine, "run", "--frames", 2, "--size", "32x24", "--depth")) == 2
    first, last = depth_of(trine, "frame_000000"), depth_of(trine, "frame_000001")
    assert_allclose(last["position"] - first["position"], [0, 0, heights[-1]], atol=1e-5)
    assert 0.02 < (last["segmentation"] == 0).mean() < 0.5

    render(trine, "run", "scene.toml", "--frames", 1, "--depth")
    assert_allclose(depth_of(trine, "frame_000000")["depth"][3, 4], 5 - heights[-1], rtol=1e-5)


@pytest.mark.parametrize("states", ["qpos", "poses"])
def test_a_runs_camera_has_room_for_later_poses(trine, states):
    with h5py.File(trine.folder / "starts.h5", "w") as inputs:
        inputs["qvel"] = [[0, 8]]  # the pole swings up from below
    run(trine, "--inputs", "starts.h5", "--record", states, model=trine.assets / "control/cartpole.xml").close()
    for picture in render(trine, "run", "--size", "160x90", "--depth"):
        pole = depth_of(trine, picture.removesuffix(".png"))["segmentation"] == 3
        assert pole.any()
        assert pole.sum() == pole[1:-1, 1:-1].sum()


def test_a_run_is_drawn_in_a_model_with_more_bodies_and_no_keyframe(trine):
    run(trine, "--keyframe", "hover", "--record", "qpos,poses").close()
    model = re.sub("<keyframe>.*</keyframe>", "", (trine.folder / "slider.xml").read_text())
    extras = '<body/><camera name="top" pos="0 0 9" resolution="3 3"/></worldbody>'
    (trine.folder / "other.xml").write_text(model.replace("</worldbody>", extras))
    (trine.folder / "other.toml").write_text("model = 'other.xml'")
    render(trine, "run", "other.toml", "--frames", 1, "--depth")
    assert_allclose(depth_of(trine, "frame_000000")["depth"][1, 1], 5, rtol=1e-5)


def test_a_diverged_world_has_the_poses_and_images_of_its_last_state(trine):
    with h5py.File(trine.folder / "starts.h5", "w") as inputs:
        inputs["ctrl"] = [[[0, 0], [0, 1e30 * (step == 5)]] for step in range(40)]
    with run(trine, "--inputs", "starts.h5", "--record", "qpos,poses,sensordata,depth") as file:
        assert file["status"][-1].tolist() == [0, 1]
        assert file["qpos"][-1, 1, 1] < -0.01
        assert_allclose(file["xpos"][:, :, 1, 2], file["qpos"][..., 1], atol=1e-6)
        assert_allclose(file["depth/above"][:, :, 3, 4], 5 - file["qpos"][..., 1], rtol=1e-5)


def test_a_scene_of_splats_alone_is_orbited(trine):
    (trine.folder / "empty.xml").write_text("<mujoco/>")
    write_splat(trine.folder / "ball.ply", size=0.1, opacity=0.9)
    (trine.folder / "far.toml").write_text(
        "model = 'empty.xml'\n[splats.ball]\nfile = 'ball.ply'\nposition = [10, 0, 0]"
    )
    render(trine, "far.toml", "--frames", 1, "--size", "9x9", "--depth")
    assert depth_of(trine, "orbit_0000")["segmentation"][4, 4] == 0


def test_a_video_keeps_real_time(trine):
    run(trine).close()
    trine("render", "run", "--video", "run.mp4", "--fps", 50, "--size", "16x12", "--backend", "cpu")
    command = ["ffmpeg", "-v", "error", "-i", trine.folder / "run.mp4", "-f", "rawvideo", "-pix_fmt", "gray", "-"]
    assert len(subprocess.check_output(command)) == 21 * 16 * 12


def test_a_scene_is_drawn_from_its_cameras_and_a_model_from_an_orbit(trine):
    assert render(trine, "scene.toml", "--keyframe", "hover", "--size", "27x21", "--depth") == [
        "above.png",
        "on/board.png",
    ]
    assert_allclose(depth_of(trine, "above")["depth"][10, 13], 2, rtol=1e-5)
    assert_allclose(depth_of(trine, "on/board")["position"], [0, -3, 3], atol=1e-6)

    assert len(render(trine, "slider.xml", "--frames", 3, "--size", "40x30", "--alpha")) == 5
    alpha = np.asarray(Image.open(trine.folder / "out/orbit_0002.png"))[..., 3]
    assert (alpha[15, 20], alpha[[0, -1]].max(), alpha[:, [0, -1]].max()) == (255, 0, 0)


def test_a_tasks_run_is_drawn(trine):
    run(trine, "--set", "planner.samples=8", model=trine.assets / "control/cartpole.toml").close()
    assert render(trine, "run", "--frames", 1, "--size", "32x24", "--depth") == ["frame_000000.png"]
    assert len(np.unique(depth_of(trine, "frame_000000")["segmentation"])) > 2


def test_info_names_cameras_and_splats(trine):
    (trine.folder / "scene.toml").rename(trine.folder / "SCENE.TOML")
    info = json.loads(trine("info", "SCENE.TOML", "--json").stdout)
    assert (info["kind"], info["cameras"], info["splats"]) == ("scene", ["above", "on/board"], ["fog"])


def test_the_manuals_scene_loads(trine):
    text = re.search(r"```toml\n(.*?)```", (trine.assets.parent / "docs/cameras.md").read_text(), re.DOTALL)[1]
    (trine.folder / "scene.toml").write_text(text)
    (trine.folder / "robot.xml").write_text("""<mujoco><worldbody><geom name="floor" type="plane" size="0 0 1"/>
        <body name="mug"><geom name="mug" size="1"/><camera name="wrist"/></body>
        </worldbody><keyframe><key name="home"/></keyframe></mujoco>""")
    for name in ("lab.spz", "mug.ply"):
        trine("convert", "fog.ply", name)
    assert render(trine, "scene.toml") == ["table.png", "wrist.png"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("slider.xml", "gone.xml", "scene.toml:1: model is not usable: cannot open gone.xml"),
        ("fog.ply", "slider.xml", "scene.toml:4: splats.fog.file is not usable: slider.xml: not a PLY"),
        ("rotate =", "rotation =", "scene.toml:6: splats.fog.rotation is not a key"),
        ("[180, 0, 0]", "[1, 0, 0, 0]", "splats.fog.rotate must be 3 numbers"),
        ("body1", "ball", "camera.on/board.body is not usable: the model has no body 'ball'; it has world, body1"),
        ("[0, 0, 6]", "[0, 0, 0]", "position and target must be finite, and differ"),
        ("[9, 7]", "[9]", "camera.above.size must be a width and a height"),
        ("[9, 7]", "[9, 9000]", "from 1 to 8192"),
        ("[camera.above]", "[camera.below]\n[camera.above]", "no camera 'below', nor any other"),
        ("[5, 3]", "[5, 3]\nfov = 40", "intrinsics and fov say the same thing"),
        ("[5, 3]", "[5, 3]\n[look]\nhidden = 'floor'", "no geom 'floor'"),
    ],
)
def test_a_bad_scene_is_refused_with_its_line(trine, scene, old, new, cause):
    scene.write_text(SCENE.replace(old, new))
    assert cause in trine.refuses("run", "scene.toml", "--out", "run")
    assert not (trine.folder / "run").exists()


def test_what_cannot_be_drawn_is_refused(trine):
    def refuses(*arguments):
        return trine.refuses("render", *arguments, "--out", "out", "--backend", "cpu")

    run(trine).close()
    assert "has worlds 0 to 0, and no world 1" in refuses("run", "--world", 1)
    assert "the scene has no camera 'side'; it has " in refuses("run", "--camera", "side")
    assert "has other joints than the model 'Strider'" in refuses("run", trine.assets / "strider.xml")
    assert "a .toml scene joins a model and splats" in refuses("slider.xml", "fog.ply")
    assert "for splats, --camera names one of --cameras" in refuses("fog.ply", "--camera", "above")
    run(trine, "--record", "qvel", model="slider.xml").close()
    assert "neither qpos nor poses" in refuses("run")
    assert not (trine.folder / "out").exists()


def test_a_scenes_lens_is_used_and_recorded(trine):
    scene = """model = "room.xml"
    camera.a = {target = [1, 0, 0], size = [32, 32], intrinsics = [8, 8, 16, 16], fisheye = true, distortion = %s}"""
    (trine.folder / "room.xml").write_text(
        '<mujoco><worldbody><geom type="box" size="1 99 99" pos="3 0 0"/></worldbody></mujoco>'
    )
    (trine.folder / "scene.toml").write_text(scene % [0.1, 0, 0, 0])
    trine("run", "scene.toml", "--out", "run", "--steps", 0, "--record", "depth", "--backend", "cpu")
    trine("export", "run", "out.h5")
    with h5py.File(trine.folder / "out.h5") as file:
        assert file["depth/a"].attrs["fisheye_distortion"] == pytest.approx([0.1, 0, 0, 0])
        theta = np.arccos(2 / file["depth/a"][0, 0, 15, 16:26])  # from the distance to the wall
    assert 8 * (theta + 0.1 * theta**3) == pytest.approx(np.hypot(np.arange(10) + 0.5, 0.5), abs=1e-3)
    (trine.folder / "scene.toml").write_text(scene % [0.1])
    assert "distortion must be a fisheye's k1, k2, k3, k4" in trine.refuses("info", "scene.toml")
