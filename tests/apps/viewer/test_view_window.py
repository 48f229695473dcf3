"""What the window does, whatever it shows."""

import json
import os
import signal
import subprocess
import time

import numpy as np
import pytest
from PIL import Image

BALL = """<mujoco><option gravity="0 0 0"/><include file="paint.xml"/><worldbody>
  <body name="ball"><freejoint/><geom size="0.1" material="paint"/></body>
</worldbody></mujoco>"""
COLUMNS = ["x", "y", "z", "opacity", *(f"{name}_{i}" for name in ("f_dc", "scale", "rot") for i in range(3)), "rot_3"]
PROPERTIES = "".join(f"property float {name}\n" for name in COLUMNS)
VAST_SPLAT = f"ply\nformat ascii 1.0\nelement vertex 1\n{PROPERTIES}end_header\n0 0 0 5 1 1 1 88 88 88 1 0 0 0\n"
PAINT = '<mujoco><asset><material name="paint" rgba="{} 1" specular="0"/></asset></mujoco>'


@pytest.fixture
def ball(trine):
    (trine.folder / "paint.xml").write_text(PAINT.format("1 0 0"))
    (trine.folder / "ball.xml").write_text(BALL)
    return trine.folder / "ball.xml"


def colour_of_ball(window):
    window.settled()
    x, y = window.place("body ball").astype(int)
    return "rgb"[window.picture()[y, x].argmax()]


def test_without_a_display_it_points_to_render(trine, no_display):
    for environment in (no_display, {**no_display, "DISPLAY": "no display"}):
        message = trine("view", "slider.xml", status=1, env=environment).stderr
        assert "no display" in message or "no viewer" in message
        assert "trine render" in message


def test_the_program_starts_without_the_libraries_of_a_window(trine):
    needed = subprocess.run(["ldd", trine.program], capture_output=True, text=True, check=True).stdout
    assert not any(name in needed for name in ("glfw", "libX11", "libvulkan"))


def test_opens_from_the_start_screen_by_dropping_and_by_browsing(view, trine, ball):
    window = view()
    window.click("Cart-pole")
    window.until(lambda state: state.get("kind") == "task")
    spaced = trine.folder / "a ball é.xml"
    spaced.write_text(BALL)
    window.drop(spaced)
    window.until(lambda state: state["file"] == str(spaced))
    window.key("ctrl+o")
    window.click("slider.xml")
    window.until(lambda state: state["file"].endswith("slider.xml"))
    assert "Close" in window.key("question")["places"]
    assert "Close" not in window.key("Escape")["places"]
    assert "Bonsai" in window.click("Examples")["places"]


def test_a_bad_file_shows_its_error_and_the_old_scene_stays(view, trine, ball):
    window = view(ball, "--paused")
    window.settled()
    before = window.picture("scene")
    bad = [("bad.xml", "<mujoco><wrldbody/></mujoco>", "wrldbody"), ("bad.ply", "ply\n", "bad.ply")]
    for name, text, cause in [*bad, ("vast.ply", VAST_SPLAT, "near must be positive")]:
        (trine.folder / name).write_text(text)
        window.drop(trine.folder / name)
        window.until(lambda state, cause=cause: cause in state["error"])
        assert window.frames(3)["file"] == str(ball)
        assert (window.picture("scene") == [255, 105, 97]).all(axis=2).sum() > 500  # the card's red edge
        assert window.click("Dismiss")["error"] == ""
        window.until(lambda _: np.array_equal(window.picture("scene"), before))
    (trine.folder / "vast.ply").write_text(VAST_SPLAT.replace("88", "0"))
    assert window.frames(15)["file"] == str(ball)  # one that was dismissed does not come back


def test_a_file_that_is_bad_at_first_opens_once_it_is_mended(view, ball):
    ball.write_text("<mujoco>")
    window = view(ball)
    assert "ball.xml" in window.state["error"]
    ball.write_text(BALL)
    assert window.until(lambda state: "kind" in state)["error"] == ""


