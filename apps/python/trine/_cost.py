"""The terms of a trajectory's cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from numpy.typing import ArrayLike

from trine import _check
from trine.lib import _core


@dataclass(frozen=True, kw_only=True, eq=False)
class Term:
    """weight * loss(max(|scale * side(value - goal)| - tolerance, 0)), as docs/costs.md explains."""

    name: str = ""
    quantity: Literal[
        "position", "orientation", "x_axis", "y_axis", "z_axis", "velocity", "spin", "distance",
        "com", "com_velocity", "angular_momentum", "contact_force", "geom_distance",
        "qpos", "qvel", "ctrl", "ctrl_rate", "force", "power", "sensor",
    ] = "position"  # fmt: skip
    of: str | Sequence[str] = ()
    """One frame, such as "cube" or "site:tip". Or labels, in which * matches anything; with none, the whole vector."""
    relative_to: str = ""
    formula: str = ""
    """The value, in place of the three members above, as in "position(foot).z - 0.05 * sin(10 * time)"."""
    goal: ArrayLike = ()
    """Empty for zeros or no rotation. One number is broadcast. With an interval, a row for each time."""
    interval: float = 0.0
    repeats: bool = False
    scale: ArrayLike = ()
    side: Literal["both", "above", "below"] = "both"
    tolerance: float = 0.0
    loss: Literal["square", "linear", "step"] = "square"
    weight: float = 1.0
    """The running cost's weight, on the mean over the states at which steps begin."""
    final_weight: float = 0.0
    """The terminal cost's weight, on the last state."""


def cost_to_core(cost: Sequence[Term]) -> list[dict[str, Any]]:
    _check.instance("cost", cost, Sequence)
    for term in cost:
        _check.instance("each term of cost", term, Term)
    return [
        {
            **vars(term),
            "of": _check.strings("of", term.of),
            "goal": _check.floats("goal", term.goal),
            "scale": _check.floats("scale", term.scale),
        }
        for term in cost
    ]


class HasCost:
    """The methods that Rollout, Planner and Controller share."""

    _core: _core.Rollout | _core.Planner | _core.Controller

    def set_goal(self, term: str, goal: ArrayLike) -> None:
        """Sets the goal of every term with that name. A goal keeps its number of rows."""
        _check.instance("term", term, str)
        self._core.set_goal(term, _check.floats("goal", goal))

    def set_reference(self, term: str, rows: ArrayLike, interval: float, start: float = 0.0) -> None:
        """Makes the goal any number of rows, `interval` seconds apart, of which the first is at the time `start`."""
        _check.instance("term", term, str)
        times = _check.real("interval", interval), _check.real("start", start)
        self._core.set_reference(term, _check.floats("rows", rows), *times)

    def set_weight(self, term: str, weight: float, final_weight: float | None = None) -> None:
        """Sets the weights of every term with that name."""
        _check.instance("term", term, str)
        final = None if final_weight is None else _check.real("final_weight", final_weight)
        self._core.set_weight(term, _check.real("weight", weight), final)

    @property
    def backend(self) -> str:
        """The backend in use: "cuda", "vulkan" or "cpu"."""
        return self._core.device()[0]
