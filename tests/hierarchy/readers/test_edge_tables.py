import pytest

EDGES = {("dog", "mammal"), ("café cat", "mammal"), ("mammal", "animal")}
ROWS = "dog,mammal\ncafé cat,mammal\nmammal,animal\n"
REVERSED = "mammal,dog\nmammal,café cat\nanimal,mammal\n"
TABLE = "child,parent\n" + ROWS


@pytest.mark.parametrize(
    "content",
    [
        TABLE,
        TABLE.rstrip(),
        TABLE + TABLE.partition("\n")[0],
        *(TABLE.replace("\n", end) for end in ["\r\n", "\r", "\n\n", ",\n", "\n,\n", "\n  \n", "\r\r\n"]),
        *(TABLE.replace(",", separator) for separator in ["\t", ";", "|", ", ", " ; "]),
        *(TABLE.encode(name) for name in ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]),
        TABLE.replace("é", "e\u0301"),
        *(top + TABLE for top in ["# a, b\n", "sep=,\n", "Animals\n\n", "Animals,\n,\n", "Taxa; all\nv2\n"]),
        "```csv\n" + TABLE + "# the end, at last\n```\n",
        "# parent,child\n" + REVERSED,
        "#parent,child\n" + REVERSED,
        '"child" , "parent"\n"dog", "mammal" \n"café cat","mammal"\n"mammal" ,"animal"\n',
        ",child,parent\n0,dog,mammal\n1,café cat,mammal\n2,mammal,animal\n",
        '"child","parent"\n"1","dog","mammal"\n"2","café cat","mammal"\n"3","mammal","animal"\n',
        "id1,id2,weight\n" + ROWS.replace("\n", ",1\n"),
        "| child | parent |\n|---|:--|\n| dog | mammal |\n| café cat | mammal |\n| mammal | animal |\n",
        'child parent\ndog  mammal\n"café cat" mammal\nmammal animal\n',
        "name,notes,parent\ndog,barks,mammal\ncafé cat,,mammal\nmammal,,animal\nanimal,,\n",
    ],
)
def test_every_way_of_saving_a_table_reads_alike(read, content):
    result = read(content)
    assert (result.edges, len(result.names), result.warnings) == (EDGES, 4, "")


@pytest.mark.parametrize(
    "header",
    [
        "parent,child",
        "PARENT,Child",
        "hypernym,hyponym",
        "broader,narrower",
        "ParentID,ChildID",
        "parent_id,id",
        "Super-class,Sub-class",
        "Category,Subcategory",
        "Reports to,Employee",
    ],
)
def test_the_header_sets_the_direction(read, header):
    result = read(f"{header}\n{REVERSED}")
    assert (result.edges, result.warnings) == (EDGES, "")


@pytest.mark.parametrize(
    "content",
    [
        ROWS,
        "source,target\n" + ROWS,
        "Animals\n\n" + ROWS,
        ROWS.replace("\n", ",0.5\n"),
        "0,dog,mammal,1\n1,café cat,mammal,2\n2,mammal,animal,1\n",
        "a,b,strength\n" + ROWS.replace("\n", ",3\n"),
    ],
)
def test_otherwise_the_child_is_assumed_first(read, content):
    result = read(content)
    assert (result.edges, len(result.names)) == (EDGES, 4)
    assert "assumed to be the child" in result.warnings


def test_the_shape_suggests_the_reverse_and_the_flags_settle_it(read, refusal):
    assert "turn it round, pass --child 2 --parent 1 (or data.child=2 data.parent=1)" in refusal(REVERSED)
    assert read(REVERSED, child=1).edges == {edge[::-1] for edge in EDGES}
    for options in {"child": 2, "parent": 1}, {"child": "2"}, {"parent": 1}:
        result = read(REVERSED, **options)
        assert (result.edges, result.warnings) == (EDGES, "")


def test_a_header_in_unknown_words(read, refusal):
    content = "Begriff,Oberbegriff\n" + ROWS
    assert "--header yes" in refusal(content)
    assert read(content, header=True).edges == EDGES
    assert read("Titel\n" + content, child="begriff", parent="Oberbegriff").edges == EDGES


