import asyncio
import hashlib
import os
import signal
import subprocess
import sys
import threading
import time
from email.utils import formatdate
from itertools import chain, pairwise, repeat
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from segreplay.errors import SourceError
from segreplay.images import read_photo
from segreplay.params.overrides import load_params
from segreplay.params.source import SourceParams
from segreplay.sources.download import OUTAGE, download
from segreplay.sources.fetch import FetchError, allowed_url, opt_out
from segreplay.sources.keeper import Keeper
from segreplay.sources.pace import Pace, retry_after
from segreplay.sources.table import DOWNLOADS
from segreplay.store import Store
from tests.conftest import ROOT
from tests.fakes import faults
from tests.fakes.image_host import STATUS_OF
from tests.fakes.pictures import encode, picture
from tests.fakes.web import CONTACT


@pytest.fixture
def host(web):
    return web.images["wikimedia"]


@pytest.fixture
def add(web, host):
    return lambda fault="fine", body=None: host.url_of(web.add("dog", body, fault=fault), fault)


def statuses(urls, source, store):
    return [outcome.status for outcome in download(urls, source, store).values()]


def stored(store):
    return {path.name for path in store.root.glob(f"files/{DOWNLOADS}/*/*")}


def test_each_fault_gets_its_status_and_only_whole_photos_are_kept(web, host, add, store):
    urls = {fault: add(fault) for fault in STATUS_OF if STATUS_OF[fault] != "timeout"}
    outcomes = download(urls.values(), web.source("wikimedia"), store)
    assert {fault: outcomes[url].status for fault, url in urls.items()} == {f: STATUS_OF[f] for f in urls}
    assert all(bool(outcome.reason) == (outcome.status != "ok") for outcome in outcomes.values())
    good = [host.bodies[number] for number, fault in enumerate(urls, 1) if STATUS_OF[fault] == "ok"]
    assert stored(store) == {hashlib.sha256(body).hexdigest() for body in good}
    assert store.path(DOWNLOADS, outcomes[urls["fine"]].sha256).read_bytes() == good[0]
    assert outcomes[urls["bomb"]].reason == "20000x20000 is over 1,000,000 pixels"
    assert outcomes[urls["endless"]].reason == "over 500,000 bytes"
    assert web.outsider.requests == []


def test_a_drip_and_a_hang_are_cut_off(web, add, store):
    source = web.source("wikimedia", limits={"seconds": 0.2, "attempts": 1})
    assert statuses([add("drip"), add("hang")], source, store) == ["timeout", "timeout"]


def test_limits_are_inclusive_and_a_raised_limit_lifts_a_refusal(web, add, store):
    body = encode(picture(1, (100, 80)))
    urls = [add(body=body)]
    for size, pixels, status in [(-1, 8000, "too_large"), (0, 7999, "too_large"), (0, 8000, "ok")]:
        source = web.source("wikimedia", limits={"bytes": len(body) + size, "pixels": pixels})
        assert statuses(urls, source, store) == [status]


def test_photos_of_every_usual_kind_are_kept(web, add, store):
    kinds = [("L", "JPEG"), ("CMYK", "JPEG"), ("RGBA", "PNG"), ("P", "GIF"), ("RGB", "WEBP")]
    urls = [add(body=encode(picture(seed).convert(mode), kind)) for seed, (mode, kind) in enumerate(kinds)]
    assert statuses(urls, web.source("wikimedia"), store) == ["ok"] * 5


def test_flickrs_placeholder_is_gone_even_without_a_redirect(web, store):
    url = web.images["flickr"].url_of(web.add("dog", encode(picture(1), "PNG")))
    assert statuses([url], web.source("flickr"), store) == ["gone"]


def test_foreign_urls_are_refused_without_a_request(web, host, store, tmp_path):
    (tmp_path / "photo.jpg").write_bytes(encode(picture(1)))
    urls = [
        (tmp_path / "photo.jpg").as_uri(),
        f"ftp://{host.host}/fine/1.jpg",
        f"{web.outsider.url}/1.jpg",
        f"http://{host.host}@{web.outsider.host}/1.jpg",
        "/fine/1.jpg",
        "http://[",
        "",
    ]
    assert statuses(urls, web.source("wikimedia"), store) == ["refused_url"] * len(urls)
    assert web.outsider.requests == host.requests == []


