"""Runs MuJoCo Playground on Trine: call `install()` before loading an environment."""

from types import SimpleNamespace
from typing import Any

import jax
from mujoco import mjx
from mujoco_playground._src import mjx_env

from trine import jax as trine_jax
from trine._errors import InputError

__all__ = ["OUTPUTS", "install"]

OUTPUTS = (
    "actuator_force", "geom_xmat", "geom_xpos", "qacc", "qfrc_actuator", "sensordata", "site_xmat", "site_xpos",
    "subtree_com", "xanchor", "xipos", "xmat", "xpos", "xquat",
)  # fmt: skip
"""What Playground's own environments read."""


@jax.tree_util.register_pytree_with_keys_class
class _Model(trine_jax.Model):
    impl = SimpleNamespace(value="trine")


def install(more_outputs: tuple[str, ...] = ()) -> None:
    """Replaces the calls of MJX that Playground makes, in this process. Your own environment may read more outputs."""

    def put_model(mjm: Any, **_: Any) -> _Model:
        return _Model(trine_jax.put_model(mjm)._static, {})

    def make_data(model: Any, **_: Any) -> trine_jax.Data:
        return trine_jax.make_data(model if isinstance(model, _Model) else put_model(model), (*OUTPUTS, *more_outputs))

    def step(model: _Model, data: trine_jax.Data, action: jax.Array, n_substeps: int = 1) -> trine_jax.Data:
        return trine_jax.step(model, data.replace(ctrl=action), n_substeps)

    def create_render_context(*_: Any, **__: Any) -> None:
        raise InputError("Trine has no cameras under JAX, so it cannot run environments with vision=True")

    mjx.put_model, mjx.make_data, mjx.create_render_context = put_model, make_data, create_render_context
    mjx.step, mjx.forward, mjx_env.step = trine_jax.step, trine_jax.forward, step
