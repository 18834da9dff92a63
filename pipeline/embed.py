"""CLIP vectors in two files, so that selection is handed none of a training photo but through the memory."""

from pipeline.links import linked_source, training_photos
from segreplay import layout
from segreplay.captions.table import read_captions
from segreplay.distributed import is_main
from segreplay.params.settings import Settings
from segreplay.replay.vectors import embed, embed_candidates, write_vectors
from segreplay.sources.table import CRAWL
from segreplay.store import Store
from segreplay.tables import read_table


def main(settings: Settings) -> None:
    store = Store()
    own = embed(training_photos(), read_captions(layout.CAPTIONS).values(), store)
    web = embed_candidates(read_table(layout.CRAWL, CRAWL), linked_source(settings.source), store)
    if is_main():
        write_vectors(layout.VECTORS, own)
        write_vectors(layout.WEB_VECTORS, web)
