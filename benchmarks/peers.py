"""Times the peers, in their own venv, and prints a JSON list as its last line."""

import json
from statistics import median
from time import perf_counter
from typing import Any

import numpy as np

JAX_ENVS = {"JaxMARL Overcooked": "overcooked", "JaxMARL simple_spread": "MPE_simple_spread_v3"}
STEPS_BY_GAMES = {1: 2000, 64: 500, 4096: 30, 65_536: 3}


def time_jaxmarl(name: str, games: int, steps: int) -> dict[str, Any]:
    import jax
    import jaxmarl

    env = jaxmarl.make(JAX_ENVS[name])
    keys = jax.random.split(
        jax.random.key(np.random.default_rng().integers(2**31)), (steps + 1, games)
    )
    choices = env.action_space(env.agents[0]).n
    actions = {a: jax.random.randint(keys[0, 0], (steps, games), 0, choices) for a in env.agents}

    def step(carry: Any, given: Any) -> Any:
        observations, state, *outcome, _ = jax.vmap(env.step)(given[0], carry[1], given[1])
        # The barrier makes XLA produce them at every step, into a buffer that it may reuse.
        return jax.lax.optimization_barrier((observations, state)), outcome

    start = jax.vmap(env.reset)(keys[0])
    start = jax.jit(step)(start, (keys[0], jax.tree.map(lambda each: each[0], actions)))[0]
    run = jax.jit(lambda carry, given: jax.lax.scan(step, carry, given))
    times = []
    for _ in range(4):
        began = perf_counter()
        jax.block_until_ready(run(start, (keys[1:], actions)))
        times.append(perf_counter() - began)
    rate = steps * games * env.num_agents / median(times[1:])
    return {"name": name, "games": games, "rate": rate, "bytes": start[0][env.agents[0]][0].nbytes}


def time_mpe2(steps: int = 3000) -> dict[str, Any]:
    from mpe2 import simple_spread_v4

    env = simple_spread_v4.parallel_env()
    observations, _ = env.reset()
    agents = env.possible_agents
    actions = [{agent: env.action_space(agent).sample() for agent in agents} for _ in range(steps)]
    began = perf_counter()
    for chosen in actions:
        env.step(chosen)
        if not env.agents:
            env.reset()
    rate = steps * len(agents) / (perf_counter() - began)
    return {
        "name": "mpe2 simple_spread",
        "games": 1,
        "rate": rate,
        "bytes": observations[agents[0]].nbytes,
    }


if __name__ == "__main__":
    rows = [time_jaxmarl(name, *size) for name in JAX_ENVS for size in STEPS_BY_GAMES.items()]
    print(json.dumps([*rows, time_mpe2()]))
