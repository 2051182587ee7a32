import itertools
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from fixtures.plots import ODD, animals, bushy, exact, learned, plot
from matplotlib.backends.backend_agg import FigureCanvasAgg

from boxexp.cli.main import main
from boxexp.hyperbolic import EntailmentCones, PoincareBall
from boxexp.plots import outline as limits
from boxexp.plots.cone_outlines import cone_outline
from boxexp.plots.curves import curves
from boxexp.plots.labels import wrapped
from boxexp.plots.outline import outline
from boxexp.plots.picture import picture
from boxexp.plots.scene import RADIUS, scene
from boxexp.runs.folder import write_history


def shown(nodes):
    return [nodes.model.names[row] for row in nodes.rows[: nodes.drawn]]


def assert_parents_are_the_models(nodes):
    names = [nodes.model.names[row] for row in nodes.rows]
    ask = nodes.model.ancestors if nodes.model.symmetric else nodes.model.parents
    for name, parent in zip(names, nodes.parents, strict=False):
        possible = {match.name for match in ask(name)} & set(names[: nodes.kept])
        assert names[parent] in possible if parent >= 0 else not possible


@pytest.mark.parametrize("kind", ["boxes", "cones", "link", "euclidean"])
@pytest.mark.parametrize("dim", [1, 2, 5])
def test_every_geometry_is_drawn_within_the_frame_with_the_models_parents(kind, dim):
    nodes = outline(learned(kind, dim))
    assert_parents_are_the_models(nodes)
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
        assert_parents_are_the_models(part)
    assert not outline(learned("cones"), most_kept=0).complete


def test_areas_follow_the_true_counts_where_only_some_nodes_are_drawn(monkeypatch):
    monkeypatch.setattr(limits, "MOST_EXACT", 60)
    nodes = outline(exact([(f"{top}{k}", top) for top, count in (("a", 55), ("b", 65)) for k in range(count)]))
    boxes = scene(nodes).shapes
    areas = dict(zip(shown(nodes), (boxes[:, 2:] - boxes[:, :2]).prod(1), strict=True))
    assert areas["b"] / areas["a"] == pytest.approx(66 / 56, rel=0.01)
    leaves = [[area for name, area in areas.items() if name[0] == top and name != top] for top in "ab"]
    assert min(map(len, leaves)) > 15
    assert np.mean(leaves[0]) == pytest.approx(np.mean(leaves[1]), rel=0.05)


def test_labels_wrap_between_words_and_in_camel_case():
    assert wrapped("MedicalWebPage", (0, 0, 40, 60)) == "Medical\nWeb\nPage"
    assert wrapped("APIReference", (0, 0, 50, 60)) == "API\nReference"
    assert wrapped("sea cow", (0, 0, 25, 60)) == "sea\ncow"
    assert wrapped("sea cow", (0, 0, 200, 60)) == "sea cow"


def test_under_keeps_what_lies_below_and_still_knows_what_lies_above():
    nodes = outline(animals(), "hound")
    assert shown(nodes) == ["dog", "pug"]
    assert {nodes.model.names[row] for row in nodes.rows[nodes.kept :]} == {"mammal", "pet", "animal"}
    assert scene(outline(animals(), "Mops")).caption.endswith("1 node from Mops down.")


def test_a_treemap_nests_a_box_in_ancestors_alone():
    nodes = outline(bushy())
    boxes, names = scene(nodes).shapes, shown(nodes)
    for child, (box, parent) in enumerate(zip(boxes, nodes.parents, strict=True)):
        around = ((boxes[:, :2] < box[:2]) & (box[2:] < boxes[:, 2:])).all(1)
        met = ((boxes[:, :2] < box[2:]) & (box[:2] < boxes[:, 2:])).all(1)
        assert child == 0 or around[parent]
        assert {names[node] for node in np.flatnonzero(around)} <= dict(nodes.model.ancestors(names[child])).keys()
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
        assert np.corrcoef(drawn, nodes.model.precise(nodes.rows).z[:, dimension])[0, 1] == pytest.approx(sign)


def test_a_view_of_the_ball_keeps_norms():
    nodes = outline(learned("cones", 5))
    drawn = scene(nodes)
    norms = np.linalg.norm(drawn.shapes[:, :2] - drawn.frame[2] / 2, axis=1) / RADIUS
    assert norms == pytest.approx(np.linalg.norm(nodes.model.precise(nodes.rows), axis=1) * np.sqrt(2))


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
    lines = [{line.get_label(): line.get_xydata().tolist() for line in axes.lines} for axes in curves(history, {}).axes]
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
    learned("cones").save(tmp_path)
    code = "import sys; sys.modules['torch'] = sys.modules['matplotlib.pyplot'] = None\n"
    code += "from boxexp.cli.main import main; main()"
    subprocess.run([sys.executable, "-c", code, "plot", tmp_path], check=True)
