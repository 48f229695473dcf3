"""Output replaces only Trine's own earlier output of its kind, and an interrupted command leaves no part of a file."""

import json
import os
import shutil
import signal
import subprocess

import h5py
import pytest
from long_runs import SLIDING, checkpoints, command, running, wait_until
from PIL import Image
from test_disks import on_a_disk_of_its_own
from test_plasma import contents
from test_render import camera, write_splat
from test_standalone_runs import TRACKING

SMALL = ("--size", "16x12", "--backend", "cpu")
ORBIT = ("render", "wall.ply", *SMALL)


@pytest.fixture
def folder(trine):
    write_splat(trine.folder / "wall.ply", size=0.3)
    return trine.folder


def refused_unchanged(trine, *arguments):
    before = contents(trine.folder)
    message = trine.refuses(*arguments)
    assert contents(trine.folder) == before
    return message


def user_hdf5(path):
    with h5py.File(path, "w") as file:
        file["weights"] = [1.0, 2.0]


@pytest.mark.parametrize("more", [(), ("--overwrite",)])
def test_an_export_never_replaces_an_input_or_a_file_of_any_run(trine, folder, more):
    (folder / "walk.csv").write_text("time,push\n0,1\n")
    (folder / "alias.csv").symlink_to("walk.csv")
    trine(*SLIDING, "--controls", "walk.csv", "--steps", 4, "--checkpoint-every", 4)
    trine("export", "run", "first.h5")
    trine("run", "slider.xml", "--inputs", "first.h5", "--out", "again")
    for run, name in (("run", "walk.csv"), ("run", "alias.csv"), ("again", "first.h5")):
        assert "is an input" in refused_unchanged(trine, "export", run, name, *more)
    for name in (
        checkpoints(trine)[0],
        "again/frames_0000000000.h5",
        "again/frames_0000000099.h5",
        "run/trine/model.h5",
    ):
        assert "belongs to the run" in refused_unchanged(trine, "export", "run", name, *more)


@pytest.mark.parametrize("kind", ["robots", "streams", "modes", "orbits"])
def test_an_export_replaces_an_export_and_anything_else_only_on_request(trine, folder, kind):
    trine(*command(trine, kind, steps=3), "--checkpoint-every", 3)
    for name in ("a.csv", "a.h5"):
        trine("export", "run", name)
        trine("export", "run", name)
    with open(folder / "a.csv", "a") as edited:
        edited.write("my remark\n")
    (folder / "b.csv").write_text("time,step,mine\n")
    (folder / "c.csv.meta").write_text("guid: 1234\n")
    user_hdf5(folder / "b.h5")
    shutil.copy(checkpoints(trine)[0], folder / "c.h5")
    shutil.copy(folder / "a.h5", folder / "d.h5")
    (folder / "d.h5").chmod(0o444)
    with h5py.File(folder / "a.h5", "r+") as edited:
        edited["labels"] = [1, 2, 3]
    for name in ("a.csv", "b.csv", "c.csv", "a.h5", "b.h5", "c.h5", "d.h5"):
        assert "--overwrite" in refused_unchanged(trine, "export", "run", name)
        trine("export", "run", name, "--overwrite")
    os.mkfifo(folder / "pipe.csv")
    assert "a device or a pipe" in trine.refuses("export", "run", "pipe.csv", "--overwrite")


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("a.h5", ("export", "run", "a.h5")),
        ("a.csv", ("export", "run", "a.csv")),
        ("orbit_0000.png", (*ORBIT, "--frames", 1, "--out", ".")),
        ("a.mp4", (*ORBIT, "--frames", 1, "--video", "a.mp4")),
        ("a.spz", ("convert", "wall.ply", "a.spz", "--overwrite")),
    ],
)
def test_a_link_and_a_mode_survive(trine, folder, name, words):
    trine(*SLIDING, "--steps", 1)
    (folder / "store").mkdir()
    link, target = folder / name, folder / "store" / name
    link.symlink_to(f"store/{name}")
    trine(*words)
    target.chmod(0o640)
    first = target.stat().st_ino
    trine(*words)
    assert link.is_symlink()
    assert target.stat().st_ino != first
    assert target.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("more", [(), ("--overwrite",)])
