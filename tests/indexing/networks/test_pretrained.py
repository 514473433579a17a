import os

import pytest

from indexing.networks.pretrained import require
from indexing.networks.weights import WeightsError


class Greedy:
    """Its process ends as one that is killed for memory does."""

    def download(self):
        pass

    def compile(self):
        os._exit(137)

    def is_compiled(self):
        return False


def test_a_build_that_is_killed_gives_a_plain_message():
    with pytest.raises(WeightsError, match="memory"):
        require(Greedy)
