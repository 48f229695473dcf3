"""Many control sequences tried at once, with their costs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from trine import _check
from trine._check import Floats
from trine._cost import HasCost, Term, cost_to_core
from trine._errors import InputError
from trine._model import Model, State, core_of, state_to_core
from trine._simulation import Simulation, settings
from trine.lib import _core
from trine.lib._core import Field

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray
    from typing_extensions import Unpack


@dataclass(frozen=True, eq=False)
class RolloutResults:
    states: Floats
    """[batch, step, nq + nv + na], after each step. It has no steps unless it was asked for."""
    sensors: Floats
    """[batch, step, nsensordata], as each step begins. It has no steps unless it was asked for."""
    costs: Floats
    """[batch]; infinite for a rollout that diverged."""
    term_costs: Floats
    """[batch, term]"""
    diverged: NDArray[np.bool_]
    overflowed: NDArray[np.bool_]
    unconverged: NDArray[np.bool_]


def run(
    core: _core.Rollout,
    model: _core.Model,
    starts: Sequence[dict[str, object]],
    controls: Floats,
    *,
    batch: int,
    terms: int,
    state_steps: int,
    sensor_steps: int,
) -> RolloutResults:
    width = sum(map(model.size, (Field.qpos, Field.qvel, Field.act)))
    shapes = (batch, state_steps, width), (batch, sensor_steps, model.size(Field.sensordata)), (batch,), (batch, terms)
    states, sensors, costs, term_costs = (np.empty(shape, np.float32) for shape in shapes)
    diverged, *trouble = core.run(starts, controls, states, sensors, costs if terms else costs[:0], term_costs)
    if not terms:
        costs[:] = np.where(diverged, np.inf, 0)
    return RolloutResults(states, sensors, costs, term_costs, diverged, *trouble)


class Rollout(HasCost):
    """Keeps its memory on the device between calls."""

    _core: _core.Rollout

    def __init__(
        self,
        model: Model,
        *,
        batch: int = 1,
        steps: int = 1,
        cost: Sequence[Term] = (),
        **simulation: Unpack[Simulation],
    ) -> None:
        terms = cost_to_core(cost)
        self._model, self._terms = core_of(model), len(terms)
        self._batch, self._steps = _check.integer("batch", batch), _check.integer("steps", steps)
        self._core = _core.Rollout(self._model, self._batch, self._steps, terms, settings(simulation, self._batch))

    def __call__(
        self,
        start: State | Sequence[State],
        controls: ArrayLike | None = None,
        *,
        states: bool = False,
        sensors: bool = False,
    ) -> RolloutResults:
        """From one state, or one for each of the batch. controls is [batch, step, nu]; by default ctrl is held."""
        starts = start if isinstance(start, Sequence) else [start]
        if len(starts) not in (1, self._batch):
            raise InputError(f"start must be one state or {self._batch}, and is {len(starts)}")
        shape = (self._batch, self._steps, self._model.size(Field.ctrl))
        return run(
            self._core,
            self._model,
            [state_to_core(self._model, "start", state) for state in starts],
            np.empty(0, np.float32) if controls is None else _check.floats("controls", controls, shape),
            batch=self._batch,
            terms=self._terms,
            state_steps=self._steps if states else 0,
            sensor_steps=self._steps if sensors else 0,
        )
