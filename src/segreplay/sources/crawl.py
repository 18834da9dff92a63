"""From queries to a table of candidate photos, whatever the source."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa

from segreplay.errors import SourceError
from segreplay.params.source import SourceParams
from segreplay.progress import say
from segreplay.sources.folder import crawl_folder, folder_paths
from segreplay.sources.identity import flickr_key, user_agent
from segreplay.sources.shortfall import shortfalls, tally
from segreplay.sources.table import CRAWL, Status
from segreplay.store import Store


def check_source(source: SourceParams) -> None:
    """Refuse a missing folder, key or contact, without a request or a model."""
    if source.name == "folder":
        folder_paths(source.root)
        return
    user_agent(source)
    if source.name == "flickr":
        flickr_key()


def crawl(
    queries: Mapping[str, int],
    source: SourceParams,
    blocked: np.ndarray,
    store: Store,
    wanted_by: Mapping[str, Sequence[str]],
) -> pa.Table:
    """A CRAWL table, sorted by query and rank.

    queries: how many results each text wants.
    blocked: the fingerprints of training and validation photos, whose copies are never "ok".
    wanted_by: the queries of each class, by name and in learning order.
    """
    queries = {query: wanted for query, wanted in sorted(queries.items()) if wanted > 0 and query}
    if not queries:
        return CRAWL.empty_table()
    if source.name == "folder":
        rows = crawl_folder(queries, source.root, blocked, store)
    else:
        from segreplay.sources.web import crawl_web

        rows = crawl_web(queries, source, blocked, store, wanted_by)
    if not any(row["status"] == Status.OK for row in rows):
        raise SourceError(
            f"The {source.name} source gave no usable photo ({tally(rows)}; the first: {rows[0]['reason']}). "
            "Check the `source` parameters, or choose another source."
        )
    say(f"Results from {source.name}: {tally(rows)}.")
    for line in shortfalls(rows, queries, wanted_by):
        say(line)
    return pa.Table.from_pylist(rows, CRAWL)
