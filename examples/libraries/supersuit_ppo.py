"""PPO self-play with SuperSuit and stock Stable-Baselines3.

Stock PPO knows no masks, so the env plays its masked actions as harmless ones. For masks and for
speed, see examples/sb3_self_play.py.
"""

import argparse

import supersuit
from stable_baselines3 import PPO
from stable_baselines3.common.utils import set_random_seed
from stable_baselines3.common.vec_env import VecMonitor

from cogzoo.envs import hidden_agenda_plan_v0, rumor_v0

GAMES = {"rumor": rumor_v0, "hidden_agenda_plan": hidden_agenda_plan_v0}
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("game", choices=GAMES)
parser.add_argument("--iterations", type=int, default=60)
args = parser.parse_args()

env = supersuit.pettingzoo_env_to_vec_env_v1(GAMES[args.game].parallel_env(mask="info"))
env = VecMonitor(supersuit.concat_vec_envs_v1(env, 16, base_class="stable_baselines3"))

set_random_seed(0)  # PPO(seed=0) would call env.seed(), which SuperSuit's envs lack.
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
