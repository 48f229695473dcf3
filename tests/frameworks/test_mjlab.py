"""mjlab on Trine, against mjlab on MuJoCo Warp. TRINE_MJLAB_TASKS names other tasks than these two, or `all`."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("mjlab.tasks")
from mjlab.tasks.registry import list_tasks  # noqa: E402

CHOSEN = os.environ.get("TRINE_MJLAB_TASKS", "Mjlab-Velocity-Flat-Unitree-Go1 Mjlab-Velocity-Rough-Unitree-Go1")
TASKS = list_tasks() if CHOSEN == "all" else CHOSEN.split()
