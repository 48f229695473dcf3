"""mujoco.rollout's call, with its shapes and state layout: `from trine import rollout`."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from trine import _check, _trajectories
from trine._errors import InputError
from trine._imports import Import, import_model
from trine._simulation import Simulation, settings

if TYPE_CHECKING:
    import mujoco
    from numpy.typing import ArrayLike, NDArray
    from typing_extensions import Unpack

__all__ = ["rollout", "shutdown_persistent_pool"]

_CTRL = 1 << 6  # mjSTATE_CTRL
_INPUTS = (
    "ctrl",
    "qfrc_applied",
    "xfrc_applied",
    "eq_active",
    "mocap_pos",
    "mocap_quat",
    "userdata",
)  # of mjSTATE_USER
_SIZES = ("nq", "nv", "na", "nu", "nbody", "neq", "nmocap", "nuserdata", "nsensordata")


def rollout(
    model: mujoco.MjModel | Sequence[mujoco.MjModel],
    data: mujoco.MjData | Sequence[mujoco.MjData],
    initial_state: ArrayLike,
    control: ArrayLike | None = None,
    *,
    control_spec: int = _CTRL,
    skip_checks: bool = False,
    nstep: int | None = None,
    initial_warmstart: ArrayLike | None = None,
    state: NDArray[np.floating[Any]] | None = None,
    sensordata: NDArray[np.floating[Any]] | None = None,
    chunk_size: int | None = None,
    persistent_pool: bool = False,
    **simulation: Unpack[Simulation],
) -> tuple[NDArray[np.floating[Any]], NDArray[np.floating[Any]]]:
    """Steps a batch, and returns state [nbatch, nstep, 1 + nq + nv + na] and sensordata [nbatch, nstep, nsensordata].

    initial_state is [nbatch, 1 + nq + nv + na]: the time, qpos, qvel and act. control is [nbatch, nstep, ncontrol],
    with the parts that control_spec names. A leading dimension of an input may be 1 or missing. The results go into
    state and sensordata if those are given, and are float64 if not.

    skip_checks, initial_warmstart, chunk_size and persistent_pool tune MuJoCo's speed, and Trine needs none of them.
    """
    models = _as_list("model", model, "MjModel")
    datas = _as_list("data", data, "MjData")
    first = models[0]
    if any(getattr(other, size) != getattr(first, size) for other in set(models) for size in _SIZES):
        raise InputError("each of model must have the same sizes")
    if chunk_size is not None:
        _check.integer("chunk_size", chunk_size, least=0)
    widths = _input_widths(first, control_spec)
    if control is None:
        widths, control = _held_controls(datas, widths)
    nstate = 1 + first.nq + first.nv + first.na

    start = _with_leading_axes("initial_state", initial_state, 2, nstate)
    inputs = _with_leading_axes("control", control, 3, sum(widths.values()))
    given = {"initial_state": start, "control": inputs}
    if initial_warmstart is not None:
        given["initial_warmstart"] = _with_leading_axes("initial_warmstart", initial_warmstart, 2, first.nv)
    for name, output, width in (("state", state, nstate), ("sensordata", sensordata, first.nsensordata)):
        if output is not None:
            given[name] = _with_leading_axes(name, _writable(name, output), 3, width)
    nbatch = _broadcast_length("nbatch", {"model": len(models)} | {name: len(array) for name, array in given.items()})
    lengths = {name: array.shape[1] for name, array in given.items() if array.ndim == 3}
    nstep = _broadcast_length("nstep", {"nstep": _check.integer("nstep", 1 if nstep is None else nstep)} | lengths)

    states = given["state"] if state is not None else np.empty((nbatch, nstep, nstate))
    sensors = given["sensordata"] if sensordata is not None else np.empty((nbatch, nstep, first.nsensordata))
    _check.has_shape("state", states, (nbatch, nstep, nstate))
    _check.has_shape("sensordata", sensors, (nbatch, nstep, first.nsensordata))

    keywords = settings(simulation, nbatch)
    parts = _split(np.broadcast_to(inputs, (nbatch, nstep, inputs.shape[2])), widths)
    trouble = np.empty((3, nbatch), bool)
    for imported, rows in _groups(models):
        own = {**keywords, "parameters": {name: values[rows] for name, values in keywords["parameters"].items()}}
        begin = np.broadcast_to(start, (nbatch, nstate))[rows]
        found = _trajectories.simulate(imported, begin, {name: part[rows] for name, part in parts.items()}, nstep, own)
        states[rows, :, 0], states[rows, :, 1:], sensors[rows], trouble[:, rows] = found
    _warn(*trouble)
    return states, sensors


def shutdown_persistent_pool() -> None:
    """Frees the device memory that the last call kept for the next."""
    _trajectories.rollout_cache.clear()


def _as_list(name: str, value: Any, kind: str) -> list[Any]:
    import mujoco

    items = list(value) if isinstance(value, Sequence) else [value]
    if not items:
        raise InputError(f"{name} must not be empty")
    for item in items:
        _check.instance(name, item, getattr(mujoco, kind))
    return items


def _input_widths(model: mujoco.MjModel, control_spec: int) -> dict[str, int]:
    import mujoco

    spec = int(control_spec)
    if spec & ~int(mujoco.mjtState.mjSTATE_USER):
        raise InputError(f"control_spec may hold only the bits of mjSTATE_USER, and is {spec}")
    bits = {name: int(getattr(mujoco.mjtState, f"mjSTATE_{name.upper()}")) for name in _INPUTS}
    return {name: mujoco.mj_stateSize(model, bit) for name, bit in bits.items() if spec & bit}


def _held_controls(datas: list[mujoco.MjData], widths: dict[str, int]) -> tuple[dict[str, int], NDArray[Any]]:
    """What the caller's MuJoCo takes in place of control: the values in data, and from 4.2 on nothing."""
    import mujoco

    if mujoco.mj_version() >= 4_002_000:
        return {}, np.empty(0)
    rows = [np.concatenate([[], *(getattr(data, name).ravel() for name in widths)]) for data in datas]
    for row in rows:
        if len(row) != sum(widths.values()):
            raise InputError("data was made for a model with other sizes")
        if not np.array_equal(row, rows[0]):
            raise InputError(f"without control, each of data must hold the same {', '.join(widths)}")
    return widths, rows[0]


