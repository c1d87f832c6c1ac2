"""`evaluate`: an agent in every scenario, against a best response, and against other agents."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np

from ..envs import make_batch
from ..envs.checks import check_seed, check_whole
from ..envs.registry import find_game
from ..envs.seeds import hashed_seed
from ..envs.study import Scenario, role_score
from ..wrappers.lineup import Actor, check_actor, let_act
from .actors import Disguised, sole_actions
from .report import BestResponse, Outcome, Report, Row
from .scenarios import list_scenarios
from .settings import MAX_STEPS, Settings

Player = str | Actor  # A string is a bot's name.
SCENARIO_SEED = 10**12  # Training hashes its seeds over 63 bits, so never meets these games.
MAX_GAMES = 10**7
BYTES_AT_ONCE = 2**25  # of observations
BOT_GAMES_AT_ONCE = 2**14


@dataclass(frozen=True)
class Arena:
    """Plays line-ups on the same games: those of `seed`, `seed + 1`, and so on."""

    id: str
    games: int
    seed: int
    threads: int
    config: Mapping[str, Any]

    def play(
        self, role: str, player: Player, opponent: Player, variant: str | None = None
    ) -> Outcome:
        game = find_game(self.id)
        lineup = {each: player if each == role else opponent for each in game.roles}
        bots = {each: name for each, name in lineup.items() if isinstance(name, str)}
        actors = {
            game.roles.index(each): who for each, who in lineup.items() if not isinstance(who, str)
        }
        keywords = {**self.config, **({"variant": variant} if variant else {})}
        keywords |= {"bots": bots, "threads": self.threads, "autoreset": False}
        probe = make_batch(self.id, **keywords)
        for index, actor in actors.items():
            check_actor(actor, probe)
            if callable(seed := getattr(actor, "seed", None)):
                seed(hashed_seed(self.seed, "actor", index))

        game_bytes = 4 * game.seats * int(np.prod(probe.observation_shape))
        size = min(self.games, max(1, BYTES_AT_ONCE // game_bytes) if actors else BOT_GAMES_AT_ONCE)
        batch, parts = make_batch(self.id, size, **keywords), []
        for first in range(0, self.games, size):
            if self.games - first < size:
                batch = make_batch(self.id, self.games - first, **keywords)
            seed = self.seed + first
            finished = _play_out(batch, seed, actors) if actors else batch.play_out(seed)
            parts.append((finished.scores.copy(), finished.roles.copy()))
        scores, roles = map(np.concatenate, zip(*parts, strict=True))
        return Outcome(
            measures=game.study.measure(scores, roles, game.roles.index(role)),
            scores={
                each: role_score(scores, roles, index) for index, each in enumerate(game.roles)
            },
        )


def _play_out(batch: Any, seed: int, actors: Mapping[int, Actor]) -> Any:
    step, playing = batch.reset(seed), batch.num_games
    while playing:
        actions, has_choice = sole_actions(step.action_mask)
        for role, actor in actors.items():
            let_act(actor, step, has_choice & (step.role == role), actions)
        batch.step(actions, out=step)
        playing -= int((step.terminated | step.truncated).sum())
    return batch.finished()


def _player(id: str, agent: Any) -> Player:
    game = find_game(id)
    if not isinstance(agent, str | PathLike) or agent in game.bots:
        return agent  # pyright: ignore[reportReturnType]
    from .agent import load_agent

    try:
        return load_agent(agent)
    except FileNotFoundError as error:
        raise FileNotFoundError(f"{error}, or a bot: {list(game.bots)}") from None


def _own_config(id: str, players: Mapping[str, Player]) -> Mapping[str, Any]:
    """The default config, unless a lone agent can only read the one that it was trained with."""
    player, *others = players.values()
    training = getattr(player, "training", None)
    if others or not isinstance(training, dict) or getattr(player, "id", None) != find_game(id).id:
        return {}
    try:
        check_actor(player, make_batch(id))
    except ValueError:
        return training.get("settings", {}).get("config", {})
    return {}


def _can_play(id: str, player: Player, role: str) -> bool:
    return not isinstance(player, str) or role in find_game(id).bots[player].roles


def _row(
    arena: Arena, name: str, player: Player, scenario: Scenario, random: Outcome | None
) -> Row | None:
    game, opponent = find_game(arena.id), scenario.opponent
    pinned = {"variant", *game.config.variants[scenario.variant]} if scenario.variant else set()
    if not _can_play(arena.id, player, scenario.role) or pinned & set(arena.config):
        return None
    if disguise := game.study.disguises.get(opponent):
        if isinstance(player, str):  # A bot reads no observation that could be altered.
            return None
        opponent = Disguised(player, disguise, make_batch(arena.id, **arena.config))
    met = getattr(player, "training", None)
    met = (
        f"{scenario.role}_vs_{scenario.opponent}" in met.get("met", ())
        if isinstance(met, dict)
        else None
    )
    return Row(
        name, scenario, met, arena.play(scenario.role, player, opponent, scenario.variant), random
    )


def _best_response(arena: Arena, name: str, player: Player, role: str, steps: int) -> BestResponse:
    from .learner import torch_threads, train_attacker

    game = find_game(arena.id)
    attacking = next(other for other in game.roles if other != role)
    settings = Settings.for_game(game, {"config": arena.config, "threads": arena.threads})
    with torch_threads(arena.threads):
        seed = hashed_seed(arena.seed, "attacker", role)
        attacker = train_attacker(arena.id, player, attacking, steps, settings, seed)
    return BestResponse(name, role, steps, arena.play(role, player, attacker))


def evaluate(
    id: str,
    agent: Any,
    *,
    scenarios: Iterable[str] | None = None,
    games: int | None = None,
    seed: int = SCENARIO_SEED,
    best_response: bool | int = False,
    random_play: bool = True,
    threads: int = 1,
    config: Mapping[str, Any] | None = None,
) -> Report:
    """`agent` is any object with `act`, a bot's or an agent's name, or a run's folder.

    A list of them, or a dict by name, adds a cross-play matrix. `best_response` trains a fresh
    attacker against each role, for that many steps or, if True, for the game's usual number.
    """
    game = find_game(id)
    games = check_whole(
        "games", game.study.scenario_games if games is None else games, 2, MAX_GAMES
    )
    if isinstance(best_response, bool):
        best_response *= game.study.best_response_steps
    check_whole("best_response", best_response, 0, MAX_STEPS)
    check_seed(check_seed(seed) + games)
    chosen = list_scenarios(game, scenarios)
    if not isinstance(agent, Mapping):
        given = agent if isinstance(agent, list | tuple) else [agent]
        names = [
            str(each) if isinstance(each, str | PathLike) else type(each).__name__ for each in given
        ]
        names = [
            f"{name} ({i + 1})" if names.count(name) > 1 else name for i, name in enumerate(names)
        ]
        agent = dict(zip(names, given, strict=True))
    players = {name: _player(id, each) for name, each in agent.items()}
    if not players:
        raise ValueError("evaluate needs at least one agent")
    arena = Arena(id, games, seed, threads, _own_config(id, players) if config is None else config)
    game.config.from_keywords(arena.config)  # Bots and `max_cycles` are no part of it.
    probe = make_batch(id, **arena.config)
    for player in players.values():
        if not isinstance(player, str):
            check_actor(player, probe)

    rows = []
    for scenario in chosen:
        random = None
        if random_play and "random" in game.bots:
            opponent = scenario.opponent if scenario.opponent in game.bots else "random"
            random = arena.play(scenario.role, "random", opponent, scenario.variant)
        rows += [_row(arena, name, player, scenario, random) for name, player in players.items()]
    rows = [row for row in rows if row is not None]
    if not rows:
        raise ValueError(
            f"{list(players)} can play none of {[scenario.name for scenario in chosen]}"
        )
    attacked = dict.fromkeys((row.agent, row.scenario.role) for row in rows if best_response)
    first, second = game.roles[0], game.roles[-1]
    return Report(
        game=game,
        seed=seed,
        games=games,
        config=dict(arena.config),
        rows=rows,
        best_responses=[
            _best_response(arena, name, players[name], role, best_response)
            for name, role in attacked
        ],
        cross_play={
            (name, rival): arena.play(first, players[name], players[rival])
            for name in players
            for rival in players
            if len(players) > 1
            and _can_play(id, players[name], first)
            and _can_play(id, players[rival], second)
        },
    )
