"""Converts arguments, with errors that name them."""

import math
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from trine._errors import InputError

Floats: TypeAlias = NDArray[np.float32]


def on_host(name: str, value: Any) -> NDArray[Any]:
    """A NumPy array of a list, or of an array from NumPy, PyTorch, JAX or Warp on any device."""
    try:
        if hasattr(value, "cpu"):
            value = value.cpu()
        if hasattr(value, "numpy"):
            value = value.numpy()
        if hasattr(value, "__dlpack__") and not hasattr(value, "__array__"):
            value = np.from_dlpack(value)
        return np.asarray(value)
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise InputError(f"{name} cannot be read as an array: {error}") from error


def numbers(name: str, value: object) -> NDArray[Any]:
    array = on_host(name, value)
    if array.dtype.kind not in "bfiu":
        raise InputError(f"{name} must hold real numbers, and has dtype {array.dtype}")
    return array


def floats(name: str, value: object, shape: tuple[int, ...] | None = None) -> Floats:
    array = numbers(name, value)
    if shape is not None:
        has_shape(name, array, shape)
    return np.asarray(array, np.float32, order="C")


def has_shape(name: str, array: NDArray[Any], *shapes: tuple[int, ...]) -> None:
    if array.shape not in shapes:
        raise InputError(
            f"{name} must have shape {' or '.join(map(str, dict.fromkeys(shapes)))}, and has {array.shape}"
        )


def integer(name: str, value: object, least: int = 1, most: int = 2**31 - 1) -> int:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise InputError(f"{name} must be an integer from {least} to {most}, and is {value!r}")
    return int(value)


def real(name: str, value: object) -> float:
    return float(value) if isinstance(value, Real) else float(floats(name, value, ()))


def finite(name: str, value: object) -> float:
    number = real(name, value)
    if not math.isfinite(number):
        raise InputError(f"{name} must be finite, and is {number}")
    return number


def instance(name: str, value: object, kind: type) -> None:
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be a {kind.__name__}, not {type(value).__name__}")


def strings(name: str, value: Sequence[str]) -> list[str]:
    """One string stands for a list of one."""
    items = [value] if isinstance(value, str) else list(value)
    for item in items:
        instance(f"each of {name}", item, str)
    return items
