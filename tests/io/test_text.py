import bz2
import gzip
import lzma
import pickle
from pathlib import Path

import pytest

from boxexp.errors import UserError
from boxexp.io.text import decode, read_text, unpacked

PATH = Path("file")


@pytest.mark.parametrize("content", ["café,tea\n\n", "°,±\n§,±\n", "#coding: cp1252\nGröße,Maß\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_short_unicode_is_not_taken_for_another_encoding(content, encoding):
    text = decode(PATH, content.encode(encoding))
    assert (text.content, text.warnings) == (content, [])


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ("Größe,Maß\n", "cp1252"),
        ("Party supplies,Arts and entertainment\n" * 9000 + "Piñatas,Party supplies\n", "cp1252"),
        ("żółw,zwierzę\nłoś,ssak\nssak,zwierzę\n", "cp1250"),
        ("\n".join(["пудель,зверь", "пчёлы,животные", "зверь,животные"]), "koi8-r"),
        ("犬,動物\n猫,動物\nプードル,犬\n", "cp932"),
    ],
    ids=range(5),
)
def test_other_encodings_are_found(content, encoding):
    assert decode(PATH, content.encode(encoding)).content == content


@pytest.mark.parametrize("content", ["crêpe\nroll\n", "name\tdefinition\ncrêpe\ta thin pancake\n"])
def test_too_few_accents_are_refused_and_not_guessed(content):
    with pytest.raises(UserError, match=r"may be cp1252 or .* --encoding"):
        decode(PATH, content.encode("cp1252"))


@pytest.mark.parametrize("library", [gzip, bz2, lzma])
def test_compressed_text(library, tmp_path, monkeypatch):
    (tmp_path / "file").write_bytes(packed := library.compress(b"a,b\n" * 10_000))
    assert read_text(tmp_path / "file").content == "a,b\n" * 10_000
    with pytest.raises(UserError, match="damaged or incomplete"):
        unpacked(PATH, packed[:-9])
    monkeypatch.setattr("boxexp.io.text.MAX_BYTES", 39_999)
    with pytest.raises(UserError, match="unpacks to over 39,999 bytes"):
        unpacked(PATH, packed)


def test_a_pickle_is_refused():
    with pytest.raises(UserError, match="is a binary file"):
        decode(PATH, pickle.dumps([("a", "b")]))
