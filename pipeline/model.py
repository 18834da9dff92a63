"""Gathers the model folder, and credits each web photo that the model learned from."""

import pyarrow as pa

from segreplay import layout
from segreplay.array_file import read_arrays
from segreplay.model_folder import write_model
from segreplay.params.settings import Settings
from segreplay.replay.memory import read_memory
from segreplay.replay.new_classes import read_fourier
from segreplay.replay.pca import read_pca
from segreplay.replay.replay_set import REPLAY
from segreplay.replay.vectors import usable
from segreplay.sources.attribution import write_attribution
from segreplay.sources.table import CRAWL
from segreplay.tables import read_table

SECTIONS = ("seed", "caption", "source", "selector", "replay", "method", "model", "train")
CREDIT = ["url", "title", "page", "author", "licence", "sha256"]


def main(settings: Settings) -> None:
    memories = [read_memory(path) for path in layout.step_files(layout.MEMORY)]
    write_model(
        layout.MODEL,
        layout.checkpoint(settings.scenario.name, len(memories) - 1),
        memories,
        read_pca(layout.PCA),
        read_arrays(layout.BLOCKED, "fingerprints")[0]["blocked"],
        settings.sections(SECTIONS),
        read_fourier(layout.FOURIER),
    )
    by_name = {key for memory in memories if memory.notes.by_name for key in memory.notes.keys}
    crawl = usable(read_table(layout.CRAWL, CRAWL))
    found = [
        crawl.slice(row, 1) for row, key in enumerate(crawl["sha256"].to_pylist()) if key[:16] in by_name
    ]
    replayed = [read_table(path, REPLAY) for path in layout.step_files(layout.REPLAY)]
    credits = [table.select(CREDIT) for table in replayed + found]
    write_attribution(layout.ATTRIBUTION, pa.concat_tables(credits, promote_options="default"))
