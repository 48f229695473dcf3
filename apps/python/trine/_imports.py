"""A cache of imported models. An MjModel may be edited in place, so the key is a digest of its contents."""

import hashlib
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, NamedTuple, TypeVar

from trine._arrays import ModelArrays, arrays_of
from trine._model import Model
from trine.lib import _core

_Value = TypeVar("_Value")


class LruCache(Generic[_Value]):
    """The most recently used values. A value leaves the cache while it is borrowed, so threads never share it."""

    def __init__(self, capacity: int) -> None:
        self._capacity, self._lock = capacity, threading.Lock()
        self._values: dict[bytes, _Value] = {}

    @contextmanager
    def borrow(self, key: bytes, make: Callable[[], _Value]) -> Iterator[_Value]:
        with self._lock:
            value = self._values.pop(key, None)
            self._trim(self._capacity - 1)  # before make(), so that the evicted value's memory is free
        if value is None:
            value = make()
        yield value
        with self._lock:
            self._values[key] = value
            self._trim(self._capacity)

    def clear(self) -> None:
        with self._lock:
            self._trim(0)

    def _trim(self, count: int) -> None:
        while len(self._values) > count:
            del self._values[next(iter(self._values))]


class Import(NamedTuple):
    digest: bytes
    model: _core.Model


_models = LruCache[_core.Model](capacity=4)


def _digest(model: ModelArrays) -> bytes:
    digest = hashlib.sha256(repr((model.name, model.names)).encode())
    for array in model.arrays.values():  # the sizes are among them, so no two models give the same bytes
        digest.update(array.data)
    return digest.digest()


def import_model(mjmodel: object) -> Import:
    """From an MjModel, or from a trine.Model, which cannot be edited and so needs no digest of its contents."""
    if isinstance(mjmodel, Model):
        return Import(str(id(mjmodel._core)).encode(), mjmodel._core)
    arrays = arrays_of(mjmodel)
    digest = _digest(arrays)
    with _models.borrow(digest, lambda: _core.Model.from_arrays(arrays)) as model:
        return Import(digest, model)
