"""A functional step for JAX, with the calls of MJX. It works under jit, vmap and scan, and has no derivative."""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import jax
import jax.numpy as jnp
import numpy as np

from trine import _check, _model
from trine._errors import InputError
from trine._field import element_shape, row_shape
from trine._imports import import_model
from trine._warp_model import MODEL_FIELDS, OPTION_FIELDS, Constants, default_of
from trine.lib import _core

if TYPE_CHECKING:
    import mujoco
    from typing_extensions import Self

__all__ = ["DEFAULT_OUTPUTS", "Data", "Model", "forward", "make_data", "put_model", "step"]

DEFAULT_OUTPUTS = ("sensordata", "xpos", "xquat")
# In the order of a state vector.
_STATE = (
    "time",
    "qpos",
    "qvel",
    "act",
    "qacc_warmstart",
    "ctrl",
    "qfrc_applied",
    "xfrc_applied",
    "eq_active",
    "mocap_pos",
    "mocap_quat",
)

jax.ffi.register_ffi_target("trine_step", _core.xla_handler(False), platform="cpu")
jax.ffi.register_ffi_target("trine_step", _core.xla_handler(True), platform="CUDA")


@dataclass(frozen=True, eq=False)
class _Compiled:
    """The part of a Model that is static under jit."""

    core: _core.Model
    constants: Constants
    max_contacts: int


class _Arrays:
    """A pytree of named arrays."""

    _static: Any
    _arrays: dict[str, Any]

    def __init__(self, static: Any, arrays: Mapping[str, Any]) -> None:
        vars(self).update(_static=static, _arrays=dict(arrays))

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"a {type(self).__name__} cannot be changed; replace({name}=...) gives a new one")

    def tree_flatten_with_keys(self) -> tuple[list[tuple[Any, Any]], tuple[Any, tuple[str, ...]]]:
        names = tuple(sorted(self._arrays))
        return [(jax.tree_util.GetAttrKey(name), self._arrays[name]) for name in names], (self._static, names)

    @classmethod
    def tree_unflatten(cls, structure: tuple[Any, tuple[str, ...]], leaves: Sequence[Any]) -> Self:
        return cls(structure[0], dict(zip(structure[1], leaves, strict=True)))

    def replace(self, **arrays: Any) -> Self:
        return self.tree_replace(arrays)

    def tree_replace(self, arrays: Mapping[str, Any]) -> Self:
        return type(self)(self._static, self._arrays | {self._key(name): value for name, value in arrays.items()})

    def _key(self, name: str) -> str:
        raise NotImplementedError


@jax.tree_util.register_pytree_with_keys_class
class Model(_Arrays):
    """Its leaves are the model fields that have been replaced, as by tree_replace({"opt.gravity": g})."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name == "opt":
            return _Option(self)
        key = name.removeprefix("opt.")
        if key in (OPTION_FIELDS if key != name else MODEL_FIELDS):
            return self._arrays[key] if key in self._arrays else jnp.asarray(default_of(self._static.core, key))
        value = self._static.constants.find(name)
        if value is None:
            raise AttributeError(f"Trine's Model has the sizes and arrays of MjModel, and no {name!r}")
        return value

    def _key(self, name: str) -> str:
        if name not in MODEL_FIELDS and name.removeprefix("opt.") not in OPTION_FIELDS:
            raise InputError(f"Trine cannot vary {name}; docs/fields.md lists the model fields")
        return name.removeprefix("opt.")


@dataclass(frozen=True)
class _Option:
    _model: Model

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, f"opt.{name}")


@jax.tree_util.register_pytree_with_keys_class
class Data(_Arrays):
    """One world's state and inputs, and the outputs that make_data was asked for."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._arrays:
            advice = "name it among make_data's outputs" if name in _core.Field.__members__ else "see docs/warp.md"
            raise AttributeError(f"this Data has no {name!r}; {advice}")
        return self._arrays[name]

    def _key(self, name: str) -> str:
        getattr(self, name)
        return name


def put_model(source: mujoco.MjModel | _model.Model, *, max_contacts: int = 0) -> Model:
    """`max_contacts` is for one world, and 0 chooses from the model."""
    core = import_model(source).model
    return Model(_Compiled(core, Constants(source, core), _check.integer("max_contacts", max_contacts, 0)), {})


