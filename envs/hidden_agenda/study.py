"""Hidden Agenda's scenarios, symmetry and training defaults."""

from dataclasses import replace

from ..study import Disguise, Pounce, Scenario, Study, Symmetry
from .names import ALIASES

# An impostor that plays exactly as the agent's crew does, and so knows all its handshakes.
_DOUBLE = Disguise(
    "impostor",
    {r"own\.impostor": 0},
    closed=r"freeze|(hunt|strike|lurk) .*",
    # With two crew gone, one freeze wins. Without this threat, a crew learns to eject at random.
    pounce=Pounce(r"cog\.\w+\.(frozen|ejected)", 2, r"freeze|strike .*"),
)

_IMPOSTORS = ("miner", "lurker", "random", "mimic", "ambusher", "camper", "double", "sleeper")

PLAN_STUDY = Study(
    top_scores=(1.0, 4.0),
    scenarios=(
        *(Scenario("crew", opponent) for opponent in _IMPOSTORS),
        *(Scenario("crew", bot, held_out=True) for bot in ("stalker", "framer")),
        *(Scenario("impostor", bot) for bot in ("miner", "lurker", "random", "pair", "spread")),
        *(Scenario("impostor", bot, held_out=True) for bot in ("follower", "sentry")),
    ),
    symmetry=Symmetry(peers=ALIASES, me="own.alias.{}"),
    disguises={"double": _DOUBLE, "sleeper": replace(_DOUBLE, slips=0.08)},
    settings={"num_games": 256, "rollout_steps": 20, "gae_lambda": 0.75},
)
TICK_STUDY = replace(
    PLAN_STUDY,
    scenario_games=200,
    settings={"num_games": 128, "rollout_steps": 128, "gamma": 0.999, "gae_lambda": 0.95},
)
