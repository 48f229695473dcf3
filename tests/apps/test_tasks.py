"""Control tasks: the bundled ones do what they say, and bad ones are explained."""

import json
import subprocess

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

HOVER = """model = "slider.xml"
keyframe = "hover"
duration = 2

[planner]
samples = 32
horizon = 0.6
noise = 3

[cost.place]
quantity = "qpos"
goal = [1, 3]
final_weight = 1

[cost.calm]
quantity = "qvel"
weight = 0.05
final_weight = 0.05
"""


def write(trine, text=HOVER):
    (trine.folder / "task.toml").write_text(text)
    return "task.toml"


@pytest.fixture
def bundled(trine):
    if "sanitize" in trine.program.parts:
        pytest.skip("whole tasks take too long under the sanitizers")
    return lambda name: trine.simulate(model=trine.assets / "control" / f"{name}.toml")


def angle_between(a, b):
    return 2 * np.arccos(np.minimum(np.abs((a * b).sum(-1)) / np.linalg.norm(b, axis=-1), 1))


def test_the_pole_swings_up_and_stays(bundled):
    cart, pole = bundled("cartpole")["qpos"][-100:, 0].T
    assert np.cos(pole).max() < -0.98
    assert np.abs(cart).max() < 0.3


def test_the_quadruped_walks_upright(bundled):
    trunk = bundled("walk")["qpos"][:, 0, :7]
    assert trunk[-1, 0] > 1.2
    assert trunk[:, 2].min() > 0.15
    assert angle_between(trunk[:, 3:], np.array([1, 0, 0, 0])).max() < 0.5


def test_the_hand_turns_the_cube(bundled):
    cube = bundled("hand")["qpos"][:, 0, -7:]
    assert angle_between(cube[-100:, 3:], np.array([1, 0, 0, 1])).max() < 0.3
    assert np.abs(cube[-100:, :3] - cube[0, :3]).max() < 0.02


def test_a_retargeted_motion_tracks_better_than_playback_and_is_feasible(trine, bundled):
    motion = np.genfromtxt(trine.assets / "control/pounce.csv", delimiter=",", names=True)
    strider = trine.assets / "strider.xml"

    def miss(run):
        wanted = [np.interp(run["time"], motion["time"], motion[name]) for name in ("trunkx", "trunkz")]
        return np.sqrt(((run["qpos"][:, 0, [0, 2]].T - wanted) ** 2).sum(0).mean())

    planned = bundled("retarget")
    (trine.folder / "out.h5").rename(trine.folder / "in.h5")
    assert_array_equal(trine.simulate("--inputs", "in.h5", "--time", 2.5, model=strider)["qpos"], planned["qpos"])

    columns = ["time", *motion.dtype.names[5:]]
    np.savetxt(trine.folder / "u.csv", motion[columns], delimiter=",", header=",".join(columns), comments="")
    played = trine.simulate("--keyframe", "stand", "--controls", "u.csv", "--time", 2.5, model=strider)
    assert miss(planned) < min(0.03, miss(played) / 3)


def test_the_example_loop_plans_and_notices_that_its_sensors_fail(trine, bundled):
    """It runs against the wall clock, so how well it balances depends on the machine's load."""
    command = [trine.program.with_name("trine-control-loop"), trine.assets / "control/cartpole.xml"]
    *ticks, summary = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert ticks[0].endswith("starting")
    assert ticks[-1].endswith("no states")
    assert int(summary.split()[0]) > 0


def test_ilqg_swings_the_pole_up_with_few_plans(trine, bundled):
    cart, pole = bundled("cartpole_ilqg")["qpos"][-100:, 0].T
    assert np.cos(pole).max() < -0.999
    assert np.abs(cart).max() < 0.3


