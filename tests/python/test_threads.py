"""Long calls release the GIL, and threads may share objects."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import trine
import trine.mujoco as mjw

COST = [trine.Term(quantity="qvel")]


def lets_another_thread_run(call):
    """The switch interval is made very long, so another thread runs only if the call releases the GIL."""
    go, ran = threading.Event(), []
    other = threading.Thread(target=lambda: go.wait() and ran.append(True))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        for _ in range(1000):
            call()
            if ran:
                return True
        return False
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_the_probe_sees_a_call_that_holds_the_gil():
    assert not lets_another_thread_run(lambda: sum(range(2000)))


@pytest.mark.parametrize("name", ["load", "step", "forward", "rollout", "plan", "load splats", "render", "plasma"])
def test_long_calls_release_the_gil(arm, assets, name):
    m, d, model = mjw.put_model(arm), mjw.make_data(arm, nworld=256), trine.Model(arm)
    calls = {
        "load": partial(trine.Model, str(assets / "strider.xml")),
        "step": partial(mjw.step, m, d),
        "forward": partial(mjw.forward, m, d),
        "rollout": partial(trine.Rollout(model, batch=8, steps=50, cost=COST), trine.State()),
        "plan": partial(trine.Planner(model, COST, samples=8).plan, trine.State()),
        "load splats": partial(trine.load_splats, assets / "splats/bonsai.spz"),
        "render": partial(trine.Renderer(backend="cpu").render, trine.Camera(width=256, height=256, fx=100)),
        "plasma": trine.Plasma(assets / "plasma/weibel.toml", backend="cpu").step,
    }
    assert lets_another_thread_run(calls[name])


def test_threads_take_turns_at_one_data(arm):
    m, shared, alone = mjw.put_model(arm), mjw.make_data(arm, nworld=64), mjw.make_data(arm, nworld=64)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: mjw.step(m, shared), range(100)))
    for _ in range(100):
        mjw.step(m, alone)
    assert_array_equal(shared.qpos, alone.qpos)


def test_threads_take_turns_at_one_planner(arm):
    shared, alone = (trine.Planner(trine.Model(arm), COST, samples=8) for _ in range(2))
    with ThreadPoolExecutor(4) as pool:
        plans = list(pool.map(shared.plan, [trine.State()] * 12))
    assert {plan.knots.tobytes() for plan in plans} == {alone.plan(trine.State()).knots.tobytes() for _ in range(12)}


def test_threads_get_their_own_rollouts(slider):
    def final_speed(push):
        state, _ = trine.rollout.rollout(slider, mujoco.MjData(slider), np.zeros(3), np.full((8, 100, 1), push))
        return state[0, -1, 2]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(final_speed, range(16))) == pytest.approx(list(range(16)), rel=1e-5)
