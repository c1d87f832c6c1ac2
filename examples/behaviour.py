"""Where and when do freezes happen? python examples/behaviour.py [GAMES]. It needs pandas."""

import sys

from cogzoo.wrappers import collect

GAMES = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000

statistics = collect("hidden_agenda_plan", {"crew": "miner", "impostor": "ambusher"}, GAMES)
results, seats, events = statistics.to_pandas()

print(results.groupby("ending", observed=True)[["last_tick", "deposits", "freezes"]].mean())
print(seats.groupby("role", observed=True)[["score", "mined"]].mean())
freezes = events[events["kind"] == "freeze"].merge(results[["game", "winner"]])
print(freezes.value_counts(["x", "y"]).head())
print(freezes.groupby("winner", observed=True)["tick"].median())
