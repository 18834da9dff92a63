"""Asks the source all that the scenario needs. One crawl serves every selector and seed."""

from collections import Counter

from pipeline.links import linked_source, read_steps
from segreplay import layout
from segreplay.array_file import read_arrays
from segreplay.captions.table import read_captions
from segreplay.files import write_json
from segreplay.params.settings import Settings
from segreplay.replay.queries import plan_crawl
from segreplay.sources.crawl import crawl
from segreplay.store import Store
from segreplay.tables import write_table


def main(settings: Settings) -> None:
    plan = plan_crawl(
        read_steps(layout.PREPARED),
        read_captions(layout.CAPTIONS),
        settings.method.queries if settings.replay_budget else "none",
        settings.method.pick,
        settings.replay.queries,
        settings.replay.new_classes.results,
    )
    blocked = read_arrays(layout.BLOCKED, "fingerprints")[0]["blocked"]
    table = crawl(plan.queries, linked_source(settings.source), blocked, Store(), plan.wanted_by)
    write_table(layout.CRAWL, table)
    statuses = dict(sorted(Counter(table["status"].to_pylist()).items()))
    write_json(layout.CRAWL_COUNTS, {"queries": len(plan.queries), "results": statuses})
