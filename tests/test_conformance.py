"""PettingZoo's own checkers, on every form of every registered game. Warnings are errors."""

from functools import partial

import pettingzoo
import pytest
from play import LastLegal, every_config, every_id, module_of, short

from cogzoo.envs import hidden_agenda_v0
from cogzoo.envs.checking import check_conformance
from cogzoo.envs.game import GAMES
from cogzoo.wrappers import Lineup, PlanStep

if tuple(map(int, pettingzoo.__version__.split(".")[:2])) < (1, 28):
    # These versions warn of every Dict observation but those of their own envs, listed by name.
    pytestmark = pytest.mark.filterwarnings(
        "ignore:Observation is not a NumPy array$:UserWarning",
        "ignore:Observation space for each agent probably should be:UserWarning",
    )


def check_module(module, wrap=lambda env: env, **config):
    def make(form, **more):
        return wrap(form(**config, **more))

    check_conformance(partial(make, module.env), partial(make, module.parallel_env))


@every_config
@pytest.mark.parametrize("mask", ["observation", "info"])
def test_checkers_pass(id, config, mask):
    check_module(module_of(id), **config, mask=mask)


@every_id
def test_checkers_pass_with_bots_through_to_the_end(id):
    game = GAMES[id]
    check_module(module_of(id), **short(id), bots={game.roles[1]: next(iter(game.bots))})


@pytest.mark.parametrize("variant", ["default", "notalk", "blind"])
def test_checkers_pass_on_plan_step(variant):
    check_module(hidden_agenda_v0, PlanStep, variant=variant)


@every_id
@pytest.mark.parametrize("mask", ["observation", "info"])
def test_checkers_pass_on_a_lineup(id, mask):
    agents = {GAMES[id].roles[1]: LastLegal()}
    check_module(module_of(id), lambda env: Lineup(env, agents), **short(id), mask=mask)


@every_id
@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="PettingZoo has a registry from 1.27")
def test_ids_are_in_pettingzoos_registry(id):
    for form, kind in (("aec", pettingzoo.AECEnv), ("parallel", pettingzoo.ParallelEnv)):
        env = pettingzoo.make(form, f"cogzoo/{id}-v0", max_cycles=7)
        assert isinstance(env, kind)
        assert (env.game.id, env.max_cycles) == (id, 7)
