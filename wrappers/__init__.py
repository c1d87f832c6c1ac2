"""Views of an env. `sb3` is imported by name, since it needs Stable-Baselines3."""

from .lineup import Lineup
from .plan_step import PlanStep
from .record import Record
from .shaping import Shaping
from .statistics import collect

__all__ = ["Lineup", "PlanStep", "Record", "Shaping", "collect"]
