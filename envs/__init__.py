"""The games and their APIs. Importing this registers the ids."""

from . import hidden_agenda_plan_v0, hidden_agenda_v0, rumor_v0
from .batch import Batch, make_batch
from .engine import Step

__all__ = ["Batch", "Step", "hidden_agenda_plan_v0", "hidden_agenda_v0", "make_batch", "rumor_v0"]
