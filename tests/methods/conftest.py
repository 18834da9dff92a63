import pytest

from tests.methods.course import DEEPLAB, FROZEN, Course


@pytest.fixture(scope="session")
def frozen(demo, warm_store):
    return Course(demo, warm_store, FROZEN)


@pytest.fixture(scope="session")
def deeplab(demo, warm_store):
    return Course(demo, warm_store, DEEPLAB)