@pytest.mark.parametrize("backend", ["cpu", "vulkan"])
def test_reloads_and_resizes_under_the_validation_layer(view, trine, ball, backend):
    window = view(trine.assets / "splats/bonsai.spz" if backend == "vulkan" else ball, "--paused", backend=backend)
    position = window.drag("scene", (60, 20))["position"]
    for count, (width, height) in enumerate([(1200, 500), (731, 843), (1000, 700)]):
        window.send("windowsize", window.id, width, height)
        window.key("ctrl+r")
        window.until(lambda state, count=count: state["openings"] == count + 2)
        state = window.settled()
        left, top, right, bottom = state["places"]["scene"]
        assert (state["places"]["side"][2:], state["resolution"]) == ([width, height], [right - left, bottom - top])
        assert state["position"] == pytest.approx(position, abs=1e-5)
        assert state["shared"] == (backend == "vulkan")
        assert window.picture("scene").std() > 10


def test_follows_a_change_to_an_included_file_and_survives_a_bad_one(view, trine, ball):
    window = view(ball, "--paused")
    assert colour_of_ball(window) == "r"
    (trine.folder / "paint.xml").write_text(PAINT.format("blue"))
    window.until(lambda state: "rgba" in state["error"])
    assert colour_of_ball(window) == "r"
    (trine.folder / "paint.xml").write_text(PAINT.format("0 0 1"))
    state = window.until(lambda state: state["openings"] == 2)
    assert (state["error"], state["playing"], colour_of_ball(window)) == ("", False, "b")


def test_the_camera_orbits_pans_zooms_flies_and_frames(view, ball):
    window = view(ball, "--paused")

    def pose():
        state = window.settled()
        return np.array(state["target"]), np.array(state["position"]) - state["target"]

    target, back = pose()
    window.drag("scene", (150, 0))
    turned = pose()[1]
    assert (np.linalg.norm(turned), turned[2]) == pytest.approx((np.linalg.norm(back), back[2]), rel=1e-4)
    assert np.cross(back, turned)[2] < -0.01  # the scene turns with the mouse
    start = window.place("body ball")
    window.drag("scene", (80, -50), button=3)
    window.settled()
    assert window.place("body ball") - start == pytest.approx([80, -50], abs=2)
    window.act("click", 4)
    assert np.linalg.norm(pose()[1]) < 0.9 * np.linalg.norm(back)
    before = pose()[0]
    window.act("keydown", "w")
    window.act("keyup", "w")
    flown = pose()[0] - before
    assert flown / np.linalg.norm(flown) == pytest.approx(-turned / np.linalg.norm(turned), abs=1e-3)
    window.key("f")
    assert pose()[0] == pytest.approx(target, abs=1e-5)
    window.act("click", 1)
    window.until(lambda state: "grip" in state["places"])  # the knob is under the pointer, and takes each press
    time.sleep(0.5)  # or the next click would be a second one
    window.act("click", "--repeat", 2, "--delay", 20, 1)
    window.until(lambda state: np.linalg.norm(state["target"]) == pytest.approx(0.1, abs=2e-3))  # on the ball


def test_a_double_click_counts_when_frames_are_slow(view, ball):
    window = view(ball, "--paused")
    window.settled()
    window.move("body ball")
    window.process.send_signal(signal.SIGSTOP)
    window.send("click", "--repeat", 2, "--delay", 20, 1)
    for _ in range(30):  # it runs for less than a frame at a time
        window.process.send_signal(signal.SIGSTOP)
        time.sleep(0.2)
        window.process.send_signal(signal.SIGCONT)
        time.sleep(0.0002)
    window.until(lambda state: np.linalg.norm(state["target"]) == pytest.approx(0.1, abs=2e-3))


