"""Versioned files that are written whole or not at all, and that run no code when read."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from ..envs.records import Array


def write_whole(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.draft")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_json(path: Path, kind: str, version: int, content: Mapping[str, Any]) -> None:
    document = {"format": f"cogzoo-{kind}", "version": version, **content}
    write_whole(path, json.dumps(document, indent=1).encode() + b"\n")


def read_json(path: Path, kind: str, version: int) -> dict[str, Any]:
    try:
        document = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is damaged: it is not JSON ({error})") from None
    if not isinstance(document, dict) or document.get("format") != f"cogzoo-{kind}":
        raise ValueError(f'{path} is not a cogzoo {kind}: it lacks "format": "cogzoo-{kind}"')
    check_version(path, document, version)
    return document


def check_version(path: Path, document: Mapping[str, Any], version: int) -> None:
    if document.get("version") != version:
        raise ValueError(
            f"{path} has format version {document.get('version')!r}, and this cogzoo reads version "
            f"{version}: if the file is newer, upgrade cogzoo"
        )


def _checksum(tensors: Mapping[str, Array], notes: str) -> str:
    digest = hashlib.sha256(notes.encode())
    for name in sorted(tensors):
        digest.update(f"{name} {tensors[name].dtype} {tensors[name].shape}".encode())
        digest.update(tensors[name].tobytes())
    return digest.hexdigest()


def write_tensors(path: Path, tensors: Mapping[str, Array], notes: Any = None) -> None:
    arrays = {name: np.array(tensor, order="C") for name, tensor in tensors.items()}
    text = json.dumps(notes)
    # One entry, since safetensors writes several in no fixed order.
    metadata = {"cogzoo": f"{_checksum(arrays, text)} {text}"}
    write_whole(path, safetensors.numpy.save(arrays, metadata))


def read_tensors(path: Path) -> tuple[dict[str, Array], Any]:
    try:
        with safetensors.safe_open(path, "numpy") as file:
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            checksum, _, text = (file.metadata() or {}).get("cogzoo", "").partition(" ")
    except (safetensors.SafetensorError, TypeError) as error:
        raise ValueError(f"{path} is damaged: {error}") from None
    if checksum != _checksum(tensors, text):
        raise ValueError(f"{path} is damaged: its contents do not match its checksum")
    return tensors, json.loads(text)
