"""Model-predictive control, by sampling or by iLQG."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from trine import _check
from trine._check import Floats
from trine._cost import HasCost
from trine._cost_function import PlannerCost, split_cost
from trine._model import Model, State, core_of, state_to_core
from trine._simulation import Simulation, settings
from trine.lib import _core

if TYPE_CHECKING:
    from typing_extensions import Unpack


class PlannerOptions(Simulation, total=False):
    method: Literal["mppi", "cross_entropy", "predictive_sampling", "ilqg"]
    samples: int
    iterations: int
    polish: int
    horizon: float
    timestep: float
    knots: int
    spline: Literal["hold", "linear", "cubic"]
    noise: ArrayLike
    least_noise_share: float
    horizon_annealing: float
    iteration_annealing: float
    temperature: float
    elite_share: float
    seed: int
    delay: float
    models: int
    risk: Literal["mean", "cvar", "worst"]
    cvar_share: float


def options_to_core(options: PlannerOptions) -> dict[str, Any]:
    keywords = settings(options, _check.integer("models", options.get("models", 1)))
    if "noise" in options:
        keywords["noise"] = _check.floats("noise", options["noise"])
    return keywords


def _empty(dimensions: int) -> Any:
    return field(default_factory=lambda: np.empty((0,) * dimensions, np.float32))


@dataclass(frozen=True, kw_only=True, eq=False)
class Plan:
    """Controls as a function of time. It is a plain value, which later plans do not change."""

    start: float
    spacing: float
    """It takes over at `start`, and knot k is at start - lead + k * spacing seconds."""
    spline: Literal["hold", "linear", "cubic"] = "linear"
    knots: Floats
    """[knot, nu]"""
    lead: float = 0.0

    cost: float = math.inf
    """The cost of the last iteration's best rollout. term_costs and the three flags are of that rollout too."""
    term_costs: Floats = _empty(1)
    diverged: bool = False
    overflowed: bool = False
    unconverged: bool = False
    samples: int = 0
    """The rollouts in all iterations, with those of iLQG's derivatives."""
    seconds: float = 0.0
    """The wall time of planning."""

    failed_share: float = 0.0
    """Of the last iteration's samples: those that diverged, or had no finite cost."""
    effective: float = 0.0
    """The effective sample size of the last update."""
    temperature: float = 0.0
    noise_factor: float = 1.0
    """By which adaptation has scaled the widest noise."""
    term_spreads: Floats = _empty(1)
    """The samples' mean absolute deviation from the best one, in each term's cost."""

    states: Floats = _empty(2)
    """From iLQG, [knot + 1, nq + nv + na]: the planned states."""
    earlier_states: Floats = _empty(2)
    """Those of the delay, up to one step before the first knot."""
    gains: Floats = _empty(3)
    """From iLQG, [knot, nu, 2 nv + na]: the change of the controls with the state's difference from those."""
    quaternions: list[int] = field(default_factory=list)
    """With gains: the indices in qpos at which they begin."""
    limits: Floats = _empty(2)
    """With gains, [nu, 2]: ctrlrange."""

    def control(self, time: float | State) -> Floats:
        """The controls at a time. Before the first knot and after the last, they are held constant.

        Given a State, they are those of its time, with the plan's feedback on its qpos, qvel and act.
        """
        if not isinstance(time, State):
            return _core.control(self._to_core(), _check.real("time", time))
        vectors = {name: getattr(time, name) for name in ("qpos", "qvel", "act")}
        given = {name: _check.floats(name, vector) for name, vector in vectors.items() if vector is not None}
        return _core.control_state(self._to_core(), {"time": _check.real("time", time.time), **given})

    def _to_core(self) -> dict[str, Any]:
        names = ("knots", "states", "earlier_states", "gains", "limits")
        arrays = {name: _check.floats(name, getattr(self, name)) for name in names}
        gains = arrays["gains"]
        return {**vars(self), **arrays, "gains": gains.reshape(math.prod(gains.shape[:-1]), gains.shape[-1])}


class Planner(HasCost):
    """Sampling, rollouts, the terms' costs and the update all stay on the device. docs/control.md has the options.

    The cost is a list of terms, or a function, or a list of both. A function is called with the Rollouts of each
    iteration, and returns a cost for each.
    """

    _core: _core.Planner

    def __init__(self, model: Model, cost: PlannerCost, **options: Unpack[PlannerOptions]) -> None:
        self._model = core_of(model)
        terms, self._evaluate = split_cost(cost, self._model)
        self._core = _core.Planner(self._model, terms, self._evaluate, options_to_core(options))

    def plan(self, state: State, deadline: float = math.inf) -> Plan:
        """Improves the last plan, shifted to the state's time. The first plan starts from the state's ctrl.

        With a deadline, in seconds from now, samples are tried in waves, and the plan is the best so far.
        """
        seconds = _check.real("deadline", deadline)
        members = self._core.plan(state_to_core(self._model, "state", state), seconds)
        gains = members["gains"]
        members["gains"] = gains.reshape(*(members["knots"].shape if gains.size else (0, 0)), gains.shape[1])
        return Plan(**members)

    def predict(self, state: State) -> Floats:
        """[step, nq + nv + na]: the state after each step of a rollout that follows the last plan."""
        return self._core.predict(state_to_core(self._model, "state", state))

    def warm_start(self, plan: Plan) -> None:
        """Makes this the last plan. It may have any knots and spline."""
        _check.instance("plan", plan, Plan)
        self._core.warm_start(plan._to_core())

    def set_delay(self, seconds: float) -> None:
        """For later plans. The horizon begins after it."""
        self._core.set_delay(_check.real("seconds", seconds))

    def reset(self) -> None:
        """Discards the last plan and all that has adapted, and reseeds the noise."""
        self._core.reset()
