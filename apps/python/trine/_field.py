"""One data field of many worlds, as an array that lives on their device."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from trine import _check
from trine._dlpack import DEFAULT_STREAM, DeviceArray, is_on_gpu
from trine.lib import _core


class Array(DeviceArray):
    """Values whose first index is the world. DLPack shares them without a copy."""

    __slots__ = ("_field", "_full_shape", "_info", "_stream", "_worlds")

    def __init__(self, worlds: _core.Worlds, field: _core.Field, stream: int) -> None:
        super().__init__(field.name, *worlds.device())
        self._worlds, self._field, self._stream = worlds, field, stream or DEFAULT_STREAM
        self._info = _core.field_info(field)
        self._full_shape = (worlds.count(), *worlds.shape(field))

    @property
    def shape(self) -> tuple[int, ...]:
        """As in Warp, where a vector is one element: (nworld, nbody) for xpos, whose numpy() adds the 3."""
        return self._full_shape[:-1] if self._info.columns > 1 else self._full_shape

    def numpy(self) -> NDArray[Any]:
        """A copy on the host. It waits for the steps that are queued."""
        values = np.empty(self._full_shape, np.float32)
        self._worlds.read(self._field, values)
        return values.astype(self._info.dtype, copy=False)

    def assign(self, src: Any) -> None:
        """Copies values that have the shape of numpy(). Those on the same GPU stay there, and must be float32."""
        if is_on_gpu(src, *self._worlds.device()):
            self._worlds.write_from_device(self._field, src.__dlpack__(stream=self._stream))
        else:
            self._worlds.write(self._field, _check.floats(self._name, src, self._full_shape))

    def _view(self, stream: int | None) -> Any:
        return self._worlds.view(self._field, stream)

    def __repr__(self) -> str:
        return f"<trine array {self._name} of shape {self.shape}>"