@pytest.mark.parametrize(
    ("setting", "advice"),
    [
        ("planner.temperature=1e-9", "the samples have collapsed"),
        ("planner.temperature=1e9", "the samples weigh nearly the same"),
        ('cost.far={formula="time + 1000"}', "the samples hardly change the term 'far', which is 100% of the cost"),
        ('cost.root={formula="sqrt(-1 - time)"}', "the term 'root' has no finite value"),
        ('cost.root={formula="sqrt(ctrl()[0] + 0.1)"}', "of the samples diverge, or have no finite cost"),
    ],
)
def test_the_report_says_why_a_task_fails(trine, setting, advice):
    assert advice in trine("run", write(trine), "--out", "run", "--time", 0.1, "--set", setting).stderr


def test_the_report_of_a_sound_task_ranks_its_terms_and_warns_of_nothing(trine):
    report = trine("run", write(trine), "--out", "run", "--time", 0.1).stderr
    assert "The cost at the end: place " in report
    assert "warning" not in report


@pytest.mark.parametrize("method", ["mppi", "cross_entropy", "predictive_sampling", "ilqg"])
def test_a_task_reaches_its_goal_and_records_its_costs(trine, method):
    run = trine.simulate("--set", f"planner.method={method}", "--time", 3, model=write(trine))
    assert_allclose(run["qpos"][-1, 0], [1, 3], atol=0.1)
    assert_allclose(run["cost"][:, 0, 0], run["cost"][:, 0, 1:].sum(1), rtol=1e-5)
    info = json.loads(trine("info", "run", "--json").stdout)
    assert (info["method"], info["samples"]) == (method, 32)


def test_a_seed_repeats_and_another_differs(trine):
    first, again, other = (trine.simulate("--seed", s, "--steps", 9, model=write(trine))["ctrl"] for s in (1, 1, 2))
    assert_array_equal(first, again)
    assert (first != other).any()


def test_the_first_plan_waits_for_the_delay(trine):
    ctrl = trine.simulate("--set", "planner.delay=0.02", "--steps", 3, model=write(trine))["ctrl"][:, 0]
    assert [(row == [0, 20]).all() for row in ctrl] == [True, True, False, False]


def test_goals_come_from_keyframes_and_motions(trine):
    # With no noise the mass keeps its place, so each term's cost is known.
    (trine.folder / "m.csv").write_text("time,z\n5,3\n5.1,4\n5.4,4\n")
    task = """model = "slider.xml"\nkeyframe = "hover"\nmotion = "m.csv"\n[planner]\nnoise = 0\nhorizon = 0.05\n"""
    for name, quantity, goal in [("z", "position", "motion"), ("y", "qpos", "motion"), ("x", "ctrl", "hover")]:
        task += f'[cost.{name}]\nquantity = "{quantity}"\ngoal = "{goal}"\nweight = 0\nfinal_weight = 1\n'
    run = trine.simulate("--set", "cost.z.of=body1", model=write(trine, task))
    assert run["time"][-1] == pytest.approx(0.4)
    assert_allclose(run["cost"][[0, -1], 0], [[0.5, 0.25, 0.25, 0], [2, 1, 1, 0]], atol=1e-5)


def test_a_keyframes_goal_sees_its_mocap_poses(trine):
    model = trine.folder / "slider.xml"
    xml = model.read_text().replace("</worldbody>", '<body name="mark" mocap="true"/></worldbody>')
    model.write_text(xml.replace('qpos="0 3"', 'qpos="0 3" mpos="5 5 5"'))
    term = '[cost.apart]\nquantity = "position"\nof = "body1"\nrelative_to = "mark"\ngoal = "hover"\n'
    run = trine.simulate("--steps", 0, "--set", "planner.noise=0", model=write(trine, HOVER + term))
    assert run["cost"][0, 0, -1] == pytest.approx(0, abs=1e-9)


def test_the_simulated_world_has_its_own_settings(trine):
    assert trine.simulate("--set", "timestep=0.005", "--steps", 4, model=write(trine))["time"][-1] == 0.02


def test_an_export_is_a_motion(trine):
    trine.simulate("--keyframe", "hover", "--steps", 5)
    trine("export", "run", "m.csv")
    run = trine.simulate(model=write(trine, HOVER.replace("duration = 2", 'motion = "m.csv"')))
    assert run["time"][-1] == pytest.approx(0.05)


