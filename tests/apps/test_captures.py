"""From a capture to a world: trine align, colliders, SOG, and coordinates far from the origin."""

import json
import os
import shutil
from pathlib import Path

import mujoco
import numpy as np
import pytest
import tomllib
from captures import read_means, stage, write_doubles
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

DATA = Path(os.environ.get("TRINE_DATA", Path(__file__).parents[3] / "shared")) / "splatting"
UTM = np.array([512_345.0, 5_412_345.0, 300.0])

TOYS = """<mujoco><asset><mesh name="arch"
    vertex="-.1 -.05 0  0 -.05 .04  .1 -.05 0  0 -.05 .1  -.1 .05 0  0 .05 .04  .1 .05 0  0 .05 .1"
    face="0 1 3  1 2 3  4 7 5  5 7 6  0 4 5  0 5 1  1 5 6  1 6 2  2 6 7  2 7 3  3 7 4  3 4 0"/></asset>
  <worldbody>
    <geom name="floor" type="plane" size="0 0 1" pos="0 0 0.05"/>
    <body pos="-0.5 -0.5 0.1"><freejoint/><geom size="0.05"/></body>
    <body pos="0.6 0.6 0.5"><freejoint/><geom type="box" size="0.1 0.08 0.04"/></body>
    <body pos="0 -0.5 0.05"><freejoint/><geom type="sdf" mesh="arch"/></body>
    <body mocap="true"><site name="down" pos="0.47 0.6 1" euler="180 0 0"/></body>
  </worldbody>
  <sensor><rangefinder site="down"/></sensor>
</mujoco>"""
SOLID = 'model = "toys.xml"\n[splats.stage]\nfile = "stage.ply"\ncollide = true\nreplaces = "floor"\nvoxel = 0.04\n'


@pytest.fixture(autouse=True)
def cache(trine, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(trine.folder / "cache"))
    write_doubles(trine.folder / "stage.ply", stage())
    (trine.folder / "toys.xml").write_text(TOYS)
    (trine.folder / "solid.toml").write_text(SOLID)
    return trine.folder / "cache/trine/colliders"


@pytest.fixture
def yard(lacks):
    if not DATA.is_dir():
        lacks("data", f"{DATA} is missing; set TRINE_DATA")
    return DATA / "scenes/yard"


@pytest.fixture
def long_run(trine):
    if "sanitize" in trine.program.parts:
        pytest.skip("it takes minutes under the sanitizers, and the other tests reach the same code")


def info(trine, *arguments):
    return json.loads(trine("info", *arguments, "--json").stdout)


def picture(trine, *arguments):
    shutil.rmtree(trine.folder / "pictures", ignore_errors=True)
    trine("render", *arguments, "--frames", 1, "--size", "160x120", "--out", "pictures", "--backend", "cpu")
    return np.asarray(Image.open(next((trine.folder / "pictures").glob("*.png")))) / 255


def psnr(a, b):
    return -10 * np.log10(np.mean((a - b) ** 2) + 1e-12)


def test_things_rest_on_a_capture_and_its_collider_is_kept(trine, cache):
    arguments = ("--time", 1, "--every", 50)
    run = trine.simulate(*arguments, model="solid.toml")
    assert_allclose(run["qpos"][-1, 0, 2::7], [0.05, 0.44, 0], atol=0.002)
    assert np.ptp(run["qpos"][-4:, 0, 2::7], axis=0).max() < 1e-5
    assert run["sensordata"][-1, 0, 0] == pytest.approx(0.6, abs=0.005)

    (kept,) = cache.iterdir()
    made = kept.stat().st_mtime_ns
    assert_array_equal(trine.simulate(*arguments, model="solid.toml")["qpos"], run["qpos"])
    assert kept.stat().st_mtime_ns == made

    shutil.rmtree(cache)
    trine("run", "run", "--out", "again", "--backend", "cpu")
    assert_array_equal(trine.export("again")["qpos"], run["qpos"])
    assert not cache.exists()


