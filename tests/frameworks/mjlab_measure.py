"""The figures for mjlab in docs/performance.md. ENGINE is one of engines.py.

mjlab_measure.py speed ENGINE TASK                environment steps a second on a GPU, and the physics' share of them
mjlab_measure.py costs trine TASK                 what sensors, outputs and distant boxes add to a step on a GPU
mjlab_measure.py track ENGINE TASK CHECKPOINT     a trained policy's errors in following its commands, on the CPU
"""

import copy
import dataclasses
import sys
import time

import engines
import mjlab.tasks  # noqa: F401
import mujoco
import numpy as np
import torch
from mjlab.envs import ManagerBasedRlEnv
from mjlab.rl import RslRlVecEnvWrapper
from mjlab.tasks.registry import load_env_cfg, load_rl_cfg, load_runner_cls


def make(task, worlds, device):
    config = load_env_cfg(task)
    config.scene.num_envs, config.seed = worlds, 1
    return ManagerBasedRlEnv(config, device=device)


def seconds_for(work, repeats):
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(repeats):
        work()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / repeats


def speed(task, worlds=4096):
    env = make(task, worlds, "cuda:0")
    env.reset()

    def step():
        env.step(0.5 * torch.randn(worlds, env.action_manager.total_action_dim, device="cuda:0"))

    def physics():
        for _ in range(env.cfg.decimation):
            env.sim.step()
        env.sim.forward()
        env.sim.sense()

    seconds_for(step, 50)
    whole, part = seconds_for(step, 100), seconds_for(physics, 5)
    print(f"{task}: {worlds / whole:.0f} steps/s; of {1e3 * whole:.2f} ms, physics and rays take {1e3 * part:.2f}")


def step_seconds(model, outputs, worlds):
    import trine.mujoco as mjw

    m, d = mjw.put_model(model), mjw.make_data(model, worlds, backend="cuda")
    for name in outputs:
        getattr(d, name)
    mjw.reset_data_keyframe(m, d, 0)
    d.ctrl.assign(model.key_ctrl[0] + np.random.default_rng(0).uniform(-0.2, 0.2, (worlds, model.nu)))
    seconds_for(lambda: mjw.step(m, d), 50)
    return seconds_for(lambda: mjw.step(m, d), 200)


def costs(task, worlds=4096):
    env = make(task, 1, "cuda:0")
    model, bare = env.sim.mj_model, copy.copy(env.sim.mj_model)
    bare.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_SENSOR
    for i in range(2400):
        env.scene.spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, size=[0.2] * 3, pos=[20 + i % 50, i // 50, 0])
    with_boxes = env.scene.spec.compile()
    env.cfg.sim.mujoco.apply(with_boxes)
    fields = ("cvel", "subtree_com", "site_xpos", "site_xmat", "xmat")
    cases = {
        "bare": (bare, ()),
        "sensors": (model, ()),
        "sensors and fields": (model, fields),
        "sensors and boxes": (with_boxes, ()),
    }
    print(task, {name: f"{1e6 * step_seconds(*case, worlds):.0f} us" for name, case in cases.items()})


def track(task, checkpoint, worlds=64, steps=500):
    env = make(task, worlds, "cpu")
    wrapped = RslRlVecEnvWrapper(env)
    runner = load_runner_cls(task)(wrapped, dataclasses.asdict(load_rl_cfg(task)), device="cpu")
    runner.load(checkpoint, map_location="cpu")
    policy, robot = runner.get_inference_policy(), env.scene["robot"].data
    observations, rows = wrapped.get_observations(), []
    for _ in range(steps):
        with torch.no_grad():
            observations = wrapped.step(policy(observations))[0]
        command = env.command_manager.get_command("twist")
        linear = (command[:, :2] - robot.root_link_lin_vel_b[:, :2]).norm(dim=1)
        angular = (command[:, 2] - robot.root_link_ang_vel_b[:, 2]).abs()
        rows.append(torch.stack([command[:, :2].norm(dim=1), linear, angular, env.reset_terminated.float()]))
    commanded, linear, angular, falls = torch.stack(rows).mean(dim=(0, 2))
    print(f"{task}: errors {linear:.4f} m/s of {commanded:.3f}, and {angular:.4f} rad/s")
    print(f"{falls * worlds * steps:.0f} falls")


if __name__ == "__main__":
    mode, engine, *arguments = sys.argv[1:]
    engines.install(engine)
    {"speed": speed, "costs": costs, "track": track}[mode](*arguments)
