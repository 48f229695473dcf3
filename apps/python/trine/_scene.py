"""The cameras and splats that are attached to a model. docs/cameras.md describes the members."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from numpy.typing import ArrayLike

from trine._camera import Camera
from trine._model import Model
from trine._splats import Splats, warn_of
from trine.lib import _core


@dataclass(eq=False, slots=True)
class ModelCamera:
    """One of the model's cameras. A member of 0 takes the model's value, and the default size is 640 by 480."""

    name: str
    width: int = 0
    height: int = 0
    near: float = 0.0
    crops: bool = False
    """If its sensor has another shape than the picture: whether to crop it, as MuJoCo Warp does, or to stretch it."""


@dataclass(eq=False, slots=True)
class BodyCamera:
    camera: Camera
    """Posed in the body's frame."""
    body: str = "world"
    turns: bool = True
    """Whether it rotates with the body. If not, it follows the body's position and keeps the world's axes."""


@dataclass(eq=False, slots=True)
class BodySplats:
    splats: Splats
    body: str = "world"
    position: ArrayLike = (0, 0, 0)
    rotation: ArrayLike = (1, 0, 0, 0)
    """(w, x, y, z)"""
    scale: float = 1.0
    name: str = ""
    visible: ArrayLike = True
    """This and the next two are one value, or a list that repeats over the worlds."""
    tint: ArrayLike = (1, 1, 1)
    exposure: ArrayLike = 0.0
    """In stops."""


@dataclass(eq=False, slots=True, kw_only=True)
class Look:
    groups: Sequence[int] = (0, 1, 2)
    hidden: Sequence[str] = ()
    shadows: bool = True
    reflections: bool = True
    samples: int = 1
    background: ArrayLike | None = None
    textures: bool = True
    normals: bool = False


@dataclass(eq=False, slots=True)
class Scenery:
    cameras: Sequence[ModelCamera | BodyCamera] = ()
    """If there are none, all of the model's."""
    splats: Sequence[BodySplats] = ()
    look: Look = field(default_factory=Look)


@dataclass(frozen=True, eq=False, slots=True)
class Scene:
    model_file: Path
    keyframe: str | None
    scenery: Scenery
    model: Model
    """That file's model, with a geom for each set of splats that collides."""


def load_scene(
    file: str | os.PathLike[str],
    *,
    backend: Literal["auto", "cuda", "vulkan", "cpu"] = "auto",
    device: int | None = None,
) -> Scene:
    """Reads a .toml scene and its splats, which warn as in load_splats. Colliders are made on that device."""
    choice = {"backend": backend, "device": device}
    model_file, keyframe, cameras, splats, look, notes, model = _core.load_scene(os.fspath(file), choice)
    warn_of(notes)
    scenery = Scenery(
        [
            ModelCamera(**members) if body is None else BodyCamera(Camera(**members), body, turns)
            for members, body, turns in cameras
        ],
        [
            BodySplats(Splats(*arrays), body, **placement, name=name, visible=visible, tint=tint, exposure=exposure)
            for arrays, placement, body, name, (visible, tint, exposure) in splats
        ],
        Look(**look),
    )
    return Scene(model_file, keyframe or None, scenery, Model._from_core(model))
