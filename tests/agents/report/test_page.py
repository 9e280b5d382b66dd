import base64
import re
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from feature_agents.report.page import render_report, write_report
from feature_agents.text import visible

HOSTILE = [
    "</script><script>window.owned = 1</script>",
    '"><img src=x onerror="window.owned = 1">',
    "<!--<script>",
    "{{ 7 * 7 }} ${7 * 7} &amp;",
    r"$\notacommand{$",
    "\x00\x1b[2J\u202e",
    "年齢 🙂",
    "w" * 400,
]
BROWSER_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def test_names_are_text_in_the_page_and_its_pictures(make_result):
    html = render_report(make_result(HOSTILE, notes=HOSTILE))
    assert html.count("<script") == html.count("</script>") == 2
    assert "<img src=x" not in html
    assert not re.search("https?:", html)
    pictures = [base64.b64decode(svg) for svg in re.findall(r'base64,([^"]+)"', html)]
    lettering = [set(ElementTree.fromstring(svg).itertext()) for svg in pictures]
    assert len(lettering) == 5
    assert {"<!--<script>", r"$\notacommand{$", "年齢 🙂"} <= lettering[1]


def test_an_unfinished_run_with_no_episodes_has_a_page(make_result):
    html = render_report(replace(make_result(policy="all", scored=False), status="unfinished"))
    assert "<h1>Unfinished: 6 of 6 columns chosen so far</h1>" in html
    assert "played no episodes" in html
    assert 'id="slider"' not in html
    assert "95%" not in html


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program, args=BROWSER_FLAGS)
        yield browser
        browser.close()


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a result's page offline, and fails if it has an error or asks for anything."""
    context, troubles = browser.new_context(offline=True), []
    path = tmp_path / "report.html"

    def open_page(result, width=1100):
        write_report(result, path)
        page = context.new_page()
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("request", lambda sent: sent.url == path.as_uri() or troubles.append(sent.url))
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate("[...document.images].every((i) => i.naturalWidth > 0 && i.alt)")
        return page

    yield open_page
    context.close()
    assert troubles == []


@pytest.mark.slow
def test_the_slider_replays_each_episode(opened, make_result):
    result = make_result()
    page = opened(result)
    slider = page.get_by_role("slider", name="Episode")
    for frame in result.replay.frames[:4]:
        assert page.inner_text("#episode") == f"Episode {frame.episode}"
        assert f"scored {frame.R_m:#.4g}" in page.inner_text("#story")
        for tile, *letters in zip(
            page.locator("#tiles li").all_inner_texts(),
            *(frame.main, frame.guide, frame.lessons),
            strict=True,
        ):
            marks = [mark in tile for mark in "MG▲▼"]
            main, guide, lesson = letters
            assert marks == [main == "1", guide == "1", lesson == "+", lesson == "-"]
        assert page.locator("#tiles .disagree").count() == frame.disagreements
        slider.press("ArrowRight")
    slider.fill("27")
    page.get_by_role("button", name="Play").click()
    page.get_by_text("Episode 30", exact=True).wait_for()
    assert page.inner_text("#play") == "Play"


@pytest.mark.slow
def test_hostile_names_stay_text_on_a_phone(opened, make_result):
    result = make_result(HOSTILE, policy="no-guide", notes=HOSTILE)
    page = opened(result, width=340)
    names = [visible(feature.name) for feature in result.features]
    assert page.locator("#rows td:nth-child(2)").all_text_contents() == names
    assert page.locator("#tiles .name").all_text_contents() == names
    assert page.locator(".chips li").all_text_contents() == names[: len(result.selected)]
    assert page.evaluate("window.owned") is None
    assert page.locator("#replay .guide").count() == 0


@pytest.mark.slow
def test_20_000_features_make_a_small_page_in_which_each_is_found(opened, make_result, tmp_path):
    result = make_result([f"gene_{number}" for number in range(20_000)], episodes=200)
    page = opened(result)
    assert (tmp_path / "report.html").stat().st_size < 1_000_000
    assert page.evaluate("document.documentElement.scrollHeight") < 4_500
    page.get_by_role("button", name="Next").click()
    assert page.inner_text("#shown") == "13 to 24 of 20,000"
    page.get_by_label("Find a column").fill("GENE_19999")
    rank = [feature.name for feature in result.features].index("gene_19999") + 1
    assert page.locator("#rows td").all_inner_texts()[:2] == [f"{rank:,}", "gene_19999"]
