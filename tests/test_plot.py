import itertools
import os
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from boxexp.box import BoxTensor, HardIntersection, HardVolume, SoftVolume
from boxexp.cli.main import main
from boxexp.data.exact import exact_boxes
from boxexp.data.graph import Graph
from boxexp.geometries import Boxes, ConeSlack, Euclidean, FermiDirac, LogContainment, Poincare
from boxexp.hyperbolic import EntailmentCones, PoincareBall
from boxexp.report import outline as limits
from boxexp.report.cones import cone_outline
from boxexp.report.curves import curves
from boxexp.report.outline import outline
from boxexp.report.picture import picture
from boxexp.report.scene import RADIUS, scene
from boxexp.runs.folder import write_history
from boxexp.runs.model import Model
from boxexp.runs.names import Names
from boxexp.runs.storage import save_model

SCRIPT, IMAGE = "</script><script>window.ran=1</script>", '<img src=x onerror="window.ran=1">'
ODD = [SCRIPT, IMAGE, r"$\nonsense{$ & $5", "<!--<script>{{scene}}", "哺乳類の動物", "long " * 2000, "bell\x07"]


def exact(edges, *other_names, dim=None):
    names = list(dict.fromkeys(itertools.chain(*edges)))
    boxes = exact_boxes(Graph(names, np.array([[*map(names.index, edge)] for edge in edges], np.int32)), dim)
    scorer = LogContainment(HardIntersection(), HardVolume())
    index = Names(names, *other_names)
    return Model(index, Boxes(boxes.z.shape[1]), BoxTensor.from_zZ(boxes.z, boxes.Z), scorer, -1e-9)


def animals():
    edges = "mammal:animal pet:animal dog:mammal dog:pet cat:mammal whale:mammal pug:dog carp:animal"
    return exact([edge.split(":") for edge in edges.split()], {"pug": "Mops"}, {"hound": "dog"}, {"007": "cat"}, dim=3)


