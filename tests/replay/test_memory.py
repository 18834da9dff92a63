"""The vectors, the PCA and the memory, and their files."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segreplay import array_file
from segreplay.errors import ModelError, SegreplayError
from segreplay.replay.memory import read_memory, remember, write_memory
from segreplay.replay.pca import fit_projection, read_pca, write_pca
from segreplay.replay.vectors import Vectors, read_vectors, write_vectors
from tests.replay.world import flat_world, keyed, replayed, step_of


def assert_same_memory(one, other):
    assert one.notes == other.notes
    np.testing.assert_equal(vars(one), vars(other))


def test_vectors_are_fixed_size_lists_in_parquet(world, tmp_path):
    write_vectors(tmp_path / "vectors.parquet", world.vectors)
    assert pa.types.is_fixed_size_list(pq.read_schema(tmp_path / "vectors.parquet").field("vector").type)
    vectors = read_vectors(tmp_path / "vectors.parquet")
    for read, written in ((vectors.images, world.images), (vectors.texts, world.texts)):
        keys = sorted(written)
        np.testing.assert_array_equal(read.of(keys), [written[key] for key in keys])


def test_a_run_without_replay_can_write_and_read_no_vectors(tmp_path):
    write_vectors(tmp_path / "vectors.parquet", Vectors(keyed({}), keyed({})))
    assert read_vectors(tmp_path / "vectors.parquet").images.of([]).shape == (0, 512)


def test_a_missing_vector_is_an_error_and_not_another_row(world):
    with pytest.raises(SegreplayError, match="No CLIP vector for 'unknown'"):
        world.vectors.images.of([next(iter(world.images)), "unknown"])


@given(st.integers(1, 12), st.integers(1, 3), st.integers(1, 15))
def test_pca_has_as_many_dimensions_as_the_data_spans(distinct, copies, wanted):
    points = np.random.default_rng(distinct).standard_normal((distinct, 32), np.float32)
    projection = fit_projection(np.tile(points, (copies, 1)), wanted)
    projected = projection(points)
    assert projected.shape == (distinct, min(wanted, distinct - 1))
    assert projected.mean(axis=0) == pytest.approx(0, abs=1e-5)
    if wanted >= distinct - 1:  # nothing is lost, and whitening would change distances
        distances = [np.linalg.norm(rows - rows[0], axis=1) for rows in (projected, points)]
        assert distances[0] == pytest.approx(distances[1], abs=1e-4)


def test_a_step_0_of_one_image_leaves_pca_nothing_to_reject_by(tmp_path):
    world = flat_world([[(1, 0)]], [[(0, 1), (1, 1)]])
    write_pca(tmp_path / "pca", world.pca)
    write_memory(tmp_path / "memory", world.memories[0])
    world.pca, world.memories = read_pca(tmp_path / "pca"), [read_memory(tmp_path / "memory")]
    assert sorted(replayed(world.select("pca_image"))) == [(1, "(0, 1)"), (1, "(1, 1)")]


def test_a_memory_depends_on_its_own_step_and_step_0_alone(world):
    known = {example.photo.sha256 for step in world.steps[:2] for example in step.examples}
    others = {key: -vector for key, vector in world.images.items() if key not in known}
    changed = replace(world, images=world.images | others)
    assert_same_memory(changed.memories[1], world.memories[1])
    assert not np.array_equal(changed.memories[2].images, world.memories[2].images)


def test_a_class_without_images_has_finite_statistics(world):
    memory = remember(step_of(3, 7, 8, []), {}, world.vectors, world.pca)
    assert all(np.isfinite(part).all() for space in memory.prototypes.values() for part in space)


def test_a_memory_comes_back_from_its_file_which_is_always_the_same(world, tmp_path):
    notes = world.memories[1].notes
    memory = replace(world.memories[1], notes=replace(notes, captions=('"é" 猫\n', *notes.captions[1:])))
    write_memory(tmp_path / "one", memory)
    write_memory(tmp_path / "other", read_memory(tmp_path / "one"))
    assert_same_memory(read_memory(tmp_path / "one"), memory)
    assert (tmp_path / "one").read_bytes() == (tmp_path / "other").read_bytes()


@pytest.mark.parametrize("kept", [0, 5, 200, -1])
def test_a_memory_cut_short_is_refused(world, tmp_path, kept):
    path = tmp_path / "step0.safetensors"
    write_memory(path, world.memories[0])
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(ModelError, match=r"step0\.safetensors: damaged"):
        read_memory(path)


def test_another_kind_of_file_is_refused(world, tmp_path):
    write_pca(tmp_path / "pca", world.pca)
    with pytest.raises(ModelError, match="not a replay memory file"):
        read_memory(tmp_path / "pca")


def test_a_memory_of_a_newer_format_is_refused(world, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(array_file, "FORMAT", 99)
        write_memory(tmp_path / "memory", world.memories[0])
    with pytest.raises(ModelError, match=r"has format 99.*Upgrade"):
        read_memory(tmp_path / "memory")