@pytest.mark.parametrize(
    "content",
    [
        "node1,node2\nnode3,node4\n",
        "child1,parent1\nchild2,parent2\n",
        "u,v\nv,w\n",
        "mother,parent\nparent,person\n",
        "child,person\nson,child\n",
        "a,node\nb,node\nname,label\nnode,c\n",
    ],
)
def test_names_that_are_header_words_stay_data(read, content):
    assert read(content).edges == {tuple(line.split(",")) for line in content.split()}


def test_header_no_keeps_the_first_row(read):
    assert read(TABLE, header=False).edges == EDGES | {("child", "parent")}


def test_names_are_text(read):
    names = ["nan", "NA", "null", "007", "7.0", "7", "C#", "#tag", '12" single', "=1+1", "% fat", "a\u2028b", "parent"]
    result = read("child,parent\n" + "".join(f"{name},root\n" for name in names))
    assert result.edges == {(name, "root") for name in names}


def test_quotes(read):
    assert read('child,parent\n"a, ""b""","c\n# d"\n').edges == {('a, "b"', "c\n# d")}
    assert read('child\tparent\n"a, b"\tc\n').edges == {("a, b", "c")}
    assert read('"Weird Al" fan\tfan\nx\tfan\n').edges == {('"Weird Al" fan', "fan"), ("x", "fan")}
    assert read('"open\ta\nclose"\ta\n').edges == {('"open', "a"), ('close"', "a")}


@pytest.mark.parametrize("separator", ["\t", ";"])
def test_commas_in_every_name(read, separator):
    content = "a, b;c, d\ne, f;c, d\n".replace(";", separator)
    assert read(content).edges == {("a, b", "c, d"), ("e, f", "c, d")}


def test_ids_with_labels(read):
    result = read("Name,ID,Parent\nAnimal,1,\nDog,2,1\nOther,3,1\nOther,4,2\nRock,5,\n")
    assert result.edges == {("2", "1"), ("3", "1"), ("4", "2")}
    assert result.labels == {"1": "Animal", "2": "Dog", "3": "Other", "4": "Other", "5": "Rock"}
    assert read("id,name,parent\n1,Animal,\n2,Dog,Animal\n").edges == {("Dog", "Animal")}
    result = read("child_name,parent_name,child_id,parent_id\nDog,Animal,2,1\n")
    assert (result.edges, result.labels) == ({("2", "1")}, {"1": "Animal", "2": "Dog"})
    assert read("id,employee,manager_id\n1,Ann,\n2,Bo,1\n").edges == {("2", "1")}


