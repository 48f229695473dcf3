"""MuJoCo Warp's Model: a model's arrays, of which the model fields of docs/fields.md can be written for each world.

On the device a model field belongs to the worlds that read it. So a Model that has been changed joins the first Data
that it is then used with, and from then on its arrays are that Data's.
"""

from __future__ import annotations

import copy
import weakref
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trine import _check, _model
from trine._data import Data, HostArray
from trine._dlpack import DeviceArray
from trine._errors import InputError
from trine._field import element_shape, row_shape
from trine._imports import Import
from trine.lib import _core

OPTION_FIELDS = frozenset(info.name for info in _core.model_fields() if info.rows == "1")
MODEL_FIELDS = frozenset(_core.ModelField.__members__) - OPTION_FIELDS

latest_data: weakref.WeakValueDictionary[bytes, Data] = weakref.WeakValueDictionary()
"""By the digest of its model."""


def default_of(model: _core.Model, name: str) -> NDArray[Any]:
    """A model field's values in the model itself."""
    info = _core.field_info(_core.ModelField[name])
    values = model.find_array(f"opt.{name}" if name in OPTION_FIELDS else name)
    shape = (*row_shape(info, model.shape(info)), *element_shape(info))
    return np.zeros(shape, info.dtype) if values is None else values.reshape(shape).astype(info.dtype)


class Constants:
    """A model's sizes, options and arrays by their names in MjModel, such as "nq" and "opt.timestep"."""

    def __init__(self, source: Any, model: _core.Model) -> None:
        self._mjm, self._model = (None if isinstance(source, _model.Model) else copy.copy(source)), model

    def find(self, name: str) -> Any:
        """None if there is no such member. A trine.Model holds every array as float64."""
        if self._mjm is not None:
            owner, _, member = name.rpartition(".")
            value = getattr(self._mjm.opt if owner else self._mjm, member, None)
            return value if isinstance(value, np.ndarray | int | float) else None
        values = self._model.find_array(name)
        if values is None or "_" in name.partition(".")[0]:
            return values if values is None or values.shape[1] != 1 else values[:, 0]
        return values[0] if values.size != 1 else int(values[0, 0]) if values[0, 0].is_integer() else values[0, 0]


class ConstantArray(HostArray):
    def assign(self, src: Any) -> None:
        raise InputError("Trine cannot change this array on the device; edit the MjModel, and put it again")


class ModelArray(DeviceArray):
    """A model field. Its first axis has one copy that all worlds share, or one for each."""

    __slots__ = ("_field", "_model", "_pending", "_shape_of_copy")

    def __init__(self, model: Model, name: str) -> None:
        super().__init__(name, "cpu", 0)
        self._model, self._field = model, _core.ModelField[name]
        self._pending = default_of(model._import.model, name)[None]
        self._shape_of_copy = self._pending.shape[1:]

    @property
    def shape(self) -> tuple[int, ...]:
        """As in Warp, where a vector is one element."""
        full = self._full_shape()
        return full[: len(full) - len(element_shape(_core.field_info(self._field)))]

    def numpy(self) -> NDArray[Any]:
        data = self._model._data
        if data is None:
            return self._pending.copy()
        return data._worlds.read_model(self._field).reshape(self._full_shape()).astype(self._pending.dtype)

    def assign(self, src: Any) -> None:
        """Copies values, through the host, for all worlds alike or for each: the first axis is 1 or nworld."""
        values = _check.floats(self._name, src)
        if values.shape[1:] != self._shape_of_copy or values.ndim == 0:
            shape = ", ".join(["1 or nworld", *map(str, self._shape_of_copy)])
            raise InputError(f"{self._name} must have shape ({shape}), and has {values.shape}")
        if self._model._data is None:
            self._pending = values.astype(self._pending.dtype)
            self._model._edited.add(self._name)
        else:
            self._write(self._model._data, values)

    def _write(self, data: Data, values: NDArray[Any]) -> None:
        if len(values) not in (1, data.nworld):
            raise InputError(f"{self._name} must have 1 or {data.nworld} copies, and has {len(values)}")
        data._worlds.write_model(self._field, np.asarray(values, np.float32, order="C"))

    def _full_shape(self) -> tuple[int, ...]:
        data = self._model._data
        return (len(self._pending) if data is None else data._worlds.copies(self._field), *self._shape_of_copy)

    def _joined_data(self) -> Data:
        data = self._model._data or latest_data.get(self._model._import.digest)
        if data is None:
            raise BufferError(f"{self._name} is on no device yet; call make_data or put_data first")
        self._model._join(data)
        DeviceArray.__init__(self, self._name, *data._worlds.device())
        return data

    def __dlpack_device__(self) -> tuple[int, int]:
        self._joined_data()
        return super().__dlpack_device__()

    def __dlpack__(self, **keywords: Any) -> Any:
        self._joined_data()
        return super().__dlpack__(**keywords)

    def _view(self, stream: int | None) -> Any:
        return self._joined_data()._worlds.view_model(self._field, self._full_shape(), stream)

    def __repr__(self) -> str:
        return f"<trine model array {self._name} of shape {self.shape}>"


