"""A Gymnasium vector environment over any model."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from trine import _check
from trine import mujoco as mjw
from trine._errors import InputError
from trine._model import Model
from trine._simulation import Simulation

if TYPE_CHECKING:
    import mujoco
    from typing_extensions import Unpack

__all__ = ["VectorEnv"]


def _positions_and_velocities(d: mjw.Data) -> NDArray[Any]:
    return np.concatenate([d.qpos.numpy(), d.qvel.numpy()], axis=1)


class VectorEnv(gymnasium.vector.VectorEnv):  # type: ignore[misc]
    """An action is `ctrl`. A world whose episode has ended is reset by its next step, which ignores its action.

    `reward`, `terminated` and `observe` take the trine.mujoco.Data, and give a value or a row for each world.
    """

    metadata = {"autoreset_mode": gymnasium.vector.AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        model: str | os.PathLike[str] | mujoco.MjModel | Model,
        num_envs: int,
        reward: Callable[[mjw.Data], ArrayLike],
        *,
        terminated: Callable[[mjw.Data], ArrayLike] | None = None,
        observe: Callable[[mjw.Data], ArrayLike] = _positions_and_velocities,
        frame_skip: int = 1,
        max_episode_steps: int = 1000,
        keyframe: str | None = None,
        reset_noise: float = 0.0,
        **simulation: Unpack[Simulation],
    ) -> None:
        """`reset_noise` is the amplitude of the uniform noise that each episode's qpos and qvel start with."""
        source = Model(model) if isinstance(model, str | os.PathLike) else model
        self.num_envs = _check.integer("num_envs", num_envs)
        self.model, self.data = mjw.put_model(source), mjw.make_data(source, num_envs, **simulation)
        self._reward, self._terminated, self._observe = reward, terminated, observe
        self._frame_skip = _check.integer("frame_skip", frame_skip)
        self._max_steps = _check.integer("max_episode_steps", max_episode_steps)
        self._noise = _check.finite("reset_noise", reset_noise)
        keyframes = self.data._import.model.element_names("key")
        if keyframe is not None and keyframe not in keyframes:
            raise InputError(f"the model has no keyframe {keyframe!r}; it has {', '.join(keyframes) or 'none'}")
        self._key = None if keyframe is None else keyframes.index(keyframe)
        self._steps, self._ended = np.zeros(num_envs, int), np.zeros(num_envs, bool)

        is_limited = self.model.actuator_ctrllimited.numpy().reshape(-1, 1) != 0
        low, high = np.where(is_limited, self.model.actuator_ctrlrange.numpy(), [-np.inf, np.inf]).astype(np.float32).T
        self.single_action_space = gymnasium.spaces.Box(low, high)
        self.single_observation_space = gymnasium.spaces.Box(-np.inf, np.inf, self._observations().shape[1:])
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """`options` may have a "reset_mask", of the worlds to reset."""
        super().reset(seed=seed)
        self._restart(np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs)), bool))
        mjw.forward(self.model, self.data)
        return self._observations(), {}

    def step(self, actions: ArrayLike) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        """A world that diverges is terminated, with zeros for its observation and reward, and info["diverged"] set."""
        self.data.ctrl.assign(actions)
        self.data._worlds.step(self._frame_skip)
        self._steps += 1
        restarted = self._ended.copy()
        if restarted.any():
            self._restart(restarted)
        mjw.forward(self.model, self.data)

        diverged = self.data.diverged
        observations, rewards = (
            self._observations(),
            _check.floats("the reward", self._reward(self.data), diverged.shape),
        )
        terminated = diverged.copy()
        if self._terminated is not None:
            terminated |= (_check.floats("terminated", self._terminated(self.data), diverged.shape) != 0) & ~restarted
        truncated = self._steps >= self._max_steps
        self._ended = terminated | truncated
        observations[diverged] = 0
        return observations, np.where(restarted | diverged, 0.0, rewards), terminated, truncated, {"diverged": diverged}

    def _observations(self) -> NDArray[np.float32]:
        return _check.floats("the observation", self._observe(self.data)).copy()

    def _restart(self, mask: NDArray[np.bool_]) -> None:
        if self._key is None:
            mjw.reset_data(self.model, self.data, mask)
        else:
            mjw.reset_data_keyframe(self.model, self.data, np.where(mask, self._key, -1))
        self._steps[mask], self._ended[mask] = 0, False
        for array in (self.data.qpos, self.data.qvel) if self._noise else ():
            values = array.numpy()
            values[mask] += self.np_random.uniform(-self._noise, self._noise, values[mask].shape)
            array.assign(values)
