"""Where each library keeps its returns. Each function imports its own library, and taps it."""

from collections import defaultdict
from functools import partial
from typing import Any

import numpy as np

from .ledger import note, note_returns
from .witness import watch, watch_envs


def _note_episode_rewards(_: Any, owner: Any, data: Any, *__: Any, **___: Any) -> None:
    note_returns(data["next", "player", "episode_reward"][data["next", "done"][..., 0]].numpy())


def torchrl() -> None:
    from torchrl.objectives.value import GAE

    watch(GAE, "forward", _note_episode_rewards)


def benchmarl() -> None:
    from benchmarl.experiment import Experiment
    from benchmarl.experiment.logger import Logger

    def note_test_env(_: None, experiment: Any) -> None:
        note("evaluator", copy=experiment.test_env.base_env.batch.tally.copy)

    watch(Logger, "log_collection", _note_episode_rewards)
    watch(Experiment, "_evaluation_loop", note_test_env)


def rllib() -> None:
    import ray

    hook = {"worker_process_setup_hook": f"{__name__}.rllib_worker"}
    ray.init = partial(ray.init, runtime_env=hook)


def rllib_worker() -> None:
    import ray
    from ray.rllib.env.multi_agent_env_runner import MultiAgentEnvRunner

    def logged(_: None, runner: Any, *metrics: Any) -> None:
        by_agent, by_module = metrics[3:5]
        seats = sorted(by_agent, key=lambda agent: int(agent.rpartition("_")[2]))
        node = ray.get_runtime_context().get_node_id()
        note_returns([[by_agent[seat] for seat in seats]], node=node, by_module=by_module)

    watch_envs()
    watch(MultiAgentEnvRunner, "_log_episode_metrics", logged)


def tianshou() -> None:
    from tianshou.data import Collector

    watch(Collector, "collect", lambda stats, *_, **__: note_returns(stats.returns))


def agilerl() -> None:
    from agilerl.algorithms import IPPO

    running: dict[int, Any] = defaultdict(float)

    def learned(_: Any, agent: Any, experiences: tuple[Any, ...]) -> None:
        """IPPO keeps no returns, so these are the sums of the rewards that it learns from."""
        _, _, _, rewards, dones, _, _, last_dones = (each["player_0"] for each in experiences)
        for paid, ended in zip(rewards, [*dones[1:], last_dones], strict=True):
            for copy, reward in enumerate(paid.reshape(len(agent.agent_ids), -1).T):
                running[copy] = running[copy] + reward
                if ended[copy]:
                    note_returns([running.pop(copy)])

    watch(IPPO, "learn", learned)


def supersuit() -> None:
    from stable_baselines3.common.vec_env import VecMonitor

    def monitored(transition: tuple[Any, ...], monitor: Any) -> None:
        returns = [info["episode"]["r"] for info in transition[-1] if "episode" in info]
        seats = monitor.venv.venv.vec_envs[0].num_envs
        note_returns(np.reshape(returns, (-1, seats)))

    watch(VecMonitor, "step_wait", monitored)
