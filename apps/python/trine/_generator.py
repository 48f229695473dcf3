"""Splats that change with the time or the view. docs/moving-splats.md describes them."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from trine import _check
from trine._camera import Camera, camera_to_core
from trine._check import Floats
from trine._dlpack import DEFAULT_STREAM, is_on_gpu
from trine._errors import InputError
from trine._splats import COEFFICIENTS, Splats, check_units, splats_to_core, warn_of
from trine.lib import _core


class SplatTarget:
    """A set of splats on a renderer's device."""

    __slots__ = ("_number", "_renderer", "_stream")

    def __init__(self, renderer: _core.Renderer, number: int, stream: int) -> None:
        self._renderer, self._number, self._stream = renderer, number, stream or DEFAULT_STREAM

    def __len__(self) -> int:
        return self._renderer.size_and_degree(self._number)[0]

    @property
    def degree(self) -> int:
        return self._renderer.size_and_degree(self._number)[1]

    def fill(self, splats: Splats) -> None:
        """Replaces the set's splats."""
        self._renderer.fill(self._number, splats_to_core(splats))

    def update(
        self,
        *,
        means: Any = None,
        scales: Any = None,
        rotations: Any = None,
        opacities: Any = None,
        harmonics: Any = None,
    ) -> None:
        """Takes any of the arrays of a Splats. With all five, their number and degree may be new.

        Arrays on the renderer's GPU stay there, through DLPack, and must be contiguous float32.
        """
        named = {
            "means": means,
            "scales": scales,
            "rotations": rotations,
            "opacities": opacities,
            "harmonics": harmonics,
        }
        given = {name: array for name, array in named.items() if array is not None}
        on_gpu = all(is_on_gpu(array, *self._renderer.device()) for array in given.values())
        if not on_gpu:
            given = {name: _check.floats(name, array) for name, array in given.items()}
        self._check_shapes({name: tuple(array.shape) for name, array in given.items()}, len(given) == len(named))
        if on_gpu:
            given = {name: array.__dlpack__(stream=self._stream) for name, array in given.items()}
        else:
            check_units(given.get("scales"), given.get("rotations"), given.get("opacities"))
        if given:
            self._renderer.update(self._number, given, on_gpu)

    def _check_shapes(self, shapes: dict[str, tuple[int, ...]], has_all_arrays: bool) -> None:
        count = shapes["means"][0] if has_all_arrays and shapes["means"] else len(self)
        rows: dict[str, list[tuple[int, ...]]] = {
            "means": [(3,)],
            "scales": [(3,)],
            "rotations": [(4,)],
            "opacities": [()],
        }
        rows["harmonics"] = [(each, 3) for each in (COEFFICIENTS if has_all_arrays else [COEFFICIENTS[self.degree]])]
        for name, shape in shapes.items():
            wanted = [(count, *row) for row in rows[name]]
            if shape not in wanted:
                raise InputError(f"{name} must have shape {' or '.join(map(str, wanted))}, and has {shape}")

    def __repr__(self) -> str:
        return f"<trine set {self._number} of {len(self)} splats>"


SplatGenerator: TypeAlias = Callable[[float, Camera, SplatTarget], object]
"""Called before each frame, with the camera in the set's local frame. The splats are as the last call left them."""


@dataclass(frozen=True, eq=False, slots=True)
class GeneratorFile:
    """A generator that load_generator has read. Its time runs from 0 to 1, and any number of renderers may share it."""

    _generator: _core.Generator = field(repr=False)
    format: str
    count: int
    """The number of splats; for a sequence, in its first frame."""
    degree: int
    moves: bool
    """Whether the splats change with the time, and not only with the view."""
    frames: int
    """The number of frames of a sequence, or 0."""
    background: Floats
    """The background colour that it was trained with."""

    def __call__(self, time: float, camera: Camera, splats: SplatTarget) -> None:
        _check.instance("splats", splats, SplatTarget)
        splats._renderer.generate(
            splats._number, self._generator, _check.finite("the time", time), camera_to_core(camera)
        )

    def snapshot(
        self, time: float, camera: Camera | None = None, *, backend: Literal["auto", "cuda", "vulkan", "cpu"] = "auto"
    ) -> Splats:
        """The splats at a time, in the device's precision. Only view-dependent splats need a camera."""
        if camera is None and not self.moves:
            raise InputError(f"{self.format} changes with the view, so its snapshot needs a camera")
        members = {} if camera is None else camera_to_core(camera)
        return Splats(*_core.snapshot(self._generator, _check.real("time", time), members, {"backend": backend}))


def load_generator(path: str | os.PathLike[str]) -> GeneratorFile:
    """Reads a 4D-GS model's folder, a PLY of Spacetime Gaussians or of 6DGS, or a folder of numbered frames."""
    members, notes = _core.load_generator(os.fspath(path))
    warn_of(notes, path)
    return GeneratorFile(*members)
