"""Trained agents: acting, saving, and loading by name."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..envs.files import read_json, write_json
from ..envs.records import Array
from ..envs.study import Symmetry
from .actors import sole_actions
from .masking import log_probabilities, sample
from .network import ROWS_AT_ONCE, Blueprint, Network
from .storage import read_tensors, write_tensors

VERSION = 1
DESCRIPTION, WEIGHTS = "agent.json", "agent.safetensors"
SHIPPED = Path(str(files("cogzoo.data"))) / "agents"


class Agent:
    def __init__(
        self,
        network: Network,
        id: str,
        training: Mapping[str, Any] | None = None,
        seed: int | None = None,
    ) -> None:
        self.network, self.id, self.training = network, id, dict(training or {})
        self.feature_names, self.action_names = (
            network.plan.feature_names,
            network.plan.action_names,
        )
        self.observation_shape = network.plan.observation_shape
        self.seed(seed)

    def seed(self, seed: int | None) -> None:
        self._generator = np.random.default_rng(None if seed is None else seed % 2**64)

    def act(self, observation: Array, action_mask: Array, deterministic: bool = False) -> Array:
        """Samples a legal action for each seat. The arrays may have any leading axes, or none."""
        observation, action_mask = np.asarray(observation, np.float32), np.asarray(action_mask)
        seats, shape = action_mask.shape[:-1], self.observation_shape
        expected = (*seats, *shape), (*seats, len(self.action_names))
        if (observation.shape, action_mask.shape) != expected:
            raise ValueError(
                f"this {self.id} agent needs observations and masks of shapes {expected}, "
                f"not {observation.shape, action_mask.shape}"
            )
        observation, legal = (
            observation.reshape(-1, *shape),
            action_mask.reshape(-1, expected[1][-1]) != 0,
        )
        actions, has_choice = sole_actions(legal)
        choosing = np.flatnonzero(has_choice)
        for start in range(0, len(choosing), ROWS_AT_ONCE):
            rows = choosing[start : start + ROWS_AT_ONCE]
            with torch.inference_mode():
                logits = self.network.logits(torch.from_numpy(observation[rows]))
                log_probs = log_probabilities(logits, torch.from_numpy(legal[rows]))
                chosen = (
                    log_probs.argmax(dim=1) if deterministic else sample(log_probs, self._generator)
                )
            actions[rows] = chosen.numpy()
        return actions.reshape(seats)

    def save(self, folder: str | PathLike[str]) -> None:
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        write_tensors(folder / WEIGHTS, weights_of(self.network))
        content = {"id": self.id, "training": self.training, "network": asdict(self.network.plan)}
        write_json(folder / DESCRIPTION, "agent", VERSION, content)


def weights_of(network: Network) -> dict[str, Array]:
    return {name: tensor.numpy().copy() for name, tensor in network.state_dict().items()}


def load_weights(network: Network, weights: Mapping[str, Array]) -> Network:
    network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    return network


def build_network(plan: Blueprint, weights: Mapping[str, Array]) -> Network:
    with torch.random.fork_rng(devices=[]):  # The caller's own draws must not shift.
        return load_weights(Network(plan), weights)


def _with_tuples(entries: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: tuple(value) if isinstance(value, list) else value for key, value in entries.items()
    }


def load_agent(name: str | PathLike[str], seed: int | None = None) -> Agent:
    """A shipped agent, such as `rumor/champion`, or a training run's folder."""
    shipped = sorted(
        path.parent.relative_to(SHIPPED).as_posix() for path in SHIPPED.glob(f"*/*/{DESCRIPTION}")
    )
    folder = SHIPPED / name if name in shipped else Path(name).expanduser()
    if not (folder / DESCRIPTION).is_file():
        raise FileNotFoundError(
            f"no agent {str(name)!r}: give a folder that holds {DESCRIPTION}, or one of {shipped}"
        )
    description = read_json(folder / DESCRIPTION, "agent", VERSION)
    weights, _ = read_tensors(folder / WEIGHTS)
    try:
        plan = Blueprint(**_with_tuples(description["network"]))
        plan = replace(plan, symmetry=Symmetry(**_with_tuples(description["network"]["symmetry"])))
        with torch.device("meta"):  # Sizes are checked before any memory is spent on them.
            shapes = {key: tuple(value.shape) for key, value in Network(plan).state_dict().items()}
        if shapes != {key: value.shape for key, value in weights.items()}:
            raise ValueError("the layers' shapes differ")
        return Agent(build_network(plan, weights), description["id"], description["training"], seed)
    except (LookupError, TypeError, ValueError, AttributeError, RuntimeError) as error:
        raise ValueError(
            f"{folder / DESCRIPTION} does not describe its {WEIGHTS}: {error!r}"
        ) from None
