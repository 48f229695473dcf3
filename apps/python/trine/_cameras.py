"""Images of simulated worlds, which stay on the device until they are read."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from trine import _check
from trine._camera import Camera, camera_to_core
from trine._data import Data
from trine._dlpack import DeviceArray
from trine._errors import InputError
from trine._renderer import placement_to_core
from trine._scene import BodyCamera, BodySplats, Look, ModelCamera, Scenery
from trine._splats import splats_to_core
from trine.lib import _core


class Image(DeviceArray):
    """One camera's latest image of every world, from the top row. DLPack shares it without a copy."""

    __slots__ = ("_camera", "_cameras", "_shape")
    _is_result = True

    def __init__(self, data: Data, cameras: _core.Cameras, camera: int, name: str, size: tuple[int, ...]) -> None:
        super().__init__(name, *data._worlds.device())
        self._cameras, self._camera, self._shape = cameras, camera, (data.nworld, *size)

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    def numpy(self) -> NDArray[Any]:
        """A copy on the host. It waits for the image."""
        return self._cameras.read(self._camera, self._name)

    def _view(self, stream: int | None) -> Any:
        return self._cameras.view(self._camera, self._name, stream)

    def __repr__(self) -> str:
        return f"<trine image {self._name} of shape {self._shape}>"


@dataclass(frozen=True, eq=False, slots=True)
class Images:
    camera: Camera
    """Its size and intrinsics, with its pose on its body."""
    rgba: Image
    """(nworld, height, width, 4) of uint8: the colour as displayed, and its coverage, which is 0 for sky."""
    depth: Image
    """(nworld, height, width) of float32: along the camera's z, or 0 where there is nothing."""
    segmentation: Image
    """(nworld, height, width) of int32: the geom's id, or ngeom plus the number of a set of splats, or -1."""


def _camera(given: ModelCamera | BodyCamera) -> tuple[dict[str, Any], str | None, bool]:
    if isinstance(given, ModelCamera):
        return {name: getattr(given, name) for name in ("name", "width", "height", "near", "crops")}, None, True
    if not isinstance(given, BodyCamera):
        raise TypeError(f"each of cameras must be a ModelCamera or a BodyCamera, not {type(given).__name__}")
    _check.instance("body", given.body, str)
    return camera_to_core(given.camera), given.body, bool(given.turns)


def _looks(visible: ArrayLike, tint: ArrayLike, exposure: ArrayLike) -> tuple[Any, Any, Any]:
    tints = np.atleast_2d(_check.floats("tint", tint))
    _check.has_shape("tint", tints, (len(tints), 3))
    return (
        np.asarray(visible, bool).ravel().tolist(),
        tints.tolist(),
        _check.floats("exposure", exposure).ravel().tolist(),
    )


def _splats(given: BodySplats) -> tuple[Any, dict[str, Any], str, str, Any]:
    _check.instance("each of splats", given, BodySplats)
    _check.instance("body", given.body, str)
    placement = placement_to_core(given.position, given.rotation, given.scale)
    return (
        splats_to_core(given.splats),
        placement,
        given.body,
        str(given.name),
        _looks(given.visible, given.tint, given.exposure),
    )


def _look(look: Look) -> dict[str, Any]:
    _check.instance("look", look, Look)
    members = {
        name: getattr(look, name) for name in ("groups", "shadows", "reflections", "samples", "textures", "normals")
    }
    background = None if look.background is None else _check.floats("background", look.background, (3,))
    return members | {"hidden": _check.strings("hidden", look.hidden), "background": background}


class Cameras:
    """Renders the worlds of a trine.mujoco.Data, on its device and its stream."""

    __slots__ = ("_core", "_images")

    def __init__(self, data: Data, scenery: Scenery | None = None) -> None:
        """Copies the scenery to the device, once for all worlds. By default it is the model's own cameras."""
        scenery = Scenery() if scenery is None else scenery
        _check.instance("data", data, Data)
        _check.instance("scenery", scenery, Scenery)
        cameras, splats = list(map(_camera, scenery.cameras)), list(map(_splats, scenery.splats))
        self._core = _core.Cameras(data._worlds, cameras, splats, _look(scenery.look))
        self._images: dict[str, Images] = {}
        for index, members in enumerate(self._core.cameras()):
            camera = Camera(**members)
            if camera.name in self._images:
                raise InputError(f"two cameras are named {camera.name!r}; give each its own name")
            size = (camera.height, camera.width)
            shapes = {"rgba": (*size, 4), "depth": size, "segmentation": size}
            images = (Image(data, self._core, index, name, shape) for name, shape in shapes.items())
            self._images[camera.name] = Images(camera, *images)

    def set_looks(
        self, splats: int, *, visible: ArrayLike = True, tint: ArrayLike = (1, 1, 1), exposure: ArrayLike = 0.0
    ) -> None:
        """Replaces those three members of a set of splats, which is given by its place in the scenery."""
        self._core.set_looks(_check.integer("splats", splats, 0), _looks(visible, tint, exposure))

    def render(self) -> dict[str, Images]:
        """Queues every camera's images of the present state. Each call fills the same memory, so views may be kept."""
        self._core.render()
        return dict(self._images)

    def finish(self) -> None:
        """Waits for the images that are queued."""
        self._core.finish()
