import numpy as np
import pytest
from fixtures.items import arff, feature_rows, write_csv

from boxexp.errors import UserError
from boxexp.io.download import git_blob_id
from boxexp.tasks.classification import FeatureDataModule, TextDataModule, downloads
from boxexp.tasks.classification.features import Feature, Scaling, array_as_numbers
from boxexp.tasks.classification.text_files import read_texts

TAXONOMY = [
    ("id", "name", "parent_id"),
    (1, "Food", ""),
    (2, "Other", 1),
    (3, "Toys", ""),
    (4, "Other", 3),
    (5, "Kites", 3),
]


def names_of(split, part):
    return [[split.labels.names.ids[at] for at in np.flatnonzero(row)] for row in part.labels.toarray()]


@pytest.fixture
def texts(tmp_path):
    def read(rows, **others):
        files = {key: write_csv(tmp_path / f"{key}.csv", rows) for key, rows in ({"path": rows} | others).items()}
        return TextDataModule(taxonomy=write_csv(tmp_path / "taxonomy.csv", TAXONOMY), **files).split

    return read


@pytest.fixture
def features(tmp_path):
    def read(content, name="items.arff", **settings):
        (tmp_path / name).write_text(content)
        return FeatureDataModule(path=tmp_path / name, **settings).split

    return read


def test_a_label_goes_by_any_name_and_the_rows_of_a_text_are_one_item(texts):
    rows = [("Red kite", "Kites"), ("red  KITE!", "Food > Other"), ("ball", "4.0"), ("ball", 3), ("", "")]
    split = texts([("name", "text", "label"), *(("x", *row) for row in rows)])
    assert (split.train.inputs.tolist(), names_of(split, split.train)) == (["Red kite", "ball"], [["2", "5"], ["4"]])


def test_the_case_and_spacing_of_a_label_do_not_count(texts):
    split = texts([("text", "label"), ("a", "KITES"), ("b", "food>other")])
    assert names_of(split, split.train) == [["5"], ["2"]]


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([("text", "label"), ("a", "Toy"), ("b", "Toy"), ("c", "other")], r"line 2: .*'Toy'.*\n.*line 4: 2 nodes"),
        ([("text", "label"), ("a", ""), ("b", 1), ("c", ""), ("", 1)], "line 2: the label is missing.*: 4, 5"),
        (
            [("text", "label"), ("a", 1), ("b", "Kytes")],
            r"line 3: The taxonomy has no node 'Kytes'. Did you mean 'Kites'",
        ),
        ([("text", "label"), ("a", "Other")], r"line 2: 2 nodes are labelled 'Other'. Use a name: '2', '4'"),
        ([("name", "title", "label"), ("a", "b", 1)], "Its columns are 'name', 'label', 'title'"),
        ([("text", "label"), ("a", 1), ("b", "")], "line 3: the label is missing"),
        ([("text", "label"), ("a", 1), ("", 5)], "line 3: the text is missing"),
        ([("text", "label")], "a header and no items"),
    ],
)
def test_bad_tables_of_texts(texts, rows, words):
    with pytest.raises(UserError, match=words):
        texts(rows)


def test_no_text_is_on_two_sides(texts):
    rows = [(form.format(number), 2 + 2 * (number % 2)) for number in range(50) for form in ("item {}", "Item  {}.")]
    split = texts([("text", "label"), *rows], test_path=[("text", "label"), ("ITEM 7", 4)])
    assert (len(split.train), len(split.valid), len(split.test)) == (39, 10, 1)
    assert len({text.lower() for text in (split.train + split.valid + split.test).inputs}) == 50


def test_validation_texts_that_a_user_gives_never_train(texts):
    split = texts([("text", "label"), ("kite", 5)], val_path=[("text", "label"), ("toy", 3)])
    assert split.pool.inputs[: max(split.training_sizes)].tolist() == ["Other", "Other", "Kites", "kite"]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", 'text\nbread, rye\n""\n\nmilk\n', [["bread, rye"], [""], [""], ["milk"]]),
        ("a.csv", 'text\n"two\nlines"\nmilk\n', [["two\nlines"], ["milk"]]),
        ("a.csv", "\ufeffText;order number\r\nmilk;007\r\n;8\r\n", [["milk", "007"], ["", "8"]]),
        ("a.txt", "bread, rye\n# milk\n", [["bread, rye"], ["# milk"]]),
    ],
)
def test_files_of_texts_as_people_save_them(tmp_path, name, content, expected):
    (tmp_path / name).write_text(content, "utf-8")
    assert [cells for _, cells in read_texts(str(tmp_path / name)).rows] == expected


