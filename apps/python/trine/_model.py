"""A robot and its scene, and the state of one world of it. Names, order and units are MuJoCo's."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from trine import _check
from trine._arrays import arrays_of
from trine._check import Floats
from trine._simulation import shape_parameters
from trine.lib import _core

if TYPE_CHECKING:
    import mujoco
    from numpy.typing import ArrayLike

# Every field that can be written, except the time: qpos, qvel, act, ctrl, mocap_pos and so on.
STATE_FIELDS = tuple(field.name for field in _core.Field if _core.field_info(field).writable and field.name != "time")


def shape_of(model: _core.Model, field: str) -> tuple[int, ...]:
    """The shape of a data field in one world."""
    return tuple(model.shape(_core.field_info(_core.field_named(field))))


class State:
    """Everything that decides a world's future, as float32 copies. An empty array means the model's initial values.

    Its keywords and attributes are the writable fields of docs/fields.md: time, qpos, qvel, act, ctrl and so on.
    """

    __slots__ = ("time", *STATE_FIELDS)

    def __init__(self, *, time: float = 0.0, **arrays: ArrayLike) -> None:
        self.time: float = _check.real("time", time)
        for field in STATE_FIELDS:
            setattr(self, field, _check.floats(field, arrays.pop(field, ())).copy())
        if arrays:
            raise TypeError(f"unknown keyword {next(iter(arrays))!r}; there are {', '.join(self.__slots__)}")

    if TYPE_CHECKING:

        def __getattr__(self, field: str) -> Floats: ...
        def __setattr__(self, field: str, values: ArrayLike) -> None: ...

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

    def __init__(self, source: str | os.PathLike[str] | mujoco.MjModel, **urdf: bool) -> None:
        """From an MJCF, URDF or MJB file, or an MjModel. Raises InputError if it needs a feature that Trine lacks.

        A URDF file takes the keywords floating_base, floor, servos, repair_inertia and as_in_mujoco.
        """
        is_path = isinstance(source, str | os.PathLike)
        for name, value in urdf.items():
            if name not in _core.urdf_options() or not is_path:
                raise TypeError(f"unknown keyword {name!r}; a URDF file takes {', '.join(_core.urdf_options())}")
            _check.instance(name, value, bool)
        self._core = _core.Model.from_file(source, urdf) if is_path else _core.Model.from_arrays(arrays_of(source))

    @classmethod
    def _from_core(cls, core: _core.Model) -> Model:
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
        return Model._from_core(self._core.with_timestep(_check.real("seconds", seconds)))

    def labels(self, field: str) -> list[str]:
        """A name for each element of a vector such as "qpos" or "sensordata": for example "knee" or "cube.qw"."""
        return self._core.labels(_core.field_named(field))

    def initial_state(self) -> State:
        """The reference configuration qpos0, at rest."""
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

    A body's inertia scales with its mass, and an actuator's bias with its gain.
    """
    worlds = _check.integer("worlds", worlds)
    _check.instance("scalings", scalings, Mapping)
    bounds = {name: _check.floats(f"scalings[{name!r}]", pair, (2,)) for name, pair in scalings.items()}
    ranges = [(name, float(low), float(high)) for name, (low, high) in bounds.items()]
    flat = core_of(model).randomise(worlds, ranges, _check.integer("seed", seed, 0, 2**64 - 1))
    return shape_parameters(flat, worlds)
