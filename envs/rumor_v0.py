"""Rumor."""

from .registry import register
from .rumor import RUMOR
from .rumor.deadline import RumorAECEnv, RumorParallelEnv

env, parallel_env = register(RUMOR, RumorAECEnv, RumorParallelEnv)