@pytest.mark.parametrize("layout", ["inria", "nerf", "colmap"])
def test_a_render_never_replaces_a_data_sets_photographs(trine, folder, layout, more):
    photos = folder / "data" / {"inria": "", "nerf": "train", "colmap": "images"}[layout]
    photos.mkdir(parents=True)
    Image.new("RGB", (9, 7), "red").save(photos / "view.png")
    if layout == "inria":
        (folder / "data/cameras.json").write_text(json.dumps([camera("first"), camera("view")]))
    elif layout == "nerf":
        pose = [[1, 0, 0, 0], [0, -1, 0, 0], [0, 0, -1, 0]]
        frames = [{"file_path": "./train/view", "transform_matrix": pose}]
        (folder / "data/transforms.json").write_text(json.dumps({"camera_angle_x": 1, "frames": frames}))
    else:
        (folder / "data/sparse/0").mkdir(parents=True)
        (folder / "data/sparse/0/cameras.txt").write_text("1 SIMPLE_PINHOLE 9 7 20 4 3\n")
        (folder / "data/sparse/0/images.txt").write_text("1 1 0 0 0 0 0 0 1 view.png\n\n")
    for subject in ("wall.ply", "slider.xml"):
        message = refused_unchanged(trine, "render", subject, "--cameras", "data", "--out", photos, *more)
        assert "view.png: it is an input" in message


@pytest.mark.parametrize("ending", ["mp4", "mov", "mkv", "webm"])
def test_a_video_replaces_only_a_video_of_trines(trine, folder, ending):
    ours, theirs = f"ours.{ending}", f"theirs.{ending}"
    trine(*ORBIT, "--frames", 2, "--video", ours)
    trine(*ORBIT, "--frames", 3, "--video", ours)
    remux = ["ffmpeg", "-v", "warning", "-i", ours, "-c", "copy", theirs]
    assert subprocess.run(remux, cwd=folder, capture_output=True, check=True).stderr == b""
    assert "--overwrite" in refused_unchanged(trine, *ORBIT, "--frames", 1, "--video", theirs, "--out", "pictures")
    trine(*ORBIT, "--frames", 1, "--video", theirs, "--overwrite")


def test_a_picture_that_was_edited_is_the_users(trine, folder):
    words = (*ORBIT, "--frames", 2, "--out", "out", "--depth")
    trine(*words)
    trine(*words)
    Image.open(folder / "out/orbit_0001.png").rotate(180).save(folder / "out/orbit_0001.png")
    assert "orbit_0001.png: it exists" in refused_unchanged(trine, *words)
    trine(*words, "--overwrite")
    user_hdf5(folder / "out/orbit_0000.depth.h5")
    assert "orbit_0000.depth.h5: it exists" in refused_unchanged(trine, *words)


def test_a_shorter_render_removes_the_earlier_ones_frames_and_no_others(trine, folder):
    trine(*SLIDING, "--steps", 4)
    trine(*ORBIT, "--frames", 2, "--out", "out")
    trine("render", "run", *SMALL, "--out", "out", "--depth")
    Image.new("RGB", (2, 2)).save(folder / "out/frame_000003.png")
    assert "such as frame_000003.png" in trine("render", "run", *SMALL, "--out", "out", "--frames", 2).stderr
    kept = {"frame_000000.png", "frame_000001.png", "frame_000003.png", "frame_000003.depth.h5"}
    assert set(os.listdir(folder / "out")) == kept | {"orbit_0000.png", "orbit_0001.png"}

    for steps in (6, 3):
        trine(*command(trine, "streams")[:2], "--out", "plasma", "--steps", steps, "--every", 3, "--overwrite")
        trine("render", "plasma", "--out", "plots", "--size", "320x180", "--show", "Ex")
    assert sorted(os.listdir(folder / "plots")) == ["frame_000000.png", "frame_000003.png"]


