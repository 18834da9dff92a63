"""The page in a real browser."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from segreplay.evaluation.page import write_page
from tests.evaluation.conftest import MARKUP

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="no Chromium on PATH")


@pytest.fixture(scope="module")
def browser():
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=[*quiet, "--disable-quic"])


@pytest.fixture
def show(browser, tmp_path):
    """Opens the page of some runs, and checks that it asks for nothing else and logs no error."""
    page, path = browser.new_page(viewport={"width": 1280, "height": 900}), tmp_path / "report.html"
    requests, messages = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: messages.append(message.text))

    def open_page(runs):
        write_page(path, runs)
        page.goto(path.as_uri())
        return page

    yield open_page
    page.close()
    assert (requests, messages) == ([path.as_uri()], [])


def test_shows_the_figures_and_pictures(show, make_run):
    page = show({"run": make_run()})
    assert page.locator("#summary td").all_inner_texts() == ["62.5", "60.0", "50.0", "27.5", "3", "1"]
    assert page.locator(".heat tr", has_text="cat").locator("td").all_inner_texts()[:3] == ["80", "90", "60"]
    assert page.locator(".heat .absent").count() == 3
    assert page.locator("#miou circle").count() == 3 + 3 + 2
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * (4 + 5)
    assert page.locator("mark").all_inner_texts() == ["topped up"]


def test_the_threshold_parts_the_rejected_from_the_replayed(show, make_run):
    chart = show({"run": make_run()}).locator(".histogram").first
    rejected, line, replayed = (
        chart.locator(kind).first.bounding_box()["x"] for kind in (".rejected", ".threshold", ".replayed")
    )
    assert rejected < line < replayed
    assert "threshold 0.600" in chart.text_content()


def test_markup_stays_text(show, make_run):
    page = show({MARKUP: make_run(), "other": make_run(page="javascript:alert(1)")})
    assert page.title() == f"segreplay: {MARKUP}, other"
    for place in ("#summary th", "h3", "q", "figcaption a", ".heat th"):
        assert MARKUP in page.locator(place).all_inner_texts()
    assert page.locator("[onerror], script, [href^=javascript]").count() == 0


def test_runs_stand_side_by_side_with_the_settings_that_differ(show, make_run):
    page = show({"a": make_run(), "b": make_run(budget=0), "c": make_run(scored=False)})
    boxes = [heat.bounding_box() for heat in page.locator(".heat").all()]
    assert len({box["y"] for box in boxes}) == 1
    assert boxes[0]["x"] < boxes[1]["x"] < boxes[2]["x"]
    assert page.locator(".differing td").all_inner_texts() == ["2", "0", "2"]
    assert page.get_by_text("This run replays nothing.").count() == 1
    assert page.get_by_text("This selector gives no scores.").count() == 2


def test_a_single_step_fits_a_phone(show, make_run):
    page = show({"joint": make_run(steps=1)})
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.locator("#miou svg").count() == 2
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_a_run_that_skipped_a_step_shows_the_steps_it_scored(show, make_run):
    page = show({"run": make_run(skipped=[1])})
    assert page.locator(".heat tr").first.locator("th").all_inner_texts() == ["step", "0", "2", "forgot"]
    assert page.locator("#miou circle").count() == 2 + 2 + 1


def test_the_source_s_notice_is_shown_once(show, make_run):
    run = make_run().model_copy(update={"notice": "Not endorsed."})
    assert show({"a": run, "b": run, "c": make_run()}).locator("footer").all_inner_texts() == [
        "Not endorsed."
    ]
