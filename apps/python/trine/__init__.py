"""MuJoCo-compatible physics in thousands of worlds at once, with planners and cameras; Gaussian splats; and plasma.

trine.mujoco stands in for MuJoCo Warp, and trine.rollout for mujoco.rollout.
"""

from trine import rollout
from trine._budget import Budget, Gaze, thin
from trine._camera import Camera, load_cameras, look_at, orbit
from trine._cameras import Cameras, Image, Images
from trine._collider import make_collider
from trine._controller import Controller, ControllerReport
from trine._cost import Term
from trine._cost_function import Rollouts
from trine._errors import Error, InputError
from trine._generator import GeneratorFile, SplatTarget, load_generator
from trine._model import Model, State, randomise
from trine._planner import Plan, Planner
from trine._plasma import Plasma, PlasmaField, PlasmaHistory, PlasmaParticles
from trine._renderer import Frame, Layer, Renderer
from trine._rollout import Rollout, RolloutResults
from trine._scene import BodyCamera, BodySplats, Look, ModelCamera, Scene, Scenery, load_scene
from trine._splats import Splats, load_splats, save_splats
from trine._task import Task, load_task
from trine._tokamak import (
    GyrokineticFit,
    GyrokineticHistory,
    Gyrokinetics,
    Orbit,
    OrbitPoints,
    PoloidalHarmonics,
    TokamakDeck,
    TriangleMesh,
)
from trine._trainer import PhotoScore, Trainer, TrainingHistory
from trine.lib import _core

__version__ = _core.version

__all__ = [
    "BodyCamera",
    "BodySplats",
    "Budget",
    "Camera",
    "Cameras",
    "Controller",
    "ControllerReport",
    "Error",
    "Frame",
    "Gaze",
    "GeneratorFile",
    "GyrokineticFit",
    "GyrokineticHistory",
    "Gyrokinetics",
    "Image",
    "Images",
    "InputError",
    "Layer",
    "Look",
    "Model",
    "ModelCamera",
    "Orbit",
    "OrbitPoints",
    "PhotoScore",
    "Plan",
    "Planner",
    "Plasma",
    "PlasmaField",
    "PlasmaHistory",
    "PlasmaParticles",
    "PoloidalHarmonics",
    "Renderer",
    "Rollout",
    "RolloutResults",
    "Rollouts",
    "Scene",
    "Scenery",
    "SplatTarget",
    "Splats",
    "State",
    "Task",
    "Term",
    "TokamakDeck",
    "Trainer",
    "TrainingHistory",
    "TriangleMesh",
    "load_cameras",
    "load_generator",
    "load_scene",
    "load_splats",
    "load_task",
    "look_at",
    "make_collider",
    "orbit",
    "randomise",
    "rollout",
    "save_splats",
    "thin",
]
