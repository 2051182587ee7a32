"""The page, in Chromium. What is drawn is read from the calls that the page makes to its canvas."""

import itertools
import os
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from fixtures.plots import ODD, SCRIPT, animals, bushy, exact, learned, plot

import boxexp
from boxexp.embeddings import relatives
from boxexp.embeddings.exact_run import nested_model
from boxexp.embeddings.model import Calibration
from boxexp.hierarchy import wordnet
from boxexp.hierarchy.exact import exact_boxes
from boxexp.plots import outline as limits
from boxexp.plots import page as page_limits
from boxexp.plots.cone_outlines import cone_outline

slow = pytest.mark.slow
PHONE = {"width": 390, "height": 780}
SPY = """{
  const methods = CanvasRenderingContext2D.prototype;
  const spy = (name, note) => {
    const real = methods[name];
    methods[name] = function (...values) { note(values, this); return real.apply(this, values); };
  };
  spy("scale", () => { window.seen = { texts: [], polygons: [], circles: [], rectangles: [] }; });
  spy("fillText", ([text, x, y], { font }) => seen.texts.push([text, x, y, parseFloat(font)]));
  spy("beginPath", () => seen.polygons.push([]));
  spy("lineTo", corner => seen.polygons.at(-1).push(corner));
  spy("arc", values => seen.circles.push(values.slice(0, 3)));
  spy("rect", values => seen.rectangles.push(values));
}"""
SETTLED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
LISTS = """Object.fromEntries([...document.querySelectorAll("#answer details")].map(
  list => [list.id, [...list.querySelectorAll("li > *")].map(item => item.title)]))"""


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium and "CI" not in os.environ:
        pytest.skip("chromium is not on PATH")
    assert chromium, "CI needs chromium on PATH"
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a model's page, which must raise no error and ask for nothing but itself."""
    page, file, events = browser.new_page(offline=True, reduced_motion="reduce"), tmp_path / "page.html", set()
    page.add_init_script(SPY)
    page.on("pageerror", lambda error: events.add(str(error)))
    page.on("request", lambda request: events.add(request.url.partition("#")[0]))

    def visit(model, *flags):
        plot(model, tmp_path / "run", "--out", file, *flags)
        page.goto(file.as_uri())
        return page

    yield visit
    page.close()
    assert events == {file.as_uri()}


def chosen(page):
    page.evaluate(SETTLED)
    return next(iter(page.locator("#chosen").all_text_contents()), None)


def search(page, text):
    page.fill("#search", text)
    page.press("#search", "Enter")
    return chosen(page)


def offered(page, text=None):
    if text is not None:
        page.fill("#search", text)
    return page.locator("#matches li span").all_text_contents()


def labels(page):
    """Where each line of text is on the screen."""
    page.evaluate(SETTLED)
    corner = page.locator("canvas").bounding_box()
    return {text: np.array([corner["x"] + x, corner["y"] + y]) for text, x, y, _ in page.evaluate("seen.texts")}


def queried(boxexp_says, run, name):
    def ask(question):
        return [line.split("\t")[0] for line in boxexp_says("query", run, question, name).out.splitlines()[1:]]

    parents = ask("--parents")
    further = [ancestor for ancestor in ask("--ancestors") if ancestor not in parents]
    return {"parents": parents, "children": ask("--children"), "ancestors": further}


def shop():
    """Names are paths, as in a product taxonomy. Thirty of them have "Food" in the path and not in the label."""
    leaves = [f"Food > Dish {k}" for k in range(30)] + ["Food > Crème Brûlée", "Food > Seafood", "Pets > Birds"]
    leaves += ["Pets > Birds > Bird Food", "Pets > Birds > Foodstuffs", "Pets > DomesticatedAnimalAccessory"]
    edges = [(name, name.rpartition(" > ")[0]) for name in leaves]
    return exact(edges, {name: name.rpartition(" > ")[2] for name in leaves}, {}, {"GO:0042": "Pets > Birds"})


