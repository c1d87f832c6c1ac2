"""A two-node Ray cluster on this machine, inside a network namespace that has only loopback."""

import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

ADDRESS = "127.0.0.1:6379"
START_SECONDS = 90
# Ray probes the network as it starts. The process namespace ends all that Ray leaves running.
ISOLATED = [
    "unshare",
    "--map-root-user",
    "--net",
    "--pid",
    "--fork",
    "--kill-child",
    "--mount-proc",
]


@contextmanager
def two_nodes() -> Iterator[str]:
    """Yields the head's address. Each node has one CPU, so two env runners need both."""
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise RuntimeError(f"Ray runs only where there is just loopback: use {' '.join(ISOLATED)}")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    # The nodes and the driver need a token in common. This one lasts as long as the cluster.
    os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_AUTH_MODE="token")
    os.environ["RAY_AUTH_TOKEN"] = secrets.token_hex()
    start = [Path(sys.executable).with_name("ray"), "start", "--block", "--disable-usage-stats"]
    start += ["--num-cpus=1", f"--object-store-memory={2**28}"]
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        head = ["--head", "--port=6379", "--include-dashboard=false", f"--temp-dir={folder}"]
        for name, options in (("head", head), ("worker", [f"--address={ADDRESS}"])):
            log = Path(folder) / f"{name}.log"
            output = stack.enter_context(log.open("w"))
            node = subprocess.Popen([*start, *options], stdout=output, stderr=output)
            stack.callback(node.wait)
            stack.callback(node.terminate)
            _wait_for(node, log)
        yield ADDRESS


def _wait_for(node: subprocess.Popen[bytes], log: Path) -> None:
    deadline = time.monotonic() + START_SECONDS
    while "Ray runtime started" not in log.read_text():
        if node.poll() is not None or time.monotonic() > deadline:
            raise RuntimeError(f"a Ray node did not start:\n{log.read_text()}")
        time.sleep(0.2)
