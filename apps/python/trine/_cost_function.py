"""A planner's cost that the caller computes."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from trine import _check
from trine._check import Floats
from trine._cost import Term, cost_to_core
from trine._dlpack import CPU, CUDA, DeviceArray
from trine.lib import _core


class RolloutArray(DeviceArray):
    """[sample, step, n]. DLPack gives it where it is, or under Vulkan on the host. An index gives a NumPy array."""

    __slots__ = ("_columns", "_rollouts", "shape")

    def __init__(self, name: str, rollouts: _core.Trajectories, source: str, first: int, size: int) -> None:
        super().__init__(name, *rollouts.device())
        self._device = self._device or (CPU, 0)
        self._rollouts = rollouts
        self._columns = source, first, size
        self.shape = rollouts.count, rollouts.steps, size

    def numpy(self) -> Floats:
        return np.asarray(np.from_dlpack(self._rollouts.view(*self._columns, None)), np.float32)

    def __getitem__(self, index: Any) -> Any:
        return self.numpy()[index]

    def _view(self, stream: int | None) -> Any:
        kind, index = self.__dlpack_device__()
        return self._rollouts.view(*self._columns, index if kind == CUDA else None)


class Rollouts:
    """The rollouts of one iteration. With several models, each sample has that many consecutive rows."""

    def __init__(self, rollouts: _core.Trajectories, sizes: dict[str, int]) -> None:
        nq, nv = sizes["qpos"], sizes["qvel"]
        self.time = rollouts.time + rollouts.timestep * np.arange(1, rollouts.steps + 1)
        """[step]: after each step, as qpos, qvel and act are. ctrl and sensordata are as each step begins."""
        self.qpos = RolloutArray("qpos", rollouts, "states", 0, nq)
        self.qvel = RolloutArray("qvel", rollouts, "states", nq, nv)
        self.act = RolloutArray("act", rollouts, "states", nq + nv, sizes["act"])
        self.ctrl = RolloutArray("ctrl", rollouts, "ctrl", 0, sizes["ctrl"])
        self.sensordata = RolloutArray("sensordata", rollouts, "sensors", 0, sizes["sensordata"])


CostFunction: TypeAlias = Callable[[Rollouts], ArrayLike]
PlannerCost: TypeAlias = CostFunction | Sequence[Term | CostFunction]


def split_cost(
    cost: PlannerCost, model: _core.Model
) -> tuple[list[dict[str, Any]], Callable[[_core.Trajectories], Floats] | None]:
    """The terms, and the sum of the functions, as the compiled module takes them."""
    parts = [cost] if callable(cost) else cost
    _check.instance("cost", parts, Sequence)
    functions = [part for part in parts if callable(part)]
    terms = cost_to_core([part for part in parts if not callable(part)])
    names = ("qpos", "qvel", "act", "ctrl", "sensordata")
    sizes = {name: len(model.labels(_core.field_named(name))) for name in names}

    def evaluate(trajectories: _core.Trajectories) -> Floats:
        rollouts = Rollouts(trajectories, sizes)
        total = np.zeros(trajectories.count, np.float32)
        for function in functions:
            total += _check.floats("the cost function's result", function(rollouts), total.shape)
        return total

    return terms, evaluate if functions else None
