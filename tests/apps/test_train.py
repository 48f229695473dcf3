"""trine train: data sets as people have them, and the run that it writes."""

import json
import shutil
import signal
import struct

import numpy as np
import pytest
from long_runs import BACKEND, checkpoints, datasets, running, wait_until
from numpy.testing import assert_allclose, assert_array_equal
from photos import photograph
from PIL import Image

BRIEF = ("--steps", 30, "--splats", 600, "--backend", BACKEND)
POINTS = np.random.default_rng(0).uniform((-0.5, -1, -0.5), (0.5, 0, 0.5), (120, 3)).astype(np.float32)


@pytest.fixture(scope="module")
def rendered():
    """The photos are rendered once."""
    return {}


@pytest.fixture
def photos(trine, rendered):
    if trine.program not in rendered:
        rendered[trine.program] = photograph(trine, "original")
    return shutil.copytree(rendered[trine.program], trine.folder / "photos")


def info(trine, path):
    return json.loads(trine("info", path, "--json").stdout)


def train(trine, *options, dataset="photos", out="run"):
    return trine("train", dataset, "--out", out, "--overwrite", *(options or BRIEF))


def ply(trine, run="run"):
    return (trine.folder / run / "splats.ply").read_bytes()


def started_from(trine, dataset="photos"):
    """The cameras, pixels and points that training takes from a data set."""
    train(trine, "--steps", 0, "--splats", 600, "--backend", "cpu", dataset=dataset)
    return json.loads((trine.folder / "run/trine/training.json").read_text())["inputs"]


def as_transforms(trine, photos, **shared):
    """Replaces the COLMAP model by the run's own copy of its cameras."""
    started_from(trine)
    transforms = json.loads((trine.folder / "run/trine/transforms.json").read_text()) | shared
    for frame in transforms["frames"]:
        frame["file_path"] = f"./images/{frame['file_path']}"
    shutil.rmtree(photos / "sparse")
    (photos / "transforms.json").write_text(json.dumps(transforms))
    return transforms


def test_the_splats_draw_the_held_out_photos_as_well_as_the_run_says(trine, photos):
    said = train(trine, "--steps", 400, "--splats", 2000, "--hold-out", 8, "--backend", BACKEND).stdout
    summary = json.loads((trine.folder / "run/trine/summary.json").read_text())
    assert f"6 held-out photos: {summary['held_out_psnr']:.2f} dB" in said
    assert summary["held_out_psnr"] > datasets(trine.folder / "run/history.h5")["held_out/psnr"][0] + 5
    trine("render", "run/splats.ply", "--cameras", "photos", "--scale", 0.25, "--out", "drawn")
    for score in summary["held_out"]:
        drawn, photo = (
            np.asarray(Image.open(at / score["name"])) / 255 for at in (trine.folder / "drawn", photos / "images")
        )
        assert -10 * np.log10(np.mean((drawn - photo) ** 2)) == pytest.approx(score["psnr"], abs=0.05)
    assert info(trine, "run/splats.ply")["antialiased"]


def test_a_run_is_described_exported_and_plotted(trine, photos):
    assert info(trine, "photos").items() >= {"kind": "data set", "photos": 48, "width": 48, "lens": "distorted"}.items()
    train(trine, *BRIEF, "--hold-out", 8, "--every", 12)
    assert info(trine, "run").items() >= {"kind": "training run", "complete": True, "steps": 30, "splats": 600}.items()
    trine("export", "run", "out.h5")
    trine("export", "run", "out.csv")
    exported, rows = (
        datasets(trine.folder / "out.h5"),
        np.genfromtxt(trine.folder / "out.csv", delimiter=",", names=True),
    )
    assert_array_equal(exported["held_out/step"], [12, 24, 30])
    assert_allclose(rows["loss"], exported["loss"], rtol=1e-6)
    assert_allclose(rows["held_out_psnr"][[11, 23, 29]], exported["held_out/psnr"])
    assert_array_equal(exported["exposure"][::8], [np.eye(3, 4)] * 6)
    trine("render", "run", "--out", "plots")
    assert np.asarray(Image.open(trine.folder / "plots/history.png")).std() > 5
    assert "name its splats.ply" in trine.refuses("render", "run", "--video", "run.mp4")


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_run_that_is_stopped_and_resumed_ends_as_an_unbroken_one(trine, photos, stop):
    options = ("--steps", 200, "--splats", 600, "--hold-out", 8, "--seed", 3, "--backend", BACKEND)
    train(trine, *options, out="unbroken")
    with running(trine, "train", "photos", "--out", "run", *options, "--checkpoint-every", 15) as process:
        wait_until(process, lambda: checkpoints(trine))
        process.send_signal(stop)
        assert process.wait() in (-stop, 0)
    trine("train", "photos", "--out", "run", "--resume")
    assert ply(trine) == ply(trine, "unbroken")
    resumed, unbroken = (datasets(trine.folder / run / "history.h5") for run in ("run", "unbroken"))
    assert all(np.array_equal(resumed[name], unbroken[name]) for name in unbroken)
    assert "complete already" in trine("train", "run", "--out", "run", "--resume").stderr