def make_data(model: Model, outputs: Sequence[str] = DEFAULT_OUTPUTS) -> Data:
    """At the model's qpos0. The outputs, which are names of docs/fields.md, are zero until `forward` or `step`."""
    _check.instance("model", model, Model)
    core = model._static.core
    names = _check.strings("outputs", outputs)
    for name in names:
        info = _core.field_info(_core.field_named(name))
        if info.writable or info.rows == "nconmax" or info.lists_contacts:
            raise InputError(f"{name} is not an output of a fixed size, and so cannot be among the outputs")
    arrays = {name: np.zeros(*_layout(core, name)) for name in (*_STATE, *names)}
    for name, values in core.initial_state().items():
        if name in _STATE and np.size(values) > 0:
            arrays[name][...] = np.reshape(values, arrays[name].shape)
    return Data(None, {name: jnp.asarray(values) for name, values in arrays.items()} | {"qpos": model.qpos0})


def step(model: Model, data: Data, steps: int = 1) -> Data:
    """As with mj_step, the outputs are those of the state at which the last step began."""
    return _advance(model, data, _check.integer("steps", steps))


def forward(model: Model, data: Data) -> Data:
    return _advance(model, data, 0)


def _layout(core: _core.Model, name: str) -> tuple[tuple[int, ...], str]:
    info = _core.field_info(_core.field_named("qacc" if name == "qacc_warmstart" else name))
    return (*row_shape(info, core.shape(info)), *element_shape(info)), info.dtype


def _flattened(name: str, array: Any, shape: tuple[int, ...], dtype: Any) -> jax.Array:
    if math.prod(jnp.shape(array)) != math.prod(shape):
        raise InputError(f"{name} must have shape {shape}, and has {jnp.shape(array)}; use vmap for many worlds")
    return jnp.asarray(array, dtype).reshape(1, math.prod(shape))


def _advance(model: Model, data: Data, steps: int) -> Data:
    _check.instance("model", model, Model)
    _check.instance("data", data, Data)
    core = model._static.core
    shapes = {name: _layout(core, name)[0] for name in data._arrays}
    outputs = tuple(name for name in sorted(data._arrays) if name not in _STATE and math.prod(shapes[name]) > 0)
    defaults = {name: default_of(core, name) for name in sorted(model._arrays)}
    parameters = {
        name: _flattened(name, model._arrays[name], own.shape, own.dtype) for name, own in defaults.items() if own.size
    }
    parts = [_flattened(name, data._arrays[name], shapes[name], jnp.float32) for name in _STATE]

    call = _batched_call(model._static, tuple(parameters), outputs, steps)
    state, *results = call(jnp.concatenate(parts, axis=1), *parameters.values())
    parts = jnp.split(state, np.cumsum([part.size for part in parts[:-1]]), axis=1)
    arrays = zip((*_STATE, *outputs), (*parts, *results), strict=True)
    return data.tree_replace(
        {
            name: new.reshape(shapes[name]).astype(jnp.result_type(data._arrays[name], _layout(core, name)[1]))
            for name, new in arrays
        }
    )


_functions: dict[tuple[Any, ...], int] = {}


def _function(compiled: _Compiled, worlds: int, parameters: tuple[str, ...], outputs: tuple[str, ...]) -> int:
    key = (compiled.core, compiled.max_contacts, worlds, parameters, outputs)
    if key not in _functions:
        model_fields, fields = [_core.ModelField[name] for name in parameters], [_core.Field[name] for name in outputs]
        _functions[key] = _core.add_xla_function(
            compiled.core, worlds, {"max_contacts": compiled.max_contacts}, model_fields, fields
        )
    return _functions[key]


def _batched_call(compiled: _Compiled, parameters: tuple[str, ...], outputs: tuple[str, ...], steps: int) -> Any:
    """A function of states (worlds, size) and of model fields (1 or worlds, size). vmap makes more worlds of it."""

    def call_once(state: jax.Array, *fields: jax.Array) -> Any:
        worlds = len(state)
        layouts = map(functools.partial(_layout, compiled.core), outputs)
        types = [jax.ShapeDtypeStruct(state.shape, state.dtype)]
        types += [jax.ShapeDtypeStruct((worlds, math.prod(shape)), dtype) for shape, dtype in layouts]
        function = _function(compiled, worlds, parameters, outputs)
        return tuple(
            jax.ffi.ffi_call("trine_step", types)(state, *fields, function=np.int64(function), steps=np.int64(steps))
        )

    def call_for_all(batch: int, batched: Sequence[bool], state: jax.Array, *fields: jax.Array) -> Any:
        worlds = state.shape[-2]

        def merged(array: jax.Array) -> jax.Array:
            return jnp.broadcast_to(array, (batch, worlds, array.shape[-1])).reshape(batch * worlds, -1)

        results = call(merged(state), *(field if field.shape[:-1] == (1,) else merged(field) for field in fields))
        return tuple(result.reshape(batch, worlds, -1) for result in results), (True,) * len(results)

    call: Any = jax.custom_batching.custom_vmap(call_once)
    call.def_vmap(call_for_all)
    return call
