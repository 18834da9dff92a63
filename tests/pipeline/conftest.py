import pytest

from segreplay.datasets.demo import write_demo
from tests.pipeline.project import SHORT, Project, roots


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    """A small demo outside the project, under a name that shells and YAML trip on."""
    folder = tmp_path_factory.mktemp("photos") / "café: 1 (copy)"
    write_demo(folder, size=0.25)
    return folder


@pytest.fixture(scope="session")
def finished(photos, warm_store, tmp_path_factory):
    """A project after `dvc repro`, with the result committed. Change only copies of it."""
    folder = tmp_path_factory.mktemp("finished") / "project"
    project = Project.new(folder, warm_store.root, [*SHORT, *roots(photos / "dataset", photos / "web")])
    project.printed = project.run("dvc", "repro")
    project.commit()
    return project


@pytest.fixture
def project(finished, tmp_path):
    return finished.copy(tmp_path / "project")


@pytest.fixture(scope="session")
def shelf(tmp_path_factory):
    return tmp_path_factory.mktemp("shelf")
