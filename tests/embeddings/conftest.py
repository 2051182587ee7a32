import pytest

GARDEN = """child,parent
basil,herb
thyme,herb
banana,herb
banana,fruit
apple,fruit
herb,plant
fruit,food
nan,food
007,nan
7.0,nan
7,nan
"""


@pytest.fixture
def embed(boxexp_says, tmp_path):
    """Embeds this text, and gives the run folder. The file is gone by then."""

    def run(text=GARDEN, *flags, name="run"):
        (path := tmp_path / "hierarchy.txt").write_text(text, encoding="utf-8")
        said = boxexp_says("embed", path, "--out", tmp_path / name, *flags)
        assert said.error is None
        path.unlink()
        return tmp_path / name

    return run
