"""Telling which classes a crawl left with too few images, and why."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from segreplay.sources.table import FAILURES, Status

FEW = 20


def tally(rows: Iterable[Mapping[str, Any]]) -> str:
    """Such as "12 gone, 3 licence"."""
    counts = Counter(str(row["status"]) for row in rows)
    return ", ".join(f"{count:,} {status}" for status, count in counts.most_common())


def shortfalls(
    rows: Sequence[Mapping[str, Any]], queries: Mapping[str, int], wanted_by: Mapping[str, Sequence[str]]
) -> list[str]:
    """A line for each class with under half the results that it asked for, or under FEW distinct photos."""
    by_query = defaultdict(list)
    for row in rows:
        by_query[row["query"]].append(row)
    lines = []
    for name, asked in wanted_by.items():
        own = [query for query in dict.fromkeys(asked) if query in queries]
        wanted = sum(queries[query] for query in own)
        results = [row for query in own for row in by_query[query]]
        usable = [row["sha256"] for row in results if row["status"] == Status.OK]
        if 2 * len(usable) >= wanted and 2 * len(set(usable)) >= min(2 * FEW, wanted):
            continue
        lost = [row for row in results if row["status"] != Status.OK]
        unmatched = wanted - sum(bool(row["url"]) for row in results)
        causes = [tally(lost)] if lost else []
        if unmatched > 0:
            causes.append(f"the source had {unmatched:,} fewer matches than asked")
        if repeats := len(usable) - len(set(usable)):
            causes.append(f"{repeats:,} were found by more than one query")
        retry = any(row["status"] in FAILURES for row in lost)
        remedy = "Crawl again later to retry the failures" if retry else "Try more queries or a larger source"
        found = f"{len(set(usable)):,} of {wanted:,} asked"
        lines.append(f"Few images for {name}: {found} ({'; '.join(causes)}). {remedy}.")
    return lines
