"""MuJoCo-compatible physics in thousands of worlds at once, with sampling planners.

trine.mujoco stands in for MuJoCo Warp, and trine.rollout for mujoco.rollout.
"""

from trine import rollout
from trine._cost import Term
from trine._errors import Error, InputError
from trine._model import Model, State, randomise
from trine._planner import Plan, Planner
from trine._rollout import Rollout, RolloutResults
from trine._task import Task, load_task
from trine.lib import _core

__version__ = _core.version

__all__ = [
    "Error",
    "InputError",
    "Model",
    "Plan",
    "Planner",
    "Rollout",
    "RolloutResults",
    "State",
    "Task",
    "Term",
    "load_task",
    "randomise",
    "rollout",
]
