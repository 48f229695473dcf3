"""A small run of each kind, and ways to stop and compare them."""

import json
import os
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

import h5py
from test_tokamak import MODES, ORBITS

ASSETS = Path(__file__).parents[2] / "assets"
BACKEND = os.environ.get("TRINE_BACKEND", "cpu")
ENDLESS = 10**9
LONG = 200_000  # steps that take each of KINDS many seconds, and whose output would fit in a few GB
SLIDING = ("run", "slider.xml", "--out", "run", "--backend", "cpu", "--noise", 1)

# It has all that a plasma can remember: absorbing layers, a window that brings new particles, and applied fields.
WAKE = """
plasma = {order = 2, smoothing = 1, deterministic = true}
grid = {cells = [48, 32], upper = [12, 16], fields = "absorbing"}
time = {cfl = 0.9, steps = 100}
window = {start = 1}
external = {B = [0, 0, "0.02*sin(x)"]}
laser.drive = {a0 = 1, wavelength = 3, duration = 2, waist = 3, centre = 6}
species.electrons = {density = "0.1*(1 + 0.3*sin(x))", thermal = 0.2, per_cell = 2}
output = {fields = ["E", "B", "j", "rho"]}
"""

STREAMS = """
plasma = {solver = "electrostatic", precision = "float64", deterministic = true}
grid = {cells = [64], upper = [10]}
time = {dt = 0.1, steps = 100}
species.left = {density = 0.5, drift = [-0.5, 0, 0], thermal = 0.1, per_cell = 20}
species.right = {density = 0.5, drift = [0.5, 0, 0], thermal = 0.1, per_cell = 20}
"""

FILMED = f"""model = "{ASSETS / "strider.xml"}"
keyframe = "stand"
camera.side = {{position = [0, -1.5, 0.5], target = [0, 0, 0.2], size = [16, 12]}}
"""

TEXTS = {"wake": WAKE, "streams": STREAMS, "modes": MODES, "orbits": ORBITS, "scene": FILMED}
ROBOTS = (ASSETS / "strider.xml", "--keyframe", "stand", "--controls", ASSETS / "strider_trot.csv")

# Each takes a few tenths of a second: (arguments, steps).
KINDS = {
    "robots": ((*ROBOTS, "--worlds", 5, "--noise", 0.2, "--every", 7, "--record", "qpos,qvel,ctrl,contacts"), 1500),
    "scene": (("scene.toml", "--worlds", 4, "--noise", 0.2, "--every", 50), 1000),
    "task": (
        (ASSETS / "control/cartpole.toml", "--set", "planner.samples=16", "--set", "planner.delay=0.05"),
        400,
    ),
    "wake": (("wake.toml", "--every", 90), 600),
    "streams": (("streams.toml", "--every", 300), 2000),
    "modes": (("modes.toml", "--every", 70), 300),
    "orbits": (("orbits.toml", "--every", 1000), 100000),
}


def command(trine, kind, out="run", steps=None, backend=BACKEND):
    for name, text in TEXTS.items():
        if not (trine.folder / f"{name}.toml").exists():
            (trine.folder / f"{name}.toml").write_text(text)
    arguments, usual = KINDS[kind]
    return ("run", *arguments, "--steps", usual if steps is None else steps, "--out", out, "--backend", backend)


def datasets(path):
    found = {}

    def keep(name, item):
        if isinstance(item, h5py.Dataset):
            found[name] = item[()]

    with h5py.File(path) as file:
        file.visititems(keep)
    return found


def results(trine, run="run"):
    """The bytes of every dataset, however the files happen to divide them."""
    trine("export", run, "all.h5")
    found = datasets(trine.folder / "all.h5")
    for file in (trine.folder / run).glob("[dn]*_*.h5"):
        found |= {f"{file.name}/{name}": values for name, values in datasets(file).items()}
    found = {name: (values.shape, values.tobytes()) for name, values in found.items()}
    for file in (*(trine.folder / run).glob("*.csv"), *(trine.folder / run).glob("*.xdmf")):
        found[file.name] = [line for line in file.read_text().splitlines() if "<Information" not in line]
    return found


def differing(one, other):
    return sorted(name for name in one.keys() | other.keys() if one.get(name) != other.get(name))


def read_json(path):
    return json.loads(path.read_text())


def open_all(folder):
    """Reads each visible file to its end, and returns their paths."""
    readers = {".h5": datasets, ".json": read_json, ".meta": read_json, ".xdmf": ElementTree.parse}
    visible = [path for path in folder.rglob("[!.]*") if path.is_file()]
    for path in visible:
        assert readers.get(path.suffix, Path.read_text)(path) is not None
    return visible


def checkpoints(trine, run="run"):
    return sorted((trine.folder / run / "checkpoints").glob("[!.]*"))


def step_of(checkpoint):
    return int(checkpoint.stem.split("_")[1])


def hear_signals():
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


@contextmanager
def running(trine, *arguments):
    options = {"stderr": subprocess.PIPE, "stdout": subprocess.DEVNULL, "preexec_fn": hear_signals}
    with trine.start(*arguments, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(process, condition):
    deadline = time.monotonic() + 600
    while not condition():
        assert process.poll() is None, process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.002)
