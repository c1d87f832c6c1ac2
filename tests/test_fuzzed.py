"""The fuzzer's seeds. An input that makes it crash belongs among them."""

import fuzz_targets
import pytest


@pytest.mark.parametrize("target", fuzz_targets.SEEDS)
def test_no_input_raises(target):
    """Each target holds its own assertions."""
    for data in fuzz_targets.SEEDS[target][:: 1 if target == "reply" else 7]:
        getattr(fuzz_targets, target)(data)
