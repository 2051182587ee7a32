"""The manual's examples run, and its links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import boxexp

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FIGURE = r"\d+\.\d+(?: ± \d+\.\d+)?"


def sections(page):
    """The text under each heading, by its anchor."""
    _, *parts = re.split(r"^#+ (.*)", page.read_text("utf-8"), flags=re.MULTILINE)
    anchors = [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in parts[::2]]
    return dict(zip(anchors, parts[1::2], strict=True))


@pytest.mark.parametrize(
    "page",
    [
        "python.md",
        *(
            pytest.param(page, marks=pytest.mark.slow)
            for page in ("../README.md", "embedding.md", "experiment-tutorial.md", "extending.md", "reproduce.md")
        ),
        pytest.param("classification.md", marks=pytest.mark.slow),
        pytest.param("placement-tutorial.md", marks=[pytest.mark.slow, pytest.mark.hub]),
        pytest.param("classification-tutorial.md", marks=[pytest.mark.slow, pytest.mark.hub]),
    ],
)
def test_examples_run_and_print_what_the_page_shows(page, tmp_path, monkeypatch, wheel, python):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PYTHONPATH", str(wheel))
    assert python("-c", "import boxexp; print(boxexp.__file__)").startswith(str(wheel))
    blocks = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)
    assert blocks
    printed = ""
    for language, code in blocks:
        if language == "python":
            exec(compile(code, page, "exec"), {})
        elif language == "sh":
            done = subprocess.run(["sh", "-ec", code], capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
            printed = done.stdout
        else:
            assert printed == code
    if page == "../README.md":
        assert "banana\t0" in printed
        assert "WordNet order" in (tmp_path / "sweep" / "table.tex").read_text()
        assert "Linear" in (tmp_path / "results" / "comparison.tex").read_text()
        assert "geometry=linear" in (tmp_path / "tuned" / "comparison.yaml").read_text()
    if page == "embedding.md":
        assert {line.split()[0] for line in printed.partition("name\tscore\n")[2].splitlines()} == {"herb", "plant"}
        assert all((tmp_path / f"garden.{ending}").stat().st_size for ending in ("tsv", "png", "html"))
    if page == "experiment-tutorial.md":
        table = (tmp_path / "comparison" / "table.tex").read_text()
        assert all(words in table for words in ("WordNet box best & WordNet cube", "node & 10 & 10", "subtree mammal"))
        assert "\ndog.n.01\t" in printed
        assert "\t-0\n" not in printed
    if page == "extending.md":
        table = (tmp_path / "sweep" / "table.tex").read_text()
        assert "Test errors is in pairs, and lower is better" in table
        assert (tmp_path / "gaussians.tsv").read_text().split("\n")[0].split()[5:7] == ["mean4", "variance0"]
        with pytest.raises(ValueError, match=r"needs gaussians\.Gaussians"):
            boxexp.load("sweep/1").score("poodle.n.01", "corgi.n.01")
        assert "gaussians" not in sys.modules
    if page == "reproduce.md":
        assert "Gain" in printed


def test_the_page_of_configs_is_up_to_date(python):
    check = "from scripts.write_config_page import PAGE, page; assert PAGE.read_text('utf-8') == page()"
    assert python("-c", f"{check}; print('current')", cwd=ROOT) == "current\n"


@pytest.mark.slow
def test_the_manual_builds_with_no_warning(python, tmp_path):
    python("-m", "mkdocs", "build", "--strict", "--site-dir", tmp_path, cwd=ROOT)
    api = (tmp_path / "api" / "index.html").read_text("utf-8")
    assert all(words in api for words in ("The nodes directly above", "negative_cap", "config_dir"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / path if path else page
        assert linked.exists(), path
        if anchor:
            assert anchor in sections(linked) or f"::: {anchor}\n" in linked.read_text("utf-8")


def test_the_readme_lists_every_page():
    manual = sections(PAGES[0])["manual"]
    assert set(re.findall(r"\(docs/([\w-]+\.md)\)", manual)) == {page.name for page in PAGES[1:]}


def test_each_figure_in_the_readme_is_in_the_section_that_its_row_links_to():
    rows = re.findall(r"^\|.*?\]\((\S+)#(\S+)\)[^|]*\|(.*)", PAGES[0].read_text("utf-8"), re.MULTILINE)
    assert len(rows) >= 6
    for path, anchor, cells in rows:
        figures = re.findall(FIGURE, cells)
        assert figures
        section = sections(ROOT / path)[anchor]
        shown = re.findall(FIGURE, section) + re.findall(r"(\d+\.\d+) ± 0\.0\b", section)  # no spread to quote
        assert set(figures) <= set(shown), (path, anchor)
