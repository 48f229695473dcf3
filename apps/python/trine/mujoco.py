"""MuJoCo Warp's main calls, with its names and shapes: `import trine.mujoco as mjw`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from trine import _check
from trine._errors import InputError
from trine._field import Array
from trine._imports import Import, import_model
from trine._model import STATE_FIELDS, shape_of
from trine._simulation import Simulation, settings
from trine.lib import _core

if TYPE_CHECKING:
    import mujoco
    from numpy.typing import NDArray
    from typing_extensions import Unpack

__all__ = [
    "Array",
    "Data",
    "Model",
    "forward",
    "get_data_into",
    "make_data",
    "put_data",
    "put_model",
    "reset_data",
    "step",
]

_SIZES = (
    "nq",
    "nv",
    "nu",
    "na",
    "nbody",
    "njnt",
    "ngeom",
    "nsite",
    "nmocap",
    "neq",
    "ntendon",
    "nsensor",
    "nsensordata",
)


@dataclass(frozen=True, eq=False)
class Model:
    """What put_model gives. It cannot be edited; `parameters=` of make_data varies it from world to world."""

    nq: int
    nv: int
    nu: int
    na: int
    nbody: int
    njnt: int
    ngeom: int
    nsite: int
    nmocap: int
    neq: int
    ntendon: int
    nsensor: int
    nsensordata: int
    _import: Import = field(repr=False)


@dataclass(frozen=True, eq=False)
class Data:
    """What make_data and put_data give. It has an Array for each data field of docs/fields.md, such as qpos and xpos.

    An array is changed by its assign(), or through DLPack.
    """

    nworld: int
    backend: str
    """The backend in use: "cuda", "vulkan" or "cpu"."""
    _import: Import = field(repr=False)
    _worlds: _core.Worlds = field(repr=False)
    _stream: int = field(repr=False)

    def __getattr__(self, name: str) -> Array:
        """Makes a field's array at its first use, which for an output is the request to compute it."""
        if name not in _core.Field.__members__:
            raise AttributeError(f"Data has no {name!r}; its arrays are {', '.join(_core.Field.__members__)}")
        self._worlds.request(_core.Field[name])
        array: Array = vars(self).setdefault(name, Array(self._worlds, _core.Field[name], self._stream))
        return array

    def __dir__(self) -> set[str]:
        return {*super().__dir__(), *_core.Field.__members__}

    @property
    def diverged(self) -> NDArray[np.bool_]:
        """For each world, whether it has stopped at its last finite state since it was reset."""
        return self._worlds.trouble()[0, :]

    @property
    def overflowed(self) -> NDArray[np.bool_]:
        """For each world, whether it has dropped contacts since it was reset. A higher nconmax cures that."""
        return self._worlds.trouble()[1, :]

    @property
    def unconverged(self) -> NDArray[np.bool_]:
        """For each world, whether the solver has given up in some step since it was reset."""
        return self._worlds.trouble()[2, :]


def put_model(mjm: mujoco.MjModel, batch_sizes: dict[str, int] | None = None) -> Model:
    """Copies the model as it is now. Raises InputError if it needs a feature that Trine lacks."""
    if batch_sizes:
        raise InputError("batch_sizes is not supported; give each world's values to make_data, as parameters=")
    imported = import_model(mjm)
    return Model(**{size: getattr(mjm, size) for size in _SIZES}, _import=imported)