@pytest.mark.parametrize("header", ["Artikel;Bezeichnung", "Item;Description", "Foo;Bar"])
def test_an_unclear_column_of_texts_is_asked_for(tmp_path, header):
    (path := tmp_path / "a.csv").write_text(f"{header}\nA1;milk\n")
    first, second = header.split(";")
    for column in None, "other":
        with pytest.raises(UserError, match=f"Its columns are '{first}', '{second}'.*--column"):
            read_texts(str(path), column)
    assert read_texts(str(path), second).rows[0].cells[0] == "milk"


def test_arff_with_a_tree(features):
    split = features(arff([(1, "?", "green", "a/x@b/y/z@b"), (2, 5, "?", "a")]))
    assert split.labels.names.ids == ["a", "a/x", "a/y", "b", "b/x", "b/y", "b/y/z", "unused"]
    np.testing.assert_array_equal(split.train.inputs, [[1, np.nan, 0, 1], [2, 5, np.nan, np.nan]])
    assert names_of(split, split.train) == [["a/x", "b/y/z"], ["a"]]


def test_arff_with_a_dag_leaves_out_the_roots(features):
    edges = "root/GO0003674,GO0003674/A,GO0003674/B,A/C,B/C"
    split = features(arff([(1, 2, "red", "C"), (2, 5, "red", "GO0003674")], edges))
    assert sorted(split.labels.names.ids) == ["A", "B", "C"]
    assert (split.train.labels @ split.labels.lineages).sum(1).tolist() == [3, 0]


def test_a_table_of_features_is_read_as_its_arff(features):
    rows = [*feature_rows(8, 0)]
    table = "id;label;f1;f 2;colour\n" + "".join(
        f"i{n};{row[3]};{row[0]};{row[1]};{row[2]}\n" for n, row in enumerate(rows)
    )
    ours, theirs = features(table + f"i7;a/x;{';'.join(map(str, rows[7][:3]))}\n", "items.csv"), features(arff(rows))
    np.testing.assert_array_equal(ours.train.inputs[:, [0, 1, 3, 2]], theirs.train.inputs)
    assert names_of(ours, ours.train) == [*names_of(theirs, theirs.train)[:7], ["a/x", "b/y/z"]]


def test_a_title_above_the_header_and_the_case_of_a_category_change_nothing(features):
    split = features("Survey of 2020,,\n\nsize,colour,label\n1,Red,a\n2,red,a\n3,blue,b\n", "items.csv")
    assert split.train.inputs.tolist() == [[1, 0, 1], [2, 0, 1], [3, 1, 0]]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (arff([(1, 2, "a")]), "line 9: the header has 4 columns, and this row has 3"),
        (arff([(1, "2x", "red", "a")]), "line 9: f 2 is '2x'"),
        (arff([(1, "inf", "red", "a")]), "line 9: f 2 is 'inf'"),
        (arff([(1, 2, "gren", "a")]), "line 9: colour is 'gren', .* The nearest is 'green'"),
        (arff([(1, 2, "red", "a/q")]), "line 9: The taxonomy has no node 'a/q'"),
        (arff([(1, 2, "red", "?")]), "line 9: the label is missing"),
        ("size,label\n1,a@\n2,b\n", "line 2: the label is missing"),
        (arff([("{0 1", "3 a}")]), "sparse ARFF"),
        ("size;label\n1,5;a\n2,5;b\n", "line 2: size is '1,5'"),
        ("size,kind\n1,a\n", "needs a column named label"),
    ],
)
def test_bad_files_of_features(features, content, words):
    with pytest.raises(UserError, match=words):
        features(content)


def test_na_is_a_category_among_texts_and_missing_among_numbers(features):
    split = features("size,region,label\nNA,NA,a\n2,EU,a\nnull,NA,b\n4,,b\n5,#N/A,b\n", "items.csv")
    expected = [[np.nan, 0, 1], [2, 1, 0], [np.nan, 0, 1], [4, np.nan, np.nan], [5, np.nan, np.nan]]
    np.testing.assert_array_equal(split.train.inputs, expected)


def test_a_category_is_known_whatever_its_case_and_spaces_and_is_otherwise_refused():
    features = [Feature("place", ["New York", "Aa", "AA"])]
    assert array_as_numbers(features, [[" new  YORK "], ["AA"], ["Aa"]]).argmax(1).tolist() == [0, 2, 1]
    for unknown in ("New Yrok", "NA", "aa", 7):
        with pytest.raises(UserError, match=f"row 1: place is '{unknown}'"):
            array_as_numbers(features, [["AA"], [unknown]])


