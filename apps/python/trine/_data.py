"""MuJoCo Warp's Data: the arrays of many worlds."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trine import _check, _missing
from trine._dlpack import DEFAULT_STREAM, is_on_gpu
from trine._errors import InputError
from trine._field import Array
from trine._imports import Import
from trine.lib import _core

_CONTACT_MEMBERS = [name.removeprefix("contact_") for name in _core.Field.__members__ if name.startswith("contact_")]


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
            raise _missing.missing("Data", name, _missing.DATA, _core.Field.__members__)
        self._worlds.request(_core.Field[name])
        array: Array = vars(self).setdefault(name, Array(self._worlds, _core.Field[name], self._stream))
        return array

    def __dir__(self) -> set[str]:
        return {*super().__dir__(), *_core.Field.__members__}

    @property
    def contact(self) -> Contact:
        return Contact(self)

    @property
    def naconmax(self) -> int:
        """The rows of each of contact's arrays."""
        return self.nworld * self._worlds.shape(_core.Field.contact_dist)[0]

    @property
    def diverged(self) -> NDArray[np.bool_]:
        """For each world, whether its state has become NaN, and has not been rewritten and stepped since."""
        return self._worlds.trouble()[0, :]

    @property
    def overflowed(self) -> NDArray[np.bool_]:
        """For each world, whether it has dropped contacts since it was reset. A higher nconmax cures that."""
        return self._worlds.trouble()[1, :]

    @property
    def unconverged(self) -> NDArray[np.bool_]:
        """For each world, whether the solver has given up in some step since it was reset."""
        return self._worlds.trouble()[2, :]


@dataclass(frozen=True, eq=False)
class Contact:
    """The contacts of all worlds, in the first `nacon` rows of dist, pos, frame, geom, worldid and so on."""

    _data: Data = field(repr=False)

    def __getattr__(self, name: str) -> Array:
        if name not in _CONTACT_MEMBERS:
            raise _missing.missing("Contact", name, _missing.CONTACT, _CONTACT_MEMBERS)
        array: Array = getattr(self._data, f"contact_{name}")
        return array


class HostArray(np.ndarray[Any, Any]):
    """A NumPy array that also has the numpy() of Warp's."""

    def numpy(self) -> NDArray[Any]:
        return np.asarray(self)


def as_output(d: Data, name: str, array: Any) -> Any:
    """An array that a call fills, as the compiled module takes it."""
    if is_on_gpu(array, *d._worlds.device()):
        return array.__dlpack__(stream=d._stream or DEFAULT_STREAM)
    if not hasattr(array, "__dlpack__") or (isinstance(array, np.ndarray) and not array.flags.writeable):
        raise TypeError(f"{name} must be an array that can be written, and is a {type(array).__name__}")
    return array


def as_input(d: Data, name: str, array: Any, dtype: type[np.float32 | np.int32]) -> Any:
    """An array that a call reads. One on our GPU stays there, and any other is converted on the host."""
    if is_on_gpu(array, *d._worlds.device()):
        return array.__dlpack__(stream=d._stream or DEFAULT_STREAM)
    values = _check.numbers(name, array)
    if dtype is np.int32 and values.dtype.kind == "f" and values.size > 0:
        raise InputError(f"{name} must hold integers, and has dtype {values.dtype}")
    return np.asarray(values, dtype, order="C")


def as_mask(d: Data, name: str, mask: Any) -> Any:
    """Booleans on our GPU stay there."""
    if mask is None:
        return None
    if is_on_gpu(mask, *d._worlds.device()) and "bool" in str(getattr(mask, "dtype", "")):
        return mask.__dlpack__(stream=d._stream or DEFAULT_STREAM)
    values = _check.on_host(name, mask)
    if values.dtype.kind not in "biu":
        raise InputError(f"{name} must hold booleans or integers, and has dtype {values.dtype}")
    return np.asarray(values != 0)