def test_a_run_names_a_keyframe_only_if_it_replaced_the_tasks(trine):
    def settings(*arguments):
        trine.simulate("--steps", 1, *arguments, model=write(trine))
        return json.loads((trine.folder / "run/run.json").read_text())["settings"]

    assert "keyframe" not in settings()
    assert settings("--keyframe", "hover")["keyframe"] == "hover"


def test_info_lists_the_terms_in_order(trine):
    assert json.loads(trine("info", write(trine), "--json").stdout)["terms"] == ["place", "calm"]
    assert json.loads(trine("info", write(trine), "--json", "--set", "planner.samples=7").stdout)["samples"] == 7


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("samples = 32", "sample = 32", "task.toml:6: planner.sample is not a key; those are"),
        ("samples = 32", "samples = 3.5", "task.toml:6: planner.samples must be a whole number"),
        ("samples = 32", "samples = 0", "samples must be from 1"),
        ("samples = 32", "samples = ", "task.toml:6: "),
        ("samples = 32", 'method = "best"', "must be one of mppi, cross_entropy"),
        ("samples = 32", "randomise.mass = [1, 2]", "there is no parameter 'mass'"),
        ("horizon = 0.6", "horizon = 1e-42", "horizon must be from one step, 0.01 s"),
        ("cost.calm", "cost.total", "cost.total is the name of the sum"),
        ("noise = 3", "noise = nan", "planner.noise must be one or more finite numbers"),
        ("duration = 2", "duration = -2", "task.toml:3: duration must be positive"),
        ('"hover"', '"home"', "task.toml:2: keyframe is not usable: there is no keyframe 'home'"),
        ("slider.xml", "lost.xml", "task.toml:1: model is not usable: cannot open"),
        ('model = "slider.xml"', "", "model is missing"),
        ("[1, 3]", "[1, 3, 5]", "task.toml:10: cost.place is not usable: its goal must have 2 numbers"),
        ("[1, 3]", '"motion"', "is the motion, and the task names none"),
        ('quantity = "qvel"', "", "cost.calm.quantity is missing"),
        ('quantity = "qvel"', 'quantity = "spin"', "it must be of one body, site or geom"),
    ],
)
def test_a_bad_task_is_named_with_its_line(trine, old, new, message):
    assert message in trine.refuses("run", write(trine, HOVER.replace(old, new)), "--out", "run")
    assert not (trine.folder / "run").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time,y\n0,0\n1,1\n", "m.csv:1: qpos has no 'y'; it has x, z"),
        ("x\n0\n1\n", "no 'time' column"),
        ("time,x\n0,0\n0,1\n", "m.csv:3: time must increase"),
        ("time,x\n0,0\n", "at least two rows"),
    ],
)
def test_a_bad_motion_is_named_with_its_line(trine, text, message):
    (trine.folder / "m.csv").write_text(text)
    assert message in trine.refuses("run", write(trine), "--out", "run", "--set", "motion=m.csv")


def test_flags_that_a_task_cannot_take_are_refused(trine):
    assert "no --worlds" in trine.refuses("run", write(trine), "--out", "run", "--worlds", 2)
    assert "an override: samples is not a key" in trine.refuses(
        "run", "task.toml", "--out", "run", "--set", "samples=1"
    )


@pytest.mark.parametrize("setting", ["planner.iterations=2", "planner.method=ilqg", "planner.polish=1"])
def test_what_has_adapted_resumes_to_the_bit(trine, setting):
    arguments = "--set", setting, "--set", "planner.delay=0.03"  # over a period, so two plans are followed
    task = write(trine, HOVER.replace("noise = 3\n", ""))
    whole = trine.simulate(*arguments, "--steps", 40, model=task)["qpos"]
    trine("run", task, "--out", "parts", *arguments, "--steps", 21)
    trine("run", "parts", "--out", "parts", "--resume", "--steps", 40)
    trine("export", "parts", "parts.h5")
    with h5py.File(trine.folder / "parts.h5") as parts:
        assert_array_equal(parts["qpos"], whole)
