"""Walking the page, in a browser."""

import itertools
import re
from dataclasses import replace

import numpy as np
import pytest
from fixtures.page import DESKTOP, PHONE, SETTLED, chosen, labels, offered, open_address, search, seen
from fixtures.plots import ODD, SCRIPT, animals, bushy, cones_in_a_row, exact, learned, plot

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
LISTS = """Object.fromEntries([...document.querySelectorAll("#answer details")].map(
  list => [list.id, [...list.querySelectorAll("li > *")].map(item => item.title)]))"""


def queried(boxexp_says, run, name):
    def ask(question):
        return [line.split("\t")[0] for line in boxexp_says("query", run, question, name).out.splitlines()[1:]]

    parents = ask("--parents")
    further = [ancestor for ancestor in ask("--ancestors") if ancestor not in parents]
    return {"parents": parents, "children": ask("--children"), "ancestors": further}


def cones(page):
    """A path of two corners is the line to a label."""
    return [path for path in seen(page)["paths"] if len(path["corners"]) > 2]


def press(page, key, on=None):
    if on:
        page.focus(on)
    page.keyboard.press(key)
    page.evaluate(SETTLED)


def focused(page):
    return page.evaluate("document.activeElement.title || document.activeElement.id || document.activeElement.tagName")


def resize(page, size):
    page.set_viewport_size(size)
    page.evaluate(SETTLED)


def wide():
    return exact([(f"{top} {k}", top) for top, count in (("a", 450), ("b", 150)) for k in range(count)])


def departments():
    """Three levels of five, whose long labels fill their tiles."""
    paths = ["".join(path) for depth in (1, 2, 3) for path in itertools.product("ABCDE", repeat=depth)]
    edges = [(f"Household Supplies {path}", f"Household Supplies {path[:-1]}".strip()) for path in paths]
    return exact(edges)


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
    assert page.text_content("#caption") == "A treemap of the hierarchy. 38 nodes."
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
    assert offered(page, "carp") == []
    assert page.text_content("#found").endswith("This page has only 5 of the model's nodes.")
    assert (offered(page, "cur"), page.text_content("#found")) == ([], "“cur” is obsolete. It is replaced by dog.")
    assert open_address(page, "carp") is None
    assert "carp" in page.text_content("#unknown")


@slow
def test_the_cones_that_hold_the_chosen_node_are_drawn_as_in_pictures(visit):
    model = replace(learned("cones"), threshold=0.0, calibration=Calibration(0.83, 0.71))
    name = max(model.names, key=lambda name: len(model.ancestors(name)))
    page = visit(model)
    search(page, name)
    *centre, radius = seen(page)["circles"][0]
    drawn = [(np.array(cone["corners"]) - centre) / (radius, -radius) for cone in cones(page)]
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
    page = visit(wide())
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
    assert len(offered(page, "food" if make is shop else "node")) >= 5
    matches, answer = (page.locator(part).bounding_box() for part in ("#results", "#chosen"))
    assert matches["y"] + matches["height"] < answer["y"] < PHONE["height"] - 100
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


@slow
@pytest.mark.parametrize("size", [PHONE, {"width": 667, "height": 375}, {"width": 844, "height": 330}], ids=str)
def test_a_phone_has_room_for_the_picture_for_fingers_and_for_the_notice(visit, size):
    model = learned("cones")
    page = visit(model)
    resize(page, size)
    search(page, max(model.names, key=lambda name: len(model.children(name))))
    assert page.locator("canvas").bounding_box()["height"] > 220
    notice, lists = (page.locator(part).bounding_box() for part in (".notice", "#parents"))
    assert 0 <= lists["y"] - notice["y"] - notice["height"] < 20
    assert lists["y"] < size["height"] - 40
    offered(page, "node")
    targets = page.locator("button:visible, input, #matches li, #answer a, summary").all()
    assert min(min(box["width"], box["height"]) for box in (target.bounding_box() for target in targets)) >= 44


@slow
def test_a_definition_is_shown_whole(visit):
    definition = "A small, dense body in the nucleus. " * 15
    page = visit(exact([("nucleolus", "organelle")], {}, {}, {}, {"nucleolus": definition}))
    search(page, "nucleolus")
    assert page.text_content("#definition") == definition
    height, needed = page.eval_on_selector("#definition", "text => [text.clientHeight, text.scrollHeight]")
    assert height == needed > 150


@slow
def test_text_stays_in_its_own_tile_at_any_zoom_and_pan(visit):
    page = visit(departments())
    edge = page.locator("canvas").bounding_box()["width"]
    for step in range(12):
        if step % 4 == 0:
            page.click("#closer")
        page.mouse.move(900, 400)
        page.mouse.down()
        page.mouse.move(830, 380, steps=2)
        page.mouse.up()
        inks = seen(page)["inks"]
        assert len(inks) > 2
        for ink in inks:
            (_, _, right, _), (x, _, width, _) = ink["box"], ink["tile"]
            assert min(right, edge) <= x + width + 1, ink
        for a, b in itertools.combinations([np.reshape(ink["box"], (2, 2)) for ink in inks], 2):
            assert not ((a[0] < b[1]) & (b[0] < a[1])).all()


@slow
def test_show_all_marks_where_the_chosen_node_lies(visit):
    page = visit(wide())
    resize(page, PHONE)
    search(page, "b 77")
    page.click("#whole")
    drawn = seen(page)
    [(x, y, _)] = drawn["circles"]
    left, top, width, height = next(ink["tile"] for ink in drawn["inks"] if ink["text"] == "b")
    assert left < x < left + width
    assert top < y < top + height
    assert {"a", "b 77"} <= set(labels(page))


