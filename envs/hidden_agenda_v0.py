"""Hidden Agenda, tick by tick."""

from .hidden_agenda import TICKS
from .registry import register

env, parallel_env = register(TICKS)
