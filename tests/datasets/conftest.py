import pytest

from tests.datasets.builders import stripes, write_voc


@pytest.fixture
def root(tmp_path):
    """An empty folder, with spaces and accents in its path."""
    folder = tmp_path / "mes données"
    folder.mkdir()
    return folder


@pytest.fixture
def voc(root):
    """VOC's classes. `a` shows an aeroplane, `b` a bicycle and a bird, and the validation photo all three."""
    return write_voc(root, {"a": stripes(1), "b": stripes(2, 3)}, {"v": stripes(1, 2, 3)})
