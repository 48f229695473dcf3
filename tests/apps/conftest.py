import os
import subprocess
from pathlib import Path

import h5py
import pytest
from long_runs import BACKEND

ROOT = Path(__file__).parents[2]

SLIDER = """<mujoco model="slider">
  <option timestep="0.01" gravity="0 0 -10"/>
  <worldbody>
    <body><joint name="x" type="slide" axis="1 0 0"/><joint name="z" type="slide"/><geom size="1" mass="2"/></body>
  </worldbody>
  <actuator><motor name="push" joint="x"/><motor name="lift, gently" joint="z"/></actuator>
  <sensor><jointpos name="height" joint="z"/></sensor>
  <keyframe><key name="hover" qpos="0 3" ctrl="0 20"/></keyframe>
</mujoco>"""


class Trine:
    """Runs the program in a folder of its own, which holds slider.xml."""

    def __init__(self, program, folder):
        self.program, self.folder = program, folder
        self.assets = ROOT / "assets"
        (folder / "slider.xml").write_text(SLIDER)

    def start(self, *arguments, **options):
        return subprocess.Popen([self.program, *map(str, arguments)], cwd=self.folder, text=True, **options)

    def __call__(self, *arguments, status=0, **options):
        command = [self.program, *map(str, arguments)]
        result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=600, **options)
        assert result.returncode == status, result.stderr
        return result

    def refuses(self, *arguments):
        return self(*arguments, status=2).stderr

    def export(self, run="run"):
        self("export", run, "out.h5")
        with h5py.File(self.folder / "out.h5") as file:
            return {name: file[name][()] for name in file}

    def simulate(self, *arguments, model="slider.xml"):
        self("run", model, "--out", "run", "--overwrite", "--backend", BACKEND, *arguments)
        return self.export()

    def run_deck(self, text, *arguments):
        (self.folder / "deck.toml").write_text(text)
        return self("run", "deck.toml", "--out", "run", "--overwrite", "--backend", "cpu", *arguments)


def pytest_addoption(parser):
    parser.addoption("--trine", action="append", help="a trine program to test; may be repeated")


def pytest_generate_tests(metafunc):
    if "program" in metafunc.fixturenames:
        metafunc.parametrize("program", metafunc.config.getoption("trine") or [str(ROOT / "build/bin/trine")])


@pytest.fixture
def lacks():
    """Ends a test that needs what this machine lacks: as a failure if TRINE_REQUIRE names it, and else as skipped."""

    def end(what, reason):
        (pytest.fail if what in os.environ.get("TRINE_REQUIRE", "").split(",") else pytest.skip)(reason)

    return end


@pytest.fixture
def trine(program, tmp_path):
    return Trine(Path(program).resolve(), tmp_path)
