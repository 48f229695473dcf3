"""trine convert, and trine info on splats."""

import json
import resource

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

NAMES = ["x", "y", "z", "opacity"] + [
    f"{name}_{i}" for name, count in [("f_dc", 3), ("f_rest", 9), ("scale", 3), ("rot", 4)] for i in range(count)
]
MEANS = [[1, 2, 3], [-1, 0, 0.5], [4, 4, 4]]


def write_ply(path, means=MEANS, comment="made by a test"):
    rows = np.random.default_rng(0).uniform(-0.9, 0.9, (len(means), len(NAMES))).astype("<f4")
    rows[:, :3] = means
    lines = ["ply", "format binary_little_endian 1.0", f"comment {comment}", f"element vertex {len(rows)}"]
    lines += [f"property float {name}" for name in NAMES]
    path.write_bytes("\n".join([*lines, "end_header\n"]).encode() + rows.tobytes())


def read_ply(path):
    header, rows = path.read_bytes().split(b"end_header\n")
    names = [line.split()[2] for line in header.decode().splitlines() if line.startswith("property")]
    return np.frombuffer(rows, [(name, "<f4") for name in names])


def means_of(rows):
    return np.stack([rows[axis] for axis in "xyz"], axis=1)


def info(trine, name):
    return json.loads(trine("info", name, "--json").stdout)


def convert(trine, *arguments):
    trine("convert", "in.ply", *arguments, "out.ply", "--overwrite")
    return read_ply(trine.folder / "out.ply")


@pytest.fixture(autouse=True)
def scene(trine):
    write_ply(trine.folder / "in.ply")
    return read_ply(trine.folder / "in.ply")


def test_info_describes_splats(trine):
    assert info(trine, "in.ply") == {
        "kind": "splats",
        "format": "PLY",
        "count": 3,
        "degree": 1,
        "antialiased": False,
        "dropped": 0,
        "bounds": [[-1, 0, 0.5], [4, 4, 4]],
        "notes": [],
    }
    (trine.folder / "in.ply").rename(trine.folder / "download")
    assert ["count", "3"] in [line.split() for line in trine("info", "download").stdout.splitlines()]


@pytest.mark.parametrize(
    ("name", "called"),
    [
        ("a.PLY", "PLY"),
        ("a.compressed.ply", "compressed PLY"),
        ("a.splat", "splat"),
        ("a.spz", "SPZ 2"),
        ("a.glb", "glTF"),
        ("a.gltf", "glTF"),
    ],
)
def test_there_and_back(trine, name, called):
    assert f"Wrote {name}: 3 splats" in trine("convert", "in.ply", name).stderr
    assert info(trine, name)["format"] == called
    trine("convert", name, "back.ply")
    assert_allclose(means_of(read_ply(trine.folder / "back.ply")), MEANS, atol=2 / 1023)


def test_options_apply_in_one_order_however_they_are_given(trine, scene):
    moved = convert(trine, "--translate", "-10,0,0", "--rotate", "90,0,-90", "--scale", 2, "--flip", "x")
    x, y, z = 2 * np.transpose(MEANS)
    assert_allclose(means_of(moved), np.transpose([-z - 10, x, y]), atol=1e-5)
    assert_allclose(moved["scale_1"], scene["scale_1"] + np.log(2), atol=1e-6)


def test_a_half_turn_is_a_flip_of_two_axes(trine, scene):
    turned, flipped = convert(trine, "--rotate", "180,0,0"), convert(trine, "--flip", "yz")
    for n, sign in enumerate([-1, -1, 1] * 3):
        assert_array_equal(flipped[f"f_rest_{n}"], sign * scene[f"f_rest_{n}"])
        assert_allclose(turned[f"f_rest_{n}"], flipped[f"f_rest_{n}"], atol=1e-6)


def test_crop_comes_after_the_move(trine):
    kept = convert(trine, "--crop", "-inf,0,0,1,inf,inf", "--translate", "1,0,0")
    assert_array_equal(means_of(kept), [[0, 0, 0.5]])


def test_inputs_are_merged_in_order_and_cut_to_a_degree(trine):
    write_ply(trine.folder / "mip.ply", [[7, 8, 9]], "SplatRenderMode: mip")
    assert "only some inputs are antialiased" in trine("convert", "in.ply", "mip.ply", "both.ply").stderr
    merged = convert(trine, "mip.ply", "--degree", 0)
    assert_array_equal(means_of(merged), [*MEANS, [7, 8, 9]])
    assert "f_rest_0" not in merged.dtype.names


def test_what_is_lost_is_told(trine):
    write_ply(trine.folder / "in.ply", [*MEANS, [np.nan, 0, 0]])
    assert (info(trine, "in.ply")["count"], info(trine, "in.ply")["dropped"]) == (3, 1)
    message = trine("convert", "in.ply", "out.splat").stderr
    assert "in.ply: dropped 1 of its 4 splats" in message
    assert "out.splat: harmonics of degree 1 are cut to 0" in message


def test_a_file_is_replaced_only_if_told_even_by_itself(trine):
    assert "it exists" in trine.refuses("convert", "in.ply", "in.ply", "--scale", 2)
    trine("convert", "in.ply", "in.ply", "--scale", 2, "--overwrite")
    assert_array_equal(means_of(read_ply(trine.folder / "in.ply")), 2 * np.array(MEANS))


def test_a_failed_write_keeps_the_old_file_and_leaves_no_other(trine):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    before = {path: path.read_bytes() for path in trine.folder.iterdir()}
    result = trine("convert", "in.ply", "in.ply", "--overwrite", status=1, preexec_fn=limit_file_size)
    assert "cannot write in.ply" in result.stderr
    assert {path: path.read_bytes() for path in trine.folder.iterdir()} == before


def test_a_cut_file_is_refused_by_both_commands(trine):
    (trine.folder / "cut.ply").write_bytes((trine.folder / "in.ply").read_bytes()[:-1])
    message = "cut.ply: the header promises 3 splats, but the data ends after 2"
    assert message in trine.refuses("info", "cut.ply")
    assert message in trine.refuses("convert", "in.ply", "cut.ply", "out.ply")
    assert not (trine.folder / "out.ply").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "and then the one to write"),
        (["out.ksplat"], "the name must end with"),
        (["nowhere/out.ply"], "there is no folder nowhere"),
        (["lost.ply", "out.ply"], "lost.ply: No such file"),
        (["out.ply", "--flip", "xx"], "--flip"),
        (["out.ply", "--scale", "0"], "--scale must be positive"),
        (["out.ply", "--scale", "1e38"], "an infinity"),
        (["out.ply", "--rotate", "90"], "--rotate"),
        (["out.ply", "--translate", "0,nan,0"], "--translate must be finite"),
        (["out.ply", "--crop", "1,1,1,0,0,0"], "the lowest x, y and z"),
        (["out.ply", "--crop", "8,8,8,9,9,9"], "they lie within -1,0,0.5,4,4,4"),
        (["out.ply", "--degree", "4"], "from 0 to 3"),
    ],
)
def test_bad_usage_names_its_cause_and_writes_nothing(trine, arguments, message):
    assert message in trine.refuses("convert", "in.ply", *arguments)
    assert sorted(path.name for path in trine.folder.iterdir()) == ["in.ply", "slider.xml"]
