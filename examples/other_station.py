"""The champion on stations that it never saw: python examples/other_station.py [GAMES]"""

import sys

from cogzoo.envs import hidden_agenda_v0
from cogzoo.training import evaluate

GAMES = int(sys.argv[1]) if len(sys.argv) > 1 else 2000
SCENARIOS = [f"{role}_vs_{bot}-v1" for role in ("crew", "impostor") for bot in ("miner", "lurker")]

# `map` takes a shipped map's name, a file's path, or a map's text, as here.
vault = hidden_agenda_v0.parallel_env().config.as_keywords()["map"]
breached = vault.replace("#.......##.......##.......#", "#.........................#", 1)

for name, station in (("vault", "vault"), ("vault, breached", breached), ("ring", "ring")):
    for player in ("hidden_agenda_plan/champion", "miner"):
        report = evaluate(
            "hidden_agenda_plan", player, scenarios=SCENARIOS, games=GAMES, config={"map": station}
        )
        wins = (f"{scenario} {report[scenario].measure.mean:.3f}" for scenario in SCENARIOS)
        print(f"{name}, {player}: {', '.join(wins)}")
