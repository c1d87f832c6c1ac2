"""MaskablePPO with a leaner rollout and update. Its loss is the stock one."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from stable_baselines3.common.buffers import RolloutBuffer
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.type_aliases import Schedule
from stable_baselines3.common.utils import explained_variance
from torch import Tensor

from ..envs import Step
from ..envs.records import Array
from ..wrappers.sb3 import BatchVecEnv
from .decisions import Decisions, Minibatch
from .masking import log_probabilities, probabilities, sample
from .network import ROW_MULTIPLE, ROWS_AT_ONCE
from .tables import Tables

STATISTICS = ("policy_gradient_loss", "value_loss", "entropy_loss", "approx_kl", "clip_fraction")


class LeanPPO(MaskablePPO):
    """Learns in the seats that `tables` gives it. `num_timesteps` counts its real decisions."""

    def __init__(
        self,
        policy: Any,
        tables: Tables,
        *,
        central_critic: bool = False,
        bf16: bool = False,
        team_credit: float = 0.0,
        caution: Mapping[str, float] | None = None,
        entropy_schedule: Schedule | None = None,
        **keywords: Any,
    ) -> None:
        self.tables, self.central_critic, self.bf16 = tables, central_critic, bf16
        self.entropy_schedule, self.team_credit = entropy_schedule, team_credit
        self.generator = np.random.default_rng(keywords.get("seed"))
        env = BatchVecEnv(tables.batch)
        if central_critic:
            inputs = int(np.prod(env.observation_space.shape or ())) + len(
                critic_names(tables.batch)
            )
            env.observation_space = spaces.Box(-1, 1, (inputs,), np.float32)
        super().__init__(policy, env, rollout_buffer_class=_NoBuffer, device="cpu", **keywords)
        self.decisions = Decisions(
            self.n_envs,
            self.n_steps,
            self.observation_space.shape or (),
            len(tables.batch.action_names),
            self.gamma,
            self.gae_lambda,
        )
        self._ready = np.zeros(0, np.int64)
        self._per_top_score = 1 / np.array(tables.batch.game.study.top_scores, np.float32)
        self._caution = np.array([(caution or {}).get(role, 1) for role in tables.batch.game.roles])

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "tables", "decisions"]

    def _forward(self, inputs: Tensor, legal: Tensor) -> tuple[Tensor, Tensor]:
        policy: Any = self.policy
        if self.bf16 and (padding := -len(inputs) % ROW_MULTIPLE):
            inputs = torch.cat([inputs, inputs.new_zeros(padding, *inputs.shape[1:])])
        with torch.autocast("cpu", torch.bfloat16, enabled=self.bf16):
            for_actor, for_critic = policy.mlp_extractor(policy.extract_features(inputs))
            logits, values = policy.action_net(for_actor), policy.value_net(for_critic)
        return log_probabilities(logits[: len(legal)], legal), values[: len(legal), 0].float()

    def _write_inputs(self, step: Step, seats: Array, inputs: Array) -> None:
        observations = torch.from_numpy(step.observation).flatten(0, 1)
        if not self.central_critic:
            torch.index_select(
                observations, 0, torch.from_numpy(seats), out=torch.from_numpy(inputs)
            )
            return
        batch, size = self.tables.batch, observations[0].numel()
        games, places = np.divmod(seats, batch.num_seats)
        inputs[:, :size] = observations.flatten(1).numpy()[seats]
        inputs[:, size : -batch.num_seats] = batch.state()[games]
        inputs[:, -batch.num_seats :] = np.eye(batch.num_seats)[places]

    @torch.no_grad()
    def _decide(self, step: Step, seats: Array) -> Array:
        kept = self.decisions
        batch = self.tables.batch
        rows = kept.open_rows(
            seats, seats // batch.num_seats * len(batch.game.roles) + step.role.flat[seats]
        )
        self._write_inputs(step, seats, kept.inputs[rows])
        kept.legal[rows] = step.action_mask.reshape(self.n_envs, -1)[seats]
        parts = (
            torch.from_numpy(column[rows]).split(ROWS_AT_ONCE)
            for column in (kept.inputs, kept.legal)
        )
        log_probs, values = map(torch.cat, zip(*map(self._forward, *parts), strict=True))
        actions = sample(log_probs, self.generator)
        kept.actions[rows], kept.values[rows] = actions.numpy(), values.numpy()
        kept.log_probs[rows] = log_probs.gather(1, actions[:, None])[:, 0].numpy()
        return kept.actions[rows]

    def collect_rollouts(
        self,
        env: Any,
        callback: BaseCallback,
        rollout_buffer: Any,
        n_rollout_steps: int,
        use_masking: bool = True,
    ) -> bool:
        callback.on_rollout_start()
        self.policy.set_training_mode(False)
        self.decisions.keep_open_rows()
        batch, step = env.batch, env.last_step
        for _ in range(n_rollout_steps):
            actions, seats = self.tables.let_others_act(step)
            if len(seats):
                actions.flat[seats] = self._decide(step, seats)
            roles = step.role.copy()
            batch.step(actions, out=step)
            weights = self._per_top_score[roles] * np.where(
                step.reward < 0, self._caution[roles], 1
            )
            rewards = (step.reward * weights).ravel()
            terminated, truncated = (ended.repeat(batch.num_seats) for ended in step[-2:])
            self.decisions.pay(rewards, terminated, truncated)
            self.tables.note_endings(step, roles)
            self.num_timesteps += len(seats)
            dones = terminated | truncated
            callback.update_locals(locals())
            if not callback.on_step():
                return False
        self._ready = self.decisions.estimate_advantages()
        if self.team_credit:
            self.decisions.credit_teams(self.team_credit)
        callback.on_rollout_end()
        return True

    def loss(self, data: Minibatch, clip_range: float) -> tuple[Tensor, Tensor]:
        """The loss, and the STATISTICS."""
        log_probs, values = self._forward(data.inputs, data.legal)
        advantages = data.advantages
        if self.normalize_advantage:
            advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        log_ratio = log_probs.gather(1, data.actions[:, None])[:, 0] - data.log_probs
        ratio = log_ratio.exp()
        clipped = ratio.clamp(1 - clip_range, 1 + clip_range)
        policy_loss = -torch.min(advantages * ratio, advantages * clipped).mean()
        value_loss = torch.nn.functional.mse_loss(values, data.returns)
        entropy_loss = (probabilities(log_probs) * log_probs).sum() / len(ratio)
        with torch.no_grad():
            drift = (ratio - 1 - log_ratio).mean(), (ratio != clipped).float().mean()
            statistics = torch.stack([policy_loss, value_loss, entropy_loss, *drift])
        return policy_loss + self.ent_coef * entropy_loss + self.vf_coef * value_loss, statistics

    def train(self) -> None:
        if not len(self._ready):
            return
        policy, kept = self.policy, self.decisions
        policy.set_training_mode(True)
        self._update_learning_rate(policy.optimizer)
        if self.entropy_schedule:
            self.ent_coef = self.entropy_schedule(self._current_progress_remaining)
        clip_range = self.clip_range(self._current_progress_remaining)  # pyright: ignore
        parameters, history = list(policy.parameters()), []
        for _ in range(self.n_epochs):
            for data in kept.minibatches(
                self._ready, self.batch_size or len(self._ready), self.generator
            ):
                loss, statistics = self.loss(data, clip_range)
                policy.optimizer.zero_grad()
                loss.backward()
                torch.nn.utils.clip_grad_norm_(parameters, self.max_grad_norm, foreach=True)
                policy.optimizer.step()
                history.append(statistics)
            self._n_updates += 1
        for name, mean in zip(STATISTICS, torch.stack(history).mean(dim=0).tolist(), strict=True):
            self.logger.record(f"train/{name}", mean)
        explained = explained_variance(kept.values[self._ready], kept.returns[self._ready])
        self.logger.record("train/explained_variance", explained)


def critic_names(batch: Any) -> tuple[str, ...]:
    """A central critic also reads `state()`, and which seat it is judging."""
    return (*batch.state_names, *(f"judged.{seat}" for seat in range(batch.num_seats)))


class _NoBuffer(RolloutBuffer):
    """Stands where SB3 would allocate a rollout for every seat and step."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        pass
