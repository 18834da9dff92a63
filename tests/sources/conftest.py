import pytest

from segreplay.sources.crawl import crawl
from segreplay.sources.fingerprints import stacked
from tests.fakes.web import ENVIRONMENT, FakeWeb

NOTHING = stacked([])


@pytest.fixture
def web(monkeypatch):
    for name, value in ENVIRONMENT.items():
        monkeypatch.setenv(name, value)
    with FakeWeb() as servers:
        yield servers


@pytest.fixture(params=["flickr", "wikimedia"])
def name(request):
    return request.param


def crawled(queries, source, store, blocked=NOTHING, wanted_by=()):
    return crawl(queries, source, blocked, store, dict(wanted_by)).to_pylist()


def column(rows, name):
    return [row[name] for row in rows]