def test_resuming_needs_the_same_photos_and_keeps_what_it_would_replace(trine, photos):
    train(trine)
    first = ply(trine)
    assert "splats was 600 and is now 700" in trine.refuses(
        "train", "photos", "--out", "run", "--resume", "--splats", 700
    )
    assert "cannot be cut" in trine.refuses("train", "photos", "--out", "run", "--resume", "--steps", 10)
    trine("train", "photos", "--out", "run", "--resume", "--steps", 40)
    assert ply(trine, "run/set_aside/1") == first
    Image.new("RGB", (48, 36)).save(photos / "images/05.png")
    assert "pixels" in trine.refuses("train", "photos", "--out", "run", "--resume")


def test_splats_that_were_edited_or_damaged_are_noticed(trine, photos):
    train(trine)
    (trine.folder / "run/splats.ply").write_bytes(ply(trine)[:-4] + bytes(4))
    assert "splats.ply is damaged" in trine.refuses("train", "photos", "--out", "run", "--resume")
    trine("convert", trine.assets / "splats/bonsai.spz", "run/splats.ply", "--overwrite")
    edited = ply(trine)
    assert "move it or remove it" in trine.refuses("train", "photos", "--out", "run", "--overwrite", *BRIEF)
    assert "has other files" in trine.refuses("train", "photos", "--out", "photos", "--overwrite", *BRIEF)
    assert ply(trine) == edited


def test_points_come_alike_from_every_format(trine, photos):
    model = photos / "sparse/0"
    (model / "points3D.txt").write_text(
        "".join(f"{i} {x!r} {y!r} {z!r} 255 51 0 0.5 1 2 3 4\n" for i, (x, y, z) in enumerate(POINTS.tolist()))
    )
    wanted = started_from(trine)
    trine("convert", "run/splats.ply", "near.ply", "--crop", "-1.5,-1.5,-1.5,1.5,1.5,1.5")  # without the background's
    assert info(trine, "near.ply")["bounds"] == [
        pytest.approx(ends.tolist(), abs=1e-5) for ends in (POINTS.min(0), POINTS.max(0))
    ]

    images = [line.split() for line in (model / "images.txt").read_text().splitlines() if line and line[0] != "#"]
    records = {
        "cameras": [struct.pack("<IIQQ4d", 1, 2, 192, 144, 200, 96, 72, -0.05)],
        "images": [struct.pack("<I7dI7sQ", int(w[0]), *map(float, w[1:8]), 1, w[9].encode(), 0) for w in images],
        "points3D": [
            struct.pack("<Q3d3BdQ2I", i, *at, 255, 51, 0, 0.5, 1, 1, 2) for i, at in enumerate(POINTS.tolist())
        ],
    }
    for name, rows in records.items():
        (model / f"{name}.txt").unlink()
        (model / f"{name}.bin").write_bytes(struct.pack("<Q", len(rows)) + b"".join(rows))
    assert started_from(trine) == wanted

    as_transforms(trine, photos, ply_file_path="sparse_pc.ply")
    header = "ply\nformat binary_little_endian 1.0\nelement vertex 120\n"
    header += "".join(
        f"property {kind} {name}\n"
        for kind, names in (("float", "x y z"), ("uchar", "red green blue"))
        for name in names.split()
    )
    (photos / "sparse_pc.ply").write_bytes(
        f"{header}end_header\n".encode() + b"".join(at.tobytes() + b"\xff3\0" for at in POINTS)
    )
    found = started_from(trine)
    assert (found["points"], found["pixels"]) == (wanted["points"], wanted["pixels"])


