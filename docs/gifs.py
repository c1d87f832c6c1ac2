"""`make gifs`: the animations that open the README and each game's page."""

from pathlib import Path

from cogzoo.training import play_games

MOST_BYTES = 1_500_000


def is_a_good_story(result: object) -> bool:
    """A freeze goes unseen, the next is caught, and the crew votes the impostor out."""
    match vars(result):
        case {
            "freezes": 2,
            "witnessed_freezes": 1,
            "ending": "impostor_ejected",
            "last_tick": tick,
        }:
            return tick < 1100
        case {"topology": "clusters", "accuracy": accuracy}:
            return 0.7 < accuracy < 1
    return False


for page, id, players in (
    ("hidden-agenda", "hidden_agenda_plan", {"crew": "pair", "impostor": "mimic"}),
    ("rumor", "rumor", {"honest": "gossip", "saboteur": "turncoat"}),
):
    replays, path = (
        play_games(id, players, games=400).replays,
        Path(__file__).with_name(f"{page}.gif"),
    )
    next(replay for replay in replays if is_a_good_story(replay.result)).save_gif(path)
    assert path.stat().st_size < MOST_BYTES
