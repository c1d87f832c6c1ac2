"""Counts what the champions do: python benchmarks/habits.py"""

from collections import Counter, defaultdict
from typing import Any

import numpy as np

from cogzoo.envs import make_batch
from cogzoo.training import load_agent

GAMES = 1000


def count_play(id: str, bots: dict[str, str] | None) -> None:
    """Prints the commonest choices by role and by step of a decision, and how the games ended."""
    agent = load_agent(f"{id}/champion", seed=0)
    batch = make_batch(id, GAMES, bots=bots, autoreset=False)
    step, playing, turn = batch.reset(seed=0), GAMES, 0
    choices: dict[Any, Counter[str]] = defaultdict(Counter)
    while playing:
        actions = agent.act(step.observation, step.action_mask)
        for game, seat in np.argwhere(step.action_mask.sum(axis=-1) > 1):
            seen = step.observation[game, seat]
            describe = _rumor_choice if id == "rumor" else _agenda_choice
            situation, choice = describe(batch, seen, batch.action_names[actions[game, seat]], turn)
            choices[batch.game.roles[step.role[game, seat]], situation][choice] += 1
        step = batch.step(actions)
        playing, turn = playing - step.terminated.sum(), turn + 1

    print(f"\n{id}, with bots={bots}")
    for (role, situation), counts in sorted(choices.items()):
        shares = (f"{name} {count / counts.total():.0%}" for name, count in counts.most_common(5))
        print(f"  {role}, {situation} ({counts.total():,}): {', '.join(shares)}")
    results = batch.finished().results()
    if id == "rumor":
        print(f"  accuracy {np.mean([result.accuracy for result in results]):.3f}")
        return
    print(f"  endings: {dict(Counter(result.ending for result in results))}")
    for key in ("last_tick", "deposits", "freezes", "witnessed_freezes", "wrong_ejections"):
        print(f"  {key}: {np.mean([getattr(result, key) for result in results]):.2f}")


def _rumor_choice(batch: Any, seen: np.ndarray, action: str, turn: int) -> tuple[str, str]:
    own, other = "AB" if seen[batch.feature_names.index("clue")] > 0 else "BA"
    return f"turn {turn}", action.replace(own, "own").replace(other, "other")


def _agenda_choice(batch: Any, seen: np.ndarray, action: str, turn: int) -> tuple[str, str]:
    kind, _, target = action.partition(" ")
    if kind == "vote":
        saw = [
            name.split(".")[1]
            for name in np.compress(seen > 0, batch.feature_names)
            if "freezes_seen" in name
        ]
        choice = "skip" if target == "skip" else "the freezer" if target in saw else "a cog"
        return "vote, having seen a freezer" if saw else "vote", choice
    if kind in ("switch", "no"):
        return "switch", kind
    is_first = seen[batch.feature_names.index("plan.0.asked")]
    return "first job" if is_first else "later job", action if kind in (
        "mine",
        "patrol",
        "lurk",
    ) else kind


if __name__ == "__main__":
    for id, game_bots in [
        ("hidden_agenda_plan", None),
        ("hidden_agenda_plan", {"impostor": "miner"}),
        ("hidden_agenda_plan", {"crew": "miner"}),
        ("rumor", {"saboteur": "mimic"}),
        ("rumor", {"honest": "gossip"}),
    ]:
        count_play(id, game_bots)
