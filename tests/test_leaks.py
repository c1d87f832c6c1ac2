"""Scramble all that a seat may not know, and what it is shown stays the same, byte for byte."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from play import every_config, every_id, legal, module_of, short
from scramblers import SCRAMBLERS

from cogzoo.envs import make_batch
from cogzoo.envs.compiling import compiled
from cogzoo.envs.game import GAMES
from cogzoo.envs.hidden_agenda.observe import observe_tick


def states_from_play(id, config, rng):
    """Half of the tables have bots, which reach situations that random play does not."""
    batch = make_batch(id, 16, **{**short(id), **config})
    batch.seat_bots(dict.fromkeys([0, 1, 2], next(iter(batch.game.bots))), slice(8))
    step, seen = batch.reset(seed=0), []
    for _ in range(300):
        seen.append(batch._engine.games.copy())
        step = batch.step(legal(step.action_mask, rng))
    endings = batch._engine.finished
    return np.concatenate([rng.choice(np.concatenate(seen), 200), endings])


def count_leaks(id, config, env):
    rng, leaks = np.random.default_rng(0), 0
    env.reset(seed=0)
    rules, games = env._engine.setup.rules, env._engine.games
    for state in states_from_play(id, config, rng):
        games[0], seat = state, rng.integers(env.game.seats)
        shown = [pickle.dumps([part[f"player_{seat}"] for part in env._look()])]
        SCRAMBLERS[id](rules[0], games[0], seat, rng)
        assert games[0].tobytes() != state.tobytes()
        shown.append(pickle.dumps([part[f"player_{seat}"] for part in env._look()]))
        leaks += shown[0] != shown[1]
    return leaks


@every_config
@pytest.mark.parametrize("mask", ["observation", "info"])
def test_nothing_hidden_reaches_a_seat(id, config, mask):
    env = module_of(id).parallel_env(**{**short(id), **config}, mask=mask)
    assert count_leaks(id, config, env) == 0


def test_the_freeze_mask_does_not_reveal_a_cog_behind_the_impostor():
    config = {"awareness_radius": 0, "freeze_range": 4, "freeze_cooldown_ticks": 1}
    env = module_of("hidden_agenda").parallel_env(**{**short("hidden_agenda"), **config})
    assert count_leaks("hidden_agenda", config, env) == 0


@compiled
def observe_with_live_roster(rules, game, seat, out):
    observe_tick(rules, game, seat, out)
    out[0] = game.active / 32


def test_a_planted_leak_is_found():
    env = module_of("hidden_agenda").parallel_env(**short("hidden_agenda"))
    env._engine.setup = replace(env._engine.setup, observe=observe_with_live_roster)
    assert count_leaks("hidden_agenda", {}, env) > 20


@every_id
def test_a_later_seat_learns_nothing_from_earlier_moves_of_its_turn(id):
    env, rng = module_of(id).env(**short(id)), np.random.default_rng(0)
    env.reset(seed=0)
    last = env.possible_agents[-1]
    for _ in range(GAMES[id].seats):
        before = pickle.dumps((env.observe(last), env.infos[last], env.state()))
        while env.agent_selection != last:
            env.step(legal(env.last()[0]["action_mask"], rng))
        assert pickle.dumps((env.observe(last), env.infos[last], env.state())) == before
        env.step(legal(env.last()[0]["action_mask"], rng))
        if env.terminations[last]:
            break
