import csv
import logging
import traceback
from itertools import chain, repeat

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segreplay.errors import SourceError
from segreplay.params.overrides import load_params
from segreplay.params.source import SourceParams
from segreplay.sources import api
from segreplay.sources.attribution import write_attribution
from segreplay.sources.crawl import check_source
from segreplay.sources.estimate import estimate
from segreplay.sources.flickr import Flickr
from segreplay.sources.search import Searcher, plain_words, wordings
from segreplay.sources.wikimedia import Wikimedia, licence_family
from tests.fakes import faults
from tests.fakes.services import KEY, Listing, commons_error, flickr_error
from tests.sources.conftest import column, crawled


def searcher(web, name, store, **changes):
    source = web.source(name, **changes)
    return Searcher({"flickr": Flickr, "wikimedia": Wikimedia}[name](source), source, store)


def list_dogs(service, count):
    for number in range(count):
        service.list(Listing(number, "dog", "Example", "by", f"{service.url}/{number}.jpg"))


def ids(found):
    return [int(hit.id) for hit in found.hits]


def test_a_crawl_has_a_row_with_credit_for_each_result_in_rank_order(web, name, store):
    web.add("Dog on a sofa", author="Zoë & Co", licence="by-sa")
    web.add("a cat")
    web.add("dog", fault="404")
    web.add("dog without a usable size", url="")
    web.add("dog", licence="cc0")
    web.add("one dog too many")
    rows = crawled({"Dog!": 3}, web.source(name), store)
    assert [(row["query"], row["asked"], row["rank"], row["status"]) for row in rows] == [
        ("Dog!", "dog", 0, "ok"),
        ("Dog!", "dog", 1, "gone"),
        ("Dog!", "dog", 2, "ok"),
    ]
    page = {
        "flickr": "https://www.flickr.com/photos/1@N00/1",
        "wikimedia": f"{web.api[name].url}/wiki/File:1.jpg",
    }
    credit = [rows[0][key] for key in ("title", "author", "licence", "page")]
    assert credit == ["Dog on a sofa", "Zoë & Co", "CC BY-SA 4.0", page[name]]
    assert web.images[name].asked == {1: 1, 3: 1, 5: 1}


def test_a_second_crawl_makes_no_request(web, name, store):
    web.add("dog")
    queries = {"dog": 5, "a unicorn": 5}
    first = crawled(queries, web.source(name), store)
    web.api[name].close()
    web.images[name].close()
    assert crawled(queries, web.source(name), store) == first


def test_flickr_is_asked_for_safe_reusable_photos_and_its_notice_is_shown(web, store, capsys):
    web.add("dog")
    crawled({"dog": 1}, load_params(web.overrides("flickr")).get("source", SourceParams), store)
    (request,) = web.api["flickr"].requests
    assert set(request.fields["license"].split(",")) == {"4", "5", "7", "8", "9", "10", "11", "12"}
    wanted = {"safe_search": "1", "sort": "relevance", "media": "photos", "content_types": "0"}
    assert request.fields.items() >= wanted.items()
    notice = "This product uses the Flickr API but is not endorsed or certified by SmugMug, Inc."
    assert notice in capsys.readouterr().err


def test_commons_is_asked_as_its_policy_says(web, store):
    searcher(web, "wikimedia", store).find("dog", 1, "")
    (request,) = web.api["wikimedia"].requests
    wanted = {"maxlag": "5", "gsrsearch": "filetype:bitmap dog", "gsrlimit": "50", "iiurlwidth": "500"}
    assert request.fields.items() >= wanted.items()


def test_the_default_pace_is_within_each_services_rules():
    source = load_params().get("source", SourceParams)
    assert source.flickr.searches_per_second * 3600 < 3600
    assert source.wikimedia.searches_per_second * 60 <= 200
    assert source.wikimedia.connections <= 2
    assert source.wikimedia.megabits_per_second <= 25


