"""Runs that are killed, stopped, resumed and made longer."""

import json
import os
import random
import re
import resource
import shutil
import signal
import subprocess
import time

import h5py
import numpy as np
import pytest
from long_runs import (
    KINDS,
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
ENDLESS = 10**9
SLIDING = ("run", "slider.xml", "--out", "run", "--backend", "cpu", "--noise", 1)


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

    run, moments, kills = trine.folder / "run", random.Random(kind), 0
    while kills < KILLS:
        shutil.rmtree(run, ignore_errors=True)
        saved, status = {}, None
        while status != 0:
            with running(trine, *arguments) as process:
                try:
                    process.wait(moments.uniform(0, 0.8 * length) if kills < KILLS else 600)
                except subprocess.TimeoutExpired:
                    process.kill()
                status = process.wait()
                assert status in (0, -signal.SIGKILL), process.stderr.read()
            kills += status != 0
            open_all(run)
            assert saved.items() <= lasting(run).items()
            saved = lasting(run)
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
    arguments = (*command(trine, kind, steps=10**6), "--resume")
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
    with running(trine, *command(trine, "modes", steps=10**6), "--set", "modes.n=[3, 2]", "--resume") as process:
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
    with running(trine, *command(trine, kind, steps=ENDLESS), *more, "--checkpoint-every", 10) as process:
        wait_until(process, lambda: checkpoints(trine))
        process.terminate()
        process.communicate(timeout=600)
    reached = step_of(checkpoints(trine)[-1])
    trine(*command(trine, kind, steps=reached), *more, "--resume")
    trine(*command(trine, kind, "unbroken", reached), *more)
    assert info(trine, "run")["complete"]
    assert differing(results(trine), results(trine, "unbroken")) == []


def test_a_tasks_terms_must_keep_their_order(trine):
    head, *terms = (trine.assets / "control/cartpole.toml").read_text().split("[cost.")
    shutil.copy(trine.assets / "control/cartpole.xml", trine.folder)
    arguments = ("run", "task.toml", "--out", "run", "--backend", "cpu", "--resume", "--steps")
    (trine.folder / "task.toml").write_text("[cost.".join([head, *terms]))
    trine(*arguments, 1)
    (trine.folder / "task.toml").write_text("[cost.".join([head, *reversed(terms)]))
    assert "the order of the cost's terms" in trine.refuses(*arguments, 2)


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


@pytest.mark.parametrize(
    ("kind", "change", "named"),
    [
        ("robots", ("--seed", 4), "seed was 0 and is now 4"),
        ("robots", ("--set", "timestep=0.001"), "timestep was 0.002 and is now 0.001"),
        ("robots", ("--record", "poses"), "record"),
        ("robots", ("--compress",), "compression"),
        ("task", ("--set", "cost.calm.weight=0.5"), "task.cost.calm.weight was 0.01 and is now 0.5"),
        ("wake", ("--set", "species.electrons.thermal=0.1"), "species.electrons.thermal was 0.2 and is now 0.1"),
        ("wake", ("--set", "plasma.pusher=vay"), 'plasma.pusher was not given and is now "vay"'),
        ("modes", ("--set", "markers.count=300"), "markers.count was 256 and is now 300"),
    ],
)
def test_other_settings_are_refused_by_name(trine, kind, change, named):
    trine(*command(trine, kind, steps=2), "--checkpoint-every", 1)
    before = contents(trine.folder / "run")
    assert named in trine.refuses(*command(trine, kind, steps=4), "--resume", *change)
    assert contents(trine.folder / "run") == before


def test_it_is_what_the_files_mean_that_counts(trine):
    model, controls = trine.folder / "slider.xml", trine.folder / "controls.csv"
    controls.write_text("time,push\n0,1\n")
    trine(*SLIDING, "--controls", controls, "--steps", 2, "--checkpoint-every", 2)
    longer = ("--out", "run", "--noise", 1, "--backend", "cpu", "--controls", controls, "--steps", 4, "--resume")

    (trine.folder / "heavy.xml").write_text(model.read_text().replace('mass="2"', 'mass="3"'))
    assert "model.body_mass was [0,2] and is now [0,3]" in trine.refuses("run", "heavy.xml", *longer)
    controls.write_text("time,push\n0,2\n")
    assert "controls has changed" in trine.refuses("run", model, *longer)
    assert "not a trine-plasma-run" in trine.refuses(*command(trine, "streams"), "--resume")

    controls.write_text("time;push\r\n0.0;1.0\r\n")
    (trine.folder / "moved.xml").write_text("<!-- The same. -->" + model.read_text())
    assert "Resuming from step 2" in trine("run", "moved.xml", *longer).stderr


@pytest.mark.parametrize("checkpoint", [(), ("--checkpoint-every", 40)])
def test_a_world_that_has_diverged_stays_so(trine, checkpoint):
    with h5py.File(trine.folder / "inputs.h5", "w") as inputs:
        inputs["qfrc_applied"] = [[0, 0], [0, 3e11]]
    arguments = (*SLIDING[:2], "--inputs", "inputs.h5", "--backend", "cpu")
    trine(*arguments, "--out", "unbroken", "--steps", 60)
    trine(*arguments, "--out", "run", "--steps", 40, *checkpoint)
    assert "1 world (1), from step 7" in trine(*arguments, "--out", "run", "--steps", 60, "--resume").stderr
    assert differing(results(trine), results(trine, "unbroken")) == []


def damage_a_value(path):
    with h5py.File(path) as file:
        offset = file["worlds/qvel"].id.get_offset()
    data = bytearray(path.read_bytes())
    data[offset] ^= 1
    path.write_bytes(data)


def make_newer(path):
    with h5py.File(path, "r+") as file:
        file.attrs["format_version"] = 7


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (damage_a_value, "/worlds/qvel is damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:-100]), "truncated"),
        (make_newer, "format version 7, and this Trine reads up to 1"),
    ],
)
def test_a_spoilt_checkpoint_is_named_and_the_one_before_it_serves(trine, spoil, cause):
    trine(*SLIDING, "--steps", 5, "--checkpoint-every", 5)
    trine(*SLIDING, "--steps", 10, "--resume")
    latest = checkpoints(trine)[-1]
    spoil(latest)
    before = contents(trine.folder / "run")
    message = trine.refuses(*SLIDING, "--steps", 15, "--resume")
    assert latest.name in message
    assert cause in message
    assert "from step 5" in message
    assert contents(trine.folder / "run") == before

    latest.unlink()
    trine(*SLIDING, "--steps", 15, "--resume")
    resumed = trine.export()
    assert_array_equal(resumed["qpos"], trine.simulate("--noise", 1, "--steps", 15)["qpos"])
    assert checkpoints(trine) == []


