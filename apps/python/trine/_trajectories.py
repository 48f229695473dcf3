"""The stepping behind trine.rollout, for a batch that has one model."""

import pickle
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from trine._check import Floats
from trine._imports import Import, LruCache
from trine._rollout import run
from trine.lib import _core
from trine.lib._core import Field

rollout_cache = LruCache[_core.Rollout](capacity=1)


class Trajectories(NamedTuple):
    times: NDArray[np.float64]
    states: Floats
    sensors: Floats
    trouble: NDArray[np.bool_]


def simulate(
    imported: Import, start: NDArray[Any], inputs: dict[str, NDArray[Any]], steps: int, settings: dict[str, Any]
) -> Trajectories:
    """start is [batch, 1 + nq + nv + na], and each of the inputs is [batch, step, n]."""
    model = imported.model
    edges = np.cumsum([model.size(Field.qpos), model.size(Field.qvel)])
    fields = dict(zip(("qpos", "qvel", "act"), map(_floats, np.split(start[:, 1:], edges, axis=1)), strict=True))
    # Summed step by step in double precision, as MuJoCo does.
    times = np.cumsum(np.c_[start[:, 0], np.full((len(start), steps), model.timestep())], axis=1)
    if inputs.keys() <= {"ctrl"}:
        found = _in_one_launch(imported, times[:, 0], fields, inputs.get("ctrl", np.empty(0)), steps, settings)
    else:
        found = _step_by_step(model, {"time": _floats(times[:, 0]), **fields}, inputs, steps, settings)
    return Trajectories(times[:, 1:], *found)


def _floats(array: NDArray[Any]) -> Floats:
    return np.ascontiguousarray(array, np.float32)


def _in_one_launch(
    imported: Import,
    times: NDArray[np.float64],
    fields: dict[str, Floats],
    controls: NDArray[Any],
    steps: int,
    settings: dict[str, Any],
) -> tuple[Floats, Floats, NDArray[np.bool_]]:
    model, batch = imported.model, len(times)
    shared = (times == times[0]).all() and all((values == values[0]).all() for values in fields.values())
    starts = [
        {"time": times[row], **{name: values[row] for name, values in fields.items()}}
        for row in range(1 if shared else batch)
    ]
    key = pickle.dumps((imported.digest, batch, steps, settings))
    with rollout_cache.borrow(key, lambda: _core.Rollout(model, batch, steps, [], settings)) as core:
        found = run(core, model, starts, _floats(controls), batch=batch, terms=0, state_steps=steps, sensor_steps=steps)
    return found.states, found.sensors, np.array([found.diverged, found.overflowed, found.unconverged])


def _step_by_step(
    model: _core.Model, fields: dict[str, Floats], inputs: dict[str, NDArray[Any]], steps: int, settings: dict[str, Any]
) -> tuple[Floats, Floats, NDArray[np.bool_]]:
    """A launch takes a sequence of ctrl alone, so other inputs are written between steps."""
    batch = len(fields["time"])
    worlds = _core.Worlds(model, batch, 0, settings)
    for name, values in fields.items():
        worlds.write(Field[name], values)
    recorded = (Field.qpos, Field.qvel, Field.act, Field.sensordata)
    history = {field: np.empty((steps, batch, model.size(field)), np.float32) for field in recorded}
    for step in range(steps):
        for name, sequence in inputs.items():
            worlds.write(Field[name], _floats(sequence[:, step]))
        worlds.step(1)
        for field, values in history.items():
            worlds.read(field, values[step])
    *state, sensors = (values.swapaxes(0, 1) for values in history.values())
    return np.concatenate(state, axis=2), sensors, worlds.trouble()
