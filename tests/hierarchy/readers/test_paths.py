import pytest

PATHS = ["Food, Drink", "Food, Drink > Tea", "Food, Drink > Other", "Food, Drink > Tea > Other"]
EDGES = {(PATHS[1], PATHS[0]), (PATHS[2], PATHS[0]), (PATHS[3], PATHS[1])}


def lines(form, top=""):
    return top + "".join(form.format(number, path) + "\n" for number, path in enumerate(PATHS, 1))


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (lines("{1}"), {}),
        (lines("{1}"), {"format": "paths"}),
        (lines("{1}"), {"path_column": 1, "separator": ">"}),
        (lines("{1}"), {"separator": " > "}),
        (lines("{1}", "Category\n"), {}),
        (lines('"{1}"'), {}),
        (lines('"{1}",'), {}),
        (lines("{1}").replace(" ", "\xa0"), {}),
        (lines("{} - {}", "# version 1\n"), {}),
        (lines("{} – {}"), {}),
        (lines("{}\t{}"), {}),
        (lines('{},"{}"', "id,path\n"), {}),
        (lines("{};{}", "Nr;Pfad\n"), {"path_column": "Pfad"}),
        ("\n".join(PATHS[2:]), {}),
    ],
)
def test_a_node_is_its_whole_path(read, content, options):
    result = read(content, **options)
    assert (result.edges, len(result.names), result.warnings) == (EDGES, 4, "")
    assert result.labels[PATHS[3]] == "Other"


def test_ids_beside_paths_are_codes(read):
    assert read(lines("{} - {}")).graph.codes == dict(zip("1234", PATHS, strict=True))


def test_a_number_that_repeats_is_part_of_a_name(read):
    assert read("1 - Food > Tea\n1 - Food > Nuts\n").names[0] == "1 - Food"


@pytest.mark.parametrize("form", ["{}", "{} {}", "{}. {}", "{}\t{}", "{1};{0}", "{},{}"])
def test_dotted_codes(read, form):
    codes = {"1": "All life", "1.1": "Big cats", "1.10": "Small dogs", "1.10.2": "Toy pugs"}
    result = read("\n".join(form.format(*pair) for pair in codes.items()))
    assert result.edges == {("1.1", "1"), ("1.10", "1"), ("1.10.2", "1.10")}
    assert result.labels == ({} if form == "{}" else codes)


def test_codes_whose_parents_are_not_listed_need_the_separator(read, refusal):
    assert "--separator" in refusal("A.1\nB.2\n")
    assert read("A.1\nB.2\n", separator=".").edges == {("A.1", "A"), ("B.2", "B")}


def test_other_separators(read):
    assert read("/usr\n/usr/bin/\n").edges == {("/usr/bin", "/usr")}
    assert read("a>b\na>b>c\na>d\n").edges == {("a>b", "a"), ("a>b>c", "a>b"), ("a>d", "a")}
    assert read("a|b|c\n", path_column=1, separator="|").edges == {("a|b", "a"), ("a|b|c", "a|b")}


def test_a_tight_arrow_among_spaced_ones_is_part_of_a_name(read):
    assert read("Age > >65\nAge > pH>7\n").edges == {("Age > >65", "Age"), ("Age > pH>7", "Age")}


def test_edges_between_paths_are_edges(read):
    assert read("A > B,A\nA > B > C,A > B\n").edges == {("A > B", "A"), ("A > B > C", "A > B")}
    assert read("child,parent\n1.1,9\n1,9\n").edges == {("1.1", "9"), ("1", "9")}


def test_one_deep_path(read):
    assert len(read(" > ".join("a" * 3000)).names) == 3000


def test_bad_paths_are_refused(refusal):
    assert "line 2" in refusal("A > B\nA >  > C\n")
    assert "line 2" in refusal("A > B\nA > > C\n")
    assert "no paths split by '/'" in refusal("A > B\n", separator="/")
    assert "characters, the limit" in refusal("a > " * 100_000)