@pytest.mark.usefixtures("long_run")
def test_a_damaged_cache_is_made_again_and_the_collider_shows_its_normals(trine, cache):
    look = "[camera.above]\nposition = [-0.3, 0.3, 0.5]\ntarget = [-0.3, 0.301, 0]\n[look]\nnormals = true\n"
    (trine.folder / "solid.toml").write_text(SOLID + look)
    first = picture(trine, "solid.toml")
    assert_allclose(first[60, 80], [0.5, 0.5, 1], atol=0.01)
    (kept,) = cache.iterdir()
    whole = kept.read_bytes()
    kept.write_bytes(whole[:500] + bytes(50) + whole[550:])
    assert_array_equal(picture(trine, "solid.toml"), first)
    assert kept.read_bytes() == whole


@pytest.mark.usefixtures("long_run")
def test_mujoco_loads_the_collider(trine):
    trine("convert", "stage.ply", "stage.obj", "--voxel", 0.05, "--backend", "cpu")
    asset = f'<asset><mesh name="m" file="{trine.folder / "stage.obj"}" inertia="shell"/></asset>'
    model = mujoco.MjModel.from_xml_string(
        f'<mujoco>{asset}<worldbody><geom type="mesh" mesh="m"/></worldbody></mujoco>'
    )
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    for x, height in [(-0.5, 0), (0.6, 0.4)]:
        distance = mujoco.mj_ray(model, data, [x, 0.6, 1], [0, 0, -1], None, 1, -1, np.zeros(1, np.int32))
        assert distance == pytest.approx(1 - height, abs=0.003)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("voxel = 0.1", "only with collide"),
        ('collide = true\nreplaces = "flor"', "flor"),
        ("collide = true\nvisible = [true, false]", "solid in every world"),
        ("collide = true\nvoxel = 1e-5", "too many voxels"),
        ("crop = [5, 5, 5, 6, 6, 6]", "leaves no splat"),
        ("tint = [1, 1]", "red, green and blue"),
        ("exposure = 100", "stops"),
        ("level = 1", "level"),
    ],
)
def test_a_wrong_key_is_named(trine, line, message):
    (trine.folder / "wrong.toml").write_text(f'model = "toys.xml"\n[splats.stage]\nfile = "stage.ply"\n{line}\n')
    assert message in trine.refuses("run", "wrong.toml", "--out", "run", "--backend", "cpu")


@pytest.mark.usefixtures("long_run")
def test_a_ball_lands_on_the_floor_that_align_finds_in_utm(trine):
    pose = ("--scale", 7, "--rotate", "100,-30,20", "--translate", ",".join(map(str, UTM)))
    trine("convert", "stage.ply", "raw.ply", *pose)
    assert "warning" not in trine("align", "raw.ply", "--height", 0.4, "--out", "world.toml").stderr
    scene = trine.folder / "world.toml"
    assert tomllib.loads(scene.read_text())["splats"]["capture"]["scale"] == pytest.approx(1 / 7, rel=0.01)
    trine("align", "raw.ply", "--height", 0.4, "--out", "world.toml")

    scene.write_text(edited := scene.read_text() + "voxel = 0.05\n")
    assert "--overwrite" in trine.refuses("align", "raw.ply", "--out", "world.toml")
    assert scene.read_text() == edited
    assert_allclose(trine.simulate("--time", 1, model="world.toml")["qpos"][-1, 0, :3], [0, 0, 0.1], atol=0.003)


def test_align_takes_a_length_between_two_points(trine):
    trine(
        "align",
        "stage.ply",
        "--length",
        3,
        "--from",
        "-1,0,0",
        "--to",
        "1,0,0",
        "--model",
        "toys.xml",
        "--out",
        "a/b.toml",
    )
    scene = tomllib.loads((trine.folder / "a/b.toml").read_text())
    assert (scene["model"], scene["splats"]["capture"]["scale"]) == ("../toys.xml", 1.5)
    assert "positive" in trine.refuses("align", "stage.ply", "--height", 0, "--out", "c.toml")


