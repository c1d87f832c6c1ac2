"""The checks of `make interop` must fail on the faults that they look for."""

from importlib import import_module
from pathlib import Path

import pytest


@pytest.fixture
def checks(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1])
    return import_module("interop.checks")


def games(count, **fields):
    game = {"copy": "a", "masked": 0, "roles": [0, 1], "scores": [1, -1], "node": "head"}
    return [game | {"freezes": 1, "ejections": 0} | fields] * count


@pytest.mark.parametrize(
    ("check", "arguments", "words"),
    [
        ("masks_are_obeyed", [games(3) + games(1, masked=1)], "1 masked"),
        ("returns_are_scores", [games(2), games(1, returns=[1, -1])], "1 were not recorded"),
        ("returns_are_scores", [games(1), games(1, returns=[0, -1])], "1 records match no game"),
        ("returns_are_scores", [games(1), games(1, returns=[-1, 1])], "1 records match no game"),
        ("returns_are_scores", [[], []], "no game ended"),
        ("seats_were_out", [games(5)], "ejections"),
        ("copies_differ", [games(10) + games(12, copy="b")], "1 of 2 copies"),
        ("copies_differ", [games(3) + games(3, copy="b", roles=[1, 0])], "too few"),
        ("honest_seats_learn", [games(200, scores=[0, 0]) + games(200, scores=[0, 1]), 9], "only"),
        ("honest_seats_learn", [games(200, scores=[0, 0]) + games(200), 181], "181 s"),
        ("both_nodes_collect", [games(5)], "head"),
        (
            "modules_play_their_roles",
            [games(1), games(1, by_module={"crew": -1}), ["crew"]],
            "crew scored 1",
        ),
    ],
)
def test_a_fault_fails_its_check(checks, check, arguments, words):
    with pytest.raises(checks.CheckFailedError, match=words):
        getattr(checks, check)(*arguments)
