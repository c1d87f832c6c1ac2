"""PPO self-play in RLlib, with a module for each role and games on remote env runners."""

import argparse

import ray
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.examples.rl_modules.classes.action_masking_rlm import ActionMaskingTorchRLModule
from ray.tune.registry import register_env

from cogzoo.envs import hidden_agenda_plan_v0, rumor_v0
from cogzoo.wrappers.rllib import RoleEnv, role_of

GAMES = {"rumor": rumor_v0, "hidden_agenda_plan": hidden_agenda_plan_v0}
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("game", choices=GAMES)
parser.add_argument("--iterations", type=int, default=15)
parser.add_argument("--runners", type=int, default=2)
parser.add_argument("--address", help="a Ray cluster's HOST:PORT; without it, Ray starts here")
args = parser.parse_args()

ray.init(address=args.address)
make_env = GAMES[args.game].parallel_env
register_env("cogzoo", lambda context: RoleEnv(make_env(), context.worker_index))

config = (
    PPOConfig()
    .environment("cogzoo")
    .env_runners(num_env_runners=args.runners, num_envs_per_env_runner=8)
    .multi_agent(policies=set(make_env().game.roles), policy_mapping_fn=role_of)
    .rl_module(
        rl_module_spec=RLModuleSpec(ActionMaskingTorchRLModule),
        model_config={"fcnet_hiddens": [64, 64]},
    )
    .training(
        train_batch_size_per_learner=768,
        minibatch_size=512,
        num_epochs=3,
        lr=2e-3,
        gamma=1.0,
        lambda_=0.9,
    )
    .debugging(seed=0)
)
algorithm = config.build_algo()
for _ in range(args.iterations):
    result = algorithm.train()
    print(result["env_runners"].get("module_episode_returns_mean"))  # summed over a role's seats
algorithm.stop()
ray.shutdown()
