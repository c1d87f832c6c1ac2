"""`cogzoo eval`"""

import json
from argparse import Namespace
from typing import Any

from ..envs.extras import require
from ..envs.files import unused_path, write_whole
from ..training.evaluation import MODEL_GAMES, SCENARIO_SEED, evaluate
from ..training.mixed import play_games

SCENARIOS_ONLY = ("scenario", "best_response", "losses", "device")


def run(arguments: Namespace) -> None:
    if arguments.out and arguments.out.is_file():
        raise NotADirectoryError(f"--out must be a folder, and {arguments.out} is a file")
    shared = {
        "seed": SCENARIO_SEED if arguments.seed is None else arguments.seed,
        "config": dict(arguments.config) or None,
        "episode_timeout": arguments.episode_timeout,
    }
    (_run_table if arguments.player else _run_scenarios)(arguments, shared)


def _run_table(arguments: Namespace, shared: dict[str, Any]) -> None:
    for flag in filter(vars(arguments).get, SCENARIOS_ONLY):
        raise ValueError(f"--{flag.replace('_', '-')} goes with --agent, and not with --player")
    games = MODEL_GAMES if arguments.games is None else arguments.games
    standings = play_games(arguments.id, dict(arguments.player), games=games, **shared)
    print(json.dumps(standings.as_dict()) if arguments.json else standings)
    if arguments.out:
        for replay in standings.replays:
            replay.save(unused_path(arguments.out, f"{replay.game.id}-{replay.seed}"))
        write_whole(
            unused_path(arguments.out, "standings"), json.dumps(standings.as_dict()).encode()
        )


def _run_scenarios(arguments: Namespace, shared: dict[str, Any]) -> None:
    if arguments.losses and not arguments.out:
        raise ValueError("--losses needs --out, a folder for the replays")
    if arguments.out or arguments.best_response:
        require("train")
    report = evaluate(
        arguments.id,
        arguments.agent,
        scenarios=arguments.scenario,
        games=arguments.games,
        best_response=arguments.best_response,
        random_play=not arguments.no_random_play,
        losses=int(bool(arguments.out)) if arguments.losses is None else arguments.losses,
        threads=arguments.threads,
        device=arguments.device or "cpu",
        **shared,
    )
    print(json.dumps(report.as_dict()) if arguments.json else report)
    if arguments.out:
        report.save(arguments.out)
