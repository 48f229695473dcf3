"""Runs mjlab on Trine: call `install()` before making an environment, or run `python -m trine.mjlab train TASK`.

mjlab keeps MuJoCo Warp's Model as a container of arrays, which Trine reads in place. Its Data's arrays are Trine's.
"""

import importlib
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import mujoco_warp
import numpy as np
import torch
import warp as wp
from mjlab.sensor import raycast_sensor
from mjlab.sim.sim import Simulation

from trine import mujoco as mjw
from trine._warp_model import MODEL_FIELDS, OPTION_FIELDS
from trine.lib import _core

__all__ = ["install"]

_COMMANDS = ("train", "play", "demo")
_WARP_TYPES = {2: wp.vec2, 3: wp.vec3, 4: wp.quat, 6: wp.spatial_vector, 9: wp.mat33}


def _watch(struct: Any, fields: frozenset[str], used: dict[str, Any]) -> None:
    """From now on `used` has the struct's array for each of the fields that has been read or replaced.

    Whoever has read an array may write to it later. Every other field still has the model's own values.
    """

    class Watched(type(struct)):  # type: ignore[misc]
        def __getattribute__(self, name: str) -> Any:
            value = super().__getattribute__(name)
            if name in fields:
                used[name] = value
            return value

        def __setattr__(self, name: str, value: Any) -> None:
            super().__setattr__(name, value)
            if name in fields:
                used[name] = value

    struct.__class__ = Watched


class _Data:
    """Has MuJoCo Warp's names, and Warp arrays on Trine's memory."""

    def __init__(self, mjm: Any, mjd: Any, nworld: int, nconmax: int | None = None, njmax: int | None = None) -> None:
        self._device = wp.get_device()
        # The default stream is ordered with PyTorch's, and with Warp's.
        where: Any = {"backend": "cuda", "device": self._device.ordinal} if self._device.is_cuda else {"backend": "cpu"}
        self._m, self._d = mjw.put_model(mjm), mjw.put_data(mjm, mjd, nworld, nconmax, **where)
        self._bound: dict[str, Any] = {}
        self.nworld = nworld

    def __getattr__(self, name: str) -> Any:
        ours = getattr(self._d, "qacc" if name == "qacc_warmstart" else name)  # mjlab looks there for NaN
        if not isinstance(ours, mjw.Array):
            return ours
        info = ours._info
        dtype = wp.int32 if info.dtype == "int32" else _WARP_TYPES.get(info.columns, wp.float32)
        if 0 in ours.shape:
            array = wp.zeros(ours.shape, dtype=dtype, device=self._device)
        else:
            array = wp.array(
                ptr=self._d._worlds.address(ours._field), dtype=dtype, shape=ours.shape, device=self._device
            )
            array.trine_owner = self._d
        return vars(self).setdefault(name, array)

    def _pair_with(self, model: Any) -> tuple[mjw.Model, mjw.Data]:
        for name, array in model.trine_used.items():
            if self._bound.get(name) is not array and array.size > 0:
                self._d._worlds.use_model_memory(_core.ModelField[name], array.ptr, array.shape[0])
            self._bound[name] = array
        return self._m, self._d


@dataclass
class _Images:
    """One kind of image of all cameras, as a render context holds it: side by side in a row for each world."""

    data: Any
    starts: list[int]

    @staticmethod
    def make(keywords: dict[str, Any], kind: str, dtype: Any) -> "_Images":
        """`keywords` are those of create_render_context, in which mjlab gives lists or None."""
        sizes = zip(keywords["cam_res"] or [], keywords[f"render_{kind}"] or [], strict=True)
        areas = [width * height * is_wanted for (width, height), is_wanted in sizes]
        starts = [sum(areas[:i]) if area > 0 else -1 for i, area in enumerate(areas)]
        return _Images(wp.zeros((keywords["nworld"], sum(areas)), dtype=dtype), starts)

    def fill(self, camera: int, image: Any, convert: Callable[[torch.Tensor], torch.Tensor]) -> None:
        if self.starts[camera] >= 0:
            pixels = convert(torch.from_dlpack(image).flatten(1, 2))
            wp.to_torch(self.data)[:, self.starts[camera] :][:, : pixels.shape[1]] = pixels


class _RenderContext:
    def __init__(self, **keywords: Any) -> None:
        self.ours = mjw.create_render_context(**keywords)
        self.rgb = _Images.make(keywords, "rgb", wp.uint32)
        self.depth = _Images.make(keywords, "depth", wp.float32)
        self.seg = _Images.make(keywords, "seg", wp.vec2i)
        for kind in ("rgb", "depth", "seg"):
            setattr(self, f"{kind}_data", getattr(self, kind).data)
            setattr(self, f"{kind}_adr", wp.array(np.array(getattr(self, kind).starts, np.int32)))


def _packed_colours(rgba: torch.Tensor) -> torch.Tensor:
    return rgba[..., [2, 1, 0, 3]].contiguous().view(torch.int32)[..., 0]


def _geoms_and_types(geoms: torch.Tensor) -> torch.Tensor:
    return torch.stack([geoms, torch.where(geoms < 0, -1, int(mujoco_warp.ObjType.GEOM))], dim=-1)


def _render(model: Any, data: _Data, context: _RenderContext) -> None:
    mjw.render(*data._pair_with(model), context.ours)
    assert context.ours._cameras is not None
    for camera, images in enumerate(context.ours._cameras._images.values()):
        context.rgb.fill(camera, images.rgba, _packed_colours)
        context.depth.fill(camera, images.depth, lambda depth: depth)
        context.seg.fill(camera, images.segmentation, _geoms_and_types)


def _with_our_pair(call: Callable[..., None]) -> Callable[..., None]:
    def adapted(m: Any, d: _Data, *arguments: Any, **keywords: Any) -> None:
        call(*d._pair_with(m), *arguments, **keywords)

    return adapted


_put_warp_model = mujoco_warp.put_model


def _put_model(mjm: Any, **keywords: Any) -> Any:
    model = _put_warp_model(mjm, **keywords)
    model.trine_used = {}
    _watch(model.opt, OPTION_FIELDS, model.trine_used)
    _watch(model, MODEL_FIELDS, model.trine_used)
    return model


def install() -> None:
    """Replaces the calls of mujoco_warp that mjlab makes, in this process."""
    for name in ("step", "forward", "reset_data", "set_const", "set_const_0", "set_const_fixed", "jac", "rays"):
        setattr(mujoco_warp, name, _with_our_pair(getattr(mjw, name)))
    mujoco_warp.put_model, mujoco_warp.put_data = _put_model, _Data
    mujoco_warp.create_render_context, mujoco_warp.render = _RenderContext, _render
    mujoco_warp.refit_bvh = _with_our_pair(lambda m, d, context: mjw.refit_bvh(m, d, context.ours))
    raycast_sensor.rays = mujoco_warp.rays
    # A step is a few launches, and a graph would miss the outputs that mjlab first reads after its capture.
    Simulation._should_use_cuda_graph = lambda self: False


def _main() -> None:
    if len(sys.argv) < 2 or sys.argv[1] not in _COMMANDS:
        sys.exit(f"usage: python -m trine.mjlab {{{','.join(_COMMANDS)}}} [the arguments of that command of mjlab]")
    install()
    del sys.argv[0]
    importlib.import_module(f"mjlab.scripts.{sys.argv[0]}").main()


if __name__ == "__main__":
    _main()
