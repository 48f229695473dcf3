"""The solid surface of a capture."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from trine import _check
from trine._check import Floats
from trine._splats import Splats, splats_to_core
from trine.lib import _core


def make_collider(
    splats: Splats,
    *,
    voxel: float | None = None,
    has_ground: bool = True,
    backend: Literal["auto", "cuda", "vulkan", "cpu"] = "auto",
    device: int | None = None,
) -> tuple[Floats, NDArray[np.int32]]:
    """The vertices, which count from the splats' origin, and the triangles. The splats are in metres.

    With `has_ground` they are a place with z up, and without it an object that is seen from all sides.
    """
    side = None if voxel is None else _check.real("voxel", voxel)
    return _core.make_collider(splats_to_core(splats), side, bool(has_ground), {"backend": backend, "device": device})