@pytest.mark.usefixtures("long_run")
def test_a_capture_opens_upright_whichever_way_it_lies(trine):
    for turn, up in [("0,0,0", "z"), ("90,0,0", "-y"), ("-90,0,0", "y"), ("0,90,0", "x")]:
        trine("convert", "stage.ply", "turned.ply", "--rotate", turn, "--overwrite")
        assert_array_equal(picture(trine, "turned.ply"), picture(trine, "turned.ply", "--up", up))


def test_doubles_in_utm_keep_their_place_and_their_picture(trine):
    rows = stage()
    rows[:, :3] += UTM
    write_doubles(trine.folder / "utm.ply", rows)
    trine("convert", "utm.ply", "copy.ply")
    assert_allclose(read_means(trine.folder / "copy.ply"), rows[:, :3], rtol=0, atol=1e-6)
    trine("convert", "utm.ply", "home.ply", "--translate", ",".join(map(str, -UTM)))
    assert_allclose(read_means(trine.folder / "home.ply"), stage()[:, :3], atol=1e-6)
    assert psnr(picture(trine, "utm.ply"), picture(trine, "stage.ply")) > 45
    assert "count from" in trine("convert", "utm.ply", "utm.spz").stderr


@pytest.mark.usefixtures("long_run")
def test_a_written_sog_has_the_same_picture(trine):
    bonsai = trine.assets / "splats/bonsai.spz"
    trine("convert", bonsai, "part.ply", "--crop", "-0.3,-inf,-0.1,0.3,inf,0.1")
    trine("convert", "part.ply", "part.sog")
    before, after = info(trine, "part.ply"), info(trine, "part.sog")
    assert (after["count"], after["degree"]) == (before["count"], 3)
    camera = {"img_name": "a", "width": 160, "height": 120, "fx": 200, "fy": 200, "position": [0, -0.5, -2]}
    (trine.folder / "view.json").write_text(json.dumps([camera | {"rotation": np.eye(3).tolist()}]))
    view = ("--cameras", "view.json", "--camera", "a")
    assert psnr(picture(trine, "part.sog", *view), picture(trine, "part.ply", *view)) > 40


def test_a_streamed_sog_gives_the_chosen_level(trine):
    trine("convert", "stage.ply", "fine.sog")
    trine("convert", "stage.ply", "coarse.sog", "--crop", "-1,-1,0.3,1,1,1")
    leaves = [
        {"lods": {"0": {"file": 0, "offset": 0, "count": 100}, "1": {"file": 1, "offset": 0, "count": 7}}},
        {"children": [{"lods": {"0": {"file": 0, "offset": 500, "count": 20}}}]},
    ]
    meta = {"lodLevels": 2, "filenames": ["fine.sog", "coarse.sog"], "tree": {"children": leaves}}
    (trine.folder / "lod-meta.json").write_text(json.dumps(meta))
    assert info(trine, "lod-meta.json")["count"] == 120
    trine("convert", "lod-meta.json", "one.ply", "--level", 1)
    assert read_means(trine.folder / "one.ply").shape == (7, 3)
    assert "only 0, 1" in trine.refuses("convert", "lod-meta.json", "two.ply", "--level", 2)
    (trine.folder / "fine.sog").unlink()
    assert info(trine, "lod-meta.json")["count"] == 7


@pytest.mark.usefixtures("long_run")
def test_the_yard_is_read_whole_and_its_floor_is_that_of_an_independent_fit(trine, yard):
    assert info(trine, yard)["count"] == 561_997
    trine("align", yard, "--out", "yard.toml")
    pose = tomllib.loads((trine.folder / "yard.toml").read_text())["splats"]["capture"]
    assert_allclose(pose["rotate"][:2], [-90.828, 0.1605], atol=0.2)
    assert pose["position"][2] == pytest.approx(1.4824 / 0.78, abs=0.015)
