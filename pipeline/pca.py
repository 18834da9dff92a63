"""Fits the PCA selectors' projections, on step 0 alone."""

from pipeline.links import dataset_root
from segreplay import layout
from segreplay.captions.table import read_captions
from segreplay.datasets.steps import read_step
from segreplay.params.settings import Settings
from segreplay.replay.pca import fit_pca, write_pca
from segreplay.replay.vectors import read_vectors


def main(settings: Settings) -> None:
    base = read_step(layout.step_file(layout.PREPARED, 0), dataset_root())
    captions, vectors = read_captions(layout.CAPTIONS), read_vectors(layout.VECTORS)
    write_pca(layout.PCA, fit_pca(base, captions, vectors, settings.replay.pca_dimensions))
