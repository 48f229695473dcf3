"""What the wheel brings besides the calls: the command, types, libraries and licences."""

import ast
import importlib.metadata
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import trine
from trine.lib import _core

PACKAGE = Path(trine.__file__).parent
COMMAND = Path(sysconfig.get_path("scripts")) / "trine"


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, timeout=600, **options)


def test_the_command_runs_and_exports(slider_file):
    folder = slider_file.parent
    assert run(COMMAND, "--version").stdout == f"trine {trine.__version__}\n"
    run(COMMAND, "run", slider_file, "--steps=5", "--backend=cpu", "--out=run", cwd=folder, check=True)
    run(COMMAND, "export", "run", "run.h5", cwd=folder, check=True)
    assert (folder / "run.h5").read_bytes().startswith(b"\x89HDF")
    assert run(COMMAND, "info", "nowhere.xml").returncode == 2


def test_files_load_without_the_mujoco_package(slider_file):
    script = "import sys; sys.modules['mujoco'] = None; import trine.mujoco; print(trine.Model(sys.argv[1]).name)"
    assert run(sys.executable, "-c", script, slider_file, check=True).stdout == "slider\n"


def test_the_metadata():
    wheel = importlib.metadata.distribution("trine")
    files = [str(file) for file in wheel.files]
    assert wheel.version == trine.__version__
    assert not any("mujoco" in requirement for requirement in wheel.requires)
    assert sum("libmujoco" in file for file in files) == 1
    assert ("Tag: cp312-abi3-" in wheel.read_text("WHEEL")) == (".abi3." in _core.__file__)


def test_what_is_bundled_has_its_licence():
    files = importlib.metadata.distribution("trine").files
    licensed = " ".join(file.parent.name for file in files if "licenses" in file.parts)
    for name in ("assimp", "eigen", "gomp", "hdf5", "mujoco", "muparser", "nanobind", "roboto", "zstd"):
        assert name in licensed


@pytest.mark.skipif(not shutil.which("mpirun"), reason="needs MPI")
def test_the_command_runs_on_several_ranks(slider_file):
    folder = slider_file.parent
    words = [COMMAND, "run", slider_file, "--steps=5", "--worlds=4", "--backend=cpu", "--out=run"]
    launched = run("mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "2", *words, cwd=folder, check=True)
    assert "Of 2 ranks" in launched.stderr


@pytest.mark.parametrize("binary", [PACKAGE / "bin/trine", _core.__file__], ids=["program", "module"])
def test_only_the_c_and_cpp_runtimes_come_from_the_system(binary):
    lines = [
        line.split()
        for line in run("env", "-u", "LD_LIBRARY_PATH", "ldd", binary, check=True).stdout.splitlines()
        if "=>" in line
    ]
    outside = {name.split(".")[0] for name, _, path, *_ in lines if not path.startswith(str(PACKAGE.resolve()))}
    assert "libc" in outside
    assert outside <= {"libc", "libm", "libdl", "librt", "libpthread", "libgcc_s", "libstdc++"}


def test_the_generated_stub_is_shipped():
    stub = ast.parse((PACKAGE / "lib/_core.pyi").read_text())
    declared = {node.name for node in stub.body if isinstance(node, ast.ClassDef | ast.FunctionDef)}
    assert declared == {name for name, value in vars(_core).items() if name[0] != "_" and callable(value)}
    assert (PACKAGE / "py.typed").exists()
