"""What mjlab runs on: `trine`; `stock`, which is MuJoCo Warp; or `mujoco`, which is MuJoCo's own step on the CPU."""

import copy

import mujoco
import mujoco_warp

STATE = ("qpos", "qvel", "act")
INPUTS = ("ctrl", "qfrc_applied", "xfrc_applied", "mocap_pos", "mocap_quat")


def install(engine):
    if engine == "stock":
        return
    import trine.mjlab

    trine.mjlab.install()
    if engine == "mujoco":
        step_with_mujoco()


def step_with_mujoco():
    """Trine then only holds the arrays, and computes the outputs of the states that MuJoCo reaches."""
    put_data, made = mujoco_warp.put_data, {}

    def remember(mjm, mjd, **keywords):
        d = put_data(mjm, mjd, **keywords)
        made[d] = [(copy.copy(mjm), copy.copy(mjd)) for _ in range(d.nworld)]
        return d

    def step(m, d):
        mujoco_warp.forward(m, d)  # after a step, outputs are those of the state at which it began
        for world, (model, data) in enumerate(made[d]):
            for name, array in m.trine_used.items():
                if array.shape[0] > 1:
                    getattr(model, name)[:] = array.numpy()[world].reshape(getattr(model, name).shape)
            for name in (*STATE, *INPUTS):
                getattr(data, name)[:] = getattr(d, name).numpy()[world]
            mujoco.mj_step(model, data)
            for name in (*STATE, "sensordata"):
                getattr(d, name).numpy()[world] = getattr(data, name)

    mujoco_warp.put_data, mujoco_warp.step = remember, step
