"""Downloading beside img2dataset, from one loopback server that answers after 100 ms.

Each side keeps 512 requests in flight, with no politeness limit. For each photo it hashes the bytes,
decodes them, writes them to a file and records a status; ours also computes a fingerprint. The rate is
taken at the server, from the first request to the last, so that neither side's start-up counts in it.

img2dataset needs an environment of its own: name that environment's Python in IMG2DATASET_PYTHON.
Without it, the baseline is a pool of threads that does the same work with urllib and Pillow.
"""

import csv
import hashlib
import io
import json
import os
import subprocess
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from urllib.request import urlopen

import numpy as np
from PIL import Image

from benchmarks.harness import header, options, row
from segreplay.images import list_photos
from segreplay.params.source import SourceParams
from segreplay.sources.download import download
from segreplay.store import Store
from tests.fakes.pictures import encode, picture
from tests.fakes.web import ENVIRONMENT, FakeWeb

LATENCY = 0.1
IN_FLIGHT = 512
_IMG2DATASET = "import img2dataset, json, sys; img2dataset.download(**json.loads(sys.argv[1]))"


def ours(urls: list[str], source: SourceParams, folder: Path) -> int:
    return sum(outcome.status == "ok" for outcome in download(urls, source, Store(folder)).values())


def img2dataset(urls: list[str], source: SourceParams, folder: Path) -> int:
    (folder / "urls.txt").write_text("\n".join(urls))
    cores = os.cpu_count() or 1
    options = {
        "url_list": str(folder / "urls.txt"),
        "output_folder": str(folder / "photos"),
        "processes_count": cores,
        "thread_count": IN_FLIGHT // cores,
        "number_sample_per_shard": -(-len(urls) // cores),
        "resize_mode": "no",
        "skip_reencode": True,
        "extract_exif": False,
    }
    # Albumentations, which it imports, would otherwise ask the internet for its newest version.
    offline = os.environ | {"NO_ALBUMENTATIONS_UPDATE": "1", "WANDB_MODE": "disabled", "PYTHONPATH": ""}
    command = [os.environ["IMG2DATASET_PYTHON"], "-c", _IMG2DATASET, json.dumps(options)]
    subprocess.run(command, env=offline, check=True, capture_output=True)
    return len(list(folder.glob("photos/*/*.jpg")))


def thread_pool(urls: list[str], source: SourceParams, folder: Path) -> int:
    def fetch(url: str) -> tuple[str, str, str]:
        with urlopen(url, timeout=source.limits.seconds) as response:
            body = response.read()
        Image.open(io.BytesIO(body)).load()
        sha256 = hashlib.sha256(body).hexdigest()
        (folder / f"{sha256}.jpg").write_bytes(body)
        return url, "ok", sha256

    with ThreadPoolExecutor(IN_FLIGHT) as pool, (folder / "statuses.csv").open("w") as file:
        csv.writer(file).writerows(pool.map(fetch, urls))
    return len(list(folder.glob("*.jpg")))


def sample_photos(folder: Path | None) -> list[bytes]:
    if folder:
        return [path.read_bytes() for path in list_photos(folder)[:1000]]
    grain = Image.fromarray(np.random.default_rng(0).integers(0, 256, (375, 500, 3), np.uint8))
    return [encode(Image.blend(picture(seed, grain.size), grain, 0.12), quality=85) for seed in range(50)]


def compare(photos: list[bytes], count: int) -> None:
    baseline = img2dataset if os.environ.get("IMG2DATASET_PYTHON") else thread_pool
    with FakeWeb() as web:
        host, source = (
            web.images["wikimedia"],
            web.source("wikimedia", {"bytes": 10**7}, connections=IN_FLIGHT),
        )
        host.latency = LATENCY
        # Bytes after a JPEG's end are ignored, and give each URL a file of its own.
        host.bodies = {n: body + str(n).encode() for n, body in enumerate(islice(cycle(photos), count))}
        urls, rates = [host.url_of(number) for number in host.bodies], []
        for side in (baseline, ours):
            host.requests.clear()
            with TemporaryDirectory() as folder, ProcessPoolExecutor(1, get_context("spawn")) as child:
                start = perf_counter()
                kept = child.submit(side, urls, source, Path(folder)).result()
                seconds = perf_counter() - start
            rates.append(kept / (host.requests[-1].time - host.requests[0].time + LATENCY))
            speed = f"{rates[-1]:,.0f}", f"{rates[-1] / rates[0]:.2f}"
            row(f"{count:,}", side.__name__, f"{kept:,}", *speed, f"{seconds:.1f}")


def main() -> None:
    given = options(__doc__)
    os.environ.update(ENVIRONMENT)
    photos = sample_photos(given.web if given.real else None)
    print(f"Photos of {np.mean([len(body) for body in photos]) / 1000:.0f} kB on average.")
    header("URLs", "Downloader", "Kept", "Photos a second", "Ratio", "Seconds, with start-up")
    for count in (600,) if given.quick else (2000, 20_000):
        compare(photos, count)


if __name__ == "__main__":
    main()
