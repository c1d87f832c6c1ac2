"""The libraries, and how long each trains."""

from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
GAMES = ("rumor", "hidden_agenda_plan")
EXTREMES = ("oldest", "newest")  # the venvs for the ends of our PettingZoo and Gymnasium ranges


class Library(NamedTuple):
    title: str
    package: str  # whose version is reported
    example: str
    plan_iterations: int  # enough for each copy to end ten games; Rumor gets the example's default
    has_masks: bool = True


LIBRARIES = {
    "torchrl": Library("TorchRL", "torchrl", "torchrl_mappo.py", 25),
    "benchmarl": Library("BenchMARL", "benchmarl", "benchmarl_mappo.py", 25),
    "rllib": Library("RLlib", "ray", "rllib_ppo.py", 15),
    "tianshou": Library("Tianshou", "tianshou", "tianshou_dqn.py", 5),
    "agilerl": Library("AgileRL", "agilerl", "agilerl_ippo.py", 10),
    "supersuit": Library("SuperSuit", "supersuit", "supersuit_ppo.py", 30, has_masks=False),
}
