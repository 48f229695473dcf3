"""Runs that are killed, stopped, resumed and made longer."""

import json
import os
import random
import re
import shutil
import signal
import subprocess
import time

import h5py
import numpy as np
import pytest
from long_runs import (
    ENDLESS,
    KINDS,
    LONG,
    SLIDING,
    checkpoints,
    command,
    datasets,
    differing,
    open_all,
    results,
    running,
    step_of,
    wait_until,
)
from numpy.testing import assert_allclose, assert_array_equal
from test_plasma import contents, info

KILLS = int(os.environ.get("TRINE_KILLS", "2"))  # of each kind of run


def lasting(folder):
    """The files that never change or go, once they have their names."""
    patterns = ("frames_*", "data_*", "history_*", "n*_*[0-9].h5")
    return {
        path: path.read_bytes()
        for pattern in patterns
        for path in folder.rglob(pattern)
        if path.parent.name != "checkpoints"
    }


@pytest.mark.parametrize("kind", KINDS)
def test_a_run_that_is_killed_and_resumed_ends_as_an_unbroken_one(trine, kind, record_property):
    arguments = (*command(trine, kind), "--resume", "--checkpoint-every", KINDS[kind][1] // 11)
    began = time.monotonic()
    trine(*command(trine, kind, "unbroken"))
    length, unbroken = time.monotonic() - began, results(trine, "unbroken")

    run, delays, kills = trine.folder / "run", random.Random(kind), 0
    while kills < KILLS:
        shutil.rmtree(run, ignore_errors=True)
        saved, status, began = {}, None, time.monotonic()
        while status != 0:
            with running(trine, *arguments) as process:
                try:
                    process.wait(delays.uniform(0, 0.8 * length) if kills < KILLS else 600)
                except subprocess.TimeoutExpired:
                    process.kill()
                status = process.wait()
                assert status in (0, -signal.SIGKILL), process.stderr.read()
            kills += status != 0
            open_all(run)
            assert saved.items() <= lasting(run).items()
            saved = lasting(run)
        length = min(length, time.monotonic() - began)  # the first run may have waited for a driver to compile
        assert differing(results(trine), unbroken) == []
    record_property("kills", kills)


@pytest.mark.parametrize(
    ("kind", "more"),
    [(kind, ()) for kind in ("robots", "scene", "wake", "streams", "modes")]
    + [("task", ("--set", f"planner.method={method}")) for method in ("mppi", "cross_entropy")],
)
def test_a_finished_run_can_be_made_longer(trine, kind, more):
    arguments = KINDS[kind][0]
    first = int(arguments[arguments.index("--every") + 1]) if "--every" in arguments else 33
    trine(*command(trine, kind, "unbroken", 2 * first + 3), *more)
    trine(*command(trine, kind, steps=first), *more, "--checkpoint-every", 10**6)
    assert (
        f"Resuming from step {first}\n" in trine(*command(trine, kind, steps=2 * first + 3), *more, "--resume").stderr
    )
    assert differing(results(trine), results(trine, "unbroken")) == []
    assert info(trine, "run")["complete"]
    assert step_of(checkpoints(trine)[-1]) == 2 * first + 3

    before = contents(trine.folder / "run")
    assert "complete already" in trine(*command(trine, kind, steps=2 * first + 3), *more, "--resume").stderr
    assert f"cannot be cut to {first}" in trine.refuses(*command(trine, kind, steps=first), *more, "--resume")
    assert contents(trine.folder / "run") == before


def test_a_longer_run_keeps_its_interval_and_its_old_last_step(trine):
    trine(*command(trine, "streams", steps=25)[:2], "--out", "run", "--steps", 25)
    assert "Resuming from step 0" in trine("run", "streams.toml", "--out", "run", "--steps", 32, "--resume").stderr
    steps = sorted(int(file.stem[5:]) for file in (trine.folder / "run").glob("data_*"))
    assert steps == sorted([*range(0, 32, 3), 25, 32])
    assert_array_equal(trine.export()["step"], np.arange(33))


@pytest.mark.parametrize(
    ("kind", "number"),
    [("robots", signal.SIGINT), ("task", signal.SIGTERM), ("wake", signal.SIGTERM), ("modes", signal.SIGHUP)],
)
def test_a_signal_to_stop_writes_a_checkpoint(trine, kind, number):
    arguments = (*command(trine, kind, steps=LONG), "--resume")
    stops = [0]
    for _ in range(2):
        with running(trine, *arguments) as process:
            wait_until(process, (trine.folder / "run/.lock").exists)
            process.send_signal(signal.SIGUSR1)  # which it answers only once it is stepping
            while "Saved" not in (line := process.stderr.readline()):
                assert line
            process.send_signal(number)
            messages = process.stderr.read()
            assert process.wait() == -number
        stops.append(step_of(checkpoints(trine)[-1]))
        assert f"Interrupted after step {stops[-1]} of" in messages
        assert not list((trine.folder / "run").rglob(".*"))
    assert stops[0] < stops[1] < stops[2]
    assert not info(trine, "run")["complete"]


def test_sigusr1_writes_a_checkpoint_and_the_run_goes_on(trine):
    with running(trine, *SLIDING, "--steps", ENDLESS, "--every", 10**5) as process:
        wait_until(process, (trine.folder / "run/run.json").exists)
        assert "another process is writing run" in trine.refuses(*SLIDING, "--steps", ENDLESS, "--resume")
        seen = set()
        for _ in range(4):
            process.send_signal(signal.SIGUSR1)
            while "Saved" not in (line := process.stderr.readline()):
                assert line
            seen.add(line.split()[1])
        assert process.poll() is None
    assert len(seen) == 4
    assert [str(path.relative_to(trine.folder)) for path in checkpoints(trine)] == sorted(seen)[2:]


@pytest.mark.parametrize("kind", ["scene", "wake", "modes"])
def test_after_another_build_the_later_files_are_set_aside(trine, kind):
    run = trine.folder / "run"
    trine(*command(trine, kind, "unbroken", 200))
    # A checkpoint that lies in the middle of a file, as one does that was taken while steps were being repeated.
    trine(*command(trine, kind, "short", 120), "--checkpoint-every", 120)
    shutil.copytree(trine.folder / "unbroken", run)
    shutil.copytree(trine.folder / "short/checkpoints", run / "checkpoints")
    for unfinished in [*run.rglob("summary.json"), *run.glob("n2.*")]:
        unfinished.unlink()
    manifest = next(run.rglob("*.json"))
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"build": "another"}))
    before = set(lasting(run).values())

    messages = trine(*command(trine, kind, steps=200), "--resume").stderr
    assert "Resuming from step 120" in messages
    assert "run/set_aside/1" in messages
    assert before <= set(lasting(run).values())
    assert differing(results(trine), results(trine, "unbroken")) == []
    assert json.loads(manifest.read_text())["resumed_from"][0]["build"] == "another"


