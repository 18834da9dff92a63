import os
from pathlib import Path

import pytest
from hypothesis import settings

from segreplay.store import Store

# One core for each of the two test processes, and sums that come out the same in all that they start.
os.environ["OMP_NUM_THREADS"] = "1"

settings.register_profile("quick", max_examples=30, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

ROOT = Path(__file__).parent.parent


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """An area's tests share slow fixtures, so `make test` gives each area to one process, slowest first."""
    items.sort(key=lambda item: item.path.parent.name not in ("cli", "pipeline"))
    for item in items:
        item.add_marker(pytest.mark.xdist_group(item.path.parent.name))


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store")


@pytest.fixture(scope="session")
def warm_store(tmp_path_factory):
    """One store for the whole session, so that each model sees each demo photo once. Only add to it."""
    own = tmp_path_factory.getbasetemp()
    return Store((own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "warm-store")


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """A folder that holds the demo's `dataset` and `web` folders. Copy what you want to change."""
    from segreplay.datasets.demo import write_demo

    folder = tmp_path_factory.mktemp("demo")
    write_demo(folder)
    return folder


@pytest.fixture(scope="session")
def shared():
    """The folder of real data beside the checkout. Tests that use it skip without it."""
    folder = ROOT.parent / "shared"
    if not (folder / "voc-mini").is_dir():
        pytest.skip("no real data beside the checkout")
    return folder