@pytest.mark.parametrize(
    ("make", "flags"),
    [
        pytest.param(bushy, [], id="exact"),
        pytest.param(lambda: learned("cones"), [], id="cones"),
        pytest.param(bushy, ["--under", "node 3"], id="under", marks=slow),
        pytest.param(bushy, ["--view", "0"], id="intervals", marks=slow),
        pytest.param(lambda: learned("boxes"), [], id="boxes", marks=slow),
        pytest.param(lambda: learned("boxes", 1), ["--view", "nested"], id="learned treemap", marks=slow),
    ],
)
def test_the_lists_are_those_of_query(visit, boxexp_says, tmp_path, make, flags):
    model = make()
    page, names = visit(model, *flags), model.names
    if "--under" in flags:
        names = [match.name for match in model.descendants(flags[1])]
    questions = model.parents, model.children, model.ancestors
    for name in {max(names, key=lambda name: len(ask(name))) for ask in questions}:
        assert search(page, name) == name
        assert page.evaluate(LISTS) == queried(boxexp_says, tmp_path / "run", name)
    assert ("predictions" in page.text_content("aside")) != model.is_exact


def test_clicks_alone_walk_down_and_the_address_follows(visit):
    page = visit(shop())
    assert (page.title(), page.evaluate(LISTS)) == ("run", {"roots": ["Food", "Pets"]})
    page.mouse.click(*labels(page)["Pets"] + (5, 0))
    assert chosen(page) == "Pets"
    assert "Food" not in labels(page)
    page.click("#children >> text=Birds")
    page.mouse.click(*labels(page)["Bird Food"])
    assert chosen(page) == "Bird Food"
    page.reload()
    assert (chosen(page), page.title()) == ("Bird Food", "Bird Food – run")
    page.go_back()
    assert chosen(page) == "Birds"
    page.keyboard.press("Escape")
    assert chosen(page) is None
    assert "Food" in labels(page)


def test_search_ranks_by_label_and_reaches_every_match_by_keyboard(visit):
    page = visit(shop())
    page.keyboard.type("food")
    assert offered(page)[:4] == ["Food", "Bird Food", "Foodstuffs", "Seafood"]
    found = offered(page)
    for _ in range(3):
        page.keyboard.press("PageDown")
        found += offered(page)
    assert (len(set(found)), page.text_content("#found")) == (35, "31–35 of 35")
    for key in "ArrowUp", "Enter":
        page.keyboard.press(key)
    assert chosen(page) == found[29]
    for typed, label in ("  BRULEE   creme", "Crème Brûlée"), ("food bird", "Bird Food"), ("go_0042", "Birds"):
        assert offered(page, typed)[0] == label
    assert (offered(page, "bird xyz"), chosen(page)) == ([], None)
    assert page.text_content("#found") == "No node has “xyz” in its name, label or code."


def test_search_finds_synonyms_and_other_languages_after_labels(visit):
    synonyms, translations = {"saw": ["drill", SCRIPT], "awl": ["Bohrer"]}, {"drill": {"de": "Bohrer"}}
    edges = [(name, "tool") for name in ("saw", "awl", "drill")]
    page = visit(exact(edges, {}, {}, {}, {}, {}, synonyms, translations))
    assert (offered(page, "drill"), offered(page, "bohrer")) == (["drill", "saw"], ["drill", "awl"])
    assert search(page, SCRIPT) == "saw"
    assert f"Also known as drill, {SCRIPT}" in page.text_content("#answer")


def test_names_stay_text_in_the_page_and_its_address(visit):
    names = [*ODD[:5], "100% #1 & a+b=%20?", '"it\'s"']
    page = visit(exact(list(itertools.pairwise(names))), "--under", names[5])
    assert search(page, SCRIPT) == SCRIPT
    assert page.evaluate(LISTS) == {"parents": names[1:2], "children": [], "ancestors": names[2:]}
    page.click("#ancestors a >> nth=-1")
    page.reload()
    assert chosen(page) == names[5]
    assert names[5] in page.text_content("#caption")
    assert page.evaluate("[window.ran, document.images.length, document.scripts.length]") == [None, 0, 3]


