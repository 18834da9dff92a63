import json
import os
import subprocess
import sys
import time

import numpy as np
import pytest

from segreplay.errors import SegreplayError, SourceError
from segreplay.files import file_hash
from segreplay.sources.table import DOWNLOADS, candidate_photos
from segreplay.upkeep import DAY, Usage, prune, remove_photo, usage
from tests.conftest import ROOT
from tests.fakes.pictures import encode, picture, scaled
from tests.sources.conftest import column, crawled


def crawl_and_encode(word, source, store):
    """A crawl, and a record and a file computed from each of its photos, as the encoders leave them."""
    rows = crawled({word: 10}, source, store)
    for sha256 in filter(None, column(rows, "sha256")):
        store.put("vectors", {sha256: b"vector of " + sha256.encode()})
        store.save_array("features", sha256, np.zeros(3))
    return rows


def spaces_with(store, sha256):
    records = {space for (space,) in store.execute("SELECT space FROM records WHERE key = ?", [(sha256,)])}
    return records | {path.parent.parent.name for path in store.root.rglob(sha256)}


def photos(rows, source, store):
    return candidate_photos(column(rows, "url"), column(rows, "sha256"), source, store)


def age(store, days):
    store.execute("UPDATE records SET created = created - ?", [(days * DAY,)])
    for path in store.root.glob("files/*/*/*"):
        os.utime(path, (0, path.stat().st_mtime - days * DAY))


def test_usage_counts_records_and_files_by_space(store):
    assert usage(store) == {}
    assert not store.root.exists()
    store.put("small", {"ab": b"123", "cd": b"12345"})
    store.save_array("large", "ab", np.zeros(1000, np.uint8))
    assert list(usage(store).items()) == [("large", Usage(1, 1128)), ("small", Usage(2, 12))]


def test_pruning_a_source_takes_its_photos_searches_and_derived_values_and_nothing_else(web, store):
    web.add("cat")
    web.add("dog")
    (kept,) = crawl_and_encode("cat", web.source("wikimedia"), store)
    before = usage(store)
    (pruned,) = crawl_and_encode("dog", web.source("flickr"), store)
    total = sum(space.bytes for space in usage(store).values())
    freed = prune(store, source="flickr")
    assert usage(store) == before
    assert freed.bytes == total - sum(space.bytes for space in before.values())
    assert len(spaces_with(store, kept["sha256"])) == 4
    left = b"".join(path.read_bytes() for path in store.root.rglob("*") if path.is_file())
    assert pruned["sha256"].encode() not in left


@pytest.mark.parametrize("source", [None, "flickr"])
def test_pruning_by_age_takes_old_photos_with_even_their_recent_values(web, store, source):
    web.add("cat")
    web.add("dog")
    crawled({"cat": 1}, web.source("flickr"), store)
    store.put("texts", {"old": b"vector"})
    age(store, 31)
    (old,), (new,) = (crawl_and_encode(word, web.source("flickr"), store) for word in ("cat", "dog"))
    assert prune(store, older_than_days=32, source=source) == Usage(0, 0)
    prune(store, older_than_days=30, source=source)
    assert spaces_with(store, old["sha256"]) == set()
    assert len(spaces_with(store, new["sha256"])) == 4
    assert ("texts" in usage(store)) == bool(source)


def test_after_pruning_everything_a_stage_and_a_crawl_get_the_same_photos(web, store):
    for _ in range(3):
        web.add("dog")
    source = web.source("flickr")
    rows = crawl_and_encode("dog", source, store)
    prune(store, older_than_days=0)
    assert usage(store) == {}
    assert [file_hash(photo.path) for photo in photos(rows, source, store)] == column(rows, "sha256")
    assert crawled({"dog": 10}, source, store) == rows
    prune(store, source="flickr")
    web.images["flickr"].bodies[2] = encode(picture(99))
    with pytest.raises(SourceError, match=r"1 photo.*2\.jpg \(other bytes.*Crawl again"):
        photos(rows, source, store)


