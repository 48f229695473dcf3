"""One field of many worlds, as an array that lives on their device."""

from typing import Any

import numpy as np

from trine import _check
from trine._check import Floats
from trine._dlpack import DEFAULT_STREAM, DeviceArray, is_on_gpu
from trine._model import WIDTHS
from trine.lib import _core


class Array(DeviceArray):
    """World-first float32 values, which DLPack shares without a copy."""

    __slots__ = ("_extents", "_stream", "_worlds")

    def __init__(self, worlds: _core.Worlds, field: str, extents: tuple[int, ...], stream: int) -> None:
        super().__init__(field, *worlds.device())
        self._worlds, self._extents, self._stream = worlds, extents, stream or DEFAULT_STREAM

    @property
    def shape(self) -> tuple[int, ...]:
        """As in Warp, where a vector is one element: (nworld, nbody) for xpos, whose numpy() adds the 3."""
        return self._extents[:-1] if self._name in WIDTHS else self._extents

    def numpy(self) -> Floats:
        """A copy on the host. It waits for the steps that are queued."""
        values = np.empty(self._extents, np.float32)
        self._worlds.read(self._name, values)
        return values

    def assign(self, src: Any) -> None:
        """Copies values that have the shape of numpy(). Those on the same GPU stay there, and must be float32."""
        if is_on_gpu(src, *self._worlds.device()):
            self._worlds.write_from_device(self._name, self._extents, src.__dlpack__(stream=self._stream))
        else:
            self._worlds.write(self._name, _check.floats(self._name, src, self._extents))

    def _view(self, stream: int | None) -> Any:
        return self._worlds.view(self._name, self._extents, stream)

    def __repr__(self) -> str:
        return f"<trine array {self._name} of shape {self.shape}>"
