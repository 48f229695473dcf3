"""Settings that replace the values of a task's or a deck's file, as --set does."""

import json
from collections.abc import Mapping, Sequence

import numpy as np

from trine import _check
from trine._errors import InputError


def _toml(key: str, value: object) -> str:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, bool | str):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, int | float):
        return repr(value)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{name} = {_toml(key, item)}" for name, item in value.items()) + "}"
    if isinstance(value, Sequence):
        return "[" + ", ".join(_toml(key, item) for item in value) + "]"
    raise InputError(f"the setting {key} must be a number, a string, a list or a dictionary, and is {value!r}")


def lines(settings: Mapping[str, object] | None) -> list[str]:
    """The settings as lines of TOML, which the compiled module takes."""
    settings = {} if settings is None else settings
    _check.instance("settings", settings, Mapping)
    return [f"{key} = {_toml(key, value)}" for key, value in settings.items()]