@pytest.mark.parametrize("named_by", ["sha256", "url", "page", "file"])
def test_a_removed_photo_goes_with_its_copies_and_never_comes_back(web, name, store, tmp_path, named_by):
    photo, source = picture(0, (200, 150)), web.source(name)
    web.add("dog", encode(photo))
    web.add("dog", encode(scaled(photo, 100)))
    web.add("dog")
    rows = crawl_and_encode("dog", source, store)
    scaled(photo, 150).save(tmp_path / "from the owner.png")
    remove_photo(store, (rows[0] | {"file": str(tmp_path / "from the owner.png")})[named_by])
    assert [spaces_with(store, row["sha256"]) for row in rows[:2]] == [{"removed-1"}] * 2
    assert len(spaces_with(store, rows[2]["sha256"])) == 4
    with pytest.raises(SourceError, match="removed from the store for good"):
        photos(rows[:1], source, store)
    assert column(crawled({"dog": 10}, source, store), "status") == ["removed", "removed", "ok"]
    assert set(web.images[name].asked.values()) == {1}
    prune(store, older_than_days=0)
    web.add("dog", encode(scaled(photo, 120)))
    assert column(crawled({"dog": 10}, source, store), "status") == ["removed", "removed", "ok", "removed"]
    assert usage(store)[DOWNLOADS].count == 1


def test_a_flickr_page_is_known_as_a_browser_shows_it(web, store):
    web.add("dog")
    web.add("dog")
    crawled({"dog": 2}, web.source("flickr"), store)
    remove_photo(store, "https://flickr.com/photos/chosen-name/2/in/album-1/")
    assert column(crawled({"dog": 2}, web.source("flickr"), store), "status") == ["ok", "removed"]


def test_a_folders_own_files_are_never_deleted(web, store, tmp_path):
    (tmp_path / "pool").mkdir()
    for side in (200, 100):
        scaled(picture(0), side).save(tmp_path / "pool" / f"{side}.jpg")
    remove_photo(store, str(tmp_path / "pool/200.jpg"))
    source = web.source("folder", root=tmp_path / "pool")
    with pytest.raises(SourceError, match="2 removed"):
        crawled({"dog": 1}, source, store)
    with pytest.raises(SourceError, match="removed from the store for good"):
        candidate_photos(["200.jpg"], [file_hash(tmp_path / "pool/200.jpg")], source, store)
    prune(store, source="folder")
    assert list(usage(store)) == ["removed-1"]
    assert len(list((tmp_path / "pool").iterdir())) == 2


def test_half_a_file_goes_only_once_its_writer_must_be_dead(store):
    partial = store.path(DOWNLOADS, "ab").with_name(".1234.partial")
    partial.parent.mkdir(parents=True)
    partial.write_bytes(b"half")
    assert prune(store, older_than_days=0) == Usage(0, 0)
    os.utime(partial, (0, time.time() - DAY))
    assert prune(store, source="flickr") == Usage(1, 4)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "Say what to prune"),
        ({"source": "flikr"}, "choose from folder, flickr, wikimedia"),
        ({"older_than_days": -1}, "0 or more"),
        ({"older_than_days": float("nan")}, "0 or more"),
    ],
)
def test_an_unclear_request_prunes_nothing(store, arguments, message):
    store.put("vectors", {"key": b"value"})
    with pytest.raises(SegreplayError, match=message):
        prune(store, **arguments)
    assert usage(store)["vectors"].count == 1


def test_an_unknown_url_is_not_reported_as_removed(web, store):
    with pytest.raises(SegreplayError, match="no photo of"):
        remove_photo(store, f"{web.outsider.url}/1.jpg")


_CRAWL = """
import json, pathlib, sys
from segreplay.params.source import SourceParams
from segreplay.sources import crawl, fingerprints, web
from segreplay.store import Store
source, store = SourceParams.model_validate_json(sys.argv[1]), Store(pathlib.Path(sys.argv[2]))
print(flush=True)
sys.stdin.read()
store.put("vectors", {source.name: b"vector"})
print(json.dumps(crawl.crawl({"dog": 60}, source, fingerprints.stacked([]), store, {}).to_pylist()))
"""


def test_runs_that_share_a_new_store_at_once_agree_and_repeat_no_request(web, store):
    for _ in range(60):
        web.add("dog")
    runs = [
        subprocess.Popen(
            [sys.executable, "-c", _CRAWL, web.source(name).model_dump_json(), store.root],
            env=os.environ | {"PYTHONPATH": str(ROOT / "src")},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        for name in ("flickr", "flickr", "wikimedia")
    ]
    for run in runs:
        run.stdout.readline()
    for run in runs:
        run.stdin.close()
    first, second, other = (json.load(run.stdout) for run in runs)
    assert [run.wait() for run in runs] == [0, 0, 0]
    assert first == second
    assert column(first, "status") == ["ok"] * 60
    assert [file_hash(store.path(DOWNLOADS, row["sha256"])) for row in other] == column(first, "sha256")
    assert (len(web.api["flickr"].requests), len(web.images["flickr"].requests)) == (2, 60)