@pytest.mark.parametrize(
    "authority",
    [
        "notphotos.test",
        "photos.test.other.test",
        "photos.test:8080",
        "a..photos.test",
        "photos.test@other.test",
    ],
)
def test_a_host_that_only_resembles_the_sources_is_refused(authority):
    assert allowed_url("https://LIVE.photos.test:443/1.jpg", ["photos.test"]).host == "live.photos.test"
    with pytest.raises(FetchError):
        allowed_url(f"https://{authority}/1.jpg", ["photos.test"])


@given(st.lists(st.sampled_from(["https://", "photos.test", "other.test", *"/\\@.:#?[]%0 \té\ud800"])))
def test_any_url_is_refused_or_on_the_sources_hosts(parts):
    try:
        url = allowed_url("https://" + "".join(parts), ["photos.test"])
    except FetchError as error:
        assert error.outcome.status == "refused_url"
    else:
        assert f".{url.host}".rstrip(".").endswith(".photos.test")


@pytest.mark.parametrize(
    ("headers", "directive"),
    [
        (["NoAI"], "noai"),
        (["nofollow", "noarchive,noimageindex"], "noimageindex"),
        (["segreplay-bot: noimageai"], "noimageai"),
        (["otherbot: nofollow, noai"], None),
        (["otherbot: noai", "noindex"], "noindex"),
        (["max-image-preview: none"], None),
        (["unavailable_after: 25 Jun 2030 15:00:00 PST, noai"], "noai"),
    ],
)
def test_robots_tags(headers, directive):
    assert opt_out(headers) == directive


def test_retries_are_bounded_and_the_next_crawl_asks_only_for_failures(web, host, add, store):
    urls = [add(fault) for fault in ("fine", "404", "html", "noai", "403", "500")]
    first = download(urls, web.source("wikimedia"), store)
    assert host.asked == {1: 1, 2: 1, 3: 1, 4: 1, 5: 1, 6: 3}
    assert download(urls, web.source("wikimedia"), store) == first
    assert host.asked == {1: 1, 2: 1, 3: 1, 4: 1, 5: 2, 6: 6}


def test_retry_after_rests_the_whole_host(web, host, add, store):
    host.script = iter([faults.too_many_requests(1)])
    assert statuses([add(), add()], web.source("wikimedia", connections=1), store) == ["ok", "ok"]
    refused, other, _ = host.requests
    assert other.path != refused.path
    assert other.time - refused.time >= 1


def test_a_wait_of_hours_ends_the_crawl_with_advice(web, host, add, store):
    host.script = iter([faults.too_many_requests(7200)])
    with pytest.raises(SourceError, match=r"wait of 120 minutes\. Run again"):
        download([add()], web.source("wikimedia"), store)


def test_retry_after_may_be_a_date():
    in_an_hour = formatdate(time.time() + 3600, usegmt=True)
    assert retry_after({"Retry-After": in_an_hour}) == pytest.approx(3600, abs=100)
    assert retry_after({"Retry-After": formatdate(0, usegmt=True)}) == 0
    assert retry_after({"Retry-After": "Mon, 01 Jan 99999999999 00:00:00 GMT"}) is None


@given(st.text())
def test_any_retry_after_is_a_wait_or_nothing(value):
    wait = retry_after({"Retry-After": value})
    assert wait is None or wait >= 0


def test_connections_pace_and_agent_are_the_services(web, host, add, store):
    host.latency = 0.02
    download([add() for _ in range(8)], web.source("wikimedia", connections=2), store)
    assert host.most_at_once <= 2
    assert {request.headers["User-Agent"] for request in host.requests} == {f"segreplay-bot/0.1 ({CONTACT})"}
    started = time.monotonic()
    download([add() for _ in range(5)], web.source("wikimedia", images_per_second=20), store)
    assert host.requests[-1].time - started >= 4 / 20


def test_received_bytes_delay_the_next_request(web, host, add, store):
    urls = [add() for _ in range(3)]
    megabits = 8 * min(map(len, host.bodies.values())) / 1e6
    download(urls, web.source("wikimedia", connections=1, megabits_per_second=10 * megabits), store)
    assert all(later.time - earlier.time >= 0.1 for earlier, later in pairwise(host.requests))


def test_a_short_pause_does_not_cancel_a_long_one():
    pace = Pace("host", per_second=1000)
    pace.pause(1000)
    pace.pause(1)
    assert pace.claim() > 900