def test_a_checkpoint_needs_its_own_run_and_the_output_before_it(trine):
    trine(*SLIDING, "--steps", 5, "--checkpoint-every", 5)
    trine("run", "slider.xml", "--out", "other", "--steps", 6, "--checkpoint-every", 6)
    stranger = shutil.copy(checkpoints(trine, "other")[0], trine.folder / "run/checkpoints")
    assert "noise was 0.0 and is now 1.0" in trine.refuses(*SLIDING, "--steps", 9, "--resume")
    os.remove(stranger)
    for name in ("summary.json", "frames_0000000001.h5"):
        (trine.folder / "run" / name).unlink()
    assert "frames_0000000001.h5 is missing" in trine.refuses(*SLIDING, "--steps", 9, "--resume")


@pytest.mark.parametrize("kind", KINDS)
def test_every_file_says_what_made_it(trine, kind):
    trine(*command(trine, kind, steps=3), "--checkpoint-every", 3)
    trine("export", "run", "all.h5")
    files = [trine.folder / "all.h5", *(trine.folder / "run").rglob("*.h5")]
    assert len(files) >= 3
    for path in files:
        with h5py.File(path) as file:
            prefix = "trine_" if "openPMD" in file.attrs else ""
            assert file.attrs[prefix + "format_version"] == 1
            assert np.asarray(file.attrs[prefix + "build"], str).item().startswith("Trine 0.")
            assert json.loads(file.attrs[prefix + "settings"])["steps"] == 3
            assert json.loads(file.attrs[prefix + "inputs"])


@pytest.mark.parametrize("kind", ["robots", "streams", "orbits"])
def test_a_file_of_a_newer_format_is_refused_by_name(trine, kind):
    trine(*command(trine, kind, steps=3))
    newer = next(path for path in (trine.folder / "run").rglob("*.h5") if not path.name.startswith("data"))
    make_newer(newer)
    assert f"{newer.name}: it has format version 7" in trine.refuses("export", "run", "all.h5")


def test_a_checkpoint_that_cannot_be_written_ends_the_run_and_spoils_nothing(trine):
    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10**5, 10**5))

    arguments = ("--set", "output.particles=[]", "--checkpoint-every", 20, "--resume")
    trine(*command(trine, "wake", steps=20), *arguments)
    failure = trine(*command(trine, "wake", steps=ENDLESS), *arguments, status=1, preexec_fn=small_files).stderr
    assert "checkpoints/step_0000000040.h5: File too large" in failure
    assert [step_of(path) for path in checkpoints(trine)] == [20]
    assert len(open_all(trine.folder / "run")) == len(list((trine.folder / "run").rglob("*.*")))


def on_a_disk_of_its_own(trine, script, *arguments):
    """The script has a disk of 2 MB at disk/, and runs trine as "$@". The run there is then copied to run/."""
    (trine.folder / "disk").mkdir()
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = "mount -t tmpfs -o size=2m tmpfs disk"
    if subprocess.run([*private, mount], cwd=trine.folder, capture_output=True).returncode != 0:
        pytest.skip("this user cannot mount a disk")
    whole = f"{mount} && {script}; status=$?; cp -r disk/run run; exit $status"
    words = map(str, [*private, whole, "sh", trine.program, *arguments])
    return subprocess.run(list(words), cwd=trine.folder, capture_output=True, text=True, timeout=600)


@pytest.mark.parametrize(("kind", "every"), [("robots", 1), ("wake", 10), ("modes", 1)])
def test_a_full_disk_ends_the_run_and_it_resumes_where_there_is_room(trine, kind, every):
    def arguments(out):
        words = list(command(trine, kind, out, steps=400 if kind == "robots" else 100))
        words[words.index("--every") + 1] = every
        return (*words, "--checkpoint-every", 20, "--resume")

    ended = on_a_disk_of_its_own(trine, '"$@"', *arguments("disk/run"))
    assert ended.returncode == 1
    assert "No space left on device" in ended.stderr
    assert len(open_all(trine.folder / "run")) > 3
    assert not list((trine.folder / "run").rglob(".*"))
    trine(*arguments("run"))
    trine(*arguments("unbroken"))
    assert differing(results(trine), results(trine, "unbroken")) == []


def test_a_folder_that_cannot_be_written_is_named(trine):
    script = '"$@" --steps 5 && mount -o remount,ro,bind disk && "$@" --steps 9 --resume'
    ended = on_a_disk_of_its_own(trine, script, "run", "slider.xml", "--out", "disk/run", "--backend", "cpu")
    assert ended.returncode == 2
    assert "cannot write in disk/run: Read-only file system" in ended.stderr
    assert len(trine.export()["step"]) == 6
