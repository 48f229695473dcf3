"""Pictures of splats, which stay on the device until they are read."""

from dataclasses import dataclass
from typing import Any, Literal

from numpy.typing import ArrayLike

from trine import _check
from trine._camera import Camera, camera_to_core
from trine._check import Floats
from trine._dlpack import DeviceArray
from trine._splats import Splats, splats_to_core
from trine.lib import _core


class Layer(DeviceArray):
    """Float32 values of a frame, from the top row. DLPack shares them without a copy."""

    __slots__ = ("_frame", "_renderer", "_shape")

    def __init__(self, renderer: _core.Renderer, frame: int, name: str, shape: tuple[int, ...]) -> None:
        super().__init__(name, *renderer.device())
        self._renderer, self._frame, self._shape = renderer, frame, shape

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    def numpy(self) -> Floats:
        """A copy on the host. It waits for the frame."""
        return self._renderer.read(self._frame, self._name)

    def _view(self, stream: int | None) -> Any:
        return self._renderer.view(self._frame, self._name, stream)

    def __repr__(self) -> str:
        return f"<trine layer {self._name} of shape {self._shape}>"


@dataclass(frozen=True, eq=False, slots=True)
class Frame:
    """What Renderer.render returns. It can be read until the same renderer draws another."""

    rgba: Layer
    """(height, width, 4): display values over the background, unclamped, and the splats' own alpha."""
    expected_depth: Layer
    """(height, width): the splats' depths along the camera's z, weighted as their colours are; 0 for none."""
    median_depth: Layer
    """(height, width): of the splat that takes alpha past a half; 0 for none."""


def placement_to_core(position: ArrayLike, rotation: ArrayLike, scale: float) -> dict[str, Any]:
    return {
        "position": _check.floats("position", position, (3,)),
        "rotation": _check.floats("rotation", rotation, (4,)),
        "scale": scale,
    }


class Renderer:
    """Holds sets of splats on a device, and draws them together."""

    __slots__ = ("_core",)

    def __init__(
        self,
        *,
        backend: Literal["auto", "cuda", "vulkan", "cpu"] = "auto",
        device: int | None = None,
        threads: int = 0,
        stream: int = 0,
    ) -> None:
        choice = {"backend": backend, "device": device, "threads": threads}
        self._core = _core.Renderer(_check.integer("stream", stream, 0, 2**64 - 1), choice)

    @property
    def backend(self) -> str:
        return self._core.device()[0]

    def add(
        self, splats: Splats, *, position: ArrayLike = (0, 0, 0), rotation: ArrayLike = (1, 0, 0, 0), scale: float = 1.0
    ) -> int:
        """Copies the splats to the device, and returns the number of their set. The rotation is (w, x, y, z)."""
        return self._core.add(splats_to_core(splats), placement_to_core(position, rotation, scale))

    def place(
        self, number: int, *, position: ArrayLike = (0, 0, 0), rotation: ArrayLike = (1, 0, 0, 0), scale: float = 1.0
    ) -> None:
        """Replaces a set's placement, at no cost."""
        self._core.place(_check.integer("number", number, least=0), placement_to_core(position, rotation, scale))

    def render(
        self,
        camera: Camera,
        *,
        background: ArrayLike = (0, 0, 0),
        degree: int = 3,
        antialiased: bool | None = None,
        depth: bool = False,
    ) -> Frame:
        """Queues a frame. It overwrites any DLPack view of an earlier one, which must be of the same size."""
        colour = _check.floats("background", background, (3,))
        options = {"background": colour, "degree": degree, "antialiased": antialiased, "depth": depth}
        number, size = self._core.render(camera_to_core(camera), options), (camera.height, camera.width)
        return Frame(
            Layer(self._core, number, "rgba", (*size, 4)),
            Layer(self._core, number, "expected_depth", size),
            Layer(self._core, number, "median_depth", size),
        )

    def finish(self) -> None:
        """Waits for the frames that are queued."""
        self._core.finish()
