"""MAPPO self-play in TorchRL: one policy for all seats, and a critic that reads `state()`."""

import argparse

import torch
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.data import LazyTensorStorage, ReplayBuffer, SamplerWithoutReplacement
from torchrl.envs import RewardSum, TransformedEnv
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss, ValueEstimators

from cogzoo.envs import make_batch
from cogzoo.wrappers.torchrl import BatchEnv

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("game", choices=["rumor", "hidden_agenda_plan"])
parser.add_argument("--iterations", type=int, default=30)
args = parser.parse_args()
FRAMES, MINIBATCH, EPOCHS = 2048, 256, 2  # A frame is one step of a whole game.

torch.manual_seed(0)
batch = make_batch(args.game, num_games=64)
env = TransformedEnv(BatchEnv(batch, state=True), RewardSum(reset_keys=["_reset"]))
env.set_seed(0)

actor = MLP(len(batch.feature_names), len(batch.action_names), num_cells=[64, 64])
policy = ProbabilisticActor(
    TensorDictModule(actor, [("player", "observation")], [("player", "logits")]),
    in_keys={"logits": ("player", "logits"), "mask": ("player", "action_mask")},
    out_keys=[env.action_key],
    distribution_class=MaskedCategorical,
    return_log_prob=True,
)
# The sides are opposed, so each seat has a value of its own.
values = MLP(len(batch.state_names), (batch.num_seats, 1), num_cells=[128, 128])
critic = TensorDictModule(values, ["state"], [("player", "state_value")])

loss_module = ClipPPOLoss(
    policy, critic, normalize_advantage=True, normalize_advantage_exclude_dims=[-2]
)
loss_module.set_keys(
    reward=env.reward_key,
    action=env.action_key,
    value=("player", "state_value"),
    done=("player", "done"),
    terminated=("player", "terminated"),
)
loss_module.make_value_estimator(ValueEstimators.GAE, gamma=1.0, lmbda=0.9)
optimizer = torch.optim.Adam(loss_module.parameters(), lr=2e-3)

collector = Collector(
    env,
    policy,
    frames_per_batch=FRAMES,
    total_frames=FRAMES * args.iterations,
    auto_register_policy_transforms=True,
)
buffer = ReplayBuffer(
    storage=LazyTensorStorage(FRAMES), sampler=SamplerWithoutReplacement(), batch_size=MINIBATCH
)
for data in collector:
    with torch.no_grad():
        loss_module.value_estimator(data, params=loss_module.critic_network_params)
    buffer.extend(data.reshape(-1))
    for _ in range(EPOCHS):
        for minibatch in buffer:
            losses = loss_module(minibatch)
            optimizer.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
            optimizer.step()
    collector.update_policy_weights_()
    returns = data["next", "player", "episode_reward"][data["next", "player", "done"]]
    print(f"mean return {returns.mean():.3f}")
collector.shutdown()
