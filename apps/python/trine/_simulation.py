"""The settings that worlds, rollouts and planners share. The library holds their defaults."""

from collections.abc import Mapping
from typing import Any, Literal, TypedDict

from numpy.typing import ArrayLike

from trine import _check
from trine._check import Floats
from trine._errors import InputError
from trine._field import element_shape
from trine.lib import _core


class Simulation(TypedDict, total=False):
    backend: Literal["auto", "cuda", "vulkan", "cpu"]
    device: int | None
    threads: int
    contact: Literal["mujoco", "anchored", "comfree"]
    max_contacts: int
    sweeps: int
    comfree_stiffness: float
    comfree_damping: float
    parameters: Mapping[str, ArrayLike]


def _any_model_shape(field: _core.FieldInfo) -> tuple[int, ...]:
    """In one world, with -1 for the number of bodies, dofs, geoms and so on."""
    return (*([] if field.rows == "1" else [-1]), *element_shape(field))


_PARAMETER_SHAPES = {field.name: _any_model_shape(field) for field in _core.model_fields()}


def shape_parameters(flat: Mapping[str, Floats], worlds: int) -> dict[str, Floats]:
    return {name: values.reshape(worlds, *_PARAMETER_SHAPES[name]) for name, values in flat.items()}


def _parameter(name: str, values: ArrayLike, worlds: int) -> Floats:
    if name not in _PARAMETER_SHAPES:
        raise InputError(f"parameters has '{name}', which is not one of {', '.join(_PARAMETER_SHAPES)}")
    array = _check.floats(name, values)
    shape = (worlds, *_PARAMETER_SHAPES[name])
    if array.ndim != len(shape) or any(wanted not in (-1, has) for wanted, has in zip(shape, array.shape, strict=True)):
        raise InputError(f"{name} must have shape {str(shape).replace('-1', 'n')}, and has {array.shape}")
    return array


def settings(given: Mapping[str, Any], worlds: int) -> dict[str, Any]:
    """The settings as the compiled module takes them. That module checks everything but the parameters' shapes."""
    if given.get("contact") == "mujoco" and given.get("sweeps"):
        raise InputError("sweeps is for the contact mode anchored, and mujoco takes the model's own iterations")
    parameters = given.get("parameters", {})
    _check.instance("parameters", parameters, Mapping)
    return {**given, "parameters": {name: _parameter(name, values, worlds) for name, values in parameters.items()}}
