"""SuperSuit with stock Stable-Baselines3: one PPO policy plays the larger side against bots.

Stock PPO knows no masks, so the env plays its masked actions as harmless ones. For masks and for
speed, see examples/sb3_self_play.py.
"""

import argparse
from functools import partial

import supersuit
from stable_baselines3 import PPO
from stable_baselines3.common.utils import set_random_seed
from stable_baselines3.common.vec_env import VecMonitor

from cogzoo.envs import hidden_agenda_plan_v0, rumor_v0

GAMES = {
    "rumor": partial(rumor_v0.parallel_env, bots={"saboteur": "gossip"}, rounds=3),
    "hidden_agenda_plan": partial(hidden_agenda_plan_v0.parallel_env, bots={"impostor": "miner"}),
}
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("game", choices=GAMES)
parser.add_argument("--iterations", type=int, default=100)
args = parser.parse_args()

env = supersuit.pettingzoo_env_to_vec_env_v1(GAMES[args.game](mask="info"))
env = supersuit.concat_vec_envs_v1(env, 16, base_class="stable_baselines3")

# PPO(seed=0) would call a seed() that SuperSuit's envs lack.
env.venv.reset(seed=0)
set_random_seed(0)

env = VecMonitor(env)
model = PPO(
    "MlpPolicy",
    env,
    n_steps=64,
    batch_size=1024,
    n_epochs=3,
    learning_rate=2e-3,
    gamma=1.0,
    gae_lambda=0.9,
    verbose=1,
)
model.learn(args.iterations * model.n_steps * env.num_envs, log_interval=10)
env.close()