def bushy():
    """Node 0 is the root, and every tenth node has a second parent."""
    edges = [(child, (child - 1) // 3) for child in range(1, 121)]
    edges += [(child, child // 7) for child in range(40, 121, 10)]
    return exact([(f"node {child}", f"node {parent}") for child, parent in edges])


def learned(kind, dim=2):
    random, names = np.random.default_rng(0), Names([f"node {k}" for k in range(40)])
    vectors = random.normal(0, 0.5, (40, dim)).astype(np.float32)
    if kind == "boxes":
        boxes = BoxTensor.from_zZ(vectors, vectors + random.uniform(-0.1, 2, (40, dim)).astype(np.float32))
        return Model(names, Boxes(dim), boxes, LogContainment(HardIntersection(), SoftVolume()), -0.3)
    space = Euclidean(dim) if kind == "euclidean" else Poincare(dim, curvature=2.0)
    scorer = ConeSlack(EntailmentCones(space.ball, 0.2)) if kind == "cones" else FermiDirac(space)
    return Model(names, space, space(vectors), scorer, 0.0)


def plot(model, folder, *flags):
    save_model(model, folder)
    main(["plot", str(folder), *map(str, flags)])


def shown(nodes):
    return [nodes.model.names[row] for row in nodes.rows[: len(nodes)]]


def assert_ancestors_are_the_models(nodes):
    for name, above in zip(shown(nodes), nodes.ancestors, strict=True):
        listed = [nodes.model.names[row] for row in nodes.rows[above]]
        assert listed == [match.name for match in nodes.model.ancestors(name)]


@pytest.mark.parametrize("kind", ["boxes", "cones", "link", "euclidean"])
@pytest.mark.parametrize("dim", [1, 2, 5])
def test_every_geometry_is_drawn_within_the_frame_with_the_models_ancestors(kind, dim):
    nodes = outline(learned(kind, dim))
    assert_ancestors_are_the_models(nodes)
    drawn = scene(nodes)
    assert (drawn.shapes >= 0).all()
    assert (drawn.shapes <= np.tile(drawn.frame[2:], 2)).all()
    assert dim <= 2 or " of 5" in drawn.caption


def test_a_large_run_shows_the_nodes_that_hold_most_and_says_so(monkeypatch):
    monkeypatch.setattr(limits, "MOST_EXACT", 13)
    monkeypatch.setattr(limits, "MOST_LEARNED", 13)
    nodes = outline(bushy())
    assert set(shown(nodes)) == {f"node {k}" for k in range(13)}
    assert "The 13 most general of 121 nodes." in scene(nodes).caption
    for part in nodes, outline(bushy(), "node 3"):
        assert part.complete
        assert_ancestors_are_the_models(part)
    assert not outline(learned("cones")).complete


def test_under_keeps_what_lies_below_and_still_knows_what_lies_above():
    nodes = outline(animals(), "hound")
    assert shown(nodes) == ["dog", "pug"]
    assert_ancestors_are_the_models(nodes)
    assert scene(outline(animals(), "Mops")).caption.endswith("1 node from Mops down.")


def test_a_treemap_nests_a_box_in_ancestors_alone():
    nodes = outline(bushy())
    boxes = scene(nodes).shapes
    for child, (box, parent) in enumerate(zip(boxes, nodes.parents, strict=True)):
        around = ((boxes[:, :2] < box[:2]) & (box[2:] < boxes[:, 2:])).all(1)
        met = ((boxes[:, :2] < box[2:]) & (box[:2] < boxes[:, 2:])).all(1)
        assert child == 0 or around[parent]
        assert set(np.flatnonzero(around)) <= set(nodes.ancestors[child])
        assert (met == around)[:child].all()


def test_a_deep_chain_is_drawn():
    drawn = scene(outline(exact([(str(k + 1), str(k)) for k in range(300)])))
    assert np.isfinite(drawn.shapes).all()
    assert drawn.texts[:3] == ["0", "1", "2"]


def test_a_view_shows_the_dimensions_asked_for():
    nodes = outline(animals())
    plane, line = scene(nodes, "2,1"), scene(nodes, "2")
    assert "dimensions 2 and 1 of 3" in plane.caption
    for drawn, dimension, sign in ((plane.shapes[:, 0], 2, 1), (plane.shapes[:, 1], 1, 1), (line.shapes[:, 3], 2, -1)):
        assert np.corrcoef(drawn, nodes.embeddings.z[:, dimension])[0, 1] == pytest.approx(sign)


def test_a_view_of_the_ball_keeps_norms():
    nodes = outline(learned("cones", 5))
    drawn = scene(nodes)
    norms = np.linalg.norm(drawn.shapes[:, :2] - drawn.frame[2] / 2, axis=1) / RADIUS
    assert norms == pytest.approx(np.linalg.norm(nodes.embeddings, axis=1) * np.sqrt(2))


@pytest.mark.parametrize("apex", [(0.3, -0.2), (-0.02, 0.05), (0.0, 0.9)])
def test_a_cones_edges_are_where_the_slack_is_zero(apex):
    cones, apex = EntailmentCones(PoincareBall(4.0), 0.2), np.array(apex)
    polygon = cone_outline(apex, cones)
    slack = cones.slack(polygon[1:-1] / 2, apex / 2)
    on_rim = np.linalg.norm(polygon[1:-1], axis=1) > 1 - 1e-6
    assert polygon[0] == pytest.approx(apex)
    assert slack[~on_rim] == pytest.approx(0, abs=1e-6)
    assert slack[on_rim].min() == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize(("kind", "view"), [(None, None), (None, "0"), (None, "0,1"), ("cones", None)])
def test_labels_do_not_collide_and_the_most_general_is_there(kind, view):
    drawn = scene(outline(learned(kind) if kind else bushy()), view)
    figure = picture(drawn)
    figure.set_dpi(200)
    renderer, texts = FigureCanvasAgg(figure).get_renderer(), figure.axes[0].texts
    assert len(texts) > 10
    assert drawn.texts[0] in [text.get_text() for text in texts]
    extents = [text.get_window_extent(renderer) for text in texts]
    assert not any(first.overlaps(second) for first, second in itertools.combinations(extents, 2))


def test_formats_and_the_default_file(tmp_path):
    plot(animals(), tmp_path)
    plot(learned("cones"), tmp_path, "--out", tmp_path / "new" / "disk.PDF")
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "new" / "disk.PDF").read_bytes().startswith(b"%PDF")


@pytest.mark.filterwarnings("error")
def test_names_stay_text_in_pictures(tmp_path, capsys):
    model = exact([(name, "sea_cow.n.01") for name in ODD])
    plot(model, tmp_path, "--out", tmp_path / "odd.svg")
    svg = ElementTree.parse(tmp_path / "odd.svg")
    assert not svg.findall(".//{*}script") + svg.findall(".//{*}img")
    written = " ".join(text.text or "" for text in svg.iterfind(".//{*}text"))
    assert all(name in written for name in [*ODD[:5], "sea cow", "long lo…"])
    assert "warning" not in capsys.readouterr().err
    plot(model, tmp_path)
    assert capsys.readouterr().err.count("warning") == 1


def test_curves(tmp_path):
    history = [{"epoch": 0, "val/f1": 0.2}, {"epoch": 1, "train/loss": 3}, {"epoch": 2, "train/loss": 2, "val/f1": 0.6}]
    lines = [{line.get_label(): line.get_xydata().tolist() for line in axes.lines} for axes in curves(history).axes]
    assert lines == [{"train/loss": [[1, 3], [2, 2]]}, {"val/f1": [[0, 0.2], [2, 0.6]]}]
    write_history(tmp_path, history)
    main(["plot", str(tmp_path), "--curves"])
    assert (tmp_path / "curves.png").is_file()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--out x.jpg", "must end in .png, .svg, .pdf, .html"),
        ("--under mamal", "Did you mean 'mammal'"),
        ("--view 0,3", "numbered 0 to 2"),
        ("--view 1,1", "not '1,1'"),
        ("--view top", "--view is nested"),
        ("--curves", "only a trained run has curves"),
        ("--curves --out x.html", "draws to .png"),
        ("--curves --under dog", "takes neither"),
    ],
)
def test_mistakes_get_one_line(tmp_path, flags, message):
    with pytest.raises(SystemExit, match=message) as caught:
        plot(animals(), tmp_path, *flags.split())
    assert "\n" not in str(caught.value)


def test_plotting_needs_neither_torch_nor_pyplot(tmp_path):
    save_model(learned("cones"), tmp_path)
    code = "import sys; sys.modules['torch'] = sys.modules['matplotlib.pyplot'] = None\n"
    code += "from boxexp.cli.main import main; main()"
    subprocess.run([sys.executable, "-c", code, "plot", tmp_path], check=True)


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
