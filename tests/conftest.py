from pathlib import Path

import pytest
from hypothesis import settings

from segreplay.store import Store

settings.register_profile("quick", max_examples=30, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

ROOT = Path(__file__).parent.parent


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data beside the checkout. Tests that use it skip without it."""
    folder = ROOT.parent / "shared"
    if not (folder / "voc-mini").is_dir():
        pytest.skip("no real data beside the checkout")
    return folder
