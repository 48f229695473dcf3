"""Draws time per step against contacts, and prints each engine's exponent from 1,000 bodies up.

trine-bench --benchmark_filter='anchored/bin|bin.*mujoco' --benchmark_out=bins.json
python apps/bench/plot_scaling.py bins.json docs/scaling.png
"""

import json
import math
import statistics
import sys
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure

LABELS = {
    "mujoco": "MuJoCo, one core",
    "cpu": "Trine, one core",
    "vulkan": "Trine, Vulkan",
    "cuda": "Trine, CUDA",
}
FITTED_FROM = 1000  # bodies


class Point(NamedTuple):
    bodies: int
    contacts: float
    milliseconds: float


def read_curves(file: Path) -> dict[str, list[Point]]:
    curves = defaultdict(list)
    for row in json.loads(file.read_text())["benchmarks"]:
        _, scene, _, engine, _ = row["name"].split("/")
        if scene.startswith("bin") and not row.get("error_occurred"):
            curves[engine].append(Point(int(scene[3:]), row["contacts"], 1000 / row["items_per_second"]))
    return {engine: curves[engine] for engine in LABELS if engine in curves}


def exponent(points: list[Point]) -> float:
    """The least-squares slope of log time against log contacts."""
    x, y = [math.log(p.contacts) for p in points], [math.log(p.milliseconds) for p in points]
    return statistics.linear_regression(x, y).slope


def main(results: Path, picture: Path) -> None:
    figure = Figure(figsize=(6.4, 4.2), layout="constrained")
    axes = figure.subplots()
    for engine, points in read_curves(results).items():
        axes.loglog([p.contacts for p in points], [p.milliseconds for p in points], "o-", label=LABELS[engine])
        fitted = [p for p in points if p.bodies >= FITTED_FROM]
        if len(fitted) > 1:
            print(f"{engine}: contacts^{exponent(fitted):.2f}")
    axes.set(xlabel="contacts", ylabel="ms per step", title="One bin of 250 to 10,000 loose bodies")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(picture, dpi=110)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
