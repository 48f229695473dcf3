"""One data field of many worlds, as an array that lives on their device."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trine import _check
from trine._dlpack import DEFAULT_STREAM, DeviceArray, is_on_gpu
from trine.lib import _core


def element_shape(info: _core.FieldInfo) -> tuple[int, ...]:
    """Of what Warp takes for one element: a scalar, a vector or a matrix."""
    return () if info.columns == 1 else (3, 3) if info.columns == 9 else (info.columns,)


def row_shape(info: _core.FieldInfo, shape: list[int]) -> tuple[int, ...]:
    """The axes of a field's shape in one world that are not those of its element."""
    return tuple(shape[:-1] if info.columns > 1 else shape)


class Array(DeviceArray):
    """Values whose first index is the world, or a row of all worlds' contacts. DLPack shares them without a copy."""

    __slots__ = ("_field", "_full_shape", "_info", "_shape", "_stream", "_worlds")

    def __init__(self, worlds: _core.Worlds, field: _core.Field, stream: int) -> None:
        super().__init__(field.name, *worlds.device())
        self._worlds, self._field, self._stream = worlds, field, stream or DEFAULT_STREAM
        self._info = _core.field_info(field)
        self._shape = (worlds.count(), *row_shape(self._info, worlds.shape(field)))
        if self._info.lists_contacts:
            self._shape = (1,) if field == _core.Field.nacon else (math.prod(self._shape),)
        self._full_shape = (*self._shape, *element_shape(self._info))

    @property
    def shape(self) -> tuple[int, ...]:
        """As in Warp, where a vector is one element: (nworld, nbody) for xpos, whose numpy() adds the 3."""
        return self._shape

    def numpy(self) -> NDArray[Any]:
        """A copy on the host. It waits for the steps that are queued."""
        values = np.empty(self._worlds.count() * math.prod(self._worlds.shape(self._field)), np.float32)
        self._worlds.read(self._field, values)
        return values[: math.prod(self._full_shape)].reshape(self._full_shape).astype(self._info.dtype, copy=False)

    def assign(self, src: Any) -> None:
        """Copies values that have the shape of numpy(). Those on the same GPU stay there, and must be float32."""
        if is_on_gpu(src, *self._worlds.device()):
            self._worlds.write_from_device(self._field, self._full_shape, src.__dlpack__(stream=self._stream))
        else:
            self._worlds.write(self._field, _check.floats(self._name, src, self._full_shape))

    def _view(self, stream: int | None) -> Any:
        return self._worlds.view(self._field, self._full_shape, stream)

    def __repr__(self) -> str:
        return f"<trine array {self._name} of shape {self.shape}>"
