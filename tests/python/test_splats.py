"""Splats, cameras and the renderer."""

import dataclasses
import gc
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import trine

MEMBERS = ("means", "scales", "rotations", "opacities", "harmonics")
CAMERA = trine.Camera(width=9, height=7, fx=20)


@pytest.fixture
def cloud(random):
    n = 50
    shapes = random.uniform(0.05, 0.3, (n, 3)), random.normal(size=(n, 4)), random.uniform(0.1, 0.9, n)
    return trine.Splats(random.normal(size=(n, 3)), *shapes, random.normal(0, 0.3, (n, 9, 3)))


@pytest.fixture
def renderer(backend, wall):
    made = trine.Renderer(backend=backend)
    made.add(wall)
    return made


def test_a_saved_file_holds_the_arrays_and_loads_them_again(cloud, tmp_path):
    trine.save_splats(cloud, tmp_path / "cloud.ply")
    cloud.rotations /= np.linalg.norm(cloud.rotations, axis=1, keepdims=True)
    header, rows = (tmp_path / "cloud.ply").read_bytes().split(b"end_header\n")
    names = [line.split()[2] for line in header.decode().splitlines() if line.startswith("property")]
    stored = np.frombuffer(rows, [(name, "<f4") for name in names])
    assert_allclose(stored["rot_0"], cloud.rotations[:, 0], atol=1e-6)
    assert_array_equal(stored["f_rest_9"], cloud.harmonics[:, 2, 1])

    loaded = trine.load_splats(tmp_path / "cloud.ply")
    assert (len(loaded), loaded.degree, loaded.antialiased) == (50, 2, False)
    for name in MEMBERS:
        assert_allclose(getattr(loaded, name), getattr(cloud, name), atol=1e-6, err_msg=name)


def test_no_splats_at_all(cloud, tmp_path):
    trine.save_splats(trine.Splats(*(getattr(cloud, name)[:0] for name in MEMBERS)), tmp_path / "none.ply")
    none = trine.load_splats(tmp_path / "none.ply")
    assert none.harmonics.shape == (0, 9, 3)
    renderer = trine.Renderer(backend="cpu")
    renderer.add(none)
    assert not renderer.render(trine.orbit(none, width=4, height=4)[0]).rgba.numpy().any()


def test_dropped_splats_give_a_warning(cloud, tmp_path):
    path = tmp_path / "cloud.ply"
    trine.save_splats(cloud, path)
    path.write_bytes(path.read_bytes()[:-4] + np.float32("nan").tobytes())
    with pytest.warns(RuntimeWarning, match="cloud.ply: dropped 1 of its 50 splats"):
        assert len(trine.load_splats(path)) == 49


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("means", np.zeros(3), r"means must have shape \(n, 3\), and has \(3,\)"),
        ("scales", np.zeros((49, 3)), r"scales must have shape \(50, 3\)"),
        ("harmonics", np.zeros((50, 3, 9)), r"harmonics must have shape \(50, 1, 3\) or"),
        ("scales", np.full((50, 3), -4), "logarithms"),
        ("opacities", np.full(50, 2), "logits"),
        ("rotations", np.zeros((50, 4)), "rotations must not be 0"),
    ],
)
def test_bad_arrays_are_named(cloud, name, value, message):
    setattr(cloud, name, value)
    with pytest.raises(trine.InputError, match=message):
        trine.Renderer(backend="cpu").add(cloud)


def test_cameras_load_with_their_lenses(tmp_path):
    pose = [[0, 0, -1, 1], [-1, 0, 0, 2], [0, 1, 0, 3], [0, 0, 0, 1]]
    frames = [{"file_path": "images/a.jpg", "transform_matrix": pose}]
    (tmp_path / "transforms.json").write_text(json.dumps({"w": 64, "h": 48, "fl_x": 50, "k1": 0.1, "frames": frames}))
    (camera,) = trine.load_cameras(tmp_path, scale=0.5)
    assert_allclose(camera.distortion, [0.1, 0, 0, 0, 0, 0, 0, 0])
    assert (camera.name, camera.width, camera.height, camera.fy, camera.cx) == ("a.jpg", 32, 24, 25, 16)
    for each in (camera, trine.look_at((1, 2, 3), (5, 2, 3), up=(0, 0, 1))):
        assert_array_equal(each.position, [1, 2, 3])
        assert_array_equal(each.rotation, [[0, 0, 1], [-1, 0, 0], [0, -1, 0]])
    with pytest.raises(trine.InputError, match="height must be an integer"):
        trine.load_cameras(tmp_path, width=10)


