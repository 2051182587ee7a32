"""Classifications that state their tree in their codes."""

import pytest


def table(codes):
    return "code,title\n" + "".join(f"{code},the {code}\n" for code in codes.split())


@pytest.mark.parametrize(
    ("codes", "pairs"),
    [
        ("I A00-A09 A00 II I00-I09 I00 V V01", "A00-A09<I A00<A00-A09 I00-I09<II I00<I00-I09 V01<V"),
        ("1 A00-A09 A00 2 B20 B201", "A00-A09<1 A00<A00-A09 B20<2 B201<B20"),
        ("i A0 ii I0", "A0<i I0<ii"),
        ("I I.1 II II.1", "I.1<I II.1<II"),
        ("H H1 I I1 V V1", "H1<H I1<I V1<V"),
        ("A50-A50 A50 A50.1", "A50.1<A50 A50<A50-A50"),
        ("O94-O9A O98 O9A", "O98<O94-O9A O9A<O94-O9A"),
        ("C00-C96 C76-C80 C77 C7A", "C76-C80<C00-C96 C77<C76-C80 C7A<C00-C96"),
        ("01 01-01 01-02 02 02-01", "01-01<01 01-02<01 02-01<02"),
        ("10-XX 10-11 10Axx 10A05 11-XX 11-01", "10-11<10-XX 10A05<10Axx 10Axx<10-XX 11-01<11-XX"),
        ("1XX 11X 111 120", "111<11X 11X<1XX 120<1XX"),
        ("4.* 4.1.* 4.1.2", "4.1.*<4.* 4.1.2<4.1.*"),
        ("T36 T36.0 T36.0X T36.0X1", "T36.0<T36 T36.0X1<T36.0X T36.0X<T36.0"),
        ("1 1.1 1.9 1.10", "1.10<1 1.1<1 1.9<1"),
        ("13 13.1 13.10 13.9 13.91", "13.10<13.1 13.1<13 13.91<13.9 13.9<13"),
        ("1000 1100 1110 2000 2100", "1100<1000 1110<1100 2100<2000"),
        # 31 is beside 30, since 03 has no 00 above it.
        ("0300 0310 3000 3010 3100", "0310<0300 3010<3000"),
        ("100000 101000 101015 101100 110000 111000", "101000<100000 101015<101000 101100<100000 111000<110000"),
        ("01.00.00 01.01.00 01.01.01 01.10.00", "01.01.00<01.00.00 01.01.01<01.01.00 01.10.00<01.00.00"),
        ("03000000-1 03100000-2 03110000-5", "03100000-2<03000000-1 03110000-5<03100000-2"),
    ],
)
def test_schemes(read, codes, pairs):
    result = read(table(codes), code="code")
    assert set(result.pairs.split()) == set(pairs.split())


def test_padded_codes_that_can_be_cut_in_two_ways_need_their_widths(read, refusal):
    content = table("100 101 110 200 201")
    assert "--levels" in refusal(content, code=1)
    assert read(content, code=1, levels="1,2").pairs == "101<100 110<100 201<200"
    assert read(content, code=1, levels="2,1").pairs == "101<100 201<200"
    assert "add up to the 3 digits" in refusal(content, code=1, levels="2,2")


def test_codes_that_lost_their_zeros_are_refused(read, refusal):
    content = "1,Crops\n11,Grain\n11,Drinks\n"
    assert "line 3: the code '11' is both 'Grain' and 'Drinks'" in refusal(content, code=1)
    assert read(content, code=1, synonyms=2).graph.synonyms == {"11": ["Drinks"]}
    assert "3 of the 5 codes" in refusal(table("3000 3100 30000 14000 14100"), code=1)


def test_chapters_that_are_not_above_their_codes_are_refused(refusal):
    assert "the sections 'I', 'II' hold no codes" in refusal(table("I II III A0 A01 B0 B01 C0"), code=1)


def test_a_title_or_a_note_is_no_code(read):
    assert read("Our codes\n1,Crops\n11,Grain\nSource: the office\n", code=1).names == ["1", "11"]
    assert read("Schlüssel,Bezeichnung\nA1,Crops\nA11,Grain\n", code=1).names == ["A1", "A11"]
