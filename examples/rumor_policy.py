"""Your own Rumor policy, in one game and then in the scenarios: python examples/rumor_policy.py"""

import numpy as np

from cogzoo.envs import rumor_v0
from cogzoo.training import evaluate

env = rumor_v0.env(bots={"saboteur": "mimic"}, render_mode="ansi")
feature, action = env.feature_names.index, env.action_names.index


class FirstClaims:
    """Claims its clue, and votes with its neighbours' first claims if they outweigh the clue."""

    def act(self, observation, action_mask):
        clue = observation[:, feature("clue")]
        heard = sum(observation[:, feature(f"neighbour_{n}.round.0.claim")] for n in range(9))
        claim = np.where(clue > 0, action("claim A 75"), action("claim B 75"))
        vote = np.where(1.5 * clue + heard > 0, action("vote A"), action("vote B"))
        return np.where(observation[:, feature("ballot")] > 0, vote, claim)


policy = FirstClaims()
env.reset(seed=0)
for _ in env.agent_iter():
    seen, reward, terminated, truncated, info = env.last()
    choice = policy.act(seen["observation"][None], seen["action_mask"][None])[0]
    env.step(None if terminated or truncated else choice)
print(env.render(), end="\n\n")

print(evaluate("rumor", policy, games=2000))
