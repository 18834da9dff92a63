"""Chooses each step's replay set, from the memory of the steps before it."""

from pipeline.links import linked_caption, linked_source
from segreplay import layout
from segreplay.params.settings import Settings
from segreplay.replay.memory import read_memory
from segreplay.replay.pca import read_pca
from segreplay.replay.selection import select_replay
from segreplay.replay.vectors import read_vectors
from segreplay.replay.web_captions import web_captioner
from segreplay.sources.table import CRAWL
from segreplay.store import Store
from segreplay.tables import read_table, write_table


def main(settings: Settings) -> None:
    memories = [read_memory(path) for path in layout.step_files(layout.MEMORY)]
    pca, crawl, web = read_pca(layout.PCA), read_table(layout.CRAWL, CRAWL), read_vectors(layout.WEB_VECTORS)
    captioner = web_captioner(linked_source(settings.source), linked_caption(settings.caption), Store())
    for number in range(len(memories)):
        selection = select_replay(
            memories[:number],
            pca,
            crawl,
            web,
            captioner,
            selector=settings.selector,
            replay=settings.replay,
            method=settings.method,
            seed=settings.seed,
        )
        write_table(layout.step_file(layout.SELECTION, number), selection.candidates)
        write_table(layout.step_file(layout.REPLAY, number), selection.replay)
