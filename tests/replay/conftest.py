import pytest

from tests.replay.world import random_world


@pytest.fixture(scope="session")
def world():
    return random_world(0)
