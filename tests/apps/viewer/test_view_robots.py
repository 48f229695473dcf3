"""Models, scenes, tasks and their runs."""

import json
import signal

import numpy as np
import pytest

CRATE = """<mujoco><asset><material name="red" rgba="1 0 0 1" specular="0"/></asset><worldbody>
  <light pos="0 0 3"/><geom type="plane" size="0 0 1"/>
  <camera name="above" pos="0 0 3"/>
  <body name="crate" pos="0 0 0.1"><freejoint/><geom type="box" size="0.1 0.1 0.1" material="red"/></body>
  <body name="arm" pos="0 0.5 0.5" gravcomp="1">
    <joint name="elbow" axis="0 1 0" range="-90 90" damping="2"/>
    <geom type="capsule" size="0.03" fromto="0 0 0 0.2 0 0"/>
  </body>
</worldbody>
<actuator><position name="bend" joint="elbow" kp="50" ctrlrange="-1 1"/></actuator>
<sensor><jointpos name="angle" joint="elbow"/></sensor>
<keyframe><key name="raised" qpos="0 0 0.6 1 0 0 0 -1" ctrl="-1"/></keyframe>
</mujoco>"""


@pytest.fixture
def crate(trine):
    (trine.folder / "crate.xml").write_text(CRATE)
    return trine.folder / "crate.xml"


def count_blobs(mask):
    left, count = set(zip(*np.nonzero(mask[::3, ::3]), strict=True)), 0
    while left:
        count, front = count + 1, {left.pop()}
        while front:
            front = {(y + dy, x + dx) for y, x in front for dy in (-1, 0, 1) for dx in (-1, 0, 1)} & left
            left -= front
    return count


def test_pause_stops_time_and_step_and_reset_move_it(view, crate):
    window = view(crate)
    window.until(lambda state: state["time"] > 0.1)
    window.key("space")
    step = window.settled()["step"]
    assert window.frames(10)["step"] == step
    window.key("Right", "Right")
    window.click("step")
    assert window.settled()["step"] == step + 3
    window.key("BackSpace")
    assert window.settled()["time"] == 0
    window.click("play")
    window.until(lambda state: state["playing"] and state["time"] > 0)


def test_a_drag_pulls_the_body_and_it_falls_when_let_go(view, crate):
    window = view(crate)
    start, camera = window.place("body crate"), window.state["position"]
    window.click("body crate")
    window.until(lambda state: state["selected"] == "crate")
    window.hold("grip", (90, -200))  # so far that the crate still hangs above 0.2 m once it has stopped swinging
    state = window.until(lambda state: state["qpos"][2] > 0.2)
    assert (window.place("body crate") - start) @ [1, -1] > 60
    assert state["position"] == camera
    window.act("mouseup", 1)
    window.until(lambda state: state["qpos"][2] < 0.11)


def test_a_paused_body_goes_where_it_is_dragged_and_the_camera_can_track_it(view, crate):
    window = view(crate, "--paused")
    start = window.place("body crate")
    window.move(start)
    window.act("keydown", "ctrl", "mousedown", 1)
    window.until(lambda state: state["selected"] == "crate")
    window.move(start + [70, -110])
    window.act("mouseup", 1, "keyup", "ctrl")
    assert window.settled()["step"] == 0
    x, y = lifted = window.place("body crate")
    assert lifted - start == pytest.approx([70, -110], abs=20)
    assert window.picture()[int(y) + 15, int(x)].argmax() == 0

    window.key("t", "space")
    window.until(lambda state: state["qpos"][2] < 0.11)
    assert window.place("body crate") == pytest.approx(lifted, abs=1)


def test_sliders_and_keyframes_set_controls_and_joints(view, crate):
    window = view(crate)
    window.click("bend", across=0.75)
    state = window.until(lambda state: state["qpos"][7] > 0.45)
    assert state["ctrl"] == pytest.approx([0.5], abs=0.03)
    window.key("space")
    window.click("Joints")
    window.type_into("elbow", "-0.25")
    assert window.settled()["qpos"][7] == -0.25
    window.choose("Keyframe", "raised")
    state = window.settled()
    assert (state["time"], state["qpos"][2], state["ctrl"]) == (0, pytest.approx(0.6), [-1])


def test_contacts_are_drawn_and_their_settings_change_live(view, crate):
    window = view(crate)
    window.until(lambda state: state["time"] > 0.3)
    window.key("space", "c")
    assert window.settled()["contacts"] == 4
    assert (window.picture("scene") == [255, 190, 70]).all(axis=2).sum() > 100  # the arrows
    window.click("Contact")
    window.click("comfree")
    window.type_into("Gravity", "0")
    window.choose("Keyframe", "raised")
    window.key("space")
    assert window.until(lambda state: state["time"] > 0.5)["qpos"][2] == pytest.approx(0.6)


def test_plots_cameras_and_a_grid_of_worlds(view, crate):
    window = view(crate, "--paused")
    state = window.settled()
    assert state["settings"]["plotted"] == ["sensor/angle"]
    assert window.picture("plots").std() > 10
    window.key("bracketright")
    window.settled()
    assert window.place("body crate") == pytest.approx(window.place("scene"), abs=1)  # from straight above
    window.click("Plots")
    window.click("angle")
    _, top, _, bottom = window.settled()["places"]["plots"]
    assert top == bottom

    window.type_into("Worlds", "9")
    window.until(lambda state: state["worlds"] == 9)
    window.drag("scene", (0, 200))  # from above, where none hides another
    window.settled()
    picture = window.picture("scene")
    assert count_blobs((picture[..., 0] > 20) & (picture[..., 1] < 10)) == 9


