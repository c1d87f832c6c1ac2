"""IPPO self-play in AgileRL. Seats share a network, since their names share a prefix."""

import argparse

import numpy as np
import torch
from agilerl.algorithms import IPPO
from agilerl.utils.utils import make_multi_agent_vect_envs

from cogzoo.envs import hidden_agenda_plan_v0, rumor_v0

GAMES = {"rumor": rumor_v0, "hidden_agenda_plan": hidden_agenda_plan_v0}
NUM_ENVS, ROLLOUT = 8, 96


def joined(by_seat):
    """All seats as more envs of the first. Given several, `learn` mismatches their advantages."""
    return np.concatenate(list(by_seat.values()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", choices=GAMES)
    parser.add_argument("--iterations", type=int, default=30)
    args = parser.parse_args()

    np.random.seed(0)
    torch.manual_seed(0)
    # AgileRL reads masks from the infos.
    env = make_multi_agent_vect_envs(GAMES[args.game].parallel_env, NUM_ENVS, mask="info")
    agent = IPPO(
        [env.single_observation_space(seat) for seat in env.agents],
        [env.single_action_space(seat) for seat in env.agents],
        agent_ids=env.agents,
        batch_size=1024,
        lr=2e-3,
        gamma=1.0,
        gae_lambda=0.9,
        update_epochs=2,
    )

    observations, infos = env.reset(seed=0)
    dones = {seat: np.zeros(NUM_ENVS) for seat in env.agents}
    for _ in range(args.iterations):
        steps, scores = [], []
        for _ in range(ROLLOUT):
            for info in (infos[seat] for seat in env.agents):
                # Flat lists: IPPO raises on arrays, and silently drops nested lists.
                info["action_mask"] = info["action_mask"].ravel().tolist()
            actions, log_probs, _, values = agent.get_action(observations, infos)
            following, rewards, terminations, truncations, infos = env.step(actions)
            step = observations, actions, log_probs, rewards, dones, values
            steps.append([joined(by_seat) for by_seat in step])
            observations = following
            dones = {seat: 1.0 * (terminations[seat] | truncations[seat]) for seat in env.agents}
            scores.extend(joined(rewards)[joined(dones) > 0])
        rollout = [*map(list, zip(*steps, strict=True)), joined(observations), joined(dones)]
        agent.learn(tuple({"player_0": column} for column in rollout))
        print(f"mean score {np.mean(scores):.3f}")
    env.close()


if __name__ == "__main__":  # The envs' processes may import this file.
    main()
