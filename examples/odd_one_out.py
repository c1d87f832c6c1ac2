"""A third game, in one file. From this folder: cogzoo train odd_one_out:odd_one_out --out RUN

Four seats know a secret colour, and one does not. All name a colour at once, and the insiders
see who missed. Each vote for the outsider then pays the insiders. Naming the secret pays too."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from cogzoo.envs.bits import Stream, draw_below, seed_stream
from cogzoo.envs.checking import check_conformance, count_leaks
from cogzoo.envs.compiling import compiled
from cogzoo.envs.config import Config, whole
from cogzoo.envs.game import CALLER, Bot, Game, GameState, Setup
from cogzoo.envs.records import U8, Record, dtype_of
from cogzoo.envs.registry import register
from cogzoo.envs.study import Study

SEATS, ROLES, NAMING, VOTING = 5, ("insider", "outsider"), 0, 1


@dataclass(frozen=True, kw_only=True)
class OddConfig(Config):
    colours: int = whole(6, 2, 20)


class Rules(Record):
    colours: U8


class State(GameState):
    secret: U8
    turn: U8
    choice: Annotated[list[U8], "seats"]  # sealed until the turn ends
    named: Annotated[list[U8], "seats"]
    stream: Stream


@compiled
def begin(rules, game):
    seed_stream(game.stream, game.seed)
    game.role[draw_below(game.stream, SEATS)] = 1
    game.secret = draw_below(game.stream, rules.colours)


@compiled
def step(rules, game, actions, events):
    """Action 0 waits. Then come the colours, then the votes. A masked one is the first legal."""
    first, count = (1, rules.colours) if game.turn == NAMING else (1 + rules.colours, SEATS)
    caught = 0
    for seat in range(SEATS):
        if game.controller[seat] == CALLER:
            game.choice[seat] = actions[seat] - first if 0 <= actions[seat] - first < count else 0
        if game.turn == NAMING:
            game.named[seat] = game.choice[seat]
        else:
            caught += game.role[game.choice[seat]]
    game.over, game.turn = game.turn == VOTING, VOTING
    for seat in range(SEATS if game.over else 0):
        side = (2 * caught / SEATS - 1) * (-1 if game.role[seat] else 1)
        game.score[seat] = 0.75 * side + 0.25 * (game.named[seat] == game.secret)


@compiled
def mask(rules, game, seat, out):
    for action in range(len(out)):
        if game.over or game.controller[seat] != CALLER:
            out[action] = action == 0
        else:
            out[action] = action > 0 and (action > rules.colours) == (game.turn == VOTING)


@compiled
def observe(rules, game, seat, out):
    """All that a seat may know, and nothing else."""
    out[0], out[1], out[2 + seat] = game.role[seat], game.turn, 1
    out[2 + 2 * SEATS + game.secret] = game.role[seat] == 0
    for other in range(SEATS if game.turn == VOTING else 0):
        out[2 + SEATS + other] = game.role[seat] == 0 and game.named[other] != game.secret


@compiled
def write_state(rules, game, out):
    for seat in range(SEATS):
        out[seat] = game.role[seat]


@compiled
def plain(rules, game, seat):
    """Names the secret if it can, and votes for a seat that named something else."""
    game.choice[seat] = draw_below(game.bot_stream[seat], SEATS if game.turn else rules.colours)
    if game.role[seat] == 0 and game.turn == NAMING:
        game.choice[seat] = game.secret
    for other in range(SEATS if game.turn == VOTING else 0):
        if game.named[other] != game.named[seat]:
            game.choice[seat] = other


@compiled
def consult(rules, game, seat, script):
    script(rules, game, seat)


def setup(config):
    seats, colours = [f"seat_{n}" for n in range(SEATS)], range(config.colours)
    features = ["outsider", "voting", *(f"{fact}.{s}" for fact in ("is", "missed") for s in seats)]
    features += [f"secret.colour_{n}" for n in colours]
    return Setup(
        rules=np.array([(config.colours,)], dtype_of(Rules)),
        action_names=("wait", *(f"name {n}" for n in colours), *(f"vote {s}" for s in seats)),
        feature_names=tuple(features),
        observation_shape=(len(features),),
        state_names=tuple(f"{seat}.outsider" for seat in seats),
        observe=observe,
    )


env, parallel_env = register(
    Game(
        id="odd_one_out",
        seats=SEATS,
        roles=ROLES,
        bots={"plain": Bot(ROLES, plain)},
        config=OddConfig,
        state=dtype_of(State, seats=SEATS),
        setup=setup,
        begin=begin,
        step=step,
        consult=consult,
        mask=mask,
        write_state=write_state,
        study=Study(settings={"rollout_steps": 2, "num_games": 256}),
    )
)


def scramble(rules, game, seat, generator):
    """Changes all that the seat may not know."""
    game.seed, game.choice = generator.integers(2**62), generator.integers(2, size=SEATS)
    if game.role[seat]:
        game.secret = generator.integers(rules.colours)
    else:
        game.role = np.arange(SEATS) == (seat + generator.integers(1, SEATS)) % SEATS


if __name__ == "__main__":
    check_conformance(env, parallel_env)
    print(count_leaks(parallel_env(), scramble), "leaks")