def test_searches_keep_the_pace(web, name, store):
    search = searcher(web, name, store, searches_per_second=10)
    for word in ("dog", "cat", "cow", "hen"):
        search.find(word, 1, "")
    # The third is sent two gaps after the second, which is sent after the first was answered.
    assert web.api[name].requests[3].time - web.api[name].requests[0].time >= 0.2


def test_commons_gets_a_rest_after_a_slow_reply(web, store, monkeypatch):
    monkeypatch.setattr(api, "SLOW_REPLY", 0.01)
    web.api["wikimedia"].latency = 0.02
    searcher(web, "wikimedia", store, backoff_seconds=0.2).find("dog", 1, "hound")
    first, second = web.api["wikimedia"].requests
    assert second.time - first.time >= 0.2


def test_other_licences_get_a_status_and_no_request(web, name, store):
    web.api["flickr"].filters_licences = False
    for licence in ("by-nc", "other", "by"):
        web.add("dog", licence=licence)
    assert column(crawled({"dog": 1}, web.source(name), store), "status") == ["licence", "licence", "ok"]
    assert web.images[name].asked == {3: 1}
    assert column(crawled({"dog": 1}, web.source(name, licences=["by-nc"]), store), "status") == ["ok"]


@pytest.mark.parametrize(
    ("text", "family"),
    [
        ("cc-by-sa-3.0-migrated", "by-sa"),
        ("CC BY 2.5 dk", "by"),
        ("CC BY-NC-ND 2.0", "by-nc-nd"),
        ("CC0", "cc0"),
        ("pd", "public-domain"),
        ("Public domain", "public-domain"),
        ("GFDL 1.2", None),
        ("cc-by-unheard-of", None),
        ("", None),
    ],
)
def test_licence_families(text, family):
    assert licence_family(text) == family


@pytest.mark.parametrize(
    ("title", "asked"),
    [
        ("a photo of a brown dog sleeping on a sofa in the kitchen", None),
        ("brown dog sleeping, sofa, kitchen", "brown dog sleeping sofa kitchen"),
        ("kitchen sofa dog", "dog sofa kitchen"),
        ("dog and sofa", "dog sofa"),
        ("hound", "hound"),
    ],
)
def test_a_long_caption_is_shortened_until_it_finds_something(web, store, title, asked):
    caption = "a photo of a brown dog sleeping on a sofa in the kitchen"
    web.add(title)
    (row,) = crawled({caption: 1}, web.source("wikimedia"), store, wanted_by={"hound": [caption]})
    assert (row["query"], row["asked"], row["status"]) == (caption, asked or caption, "ok")


def test_captions_that_shorten_alike_get_different_photos(web, name, store):
    list_dogs(web.api[name], 5)
    search = searcher(web, name, store)
    assert [ids(search.find(f"a {colour} dog", 2, "dog")) for colour in ("red", "blue")] == [[0, 1], [2, 3]]


@given(st.text() | st.text('ab -!"*?~:', min_size=350))
def test_no_wording_holds_an_operator_or_is_too_long(caption):
    for words in wordings(caption, "dining_table"):
        assert len(f"filetype:bitmap {words}") <= 300
        assert all(word.isalnum() for word in words.split())


def test_operators_become_plain_words():
    assert plain_words('-dog NOT "café" incategory:x*') == "dog not café incategory x"


def test_a_query_without_words_or_matches_gets_a_row(web, name, store):
    web.add("dog")
    rows = crawled({"?!": 1, "dog": 1, "unicorn": 1}, web.source(name), store)
    assert column(rows, "status") == ["refused_query", "ok", "no_results"]
    assert len(web.api[name].requests) == 2


def test_paging_goes_as_far_as_needed(web, name, store):
    list_dogs(web.api[name], 170)
    assert ids(searcher(web, name, store).find("dog", 100, "")) == list(range(100))
    assert len(web.api[name].requests) == 2
    assert ids(searcher(web, name, store).find("dog", 500, "")) == list(range(170))
    assert len(web.api[name].requests) == 4


