"""Replies as models write them: finding the JSON object, and reading its fields leniently."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

MAX_CHARACTERS, MAX_DEPTH, MAX_OBJECTS = 100_000, 16, 200
FIELDS = {"plan", "vote", "claim", "message"}  # An object with one of these is meant as a reply.

_REASONING = "think|thinking|thought|reasoning"
_LANDMARK = re.compile(rf'<(/?)(?:{_REASONING})>|```|\{{(?=\s*["}}])', re.IGNORECASE)
_END_OF_REASONING = re.compile(rf"</(?:{_REASONING})>", re.IGNORECASE)
_SURROGATE, _BREAK = re.compile("[\ud800-\udfff]"), re.compile("\r\n|[\r\n\t]")
_NUMBER = re.compile(r"\s*([-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?)\s*%?\s*", re.IGNORECASE)
# Models write raw line breaks inside strings. Floats take integers of any length, quickly.
_DECODER = json.JSONDecoder(strict=False, parse_int=float)
_TOO_DEEP = f"the reply nests more than {MAX_DEPTH} levels deep"


def with_plain_keys(value: Any, depth: int = 1) -> Any:
    """A copy with every key trimmed and in lower case."""
    if not isinstance(value, dict | list):
        return value
    if depth > MAX_DEPTH:
        raise ValueError(_TOO_DEEP)
    if isinstance(value, list):
        return [with_plain_keys(each, depth + 1) for each in value]
    return {key.strip().lower(): with_plain_keys(each, depth + 1) for key, each in value.items()}


def _objects(text: str) -> Iterator[tuple[Any, bool]]:
    """Each object outside reasoning, and whether it is fenced. None ends an unopened reasoning."""
    position, fenced = 0, False
    for _ in range(MAX_OBJECTS):
        if not (landmark := _LANDMARK.search(text, position)):
            return
        position = landmark.end()
        if landmark[0] == "```":
            fenced = not fenced
        elif landmark[0] == "{":
            try:
                found, position = _DECODER.raw_decode(text, landmark.start())
                yield with_plain_keys(found), fenced
            except json.JSONDecodeError as error:  # Its inner objects are no replies either.
                position = max(position, error.pos)
            except RecursionError:
                raise ValueError(_TOO_DEEP) from None
        elif landmark[1]:
            yield None, (fenced := False)
        else:
            end = _END_OF_REASONING.search(text, position)
            position = end.end() if end else len(text)
    raise ValueError(f"the reply holds more than {MAX_OBJECTS} objects, fences and tags")


def find_object(text: str) -> dict[str, Any]:
    """The one object that a reply means. A `ValueError` says why there is none."""
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"the reply is longer than {MAX_CHARACTERS:,} characters")
    ranked: list[tuple[tuple[bool, bool], dict[str, Any]]] = []
    for found, fenced in _objects(text):
        if found is None:
            ranked.clear()
        else:
            if len(found) == 1 and isinstance(inner := next(iter(found.values())), dict):
                found = found if FIELDS & set(found) or FIELDS.isdisjoint(inner) else inner
            ranked.append(((not FIELDS.isdisjoint(found), fenced), found))
    if not ranked:
        raise ValueError("the reply holds no complete JSON object")
    best = max(rank for rank, _ in ranked)
    first, *others = (found for rank, found in ranked if rank == best)
    if any(other != first for other in others):
        raise ValueError("the reply holds several JSON objects that differ, and must hold one")
    return first


def word(value: Any) -> str:
    """A name, trimmed and in lower case. Anything that is no name gives ""."""
    if isinstance(value, str):
        return value.strip().lower()
    return f"{value:g}" if type(value) is float else str(value) if type(value) is int else ""


def number(value: Any, low: int, high: int) -> int | None:
    """Rounded, a half upward, and clamped. None if it is no number."""
    if isinstance(value, str) and len(value) < 100 and (match := _NUMBER.fullmatch(value)):
        value = float(match[1])
    if isinstance(value, bool) or not isinstance(value, int | float) or value != value:
        return None
    return math.floor(max(low, min(high, value)) + 0.5)


def verbatim(value: Any, cap: int) -> str:
    """Half a surrogate pair is no character, and could be neither stored nor sent."""
    text = value if isinstance(value, str) else word(value)
    return _SURROGATE.sub("\ufffd", text[:cap])


def line(value: Any, cap: int) -> str:
    text = value if isinstance(value, str) else word(value)
    return verbatim(_BREAK.sub(" ", text).strip(" \v\f"), cap)


def token_of(reply: dict[str, Any], tokens: int) -> dict[str, int]:
    """The reply's `token` as an entry, if it is one of the game's."""
    token = number(reply.get("token"), -1, tokens)
    return {"token": token} if token is not None and 0 <= token < tokens else {}


def shown(value: Any) -> str:
    """A part of a reply, short enough for a message about it."""
    return f"{value!a:.40}"