def test_a_fisheye_puts_a_splat_at_its_angle():
    ball = trine.Splats([[3, 0, 0]], [[0.2] * 3], [[1, 0, 0, 0]], [0.9], np.ones((1, 1, 3)))
    renderer = trine.Renderer(backend="cpu")
    renderer.add(ball)
    camera = trine.Camera(width=64, height=64, fx=12, fisheye=True, distortion=(0.1, 0, 0, 0))
    alpha = renderer.render(camera).rgba.numpy()[..., 3].sum(axis=0)
    theta = np.pi / 2
    assert np.average(np.arange(64) + 0.5, weights=alpha) == pytest.approx(32 + 12 * (theta + 0.1 * theta**3), abs=0.02)
    camera.distortion = np.zeros(5)
    with pytest.raises(trine.InputError, match="a fisheye's k1, k2, k3, k4"):
        renderer.render(camera)


def test_a_trainer_learns_from_photos(assets, tmp_path, backend):
    shutil.copytree(assets / "splats/views", tmp_path / "sparse")
    command = [Path(sys.executable).with_name("trine"), "render", assets / "splats/bonsai.spz", "--backend", "cpu"]
    subprocess.run([*command, "--cameras", tmp_path, "--scale", "0.2", "--out", tmp_path / "images"], check=True)
    (tmp_path / "images/01.png").unlink()
    with pytest.warns(RuntimeWarning, match="01.png"):
        trainer = trine.Trainer(tmp_path, steps=200, splats=1000, hold_out=8, backend=backend)
    trainer.step(5)
    before = trainer.evaluate()
    assert len(trainer.train()) > 900
    assert trainer.steps == len(trainer.history().loss) == 200
    assert all(late.psnr > early.psnr + 5 for early, late in zip(before, trainer.evaluate(), strict=True))


def test_an_orbit_looks_at_the_splats(wall):
    cameras = trine.orbit(wall, 3, width=20, height=10, fov=90, distance=4)
    assert [(camera.width, camera.fx) for camera in cameras] == [(20, 5)] * 3
    for camera in cameras:
        assert_allclose(camera.position + 4 * camera.rotation[:, 2], wall.means[0], atol=1e-6)


def test_the_layers_of_a_wall(renderer):
    frame = renderer.render(CAMERA, background=(0, 1, 0), depth=True)
    assert (frame.rgba.shape, frame.median_depth.shape) == ((7, 9, 4), (7, 9))
    assert_allclose(frame.rgba.numpy(), np.tile([0.3, 0.7, 0.3, 0.6], (7, 9, 1)), rtol=1e-3)
    assert_allclose(np.asarray(frame.expected_depth), np.full((7, 9), 2), rtol=1e-5)
    assert_array_equal(frame.median_depth.numpy(), np.full((7, 9), 2))


def test_placing_a_set_is_like_moving_the_camera_back(backend, cloud):
    renderer = trine.Renderer(backend=backend)
    number = renderer.add(cloud)
    camera = trine.look_at((1, -2, -5), (0, 0, 0), width=32, height=24)
    before = renderer.render(camera).rgba.numpy()
    turn = np.array([[0, 0, 1], [1, 0, 0], [0, 1, 0]])
    renderer.place(number, position=(1, 2, 3), rotation=(0.5, 0.5, 0.5, 0.5), scale=2)
    moved = dataclasses.replace(
        camera, position=(1, 2, 3) + 2 * turn @ camera.position, rotation=turn @ camera.rotation
    )
    assert before.max() > 0.5
    assert_allclose(renderer.render(moved).rgba.numpy(), before, atol=1e-3)


def test_misuse_is_named(renderer):
    earlier, latest = renderer.render(CAMERA, depth=True), renderer.render(CAMERA)
    with pytest.raises(trine.InputError, match="a later frame has replaced this one"):
        earlier.rgba.numpy()
    with pytest.raises(trine.InputError, match="no depth"):
        latest.median_depth.numpy()
    with pytest.raises(trine.InputError, match="fx and fy must be positive"):
        renderer.render(dataclasses.replace(CAMERA, fx=0))
    with pytest.raises(trine.InputError, match=r"rotation must have shape \(3, 3\)"):
        trine.Camera(width=4, height=4, fx=4, rotation=np.eye(4))
    with pytest.raises(trine.InputError, match="there is no set 1"):
        renderer.place(1)
    assert latest.rgba.numpy().any()


def test_a_view_follows_the_frames_and_never_dangles(wall):
    renderer = trine.Renderer(backend="cpu")
    renderer.add(wall)
    view = np.from_dlpack(renderer.render(CAMERA).rgba)[3]
    renderer.render(CAMERA, background=(1, 1, 1), depth=True)
    assert_allclose(view[4], [0.7, 0.7, 0.7, 0.6], rtol=1e-3)

    larger = dataclasses.replace(CAMERA, width=900)
    with pytest.raises(trine.InputError, match="a 900x7 frame would free the memory of the 9x7 one"):
        renderer.render(larger)
    del view
    view = np.from_dlpack(renderer.render(larger).rgba)
    del renderer
    gc.collect()
    assert_allclose(view[3, 4], [0.3, 0.3, 0.3, 0.6], rtol=1e-3)