class Option:
    """`m.opt`: an array for each model field that is in mjOption, and the other options as numbers."""

    _model: Model

    def __init__(self, model: Model) -> None:
        vars(self)["_model"] = model

    def __getattr__(self, name: str) -> Any:
        if name in OPTION_FIELDS:
            return self._model._array(name)
        value = None if name.startswith("_") else self._model._constants.find(f"opt.{name}")
        if value is None:
            raise AttributeError(f"Trine's Option has no {name!r}; see docs/warp.md")
        return _constant([value]) if name == "timestep" else value

    def __setattr__(self, name: str, values: Any) -> None:
        if name not in OPTION_FIELDS:
            raise AttributeError(f"Trine cannot change opt.{name} on the device; edit the MjModel, and put it again")
        self._model._array(name).assign(values)


class Model:
    """What put_model gives. Setting a model field, as in `m.body_mass = values`, is the same as its assign()."""

    _import: Import
    _constants: Constants
    _arrays: dict[str, ModelArray]
    _edited: set[str]
    _data: Data | None

    def __init__(self, imported: Import, constants: Constants, batch_sizes: Mapping[str, int]) -> None:
        vars(self).update(_import=imported, _constants=constants, _arrays={}, _edited=set(), _data=None)
        for name, count in batch_sizes.items():
            if name not in _core.ModelField.__members__:
                raise InputError(f"batch_sizes has {name!r}, which Trine cannot vary; see docs/fields.md")
            array = self._array(name)
            array.assign(np.repeat(array.numpy(), _check.integer(f"batch_sizes[{name!r}]", count), axis=0))

    @property
    def opt(self) -> Option:
        return Option(self)

    def __getattr__(self, name: str) -> Any:
        if name in MODEL_FIELDS:
            return self._array(name)
        value = None if name.startswith("_") else self._constants.find(name)
        if value is None:
            raise AttributeError(f"Trine's Model has the sizes and arrays of MjModel, and no {name!r}")
        return _constant(value) if isinstance(value, np.ndarray) else value

    def __setattr__(self, name: str, values: Any) -> None:
        if name not in MODEL_FIELDS:
            raise AttributeError(f"Trine cannot change {name} on the device; edit the MjModel, and put it again")
        self._array(name).assign(values)

    def _array(self, name: str) -> ModelArray:
        if name not in self._arrays:
            self._arrays[name] = ModelArray(self, name)
        return self._arrays[name]

    def _join(self, data: Data) -> None:
        if self._data is data:
            return
        if self._data is not None:
            raise InputError("m has been changed, and its arrays are those of another Data; call put_model again")
        for name in sorted(self._edited):
            self._arrays[name]._write(data, self._arrays[name]._pending)
        vars(self)["_data"] = data


def worlds_of(m: Model, d: Data, *, changes_model: bool = False) -> _core.Worlds:
    _check.instance("m", m, Model)
    _check.instance("d", d, Data)
    if m._import.digest != d._import.digest:
        raise InputError("m and d come from different models; after editing an MjModel, make both again")
    if changes_model or m._edited or m._data is not None:
        m._join(d)
    return d._worlds


def _constant(values: Any) -> ConstantArray:
    array = np.asarray(values).view(ConstantArray)
    array.flags.writeable = False
    return array
