"""Runs under mpirun. tests/particles has more ways to divide a plasma."""

import os
import resource
import shutil
import signal
import subprocess
import zlib
from pathlib import Path

import h5py
import numpy as np
import pytest
from long_runs import BACKEND, LONG, checkpoints, command, differing, open_all, results, running, step_of, wait_until
from photos import photograph
from test_plasma import info

# (steps at the checkpoint, in all), where the first is a step that is recorded anyway.
LENGTHS = {"robots": (70, 150), "scene": (50, 110), "wake": (90, 130), "streams": (300, 330), "modes": (70, 80)}
MORE_MARKERS = ("--set", "markers.count=500")


class Mpirun:
    """Stands in for the `trine` fixture."""

    def __init__(self, trine, ranks):
        self.trine, self.ranks = trine, ranks

    def start(self, *arguments, **options):
        words = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", self.ranks]
        # All ranks are on this machine, so the job needs no network. Open MPI's own leaks are no concern of ours.
        words += [
            "--mca",
            "pml",
            "ob1",
            "--mca",
            "btl",
            "self,vader",
            "--mca",
            "btl_vader_single_copy_mechanism",
            "none",
        ]
        words += ["--mca", "plm", "isolated", "--mca", "oob_tcp_if_include", "lo"]
        environment = os.environ | {"ASAN_OPTIONS": "detect_leaks=0", "HWLOC_COMPONENTS": "-opencl,-gl"}
        words += [self.trine.program, *arguments]
        return subprocess.Popen(map(str, words), cwd=self.trine.folder, text=True, env=environment, **options)

    def __call__(self, *arguments, status=0):
        with running(self, *arguments) as process:
            messages = process.communicate(timeout=600)[1]
        assert process.returncode == status, messages
        return messages


@pytest.fixture
def on(trine, lacks):
    if not shutil.which("mpirun") or not (trine.program.parents[1] / "lib/trine/libtrine-mpi.so").exists():
        lacks("mpi", "there is no MPI")
    return lambda ranks: Mpirun(trine, ranks)


def ranks_of(process):
    """Their process ids, in the order of the ranks."""
    found = {}
    for child in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split():
        environment = dict(line.partition("=")[::2] for line in Path(f"/proc/{child}/environ").read_text().split("\0"))
        found[int(environment["OMPI_COMM_WORLD_RANK"])] = int(child)
    return [found[rank] for rank in sorted(found)]


