"""Batches: every game, face, variant and observation kind, and what is built on them."""

from collections.abc import Iterator
from functools import partial
from math import prod
from time import perf_counter
from typing import Any

import numpy as np

from cogzoo.cli.timing import Script, in_turns
from cogzoo.envs import make_batch
from cogzoo.envs.game import GAMES
from cogzoo.training import evaluate
from cogzoo.wrappers.sb3 import BatchVecEnv

# Whole numbers of Rumor's six turns and of a meeting's five pieces, where time allows.
STEPS_BY_GAMES = {1: 3000, 64: 600, 4096: 30, 65_536: 6}
GRID_STEPS_BY_GAMES = {1: 3000, 64: 60, 4096: 5}


def configs() -> Iterator[tuple[str, dict[str, str]]]:
    for id, game in GAMES.items():
        for kind in ({}, {"observation": "grid"})[: 1 + hasattr(game.config, "observation")]:
            for variant in game.config.variants:
                yield id, {"variant": variant, **kind}


def timed(call: Any) -> float:
    began = perf_counter()
    call()
    return perf_counter() - began


def time_batches() -> Iterator[dict[str, Any]]:
    for id, config in configs():
        is_default = config == {"variant": next(iter(GAMES[id].config.variants))}
        for games, steps in (
            GRID_STEPS_BY_GAMES if "observation" in config else STEPS_BY_GAMES
        ).items():
            is_headline = is_default and games == 4096
            batch = make_batch(id, games, **config)
            settle = 25 if is_headline and id == "hidden_agenda" else 1
            script = Script(batch, steps * (2 if is_headline else 1), settle)
            for _ in range(2):  # The first fresh arrays pay for their pages.
                batch.step(script.actions[0])
            calls = {"out": script.step_into_out, "fresh": batch.step, "copy": script.copy_output}
            timers = {name: partial(script.seconds, call) for name, call in calls.items()}
            seconds = in_turns(9 if is_headline else 3 if games < 4096 else 1, **timers)
            yield {
                "id": id,
                "config": config,
                "games": games,
                "is_default": is_default,
                "rate": games * batch.num_seats / seconds["out"],
                "bytes": 4 * prod(batch.observation_shape),
                "output_bytes": script.bytes,
                **seconds,
            }


def time_threads() -> Iterator[dict[str, Any]]:
    for id in GAMES:
        for games, steps in list(STEPS_BY_GAMES.items())[1:]:  # One game cannot be split.
            one = Script(make_batch(id, games), steps, 1)
            two = make_batch(id, games, threads=2)
            two._engine = one.batch._engine  # Both then play the very same games.
            seconds = in_turns(
                5 if games < 65_536 else 3,
                one=partial(one.seconds, one.step_into_out),
                two=partial(one.seconds, partial(two.step, out=one.step)),
            )
            yield {"id": id, "games": games, "speedup": seconds["one"] / seconds["two"]}


def time_plan_ticks(games: int = 4096) -> dict[str, float]:
    """Ticks a second: `PlanStep` under random legal actions, and bots with no observations."""
    script = Script(make_batch("hidden_agenda_plan", games), 60)
    engine, ticks = script.batch._engine, []

    def count_ticks(actions: np.ndarray) -> None:
        before = engine.games["public"]["tick"].astype(int)
        script.step_into_out(actions)
        after = np.where(script.step.terminated, engine.finished, engine.games)["public"]["tick"]
        ticks.append((after - before).sum())

    def bots_seconds_a_tick(bot: str) -> float:
        batch = make_batch("hidden_agenda_plan", games, bots={"crew": bot, "impostor": bot})
        return timed(batch.play_out) / batch._engine.finished["public"]["tick"].sum()

    script.seconds(count_ticks)
    seconds = in_turns(
        5,
        plan_step=lambda: script.seconds(script.step_into_out) / np.mean(ticks),
        miner=partial(bots_seconds_a_tick, "miner"),
        random=partial(bots_seconds_a_tick, "random"),
    )
    return {name: 1 / each for name, each in seconds.items()}


def time_vec_env(id: str, games: int) -> dict[str, Any]:
    script = Script(make_batch(id, games), STEPS_BY_GAMES[games], 1)
    env = BatchVecEnv(script.batch)
    seconds = in_turns(
        5,
        batch=partial(script.seconds, script.batch.step),
        step=partial(script.seconds, lambda actions: env.step(actions.ravel())),
        with_infos=partial(script.seconds, lambda actions: env.step(actions.ravel())[3][0]),
    )
    return {
        "id": id,
        "games": games,
        **{key: each / seconds["batch"] for key, each in seconds.items()},
    }


def time_evaluation(id: str, games: int = 100_000) -> dict[str, Any]:
    game = GAMES[id]
    scenario = game.study.scenarios[0]
    bot = scenario.opponent

    def engine() -> None:
        make_batch(id, games, bots=dict.fromkeys(game.roles, bot)).play_out(0)

    def evaluation() -> None:
        str(evaluate(id, bot, scenarios=scenario.name, games=games, seed=0, random_play=False))

    rounds = 5 if id == "rumor" else 1
    return {
        "id": id,
        **in_turns(rounds, engine=partial(timed, engine), evaluation=partial(timed, evaluation)),
    }