@pytest.mark.parametrize("fault", [faults.reply(503), faults.reply(403)])
def test_a_host_that_is_down_stops_the_crawl_early_and_loses_nothing(web, host, add, store, fault):
    urls, source = [add() for _ in range(60)], web.source("wikimedia", connections=1)
    host.script = chain(repeat(None, 5), repeat(fault))
    with pytest.raises(SourceError, match="Downloads keep failing"):
        download(urls, source, store)
    assert len(host.requests) == 5 + OUTAGE
    host.script = iter(())
    assert statuses(urls, source, store) == ["ok"] * 60
    assert set(host.asked.values()) == {1}


def test_a_short_outage_is_waited_out(web, host, add, store):
    def outage():
        yield None
        end = time.monotonic() + 0.2
        while time.monotonic() < end:
            yield faults.reply(503)

    host.script = outage()
    source = web.source("wikimedia", connections=1, backoff_seconds=0.01)
    assert statuses([add() for _ in range(40)], source, store) == ["ok"] * 40


def test_many_connections_keep_each_photo_under_its_own_url(web, host, add, store):
    urls = [add() for _ in range(150)]
    outcomes = download(urls, web.source("wikimedia", connections=100), store)
    assert [store.path(DOWNLOADS, outcomes[url].sha256).read_bytes() for url in urls] == [
        *host.bodies.values()
    ]


@given(st.sampled_from(["JPEG", "PNG", "GIF", "WEBP"]), st.integers(0, 2**32))
def test_a_damaged_file_gets_a_status_and_is_kept_only_if_later_stages_can_read_it(
    tmp_path_factory, kind, seed
):
    rng, store = Random(seed), Store(tmp_path_factory.getbasetemp() / "damaged")
    body = bytearray(encode(picture(0), kind))
    body[rng.randrange(min(len(body), 10 ** rng.randint(1, 4)))] = rng.randrange(256)
    source = load_params(["source.name=wikimedia", "source.limits.pixels=1000000"]).get(
        "source", SourceParams
    )
    outcome = Keeper(source, store).keep({"url": bytes(body)})["url"]
    if outcome.status == "ok":
        assert read_photo(store.path(DOWNLOADS, outcome.sha256)).mode == "RGB"
    else:
        assert outcome.status in ("not_an_image", "too_large")
        assert hashlib.sha256(body).hexdigest() not in stored(store)


def test_a_proxy_named_in_the_environment_is_used(web, host, add, store, monkeypatch):
    monkeypatch.setenv("http_proxy", web.outsider.url)
    monkeypatch.setenv("no_proxy", "")
    download([add()], web.source("wikimedia"), store)
    assert [request.headers["Host"] for request in web.outsider.requests] == [host.host]
    assert host.requests == []


def test_a_full_disk_is_an_error_and_not_a_status(web, add, store):
    urls = [add()]
    store.root.mkdir()
    (store.root / "files").touch()  # no folder can be made under it
    with pytest.raises(OSError):
        download(urls, web.source("wikimedia"), store)
    (store.root / "files").unlink()
    outcome = download(urls, web.source("wikimedia"), store)[urls[0]]
    assert stored(store) == {outcome.sha256}


def test_downloading_works_inside_a_running_loop(web, add, store):
    results = []

    async def notebook_cell():
        results.extend(statuses([add()], web.source("wikimedia"), store))

    thread = threading.Thread(target=asyncio.run, args=[notebook_cell()])
    thread.start()
    thread.join()
    assert results == ["ok"]


_DOWNLOAD = """
import pathlib, signal, sys
from segreplay.params.source import SourceParams
from segreplay.sources.download import download
from segreplay.store import Store
signal.signal(signal.SIGINT, signal.default_int_handler)
download(sys.argv[3:], SourceParams.model_validate_json(sys.argv[1]), Store(pathlib.Path(sys.argv[2])))
"""


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_run_repeats_no_finished_download(web, host, add, store, ending):
    urls, source = [add() for _ in range(12)], web.source("wikimedia", connections=1)

    async def end_the_run(request):
        run.send_signal(ending)
        await faults.hang(request)

    host.script = chain(repeat(None, 7), [end_the_run])
    command = [sys.executable, "-c", _DOWNLOAD, source.model_dump_json(), store.root, *urls]
    run = subprocess.Popen(command, env=os.environ | {"PYTHONPATH": str(ROOT / "src")})
    assert run.wait() == -ending
    assert len(stored(store)) == 7
    assert statuses(urls, source, store) == ["ok"] * 12
    assert len(host.requests) == 12 + 1
