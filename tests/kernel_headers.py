"""Checks that every kernel header compiles alone, and so includes what it uses.

usage: kernel_headers.py BUILD [FOLDER...]
"""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PARAMETERISED = Path("compute/dialect/team_sums.h")  # its includer defines the number of sums first
ALONE = '#include "compute/dialect/begin.h"\n#include "{}"\n}};}}}}\n'


def kernel_commands(build):
    """The CPU build of each kernel: its compiler and flags, and its source."""
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        if any(word.startswith("-DKERNEL_NAME=") for word in words) and entry["file"].endswith(".cpp"):
            yield words[: words.index("-o")], entry["file"]


def headers_of(compiler, source):
    rule = subprocess.run([*compiler, "-MM", source], capture_output=True, text=True, check=True).stdout
    headers = [Path(word).resolve().relative_to(ROOT) for word in rule.split() if word.endswith(".h")]
    return [header for header in headers if header != PARAMETERISED and "#ifndef TRINE_" in (ROOT / header).read_text()]


def errors_of(header, compiler):
    command = [*compiler, "-w", "-fsyntax-only", "-fmax-errors=5", "-x", "c++", "-"]
    return subprocess.run(command, input=ALONE.format(header), capture_output=True, text=True).stderr


def main(build, *folders):
    compilers = {}  # each header is compiled with the flags of the first kernel that has it
    for compiler, source in kernel_commands(Path(build)):
        for header in headers_of(compiler, source):
            if str(header).startswith(folders or ""):
                compilers.setdefault(header, compiler)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        errors = dict(zip(compilers, pool.map(errors_of, compilers, compilers.values()), strict=True))
    for header, text in errors.items():
        if text:
            print(f"{header} does not compile alone:\n{text}", file=sys.stderr)
    return any(errors.values())


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
