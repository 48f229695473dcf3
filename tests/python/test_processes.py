"""Trine in a process that forks, pickles, and is interrupted."""

import multiprocessing
import os
import pickle
import subprocess
import sys
import threading
import tracemalloc

import mujoco
import numpy as np
import pytest
from equilibria import geqdsk
from numpy.testing import assert_array_equal

import trine
import trine.mujoco as mjw

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


def in_forked_child(work):
    """What the work returns, or the text of the trine.Error that it raises."""
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()

    def answer():
        try:
            theirs.send(work())
        except trine.Error as error:
            theirs.send(str(error))

    child = context.Process(target=answer, daemon=True)
    child.start()
    assert ours.poll(120), "the child hangs"
    result = ours.recv()
    child.join(120)
    assert child.exitcode == 0
    return result


def stepped(m, d):
    mjw.step(m, d)
    return d.qpos.numpy()


def test_a_forked_child_goes_on_working_on_the_cpu(arm, assets):
    m, d = mjw.put_model(arm), mjw.make_data(arm, 8, backend="cpu", threads=2)
    first = stepped(m, d)
    assert_array_equal(in_forked_child(lambda: stepped(m, mjw.make_data(arm, 8, backend="cpu", threads=2))), first)
    assert_array_equal(in_forked_child(lambda: stepped(m, d)), stepped(m, d))

    def count():
        return len(trine.load_splats(assets / "splats/bonsai.spz").means)

    assert count() == in_forked_child(count)


@pytest.mark.parametrize("gpu", ["cuda", "vulkan"])
def test_a_forked_child_with_a_gpu_open_raises_and_names_spawn(gpu, wall, required):
    try:
        renderers = [trine.Renderer(backend=gpu)]
    except trine.InputError as error:
        (pytest.fail if gpu in required else pytest.skip)(str(error))
    assert "spawn" in in_forked_child(lambda: trine.Renderer(backend=gpu))
    assert "spawn" in in_forked_child(lambda: renderers[0].add(wall))
    assert in_forked_child(lambda: renderers.clear() or trine.Renderer(backend="cpu").backend) == "cpu"
    renderers[0].add(wall)
    frame = renderers[0].render(trine.look_at([0, 0, 0], [0, 0, 1], width=4, height=4))
    assert frame.rgba.numpy()[..., 3] == pytest.approx(0.6, abs=0.01)


def copied(value):
    return pickle.loads(pickle.dumps(value))


def test_a_model_is_pickled_whole(arm, slider_file):
    for model in (trine.Model(arm), trine.Model(slider_file).with_timestep(0.02)):
        slider_file.unlink(missing_ok=True)
        copy = copied(model)
        assert (copy.name, copy.timestep, copy.labels("qpos")) == (model.name, model.timestep, model.labels("qpos"))
        start = copied(model.initial_state())
        start.ctrl[:] = 1
        ours, theirs = (trine.Rollout(one, steps=20, backend="cpu")(start, states=True) for one in (model, copy))
        assert_array_equal(ours.states, theirs.states)
    m = mjw.put_model(arm)
    assert_array_equal(
        stepped(copied(m), mjw.make_data(arm, backend="cpu")), stepped(m, mjw.make_data(arm, backend="cpu"))
    )


def test_a_pickled_task_plans_alike(assets):
    task = trine.load_task(assets / "control/cartpole.toml", {"planner.samples": 8})
    plans = [
        trine.Planner(one.model, one.cost, **{**one.planner, "backend": "cpu"}).plan(one.start)
        for one in (task, copied(task))
    ]
    assert_array_equal(plans[0].knots, plans[1].knots)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_pickled_deck_needs_neither_of_its_files(assets, tmp_path):
    (tmp_path / "g1").write_text(geqdsk())
    (tmp_path / "deck.toml").write_text(
        'equilibrium.file = "g1"\nions.kev = 1\ntime = {dt = 0.1, steps = 5}\n'
        "orbits = {r = [0.3], speed = [1], pitch = [0.9]}"
    )
    decks = [
        trine.TokamakDeck(file, {"time.steps": 20}) for file in (tmp_path / "deck.toml", assets / "plasma/orbits.toml")
    ]
    for file in tmp_path.iterdir():
        file.unlink()
    for deck in decks:
        paths = [one.follow_orbits(backend="cpu")[0].path for one in (deck, copied(copied(deck)))]
        assert_array_equal(paths[0].R, paths[1].R)


def test_ctrl_c_ends_a_rollout_which_can_then_be_used_again(assets, ctrl_c, backend):
    model = trine.Model(assets / "strider.xml")
    endless = trine.Rollout(model, batch=4, steps=10**6, sweeps=10_000, backend=backend)  # hours of work
    for _ in range(2):
        threading.Timer(0.3, ctrl_c).start()
        with pytest.raises(KeyboardInterrupt):
            endless(model.keyframe("stand"))


@pytest.mark.parametrize(
    "hours", [{"iterations": 10**8}, {"contact": "anchored", "sweeps": 10_000, "horizon": 100.0}], ids=["many", "long"]
)
def test_ctrl_c_ends_a_plan(assets, ctrl_c, hours, backend):
    task = trine.load_task(assets / "control/cartpole.toml", {"planner.samples": 8})
    planner = trine.Planner(task.model, task.cost, **{**task.planner, "backend": backend, **hours})
    for _ in range(2):
        threading.Timer(0.3, ctrl_c).start()
        with pytest.raises(KeyboardInterrupt):
            planner.plan(task.start)


def test_get_data_into_copies_one_world(slider):
    worlds = 100_000
    d, result = mjw.make_data(slider, worlds, backend="cpu"), mujoco.MjData(slider)
    d.qpos.assign(np.arange(worlds)[:, None])
    mjw.get_data_into(result, slider, d)
    tracemalloc.start()
    mjw.get_data_into(result, slider, d, 777)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.qpos[0] == 777
    assert peak < worlds  # bytes, where one field of every world has four times as many


def test_choosing_a_device_prints_nothing_and_leaves_the_environment(slider_file):
    script = (
        "import subprocess, sys, trine; trine.Rollout(trine.Model(sys.argv[1]));"
        "subprocess.run(['printenv', 'NODEVICE_SELECT'])"
    )
    environment = {name: value for name, value in os.environ.items() if name != "XDG_RUNTIME_DIR"}
    ended = subprocess.run(
        [sys.executable, "-c", script, slider_file], env=environment, capture_output=True, check=True
    )
    assert (ended.stdout, ended.stderr) == (b"", b"")