@slow
def test_the_page_of_a_part_says_what_it_lacks(visit):
    model = animals()
    page = visit(replace(model, index=replace(model.index, obsolete={"cur": ["dog"]})), "--under", "mammal")
    assert [search(page, text) for text in ("007", "hound", "mops")] == ["cat", "dog", "Mops"]
    assert set(page.evaluate(LISTS)["ancestors"]) == {"mammal", "pet", "animal"}
    assert page.locator("#ancestors a").all_text_contents() == ["mammal4"]
    assert search(page, "carp") is None
    assert page.text_content("#found").endswith("This page has only 5 of the model's nodes.")
    assert (offered(page, "cur"), page.text_content("#found")) == ([], "“cur” is obsolete. It is replaced by dog.")
    page.goto(page.url.partition("#")[0] + "#node=carp")
    assert "carp" in page.text_content("#unknown")


@slow
def test_the_cones_that_hold_the_chosen_node_are_drawn_as_in_pictures(visit):
    model = replace(learned("cones"), threshold=0.0, calibration=Calibration(0.83, 0.71))
    name = max(model.names, key=lambda name: len(model.ancestors(name)))
    page = visit(model)
    search(page, name)
    seen = page.evaluate("seen")
    *centre, radius = seen["circles"][0]
    drawn = [(np.array(corners) - centre) / (radius, -radius) for corners in seen["polygons"] if corners]
    holders = [name, *(match.name for match in model.ancestors(name))]
    assert len(drawn) == len(holders) > 2
    for holder in holders:
        apex = model[holder].astype(float) / model.geometry.ball.radius
        polygon = min(drawn, key=lambda corners: np.linalg.norm(corners[0] - apex))
        ours = cone_outline(apex, model.scorer.cones)
        along = np.linspace(polygon[:-1], polygon[1:], 100).reshape(-1, 2)  # its corners are in other places
        assert np.linalg.norm(ours[:, None] - along, axis=2).min(1).max() < 0.003
    assert "Parents’ cones" in page.text_content("#legend")
    assert "precision of 83%, and a recall of 71%" in page.text_content(".notice")


@slow
def test_a_model_without_directions_lists_only_ancestors(visit):
    model = learned("link", 5)
    page, name = visit(model), max(model.names, key=lambda name: len(model.ancestors(name)))
    search(page, name)
    assert page.evaluate(LISTS) == {"ancestors": [match.name for match in model.ancestors(name)]}
    assert "no direction" in page.text_content("aside")


@slow
@pytest.mark.parametrize("limit", [None, "pairs", "nodes"])
def test_nodes_beyond_those_drawn(visit, boxexp_says, tmp_path, monkeypatch, limit):
    monkeypatch.setattr(limits, "MOST_LEARNED", 10)
    monkeypatch.setattr(relatives, "MOST_BY_NUMPY", 300 if limit == "pairs" else 10_000)
    monkeypatch.setattr(page_limits, "MOST_NODES", 20 if limit == "nodes" else 40)
    model = learned("cones")
    page, name = visit(model), model.names[model.depths.argmax()]
    assert search(page, name) == (None if limit == "nodes" else name)
    if limit != "nodes":
        assert name in labels(page)
        assert page.evaluate(LISTS) == ({} if limit else queried(boxexp_says, tmp_path / "run", name))
    assert ("only its 10 most general" in page.text_content("aside")) == bool(limit)


@slow
def test_tiles_follow_the_counts_and_a_long_list_can_be_read_to_its_end(visit):
    edges = [(f"{top} {k}", top) for top, count in (("a", 450), ("b", 150)) for k in range(count)]
    page = visit(exact(edges))
    areas = sorted(width * height for _, _, width, height in page.evaluate("seen.rectangles"))
    assert areas[-1] / areas[-2] == pytest.approx(451 / 151, rel=0.02)
    search(page, "a")
    for _ in range(2):
        page.click("#children button")
    assert len(set(page.evaluate(LISTS)["children"])) == 450
    assert page.locator("#children button").is_hidden()
    assert search(page, "a 449") in labels(page)