def test_a_category_that_only_validation_or_the_test_has_trains_and_does_not_leak(features, tmp_path):
    files = {
        f"{part}_path": write_csv(tmp_path / f"{part}.csv", [("colour", "size", "label"), (rare, 1, "a"), ("", 2, "a")])
        for part, rare in (("val", "amber"), ("test", "cyan"))
    }
    split = features("colour,size,label\nred,1,a\nblue,2,b\n", "items.csv", **files)
    assert split.features[0].categories == ["blue", "red", "amber"]
    np.testing.assert_array_equal(split.test.inputs, [[0, 0, 0, 1], [np.nan, np.nan, np.nan, 2]])
    scaling = Scaling(split.features)
    scaling.fit(split.train.inputs)
    np.testing.assert_allclose(scaling(split.valid.inputs), scaling(split.test.inputs), atol=1e-9)


def test_a_test_file_is_held_to_the_categories_that_it_declares(features, tmp_path):
    (tmp_path / "test.arff").write_text(arff([(1, 2, "gren", "a")]))
    with pytest.raises(UserError, match=r"test\.arff, line 9: colour is 'gren'"):
        features(arff(feature_rows(8, 0)), test_path=tmp_path / "test.arff")


def test_a_data_frame_goes_by_its_titles():
    class Frame(dict):  # as pandas has it, which is no dependency
        columns = property(list)

        def __getitem__(self, titles):
            return [[self.get(title) for title in titles]]

    frame = Frame(id="p", b=2, a=1)
    assert array_as_numbers([Feature("a"), Feature("b")], frame).tolist() == [[1, 2]]
    with pytest.raises(UserError, match="lacks 1 of the 3 features: 'c'"):
        array_as_numbers([*map(Feature, "abc")], frame)


def test_parquet_with_lists_of_labels_and_a_title_that_has_no_letter(tmp_path):
    columns = {"#": [1, 2], "%": [10, 20], "label": [["a/x", "b"], ["b"]]}
    pytest.importorskip("pyarrow.parquet").write_table(pytest.importorskip("pyarrow").table(columns), tmp_path / "a")
    split = FeatureDataModule(path=tmp_path / "a").split
    assert (split.train.inputs.tolist(), names_of(split, split.train)) == ([[10], [20]], [["a/x", "b"], ["b"]])


def test_scaling_takes_the_training_mean_and_bounds_outliers():
    scaling = Scaling([*map(Feature, "abcd")])
    scaling.fit(np.array([[1, 0, 7, np.nan], [2, 0, 7, np.nan], [np.nan, 0, 7, np.nan], [6, 1, 7, np.nan]], np.float32))
    scaled = scaling(np.array([[np.nan, 0.25, 9, 1], [3, 0.75, 7, np.nan], [1e25, 0.25, 7, 0]], np.float32))
    np.testing.assert_allclose(scaled, [[0, 0, 0, 0], [0, 3 / 10**0.5, 0, 0], [3, 0, 0, 0]], atol=1e-5)


def test_a_benchmark_is_downloaded_once_and_checked(served, tmp_path, monkeypatch):
    content, file = arff(feature_rows(8, 0)), tmp_path / "datasets_FUN/toy_FUN/toy_FUN.train.arff"
    file.parent.mkdir(parents=True)
    monkeypatch.setenv("BOXEXP_CACHE", str(tmp_path / "cache"))
    monkeypatch.setitem(downloads.BLOB_IDS, "toy_FUN", {file.name: git_blob_id(content.encode())})
    with served(tmp_path) as address:
        monkeypatch.setattr(downloads, "REPOSITORY", address)
        file.write_text(content[:-9])
        with pytest.raises(UserError, match="checksum is wrong"):
            FeatureDataModule("toy_FUN").summary()
        file.write_text(content)
        FeatureDataModule("toy_FUN").summary()
    assert not FeatureDataModule("toy_FUN").summary()["own_data"]
    file.write_text(content + "1,2,red,a\n")
    assert FeatureDataModule("toy_FUN", path=tmp_path / "datasets_FUN").summary()["own_data"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "counts"),
    [("seq_FUN", [499, 1701, 879, 1339]), ("eisen_GO", [3570, 1055, 528, 835]), ("Diatoms", [398, 1652, 413, 1054])],
)
def test_the_benchmarks_have_their_sizes(shared_data, name, counts):
    summary = FeatureDataModule(name, path=shared_data / "hmc").summary()
    assert [summary[key] for key in ("labels", "train", "val", "test", "own_data")] == [*counts, False]
