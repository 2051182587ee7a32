"""Tables that could pass for another graph. Each is read rightly, or is refused with a fix that works."""

import pytest

TABLE = "child,parent\nb,a\nc,a\nd,b\n"
TREE = "".join(f"n{node},n{node // 2}\n" for node in range(2, 20))


@pytest.mark.parametrize(
    ("content", "pairs"),
    [
        # Ids that became floats, in either column.
        ("id,parent\n1,\n2,1.0\n3,2.0\n", "2<1 3<2"),
        ("child;parent\n2;1,0\n3;2,0\n", "2<1 3<2"),
        ("id,parent\n1.0,\n2.0,1\n3.0,2\n", "2.0<1.0 3.0<2.0"),
        ("child,parent\n1.0,1\n1.1,1\n", "1.0<1 1.1<1"),
        ("unit,name,reportsTo\n1,Head,\n2,Sales,1.0\n", "2<1"),
        # Marks for no parent.
        *((f"{TABLE}a,{mark}\n", "b<a c<a d<b") for mark in ["NULL", "None", "NA", "NaN", "\\N", "-1", "owl:Thing"]),
        ("id,parent_id\n1,0\n2,1\n", "2<1"),
        ("id,parent_id\n1,0.0\n2,1.0\n", "2<1"),
        ("1,0,Tools\n2,1,Saws\n3,1,Drills\n", "2<1 3<1"),
        ("child,parent\nnan,bread\nkeema,nan\n", "keema<nan nan<bread"),
        # Several parents.
        *((f'{TABLE}e,"{cell}"\n', "b<a c<a d<b e<c e<d") for cell in ["c;d", "c | d", "c, d", "['c', 'd']", "{c,d}"]),
        (f"{TABLE}e,c;d\nf,c;x\n", "b<a c<a d<b e<c e<d f<c f<x"),
        ('child,parent\nFood,"Food, Drink"\nDrink,"Food, Drink"\n', "Drink<Food, Drink Food<Food, Drink"),
        ("id,parent\n1,\n2,1.0\n3,1.0;2.0\n", "2<1 3<1 3<2"),
        ("id,parent\n1,\n2,1\n3,1 2\n", "2<1 3<1 3<2"),
        (
            "child,parent\nred,colour\nfox,animal\nkit,red fox\ncub,red fox\n",
            "cub<red fox fox<animal kit<red fox red<colour",
        ),
        ("term,broader,2nd broader\na,b,c\nb,d,\n", "a<b a<c b<d"),
        ("name,parent,parent2\na,b,c\nb,d,\n", "a<b a<c b<d"),
        ("id,Parent 1,Parent 2\na,,\nb,a,\nc,a,b\n", "b<a c<a c<b"),
        ("id,parent_id,second_parent_id,parent_name\n1,,,\n2,1,,A\n3,1,2,A\n", "2<1 3<1 3<2"),
        # Relations, and pairs that are marked.
        ("a,hyponym,b\nb,hyponym,c\n", "b<a c<b"),
        ("child,parent,relation\nb,a,is_a\nc,a,Is A\na,,\n", "b<a c<a"),
        ("id,type,parent\na,folder,\nb,folder,a\nc,file,b\n", "b<a c<b"),
        ("child,parent,is_a\nb,a,yes\nc,a,yes\nb,c,no\n", "b<a c<a"),
        ("child,parent,gold\nb,a,True\nc,a,True\nb,c,False\n", "b<a c<a"),
        ("child,parent,label\nb,a,1e0\nc,a,1.00\nb,c,0e0\n", "b<a c<a"),
        ("name,parent,valid\na,,1\nb,a,0\nc,a,1\n", "b<a c<a"),
        ("name,parent,is_parent\nb,a,1\nc,b,0\n", "b<a c<b"),
        ("child,parent\nOntology (computing),Knowledge\n", "Ontology (computing)<Knowledge"),
        ("id,parent,valid\na,,1\nb,a,0\nc,a,1\n", "b<a c<a"),
        (f"{TABLE}Total,b\n", "Total<b b<a c<a d<b"),
    ],
)
def test_it_is_read_rightly(read, content, pairs):
    assert read(content).pairs == pairs