@pytest.mark.parametrize(
    ("content", "edges"),
    [
        ("1,,Animal\n2,1,Dog\n3,1,Cat\n4,2,Pug\n", "21 31 42"),
        ("1,0,1\n2,0,1\n3,1,1\n", "10 20 31"),
        ("# FromNodeId\tToNodeId\n1\t0\n2\t1\n", "10 21"),
        ("1 0\n2 0\n3 1\n", "10 20 31"),
        ("1 0\n2 0\n", "10 20"),
        ("a -> b\nb -> c\n", "ab bc"),
        ("0\ta\tr\n1\tb\tr\n", "ar br"),
        ("a,b\n", "ab"),
        ("r\na,r\nb,r\n", "ar br"),
        ("child,parent\nr\ns\nt\nu\na,r\n", "ar"),
    ],
)
def test_short_and_numeric_tables(read, content, edges):
    assert read(content).edges == set(map(tuple, edges.split()))


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        (TABLE.encode("cp1252"), "read as cp1252, as in 'mammal\\ncafé"),
        (TABLE + "dog,mammal\n", "Repeated edges dropped: 1"),
        (TABLE + "dog,dog\n", "Self-loops dropped: 1 ('dog')"),
        (TABLE + "rock,\n", "no edge, which are kept: 1 ('rock')"),
        (TABLE + "rock,\n", "no row of their own: 1 ('animal')"),
        (TABLE + "Total,3\n", "skipped: 1 ('Total 3')"),
        ("Our animals\n" + ROWS, "skipped as titles: 1 ('Our animals')"),
    ],
)
def test_what_is_warned_of_leaves_the_edges_right(read, content, warning):
    result = read(content)
    assert (result.edges, warning in result.warnings) == (EDGES, True)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        ("\ufeff \n", {}, "is empty"),
        ("# nothing\n", {}, "is empty"),
        (bytes(range(256)) * 4, {}, "binary"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1", {}, "binary"),
        (b"\x1f\x8b\x08\0", {}, "damaged or incomplete"),
        ('{"dog": mammal}', {}, "line 1: not valid JSON"),
        ("<!DOCTYPE html><p>Not found, sorry", {}, "HTML"),
        ("dog\ncat\n", {}, "one column"),
        ("grey wolf\nred fox\n", {}, "one column"),
        ("dog\nhen, red\ncat\nfox\n", {}, "one column"),
        ("1.5\n2.25\n", {}, "one column"),
        ("child,parent\n", {}, "no rows"),
        ("a,a\n", {}, "no edge"),
        (TABLE + "hen, red,bird\n", {}, "line 5: 3 cells"),
        (TABLE + '"hen,bird\nfox,mammal\n', {}, "line 5: a quote"),
        (TABLE * 9 + "a\0,b\n", {}, "line 37: there is a NUL"),
        ("Category,Subcategory,Name\nFood,Tea,Sencha\n", {}, "--child COLUMN --parent COLUMN"),
        ("a,b,c\nd,e,f\n", {}, "--child COLUMN --parent COLUMN"),
        ("0,1,0\n1,2,0\n2,3,1\n", {}, "--child COLUMN --parent COLUMN"),
        ("parent,weight\na,1\nb,2\n", {}, "--child COLUMN --parent COLUMN"),
        (TABLE, {"child": "chld"}, "Did you mean 'child'?"),
        (TABLE, {"child": 3}, "no column 3"),
        (TABLE, {"child": 1, "parent": "child"}, "both column 1"),
        (TABLE.encode("cp1252"), {"encoding": "utf-8"}, "line 3"),
        (TABLE, {"encoding": "rot13"}, "--encoding"),
    ],
)
def test_bad_input_is_refused(refusal, content, options, message):
    said = refusal(content, **options)
    assert "file.txt" in said
    assert message in said


def test_encoding_and_separator_flags(read):
    assert read("child,parent\nпчёлы,жизнь\n".encode("cp1251"), encoding="cp1251").edges == {("пчёлы", "жизнь")}
    assert read("a;b,c;d\n", separator=",").edges == {("a;b", "c;d")}
    assert read("grey wolf\n", separator=" ").edges == {("grey", "wolf")}


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", "Gemüse Möhre Käse Getränk Äpfel Nüsse"),
        ("cp1252", "Apparel Men’s Women’s Shirts Hats"),
        ("cp1250", "jabłko śliwka mięso wołowina masło żurawina ogórek mąka łosoś"),
        ("iso8859-2", "jabłko śliwka mięso wołowina masło żurawina ogórek mąka łosoś"),
        ("cp1257", "kriaušė mėsa vyšnia daržovė sūris žuvis gėrimas"),
        ("cp1251", "фрукт яблоко груша слива вишня"),
        ("shift_jis", "果物 りんご 梨 きゅうり チーズ"),
    ],
)
def test_a_short_table_in_an_old_code_page_needs_no_flag(read, encoding, names):
    root, *leaves = names.split()
    table = "child,parent\n" + "".join(f"{leaf},{root}\n" for leaf in leaves)
    assert read(table.encode(encoding)).edges == {(leaf, root) for leaf in leaves}


def test_a_tie_between_separators_is_refused_unless_spaces_or_quotes_break_it(read, refusal):
    assert "--separator ';' or --separator ','" in refusal("a,r,x;y\nb,r,x;z\n")
    assert read("a,r; s\nb,r; s\nr; s,\n").pairs == "a<r; s b<r; s"
    assert read('"a;x",r\n"b;y",r\n').pairs == "a;x<r b;y<r"


def test_single_quotes(read):
    assert read("'child','parent'\n'a, b','r'\n'Ann's toys','r'\n").pairs == "Ann's toys<r a, b<r"
    assert read("child,parent\n'tis,r\nrock 'n',r\n").pairs == "'tis<r rock 'n'<r"
