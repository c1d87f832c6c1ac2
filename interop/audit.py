"""Runs one example on one game, and checks it: python -m interop.audit LIBRARY GAME FIGURES"""

import json
import os
import runpy
import sys
import tempfile
from contextlib import ExitStack, chdir
from importlib.metadata import version
from pathlib import Path
from typing import Any

from cogzoo.envs.game import GAMES

from . import checks, cluster, ledger, recorders
from .libraries import LIBRARIES, ROOT
from .witness import watch_envs


def run_example(name: str, game: str) -> None:
    library = LIBRARIES[name]
    script = str(ROOT / "examples" / "libraries" / library.example)
    sys.argv = [script, game]
    if game != "rumor":
        sys.argv.append(f"--iterations={library.plan_iterations}")
    with ExitStack() as stack:
        if name == "rllib":
            sys.argv.append(f"--address={stack.enter_context(cluster.two_nodes())}")
        watch_envs()
        getattr(recorders, name)()
        runpy.run_path(script, run_name="__main__")


def judge(name: str, game: str) -> dict[str, Any]:
    library, every_game, recorded = LIBRARIES[name], ledger.read("played"), ledger.read("recorded")
    evaluators = tuple(entry["copy"] for entry in ledger.read("evaluator"))
    played = [each for each in every_game if not each["copy"].startswith(evaluators)]
    checks.returns_are_scores(played, recorded)
    checks.copies_differ(played)
    if library.has_masks:
        checks.masks_are_obeyed(every_game)
    if name == "rllib":
        checks.both_nodes_collect(recorded)
        checks.modules_play_their_roles(played, recorded, GAMES[game].roles)
    seconds = played[-1]["time"] - ledger.read("began")[0]["time"]
    actions = sum(each["actions"] for each in played)
    figures = {
        "version": version(library.package),
        "games": len(played),
        "seconds": round(seconds, 1),
        "rate": round(actions / seconds),
        "masked": round(sum(each["masked"] for each in played) / actions, 3),
    }
    if game == "rumor":
        figures["scores"] = [round(each, 3) for each in checks.honest_seats_learn(played, seconds)]
    else:
        checks.seats_were_out(played)
    return figures


if __name__ == "__main__":
    name, game, figures = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ[ledger.FOLDER] = folder
        run_example(name, game)
        Path(figures).write_text(json.dumps(judge(name, game)))
