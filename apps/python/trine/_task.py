"""A control problem, read from a TOML file."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import cast

from trine import _settings
from trine._cost import Term
from trine._model import Model, State, state_from_core
from trine._planner import PlannerOptions
from trine._simulation import shape_parameters
from trine.lib import _core


@dataclass(frozen=True, eq=False)
class Task:
    model: Model
    start: State
    cost: list[Term]
    planner: PlannerOptions
    """Every keyword of Planner."""
    period: float
    """Seconds between plans."""
    deadline: float
    """Seconds that a plan may take, or infinity."""
    duration: float
    """Seconds in a run."""


def load_task(file: str | os.PathLike[str], settings: Mapping[str, object] | None = None) -> Task:
    """Each setting, such as {"planner.samples": 1024}, replaces the file's."""
    model, start, cost, planner, *times = _core.load_task(os.fspath(file), _settings.lines(settings))
    planner["parameters"] = shape_parameters(planner["parameters"], planner["models"])
    terms = [Term(**members) for members in cost]
    options = cast(PlannerOptions, planner)
    return Task(Model._from_core(model), state_from_core(model, start), terms, options, *times)
