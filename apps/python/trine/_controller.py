"""A planner on its own thread, for a robot that does not wait."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, get_args

from numpy.typing import ArrayLike

from trine import _check
from trine._check import Floats
from trine._cost import HasCost
from trine._cost_function import PlannerCost, split_cost
from trine._model import Model, State, core_of, state_to_core
from trine._planner import PlannerOptions, options_to_core
from trine.lib import _core

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

ControlStatus = Literal["following", "starting", "no_states", "no_plans"]


@dataclass(frozen=True)
class ControllerReport:
    plans: int
    late_plans: int
    """Those that came after their start."""
    delay: float
    """The seconds that the next plan is allowed."""
    cost: float
    """Of the latest plan."""
    error: str
    """Why the latest attempt gave no plan; or empty."""


class _Planning:
    """Owns the compiled controller, and its cost function, which must outlive the thread that calls it."""

    def __init__(self, evaluate: Callable[[_core.Trajectories], Floats] | None) -> None:
        self._evaluate = evaluate
        self._thread: int | None = None
        self.callback = None if evaluate is None else self._call
        self.core: _core.Controller | None = None

    def _call(self, rollouts: _core.Trajectories) -> Floats:
        assert self._evaluate is not None
        if self.core is not None:  # the first plan is made on the caller's thread
            self._thread = threading.get_ident()
        return self._evaluate(rollouts)

    def close(self) -> None:
        """The garbage collector may call this within the cost function, whose thread cannot wait for itself."""
        if threading.get_ident() == self._thread:
            threading.Thread(target=self.close).start()
        elif self.core is not None:
            self.core.close()


class Controller(HasCost):
    """It plans from the latest state whenever it is free, and allows for the delay that it measures.

    All times are of the robot's clock. The other keywords are those of Planner, and docs/control.md has them all.
    """

    _core: _core.Controller

    def __init__(
        self,
        model: Model,
        cost: PlannerCost,
        state: State,
        *,
        period: float = 0.0,
        timeout: float = 0.0,
        safe_control: ArrayLike = (),
        **options: Unpack[PlannerOptions],
    ) -> None:
        self._model = core_of(model)
        terms, evaluate = split_cost(cost, self._model)
        planning = _Planning(evaluate)
        self._core = planning.core = _core.Controller(
            self._model,
            terms,
            planning.callback,
            options_to_core(options),
            state_to_core(self._model, "state", state),
            _check.real("period", period),
            _check.real("timeout", timeout),
            _check.floats("safe_control", safe_control),
        )
        self._finalizer = weakref.finalize(self, planning.close)

    def observe(self, state: State) -> None:
        """Hands over a state with its time, and does not wait."""
        self._core.observe(state_to_core(self._model, "state", state))

    def control(self, time: float) -> tuple[Floats, ControlStatus]:
        """The controls at a time, at once. Unless the status is "following", they are the safe ones."""
        ctrl, status = self._core.control(_check.real("time", time))
        return ctrl, get_args(ControlStatus)[status]

    def report(self) -> ControllerReport:
        return ControllerReport(*self._core.report())

    def close(self) -> None:
        """Waits for the plan that is being made, and ends the thread."""
        self._finalizer()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
