"""One run's results as the tables and the plot of docs/speed.md."""

from collections.abc import Iterator
from typing import Any

from matplotlib.figure import Figure
from pages import DOCS, table, write_blocks

Results = dict[str, Any]
SIZES = (1, 64, 4096, 65_536)
OVERCOOKED = "JaxMARL Overcooked"
HEADLINES = {
    "hidden_agenda": (2.5, 8),
    "rumor": (1.5, 20),
}  # at most x the copy; at least x Overcooked


def _rate(per_second: float) -> str:
    return f"{per_second / 1e6:.3g}M" if per_second >= 1e5 else f"{per_second / 1e3:.3g}k"


def _label(row: Results) -> str:
    return ", ".join([f"`{row['id']}`", *row["config"].values()])


def _default(results: Results, id: str) -> Results:
    return next(
        r for r in results["batches"] if (r["id"], r["games"], r["is_default"]) == (id, 4096, True)
    )


def _goal(what: str, ratios: list[float], bound: str, limit: float) -> tuple[str, ...]:
    low, high = min(ratios), max(ratios)
    is_met = high <= limit if bound == "at most" else low >= limit
    measured = f"{low:.2f}" if len(ratios) == 1 else f"{low:.2f} to {high:.2f}"
    return what, measured, f"{bound} {limit:g}", "yes" if is_met else "**no**"


def _goals(results: Results) -> Iterator[tuple[str, ...]]:
    overcooked = next(
        r["rate"] for r in results["peers"] if (r["name"], r["games"]) == (OVERCOOKED, 4096)
    )
    for id, (copies, peers) in HEADLINES.items():
        row = _default(results, id)
        yield _goal(
            f"`{id}` step / a copy of its output", [row["out"] / row["copy"]], "at most", copies
        )
        yield _goal(
            f"`{id}` agent-steps/s / Overcooked's", [row["rate"] / overcooked], "at least", peers
        )
    large = [row for row in results["batches"] if row["games"] == 4096]
    yield _goal(
        "a step without `out=` / with it", [r["fresh"] / r["out"] for r in large], "at most", 1.5
    )
    vector = _default(results, "hidden_agenda")
    grids = [r["out"] / r["output_bytes"] for r in large if "observation" in r["config"]]
    ratios = [grid * vector["output_bytes"] / vector["out"] for grid in grids]
    yield _goal("a grid's time a byte / a vector's", ratios, "at most", 1.5)
    ticks = results["plan_ticks"]
    ratios = [ticks["plan_step"] / ticks[bot] for bot in ("random", "miner")]
    yield _goal("`PlanStep` ticks/s / bots' with no observations", ratios, "at least", 0.8)
    threads = results["threads"]
    plans = [r["speedup"] for r in threads if (r["id"], r["games"]) == ("hidden_agenda_plan", 4096)]
    yield _goal("`PlanStep`, two threads / one", plans, "at least", 1.7)
    for form, limit in (("parallel", 0.5), ("aec", 2)):
        for id in dict.fromkeys(row["id"] for row in results["single"]):
            ratios = [r[form] / r[f"{form}_nothing"] for r in results["single"] if r["id"] == id]
            yield _goal(f"one `{id}` {form} env / one that does nothing", ratios, "at least", limit)
    for key, what in (("step", "`VecEnv` step"), ("with_infos", "the same, and reading its infos")):
        ratios = [row[key] for row in results["vec_env"] if row["games"] == 4096]
        yield _goal(f"{what} / the batch's", ratios, "at most", 1.3)
    for row in results["learners"]:
        what, limit = f"`cogzoo train {row['id']}` decisions/s / stock's", 3 if row["bf16"] else 2
        yield _goal(f"{what}, league", [row["ours"] / row["stock"]], "at least", limit)
        yield _goal(
            f"{what}, one bot", [row["ours_against"] / row["stock_against"]], "at least", limit
        )
    ratios = [row["evaluation"] / row["engine"] for row in results["evaluation"]]
    yield _goal("evaluating 100,000 bot games / playing them", ratios, "at most", 1.2)
    for row in results["statistics"]:
        what = f"collecting 100,000 `{row['id']}` games / playing them"
        yield _goal(what, [row["collect"] / row["play"]], "at most", 2)
    ratios = [row["frame"] / row["blit"] for row in results["frames"]]
    yield _goal("a frame / blitting a background and returning it", ratios, "at most", 3)
    pages = results["pages"]
    yield _goal("a 3,000-tick page, in seconds", [row["seconds"] for row in pages], "at most", 2)
    yield _goal("the same, in MB", [row["bytes"] / 1e6 for row in pages], "at most", 1)
    ratios = [row["eight"] / row["one"] for row in results["side_by_side"]]
    yield _goal("eight games of models / one", ratios, "at most", 2)


