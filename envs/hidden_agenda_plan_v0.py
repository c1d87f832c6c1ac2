"""Hidden Agenda, played by plans: the same as `PlanStep` on `hidden_agenda_v0`."""

from .hidden_agenda import PLANS
from .registry import register

env, parallel_env = register(PLANS)
