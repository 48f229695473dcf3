"""The C++ library from outside the checkout, in a program that has another MuJoCo."""

import math
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
OTHER_MUJOCO = "3.6.0"


def run(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


@pytest.fixture(scope="module")
def other_mujoco(tmp_path_factory):
    folder = tmp_path_factory.mktemp("other")
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", folder, f"mujoco=={OTHER_MUJOCO}")
    return folder / "mujoco"


def check_consumer(folder, mujoco, *options):
    source = shutil.copytree(ROOT / "tests/package/consumer", folder / "source")
    own = [f"-DOWN_MUJOCO_INCLUDE={mujoco}/include", f"-DOWN_MUJOCO_LIBRARY={mujoco}/libmujoco.so.{OTHER_MUJOCO}"]
    run("cmake", "-S", source, "-B", folder / "build", "-G", "Ninja", *own, *options)
    run("cmake", "--build", folder / "build", "--parallel", os.cpu_count(), env=os.environ | {"CCACHE_BASEDIR": folder})

    work = folder / "work"
    work.mkdir()
    (folder / "spoiled.mjb").write_bytes(bytes(100))
    result = run(folder / "build/consumer", ROOT / "assets/control/cartpole.xml", folder / "spoiled.mjb", cwd=work)
    version, angles, *rest = result.stdout.splitlines()
    theirs, from_file, from_model = map(float, angles.split())
    assert version == OTHER_MUJOCO
    assert abs(theirs) > 0.01
    assert [from_file, from_model] == pytest.approx([theirs, theirs], rel=1e-4)
    assert (rest, result.stderr, list(work.iterdir())) == (["refused", "own handler: kept"], "", [])
    assert not re.search(r"hdf5|mpi|glfw|X11|cudart|vulkan", run("ldd", folder / "build/consumer").stdout)

    middle = run(folder / "build/painter", work / "ball.ply", ROOT / "assets/strider.xml").stdout.split()
    assert list(map(float, middle)) == pytest.approx([0.4, 0.4, 0.4, 0.8, 3, 2 - 0.295], abs=1e-3)

    mode, *field, energy, refusal = run(folder / "build/ringer").stdout.splitlines()
    assert mode == "Ex_1"
    assert list(map(float, field)) == pytest.approx([0.01, 0.01 * math.cos(3)], rel=0.01)
    assert float(energy) == pytest.approx(2, rel=1e-3)
    assert "The nearest is 'order'" in refusal


def test_find_package_takes_an_install_that_has_been_moved(tmp_path, other_mujoco):
    run("cmake", "--install", ROOT / "build", "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "second")
    check_consumer(tmp_path, other_mujoco, f"-DCMAKE_PREFIX_PATH={prefix}")

    assert "Cart-pole" in run(prefix / "bin/trine", "info", prefix / "share/trine/assets/control/cartpole.toml").stdout
    for header in (prefix / "include").rglob("*.h"):
        private = (
            r"#include .(cuda|vulkan|volk|omp|fmt|muParser|foundation/|compute/|physics/|splatting/|particles/|engine/)"
        )
        assert not re.search(private, header.read_text()), header
    exported = run("nm", "-DC", "--defined-only", prefix / "lib/libtrine.so").stdout
    assert not re.search(r" T (cuda|vk|trine::physics|trine::splatting|trine::particles|trine::kernel)", exported)


def test_fetch_content_builds_the_last_commit_with_no_programs(tmp_path, other_mujoco):
    commit = run("git", "-C", ROOT, "rev-parse", "HEAD").stdout.strip()
    quick = [
        "-DTRINE_CUDA=OFF",
        "-DTRINE_VULKAN=OFF",
        "-DCMAKE_BUILD_TYPE=Debug",
        "-DCMAKE_CXX_FLAGS_DEBUG=-DONE_SIMD_WIDTH",
    ]
    source = [f"-DTRINE_URL={ROOT.as_uri()}", f"-DTRINE_TAG={commit}"]
    check_consumer(tmp_path, other_mujoco, *source, *quick, "-DCMAKE_DISABLE_FIND_PACKAGE_HDF5=ON")
