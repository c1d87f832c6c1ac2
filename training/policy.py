"""The network as a Stable-Baselines3 policy."""

from typing import Any

from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import nn

from .network import Blueprint, Network


class SeatPolicy(MaskableActorCriticPolicy):
    """The network's "latents" are already the logits and the value, so the heads do nothing."""

    def __init__(self, *arguments: Any, blueprint: Blueprint, **keywords: Any) -> None:
        self.blueprint = blueprint
        super().__init__(*arguments, **keywords)

    def _build(self, lr_schedule: Schedule) -> None:
        self.mlp_extractor: Any = Network(self.blueprint)
        self.action_net, self.value_net = nn.Identity(), nn.Identity()
        options: Any = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **options)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return {**super()._get_constructor_parameters(), "blueprint": self.blueprint}
