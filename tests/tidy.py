"""Runs clang-tidy over every translation unit of a build.

usage: tidy.py CLANG_TIDY BUILD [PATTERN]
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
NOT_OURS = r"_image\.cpp$|\.cu$|nanobind"
REDUNDANT = r"advance(32_[13]d|64_2d|.*order[13])"  # three of this kernel's 18 variants cover all its lines


def concatenate(unit):
    """Some checks see only the main file, so a unit's sources are joined. Returns the copy, and each line's origin."""
    lines, origins = [], []
    for source in re.findall(r'#include "(.*)"', unit.read_text()):
        for number, line in enumerate((ROOT / source).read_text().splitlines(), 1):
            lines.append(line)
            origins.append(f"{source}:{number}")
    copy = unit.with_suffix(".tidy.cpp")
    copy.write_text("\n".join(lines) + "\n")
    return copy, origins


def findings_of(tidy, entry):
    file, origins = Path(entry["file"]), []
    if file.parent.name == "units":
        file, origins = concatenate(file)
    words = shlex.split(entry["command"])
    for_gcc = ("-Werror", "-Wno-subobject-linkage", "-fno-ipa-ra")
    flags = [word for word in words[1 : words.index("-o")] if word not in for_gcc]
    config = ROOT / ("tests" if "/tests/" in entry["file"].removeprefix(str(ROOT)) else "") / ".clang-tidy"
    result = subprocess.run(
        [tidy, "--quiet", f"--config-file={config}", file, "--", *flags], capture_output=True, text=True
    )
    if result.returncode == 0:
        return ""
    text = result.stdout + result.stderr
    return re.sub(rf"{re.escape(str(file))}:(\d+)", lambda at: origins[int(at[1]) - 1], text) if origins else text


def main(tidy, build, pattern=""):
    entries = json.loads((Path(build) / "compile_commands.json").read_text())
    entries = [entry for entry in entries if not re.search(f"{NOT_OURS}|{REDUNDANT}", entry["file"])]
    entries = [entry for entry in entries if re.search(pattern, entry["file"])]
    entries.sort(key=lambda entry: "/units/" not in entry["file"])  # the long ones first
    failed = False
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for findings in pool.map(lambda entry: findings_of(tidy, entry), entries):
            print(findings, end="", flush=True)
            failed |= bool(findings)
    return failed


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
