"""MuJoCo Warp's calls, with its names and shapes: `import trine.mujoco as mjw`. docs/warp.md describes them."""

from __future__ import annotations

from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from trine import _check, _missing, _model
from trine._data import Contact, Data, as_input, as_mask
from trine._errors import InputError
from trine._field import Array
from trine._imports import import_model
from trine._model import STATE_FIELDS, shape_of
from trine._queries import State, contact_force, get_state, jac, ray, rays, set_state, transition_fd
from trine._render_context import (
    RenderContext,
    create_render_context,
    get_depth,
    get_rgb,
    get_segmentation,
    refit_bvh,
    render,
)
from trine._simulation import Simulation, settings
from trine._warp_model import Constants, Model, ModelArray, Option, latest_data, worlds_of
from trine.lib import _core

if TYPE_CHECKING:
    import mujoco
    from numpy.typing import NDArray
    from typing_extensions import Unpack

__all__ = [
    "Array",
    "Contact",
    "Data",
    "Model",
    "ModelArray",
    "Option",
    "RenderContext",
    "State",
    "contact_force",
    "create_render_context",
    "forward",
    "get_data_into",
    "get_depth",
    "get_rgb",
    "get_segmentation",
    "get_state",
    "jac",
    "kinematics",
    "make_data",
    "put_data",
    "put_model",
    "ray",
    "rays",
    "refit_bvh",
    "render",
    "reset_data",
    "reset_data_keyframe",
    "set_const",
    "set_const_0",
    "set_const_fixed",
    "set_state",
    "step",
    "transition_fd",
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


def __getattr__(name: str) -> Any:
    raise _missing.missing("module", name, _missing.CALLS, __all__)


def put_model(mjm: mujoco.MjModel | _model.Model, batch_sizes: dict[str, int] | None = None) -> Model:
    """Copies the model as it is now. Raises InputError if it needs a feature that Trine lacks.

    `batch_sizes` gives model fields their number of copies, which is 1 or nworld.
    """
    imported = import_model(mjm)
    return Model(imported, Constants(mjm, imported.model), batch_sizes or {})


def make_data(
    mjm: mujoco.MjModel | _model.Model,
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

    worlds = _core.Worlds(imported.model, nworld, stream, keywords, shows_nan=True, shares_memory=True)
    backend, _ = worlds.device()
    worlds.forward()
    d = latest_data[imported.digest] = Data(nworld, backend, imported, worlds, stream)
    return d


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
    worlds_of(m, d).step(1)


def forward(m: Model, d: Data) -> None:
    """Computes the outputs of the present state: sensordata, xpos, xquat, and any other that has been used."""
    worlds_of(m, d).forward()


def kinematics(m: Model, d: Data) -> None:
    """Computes the outputs of the present state that depend only on its positions and velocities."""
    worlds_of(m, d).kinematics()


def reset_data(m: Model, d: Data, reset: Any = None) -> None:
    """Puts worlds at their initial state: all, or those where the mask `reset`, of shape (nworld,), is not 0."""
    worlds_of(m, d).reset(as_mask(d, "reset", reset))


def reset_data_keyframe(m: Model, d: Data, key: Any) -> None:
    """Puts all worlds at one keyframe; or each at its own, and then a world whose keyframe does not exist stays."""
    if isinstance(key, Integral):
        worlds_of(m, d).reset_to_keyframe(_check.integer("key", key, -(2**31)))
    else:
        worlds_of(m, d).reset_to_keyframes(as_input(d, "key", key, np.int32))


def set_const(m: Model, d: Data, restore: bool = True) -> None:
    """Recomputes the model fields that follow from the others, as mj_setConst does. It never changes d."""
    worlds_of(m, d, changes_model=True).set_const()


def set_const_0(m: Model, d: Data, restore: bool = True) -> None:
    """The same as set_const, which is one kernel."""
    set_const(m, d)


def set_const_fixed(m: Model, d: Data) -> None:
    """The same as set_const, which is one kernel."""
    set_const(m, d)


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
        and not _core.field_info(each).lists_contacts
        and isinstance(getattr(data, each.name, None), np.ndarray)
        and d._worlds.is_requested(each)
    ]


def _check_fits(name: str, data: mujoco.MjData, d: Data) -> None:
    import mujoco

    _check.instance(name, data, mujoco.MjData)
    for array in _shared_arrays(data, d, writable=True) + _shared_arrays(data, d, writable=False):
        _check.has_shape(f"{name}.{array}", np.asarray(getattr(data, array)), shape_of(d._import.model, array))
