import pytest

TREE = {("Tools > Saws", "Tools"), ("Tools > Saws > Jig", "Tools > Saws"), ("Tools > Drills, big", "Tools")}
LEVELS = "Tools;Saws;Jig\nTools;Drills, big\n"


def pairs(text):
    return {tuple(pair.split("<")) for pair in text.split()}


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("Level 1;Level 2;Level 3\n" + LEVELS, {}),
        ("Our range\n\nL1;L2;L3\n" + LEVELS, {}),
        ("Category;Subcategory;Sub-subcategory\n" + LEVELS, {}),
        ("tier_3;tier_2;tier_1\nJig;Saws;Tools\n;Drills, big;Tools\n", {}),
        (
            "Level 1 ID;Level 1 Name;Level 2 ID;Level 2 Name\n".replace("\n", ";Level 3 Name\n")
            + "1;Tools;2;Saws;Jig\n1;Tools;3;Drills, big;\n",
            {},
        ),
        ("kingdom;phylum;class;order\nTools;;Saws;Jig\nTools;Drills, big;;\n", {}),
        ("Level 1;Level 2;Level 3\nTools;;\n;Saws;\n;;Jig\n;Drills, big;\n", {}),
        ("Reich;Stamm;Art\n" + LEVELS, {"levels": "Reich, Stamm, Art"}),
        ("Reich;Stamm;Art\n" + LEVELS, {"levels": ["Reich", 2, "3"]}),
        ("L1;L2;L3\nTools;Saws;Jig\nTools;Drills, big;NA\n", {"no_parent": "NA"}),
        ("Tools\n  Saws\n    Jig\n  Drills, big\n", {}),
        ("# Range\n* Tools\n    * Saws\n        + Jig\n\n    * Drills, big\n", {}),
        ("Tools\n├── Saws\n│   └── Jig\n└── Drills, big\n", {}),
        ('Tools,,\n,Saws,\n,,Jig\n,"Drills, big",\n', {}),
        ('Tools,,\n,Saws,\n,,Jig\n,"Drills, big",\n', {"format": "outline"}),
        ("* Tools\n** Saws\n*** Jig\n** Drills, big\n", {"format": "outline"}),
        ("# Range\n## Tools\n- Saws\n  - Jig\n### Drills, big\n", {}),
        ("L1;L2;L3\nTools;Saws;Jig\nTools;Drills, big;NULL\n", {}),
        ("L1;L2;L3\nTools;NA;NA\nTools;Saws;Jig\nTools;Drills, big;NA\n", {}),
        ("L1;L2;L3\nTools;Saws;Jig\n;Drills, big;\n", {}),
        ('{"Tools": {"Saws": {"Jig": 12}, "Drills, big": 3}}', {}),
        ('[{"path": ["Tools", "Saws", "Jig"]}, {"path": ["Tools", "Drills, big"]}]', {}),
        ('<a name="Tools"><a name="Saws"><kids><a name="Jig"/></kids></a><a name="Drills, big"/></a>', {}),
        ("<list><i>Tools<i>Saws<i>Jig</i></i><i>Drills, big</i></i></list>", {}),
        ("1. Tools\n   a) Saws\n      1. Jig\n   b) Drills, big\n", {"format": "outline"}),
        ('Tools\n- Saws\n  - Jig\n"- Drills, big"\n', {"format": "outline"}),
        ("to : Tools\nsa : Tools > Saws\nji : Tools > Saws > Jig\ndr : Tools > Drills, big\n", {}),
        ('{"Tools": {"Saws": ["Jig"], "Drills, big": {}}}', {}),
        ('{"root": {"title": "Tools", "items": [{"title": "Saws", "items": ["Jig"]}, {"title": "Drills, big"}]}}', {}),
        ('[{"level1": "Tools", "level2": "Saws", "level3": "Jig"}, {"level1": "Tools", "level2": "Drills, big"}]', {}),
    ],
)
def test_every_layout_of_one_tree_reads_alike(read, content, options):
    result = read(content, **options)
    assert (result.edges, result.warnings, result.labels["Tools > Saws > Jig"]) == (TREE, "", "Jig")


