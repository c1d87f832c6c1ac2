"""What must hold of a ledger. A check that fails raises `CheckFailedError` with what it found."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np

from .ledger import Entry

FEWEST_GAMES = 10  # of each copy; two copies draw the same impostors so often once in 5**10
WINDOW = 200  # games, at each end of training
CLEAR_GAIN, CLEAR_ERRORS = 0.15, 4  # Voting one's own clue gains 0.36 on random play.
MOST_SECONDS = 180


class CheckFailedError(Exception):
    pass


def require(holds: Any, otherwise: str) -> None:
    if not holds:
        raise CheckFailedError(otherwise)


def masks_are_obeyed(played: list[Entry]) -> None:
    masked = sum(game["masked"] for game in played)
    require(not masked, f"{masked} masked actions were chosen")


def returns_are_scores(played: list[Entry], recorded: list[Entry]) -> None:
    """Seat by seat. Libraries keep games in no fixed order, so each table of scores is counted."""

    def tables(entries: list[Entry], key: str) -> Counter[tuple[float, ...]]:
        return Counter(tuple(np.round(entry[key], 5).tolist()) for entry in entries)

    scores, returns = tables(played, "scores"), tables(recorded, "returns")
    lost, invented = scores - returns, returns - scores
    require(played, "no game ended")
    require(
        not (lost or invented),
        f"of {len(played)} games, {lost.total()} were not recorded, such as {[*lost][:1]}, and "
        f"{invented.total()} records match no game, such as {[*invented][:1]}",
    )


def seats_were_out(played: list[Entry]) -> None:
    """Otherwise equal returns would say nothing of frozen and ejected seats."""
    for way in ("freezes", "ejections"):
        scored = any(game[way] and all(game["scores"]) for game in played)
        require(scored, f"no game with {way} paid every seat")


def copies_differ(played: list[Entry]) -> None:
    deals = defaultdict(list)
    for game in played:
        deals[game["copy"]].append(tuple(game["roles"]))
    fewest = min(map(len, deals.values()))
    require(len(deals) > 1, "only one copy played")
    require(fewest >= FEWEST_GAMES, f"a copy played only {fewest} games, too few to tell it apart")
    repeats = len(deals) - len({tuple(roles[:fewest]) for roles in deals.values()})
    require(not repeats, f"{repeats} of {len(deals)} copies dealt the same roles as another")


def honest_seats_learn(played: list[Entry], seconds: float) -> tuple[float, float]:
    """Returns their mean score in the first games of training, and in the last."""
    scores = np.array([np.mean(g["scores"], where=np.equal(g["roles"], 0)) for g in played])
    require(len(scores) >= 2 * WINDOW, f"{len(scores)} games are too few to show learning")
    require(seconds <= MOST_SECONDS, f"training took {seconds:.0f} s, over {MOST_SECONDS}")
    first, last = scores[:WINDOW], scores[-WINDOW:]
    error = np.sqrt((first.var() + last.var()) / WINDOW)
    require(
        last.mean() - first.mean() > max(CLEAR_GAIN, CLEAR_ERRORS * error),
        f"the honest score went only from {first.mean():.3f} to {last.mean():.3f} (±{error:.3f})",
    )
    return first.mean(), last.mean()


def both_nodes_collect(recorded: list[Entry]) -> None:
    nodes = Counter(game["node"] for game in recorded)
    require(len(nodes) == 2, f"games by node: {dict(nodes)}")


def modules_play_their_roles(
    played: list[Entry], recorded: list[Entry], roles: tuple[str, ...]
) -> None:
    for index, role in enumerate(roles):
        score = sum(np.sum(g["scores"], where=np.equal(g["roles"], index)) for g in played)
        paid = sum(game["by_module"][role] for game in recorded)
        require(np.isclose(score, paid, atol=0.01), f"{role} scored {score}, its module {paid}")
