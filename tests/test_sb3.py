"""`BatchVecEnv`, under stock Stable-Baselines3."""

import numpy as np
import pytest
from play import every_id, legal, short
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecMonitor, VecNormalize

from cogzoo.envs import make_batch
from cogzoo.wrappers.sb3 import BatchVecEnv


@every_id
@pytest.mark.parametrize("algorithm", [PPO, MaskablePPO])
def test_stock_learners_take_it_and_a_seed_repeats(id, algorithm):
    def weights(seed):
        env = VecNormalize(VecMonitor(BatchVecEnv(make_batch(id, 2, max_cycles=7))))
        model = algorithm(
            "MlpPolicy", env, n_steps=8, batch_size=40, n_epochs=1, seed=seed, device="cpu"
        )
        model.learn(200)
        assert model.ep_info_buffer
        return model.policy.parameters_to_vector()

    assert np.array_equal(weights(1), weights(1))


@every_id
@pytest.mark.parametrize("max_cycles", [3, None])
def test_an_ending_carries_its_last_observation_and_its_cause(id, max_cycles):
    env = BatchVecEnv(make_batch(id, 1, **short(id), max_cycles=max_cycles))
    twin = make_batch(id, 1, **short(id), max_cycles=max_cycles, autoreset=False)
    step, rng = twin.reset(env.seed(0)[0]), np.random.default_rng(0)
    observations, dones = env.reset(), [False]
    while not dones[0]:
        assert np.array_equal(observations, step.observation[0])
        assert np.array_equal(get_action_masks(env), step.action_mask[0])
        actions = legal(step.action_mask, rng)
        (observations, rewards, dones, infos), step = env.step(actions[0]), twin.step(actions)
    for _ in range(10):  # Infos that are read late must still be those of their own step.
        env.step(actions[0])
    assert dones.all()
    assert np.array_equal(rewards, step.reward[0])
    assert np.array_equal([info["terminal_observation"] for info in infos], step.observation[0])
    assert {info["TimeLimit.truncated"] for info in infos[:]} == {max_cycles is not None}


def test_seeds_1_and_2_share_no_games():
    env, seeds = BatchVecEnv(make_batch("rumor", 64)), set()
    for seed in (1, 2):
        env.seed(seed)
        env.reset()
        seeds |= set(env.batch.seeds)
    assert len(seeds) == 128
