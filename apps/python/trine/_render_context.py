"""MuJoCo Warp's calls for cameras."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from trine import _check
from trine._cameras import Cameras
from trine._data import Data, as_output
from trine._errors import InputError
from trine._scene import Look, ModelCamera, Scenery
from trine._warp_model import Model, worlds_of

if TYPE_CHECKING:
    import mujoco

_NEAR = 1e-4  # m. MuJoCo Warp has no near plane
_SPEED_OPTIONS = frozenset({"use_fast_math", "use_precomputed_rays", "flex_render_smooth"})
_ALWAYS_ON = frozenset(
    {
        "use_ambient_lighting",
        "enable_backface_culling",
        "enable_specular",
        "enable_emission",
        "enable_per_light_ambient",
    }
)


@dataclass(eq=False)
class RenderContext:
    """What create_render_context gives. Its cameras are made at the first render, for that call's Data."""

    nworld: int
    scenery: Scenery
    _data: Data | None = field(default=None, repr=False)
    _cameras: Cameras | None = field(default=None, repr=False)

    @property
    def nrender(self) -> int:
        return len(self.scenery.cameras)


def create_render_context(
    mjm: mujoco.MjModel,
    nworld: int = 1,
    cam_res: Sequence[tuple[int, int]] | tuple[int, int] | None = None,
    render_rgb: Sequence[bool] | bool | None = None,
    render_depth: Sequence[bool] | bool | None = None,
    render_seg: Sequence[bool] | bool | None = None,
    use_textures: bool = True,
    *,
    use_shadows: bool = False,
    enabled_geom_groups: Sequence[int] = (0, 1, 2),
    cam_active: Sequence[bool] | None = None,
    background_color: Sequence[float] = (0.1, 0.1, 0.2, 1.0),
    render_skybox: bool = False,
    **others: Any,
) -> RenderContext:
    """`cam_res` is (width, height), for all active cameras or for each. Every camera gives all three kinds of image."""
    import mujoco

    _check.instance("mjm", mjm, mujoco.MjModel)
    for name, value in others.items():
        if name not in _SPEED_OPTIONS and not (name in _ALWAYS_ON and value):
            raise InputError(f"Trine's create_render_context lacks {name}={value!r}; see docs/warp.md")
    if cam_active is not None and len(cam_active) != mjm.ncam:
        raise InputError(f"cam_active must have {mjm.ncam} flags, and has {len(cam_active)}")
    active = [camera for camera in range(mjm.ncam) if cam_active is None or cam_active[camera]]
    sizes = _check.numbers("cam_res", mjm.cam_resolution[active] if cam_res is None else cam_res).reshape(-1, 2)
    if len(sizes) not in (1, len(active)):
        raise InputError(f"cam_res must have one size, or one for each of {len(active)} active cameras")

    cameras = [
        ModelCamera(mjm.camera(camera).name or f"camera{camera}", int(width), int(height), _NEAR, crops=True)
        for camera, (width, height) in zip(active, np.broadcast_to(sizes, (len(active), 2)), strict=True)
    ]
    shows_skybox = render_skybox and int(mujoco.mjtTexture.mjTEXTURE_SKYBOX) in mjm.tex_type
    background = None if shows_skybox else tuple(background_color[:3])
    look = Look(
        groups=enabled_geom_groups, shadows=use_shadows, reflections=False, background=background, textures=use_textures
    )
    return RenderContext(_check.integer("nworld", nworld), Scenery(cameras, look=look))


def refit_bvh(m: Model, d: Data, rc: RenderContext) -> None:
    """Only checks its arguments, because `render` refits what it needs, and `rays` needs no context."""
    worlds_of(m, d)
    _check.instance("rc", rc, RenderContext)
    if rc.nworld != d.nworld:
        raise InputError(f"rc is for {rc.nworld} worlds, and d has {d.nworld}")


def render(m: Model, d: Data, rc: RenderContext) -> None:
    """Queues the images of the present state."""
    refit_bvh(m, d, rc)
    if rc.nrender == 0:
        return
    if rc._cameras is None or rc._data is not d:
        rc._cameras, rc._data = Cameras(d, rc.scenery), d
    rc._cameras.render()


def get_rgb(rc: RenderContext, camera_index: int, rgb_out: Any) -> None:
    """Fills (nworld, height, width, 3) of float32 with colours from 0 to 1. The index counts the active cameras."""
    _convert(rc, camera_index, "rgb", 1.0, rgb_out)


def get_depth(rc: RenderContext, camera_index: int, depth_scale: float, depth_out: Any) -> None:
    """Fills (nworld, height, width) of float32 with the depth over depth_scale, but at most 1. The sky has 0."""
    _convert(rc, camera_index, "depth", _check.finite("depth_scale", depth_scale), depth_out)


def get_segmentation(rc: RenderContext, camera_index: int, seg_out: Any) -> None:
    """Fills (nworld, height, width, 2) of int32 with each geom's id and mjOBJ_GEOM. The sky has -1 twice."""
    _convert(rc, camera_index, "seg", 1.0, seg_out)


def _convert(rc: RenderContext, camera: int, image: str, depth_scale: float, out: Any) -> None:
    _check.instance("rc", rc, RenderContext)
    if rc._cameras is None or rc._data is None:
        raise InputError("rc has no images yet; call render first")
    camera = _check.integer("camera_index", camera, 0, rc.nrender - 1)
    rc._cameras._core.convert(camera, image, depth_scale, as_output(rc._data, f"{image}_out", out))
