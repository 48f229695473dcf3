"""Remembers recent imports. An MjModel may be edited in place, so they are known by their contents."""

import hashlib
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, NamedTuple, TypeVar

from trine._arrays import ModelArrays, arrays_of
from trine.lib import _core

_Value = TypeVar("_Value")


class Recent(Generic[_Value]):
    """The last few values that were used. Each is with one borrower at a time."""

    def __init__(self, room: int) -> None:
        self._room, self._lock = room, threading.Lock()
        self._values: dict[bytes, _Value] = {}

    @contextmanager
    def borrow(self, key: bytes, make: Callable[[], _Value]) -> Iterator[_Value]:
        with self._lock:
            value = self._values.pop(key, None)
            self._trim(self._room - 1)  # first, so that its memory serves the new one
        if value is None:
            value = make()
        yield value
        with self._lock:
            self._values[key] = value
            self._trim(self._room)

    def clear(self) -> None:
        with self._lock:
            self._trim(0)

    def _trim(self, count: int) -> None:
        while len(self._values) > count:
            del self._values[next(iter(self._values))]


class Import(NamedTuple):
    digest: bytes
    model: _core.Model


_models = Recent[_core.Model](room=4)


def _digest(model: ModelArrays) -> bytes:
    digest = hashlib.sha256(repr((model.name, model.names)).encode())
    for array in model.arrays.values():  # the sizes are among them, so no two models give the same bytes
        digest.update(array.data)
    return digest.digest()


def import_model(mjmodel: object) -> Import:
    arrays = arrays_of(mjmodel)
    digest = _digest(arrays)
    with _models.borrow(digest, lambda: _core.Model.from_arrays(arrays)) as model:
        return Import(digest, model)