@slow
@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=str)
def test_each_ancestors_cone_has_a_name_and_a_colour_of_its_own(visit, size):
    model = cones_in_a_row(18)
    page, ancestors = visit(model), [match.name for match in model.ancestors("node 17")]
    resize(page, size)
    search(page, "node 17")
    outlines = [cone["colour"] for cone in cones(page) if cone["fill"] == "rgba(0, 0, 0, 0)"]
    assert len(set(outlines)) == len(ancestors) == 17
    inks = {ink["text"]: ink["colour"] for ink in seen(page)["inks"]}
    assert {inks[name] for name in ancestors} == set(outlines)
    link = "#ancestors a[title='node 5']"
    key = page.eval_on_selector(f"{link} i", "key => d3.color(key.style.color).formatHex()")
    assert key == inks["node 5"]
    page.focus(link)
    assert [cone["colour"] for cone in cones(page) if cone["fill"] != "rgba(0, 0, 0, 0)"] == [key, inks["node 17"]]


@slow
def test_the_keyboard_keeps_its_place(visit):
    page = visit(wide())
    press(page, "Enter", on="#roots a")
    assert focused(page) == "chosen"
    for listed in 200, 400:
        page.focus("#children button")
        scrolled = page.evaluate("$('panel').scrollTop")
        press(page, "Enter")
        assert focused(page) == page.evaluate(LISTS)["children"][listed]
        assert page.evaluate("$('panel').scrollTop") == scrolled
    press(page, "Escape")
    assert (chosen(page), focused(page)) == (None, "a")
    search(page, "b 1")
    for above in "b", None, None:
        press(page, "Enter", on="#up" if above else None)
        assert (chosen(page), focused(page)) == (above, "up")


@slow
@pytest.mark.parametrize(("view", "way"), [("nested", "Back"), ("nested", "Up"), ("0", "Back")])
def test_returning_to_a_node_finds_its_list_and_its_zoom_as_they_were(visit, view, way):
    page = visit(wide(), "--view", view)
    search(page, "a")
    afresh = seen(page)["rectangles"]
    page.click("#children button")
    page.click("#closer")
    page.mouse.move(0, 0)
    page.focus("#children a >> nth=300")
    link, scrolled, zoomed = focused(page), page.evaluate("$('panel').scrollTop"), seen(page)["rectangles"]
    assert scrolled > 0
    assert zoomed != afresh
    press(page, "Enter")
    assert chosen(page) == link
    if way == "Back":
        page.go_back()
    else:
        page.click("#up")
    assert (chosen(page), focused(page)) == ("a", link if way == "Back" else "up")
    assert page.evaluate("$('panel').scrollTop") == scrolled
    assert np.array(seen(page)["rectangles"]) == pytest.approx(np.array(zoomed), abs=0.01)
    search(page, "b")
    search(page, "a")
    assert (page.evaluate("$('panel').scrollTop"), seen(page)["rectangles"]) == (0, afresh)


@slow
@pytest.mark.parametrize(
    ("make", "name"), [(departments, "Household Supplies B"), (lambda: cones_in_a_row(18), "node 9")]
)
def test_resizing_keeps_the_zoom_and_what_is_in_the_middle(visit, make, name):
    page = visit(make())
    search(page, name)
    for _ in range(2):
        page.click("#closer")
    zoom, before = page.evaluate("d3.zoomTransform(canvas).k"), labels(page)
    middle = np.array([800, 370])  # of the picture
    nearest = min(before, key=lambda text: np.linalg.norm(before[text] - middle))
    resize(page, {"width": 900, "height": 800})
    assert page.evaluate("d3.zoomTransform(canvas).k") == zoom
    assert nearest in labels(page)
    resize(page, DESKTOP)
    after = labels(page)
    assert after.keys() == before.keys()
    assert np.array([*after.values()]) == pytest.approx(np.array([*before.values()]), abs=1)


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
    while "Bird Food" not in offered(page) and page.is_enabled("#next"):
        page.keyboard.press("PageDown")
    for key in ["ArrowDown"] * offered(page).index("Bird Food") + ["Enter"]:
        page.keyboard.press(key)
    assert chosen(page) == "Bird Food"
    firsts = [offered(page, text)[0] for text in ("bird-food", "shirts and tops", "battery", "vehicle", "camera")]
    assert firsts == ["Bird Food", "Shirts & Tops", "Batteries", "Vehicles", "Cameras"]


@slow
def test_all_of_wordnet(visit, boxexp_says, tmp_path):
    graph = wordnet.nouns()
    page = visit(nested_model(graph, exact_boxes(graph)))
    assert (tmp_path / "page.html").stat().st_size < 4_500_000
    assert offered(page, "poodles")[0] == "poodle"
    offered(page, "bank")
    senses = ["under slope · bank.n.01", "under ridge · bank.n.03", "under array · bank.n.04"]
    assert page.locator(".context").all_text_contents()[:3] == senses
    for label in "poodle", "dog":
        assert search(page, label) == label
        assert page.evaluate(LISTS) == queried(boxexp_says, tmp_path / "run", f"{label}.n.01")


@slow
def test_the_wheel_has_the_pages_files(wheel, python, tmp_path):
    animals().save(tmp_path)
    python("-m", "boxexp", "plot", tmp_path, "--out", tmp_path / "shipped.html", cwd=tmp_path, PYTHONPATH=str(wheel))
    plot(animals(), tmp_path, "--out", tmp_path / "own.html")
    assert (tmp_path / "shipped.html").read_bytes() == (tmp_path / "own.html").read_bytes()
