"""Learning each role from an agent of its own, which brings several agents into one network."""

from collections.abc import Mapping

import torch
from torch import Tensor

from .agent import load_agent
from .decisions import Minibatch
from .masking import log_probabilities, probabilities


class Teachers:
    carries = ("roles", "seat")

    def __init__(self, names: Mapping[str, str], roles: tuple[str, ...]) -> None:
        self.networks = [load_agent(names[role]).network for role in roles]

    def loss(self, data: Minibatch, log_probs: Tensor) -> Tensor:
        """The cross-entropy of the learner's choices against those of each row's teacher."""
        role = data.extras["roles"].gather(1, data.extras["seat"][:, None])[:, 0]
        wanted = torch.empty_like(log_probs)
        with torch.no_grad():
            for index, network in enumerate(self.networks):
                if (rows := role == index).any():
                    logits = network.to(wanted.device).forward_actor(data.inputs[rows])
                    wanted[rows] = probabilities(log_probabilities(logits, data.legal[rows]))
        return -(wanted * log_probs).sum() / len(wanted)
