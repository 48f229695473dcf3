"""A robot and its scene, and the state of one world of it. Names, order and units are MuJoCo's."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

from trine import _check
from trine._arrays import arrays_of
from trine._check import Floats
from trine._simulation import shape_parameters
from trine.lib import _core

if TYPE_CHECKING:
    import mujoco
    from numpy.typing import ArrayLike

STATE_FIELDS = ("qpos", "qvel", "act", "ctrl", "mocap_pos", "mocap_quat", "qfrc_applied", "xfrc_applied")

# The fields that hold a vector for each body.
WIDTHS = {"mocap_pos": 3, "mocap_quat": 4, "xfrc_applied": 6, "xpos": 3, "xquat": 4}


def shape_of(model: _core.Model, field: str) -> tuple[int, ...]:
    """In one world."""
    if field == "time":
        return ()
    size = model.size(field)
    return (size // WIDTHS[field], WIDTHS[field]) if field in WIDTHS else (size,)


class State:
    """Everything that decides a world's future, as float32 copies. An empty array means the model's initial values."""

    __slots__ = ("time", *STATE_FIELDS)

    def __init__(
        self,
        *,
        time: float = 0.0,
        qpos: ArrayLike = (),
        qvel: ArrayLike = (),
        act: ArrayLike = (),
        ctrl: ArrayLike = (),
        mocap_pos: ArrayLike = (),
        mocap_quat: ArrayLike = (),
        qfrc_applied: ArrayLike = (),
        xfrc_applied: ArrayLike = (),
    ) -> None:
        self.time: float = _check.real("time", time)
        self.qpos: Floats = _check.floats("qpos", qpos).copy()
        self.qvel: Floats = _check.floats("qvel", qvel).copy()
        self.act: Floats = _check.floats("act", act).copy()
        self.ctrl: Floats = _check.floats("ctrl", ctrl).copy()
        self.mocap_pos: Floats = _check.floats("mocap_pos", mocap_pos).copy()
        self.mocap_quat: Floats = _check.floats("mocap_quat", mocap_quat).copy()
        self.qfrc_applied: Floats = _check.floats("qfrc_applied", qfrc_applied).copy()
        self.xfrc_applied: Floats = _check.floats("xfrc_applied", xfrc_applied).copy()

    def __repr__(self) -> str:
        given = [f"{field}={getattr(self, field)!r}" for field in STATE_FIELDS if len(getattr(self, field))]
        return f"State({', '.join([f'time={self.time}', *given])})"


def state_from_core(model: _core.Model, members: Mapping[str, Any]) -> State:
    present = [field for field in STATE_FIELDS if members[field].size]
    return State(time=members["time"], **{field: members[field].reshape(shape_of(model, field)) for field in present})


def state_to_core(model: _core.Model, name: str, state: State) -> dict[str, Any]:
    _check.instance(name, state, State)
    members: dict[str, Any] = {"time": _check.real(f"{name}.time", state.time)}
    for field in STATE_FIELDS:
        values = _check.floats(f"{name}.{field}", getattr(state, field))
        if values.size:
            _check.has_shape(f"{name}.{field}", values, shape_of(model, field))
            members[field] = values
    return members


class Model:
    """Immutable: later edits to the MjModel from which it came do not reach it."""

    __slots__ = ("_core",)

    def __init__(self, source: str | os.PathLike[str] | mujoco.MjModel) -> None:
        """From an MJCF, URDF or MJB file, or an MjModel. Raises InputError if it needs a feature that Trine lacks."""
        is_path = isinstance(source, str | os.PathLike)
        self._core = _core.Model(source) if is_path else _core.Model.from_arrays(arrays_of(source))

    @classmethod
    def _around(cls, core: _core.Model) -> Model:
        model = cls.__new__(cls)
        model._core = core
        return model

    @property
    def name(self) -> str:
        return self._core.name()

    @property
    def timestep(self) -> float:
        return self._core.timestep()

    def with_timestep(self, seconds: float) -> Model:
        return Model._around(self._core.with_timestep(_check.real("seconds", seconds)))

    def labels(self, field: Literal["qpos", "qvel", "act", "ctrl", "sensordata"]) -> list[str]:
        """A name for each element, such as "knee" or "cube.qw"."""
        return self._core.labels(field)

    def initial_state(self) -> State:
        """The pose in which the file draws the model, at rest."""
        return state_from_core(self._core, self._core.initial_state())

    def keyframe(self, name: str) -> State:
        _check.instance("name", name, str)
        return state_from_core(self._core, self._core.keyframe(name))

    def __repr__(self) -> str:
        return f"<trine.Model {self.name!r}>"


def core_of(model: Model) -> _core.Model:
    if not isinstance(model, Model):
        raise TypeError(f"model must be a trine.Model, not {type(model).__name__}; trine.Model(model) converts one")
    return model._core


def randomise(
    model: Model, worlds: int, scalings: Mapping[str, tuple[float, float]], seed: int = 0
) -> dict[str, Floats]:
    """Values for `parameters=`: the model's own, times factors that are drawn uniformly from each (low, high).

    A body's inertia goes with its mass, and an actuator's bias with its gain.
    """
    worlds = _check.integer("worlds", worlds)
    _check.instance("scalings", scalings, Mapping)
    bounds = {name: _check.floats(f"scalings[{name!r}]", pair, (2,)) for name, pair in scalings.items()}
    ranges = [(name, float(low), float(high)) for name, (low, high) in bounds.items()]
    flat = core_of(model).randomise(worlds, ranges, _check.integer("seed", seed, 0, 2**64 - 1))
    return shape_parameters(flat, worlds)
