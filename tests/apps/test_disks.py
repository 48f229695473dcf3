"""Disks that are full, or cannot be written."""

import resource
import subprocess

import pytest
from long_runs import (
    LONG,
    checkpoints,
    command,
    differing,
    open_all,
    results,
    step_of,
)


def test_a_checkpoint_that_cannot_be_written_ends_the_run_and_spoils_nothing(trine):
    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10**5, 10**5))

    arguments = ("--set", "output.particles=[]", "--checkpoint-every", 20, "--resume")
    trine(*command(trine, "wake", steps=20), *arguments)
    failure = trine(*command(trine, "wake", steps=LONG), *arguments, status=1, preexec_fn=small_files).stderr
    assert "checkpoints/step_0000000040.h5: File too large" in failure
    assert "HDF5" not in failure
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
    """A run that cannot fit is refused at once, unless it hopes to be compressed."""

    def arguments(out):
        words = list(command(trine, kind, out, steps=2000 if kind == "robots" else 100))
        words[words.index("--every") + 1] = every
        return (*words, "--checkpoint-every", 20, "--resume", "--compress")

    ended = on_a_disk_of_its_own(trine, '"$@"', *arguments("disk/run"))
    assert ended.returncode == 1
    assert "warning: the run needs about" in ended.stderr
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