@pytest.mark.parametrize("kind", LENGTHS)
def test_any_number_of_ranks_gives_the_same_bits_and_resumes_from_any_other(trine, on, kind):
    half, steps = LENGTHS[kind]
    more = ("--checkpoint-every", half // 2, *(MORE_MARKERS if kind == "modes" else ()))
    trine(*command(trine, kind, "alone", steps), *more)
    alone = results(trine, "alone")

    messages = on(4)(*command(trine, kind, steps=half), *more)
    assert messages.count("Of 4 ranks, each takes") == 1
    assert info(trine, "run")["ranks"] == 4
    shutil.copytree(trine.folder / "run", trine.folder / "copy")
    assert f"Resuming from step {half}" in trine(*command(trine, kind, steps=steps), *more, "--resume").stderr
    assert differing(results(trine), alone) == []
    assert f"Resuming from step {half}" in on(2)(*command(trine, kind, "copy", steps), *more, "--resume")
    assert differing(results(trine, "copy"), alone) == []


def test_a_checkpoint_of_many_pieces_is_the_same_from_any_ranks(trine, on):
    """Each rank's part of an array is over a piece of 8 MB, and there are more pieces than travel at once."""
    crowd = ("--set", "species.left.per_cell=34000", "--set", "output.particles=[]", "--checkpoint-every", 1)
    trine(*command(trine, "streams", "alone", 0), *crowd)
    on(2)(*command(trine, "streams", steps=0), *crowd)
    particles = []
    for run in ("alone", "run"):
        with h5py.File(checkpoints(trine, run)[0]) as file:
            left = file["plasma/species/left"]
            arrays = [left[name] for name in ("id", "cell", "fraction/x", "u/x", "u/y", "u/z", "weight")]
            assert left["u/x"].nbytes > 2 * 2**23
            assert [array.attrs["crc32"] for array in arrays] == [zlib.crc32(array[()]) for array in arrays]
            order = left["id"][()].argsort()
            particles.append([array[()][order].tobytes() for array in arrays])
    assert particles[0] == particles[1]
    assert "Resuming from step 0" in trine(*command(trine, "streams", steps=1), *crowd, "--resume").stderr


def test_each_world_gets_its_own_inputs(trine, on):
    random = np.random.default_rng(0)
    with h5py.File(trine.folder / "inputs.h5", "w") as inputs:
        inputs["qvel"] = random.normal(size=(7, 2))
        inputs["ctrl"] = random.normal(size=(20, 7, 2))
        inputs["body_mass"] = random.uniform(1, 2, (7, 2))
        inputs["qfrc_applied"] = [[0, 0]] * 6 + [[1e11, 0]]
    arguments = ("run", "slider.xml", "--inputs", "inputs.h5", "--steps", 20, "--backend", "cpu", "--out")
    trine(*arguments, "alone")
    assert "1 world (6)" in on(3)(*arguments, "run")
    assert differing(results(trine), results(trine, "alone")) == []
    assert "complete already" in on(2)(*arguments, "run", "--resume")


def test_a_signal_stops_all_ranks_at_a_checkpoint(trine, on):
    with running(on(2), *command(trine, "wake", steps=LONG)) as process:
        wait_until(process, (trine.folder / "run/data_000000.h5").exists)
        process.send_signal(signal.SIGUSR1)  # which mpirun passes on
        wait_until(process, lambda: checkpoints(trine))
        for rank in ranks_of(process):  # as a scheduler does
            os.kill(rank, signal.SIGTERM)
        messages = process.communicate(timeout=600)[1]
    assert f"Interrupted after step {step_of(checkpoints(trine)[-1])} of" in messages
    assert not list((trine.folder / "run").rglob(".*"))


@pytest.mark.parametrize(
    ("kind", "more", "cause"),
    [
        ("task", (), "4 ranks need at least as many, and it has 1"),
        ("orbits", (), "orbits are followed by one process"),
        ("modes", (), "4 ranks need more than 288 markers"),
        ("wake", ("--set", "grid.cels=3"), "cels"),
    ],
)
def test_what_ranks_cannot_do_is_refused(trine, on, kind, more, cause):
    assert cause in on(4)(*command(trine, kind), *more, status=2)
    assert not (trine.folder / "run").exists()


def test_an_error_on_one_rank_ends_the_job_with_its_message(trine, on):
    spoilt = ("--set", "species.electrons.thermal=y > 12 && x > 14 ? -1 : 0.1")
    messages = on(2)(*command(trine, "wake"), "--set", "grid.cells=[48, 33]", *spoilt, status=2)
    assert "may not be negative" in messages
    assert "trine: rank 1, on " in messages
    assert open_all(trine.folder / "run")


@pytest.mark.parametrize("victim", [0, 1])
def test_a_rank_that_dies_or_cannot_write_never_hangs_the_job(trine, on, victim):
    arguments = (*command(trine, "wake", steps=LONG), "--set", "output.particles=[]", "--checkpoint-every", 50)
    with running(on(2), *arguments) as process:
        wait_until(process, lambda: checkpoints(trine))
        if victim == 0:
            resource.prlimit(ranks_of(process)[0], resource.RLIMIT_FSIZE, (10**5, 10**5))
        else:
            os.kill(ranks_of(process)[1], signal.SIGKILL)
        messages = process.communicate(timeout=600)[1]
    assert process.returncode != 0
    assert ("File too large" if victim == 0 else "signal 9") in messages
    assert open_all(trine.folder / "run")


def test_ranks_must_be_given_the_same_run(trine, on):
    script = trine.folder / "farm"
    seeded = 'run slider.xml --worlds 2 --backend cpu --seed "$OMPI_COMM_WORLD_RANK" --out "$1"'
    script.write_text(f'#!/bin/sh\nexec "{trine.program}" {seeded}\n')
    script.chmod(0o755)
    farm = on(2)
    farm.trine = type(trine)(script, trine.folder)
    assert "this one has other inputs or settings" in farm("run", status=2)

    script.write_text(script.read_text().replace("exec", "TRINE_ALONE=1 exec").replace("$1", "$1$OMPI_COMM_WORLD_RANK"))
    farm("own")
    assert [info(trine, f"own{rank}")["seed"] for rank in (0, 1)] == [0, 1]


@pytest.mark.parametrize("variable", ["PMI_SIZE", "MPI_LOCALNRANKS", "SLURM_STEP_NUM_TASKS"])
def test_another_mpis_launcher_is_refused(trine, on, variable):
    alone = {"OMPI_MCA_ess_singleton_isolated": "1", "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self"}
    environment = (
        os.environ | alone | {variable: "2", "ASAN_OPTIONS": "detect_leaks=0", "HWLOC_COMPONENTS": "-opencl,-gl"}
    )
    words = command(trine, "robots", steps=1)
    assert (
        f"{variable} says that 2 processes were started, but MPI finds 1"
        in trine(*words, status=2, env=environment).stderr
    )
    assert not (trine.folder / "run").exists()
    trine(*words, env=environment | {"TRINE_ALONE": "1"})


@pytest.mark.skipif(os.cpu_count() < 2, reason="there is only one core")
def test_a_rank_that_is_bound_to_one_core_says_so(trine):
    bound = {"preexec_fn": lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])}
    words = (*command(trine, "robots", steps=1), "--overwrite")
    launched = os.environ | {"OMPI_COMM_WORLD_SIZE": "1"}
    assert "--bind-to none" in trine(*words, env=launched, **bound).stderr
    assert "--bind-to none" not in trine(*words, **bound).stderr


def test_training_gives_the_same_splats_on_any_ranks_and_resumes_on_others(trine):
    photograph(trine)
    options = ("--steps", 40, "--splats", 600, "--hold-out", 8, "--batch", 4, "--backend", BACKEND, "--threads", 1)
    trine("train", "photos", "--out", "alone", *options)
    Mpirun(trine, 4)("train", "photos", "--out", "run", *options, "--checkpoint-every", 25)
    wanted = (trine.folder / "alone/splats.ply").read_bytes()
    assert (trine.folder / "run/splats.ply").read_bytes() == wanted
    for file in (checkpoints(trine)[-1], "splats.ply", "trine/summary.json"):
        (trine.folder / "run" / file).unlink()
    assert "Resuming from step 25" in Mpirun(trine, 2)("train", "photos", "--out", "run", "--resume", "--threads", 1)
    assert (trine.folder / "run/splats.ply").read_bytes() == wanted
