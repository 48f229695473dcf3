"""trine render, on scenes whose pictures are known."""

import json
import os
import resource
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

DATA = Path(os.environ.get("TRINE_DATA", Path(__file__).parents[3] / "shared")).resolve() / "splatting"
BONSAI = "splats/bonsai.spz"
Y0, Y2 = 0.28209479177, 0.48860251190


def write_splat(path, mean=(0, 0, 2), size=100.0, opacity=0.6, colour=(1, 0.4, 0.2), redder_along_z=0, copies=1):
    """By default, a wall that fills the picture."""
    values = dict(zip("xyz", mean, strict=True)) | {"opacity": np.log(opacity / (1 - opacity))}
    values |= {f"f_dc_{i}": (colour[i] - 0.5) / Y0 for i in range(3)}
    values |= {f"f_rest_{i}": redder_along_z / Y2 * (i == 1) for i in range(9)}
    values |= {f"scale_{i}": np.log(size) for i in range(3)} | {f"rot_{i}": i == 0 for i in range(4)}
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {copies}"]
    header += [f"property float {name}" for name in values] + ["end_header\n"]
    path.write_bytes("\n".join(header).encode() + copies * np.array([*values.values()], "<f4").tobytes())


def camera(name="view", width=9, height=7, **more):
    pose = {"position": [0, 0, 0], "rotation": np.eye(3).tolist()}
    return {"img_name": name, "width": width, "height": height, "fx": 20, "fy": 20, **pose, **more}


