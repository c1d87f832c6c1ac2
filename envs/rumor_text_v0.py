"""Rumor, in prompts and replies."""

from .registry import register
from .rumor import RUMOR
from .rumor.deadline import RumorTextAECEnv, RumorTextParallelEnv

env, parallel_env = register(RUMOR, RumorTextAECEnv, RumorTextParallelEnv)