@slow
@pytest.mark.parametrize("view", ["nested", "0,1"])
def test_the_picture_zooms_about_the_pointer_and_pans(visit, view):
    page = visit(bushy(), "--view", view)
    corner = page.locator("canvas").bounding_box()

    narrowest = min(width for _, _, width, _ in page.evaluate("seen.rectangles"))

    def place(scale=1):
        """Of the narrowest rectangle, on the screen."""
        page.evaluate(SETTLED)
        left, top, *sides = min(page.evaluate("seen.rectangles"), key=lambda box: abs(box[2] / scale - narrowest))
        return np.array([(0, 0), sides]) + np.array([left + corner["x"], top + corner["y"]])

    before = place()
    pointer = before.mean(0).round()
    page.mouse.move(*pointer)
    page.mouse.wheel(0, -100)
    scale = 2**0.2
    zoomed = place(scale)
    assert zoomed - pointer == pytest.approx(scale * (before - pointer), abs=2)
    page.mouse.down()
    page.mouse.move(*pointer - (3, 4), steps=2)
    page.mouse.up()
    assert place(scale) == pytest.approx(zoomed - (3, 4), abs=1)
    assert chosen(page) is None
    page.click("#whole")
    assert place() == pytest.approx(before)


@slow
@pytest.mark.parametrize("make", [shop, lambda: learned("cones"), lambda: learned("boxes", 1)])
def test_a_phone_shows_labels_and_the_answer_beside_the_matches(visit, make):
    page = visit(model := make())
    page.set_viewport_size(PHONE)
    assert len(labels(page)) >= 4
    assert min(size for *_, size in page.evaluate("seen.texts")) >= 9
    search(page, model.names[0])
    assert len(offered(page, "o")) == 10
    matches, answer = (page.locator(part).bounding_box() for part in ("#results", "#chosen"))
    assert matches["y"] + matches["height"] < answer["y"] < PHONE["height"] - 100
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


@slow
def test_camel_case_wraps(visit):
    page = visit(exact([(f"Domesticated{k}AnimalAccessoryStore", "top") for k in "ABCDEFGHIJKL"]))
    page.set_viewport_size(PHONE)
    assert any(re.fullmatch(r"(Animal)?(Accessory)?Store", text) for text in labels(page))


@slow
def test_bird_food_in_the_google_taxonomy(visit, shared_data, tmp_path):
    file = shared_data / "hierarchies" / "google_taxonomy-with-ids.en-US.txt"
    boxexp.embed(file, tmp_path / "run")
    page = visit(None)
    assert page.title() == file.name
    for label in "Animals & Pet Supplies", "Pet Supplies", "Bird Supplies", "Bird Food":
        page.click(f"#answer a:has(span:text-is('{label}'))")
    assert chosen(page) == "Bird Food"
    for key in "Escape", "/", *"food":
        page.keyboard.press(key)
    for key in ["ArrowDown"] * offered(page).index("Bird Food") + ["Enter"]:
        page.keyboard.press(key)
    assert chosen(page) == "Bird Food"


@slow
def test_all_of_wordnet(visit, boxexp_says, tmp_path):
    graph = wordnet.nouns()
    page = visit(nested_model(graph, exact_boxes(graph)))
    assert (tmp_path / "page.html").stat().st_size < 10_000_000
    for label in "poodle", "dog":
        assert search(page, label) == label
        assert page.evaluate(LISTS) == queried(boxexp_says, tmp_path / "run", f"{label}.n.01")


@slow
def test_the_wheel_has_the_pages_files(wheel, python, tmp_path):
    animals().save(tmp_path)
    python("-m", "boxexp", "plot", tmp_path, "--out", tmp_path / "shipped.html", cwd=tmp_path, PYTHONPATH=str(wheel))
    plot(animals(), tmp_path, "--out", tmp_path / "own.html")
    assert (tmp_path / "shipped.html").read_bytes() == (tmp_path / "own.html").read_bytes()