@pytest.mark.parametrize(("depth", "requests"), [(100, 3), (4000, 80)])
def test_paging_stops_at_repeats_and_at_flickrs_cap(web, store, depth, requests):
    web.api["flickr"].depth = depth
    list_dogs(web.api["flickr"], 4500)
    assert ids(searcher(web, "flickr", store).find("dog", 10_000, "")) == list(range(depth))
    assert len(web.api["flickr"].requests) == requests


def test_passing_faults_are_retried(web, name, store):
    list_dogs(web.api[name], 1)
    own = {
        "flickr": [flickr_error(105), flickr_error(0)],
        "wikimedia": [commons_error("maxlag", 0), commons_error("cirrussearch-too-busy-error")],
    }
    shared = [faults.reply(502), faults.reset, faults.html, faults.endless, faults.reply(body=b"{}")]
    web.api[name].script = iter([faults.too_many_requests(0), *shared, *own[name]])
    search = searcher(web, name, store, limits={"attempts": 9}, backoff_seconds=1e-5)
    assert ids(search.find("dog", 1, "")) == [0]
    assert len(web.api[name].requests) == 9


@pytest.mark.parametrize(
    ("name", "fault"), [("flickr", faults.too_many_requests(1)), ("wikimedia", commons_error("maxlag", 1))]
)
def test_a_search_honours_retry_after(web, name, store, fault):
    web.api[name].script = iter([fault])
    searcher(web, name, store).find("dog", 1, "")
    first, second = web.api[name].requests
    assert second.time - first.time >= 1


@pytest.mark.parametrize("fault", [faults.hang, faults.drip])
def test_a_slow_search_is_cut_off(web, store, fault):
    web.api["flickr"].script = repeat(fault)
    with pytest.raises(SourceError, match="the search failed"):
        searcher(web, "flickr", store, limits={"seconds": 0.1, "attempts": 1}).find("dog", 1, "")


def test_a_failed_search_is_not_stored_as_an_empty_one(web, name, store):
    web.add("cat")
    web.add("dog")
    source = web.source(name, limits={"attempts": 5})
    web.api[name].script = chain([None], repeat(faults.reply(500), 5))
    with pytest.raises(SourceError, match=r"failed 5 times \(HTTP 500\).*run again later"):
        crawled({"cat": 1, "dog": 1}, source, store)
    assert column(crawled({"cat": 1, "dog": 1}, source, store), "status") == ["ok", "ok"]
    assert len(web.api[name].requests) == 1 + 5 + 1


def test_a_refused_query_is_told_from_an_empty_one_and_asked_again(web, name, store):
    web.add("cat")
    web.add("dog")
    web.api[name].script = iter([flickr_error(116) if name == "flickr" else commons_error("badvalue")])
    assert column(crawled({"cat": 1, "dog": 1}, web.source(name), store), "status") == ["refused_query", "ok"]
    assert column(crawled({"cat": 1, "dog": 1}, web.source(name), store), "status") == ["ok", "ok"]


def test_a_service_that_is_down_gets_few_attempts(web, name, store):
    web.api[name].script = repeat(faults.reset)
    with pytest.raises(SourceError, match=r"failed 3 times.*Check your connection"):
        crawled({"dog": 1}, web.source(name, limits={"attempts": 10}), store)


@pytest.mark.parametrize(("fault", "message"), [("404", "no usable photo"), ("500", "keep failing")])
def test_a_crawl_without_a_usable_photo_is_an_error(web, store, fault, message):
    web.add("dog", fault=fault)
    with pytest.raises(SourceError, match=message):
        crawled({"dog": 1}, web.source("flickr"), store)


