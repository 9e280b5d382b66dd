"""The code in the README and the docs runs, and their links lead somewhere."""

import re
import runpy
import sys
from pathlib import Path

import matplotlib
import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def python_blocks(page):
    pattern = r"(<!-- not run -->\n)?```python\n(.*?)```"
    found = re.findall(pattern, page.read_text("utf-8"), re.DOTALL)
    return [code for is_skipped, code in found if not is_skipped]


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", [p for p in PAGES if python_blocks(p)], ids=lambda p: p.name)
def test_the_code_of_a_page_runs(page, tmp_path, monkeypatch):
    matplotlib.use("agg")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MARFS_DATA", raising=False)
    monkeypatch.setattr(sys, "argv", [page.name])
    script = tmp_path / "page.py"
    script.write_text("\n".join([*python_blocks(page), "reached_the_end = True"]), "utf-8")
    assert runpy.run_path(str(script), run_name="__main__")["reached_the_end"]


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_the_links_of_a_page_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link
