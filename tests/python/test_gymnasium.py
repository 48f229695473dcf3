import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

gymnasium = pytest.importorskip("gymnasium")
from trine.gymnasium import VectorEnv  # noqa: E402


def position(d):
    return d.qpos.numpy()[:, 0]


def test_an_episode_follows_newtons_law_and_restarts_at_the_next_step(slider_file, backend):
    env = VectorEnv(slider_file, 2, position, terminated=lambda d: position(d) > 0.05, frame_skip=2, backend=backend)
    assert env.single_action_space == gymnasium.spaces.Box(-100, 100, (1,))
    assert_array_equal(env.reset()[0], np.zeros((2, 2)))
    actions = [[100], [1]]
    observations, rewards, terminated, *_ = env.step(actions)
    assert_allclose(observations, [[0.03, 2], [0.0003, 0.02]], rtol=1e-5)
    assert_allclose(rewards, observations[:, 0])
    assert env.step(actions)[2].tolist() == [True, False]
    observations, rewards, terminated, *_ = env.step(actions)
    assert_allclose(observations[:, 1], [0, 0.06], rtol=1e-5)
    assert (rewards[0], terminated.any()) == (0, False)


def test_gymnasiums_wrappers_count_the_episodes(arm):
    env = VectorEnv(arm, 3, lambda d: np.ones(3), max_episode_steps=4, keyframe="bent", reset_noise=0.01, backend="cpu")
    env = gymnasium.wrappers.vector.RecordEpisodeStatistics(env)
    first = env.reset(seed=1)[0]
    assert_allclose(first[:, 0], 0.3, atol=0.01)
    assert len(set(first[:, 0])) == 3
    assert_array_equal(env.reset(seed=1)[0], first)
    infos = [env.step(np.zeros((3, 2)))[4] for _ in range(9)]
    assert [step for step, info in enumerate(infos) if "episode" in info] == [3, 8]
    assert infos[8]["episode"]["r"].tolist() == [4] * 3


def test_a_world_that_diverges_ends_its_episode(slider):
    env = VectorEnv(slider, 2, position, backend="cpu")
    env.reset()
    env.data.qfrc_applied.assign([[np.inf], [0]])
    observations, rewards, terminated, _, info = env.step(np.zeros((2, 1)))
    assert terminated.tolist() == info["diverged"].tolist() == [True, False]
    assert np.isfinite(observations).all()
    assert np.isfinite(rewards).all()
    assert not env.step(np.zeros((2, 1)))[2].any()
