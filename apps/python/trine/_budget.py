"""Drawing fewer splats. docs/budgets.md describes how."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from numpy.typing import ArrayLike

from trine import _check
from trine._camera import Camera, camera_to_core
from trine._splats import Splats, splats_to_core
from trine.lib import _core


@dataclass(frozen=True, slots=True, kw_only=True)
class Budget:
    """Limits on the splats that a frame draws. The tightest limit applies."""

    fraction: float = 1.0
    count: int | None = None
    """The most splats, over all sets together."""
    seconds: float | None = None
    """The time that a frame should take."""


@dataclass(frozen=True, eq=False, slots=True)
class Gaze:
    point: ArrayLike = (0.5, 0.5)
    """As fractions of the picture's width and height, from its top left."""
    radius: float = 5.0
    """The fovea's radius in degrees. Within it the gaze removes no splats."""


def budget_to_core(budget: Budget) -> dict[str, Any]:
    _check.instance("budget", budget, Budget)
    return {
        "fraction": _check.real("fraction", budget.fraction),
        "count": None if budget.count is None else _check.integer("count", budget.count, most=2**63),
        "seconds": None if budget.seconds is None else _check.real("seconds", budget.seconds),
    }


def gaze_to_core(gaze: Gaze) -> dict[str, Any]:
    _check.instance("gaze", gaze, Gaze)
    return {"point": _check.floats("point", gaze.point, (2,)), "radius": _check.real("radius", gaze.radius)}


def thin(
    splats: Splats,
    budget: Budget,
    views: Sequence[Camera] = (),
    *,
    backend: Literal["auto", "cuda", "vulkan", "cpu"] = "auto",
    device: int | None = None,
) -> Splats:
    """The splats that a budget draws. They are ranked in the views, or else in views from all around."""
    cameras, choice = [camera_to_core(view) for view in views], {"backend": backend, "device": device}
    return Splats(*_core.thin(splats_to_core(splats), budget_to_core(budget), cameras, choice))