def make_data(
    mjm: mujoco.MjModel,
    nworld: int = 1,
    nconmax: int | None = None,
    nccdmax: int | None = None,
    njmax: int | None = None,
    njmax_nnz: int | None = None,
    naconmax: int | None = None,
    naccdmax: int | None = None,
    nvmax: int | None = None,
    *,
    stream: int = 0,
    **simulation: Unpack[Simulation],
) -> Data:
    """Worlds at the model's initial state. `stream` is the handle of the CUDA stream on which all their work runs.

    Each world has capacity for at least nconmax contacts, or its share of naconmax. Their constraint rows are reserved
    with them, so the other capacities are ignored.
    """
    capacities = {"nconmax": nconmax, "nccdmax": nccdmax, "njmax": njmax, "njmax_nnz": njmax_nnz}
    capacities |= {"naconmax": naconmax, "naccdmax": naccdmax, "nvmax": nvmax}
    for name, capacity in capacities.items():
        if capacity is not None:
            _check.integer(name, capacity, least=0)
    nworld, stream = _check.integer("nworld", nworld), _check.integer("stream", stream, 0, 2**64 - 1)
    imported, keywords = import_model(mjm), settings(simulation, nworld)

    contacts = nconmax if naconmax is None else -(-naconmax // nworld)
    if contacts is not None:
        if "max_contacts" in simulation:
            raise InputError("give nconmax or naconmax, or else max_contacts, but not both")
        # Warp's worlds share one pool, so a number that suffices there may be too small for one world here.
        keywords["max_contacts"] = max(int(contacts), imported.model.default_max_contacts())

    worlds = _core.Worlds(imported.model, nworld, stream, keywords)
    backend, _ = worlds.device()
    worlds.forward()
    return Data(nworld, backend, imported, worlds, stream)


def put_data(
    mjm: mujoco.MjModel,
    mjd: mujoco.MjData,
    nworld: int = 1,
    nconmax: int | None = None,
    nccdmax: int | None = None,
    njmax: int | None = None,
    njmax_nnz: int | None = None,
    naconmax: int | None = None,
    naccdmax: int | None = None,
    nvmax: int | None = None,
    *,
    stream: int = 0,
    **simulation: Unpack[Simulation],
) -> Data:
    """As make_data, with every world at the state of mjd."""
    d = make_data(
        mjm, nworld, nconmax, nccdmax, njmax, njmax_nnz, naconmax, naccdmax, nvmax, stream=stream, **simulation
    )
    _check_fits("mjd", mjd, d)
    state = {name: _check.floats(name, getattr(mjd, name)) for name in STATE_FIELDS}
    d._worlds.restore({"time": mjd.time, **state}, None)
    d._worlds.forward()
    return d


def get_data_into(result: mujoco.MjData, mjm: mujoco.MjModel, d: Data, world_id: int = 0) -> None:
    """Copies one world's state and requested outputs, and has MuJoCo compute the other poses for drawing."""
    import mujoco

    _check.instance("mjm", mjm, mujoco.MjModel)
    _check.instance("d", d, Data)
    _check_fits("result", result, d)
    if any(getattr(mjm, size) != getattr(result.model, size) for size in _SIZES):
        raise InputError("result was made for a model with other sizes than mjm")
    world = _check.integer("world_id", world_id, 0, d.nworld - 1)

    result.time = float(_read_world(d, "time", world))
    for name in STATE_FIELDS:
        getattr(result, name)[:] = _read_world(d, name, world)
    for place in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_camlight, mujoco.mj_tendon):
        place(mjm, result)
    for name in _shared_arrays(result, d, writable=False):
        getattr(result, name)[:] = _read_world(d, name, world)


def step(m: Model, d: Data) -> None:
    """Queues one step. As with mj_step, outputs such as xpos are then those of the state at which it began."""
    _worlds_of(m, d).step(1)


def forward(m: Model, d: Data) -> None:
    """Computes the outputs of the present state: sensordata, xpos, xquat, and any other that has been used."""
    _worlds_of(m, d).forward()


def reset_data(m: Model, d: Data, reset: Any = None) -> None:
    """Puts worlds at the model's initial state: all, or those where the mask `reset`, of shape (nworld,), is not 0."""
    worlds, chosen = _worlds_of(m, d), None
    if reset is not None:
        mask = _check.on_host("reset", reset)
        _check.has_shape("reset", mask, (d.nworld,))
        if mask.dtype.kind not in "biu":
            raise InputError(f"reset must hold booleans or integers, and has dtype {mask.dtype}")
        if not mask.any():
            return
        chosen = np.flatnonzero(mask).tolist()
    worlds.restore({}, chosen)


def _worlds_of(m: Model, d: Data) -> _core.Worlds:
    _check.instance("m", m, Model)
    _check.instance("d", d, Data)
    if m._import.digest != d._import.digest:
        raise InputError("m and d come from different models; after editing an MjModel, make both again")
    return d._worlds


def _read_world(d: Data, name: str, world: int) -> NDArray[np.float32]:
    values = np.empty(d._worlds.shape(_core.Field[name]), np.float32)
    d._worlds.read_world(_core.Field[name], world, values)
    return values


def _shared_arrays(data: mujoco.MjData, d: Data, *, writable: bool) -> list[str]:
    """The writable fields, or the requested outputs, that an MjData holds as arrays too."""
    return [
        each.name
        for each in _core.Field
        if _core.field_info(each).writable == writable
        and isinstance(getattr(data, each.name, None), np.ndarray)
        and d._worlds.is_requested(each)
    ]


def _check_fits(name: str, data: mujoco.MjData, d: Data) -> None:
    import mujoco

    _check.instance(name, data, mujoco.MjData)
    for array in _shared_arrays(data, d, writable=True) + _shared_arrays(data, d, writable=False):
        _check.has_shape(f"{name}.{array}", np.asarray(getattr(data, array)), shape_of(d._import.model, array))