def _by_size(
    rows: list[Results], label: Any, cell: Any, sizes: tuple[int, ...] = SIZES
) -> Iterator[list[str]]:
    for name in dict.fromkeys(map(label, rows)):
        found = {row["games"]: row for row in rows if label(row) == name}
        first = next(iter(found.values()))
        extra = [f"{first['bytes']:,}"] if "bytes" in first else []
        yield [name, *extra, *(cell(found[games]) if games in found else "" for games in sizes)]


def _seconds(value: float | None) -> str:
    return "not in 40 s" if value is None else f"{value:.0f} s"


def _blocks(results: Results) -> dict[str, str]:
    sizes = [f"{games:,} game{'s' * (games > 1)}" for games in SIZES]

    def batch_cell(row: Results) -> str:
        ratios = row["out"] / row["copy"], row["fresh"] / row["out"]
        return "{} ({:.1f}, {:.1f})".format(_rate(row["rate"]), *ratios)

    def by_id(row: Results) -> str:
        return f"`{row['id']}`"

    return {
        "hardware": results["hardware"] + ".",
        "goals": table(["Ratio", "Measured", "Goal", "Met"], _goals(results)),
        "batches": table(
            ["Env", "Bytes a seat", *sizes],
            [
                *_by_size(results["batches"], _label, batch_cell),
                *_by_size(
                    results["peers"], lambda row: row["name"], lambda row: _rate(row["rate"])
                ),
            ],
        ),
        "threads": table(
            ["Two threads / one", *sizes],
            _by_size(results["threads"], by_id, lambda r: f"{r['speedup']:.2f}"),
        ),
        "ticks": table(
            ["`PlanStep`, random actions", "`random` bots", "`miner` bots"],
            [[_rate(results["plan_ticks"][key]) for key in ("plan_step", "random", "miner")]],
        ),
        "single": table(
            ["Env", "Parallel", "Doing nothing", "AEC", "Doing nothing"],
            (
                [
                    _label(row),
                    *(
                        _rate(row[key])
                        for key in ("parallel", "parallel_nothing", "aec", "aec_nothing")
                    ),
                ]
                for row in results["single"]
            ),
        ),
        "text": table(
            ["Env", "Characters a prompt", "Agent-steps a second", "Decoding and copying alone"],
            (
                [by_id(row), f"{row['characters']:,.0f}", _rate(row["text"]), _rate(row["floor"])]
                for row in results["text"]
            ),
        ),
        "frames": table(
            ["Env", "View", "A frame", "Blitting and returning"],
            (
                [
                    by_id(row),
                    "spectator" if row["seat"] is None else "seat",
                    *(f"{1e3 * row[key]:.1f} ms" for key in ("frame", "blit")),
                ]
                for row in results["frames"]
            ),
        ),
        "vec_env": table(
            ["Step (and infos) / the batch's", *sizes[:3]],
            _by_size(
                results["vec_env"],
                by_id,
                lambda r: f"{r['step']:.2f} ({r['with_infos']:.2f})",
                SIZES[:3],
            ),
        ),
        "learners": table(
            [
                "Game",
                "League",
                "Stock self-play",
                "Against one bot",
                "Stock",
                "Race to",
                "Ours",
                "Stock",
            ],
            (
                [
                    by_id(row),
                    *(
                        _rate(row[key])
                        for key in ("ours", "stock", "ours_against", "stock_against")
                    ),
                    row["goal"],
                    *(_seconds(row[key]) for key in ("ours_to_goal", "stock_to_goal")),
                ]
                for row in results["learners"]
            ),
        ),
        "footprint": table(
            [
                "Game",
                "First step, cold",
                "Warm",
                "State",
                "Time a game, x10",
                "Memory a game, x10",
                "Growth",
            ],
            (
                [
                    by_id(row),
                    f"{row['cold']:.1f} s",
                    f"{row['warm']:.2f} s",
                    f"{row['state']:,} B",
                    *(f"{row[key]:.2f}" for key in ("time_tenfold", "memory_tenfold")),
                    f"{row['growth']:,} B",
                ]
                for row in results["footprint"]
            ),
        ),
    }


def _plot(results: Results) -> Figure:
    figure = Figure((7.5, 3.8), layout="constrained")
    axes = figure.subplots()
    ours = [{**row, "name": row["id"]} for row in results["batches"] if row["is_default"]]
    for rows, style in ((ours, "o-"), (results["peers"], "s--")):
        for name in dict.fromkeys(row["name"] for row in rows):
            games, rates, sizes = zip(
                *((r["games"], r["rate"], r["bytes"]) for r in rows if r["name"] == name),
                strict=True,
            )
            axes.loglog(games, rates, style, label=f"{name}, {sizes[0]:,} B")
    axes.set_xticks(SIZES, [f"{games:,}" for games in SIZES])
    axes.set(xlabel="games in the batch", ylabel="agent-steps a second, on one core")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right center", title="env, and bytes a seat", frameon=False)
    return figure


def write_page(results: Results) -> str:
    """Returns the table of goals."""
    blocks = _blocks(results)
    write_blocks("speed.md", blocks)
    _plot(results).savefig(DOCS / "speed.png", dpi=110)
    return blocks["goals"]
