"""Copies a mujoco.MjModel of any version into named arrays, as trine/detail/mujoco_arrays.h does for C++."""

import functools
import math
import operator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trine.lib import _core

# These leave out the large arrays that only MuJoCo's own algorithms need.
_PREFIXES = (
    *("qpos", "body_", "jnt_", "dof_", "geom_", "site_", "cam_", "hfield_", "pair_", "eq_", "tendon_", "wrap_"),
    *("actuator_", "sensor_", "key_", "exclude_", "light_", "mat_", "tex_"),
    *("mesh_vert", "mesh_graph", "mesh_face", "mesh_normal", "mesh_texcoord", "mesh_poly"),
)
_VISUAL_SETTINGS = (
    *("stat.extent", "vis.global.azimuth", "vis.rgba.haze"),
    *(f"vis.headlight.{name}" for name in ("active", "ambient", "diffuse", "specular")),
    *(f"vis.map.{name}" for name in ("haze", "zfar", "znear")),
)

_NAME_ADDRESSES = {
    "body": "name_bodyadr",
    "joint": "name_jntadr",
    "geom": "name_geomadr",
    "site": "name_siteadr",
    "camera": "name_camadr",
    "mesh": "name_meshadr",
    "flex": "name_flexadr",
    "pair": "name_pairadr",
    "equality": "name_eqadr",
    "tendon": "name_tendonadr",
    "actuator": "name_actuatoradr",
    "sensor": "name_sensoradr",
    "key": "name_keyadr",
    "plugin": "name_pluginadr",
}

_ENUMS = (
    *("mjtDisableBit", "mjtEnableBit", "mjtIntegrator", "mjtJoint", "mjtGeom", "mjtEq", "mjtWrap"),
    *("mjtTrn", "mjtDyn", "mjtGain", "mjtBias", "mjtObj", "mjtSensor", "mjtDataType"),
)


@dataclass(frozen=True)
class ModelArrays:
    """Mirrors trine::detail::ModelArrays, which describes the members. Arrays are 2-D, C-contiguous copies."""

    arrays: dict[str, NDArray[np.float64]]
    names: dict[str, list[str]]
    name: str
    version: int
    enums: dict[str, int]
    quantities: list[str]
    texture_bytes: bytes


def model_from_members(*members: Any) -> _core.Model:
    """Unpickles a model. Pickles name this function, so it keeps its name and its arguments."""
    return _core.Model.from_arrays(ModelArrays(*members))


@dataclass(frozen=True)
class _Schema:
    """What the installed MuJoCo's models hold."""

    sizes: list[str]
    options: list[str]
    arrays: list[str]
    quantities: list[str]
    enums: dict[str, int]


@functools.cache
def _schema() -> _Schema:
    import mujoco

    empty = mujoco.MjModel.from_xml_string("<mujoco/>")
    fields = {name: getattr(empty, name) for name in dir(empty) if not name.startswith("_")}
    wanted = [name for name in fields if name.startswith(_PREFIXES) and name != "tex_data"]
    arrays = [name for name in wanted if isinstance(fields[name], np.ndarray)]
    enums = [getattr(mujoco, name).__members__ for name in _ENUMS]
    return _Schema(
        sizes=[name for name, value in fields.items() if name.startswith("n") and isinstance(value, int)],
        options=[
            name for name in dir(empty.opt) if not name.startswith("_") and not callable(getattr(empty.opt, name))
        ],
        arrays=arrays,
        quantities=[name for name in arrays if fields[name].dtype == empty.qpos0.dtype],
        # Counts, such as mjNGEOMTYPES, have no underscore.
        enums={name: int(value) for members in enums for name, value in members.items() if "_" in name},
    )


def _rows(array: NDArray[Any]) -> NDArray[np.float64]:
    return array.astype(np.float64, order="C").reshape(len(array), math.prod(array.shape[1:]))


def _name_at(names: bytes, address: int) -> str:
    return names[address : names.index(0, address)].decode(errors="replace")


def arrays_of(model: object) -> ModelArrays:
    """Copies the model as it is now, with any edits. Raises TypeError if it is not a mujoco.MjModel."""
    import mujoco

    if not isinstance(model, mujoco.MjModel):
        raise TypeError(f"model must be a mujoco.MjModel, not {type(model).__name__}")
    schema = _schema()
    sizes = np.array([getattr(model, name) for name in schema.sizes], np.float64)
    arrays = dict(zip(schema.sizes, sizes.reshape(-1, 1, 1), strict=True))
    arrays |= {f"opt.{name}": np.array(getattr(model.opt, name), np.float64, ndmin=2) for name in schema.options}
    arrays |= {name: _rows(getattr(model, name)) for name in schema.arrays}
    for name in _VISUAL_SETTINGS:
        value = operator.attrgetter(name.replace("global", "global_"))(model)
        arrays[name] = np.array(value, np.float64, ndmin=2)
    text = model.names
    names = {
        element: [_name_at(text, address) for address in getattr(model, addresses).tolist()]
        for element, addresses in _NAME_ADDRESSES.items()
    }
    return ModelArrays(
        arrays,
        names,
        _name_at(text, 0),
        mujoco.mj_version(),
        dict(schema.enums),
        list(schema.quantities),
        model.tex_data.tobytes(),
    )
