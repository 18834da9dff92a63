"""A crawl of loopback servers on which a fifth of the results are faulty, at two sizes.

It fails unless each URL ends with its one true status, the store holds only whole photos, and ten times
the results take under half as much memory again.
"""

import hashlib
import io
import os
import re
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import numpy as np

from benchmarks.harness import header, options, row
from segreplay.params.source import SourceParams
from segreplay.sources.crawl import crawl
from segreplay.sources.fingerprints import fingerprint, stacked
from segreplay.sources.table import DOWNLOADS
from segreplay.store import Store
from tests.fakes.image_host import STATUS_OF
from tests.fakes.pictures import encode, picture, scaled
from tests.fakes.web import ENVIRONMENT, FakeWeb

SIZE = (320, 240)
PER_QUERY = 100
FAULTS = {fault: status for fault, status in STATUS_OF.items() if fault != "fine"} | {
    "smaller_copy": "duplicate",
    "validation_copy": "dataset_copy",
    "other_licence": "licence",
    "other_host": "refused_url",
}


def fill(web: FakeWeb, count: int) -> tuple[dict[str, str], np.ndarray]:
    """List the photos. Gives the status due to each title, and the validation photos' fingerprints."""
    due, validation, faults = {}, [], cycle(FAULTS)
    for index in range(count):
        title, fault = f"subject{index // PER_QUERY} {index}", next(faults) if index % 5 == 4 else "fine"
        photo = picture(index - 1 if fault == "smaller_copy" else index, SIZE)
        if fault == "validation_copy":
            validation.append(fingerprint(io.BytesIO(encode(photo))))
        web.add(
            title,
            encode(scaled(photo, 150) if fault.endswith("copy") else photo),
            fault=fault if fault in STATUS_OF else "fine",
            licence="by-nc" if fault == "other_licence" else "by",
            url=f"{web.outsider.url}/{index}.jpg" if fault == "other_host" else None,
        )
        due[title] = FAULTS.get(fault, "ok")
    return due, stacked(validation)


def measure(count: int, source: SourceParams, blocked: np.ndarray, root: Path) -> tuple[Any, float, float]:
    """The table, seconds and peak megabytes of a crawl, in a process that does nothing else."""
    start = perf_counter()
    queries = {f"subject{number}": PER_QUERY for number in range(count // PER_QUERY)}
    table = crawl(queries, source, blocked, Store(root), {})
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return table, perf_counter() - start, int(peak) / 1000


def run(count: int) -> float:
    with (
        FakeWeb() as web,
        TemporaryDirectory() as root,
        ProcessPoolExecutor(1, get_context("spawn")) as child,
    ):
        due, blocked = fill(web, count)
        source = web.source("wikimedia", limits={"seconds": 3}, connections=64)
        table, seconds, megabytes = child.submit(measure, count, source, blocked, Path(root)).result()
        got = Counter((result["title"], result["status"]) for result in table.to_pylist())
        wrong = (got - Counter(due.items())) + (Counter(due.items()) - got)
        whole = {
            hashlib.sha256(body).hexdigest()
            for body, status in zip(web.images["wikimedia"].bodies.values(), due.values(), strict=True)
            if status in ("ok", "duplicate", "dataset_copy")
        }
        bad = {path.name for path in Path(root).glob(f"files/{DOWNLOADS}/*/*")} ^ whole
    row(f"{count:,}", f"{count // 5:,}", len(wrong), len(bad), f"{seconds:.1f}", f"{megabytes:.0f}")
    if wrong or bad or web.outsider.requests:
        sys.exit(f"wrong statuses: {list(wrong)[:9]}; requests to other hosts: {len(web.outsider.requests)}")
    return megabytes


def main() -> None:
    quick = options(__doc__).quick
    os.environ.update(ENVIRONMENT)
    header("Results", "Faulty", "Wrong statuses", "Wrong files in the store", "Seconds", "Peak MB")
    peaks = [run(count) for count in ([200] if quick else [1000, 10_000])]
    if peaks[-1] > 1.5 * peaks[0]:
        sys.exit("memory grew with the crawl")


if __name__ == "__main__":
    main()