def test_photos_as_people_save_them_give_the_same_pixels(trine, photos):
    files = sorted((photos / "images").iterdir())
    for file in files[:4]:
        Image.open(file).convert("L").convert("RGB").save(file)
    wanted = started_from(trine)["pixels"]
    grey = [Image.open(file).convert("L") for file in files[:4]]
    grey[0].save(files[0])
    grey[1].convert("P").save(files[1])
    grey[2].convert("LA").save(files[2])
    Image.fromarray(np.asarray(grey[3]).astype(np.uint16) * 257).save(files[3])
    Image.open(files[4]).convert("RGBA").save(files[4])
    assert started_from(trine)["pixels"] == wanted

    for file, options in zip(files, ({}, {"progressive": True}, {"subsampling": 0}), strict=False):
        Image.open(file).convert("RGB").save(file, "JPEG", **options)
    wanted = started_from(trine)["pixels"]
    for file in files[:3]:
        Image.open(file).save(file, "PNG")
    assert started_from(trine)["pixels"] == wanted


def test_large_photos_are_averaged_down(trine, photos):
    wanted = started_from(trine)
    for file in (photos / "images").iterdir():
        Image.open(file).resize((96, 72), Image.NEAREST).save(file)
    train(trine, "--steps", 0, "--scale", 0.5)
    assert json.loads((trine.folder / "run/trine/training.json").read_text())["inputs"] == wanted
    Image.new("RGB", (2000, 1500)).save(photos / "images/00.png")
    assert info(trine, "photos")["width"] == 1600


@pytest.mark.parametrize(("name", "white"), [("{}.png.png", 255), ("{}.png", 1)])
def test_what_a_mask_covers_does_not_matter(trine, photos, name, white):
    mask = np.full((72, 96), white, np.uint8)
    mask[21:40, 30:59] = 0
    (photos / "masks").mkdir()
    Image.fromarray(mask).save(photos / "masks" / name.format("07"))
    wanted = started_from(trine)["pixels"]
    for margin, is_same in ((0, True), (1, False)):
        pixels = np.array(Image.open(photos / "images/07.png"))
        pixels[10 : 20 + margin, 15:30] = (1, 2, 3)
        Image.fromarray(pixels).save(photos / "images/07.png")
        assert (started_from(trine)["pixels"] == wanted) == is_same

    transforms = as_transforms(trine, photos)
    wanted = started_from(trine)["pixels"]
    (photos / "masks" / name.format("07")).rename(photos / "seventh.png")
    transforms["frames"][7]["mask_path"] = "seventh.png"
    (photos / "transforms.json").write_text(json.dumps(transforms))
    assert started_from(trine)["pixels"] == wanted


def test_a_missing_photo_gets_a_warning(trine, photos):
    (photos / "images/03.png").unlink()
    assert "warning: 1 of the 48 listed photos is missing, such as 03.png" in train(trine).stderr


def test_mistakes_are_named(trine, photos):
    def refusal(*options, dataset="photos"):
        return trine.refuses("train", dataset, "--out", "run", *options)

    assert "colmap automatic_reconstructor" in refusal(dataset="photos/images")
    assert "is a data set; train splats from it" in trine.refuses("run", "photos", "--out", "run")
    assert "--time does not apply to training" in refusal("--time", 1)
    assert "scale must be above 0 and at most 1" in refusal("--scale", 4)
    file = photos / "images/09.png"
    whole = Image.open(file).copy()
    whole.transpose(Image.ROTATE_90).save(file)
    assert "09.png is 36x48, and its camera is 192x144; it has been rotated" in refusal()
    for kind in ("PNG", "JPEG"):
        whole.save(file, kind)
        file.write_bytes(file.read_bytes()[:-100])
        assert f"09.png: the {kind} is damaged" in refusal()
    file.write_text("not a picture")
    assert "09.png is neither PNG nor JPEG" in refusal()
    shutil.rmtree(photos / "images")
    assert "none of their photos" in refusal()
    (photos / "sparse/0/cameras.txt").write_text("1 FOV 192 144 200 200 96 72 0.9\n")
    assert "colmap image_undistorter" in refusal()
    assert not (trine.folder / "run").exists()
