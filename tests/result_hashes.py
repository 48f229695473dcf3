"""Prints a hash of short CPU runs in each domain. A change that should keep every result must keep these lines.

The hashes depend on the compiler and on the processor's vector width, so compare two builds on one machine.

usage: result_hashes.py TRINE [PATTERN]
"""

import hashlib
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import h5py
from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
PLACES = {"assets": ROOT / "assets", "data": Path(os.environ.get("TRINE_DATA", ROOT.parent / "shared")).resolve()}

SHAKEN = "--worlds 3 --noise 0.3 --steps 200 --every 10"
NO_SENSORS = f"{SHAKEN} --record qpos,qvel"
STRIDER = "run {assets}/strider.xml --keyframe stand"
EXACT = "--set plasma.deterministic=true"
SMALL_TOKAMAK = "--set ions.rho_star=0.02 --set modes.n=5 --set markers.count=4096"
COMMANDS = {
    "leap": f"run {{data}}/physics/models/leap_hand/scene_cube.xml {NO_SENSORS}",
    "go2": f"run {{data}}/physics/models/unitree_go2/scene_pd.xml {NO_SENSORS}",
    "strider": f"{STRIDER} {NO_SENSORS}",
    "strider_sensors": f"{STRIDER} {SHAKEN} --record qpos,sensordata,poses,contacts",
    "strider_anchored": f"{STRIDER} {NO_SENSORS} --contact anchored",
    "strider_comfree": f"{STRIDER} {NO_SENSORS} --contact comfree",
    "strider_rk4": f"{STRIDER} {NO_SENSORS} --set integrator=RK4",
    "planner": "run {assets}/control/cartpole.toml --set planner.samples=16 --steps 20",
    "cameras": "run {assets}/garden.toml --worlds 2 --steps 0",
    "splats": "render {assets}/splats/bonsai.spz --size 320x240 --frames 2",
    "landau": f"run {{assets}}/plasma/landau.toml {EXACT} --set species.electrons.per_cell=64 --steps 50",
    "wakefield": f"run {{assets}}/plasma/wakefield.toml {EXACT} --steps 60",
    "thermal": f"run {{assets}}/plasma/thermal.toml {EXACT} --set constants.n=16 --steps 10",
    "cyclone": f"run {{assets}}/plasma/cyclone.toml {SMALL_TOKAMAK} --steps 30",
    "orbits": "run {assets}/plasma/orbits.toml --steps 400",
}


def hash_of_results(folder):
    """Of the arrays and the pixels. Attributes and manifests name the build, and are left out."""
    digest = hashlib.sha256()

    def add(name, item):
        if isinstance(item, h5py.Dataset) and item.dtype.kind in "fiuc":
            digest.update(name.encode() + item[()].tobytes())

    for path in sorted(folder.rglob("*.h5")):
        if path.name != "model.h5":  # a copy of the input
            with h5py.File(path) as file:
                file.visititems(add)
    for path in sorted(folder.rglob("*.png")):
        digest.update(Image.open(path).tobytes())
    return digest.hexdigest()[:16]


def main(trine, pattern=""):
    for name, command in COMMANDS.items():
        if not re.search(pattern, name):
            continue
        with tempfile.TemporaryDirectory() as folder:
            words = [word.format(**PLACES) for word in command.split()]
            result = subprocess.run(
                [trine, *words, "--backend", "cpu", "--out", folder], capture_output=True, text=True
            )
            print(
                f"{name:16}", result.stderr.strip() if result.returncode else hash_of_results(Path(folder)), flush=True
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
