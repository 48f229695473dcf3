"""Model-predictive control by sampling."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from numpy.typing import ArrayLike

from trine import _check
from trine._check import Floats
from trine._cost import HasCost, Term, cost_to_core
from trine._model import Model, State, core_of, state_to_core
from trine._simulation import Simulation, settings
from trine.lib import _core

if TYPE_CHECKING:
    from typing_extensions import Unpack


class PlannerOptions(Simulation, total=False):
    method: Literal["mppi", "cross_entropy", "predictive_sampling"]
    samples: int
    iterations: int
    horizon: float
    timestep: float
    knots: int
    spline: Literal["hold", "linear", "cubic"]
    noise: ArrayLike
    least_noise_share: float
    temperature: float
    elite_share: float
    seed: int
    delay: float
    models: int


@dataclass(frozen=True, kw_only=True, eq=False)
class Plan:
    """Controls as a function of time. It is a plain value, which later plans do not change."""

    start: float
    spacing: float
    """Knot k is at start + k * spacing seconds."""
    spline: Literal["hold", "linear", "cubic"]
    knots: Floats
    """[knot, nu]"""
    cost: float
    """The cost of the last iteration's best sample. term_costs and the three flags are of that sample too."""
    term_costs: Floats
    diverged: bool
    overflowed: bool
    unconverged: bool
    samples: int
    """The number of samples that were tried, in all iterations."""
    seconds: float
    """The wall time of planning."""

    def control(self, time: float) -> Floats:
        """The controls at a time. Before the first knot and after the last, they are held constant."""
        return _core.control(vars(self), _check.real("time", time))


class Planner(HasCost):
    """Sampling, rollouts, costs and the update all stay on the device. docs/control.md has the options."""

    _core: _core.Planner

    def __init__(self, model: Model, cost: Sequence[Term], **options: Unpack[PlannerOptions]) -> None:
        keywords = settings(options, _check.integer("models", options.get("models", 1)))
        if "noise" in options:
            keywords["noise"] = _check.floats("noise", options["noise"])
        self._model = core_of(model)
        self._core = _core.Planner(self._model, cost_to_core(cost), keywords)

    def plan(self, state: State, deadline: float = math.inf) -> Plan:
        """Improves the last plan, shifted to the state's time. The first plan starts from the state's ctrl.

        With a deadline, in seconds from now, samples are tried in waves, and the plan is the best so far.
        """
        seconds = _check.real("deadline", deadline)
        return Plan(**self._core.plan(state_to_core(self._model, "state", state), seconds))

    def reset(self) -> None:
        """Discards the last plan, and reseeds the noise."""
        self._core.reset()
