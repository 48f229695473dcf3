"""One field of many worlds, as an array that lives on their device."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from trine import _check
from trine._check import Floats
from trine._errors import InputError
from trine._model import WIDTHS
from trine.lib import _core

# DLPack's numbers.
_CPU, _CUDA = 1, 2
_DEFAULT_STREAM, _NO_STREAM = 1, -1


class Array:
    """World-first float32 values, which DLPack shares without a copy."""

    __slots__ = ("_device", "_extents", "_field", "_stream", "_worlds")

    def __init__(self, worlds: _core.Worlds, field: str, extents: tuple[int, ...], stream: int) -> None:
        self._worlds, self._field, self._extents, self._stream = worlds, field, extents, stream or _DEFAULT_STREAM
        backend, index = worlds.device()
        self._device = {"cpu": (_CPU, 0), "cuda": (_CUDA, index)}.get(backend)

    @property
    def shape(self) -> tuple[int, ...]:
        """As in Warp, where a vector is one element: (nworld, nbody) for xpos, whose numpy() adds the 3."""
        return self._extents[:-1] if self._field in WIDTHS else self._extents

    def numpy(self) -> Floats:
        """A copy on the host. It waits for the steps that are queued."""
        values = np.empty(self._extents, np.float32)
        self._worlds.read(self._field, values)
        return values

    def assign(self, src: Any) -> None:
        """Copies values that have the shape of numpy(). Those on the same GPU stay there, and must be float32."""
        if self._shares_gpu_with(src):
            self._worlds.write_from_device(self._field, self._extents, src.__dlpack__(stream=self._stream))
        else:
            self._worlds.write(self._field, _check.floats(self._field, src, self._extents))

    def _shares_gpu_with(self, other: Any) -> bool:
        on_gpu = self._device is not None and self._device[0] == _CUDA
        return on_gpu and hasattr(other, "__dlpack_device__") and tuple(other.__dlpack_device__()) == self._device

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise InputError(f"{self._field} needs a copy; on the CPU, numpy.from_dlpack gives a view")
        return np.asarray(self.numpy(), dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        if self._device is None:
            raise BufferError(
                f"DLPack cannot share {self._field} under Vulkan; use .numpy(), or the cuda or cpu backend"
            )
        return self._device

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """While the view lives, our work and that of its stream happen in the order in which they were queued."""
        wanted = self.__dlpack_device__() if dl_device is None else tuple(dl_device)
        if wanted == self._device and not copy:
            view = self._worlds.view(self._field, self._extents, self._consumer(stream))
        elif wanted == (_CPU, 0) and copy is not False:
            view = self.numpy()
        else:
            raise BufferError(f"DLPack gives {self._field} as a view on its own device, or as a copy on the CPU")
        # NumPy 1 does not know the keyword.
        return view.__dlpack__() if max_version is None else view.__dlpack__(max_version=max_version)

    def _consumer(self, stream: int | None) -> int | None:
        if self._device == (_CPU, 0) or stream == _NO_STREAM:
            return None
        return _DEFAULT_STREAM if stream is None else _check.integer("stream", stream, 0, 2**64 - 1)

    def __repr__(self) -> str:
        return f"<trine array {self._field} of shape {self.shape}>"
