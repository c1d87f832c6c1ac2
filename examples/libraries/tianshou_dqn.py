"""DQN self-play in Tianshou, on the AEC env: one network plays every seat."""

import argparse
import logging

import numpy as np
import torch
from tianshou.algorithm.modelfree.dqn import DQN, DiscreteQLearningPolicy
from tianshou.algorithm.multiagent.marl import MultiAgentOffPolicyAlgorithm
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv, PettingZooEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net

from cogzoo.envs import hidden_agenda_plan_v0, rumor_v0

GAMES = {"rumor": rumor_v0, "hidden_agenda_plan": hidden_agenda_plan_v0}
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("game", choices=GAMES)
parser.add_argument("--iterations", type=int, default=10)
args = parser.parse_args()


def make_env():
    return PettingZooEnv(GAMES[args.game].env())


logging.getLogger("tianshou.data.stats").setLevel(logging.ERROR)  # It warns of returns by seat.
np.random.seed(0)
torch.manual_seed(0)
env, envs = make_env(), DummyVectorEnv([make_env] * 32)
envs.seed(0)

network = Net(
    state_shape=env.observation_space["observation"].shape,
    action_shape=env.action_space.n,
    hidden_sizes=[64, 64],
)
dqn = DQN(
    policy=DiscreteQLearningPolicy(model=network, action_space=env.action_space, eps_training=0.1),
    optim=AdamOptimizerFactory(lr=1e-3),
    gamma=1.0,
    # A buffer holds all seats' turns in a row, and the scores come with the last seat's. One lap
    # of the table reaches them, or else this seat's own next turn.
    n_step_return_horizon=len(env.agents),
    target_update_freq=200,
)
algorithm = MultiAgentOffPolicyAlgorithm(algorithms=[dqn] * len(env.agents), env=env)

collector = Collector(
    algorithm, envs, VectorReplayBuffer(100_000, len(envs)), exploration_noise=True
)
collector.collect(n_step=13_440, reset_before_collect=True)  # Not random=True: it ignores masks.
algorithm.run_training(
    OffPolicyTrainerParams(
        training_collector=collector,
        max_epochs=args.iterations,
        epoch_num_steps=9600,
        collection_step_num_env_steps=1920,
        update_step_num_gradient_steps_per_sample=0.002,
        batch_size=2048,
    )
)