def test_a_saved_view_comes_back_and_its_camera_renders_the_same(view, trine, ball):
    window = view(ball, "--paused")
    window.drag("scene", (90, 40), button=3)
    window.click("Contact")
    window.click("anchored")
    window.type_into("Sweeps", "13")
    position = window.key("ctrl+s")["position"]
    window.settled()
    window.key("p")
    window.click("Contact")
    window.click("Camera")
    window.click("Export")
    window.until(lambda state: (trine.folder / "ball-001.png").exists())
    window.quit()

    saved = json.loads((trine.folder / "ball.xml.view.json").read_text())
    assert (saved["format_version"], saved["settings"]) == (1, {"contact": "anchored", "sweeps": 13})
    window = view(ball, "--paused")
    state = window.settled()
    window.quit()
    assert (state["position"], state["settings"]["sweeps"]) == (pytest.approx(position), 13)
    assert view(ball, "--set", "sweeps=7").state["settings"]["sweeps"] == 7
    trine("render", ball, "--cameras", "ball-001-camera.json", "--near", 0.01, "--out", ".", "--backend", "cpu")
    shot, rendered = (
        np.asarray(Image.open(trine.folder / f"ball-001{end}.png")).astype(int) for end in ("", "-camera")
    )
    assert np.abs(shot - rendered).mean() < 0.01 < shot.mean()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"format": "trine-view", "format_version": 2}', "format version 2"),
        ("{", "ball.xml.view.json"),
        ('{"format": "trine-view", "format_version": 1, "camera": {"fov": "wide"}, "settings": {"worlds": -4}}', ""),
    ],
)
def test_a_damaged_view_does_not_keep_its_file_from_opening(view, trine, ball, text, cause):
    (trine.folder / "ball.xml.view.json").write_text(text)
    state = view(ball).state
    assert cause in state["error"]
    assert bool(cause) == bool(state["error"])
    assert state["worlds"] == 1


def test_saving_a_view_does_not_replace_another_file(view, trine, ball):
    (trine.folder / "ball.xml.view.json").write_text('{"mine": 1}')
    window = view(ball, "--paused")
    window.key("ctrl+s")
    window.until(lambda state: "is not a view that this Trine saved" in state["error"])
    assert (trine.folder / "ball.xml.view.json").read_text() == '{"mine": 1}'


def test_video_keeps_real_time_and_is_finished_on_closing(view, trine, ball):
    window = view(ball, "--out", "films")
    start = window.key("v")["time"]
    left, top, right, bottom = window.until(lambda state: state["time"] > start + 1)["places"]["scene"]
    window.quit()
    command = ["ffprobe", "-v", "error", "-show_streams", "-of", "json", trine.folder / "films/ball-001.mp4"]
    stream = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["streams"][0]
    assert (stream["width"], stream["height"]) == (right - left, bottom - top)
    assert float(stream["duration"]) > 0.5  # the simulation is never ahead of the clock


def test_changes_backend_and_times_kernels(view, trine):
    window = view(trine.assets / "splats/bonsai.spz")
    window.drag("scene", (60, 0))
    window.settled()
    before = window.picture("scene")
    window.click("On cpu")
    window.choose("Backend", "vulkan")
    window.until(lambda state: state["backend"] == "vulkan")
    assert window.settled()["shared"]
    window.until(lambda state: not state["news"])
    window.key("i")
    assert np.abs(window.picture("scene") - before).mean() < 0.1
    window.key("i")
    window.click("Time each kernel")
    window.drag("scene", (30, 0))
    window.until(lambda state: {"blend", "resolve"} <= set(state["kernels"]))


def test_the_window_answers_while_a_file_loads(view, trine, ball):
    window = view(ball)
    os.mkfifo(trine.folder / "slow.csv")  # reading it waits for a writer
    window.drop(trine.folder / "slow.csv")
    time = window.until(lambda state: "Cancel" in state["places"])["time"]
    assert window.until(lambda state: state["time"] > time)["loading"]
    assert not window.click("Cancel")["loading"]
    (trine.folder / "slow.csv").write_text("time\n0\n")
    assert window.frames(5)["openings"] == 1


def test_survives_being_made_tiny(view, ball):
    for arguments in ([], [ball]):
        window = view(*arguments)
        window.send("windowsize", window.id, 40, 20)
        assert window.frames(5)["error"] == ""
        window.quit()


def test_everything_is_twice_as_large_at_a_scale_of_two(view, ball):
    sizes = []
    for scale in (1, 2):
        window = view(ball, "--scale", scale)
        left, top, right, bottom = window.state["places"]["Open"]
        sizes.append(np.array([right - left, bottom - top]))
        window.quit()
    assert sizes[1] == pytest.approx(2 * sizes[0], rel=0.04)