@pytest.mark.parametrize(
    ("content", "words", "fix", "pairs"),
    [
        ("child,parent\nUS,NA\nFR,EU\n", "line 2: the parent 'NA'", {"no_parent": ""}, "FR<EU US<NA"),
        ("child,parent\nUS,NA\nFR,EU\n", "--no-parent NA", {"no_parent": "NA"}, "FR<EU"),
        ("child,parent\nb,a\nc,#REF!\n", "spreadsheet error", {"no_parent": "#REF!"}, "b<a"),
        ("child,parent\nb,x;y\n", "--parent-separator ';'", {"parent_separator": ";"}, "b<x b<y"),
        ("child,parent,relation\na,b,is_a\nb,c,near\n", "--relation is_a", {"relation": "is_a"}, "a<b"),
        ("child,parent,kind\na,b,Is a\nc,b,is_a\nb,c,eats\n", "--relation", {"relation": "is_a"}, "a<b c<b"),
        ("child,parent,keep\na,r,1\nb,r,1\na,b,0\n", "--relation 1", {"relation": "1+0"}, "a<b a<r b<r"),
        ("a,r,1\nb,r,1\na,b,0\n", "--relation 1", {"relation": 1}, "a<r b<r"),
        ("Ann,manager\nBo,clerk\n", "--header", {"header": "yes"}, "Bo<clerk"),
        ("c,b\nchild,parent\nb,a\n", "line 1 looks like an edge", {"header": "no"}, "b<a c<b child<parent"),
        ("child,parent,grandparent\nc,b,a\n", "--levels 3,2,1", {"levels": "3,2,1"}, "a > b > c<a > b a > b<a"),
        ("L1,L2,L3\nA,B,\nA,B,\n,C,D\n", "line 4: 'C' has no level", {"no_parent": ""}, "A > B<A C > D<C"),
        ("L1,L2\nA,B\nA,None\n", "--no-parent None", {"no_parent": "None"}, "A > B<A"),
        ("kingdom,clade,class,genus\nA,B,,\n", "--levels 1,2,3,4", {"levels": "1,2,3,4"}, "A > B<A"),
        ("01\n01.1\n01.11\n", "--code 1", {"code": 1}, "01.11<01.1 01.1<01"),
        ("01\n01.1\n01.11\n", "--separator .", {"separator": "."}, "01.11<01 01.1<01"),
        ("Artikel,Kategorie\nK-0,A > B\nK-1,A > C\n", "--header yes", {"header": "yes"}, "A > B<A A > C<A"),
        ("A > B\nA > C>T\n", "--separator ' > '", {"separator": " > "}, "A > B<A A > C>T<A"),
        ("id,name\n1,a\n11,b\n", "--code COLUMN", {"code": "id"}, "11<1"),
    ],
)
def test_it_is_refused_and_the_flag_settles_it(read, refusal, content, words, fix, pairs):
    assert words in refusal(content)
    assert read(content, **fix).pairs == pairs


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (f"{TABLE}e,B\n", "line 5: 'B' is spelled almost like 'b'"),
        (f"{TABLE}e,b\u200b\n", r"'b\u200b' is spelled almost like 'b'"),
        ("Tools > Saws\ntools > Drills\n", "spelled almost like"),
        ("id,parent\n01,\n011,1\n", "dropped leading zeros"),
        (f"{TABLE},a\n", "line 5: 'a' has no child"),
        (f"{TABLE}e a\n", "line 5: 'e a' is one cell"),
        (f"{TABLE}# of legs,a\n", "line 5: this starts as a comment"),
        (f"{TABLE}#d,c\n", "line 5: '#d' is the name 'd'"),
        (f'{TABLE}"e,a\nf,a\ng",a\n', "line 5: the name"),
        ("parent,child\nTools,Saws\n,Drills\nGarden,Hoses\n,Pots\n", "line 3: the parent is blank"),
        (f"child,parent\nKind,Elter\n{TREE}", "second header"),
        ("id,name,parent\n1,A,\n2,B,1\n3,C,1\n2,D,3\n", "line 5: the id '2' is both 'B' and 'D'"),
        ("id,name,parent\n1,A,\n2,B,1\n,C,\n,D,\n,E,\n", "3 of its 5 rows have no child"),
        ("child,parent,label\na,r,1\nb,r,\n", "line 3: '' in column 3"),
        ("child,parent,label\na,r,1\nb,r,0\nc,r,n/a\n", "line 4: 'n/a' in column 3"),
        ("1 - A\n2 - A > B\n3 - A > C\nA > D\n", "line 4: 'A > D' lacks the id"),
        ("sku,path\n1,A > B\n2,\n3,\n", "2 of its 3 rows have no path"),
    ],
)
def test_a_slip_in_the_file_is_named(refusal, content, words):
    assert words in refusal(content)


def test_names_that_differ_in_case_and_have_rows_stay_apart(read):
    result = read("child,parent\nturkey,bird\nTurkey,country\nAnkara,Turkey\nowl,bird\n", header=True)
    assert (len(result.names), "stay apart" in result.warnings) == (6, True)


def test_a_note_at_the_end_is_no_node(read):
    assert read(f"{TABLE}\nSource: our office\n").names == ["b", "a", "c", "d"]


def test_a_parent_with_no_row_is_named(read):
    assert read("id,name,parent\n1,A,\n2,B,1\n3,C,9\n").warnings == "Parents with no row of their own: 1 ('9')."


def test_a_relation_after_the_sample_is_seen(refusal, monkeypatch):
    monkeypatch.setattr("boxexp.hierarchy.readers.header.SAMPLE", 3)
    assert "'is_a', 'near'" in refusal("child,parent,relation\na,r,is_a\nb,r,is_a\nc,r,is_a\na,b,near\n")