@pytest.mark.parametrize(
    ("content", "options", "edges"),
    [
        ("code\n31-33\n311\n3111\n331\n34\n341\n", {"code": 1}, "311<31-33 3111<311 331<31-33 341<34"),
        ("A00-B99\nA00-A09\nA01\nA01.1\nB20\n", {"code": 1}, "A00-A09<A00-B99 A01<A00-A09 A01.1<A01 B20<A00-B99"),
        ("I\n01\n01.1\n01.11\nII\n05\n", {"code": 1}, "01<I 01.1<01 01.11<01.1 05<II"),
        ("111\n11\n1\n", {"code": 1}, "111<11 11<1"),
        ("a,hypernym,b\nc,part,b\nd,near,a\n", {"relation": "hypernym"}, "a<b"),
        ("b,hyponym,a\nb,near,c\n", {"relation": "hyponym"}, "a<b"),
        ("child,parent,type\na,b,is\nb,c,in\nc,a,near\n", {"relation": "is+in"}, "a<b b<c"),
        ("id,parent\n1,0\n2,1\n3,1 | 2\n", {"no_parent": 0, "parent_separator": "|"}, "2<1 3<1 3<2"),
        ('id,label,subTypeOf\na,A,\nb,B,a\nc,C,"a, b"\n', {}, "b<a c<a c<b"),
        ('[{"id": 1, "parents": []}, {"id": 2, "parents": [1]}, {"id": 3, "parents": [1, 2]}]', {}, "2<1 3<1 3<2"),
        ('{"id": 1, "parent_id": null}\n{"id": 2, "parent_id": 1.0}\n', {}, "2<1"),
        ('{"v": 1, "tags": [{"id": "a", "children": [{"id": "b"}]}]}', {}, "b<a"),
        ('[{"name": "a", "children": ["b"]}, {"name": "b", "children": ["c"]}, {"name": "c"}]', {}, "b<a c<b"),
        ('{"a": {"name": "A"}, "b": {"name": "B", "parent": "a"}}', {}, "b<a"),
        ('{"a": ["b", "c"], "b": ["d"]}', {"child": 1}, "b<a c<a d<b"),
        ('[["child", "parent"], ["b", "a"]]', {}, "b<a"),
        ("a;b;c\na;b;d\na;e;f\n", {}, "a;b<a a;b;c<a;b a;b;d<a;b a;e<a a;e;f<a;e"),
        ("g1,a;b;c\ng2,a;b;d\n", {}, "a;b<a a;b;c<a;b a;b;d<a;b"),
    ],
)
def test_edges(read, content, options, edges):
    result = read(content, **options)
    assert (result.edges, result.warnings) == (pairs(edges), "")


def test_several_ids_lead_to_one_path(read):
    for content in "K-1\tA > B\nK-2\tA > B\n", "K-1 - A > B\nK-2 - A > B\n", "sku,name,path\nK-1,x,A > B\nK-2,y,A > B":
        graph = read(content).graph
        assert (graph.codes, graph.labels["A > B"]) == ({"K-1": "A > B", "K-2": "A > B"}, "B")
    assert read("Food - Fresh > Tea\nToys - Old > Cars\n").names[0] == "Food - Fresh"


def test_labels_and_definitions(read):
    rows = "1,Tool,A device,\n2,Saw,It cuts,1\n"
    for header, options in [
        ("id,name,definition,parent_id\n", {}),
        ("id,label,comment,subTypeOf\n", {}),
        ("id,Wort,Sinn,parent_id\n", {"label": "Wort", "definition": 3}),
    ]:
        graph = read(header + rows, **options).graph
        assert (graph.labels, graph.definitions) == ({"1": "Tool", "2": "Saw"}, {"1": "A device", "2": "It cuts"})


def test_a_darwin_core_synonym_leads_to_its_accepted_taxon(read):
    header = "id,dwc:taxonID,dwc:parentNameUsageID,dwc:acceptedNameUsageID,dwc:scientificName\n"
    result = read(header + "1,1,,,Canis\n3,3,1,2,Canis old\n2,2,1,2,Canis lupus\n")
    assert (result.edges, result.graph.codes) == ({("2", "1")}, {"3": "2", "Canis old": "2"})


PAIRED = "".join(f"item{n},note {n}x\n" for n in range(9))


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (PAIRED, {}, "gave 'item0' under 'note 0x'; 'item1'"),
        ("".join(f"{n}={n} > B > C\n" for n in range(9)), {}, "a chain of its own"),
        ("A,B,x\nA,B,y\nA,C,C\nA,C,z\nA,D,v\nA,E,w\nA,F,u\n", {}, "--levels 1,2,3"),
        ("10,a\n20,b\n", {"code": 1}, "no code in column 1 starts with another"),
        ("a,is,b\n", {"relation": "in"}, "with one of 'is'"),
        ("A\n    B\n  C\n", {"format": "outline"}, "line 3: 'C' lines up with no item"),
        ("A\n\tB\n    C\n", {"format": "outline"}, "line 3: tabs and spaces"),
        ("a,b\n", {"levels": "1,2", "code": 1}, "no use for --code"),
        ("a,b\n", {"sheet": 2022}, "no use for --sheet"),
        ('{"a": {"b": {}, "b": {}}}', {}, "the key 'b' twice"),
        ('{"name": "a", "children": [{"size": 1}]}', {}, "under 'a' needs text as 'name'"),
        ('{"a": ' * 5000, {}, "too deeply"),
        ("((a:0.1,b:0.2)c,d)e;\n", {}, "is Newick"),
        ("digraph G {\na -> b\n}\n", {}, "is Graphviz DOT"),
        ('<?xml version="1.0"?><phyloxml/>', {}, "<phyloxml> XML"),
    ],
    ids=range(15),
)
def test_refusals(refusal, content, options, message):
    assert message in refusal(content, **options)


def test_flags_and_flat_files_pass_the_check_on_guesses(read):
    assert len(read(PAIRED, child=1, parent=2).edges) == 9
    assert len(read("".join(f"{n},kind {n % 20}x\n" for n in range(1, 200))).edges) == 199