@pytest.mark.parametrize(
    ("name", "variable", "value"),
    [
        ("flickr", "FLICKR_API_KEY", " "),
        *(("wikimedia", "SEGREPLAY_CONTACT", v) for v in ("", "me", "a@b\nX: y")),
    ],
)
def test_a_missing_key_or_contact_is_refused_before_any_request(web, monkeypatch, name, variable, value):
    check_source(web.source(name))
    monkeypatch.setenv(variable, value)
    with pytest.raises(SourceError, match=variable):
        check_source(web.source(name))
    assert web.api[name].requests == []


def test_a_wrong_key_stops_at_the_first_request(web, store, monkeypatch):
    monkeypatch.setenv("FLICKR_API_KEY", "not-the-key")
    with pytest.raises(SourceError, match=r"refused the key.*wikimedia"):
        crawled({"cat": 1, "dog": 1}, web.source("flickr"), store)
    assert len(web.api["flickr"].requests) == 1


@pytest.mark.parametrize(
    "fault", [faults.echo(500), faults.echo(403), faults.echo(200), flickr_error(100, KEY), faults.reset]
)
def test_the_key_is_in_no_error_log_table_or_stored_file(web, store, caplog, capfd, fault):
    caplog.set_level(logging.DEBUG)
    web.add("dog")
    rows = crawled({"dog": 1}, web.source("flickr"), store)
    web.api["flickr"].script = repeat(fault)
    with pytest.raises(SourceError) as error:
        crawled({"cat": 1}, web.source("flickr"), store)
    assert KEY in web.api["flickr"].requests[-1].headers["Authorization"]
    seen = [rows, traceback.format_exception(error.value), caplog.text, capfd.readouterr()]
    seen += [path.read_bytes() for path in store.root.rglob("*") if path.is_file()]
    assert KEY not in str([*seen, web.images["flickr"].requests])


def test_markup_and_formulas_in_credits_stay_text(web, name, store, tmp_path):
    web.add('=HYPERLINK("x") <b>dog</b>', author="@SUM(1);+2 <i> \ud83d")
    write_attribution(
        tmp_path / "credit.csv", pa.Table.from_pylist(crawled({"dog": 1}, web.source(name), store) * 2)
    )
    (line,) = csv.DictReader((tmp_path / "credit.csv").read_text("utf-8-sig").splitlines())
    assert line["title"] == '\'=HYPERLINK("x") <b>dog</b>'
    assert line["author"] == "'@SUM(1);'+2 <i> ?"
    assert line["licence"] == "CC BY 2.0"


def test_the_cost_is_told_before_the_first_request(web, name, store, capsys):
    web.api[name].script = repeat(faults.reply(404))
    with pytest.raises(SourceError):
        crawled({"cat": 20, "dog": 120}, web.source(name), store)
    # One page for the cats and three for the dogs.
    assert "144 requests, 14.0MB" in capsys.readouterr().err


def test_the_estimate_follows_the_slowest_limit(web):
    service = web.source("flickr", searches_per_second=0.5, images_per_second=4, connections=8).service
    # 300 searches take 600 s, and 6,000 photos 1,500 s; at 0.8 Mbit/s each photo takes a second.
    assert estimate(300, 6000, service) == "6,300 requests, 600MB and 35 min"
    assert estimate(300, 6000, service.model_copy(update={"megabits_per_second": 0.8})).endswith(" 110 min")


def test_a_shortfall_names_the_class_and_the_causes(web, store, capsys):
    for fault in ("fine", "404", "404", "noai"):
        web.add("dog", fault=fault)
    for _ in range(4):
        web.add("cat")
    crawled({"cat": 5, "dog": 6}, web.source("flickr"), store, wanted_by={"Cat": ["cat"], "Dog": ["dog"]})
    (line,) = [line for line in capsys.readouterr().err.splitlines() if line.startswith("Few")]
    assert "Dog: 1 of 6 asked (2 gone, 1 opted_out; the source had 2 fewer matches than asked)" in line
