"""The page's search, in a browser. The tests share one page, which has names of every kind."""

import pytest
from fixtures.page import DESKTOP, PHONE, chosen, offered, open_address, search
from fixtures.plots import SCRIPT, exact

slow = pytest.mark.slow
IRI = "http://astrothesaurus.org/uat/"
PATHS = [
    *(f"Food > Dish {k}" for k in range(30)),
    *(f"Food > Food for {'very ' * k}small birds" for k in range(12)),
    "Food > Crème Brûlée",
    "Food > Seafood",
    "Food > Foodstuffs",
    "Pets > Birds",
    "Pets > Birds > Bird Food",
    "Pets > Birds > Bird Food > Bird Food Bowls",
    "Clothes > Men’s hats",
    "Clothes > T-Shirts",
    "Clothes > Shirts & Tops",
    "Clothes > Salt and Pepper Socks",
    "Vehicles & Parts > Vehicles",
    "Vehicles & Parts > Vehicle Mats",
    "Vehicles & Parts > Vehicle Parts",
    "Vehicles & Parts > Vehicle Parts > Batteries",
    "Vehicles & Parts > Vehicle Parts > Battery Cables",
]
WORDS = ["poodle.n.01", "mouse.n.01", "slope.n.01", "ridge.n.01", "array.n.01", "GO:0008150", "GO:0008151"]
WORDS += ["knives", "glass", "glasses", "saw", "awl", "drill", "C", "C++", "WiFi", "100%", "哺乳類の動物"]
WORDS += ["1.2", "2.1", "12", "1.2.1"]
SENSES = [("bank.n.10", "array.n.01"), ("bank.n.03", "ridge.n.01"), ("bank.n.01", "slope.n.01")]
STARS = {"1040": "Meteors", "104": "Physical processes", "2104": "Astronomy", "7": "Stars"}


def catalogue():
    edges = [(path, path.rpartition(" > ")[0]) for path in PATHS] + [(word, "thing") for word in WORDS]
    edges += [*SENSES, ("row.n.01", "bank.n.10"), *((IRI + end, IRI + "1040") for end in STARS if end != "1040")]
    labels = {path: path.rpartition(" > ")[2] for path in PATHS} | {IRI + end: text for end, text in STARS.items()}
    labels |= {"GO:0008150": "biological_process", "GO:0008151": "Golgi apparatus", "T9": "auger"}
    aliases, codes = {"T9": "drill", "gimlet": "awl"}, {"4990": "Pets > Birds > Bird Food"}
    synonyms = {"saw": ["drill", "cutting blade", "3.4", SCRIPT], "awl": ["Bohrer"]}
    translations = {"drill": {"de": "Bohrer", "en": "drill", "ru": "Сверло"}}
    return exact(edges, labels, aliases, codes, {}, {IRI + "99": []}, synonyms, translations)


@pytest.fixture(scope="module")
def shared_page(visiting, tmp_path_factory):
    with visiting(tmp_path_factory.mktemp("search")) as visit:
        yield visit(catalogue())


@pytest.fixture
def page(shared_page):
    shared_page.set_viewport_size(DESKTOP)
    shared_page.evaluate("clearSearch(), choose(null)")
    return shared_page


def notes(page, kind):
    return page.locator(f"#matches .{kind}").all_text_contents()


def test_ordinary_typing_finds_the_node_first(page):
    wanted = {
        "Men’s hats": ["men's hats", "mens hat"],
        "T-Shirts": ["tshirts", "t shirt"],
        "biological_process": ["GO0008150", "go_0008150", "8150", "GO:0008150 biological process"],
        "Bird Food": ["bird-food", '"bird food"', "birdfood", "food, bird", "4990"],
        "Shirts & Tops": ["shirts and tops", "shirts tops"],
        "Salt and Pepper Socks": ["salt & pepper"],
        "Crème Brûlée": ["  BRULEE   creme"],
        "Batteries": ["battery"],
        "poodle": ["poodles"],
        "mouse": ["mice"],
        "knives": ["knife"],
        "WiFi": ["wi-fi"],
        "C++": ["c++"],
        "100%": ["%"],
        "哺乳類の動物": ["動物"],
    }
    firsts = {text: offered(page, text)[:1] for texts in wanted.values() for text in texts}
    assert firsts == {text: [label] for label, texts in wanted.items() for text in texts}


def test_a_whole_name_comes_first_and_then_the_largest(page):
    assert offered(page, "vehicle")[:4] == ["Vehicles", "Vehicles & Parts", "Vehicle Parts", "Vehicle Mats"]
    assert (offered(page, "glass"), offered(page, "glasses")) == (["glass", "glasses"], ["glasses", "glass"])
    assert offered(page, "1.2")[:3] == ["1.2", "12", "1.2.1"]
    assert "2.1" not in offered(page)


