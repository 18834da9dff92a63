"""The PCA selectors' projections: fitted on step 0's vectors, and never again."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from segreplay.array_file import read_arrays, write_arrays
from segreplay.datasets.steps import StepData
from segreplay.replay.vectors import Vectors


class Projection(NamedTuple):
    mean: np.ndarray  # (width,)
    components: np.ndarray  # (dimensions, width)

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        # Subtracting the mean after projecting spares a copy of every vector.
        return vectors @ self.components.T - self.mean @ self.components.T


class Pca(NamedTuple):
    image: Projection
    text: Projection


def fit_projection(vectors: np.ndarray, dimensions: int) -> Projection:
    """Centred and not whitened, with at most `dimensions` rows: as many as the vectors span."""
    if not np.ptp(vectors, axis=0).any():
        return Projection(vectors[0], np.zeros((0, vectors.shape[1]), np.float32))
    from sklearn.decomposition import PCA

    fitted = PCA(min(dimensions, *vectors.shape), svd_solver="covariance_eigh").fit(vectors.astype(float))
    # Past the rank of the data, components point in arbitrary directions.
    spanned = fitted.explained_variance_ratio_ > 1e-9
    return Projection(fitted.mean_.astype(np.float32), fitted.components_[spanned].astype(np.float32))


def fit_pca(base: StepData, captions: Mapping[str, str], vectors: Vectors, dimensions: int) -> Pca:
    """The projections of step 0's photos and of their captions. `captions` maps a photo's hash to its own."""
    hashes = [example.photo.sha256 for example in base.examples]
    return Pca(
        fit_projection(vectors.images.of(hashes), dimensions),
        fit_projection(vectors.texts.of([captions[key] for key in hashes]), dimensions),
    )


def write_pca(path: Path, pca: Pca) -> None:
    arrays = {
        f"{side}.{name}": array
        for side, projection in pca._asdict().items()
        for name, array in projection._asdict().items()
    }
    write_arrays(path, "PCA", arrays)


def read_pca(path: Path) -> Pca:
    arrays, _ = read_arrays(path, "PCA")
    return Pca(*(Projection(arrays[f"{side}.mean"], arrays[f"{side}.components"]) for side in Pca._fields))