def test_other_threads_set_nothing_aside(trine):
    trine(*SLIDING, "--steps", 5, "--threads", 1)
    assert "note" not in trine(*SLIDING, "--steps", 9, "--threads", 3, "--resume").stderr


@pytest.mark.parametrize("checkpoint", [(), ("--checkpoint-every", 90)])
def test_a_window_that_is_made_longer_may_meet_denser_plasma(trine, checkpoint):
    ramp = ("--set", "species.electrons.density=x > 32 ? 0.1 : 1e-4", "--set", "plasma.precision=float64")
    trine(*command(trine, "wake", "unbroken", 160), *ramp)
    trine(*command(trine, "wake", steps=90), *ramp, *checkpoint)
    assert ("set_aside" in trine(*command(trine, "wake", steps=160), *ramp, "--resume").stderr) == (not checkpoint)
    resumed, unbroken = trine.export(), trine.export("unbroken")
    for name in ("field_energy", "kinetic_energy.electrons"):
        assert_allclose(resumed[name], unbroken[name], rtol=1e-9)


def test_a_scan_that_is_stopped_on_its_way_to_more_steps_keeps_its_results(trine):
    trine(*command(trine, "modes", steps=400), "--set", "modes.n=[3, 2]")
    rows = (trine.folder / "run/spectrum.csv").read_text().splitlines()
    with running(trine, *command(trine, "modes", steps=LONG), "--set", "modes.n=[3, 2]", "--resume") as process:
        while "Resuming" not in (line := process.stderr.readline()):
            assert line
        process.terminate()
        process.communicate(timeout=600)
    now = (trine.folder / "run/spectrum.csv").read_text().splitlines()
    assert int(now[1].split(",")[1]) >= 400
    assert now[2] == rows[2]


@pytest.mark.parametrize("kind", ["robots", "streams", "wake"])
def test_a_run_can_be_ended_at_the_step_that_it_has_reached(trine, kind):
    more = ("--set", "species.electrons.density=0.1") if kind == "wake" else ()  # whose peak no length changes
    with running(trine, *command(trine, kind, steps=LONG), *more, "--checkpoint-every", 10) as process:
        wait_until(process, lambda: checkpoints(trine))
        process.terminate()
        process.communicate(timeout=600)
    reached = step_of(checkpoints(trine)[-1])
    trine(*command(trine, kind, steps=reached), *more, "--resume")
    trine(*command(trine, kind, "unbroken", reached), *more)
    assert info(trine, "run")["complete"]
    assert differing(results(trine), results(trine, "unbroken")) == []


@pytest.mark.parametrize(
    ("kind", "half", "name"),
    [("wake", 10, "total_energy"), ("modes", 10, "n3/history/log_energy"), ("robots", 35, "qpos")],
)
def test_a_checkpoint_of_a_gpu_resumes_on_the_cpu(trine, kind, half, name):
    devices = trine("devices").stdout
    backend = next((word for word in ("cuda", "vulkan") if re.search(rf"{word} +0", devices)), None)
    if backend is None or (backend == "vulkan" and re.search(r"LLVM 1[0-8]\.", devices)):
        pytest.skip("there is no GPU, nor a lavapipe that is new enough")
    if kind == "robots" and backend == "vulkan" and "software" in devices:
        pytest.skip("lavapipe takes a minute to compile the step")
    trine(*command(trine, kind, "unbroken", 2 * half, "cpu"))
    trine(*command(trine, kind, "run", half, backend), "--checkpoint-every", half)
    assert f"Resuming from step {half}" in trine(*command(trine, kind, "run", 2 * half, "cpu"), "--resume").stderr
    values = []
    for run in ("run", "unbroken"):
        trine("export", run, "all.h5")
        values.append(datasets(trine.folder / "all.h5")[name])
    assert_allclose(*values, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("checkpoint", [(), ("--checkpoint-every", 40)])
def test_a_world_that_has_diverged_stays_so(trine, checkpoint):
    with h5py.File(trine.folder / "inputs.h5", "w") as inputs:
        inputs["qfrc_applied"] = [[0, 0], [0, 3e11]]
    arguments = (*SLIDING[:2], "--inputs", "inputs.h5", "--backend", "cpu")
    trine(*arguments, "--out", "unbroken", "--steps", 60)
    trine(*arguments, "--out", "run", "--steps", 40, *checkpoint)
    assert "1 world (1), from step 7" in trine(*arguments, "--out", "run", "--steps", 60, "--resume").stderr
    assert differing(results(trine), results(trine, "unbroken")) == []
