"""The base class of arrays that live on a device, with NumPy's and DLPack's protocols."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from trine import _check
from trine._errors import InputError

# DLPack's device types, and its special stream handles.
CPU, CUDA = 1, 2
DEFAULT_STREAM, NO_STREAM = 1, -1


def is_on_gpu(array: Any, backend: str, index: int) -> bool:
    """Whether another library's array is on the CUDA device that we compute on."""
    return (
        backend == "cuda" and hasattr(array, "__dlpack_device__") and tuple(array.__dlpack_device__()) == (CUDA, index)
    )


class DeviceArray(ABC):
    __slots__ = ("_device", "_name")
    _is_result = False
    """Nothing reads what a consumer writes to it, so under Vulkan a copy on the host serves as well as a view."""

    def __init__(self, name: str, backend: str, index: int) -> None:
        self._name = name
        self._device = {"cpu": (CPU, 0), "cuda": (CUDA, index)}.get(backend)

    @abstractmethod
    def numpy(self) -> NDArray[Any]:
        """A copy on the host."""

    @abstractmethod
    def _view(self, stream: int | None) -> Any:
        """A view of the device's memory, for a consumer that works on that stream."""

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise InputError(f"{self._name} needs a copy; on the CPU, numpy.from_dlpack gives a view")
        return np.asarray(self.numpy(), dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        if self._device is None and self._is_result:
            return CPU, 0
        if self._device is None:
            raise BufferError(
                f"DLPack cannot share {self._name} under Vulkan; use .numpy(), or the cuda or cpu backend"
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
            view = self._view(self._consumer(stream))
        elif wanted == (CPU, 0) and copy is not False:
            view = self.numpy()
        else:
            raise BufferError(f"DLPack gives {self._name} as a view on its own device, or as a copy on the CPU")
        # NumPy 1 does not know the keyword.
        return view.__dlpack__() if max_version is None else view.__dlpack__(max_version=max_version)

    def _consumer(self, stream: int | None) -> int | None:
        if self._device == (CPU, 0) or stream == NO_STREAM:
            return None
        return DEFAULT_STREAM if stream is None else _check.integer("stream", stream, 0, 2**64 - 1)