class Studio:
    def __init__(self, trine):
        self.trine, self.folder = trine, trine.folder
        write_splat(self.folder / "wall.ply")

    def __call__(self, *arguments, cameras=None, scene="wall.ply", **options):
        if cameras is not None:
            (self.folder / "cameras.json").write_text(json.dumps(cameras))
            arguments += ("--cameras", "cameras.json")
        return self.trine("render", scene, "--backend", "cpu", *arguments, **options).stderr

    def picture(self, name="view"):
        return np.asarray(Image.open(self.folder / "out" / f"{name}.png"))

    def centre(self, *arguments, **options):
        self(*arguments, "--out", "out", cameras=[camera()], **options)
        return self.picture()[3, 4].tolist()

    def files(self):
        found = {str(path.relative_to(self.folder)) for path in self.folder.rglob("*") if path.is_file()}
        return found - {"cameras.json", "slider.xml", "wall.ply"}

    def frames(self, video, width, height):
        command = ["ffmpeg", "-v", "error", "-i", self.folder / video, "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
        return np.frombuffer(subprocess.check_output(command), np.uint8).reshape(-1, height, width, 3)


@pytest.fixture
def render(trine):
    return Studio(trine)


@pytest.mark.parametrize(
    ("scene", "cameras", "options", "pictures"),
    [
        ("scenes/playbot", "playbot", [], {name: name for name in ("playbot_front", "playbot_back", "playbot_close")}),
        ("formats/small.ply", "small", [], {name: name for name in ("small_front", "small_back")}),
        ("formats/small.ply", "small", ["--antialiased", "on"], {"small_front": "small_front_antialiased"}),
    ],
    ids=["playbot", "small", "antialiased"],
)
def test_pictures_match_the_reference(render, lacks, scene, cameras, options, pictures):
    if not (DATA / scene).exists():
        lacks("data", f"{DATA / scene} is missing; set TRINE_DATA")
    render("--out", "out", "--cameras", DATA / f"reference/{cameras}_cameras.json", *options, scene=DATA / scene)
    for ours, theirs in pictures.items():
        difference = render.picture(ours) - np.asarray(Image.open(DATA / f"reference/{theirs}.png"), float)
        assert np.mean(difference**2) <= 255**2 / 10 ** (55 / 10), ours


def test_colour_is_rounded_and_clamped_over_the_background(render):
    assert render.centre() == [153, 61, 31]
    assert render.centre("--background", "white") == [255, 163, 133]
    assert render.centre("--background", "0,0.5,1") == [153, 112, 133]
    write_splat(render.folder / "wall.ply", colour=(9, -9, 1))
    assert render.centre() == [255, 0, 153]


@pytest.mark.parametrize("background", ["black", "0,0.5,1"])
def test_alpha_is_straight(render, background):
    assert render.centre("--alpha", "--background", background) == [255, 102, 51, 153]


def test_degree_and_near_leave_things_out(render):
    write_splat(render.folder / "wall.ply", colour=(0.2, 0, 0), redder_along_z=0.2)
    assert render.centre() == [61, 0, 0]
    assert render.centre("--degree", 0) == [31, 0, 0]
    assert "no splat in 1 picture" in render("--out", "out", "--near", 2.5, cameras=[camera()])
    assert not render.picture().any()


def test_files_are_drawn_together_by_depth(render):
    write_splat(render.folder / "blue.ply", mean=(0, 0, 1), opacity=0.2, colour=(0, 0, 1))
    assert render.centre("blue.ply") == [122, 49, 75]


def test_depth_of_two_walls(render):
    write_splat(render.folder / "veil.ply", mean=(0, 0, 1), opacity=0.2)
    rolled = [[0, -1, 0], [1, 0, 0], [0, 0, 1]]
    render("veil.ply", "--out", "out", "--depth", cameras=[camera(position=[0, 0, -1], rotation=rolled, fy=30, cx=4)])
    with h5py.File(render.folder / "out/view.depth.h5") as file:
        assert dict(file.attrs) == {"format": "trine-depth", "format_version": 1, "name": "view"}
        assert_allclose(file["alpha"], np.full((7, 9), 0.68), rtol=1e-3)
        assert_allclose(file["expected_depth"], np.full((7, 9), (0.2 * 2 + 0.48 * 3) / 0.68), rtol=1e-3)
        assert_array_equal(file["median_depth"], np.full((7, 9), 3))
        assert_array_equal(file["intrinsics"], [[20, 0, 4], [0, 30, 3.5], [0, 0, 1]])
        assert_array_equal(file["position"], [0, 0, -1])
        assert_array_equal(file["rotation"], rolled)


def test_names_stay_inside_and_apart(render):
    names = ["a.JPG", "a.png", "a_2", "v1.5", "left/a", "../../b", f"{render.folder}/c", "..", "a.png/d", "e\\f"]
    files = ["a", "a_3", "a_2", "v1.5", "left/a", "b", f"{str(render.folder)[1:]}/c", "0007", "a.png_/d", "e/f"]
    render("--out", "out", cameras=[camera(name, width=i + 1) for i, name in enumerate(names)])
    assert render.files() == {f"out/{file}.png" for file in files}
    assert [render.picture(file).shape[1] for file in files] == list(range(1, 11))


def test_cameras_are_resized(render):
    render("--out", "out", "--scale", 2, cameras=[camera()])
    assert render.picture().shape == (14, 18, 3)
    render("--out", "out", "--size", "5x6", cameras=[camera()])
    assert render.picture().shape == (6, 5, 3)


def test_the_orbit_shows_the_whole_demo_scene(render):
    told = render("--out", "out", "--frames", 3, "--size", "96x64", "--alpha", scene=render.trine.assets / BONSAI)
    assert "3 pictures from an orbit" in told
    assert "on cpu" in told
    assert render.files() == {f"out/orbit_000{i}.png" for i in range(3)}
    for i in range(3):
        alpha = render.picture(f"orbit_000{i}")[..., 3]
        assert (alpha > 128).mean() > 0.2
        assert max(alpha[[0, -1]].max(), alpha[:, [0, -1]].max()) < 128


def test_the_orbit_takes_its_options(render):
    render("--out", "out", "--frames", 1, "--size", "8x6", "--fov", 90, "--up", "-z", "--distance", 5, "--depth")
    with h5py.File(render.folder / "out/orbit_0000.depth.h5") as file:
        assert_allclose(file["intrinsics"], [[3, 0, 4], [0, 3, 3], [0, 0, 1]])
        assert_allclose(file["median_depth"][3, 4], 5, rtol=1e-6)
        assert_allclose(file["position"][2], 2 - 5 * np.sin(np.radians(25)), atol=1e-6)


def test_splats_that_are_not_numbers_are_counted(render):
    write_splat(render.folder / "wall.ply", mean=(0, np.nan, 2), copies=3)
    assert "wall.ply: dropped 3 of its 3 splats" in render("--out", "out", "--frames", 1, "--size", "4x4")
    assert_array_equal(render.picture("orbit_0000"), np.zeros((4, 4, 3)))


def test_a_video_has_every_frame_in_order_even_at_an_odd_size(render):
    write_splat(render.folder / "wall.ply", size=2, opacity=0.9)
    cameras = [camera(str(i), 33, 17, position=[0.15 * i, 0, 0], fx=400, fy=400) for i in range(12)]
    render("--out", "out", "--video", "out/a: b.mp4", "--fps", 12.5, cameras=cameras)
    frames = render.frames("out/a: b.mp4", 34, 18)
    pictures = [render.picture(i)[8, 16] for i in range(12)]
    assert_allclose(frames[:, 8, 16], np.array(pictures, float), atol=4)
    probe = ["ffprobe", "-v", "error", "-show_entries", "stream=r_frame_rate", "-of", "csv=p=0"]
    assert subprocess.check_output([*probe, render.folder / "out/a: b.mp4"]).strip() == b"25/2"


@pytest.mark.parametrize("name", ["films/turn.webm", "-turn.mkv", "turn.mov"])
def test_a_video_alone_lasts_six_seconds(render, name):
    render(f"--video={name}", "--fps", 2, "--size", "16x16")
    assert render.files() == {name}
    assert len(render.frames(name, 16, 16)) == 12


def test_a_missing_ffmpeg_is_told_before_any_work(trine, render):
    (trine.folder / "unread.ply").write_text("damaged")
    told = render("--out", "out", "--video", "a.mp4", scene="unread.ply", status=2, env={**os.environ, "PATH": "none"})
    assert "needs the ffmpeg program" in told


@pytest.mark.parametrize("size", ["8x8", "512x512"], ids=["after the last frame", "during the frames"])
def test_a_dying_ffmpeg_is_quoted_and_leaves_nothing(render, size):
    program = render.folder / "ffmpeg"
    program.write_text('#!/bin/sh\nfor last; do :; done; echo half > "${last#file:}"; echo no encoder >&2; exit 3\n')
    program.chmod(0o755)
    told = render("--video", "a.mp4", "--size", size, "--frames", 5, status=1, env={**os.environ, "PATH": "."})
    assert "cannot write a.mp4: ffmpeg stopped with status 3: no encoder" in told
    assert render.files() == {"ffmpeg"}


def test_a_failed_write_leaves_no_part_of_a_file(render):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40, 40))

    told = render("--out", "out", cameras=[camera()], status=1, preexec_fn=limit)
    assert "cannot write out/view.png: File too large" in told
    assert not render.files()


