import itertools
import os
import shutil

import numpy as np
import pytest
from fixtures.plots import ODD, SCRIPT, animals, bushy, exact, learned, plot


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
    page, file, events = browser.new_page(offline=True), tmp_path / "page.html", []
    page.on("pageerror", lambda error: events.append(error))
    page.on("request", lambda request: events.append(request.url))

    def visit(model, *flags):
        plot(model, tmp_path, "--out", file, *flags)
        page.goto(file.as_uri())
        return page

    yield visit
    page.close()
    assert events == [file.as_uri()]


def search(page, text):
    page.fill("#search", text)
    page.press("#search", "Enter")
    return page.text_content("#chosen"), page.locator("#ancestors li").all_text_contents()


def test_page_finds_a_name_a_label_a_code_or_an_alias(visit):
    page = visit(animals(), "--under", "mammal")
    chosen, ancestors = search(page, "mops")
    assert (chosen, set(ancestors)) == ("Mops (pug)", {"dog", "pet", "mammal", "animal"})
    assert search(page, "007")[0] == "cat"
    assert search(page, "hound")[0] == "dog"
    page.click("#ancestors >> text=mammal")
    assert page.locator("#ancestors li").all_text_contents() == ["animal"]
    page.fill("#search", "carp")
    assert page.text_content("#found").startswith("0 of the 5 ")


@pytest.mark.parametrize(("kind", "dim"), [("boxes", 1), ("boxes", 2), ("cones", 2), ("link", 5)])
def test_page_lists_the_models_ancestors(visit, kind, dim):
    model = learned(kind, dim)
    name = max(model.names, key=lambda name: len(model.ancestors(name)))
    assert search(visit(model), name) == (name, [match.name for match in model.ancestors(name)])


def test_page_shows_markup_as_text(visit):
    page = visit(exact(list(itertools.pairwise(ODD[:5]))), "--under", ODD[3])
    assert search(page, SCRIPT) == (SCRIPT, ODD[1:5])
    assert ODD[3] in page.text_content("#caption")
    assert page.evaluate("[window.ran, document.images.length, document.scripts.length]") == [None, 0, 2]


def test_page_zooms_about_the_pointer_and_pans(visit):
    page = visit(bushy())

    def place():
        """Of node 50, on the screen."""
        return np.add(
            page.evaluate("projection().box(drawn.find(node => node.name === 'node 50').shape)"),
            page.locator("canvas").bounding_box()["x"] * np.array([1, 0, 1, 0]),
        ).reshape(2, 2)

    before = place()
    pointer = before.mean(0).round()
    page.mouse.click(*pointer)
    assert page.text_content("#chosen") == "node 50"
    page.mouse.wheel(0, -400)
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    zoomed = place()
    assert zoomed - pointer == pytest.approx(np.e * (before - pointer), abs=2)
    page.mouse.down()
    page.mouse.move(*pointer - (30, 20), steps=2)
    page.mouse.up()
    assert place() == pytest.approx(zoomed - (30, 20), abs=1)
    page.click("#whole")
    assert place() == pytest.approx(before)
