"""mjlab on Trine, against mjlab on MuJoCo Warp. TRINE_MJLAB_TASKS names other tasks than these two, or `all`."""

import os
import re
import subprocess
import sys
from pathlib import Path

import mjlab.tasks  # noqa: F401
import numpy as np
import pytest
from mjlab.tasks.registry import list_tasks
from numpy.testing import assert_allclose

CHOSEN = os.environ.get("TRINE_MJLAB_TASKS", "Mjlab-Velocity-Flat-Unitree-Go1 Mjlab-Velocity-Rough-Unitree-Go1")
TASKS = list_tasks() if CHOSEN == "all" else CHOSEN.split()


def episode(engine, task, folder):
    script = Path(__file__).with_name("mjlab_episode.py")
    subprocess.run([sys.executable, script, engine, folder, task], check=True)
    return np.load(folder / f"{task}.{engine}.npz")


@pytest.mark.parametrize("task", TASKS)
def test_observations_and_rewards_match_the_reference(task, tmp_path):
    """On rough terrain MuJoCo Warp's contacts are not MuJoCo's, so there MuJoCo itself takes the reference's steps."""
    ours, reference = (
        episode("trine", task, tmp_path),
        episode("mujoco" if "Rough" in task else "stock", task, tmp_path),
    )
    assert list(ours) == list(reference)
    assert any(name.startswith("reward") for name in ours)
    for name, expected in reference.items():
        if name == "observation camera" and task.endswith("Rgb"):  # Trine filters textures, and shades as OpenGL does
            assert np.corrcoef(ours[name].ravel(), expected.ravel())[0, 1] > 0.9
        else:
            assert_allclose(ours[name], expected, atol=5e-3 * max(np.abs(expected).max(), 0.01), err_msg=name)


def test_the_command_trains_without_any_kernel_of_mujoco_warp(tmp_path):
    """Warp reports each module that it loads."""
    options = "--env.scene.num-envs 4 --agent.max-iterations 1 --agent.logger tensorboard --gpu-ids None"
    command = [sys.executable, "-m", "trine.mjlab", "train", TASKS[-1], *options.split()]
    output = subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True).stdout
    assert list(tmp_path.glob("logs/**/model_0.pt"))
    modules = re.findall(r"^Module (\S+)", output, re.MULTILINE)
    assert modules
    assert all(name.startswith(("repeat_array_kernel", "mjlab.")) for name in modules), modules