@pytest.mark.parametrize(
    ("arguments", "cameras", "message"),
    [
        (["none.ply"], None, "none.ply"),
        (["--cameras", "none.json"], None, "cannot open none.json"),
        ([], [camera(), camera(fx=0)], "cameras.json: entry 1: camera 'view': fx and fy must be positive"),
        ([], [camera("x" * 300)], "a file's name can have 200 bytes"),
        (["--video", "a.mp4"], [camera("a"), camera("b", 8)], "'a' is 9x7 and 'b' is 8x7"),
        (["--video", "a.avi"], None, "must end in .mp4"),
        (["--video", "wall.ply/a.mp4"], None, "cannot write into wall.ply: Not a directory"),
        (["--video", "a.mp4", "--fps", "nan"], None, "frames a second"),
        (["--frames", "2"], [camera()], "excludes"),
        (["--size", "640"], None, "--size must be like 1920x1080"),
        (["--fov", "180"], None, "fov must be between"),
        (["--up", "w"], None, "--up must be an axis"),
        (["--up", "0,0,0"], None, "up must be finite, and not 0"),
        (["--near", "0"], None, "near must be positive"),
        (["--background", "255,0,0"], None, "R,G,B from 0 to 1"),
        (["--degree", "4"], None, "from 0 to 3"),
    ],
)
def test_bad_input_writes_nothing(render, arguments, cameras, message):
    assert message in render(*arguments, "--out", "out", cameras=cameras, status=2)
    assert not render.files()
    assert not (render.folder / "out").exists()


def test_an_output_is_required(render):
    assert "--out or --video is required" in render(status=2)
