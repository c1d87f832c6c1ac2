"""`make curves`: five seeds of a short run of each game, with and without the central critic."""

import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from pages import DOCS, table, write_blocks

from cogzoo.envs.game import GAMES
from cogzoo.training import evaluate, train

STEPS, POINTS, SEEDS = 1_000_000, 20, range(5)
SCENARIOS = {
    "hidden_agenda_plan": ("crew_vs_miner", "impostor_vs_miner"),
    "rumor": ("honest_vs_gossip", "honest_vs_mimic"),
}
CRITICS = {False: "own observation", True: "central"}


def run(id: str, central_critic: bool, seed: int) -> dict[str, tuple[Any, float]]:
    """For each scenario: the running mean in training, and the final agent's result."""
    history = []
    with tempfile.TemporaryDirectory() as folder:
        settings = {"steps": STEPS, "seed": seed, "central_critic": central_critic}
        agent = train(id, folder, threads=1, bf16=False, on_progress=history.append, **settings)
    versioned = [f"{name}-v1" for name in SCENARIOS[id]]
    report = evaluate(
        id, agent, scenarios=versioned, games=GAMES[id].study.scenario_games // 4, random_play=False
    )
    results = {}
    for name in SCENARIOS[id]:
        steps, means = np.array(
            [(p.steps, p.measures[name]) for p in history if name in p.measures]
        ).T
        curve = np.interp(np.linspace(0, STEPS, POINTS + 1)[1:], steps, means)
        results[name] = curve, report[f"{name}-v1"].measure.mean
    return results


def one_thread() -> None:
    import torch

    torch.set_num_threads(1)


if __name__ == "__main__":
    runs = list(product(SCENARIOS, CRITICS, SEEDS))
    with ProcessPoolExecutor(len(os.sched_getaffinity(0)), initializer=one_thread) as pool:
        results = dict(zip(runs, pool.map(run, *zip(*runs, strict=True)), strict=True))

    figure, rows = Figure((10, 2.9), layout="constrained"), []
    panels = [(id, name) for id, names in SCENARIOS.items() for name in names]
    millions = np.linspace(0, STEPS / 1e6, POINTS + 1)[1:]
    for axes, (id, name) in zip(figure.subplots(1, len(panels)), panels, strict=True):
        rows.append([f"`{id}`", f"`{name}-v1`"])
        for critic, label in CRITICS.items():
            curves, finals = map(
                np.array, zip(*(results[id, critic, seed][name] for seed in SEEDS), strict=True)
            )
            axes.plot(millions, curves.mean(axis=0), label=f"{label} critic")
            axes.fill_between(millions, curves.min(axis=0), curves.max(axis=0), alpha=0.2)
            rows[-1].append(f"{finals.mean():.3f} ({finals.min():.3f} to {finals.max():.3f})")
        axes.set(title=name, xlabel="million steps", ylabel=GAMES[id].study.measure_name)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    figure.savefig(DOCS / "curves.png", dpi=100)
    write_blocks(
        "baselines.md",
        {"curves": table(["Game", "Scenario", "Own critic", "Central critic"], rows)},
    )