def test_overwriting_a_run_keeps_the_users_files(trine, folder):
    trine(*SLIDING, "--steps", 2, "--checkpoint-every", 2)
    run = folder / "run"
    user_hdf5(run / "checkpoints/policy_0000001000.h5")
    shutil.copy(checkpoints(trine)[-1], run / "checkpoints/best_0000000002.h5")
    (run / ".notes.partial").write_text("mine")
    mine = {path: path.read_bytes() for path in (*checkpoints(trine)[:2], run / ".notes.partial")}
    trine(*SLIDING, "--steps", 1, "--overwrite")
    assert {path: path.read_bytes() for path in mine} == mine
    assert len(checkpoints(trine)) == 2

    for name in ("checkpoints/step_0000000000.h5", "frames_0000000007.h5"):
        user_hdf5(run / name)
        for how in ("--overwrite", "--resume"):
            assert name in refused_unchanged(trine, *SLIDING, "--steps", 9, how)
        (run / name).unlink()
    user_hdf5(run / "mesh.h5")
    assert "mesh.h5" in trine.refuses(*command(trine, "modes", steps=1), "--overwrite")


def test_overwriting_a_run_keeps_files_that_it_could_have_written_and_did_not(trine, folder):
    words = (*command(trine, "orbits", steps=1), "--overwrite")
    trine(*words)
    (folder / "run/trine/equilibrium.geqdsk").write_text("mine")
    trine(*words)
    assert (folder / "run/trine/equilibrium.geqdsk").read_text() == "mine"
    for name in ("spectrum.csv", "n3.xdmf", "n3.h5"):
        trine("export", "run", "a.h5")
        (folder / "a.h5").rename(folder / "run" / name) if name == "n3.h5" else (folder / "run" / name).write_text(
            "mine"
        )
        assert name in refused_unchanged(trine, *words)
        (folder / "run" / name).unlink()


def test_inputs_are_known_through_links_tasks_and_repeats(trine, folder):
    for name in ("real/tasks", "real/data"):
        (folder / name).mkdir(parents=True)
    (folder / "tasks").symlink_to("real/tasks")
    (folder / "real/data/motion.csv").write_text("time,x\n0,0\n1,1\n")
    task = TRACKING.replace("slider", f"{folder}/slider").replace("motion.csv", "../data/motion.csv")
    (folder / "tasks/task.toml").write_text(task)
    trine("run", "tasks/task.toml", "--steps", 1, "--out", "run", "--backend", "cpu")
    trine("run", "run", "--out", "again")
    for run in ("run", "again"):
        assert "is an input" in refused_unchanged(trine, "export", run, "real/data/motion.csv", "--overwrite")


@pytest.mark.parametrize("ending", ["mp4", "mkv"])
def test_a_full_disk_at_the_end_of_a_video_keeps_the_good_one(trine, folder, ending):
    video = f"disk/run/a.{ending}"
    # One page stays free, so the disk takes a small write although it cannot take the video.
    fill = "head -c 4096 /dev/zero > disk/page; cat /dev/zero > disk/fill; rm disk/page"
    script = f'mkdir disk/run && "$@" && cp {video} good && {{ {fill}; "$@"; }}'
    words = ("render", trine.assets / "splats/bonsai.spz", "--size", "128x96", "--frames", 6, "--backend", "cpu")
    ended = on_a_disk_of_its_own(trine, script, *words, "--video", video)
    assert ended.returncode == 1
    assert "No space left on device" in ended.stderr
    assert os.listdir(folder / "run") == [f"a.{ending}"]
    assert (folder / f"run/a.{ending}").read_bytes() == (folder / "good").read_bytes()


def test_an_error_that_ffmpeg_only_logs_is_a_failure(trine, folder):
    (folder / "ffmpeg").write_text('#!/bin/sh\ncat > /dev/null\necho "[error] Error writing trailer" >&2\n')
    (folder / "ffmpeg").chmod(0o755)
    environment = os.environ | {"PATH": f"{folder}:{os.environ['PATH']}"}
    assert "Error writing trailer" in trine(*ORBIT, "--video", "a.mp4", status=1, env=environment).stderr
    assert not list(folder.glob("*a.mp4*"))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("what", ["export", "video"])
def test_an_interruption_leaves_no_part_of_a_file(trine, folder, what, number):
    (folder / "out").mkdir()
    words = (*ORBIT, "--frames", 100_000, "--video", "out/a.mp4")
    if what == "export":
        trine(*SLIDING, "--steps", 200, "--worlds", 10_000)
        words = ("export", "run", "out/a.csv")
    with running(trine, *words) as process:
        wait_until(process, lambda: os.listdir(folder / "out"))
        process.send_signal(number)
        process.communicate(timeout=600)
    assert process.returncode == -number
    assert os.listdir(folder / "out") == []