def _with_leading_axes(name: str, value: ArrayLike, ndim: int, width: int) -> NDArray[Any]:
    """A view with the missing dimensions in front."""
    array = _check.numbers(name, value)
    padded = array[(np.newaxis,) * (ndim - array.ndim)]
    if padded.ndim > ndim or padded.shape[-1] != width or 0 in padded.shape[:-1]:
        wanted = ", ".join(("nbatch", "nstep")[: ndim - 1])
        raise InputError(f"{name} must have shape ({wanted}, {width}), and has {array.shape}")
    return padded


def _writable(name: str, output: NDArray[Any]) -> NDArray[Any]:
    if not isinstance(output, np.ndarray) or output.dtype not in (np.float32, np.float64) or not output.flags.writeable:
        raise InputError(f"{name} must be a writable NumPy array of float32 or float64")
    return output


def _broadcast_length(dimension: str, lengths: dict[str, int]) -> int:
    """The common length of a dimension, to which lengths of 1 are broadcast."""
    stated = {name: length for name, length in lengths.items() if length != 1}
    if len(set(stated.values())) > 1:
        raise InputError(f"{dimension} is " + ", but ".join(f"{length} in {name}" for name, length in stated.items()))
    return max(lengths.values())


def _split(inputs: NDArray[Any], widths: dict[str, int]) -> dict[str, NDArray[Any]]:
    """The controls by field, without those that have no effect. Only callbacks and plugins would read userdata."""
    parts = dict(zip(widths, np.split(inputs, np.cumsum([*widths.values()], dtype=int), axis=2), strict=False))
    return {name: part for name, part in parts.items() if name != "userdata" and part.size}


def _groups(models: list[mujoco.MjModel]) -> list[tuple[Import, slice | list[int]]]:
    """Each distinct model, with its rows of the batch."""
    imports = {model: import_model(model) for model in set(models)}
    rows: dict[bytes, list[int]] = {}
    for row, model in enumerate(models):
        rows.setdefault(imports[model].digest, []).append(row)
    return [(imports[models[own[0]]], own if len(rows) > 1 else slice(None)) for own in rows.values()]


def _warn(diverged: NDArray[np.bool_], overflowed: NDArray[np.bool_], unconverged: NDArray[np.bool_]) -> None:
    for flags, what in (
        (diverged, "diverged, and repeat their last finite state"),
        (overflowed, "dropped contacts; raise max_contacts"),
        (unconverged, "had a step in which the solver gave up"),
    ):
        if flags.any():
            message = f"{flags.sum()} of {len(flags)} rollouts, from number {flags.argmax()}, {what}"
            warnings.warn(message, RuntimeWarning, stacklevel=3)