def test_an_id_is_found_by_its_end_and_never_by_its_namespace(page):
    for text in "104", "uat/104", IRI + "104":
        assert (offered(page, text)[:2], notes(page, "matched")[0]) == (
            ["Physical processes", "Meteors"],
            "matches …/104",
        )
    assert [offered(page, text) for text in ("astro", "go", "http", "n")] == [
        ["Astronomy"],
        ["Golgi apparatus"],
        [],
        [],
    ]
    assert (offered(page, "astro stars"), page.text_content("#found")) == ([], "No node has all of those words.")


def test_senses_are_in_order_with_their_parents(page):
    assert offered(page, "bank") == ["bank"] * 3
    assert notes(page, "context") == ["under slope · bank.n.01", "under ridge · bank.n.03", "under array · bank.n.10"]


def test_other_names_find_a_node_after_labels_and_are_shown(page):
    for text, found, matched in [
        ("drill", ["drill", "saw"], ["drill"]),
        ("bohrer", ["drill", "awl"], ["Bohrer (de)", "Bohrer"]),
        ("сверл", ["drill"], ["Сверло (ru)"]),
        ("blades", ["saw"], ["cutting blade"]),
        ("auger", ["drill"], ["auger"]),
        ("awl gimlet", ["awl"], ["gimlet"]),
        (SCRIPT, ["saw"], [SCRIPT]),
    ]:
        assert (offered(page, text), notes(page, "matched")) == (found, [f"matches {name}" for name in matched])
    assert page.evaluate("window.ran") is None


@slow
def test_the_panel_tells_codes_from_other_names(page):
    for name, lines in {
        "4990": ["Pets > Birds > Bird Food", "Code: 4990"],
        "drill": ["Code: T9", "Also known as auger", "In other languages: Bohrer (de), Сверло (ru)"],
        "saw": ["Code: 3.4", f"Also known as drill, cutting blade, {SCRIPT}"],
    }.items():
        search(page, name)
        assert page.locator("#answer > p").all_text_contents() == lines


@slow
def test_a_search_keeps_the_choice_until_another_is_made(page):
    search(page, "poodle")
    address = page.url
    assert (offered(page, "bird xyz"), page.text_content("#found")) == ([], "No node has “xyz” in any of its names.")
    assert (offered(page, IRI + "99"), page.text_content("#found")) == ([], f"“{IRI}99” is obsolete.")
    page.keyboard.press("Enter")
    offered(page, "")
    offered(page, "bird")
    page.keyboard.press("Escape")
    assert (chosen(page), page.url, page.input_value("#search")) == ("poodle", address, "")
    page.keyboard.press("Escape")
    assert chosen(page) is None


@slow
def test_an_address_may_have_any_whole_name(page):
    for name, label in {
        "4990": "Bird Food",
        "104": "Physical processes",
        "Bohrer": "drill",
        "bird+food": "Bird Food",
    }.items():
        assert open_address(page, name) == label
    assert open_address(page, "pood") is None
    assert page.text_content("#unknown") == "This page has no node “pood”."


@slow
def test_the_keys_reach_every_match(page):
    found = offered(page, "food")
    while page.is_enabled("#next"):
        last = found[-1]
        page.keyboard.press("PageDown")
        found += offered(page)
    assert len(found) == len(set(found)) == 48
    assert found[:2] + found[15:18] == ["Food", "Bird Food", "Foodstuffs", "Seafood", "Dish 0"]
    for key in "ArrowUp", "Enter":
        page.keyboard.press(key)
    assert chosen(page) == last


@slow
@pytest.mark.parametrize("size", [PHONE, {"width": 667, "height": 375}], ids=str)
def test_a_phone_shows_every_match_as_its_pages_turn(page, size):
    def in_sight():
        room, last = (page.locator(part).last.bounding_box() for part in ("#matches", "#matches li"))
        assert last["y"] + last["height"] <= min(room["y"] + room["height"] + 1, size["height"])
        return offered(page)

    page.set_viewport_size(size)
    offered(page, "food")
    found, button = in_sight(), page.locator("#next").bounding_box()
    while page.is_enabled("#next"):
        assert page.locator("#next").bounding_box() == button
        page.click("#next")
        assert page.text_content("#found").startswith(f"{len(found) + 1}–")
        found += in_sight()
    assert len(found) == len(set(found)) == 48
    backwards = set(in_sight())
    while page.is_enabled("#previous"):
        page.click("#previous")
        backwards.update(in_sight())
    assert backwards == set(found)
