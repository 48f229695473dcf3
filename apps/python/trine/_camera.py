"""Cameras: from files, or aimed at a scene."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from trine import _check
from trine._check import Floats
from trine._splats import Splats, splats_to_core, warn_of
from trine.lib import _core


@dataclass(init=False, eq=False, slots=True)
class Camera:
    """In its own frame x is right, y is down and z is forward.

    Without distortion, a point there falls on (fx x/z + cx, fy y/z + cy).
    """

    name: str
    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    position: Floats
    rotation: Floats
    """(3, 3), whose columns are right, down and forward in the world."""
    near: float
    """The near plane's distance. A splat whose mean is not beyond it is culled."""
    distortion: Floats
    """OpenCV's coefficients: none, or (k1, k2, p1, p2[, k3[, k4, k5, k6]]), or for a fisheye (k1, k2, k3, k4)."""
    fisheye: bool
    """Whether the lens follows OpenCV's equidistant model. Its depth is then the distance from the eye."""

    def __init__(
        self,
        *,
        width: int,
        height: int,
        fx: float,
        fy: float | None = None,
        cx: float | None = None,
        cy: float | None = None,
        position: ArrayLike = (0, 0, 0),
        rotation: ArrayLike | None = None,
        near: float = 0.2,
        name: str = "",
        distortion: ArrayLike = (),
        fisheye: bool = False,
    ) -> None:
        """By default pixels are square, the principal point is the picture's centre, and the axes are the world's."""
        self.name, self.near = name, _check.real("near", near)
        self.width, self.height = _check.integer("width", width), _check.integer("height", height)
        self.fx = _check.real("fx", fx)
        self.fy = self.fx if fy is None else _check.real("fy", fy)
        self.cx = self.width / 2 if cx is None else _check.real("cx", cx)
        self.cy = self.height / 2 if cy is None else _check.real("cy", cy)
        self.position = _check.floats("position", position, (3,)).copy()
        self.rotation = _check.floats("rotation", np.eye(3) if rotation is None else rotation, (3, 3)).copy()
        self.distortion, self.fisheye = _check.floats("distortion", distortion).flatten(), bool(fisheye)


def camera_to_core(camera: Camera) -> dict[str, Any]:
    _check.instance("camera", camera, Camera)
    members = {name: getattr(camera, name) for name in ("name", "width", "height", "fx", "fy", "cx", "cy", "near")}
    members["position"] = _check.floats("position", camera.position, (3,))
    members["rotation"] = _check.floats("rotation", camera.rotation, (3, 3))
    members["distortion"], members["fisheye"] = _check.floats("distortion", camera.distortion), camera.fisheye
    return members


def load_cameras(
    path: str | os.PathLike[str], *, width: int | None = None, height: int | None = None, scale: float = 1.0
) -> list[Camera]:
    """Reads cameras.json, transforms.json or a COLMAP model. What Trine ignores there gives a RuntimeWarning.

    With a width and a height, every camera gets that size and keeps its horizontal field of view.
    """
    given = width is not None or height is not None
    size = (_check.integer("width", width), _check.integer("height", height)) if given else (0, 0)
    cameras, notes = _core.load_cameras(os.fspath(path), *size, _check.real("scale", scale))
    warn_of(notes, path)
    return [Camera(**members) for members in cameras]


def _view(width: int, height: int, fov: float, up: ArrayLike) -> dict[str, Any]:
    return {"width": width, "height": height, "fov": fov, "up": _check.floats("up", up, (3,))}


def look_at(
    position: ArrayLike,
    target: ArrayLike,
    *,
    width: int = 1280,
    height: int = 720,
    fov: float = 50.0,
    up: ArrayLike = (0, -1, 0),
) -> Camera:
    """The field of view is in degrees, and vertical."""
    eye, aim = _check.floats("position", position, (3,)), _check.floats("target", target, (3,))
    return Camera(**_core.look_at(eye.tolist(), aim.tolist(), _view(width, height, fov, up)))


def orbit(
    splats: Splats,
    frames: int = 24,
    *,
    width: int = 1280,
    height: int = 720,
    fov: float = 50.0,
    up: ArrayLike = (0, -1, 0),
    distance: float | None = None,
) -> list[Camera]:
    """One turn around the scene's subject, without its floaters and background; or, in a room, one turn inside it."""
    radius = None if distance is None else _check.real("distance", distance)
    cameras = _core.orbit(
        splats_to_core(splats), _check.integer("frames", frames), radius, _view(width, height, fov, up)
    )
    return [Camera(**members) for members in cameras]
