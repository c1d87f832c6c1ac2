"""Render modes, and the replay page in a real browser."""

import json
import shutil

import numpy as np
import pytest
from play import every_id, legal_moves, module_of, short

from cogzoo.envs import hidden_agenda_text_v0, hidden_agenda_v0, make_batch, rumor_v0
from cogzoo.envs.registry import TEXT_GAMES
from cogzoo.training import play_games
from cogzoo.wrappers import PlanStep, Record

HOSTILE = '</script><img src=x onerror="document.title=1">\x1b[2J'


@pytest.fixture(autouse=True)
def no_display(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr("cogzoo.envs.pictures.window.PICTURES_A_SECOND", 0)  # no waiting


@pytest.mark.parametrize("id", ["hidden_agenda", "hidden_agenda_plan", "rumor", *TEXT_GAMES])
@pytest.mark.filterwarnings("ignore:The old environment creation API")
def test_pettingzoos_render_test_passes(id):
    from pettingzoo.test import render_test

    config = {"max_ticks": 24} if "agenda" in id else {"rounds": 3}
    render_test(lambda **keywords: module_of(id).env(**config, **keywords))


@every_id
def test_every_view_is_a_fresh_picture_of_the_board(id):
    env = module_of(id).parallel_env(**short(id), render_mode="rgb_array", render_seat=1)
    batch = make_batch(id, 2, **short(id), render_mode="rgb_array")
    env.reset(seed=8), batch.reset(seed=7)
    pictures = [batch.render(1), *(batch.render(1, seat) for seat in range(batch.num_seats))]
    assert {(picture.shape, picture.dtype.name) for picture in pictures} == {
        ((760, 1080, 3), "uint8")
    }
    assert len({picture.tobytes() for picture in pictures}) == len(pictures)
    assert np.array_equal(env.render(), pictures[2])
    with pytest.raises(ValueError, match="seat to render must be"):
        env.render(seat=99)


def test_the_ticks_under_plan_step_are_those_of_the_tick_env():
    config = {"bots": {"crew": "miner", "impostor": "miner"}, "render_mode": "rgb_array"}
    plans, ticks = (
        PlanStep(hidden_agenda_v0.parallel_env(**config)),
        hidden_agenda_v0.parallel_env(**config),
    )
    plans.reset(seed=0), ticks.reset(seed=0)
    pictures = []
    for _ in range(3):
        plans.step(dict.fromkeys(plans.agents, 0))
        pictures += plans.render_ticks()
    assert len(pictures) == plans.ticks[0] == 201
    for picture in pictures[:40]:
        ticks.step(dict.fromkeys(ticks.agents, 0))
        assert np.array_equal(picture, ticks.render())


@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
def test_rumors_spectator_sees_roles_votes_and_the_truth_only_at_the_tally(mode):
    env, rng = (
        rumor_v0.parallel_env(rounds=3, render_mode=mode, bots={0: "gossip"}),
        np.random.default_rng(0),
    )
    observations, _ = env.reset(seed=0)
    hidden = []
    while env.agents:
        observations, *_ = env.step(legal_moves(observations, rng))
        before, game = env.render(), env.records[0]
        game.truth, game.role = 1 - game.truth, game.role[::-1].copy()
        game.seats["reply"]["side"] = 1 - game.seats["reply"]["side"] % 2
        hidden.append(np.array_equal(before, env.render()))
    assert hidden == [True, True, True, False]


def hostile_replay():
    env = Record(hidden_agenda_text_v0.parallel_env(max_ticks=500), players=[HOSTILE] * 5)
    env.reset(seed=0)
    while env.agents:
        words = dict.fromkeys(("say", "hunch", "notes"), HOSTILE)
        env.step(
            dict.fromkeys(env.agents, json.dumps({"plan": ["mine S2"], "vote": "skip"} | words))
        )
    return env.replay


def test_escapes_in_a_story_stay_text():
    story = hostile_replay().story()
    assert "\x1b" not in story
    assert story.count("\\u001b[2J") > 10


@pytest.fixture
def open_page(tmp_path):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("there is no chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page, faults = (
            playwright.chromium.launch(executable_path=chromium).new_page(offline=True),
            [],
        )
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("request", lambda r: r.url.startswith(("file:", "blob:")) or faults.append(r.url))

        def opened(replay):
            replay.save_html(tmp_path / "page.html")
            page.goto((tmp_path / "page.html").as_uri())
            page.wait_for_selector("article")
            return page

        yield opened
        assert faults == []


def board(page):
    return page.evaluate("document.getElementById('board').toDataURL()")


def test_the_page_scrubs_switches_seat_and_keeps_words_as_text(open_page):
    page = open_page(hostile_replay())
    pictures = [board(page)]
    page.fill("#scrubber", "230")
    pictures.append(board(page))
    assert page.inner_text("#clock") == "tick 230"
    assert page.inner_text("#cards").count(HOSTILE[:-4] + "\\u001b[2J") == 5 * 4
    assert "mine S2" in page.inner_text("#cards")
    assert "is the impostor" in page.inner_text("#story")

    page.select_option("#view", "BLUE")
    assert len({*pictures, board(page)}) == 3
    assert page.locator("article").count() == 1
    assert "is the impostor" not in page.inner_text("#story")
    assert (page.locator("img").count(), page.title()) == (0, "hidden_agenda_plan, seed 0")

    for key, clock in (("ArrowLeft", 229), ("]", 461), ("End", 500), ("Home", 0)):
        page.keyboard.press(key)
        assert page.inner_text("#clock") == f"tick {clock}"
    page.keyboard.press("ArrowUp")
    page.keyboard.press(" ")
    page.wait_for_function("() => document.getElementById('scrubber').value > 3")
    assert (page.input_value("#speed"), page.inner_text("#play")) == ("2", "Pause")
    page.click("#play")
    page.locator("#marks button").first.click()
    assert page.inner_text("#clock") == "tick 201"


def test_rumors_page_unmasks_only_at_the_tally(open_page):
    page = open_page(play_games("rumor", {"saboteur": "turncoat"}).replays[0])
    page.fill("#scrubber", "140")
    assert not any(word in page.inner_text("aside") for word in ("turncoat", "saboteur", "vote"))
    page.keyboard.press("End")
    assert all(word in page.inner_text("aside") for word in ("turncoat", "saboteur", "The truth"))
