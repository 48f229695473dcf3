"""What the decks of a plasma and of a tokamak share."""

import os
from collections.abc import Callable, Mapping
from time import perf_counter
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from trine import _check, _settings
from trine._errors import InputError

Doubles: TypeAlias = NDArray[np.float64]
Backend: TypeAlias = Literal["auto", "cuda", "vulkan", "cpu"]

_BATCH_SECONDS = 0.05  # Python handles Ctrl-C only between batches of steps


def source(
    caller: str, file: str | os.PathLike[str] | None, text: str | None, settings: Mapping[str, object] | None
) -> tuple[str | None, str, list[str]]:
    """The file, the text and the settings, as the core takes them."""
    if (file is None) == (text is None):
        raise TypeError(f"{caller} takes either a deck's file or its text")
    if text is not None:
        _check.instance("text", text, str)
    if isinstance(file, str) and "\n" in file:
        raise InputError("file has several lines; pass a deck's text as text=")
    return None if file is None else os.fspath(file), text or "", _settings.lines(settings)


def step_in_batches(step: Callable[[int], None], count: int) -> None:
    left, batch = _check.integer("count", count, 0, 2**63 - 1), 1
    while left > 0:
        batch, began = min(batch, left), perf_counter()
        step(batch)
        left -= batch
        batch = 2 * batch if perf_counter() - began < _BATCH_SECONDS else (batch + 1) // 2
