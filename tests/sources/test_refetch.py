import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segreplay.errors import SegreplayError
from segreplay.files import file_hash
from segreplay.sources.attribution import write_attribution
from segreplay.sources.refetch import _read_hashes, refetch
from segreplay.sources.table import CRAWL
from segreplay.store import Store
from segreplay.tables import write_table
from tests.fakes.pictures import encode, picture
from tests.sources.conftest import column, crawled

HASH = "ab" * 32


@pytest.mark.parametrize(
    ("file", "write"), [("crawl.parquet", write_table), ("credit.csv", write_attribution)]
)
def test_someone_else_gets_the_same_photos_and_learns_which_have_gone(
    web, name, store, tmp_path, file, write
):
    for fault in ("fine", "fine", "fine", "404"):
        web.add("dog", fault=fault)
    rows = crawled({"dog": 4}, web.source(name), store)
    write(tmp_path / file, pa.Table.from_pylist(rows, CRAWL))
    host = web.images[name]
    del host.bodies[2]
    host.bodies[3] = encode(picture(99))
    web.api[name].close()
    # Their parameters still name the default source.
    again = refetch(tmp_path / file, web.source("folder"), Store(tmp_path / "theirs"), tmp_path / "photos")
    assert again["status"].to_pylist() == ["ok", "gone", "changed"]
    assert again["url"].to_pylist() == column(rows, "url")[:3]
    assert again["sha256"].to_pylist() == column(rows, "sha256")[:3]
    copies = {path.name: path.read_bytes() for path in (tmp_path / "photos").iterdir()}
    assert copies == {f"{rows[0]['sha256']}.jpg": host.bodies[1]}


def test_a_table_reaches_nothing_but_the_sources(web, store, tmp_path):
    (tmp_path / "pool").mkdir()
    for path in ("pool/-kept.jpg", "private.jpg"):
        (tmp_path / path).write_bytes(encode(picture(1)))
    urls = ["-kept.jpg", "../private.jpg", str(tmp_path / "private.jpg"), f"{web.outsider.url}/1.jpg"]
    hashes = [file_hash(tmp_path / "private.jpg")] * len(urls)
    write_table(tmp_path / "crawl.parquet", pa.table({"url": urls, "sha256": hashes}))
    again = refetch(tmp_path / "crawl.parquet", web.source("folder", root=tmp_path / "pool"), store)
    assert again["status"].to_pylist() == ["ok", "gone", "gone", "refused_url"]
    assert web.outsider.requests == []


def test_a_table_saved_from_a_spreadsheet_reads_as_the_clean_one(tmp_path):
    (tmp_path / "table.CSV").write_bytes(
        f"\ufeffTitle;URL;SHA256\r\n\r\nx, y;a.jpg;{HASH.upper()}\r\n".encode()
    )
    assert _read_hashes(tmp_path / "table.CSV") == {"a.jpg": HASH}


@given(st.text("a=-+@';, \"é").map(str.strip).filter(bool), st.text())
def test_an_attribution_file_gives_back_its_urls_whatever_the_titles(tmp_path_factory, url, title):
    path = tmp_path_factory.getbasetemp() / "credit.csv"
    write_attribution(path, pa.table({"url": [url], "title": [title], "sha256": [HASH]}))
    assert _read_hashes(path) == {url: HASH}


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("a.csv", "url,title\nx,y\n", "url,sha256"),
        ("a.csv", "url,sha256\n", "lists no photo"),
        ("a.csv", "url,sha256\nx.jpg,../x\n", "not a SHA-256 hash"),
        ("a.parquet", "url,sha256\n", "not a Parquet file"),
    ],
)
def test_a_wrong_table_is_named_with_the_cause(tmp_path, file, text, message):
    (tmp_path / file).write_text(text)
    with pytest.raises(SegreplayError, match=f"{file}.*{message}"):
        _read_hashes(tmp_path / file)
