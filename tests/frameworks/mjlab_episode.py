"""Saves the observations and reward terms of a short episode of each task: mjlab_episode.py ENGINE FOLDER TASK...

ENGINE is one of engines.py. All get the same random numbers, and so the same start, parameters and actions.
"""

import sys
from pathlib import Path

import engines
import mjlab.tasks  # noqa: F401
import mujoco
import numpy as np
import torch
from mjlab.entity import Entity
from mjlab.envs import ManagerBasedRlEnv
from mjlab.tasks.registry import load_env_cfg

WORLDS, STEPS = 4, 10


def write_motion(file, config):
    """A motion for the tracking tasks, which come without one: the robot stays in its first pose."""
    model = Entity(config.scene.entities["robot"]).spec.compile()
    data = mujoco.MjData(model)
    mujoco.mj_resetDataKeyframe(model, data, 0)
    mujoco.mj_kinematics(model, data)
    still = np.zeros_like(data.xpos[1:])
    frame = {
        "joint_pos": data.qpos[7:],
        "joint_vel": data.qvel[6:],
        "body_pos_w": data.xpos[1:],
        "body_quat_w": data.xquat[1:],
        "body_lin_vel_w": still,
        "body_ang_vel_w": still,
    }
    np.savez(file, fps=[50], **{name: np.repeat(values[None], 200, axis=0) for name, values in frame.items()})
    return str(file)


def episode(task, folder):
    config = load_env_cfg(task)
    config.scene.num_envs, config.seed = WORLDS, 1
    generator = getattr(config.scene.terrain, "terrain_generator", None)
    if generator is not None:
        generator.seed, generator.num_rows = 1, 2
    if "motion" in config.commands:
        config.commands["motion"].motion_file = write_motion(folder / "motion.npz", config)
    env = ManagerBasedRlEnv(config, device="cpu")
    env.reset(seed=1)
    random, rows = np.random.default_rng(1), []
    for _ in range(STEPS):
        actions = random.uniform(-0.3, 0.3, (WORLDS, env.action_manager.total_action_dim))
        observations = env.step(torch.tensor(actions, dtype=torch.float32))[0]
        row = {f"observation {name}": values.numpy().copy() for name, values in observations.items()}
        terms = zip(env.reward_manager.active_terms, env.reward_manager._step_reward.T, strict=True)
        rows.append(row | {f"reward {name}": values.numpy().copy() for name, values in terms})
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


if __name__ == "__main__":
    engine, folder, *tasks = sys.argv[1:]
    engines.install(engine)
    for task in tasks:
        np.savez(Path(folder) / f"{task}.{engine}.npz", **episode(task, Path(folder)))
