"""The manual's examples run, and its links lead somewhere."""

import os
import re
import shlex
import subprocess
import sys
from itertools import product
from pathlib import Path

import pytest
from hydra._internal.utils import get_args_parser
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException

import boxexp
from boxexp.cli.main import COMMANDS, parsers
from boxexp.config.composition import compose_overrides, config_for
from boxexp.config.overrides import quote_override

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FIGURE = r"\d+\.\d+(?: ± \d+\.\d+)?"
FENCED = re.compile(r"```(\w+)\n(.*?)```", re.DOTALL)
PLACEHOLDERS = {
    "N": "1",
    "P": "0.5",
    "...": "",
    "key=value": "",
    "experiment=NAME": "experiment=wordnet_box",
    "experiment=winner": "experiment=wordnet_box",  # which a search writes
}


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
        pytest.param("files.md", marks=pytest.mark.slow),
        pytest.param("placement-tutorial.md", marks=[pytest.mark.slow, pytest.mark.hub]),
        pytest.param("classification-tutorial.md", marks=[pytest.mark.slow, pytest.mark.hub]),
    ],
)
def test_examples_run_and_print_what_the_page_shows(page, tmp_path, monkeypatch, wheel, python):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PYTHONPATH", str(wheel))
    assert python("-c", "import boxexp; print(boxexp.__file__)").startswith(str(wheel))
    blocks = FENCED.findall((ROOT / "docs" / page).read_text("utf-8"))
    assert blocks
    printed = ""
    for language, code in blocks:
        if language == "python":
            exec(compile(code, page, "exec"), {})
        elif language == "sh":
            done = subprocess.run(["sh", "-ec", code], capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
            printed = done.stdout
        elif language == "console":
            typed = re.findall(r"^\$ (.*\n)", code, re.MULTILINE)
            printed = subprocess.check_output(["sh", "-ec", "".join(typed)], text=True)
            assert printed == re.sub(r"^\$ .*\n", "", code, flags=re.MULTILINE)
        else:
            assert printed == code
    if page == "../README.md":
        assert "banana\t0" in printed
        assert "WordNet order" in (tmp_path / "sweep" / "table.tex").read_text()
        assert "Linear" in (tmp_path / "results" / "comparison.tex").read_text()
        assert "row: Linear" in (tmp_path / "tuned" / "comparison.yaml").read_text()
        assert "in nine trials for each cell" in (tmp_path / "results" / "comparison.md").read_text()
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


def commands(text):
    """The words after `boxexp` in each command of a page, whether it is fenced, indented or in a sentence."""
    text = text.replace("\\\n", "")
    prose = FENCED.sub("", text)
    code = [code for language, code in FENCED.findall(text) if language in ("sh", "console")]
    code += re.findall(r"^    ([^#\n]*)", prose, re.MULTILINE) + re.findall(r"`([^`]+)`", prose.replace("\n", " "))
    for line in re.findall(r"(?<!from )\bboxexp ([a-z][^|&\n]*)", "\n".join(code)):
        words = (word if "=[" in word else word.strip("[]") for word in shlex.split(line))  # as in [--top N]
        yield [filled for word in words if (filled := PLACEHOLDERS.get(word, word))]


def parse(name, *words):
    """The command's arguments. Those of `train` have its overrides as Hydra parsed them."""
    assert name in COMMANDS
    if name == "train":
        args = get_args_parser().parse_intermixed_args(words)
        quoted = [quote_override(word, args.multirun) for word in args.overrides]
        args.overrides = OverridesParser.create().parse_overrides(quoted)
        assert args.multirun or not any(one.is_sweep_override() for one in args.overrides), "A sweep needs -m."
        return args
    if not words:  # a sentence may only name a command, or a command and a flag
        return None
    parser = parsers([name])[1][name]
    parser.allow_abbrev = False
    lacks_run = words[0].startswith("-") and "RUN" in parser.format_usage()
    return parser.parse_intermixed_args(["RUN", *words] if lacks_run else words)


def compose(args):
    """Each job of a `train` command."""
    choices = [
        [f"{one.get_key_element()}={value}" for value in one.sweep_string_iterator()]
        if one.is_sweep_override()
        else [one.input_line]
        for one in args.overrides
    ]
    for overrides in product(*choices):
        if args.config_dir:  # config_for would import the page's own classes
            Path(args.config_dir).mkdir(exist_ok=True)
            compose_overrides(overrides, Path(args.config_dir))
        else:  # and it would open the earlier run
            config_for([word for word in overrides if not word.startswith("start_from=")])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_parse(page):
    for words in commands(page.read_text("utf-8")):
        parse(*words)


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_configs_of_commands_compose(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = page.read_text("utf-8")
    script = "".join(code for language, code in FENCED.findall(text) if language == "sh")
    subprocess.run(["sh", "-c", f"boxexp() {{ :; }}\n{script}"], capture_output=True)  # only writes the page's files
    for name, *words in commands(text):
        if name == "train" and words:
            compose(parse(name, *words))


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("Run `boxexp audits`.", AssertionError),
        ("Run `boxexp query\nRUN --parent dog`.", SystemExit),
        ("    boxexp audit RUN [--top N] [--limit N]", SystemExit),
        ("```sh\ncat pairs | boxexp query RUN --pears -\n```", SystemExit),
        ("    boxexp train experiment=wordnet_box seed=0,1", AssertionError),
        ("    boxexp train experiment=wordnet_box \\\n        dims=2", HydraException),
        ("| `srun boxexp train -m experiment=toy_box,toy_cone` |", HydraException),
    ],
)
def test_a_wrong_command_is_noticed(text, error):
    [words] = commands(text)
    with pytest.raises(error):
        compose(parse(*words))


@pytest.mark.slow
def test_the_study_of_errors_counts_those_behind_f1(python, train):
    run = train("experiment=wordnet_box", "data.subtree=mammal")
    rows = re.findall(r"\| (\d+) \| (\d+) \| (\d+) \|", python("-m", "scripts.study_errors", run.folder, cwd=ROOT))
    edges, missed, false = (sum(map(int, column)) for column in zip(*rows, strict=True))
    assert 2 * (edges - missed) / (2 * edges - missed + false) == pytest.approx(run.metrics["val/f1"], abs=0.005)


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