def test_a_recording_is_what_the_command_would_have_run(view, trine):
    window = view("slider.xml", "--paused")
    window.key("r")
    window.until(lambda state: state["recording"])
    window.key("space")
    window.until(lambda state: state["step"] > 20)
    window.quit()  # which ends it
    recorded = trine.export("slider-001-run")
    ran = trine.simulate("--steps", len(recorded["time"]) - 1)
    for name in ("time", "qpos", "qvel", "sensordata"):
        assert (recorded[name] == ran[name]).all()
    trine("render", "slider-001-run", "--video", "out.mp4", "--size", "32x32", "--backend", "cpu")


def test_a_recording_says_how_it_began_and_when_it_ends(view, trine, crate):
    window = view(crate, "--paused")
    window.choose("Keyframe", "raised")
    window.key("c")
    window.act("keydown", "r", "sleep", 1.2, "keyup", "r")  # long enough to repeat
    window.until(lambda state: state["recording"])
    window.key("space")
    window.until(lambda state: state["contacts"] > 0)
    window.key("BackSpace")
    window.until(lambda state: "has ended" in state["news"])
    (run,) = trine.folder.glob("*-run")
    assert json.loads((run / "run.json").read_text())["settings"]["keyframe"] == "raised"

    crate.unlink()
    window.drop(run)
    window.until(lambda state: state["kind"] == "robot run" and state.get("contacts", 0) > 0)
    window.quit()

    crate.write_text(
        CRATE.replace('<geom type="plane" size="0 0 1"/>', "").replace(
            '<geom type="capsule"', "<inertial pos='0 0 0' mass='1' diaginertia='1 1 1'/><site type='capsule'"
        )
    )
    window = view(run, crate, "--paused")
    assert window.click("timeline", across=0.99)["contacts"] == 0  # of geoms that the model no longer has


def test_sliders_serve_joints_and_actuators_without_limits(view, crate):
    crate.write_text(CRATE.replace('range="-90 90"', 'range="-1.7e308 1.7e308"').replace(' ctrlrange="-1 1"', ""))
    window = view(crate, "--paused")
    window.click("Joints")
    window.click("elbow", across=0.75)
    window.type_into("bend", "7.5")
    state = window.settled()
    assert (state["qpos"][7], state["ctrl"]) == (pytest.approx(np.pi / 2, abs=0.1), [7.5])


def test_the_camera_stays_with_a_walking_robot_through_a_reload(view, trine):
    window = view(trine.assets / "strider.xml", "--keyframe", "stand", "--controls", trine.assets / "strider_trot.csv")
    window.until(lambda state: state["qpos"][0] > 0.3)
    window.key("space")
    before = window.settled()
    window.key("ctrl+r")
    window.until(lambda state: state["openings"] == 2)
    after = window.settled()
    assert after["time"] == 0
    assert after["target"][0] - after["qpos"][0] == pytest.approx(before["target"][0] - before["qpos"][0], abs=1e-4)


def test_a_robot_is_seen_among_splats(view, trine):
    window = view(trine.assets / "garden.toml", "--paused")
    window.settled()
    garden = window.picture("scene")
    for section in ("Actuators", "View", "Splats"):
        window.click(section)
    window.settled()
    changed = np.abs(window.picture("scene") - garden).max(axis=2) > 30
    assert 0.01 < changed.mean() < 0.5


def test_a_task_follows_its_dragged_goal_and_its_weights(view, trine):
    window = view(trine.assets / "control/cartpole.toml", "--set", "cost.upright.weight=0", "--set",
                  "cost.upright.final_weight=0")  # fmt: skip
    assert window.state["sampled_paths"] == 16
    window.drag("goal centred", (110, 0))
    goal = window.state["settings"]["cost.centred.goal"][0]
    assert 0.4 < goal < 1.4
    window.until(lambda state: abs(state["qpos"][0] - goal) < 0.15)
    window.click("Goals")
    settings = window.type_into("upright", "5")["settings"]
    assert settings["cost.upright.weight"] == 5
    window.until(lambda state: np.cos(state["qpos"][1]) < -0.9)


def test_scrubbing_changes_the_frame(view, trine, crate):
    ran = trine.simulate("--keyframe", "raised", "--steps", 200, "--worlds", 3, "--noise", 0.5, model=crate)
    window = view("run", "--paused")
    assert (window.settled()["step"], window.state["last_step"]) == (0, 200)
    first = window.picture("scene")
    window.drag(window.place("timeline", across=0.1), window.place("timeline") - window.place("timeline", across=0.1))
    state = window.settled()
    assert state["step"] == pytest.approx(100, abs=2)
    assert state["qpos"] == pytest.approx(ran["qpos"][state["step"], 0])
    assert np.abs(window.picture("scene") - first).mean() > 1
    window.key("Left")
    window.type_into("First world", "2")
    assert window.settled()["qpos"] == pytest.approx(ran["qpos"][state["step"] - 1, 2])


def test_a_run_is_scrubbed_while_another_process_writes_it(view, trine):
    options = ["--steps", 2_000_000_000, "--every", 20_000, "--keyframe", "hover", "--backend", "cpu", "--threads", 1]
    writer = trine.start("run", "slider.xml", "--out", "run", *options)
    try:
        window = view("run", "--paused")  # perhaps before there is any
        known = window.until(lambda state: state.get("last_step", 0) > 0)["last_step"]
        window.until(lambda state: state["last_step"] > known)
        window.click("timeline", across=0.99)
        state = window.until(lambda state: state["step"] > known)
        assert (state["time"], state["error"], writer.poll()) == (200 * state["step"], "", None)
    finally:
        writer.send_signal(signal.SIGKILL)
        writer.wait()
