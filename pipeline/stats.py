"""Writes each step's memory, from that step's photos alone."""

from pipeline.links import linked_caption, read_steps
from segreplay import layout
from segreplay.captions.table import read_captions
from segreplay.params.settings import Settings
from segreplay.replay.memory import remember, write_memory
from segreplay.replay.pca import read_pca
from segreplay.replay.vectors import read_vectors
from segreplay.replay.web_captions import describe_step
from segreplay.store import Store


def main(settings: Settings) -> None:
    dataset, pca = (read_captions(layout.CAPTIONS), read_vectors(layout.VECTORS)), read_pca(layout.PCA)
    for step in read_steps(layout.STEPS):
        from_the_web = step.supervision == "names"
        described = (
            describe_step(step, linked_caption(settings.caption), Store()) if from_the_web else dataset
        )
        memory = remember(step, *described, pca)
        write_memory(layout.step_file(layout.MEMORY, step.number, ".safetensors"), memory)
