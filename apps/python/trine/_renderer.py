"""Pictures of splats, which stay on the device until they are read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from trine import _check
from trine._budget import Budget, Gaze, budget_to_core, gaze_to_core
from trine._camera import Camera, camera_to_core, look_at
from trine._check import Floats
from trine._dlpack import DeviceArray
from trine._generator import GeneratorFile, SplatGenerator, SplatTarget
from trine._splats import Splats, splats_to_core
from trine.lib import _core

_NO_SPLATS = Splats(np.empty((0, 3)), np.empty((0, 3)), np.empty((0, 4)), np.empty(0), np.empty((0, 1, 3)))


class Layer(DeviceArray):
    """Float32 values of a frame, from the top row. DLPack shares them without a copy."""

    __slots__ = ("_frame", "_renderer", "_shape")
    _is_result = True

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
    """(height, width): the depth of the splat at which accumulated alpha passes 0.5; 0 for none."""


def placement_to_core(position: ArrayLike, rotation: ArrayLike, scale: float) -> dict[str, Any]:
    return {
        "position": _check.floats("position", position, (3,)).copy(),
        "rotation": _check.floats("rotation", rotation, (4,)).copy(),
        "scale": scale,
    }


class Renderer:
    """Holds sets of splats on a device, and draws them together."""

    __slots__ = ("_core", "_generators", "_placements", "_stream")

    def __init__(
        self,
        *,
        backend: Literal["auto", "cuda", "vulkan", "cpu"] = "auto",
        device: int | None = None,
        threads: int = 0,
        stream: int = 0,
    ) -> None:
        choice = {"backend": backend, "device": device, "threads": threads}
        self._stream = _check.integer("stream", stream, 0, 2**64 - 1)
        self._core = _core.Renderer(self._stream, choice)
        self._generators: dict[int, SplatGenerator] = {}  # those that are written in Python
        self._placements: dict[int, dict[str, Any]] = {}

    @property
    def backend(self) -> str:
        return self._core.device()[0]

    @property
    def fraction(self) -> float:
        """The fraction of the splats that the latest frame's budget allowed."""
        return self._core.fraction()

    def add(
        self,
        splats: Splats | SplatGenerator,
        *,
        position: ArrayLike = (0, 0, 0),
        rotation: ArrayLike = (1, 0, 0, 0),
        scale: float = 1.0,
    ) -> int:
        """Copies the splats to the device, or takes a generator of them, and returns the number of their set.

        The rotation is (w, x, y, z).
        """
        placement = placement_to_core(position, rotation, scale)
        if isinstance(splats, GeneratorFile):
            return self._core.add_generator(splats._generator, placement)
        number = self._core.add(splats_to_core(_NO_SPLATS if callable(splats) else splats), placement)
        self._placements[number] = placement
        if callable(splats):
            self._generators[number] = splats
        return number

    def splats(self, number: int) -> SplatTarget:
        """For changing a set between frames, as a generator would."""
        self._core.size_and_degree(_check.integer("number", number, least=0))
        return SplatTarget(self._core, int(number), self._stream)

    def place(
        self, number: int, *, position: ArrayLike = (0, 0, 0), rotation: ArrayLike = (1, 0, 0, 0), scale: float = 1.0
    ) -> None:
        """Replaces a set's placement, at no cost."""
        placement = placement_to_core(position, rotation, scale)
        self._core.place(_check.integer("number", number, least=0), placement)
        self._placements[number] = placement

    def rank(self, views: Sequence[Camera] = (), *, times: tuple[float, float] = (0, 1)) -> None:
        """Orders each set's splats for budgets and gazes, by their contribution to the views.

        With no views, it takes some from all around.
        A GeneratorFile is ranked over the range of times, and any other generator in the middle of it.
        """
        cameras, (first, last) = [camera_to_core(view) for view in views], _check.floats("times", times, (2,)).tolist()
        self._generate((first + last) / 2, cameras[0] if cameras else camera_to_core(look_at((0, 0, -1), (0, 0, 0))))
        self._core.rank(cameras, first, last)

    def _generate(self, time: float, camera: dict[str, Any]) -> None:
        _check.finite("the time", time)
        for number, generator in list(self._generators.items()):
            local = Camera(**_core.camera_in_frame(camera, self._placements[number]))
            if generator(time, local, self.splats(number)) is not None:
                raise TypeError("a generator returns nothing; it calls fill or update on its third argument")

    def render(
        self,
        camera: Camera,
        *,
        background: ArrayLike = (0, 0, 0),
        degree: int = 3,
        antialiased: bool | None = None,
        depth: bool = False,
        time: float = 0.0,
        budget: Budget | None = None,
        gaze: Gaze | None = None,
        prefilter: bool = False,
    ) -> Frame:
        """Queues a frame. It overwrites any DLPack view of an earlier one, which must be of the same size."""
        colour = _check.floats("background", background, (3,))
        options: dict[str, Any] = {"background": colour, "degree": degree, "antialiased": antialiased, "depth": depth}
        options |= {"time": _check.real("time", time), "prefilter": prefilter}
        if budget is not None:
            options["budget"] = budget_to_core(budget)
        if gaze is not None:
            options["gaze"] = gaze_to_core(gaze)
        members = camera_to_core(camera)
        self._generate(options["time"], members)
        number, size = self._core.render(members, options), (camera.height, camera.width)
        return Frame(
            Layer(self._core, number, "rgba", (*size, 4)),
            Layer(self._core, number, "expected_depth", size),
            Layer(self._core, number, "median_depth", size),
        )

    def finish(self) -> None:
        """Waits for the frames that are queued."""
        self._core.finish()
