"""The manual's C++ examples compile against the public headers alone."""

import re
import subprocess
from pathlib import Path

import mujoco
import pytest

ROOT = Path(__file__).parents[2]


def program_of(page):
    """A page's examples continue one another, as the body of one function."""
    lines = "".join(re.findall(r"```cpp\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)).splitlines()
    includes = [line for line in lines if line.startswith("#include")]
    assert includes
    return "\n".join(["#include <cstdio>", *includes, "int main() {", *(x for x in lines if x not in includes), "}"])


@pytest.mark.parametrize("page", ["library.md", "moving-splats.md", "splat-files.md", "training-splats.md"])
def test_the_examples_compile(page):
    folders = [*ROOT.glob("*/include/trine/.."), Path(mujoco.__file__).with_name("include")]
    eigen = subprocess.check_output(["pkg-config", "--cflags", "eigen3"], text=True).split()
    command = ["c++", "-std=c++20", "-fsyntax-only", *eigen, *(f"-I{folder}" for folder in folders), "-x", "c++", "-"]
    result = subprocess.run(command, input=program_of(page), capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
