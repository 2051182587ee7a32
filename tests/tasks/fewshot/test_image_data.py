import hashlib
import io
import shutil
import tarfile
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from boxexp.errors import UserError
from boxexp.tasks.fewshot import image_cache, pixels
from boxexp.tasks.fewshot.episodes import Shape, draw_episodes, draw_pairs
from boxexp.tasks.fewshot.splits import load_images

SMALL = {"ways": 3, "queries": 2, "train_shots": 1, "train_queries": 2}
# Red above blue, and wider than tall.
FLAG = np.concatenate([np.full((10, 30, 3), (255, 0, 0)), np.full((10, 30, 3), (0, 0, 255))]).astype(np.uint8)


def saved(image, kind="png", **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def turned():
    exif = Image.Exif()
    exif[0x0112] = 6  # to be turned a quarter clockwise
    return saved(Image.fromarray(np.rot90(FLAG)), "jpeg", exif=exif, quality=100, subsampling=0)


def with_hole():
    alpha = np.where(FLAG[..., :1], 255, 0).astype(np.uint8)
    return Image.fromarray(np.concatenate([FLAG, alpha], -1))


GREY, RED_ON_WHITE = np.full_like(FLAG, 100), np.where(FLAG[..., :1], FLAG, 255)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (saved(Image.fromarray(FLAG), "bmp"), FLAG),
        (saved(Image.fromarray(FLAG).convert("CMYK"), "jpeg", quality=100), FLAG),
        (saved(Image.fromarray(FLAG).convert("P"), "gif"), FLAG),
        (turned(), FLAG),
        (saved(Image.fromarray(GREY[..., 0]), "jpeg"), GREY),
        (saved(Image.fromarray(GREY[..., 0].astype(np.uint16) * 257)), GREY),
        (saved(with_hole()), RED_ON_WHITE),
        (saved(with_hole().quantize()), RED_ON_WHITE),
    ],
    ids=["bmp", "cmyk", "palette", "exif", "grey", "16 bits", "alpha", "palette with alpha"],
)
def test_an_image_reads_as_a_viewer_shows_it(content, expected):
    np.testing.assert_allclose(pixels.decode(content, "x", 160), expected, atol=4)


def test_large_images_shrink_and_huge_ones_are_refused(monkeypatch):
    assert pixels.decode(saved(Image.new("RGB", (900, 600)), "jpeg"), "x", 100).shape == (100, 150, 3)
    assert pixels.decode(saved(Image.new("RGB", (5000, 1))), "x", 100).shape == (1, 3, 3)
    monkeypatch.setattr(pixels, "MAX_PIXELS", 599)
    with pytest.raises(UserError, match="flag has more than 599 pixels"):
        pixels.decode(saved(Image.fromarray(FLAG)), "flag", 100)


def test_augmenting_varies_an_image_and_without_jitter_keeps_its_colour():
    rng = np.random.default_rng(0)
    varied = pixels.augmented([FLAG] * 2, 16, 0.25, 0.4, rng)
    assert (varied.shape, varied.dtype) == ((2, 16, 16, 3), np.float32)
    assert 0 <= varied.min() < varied.max() <= 1
    assert not np.allclose(*varied)
    np.testing.assert_allclose(pixels.augmented([FLAG[:10]], 16, 0.25, 0, rng)[0, 3, 3], [1, 0, 0], atol=1e-6)


def fingerprint(path, seed=0):
    return load_images(seed, str(path), **SMALL).summary["fingerprint"]


def test_archives_wrappers_and_stray_files_change_nothing(birds, tmp_path):
    messy = shutil.copytree(birds, tmp_path / "wrapper" / "birds")
    for stray in ("cover.png", "kind00/notes.txt", "kind00/._0.png", ".thumbnails/a.png", "__MACOSX/kind00/0.png"):
        (messy / stray).parent.mkdir(parents=True, exist_ok=True)
        (messy / stray).write_bytes(b"not an image")
    archives = [shutil.make_archive(tmp_path / "all", kind, messy.parent) for kind in ("zip", "gztar")]
    assert {fingerprint(path) for path in (messy, messy.parent, *archives)} == {fingerprint(birds)}
    assert fingerprint(birds, seed=1) != fingerprint(birds)


@pytest.mark.parametrize("kind", ["zip", "tar"])
def test_an_archive_writes_nothing_outside_the_cache(birds, tmp_path, monkeypatch, kind):
    (tmp_path / "inner").mkdir()
    monkeypatch.chdir(tmp_path / "inner")
    monkeypatch.setenv("BOXEXP_CACHE", str(tmp_path / "inner" / "cache"))
    path, escapes = shutil.make_archive("birds", kind, birds), ["../escaped.png", "../../escaped.png"]
    with zipfile.ZipFile(path, "a") if kind == "zip" else tarfile.open(path, "a") as archive:
        for name in escapes:
            archive.writestr(name, b"") if kind == "zip" else archive.addfile(tarfile.TarInfo(name))
    assert load_images(0, path, **SMALL).summary["train"]
    assert sorted(file.suffix for file in tmp_path.rglob("*") if file.is_file() and file.suffix != ".lock") == [
        ".bin",
        f".{kind}",
    ]


@pytest.mark.parametrize("content", [b"", b"<html>", saved(Image.fromarray(FLAG))[:60]])
def test_a_corrupt_image_is_named(birds, tmp_path, content):
    (shutil.copytree(birds, tmp_path / "birds") / "kind03" / "2.png").write_bytes(content)
    with pytest.raises(UserError, match=r"kind03/2\.png"):
        fingerprint(tmp_path / "birds")


def test_images_are_decoded_once_until_a_file_changes_or_the_cache_is_damaged(birds, tmp_path, monkeypatch):
    monkeypatch.setenv("BOXEXP_CACHE", str(tmp_path / "cache"))
    folder, decoded = shutil.copytree(birds, tmp_path / "birds"), []
    first = fingerprint(folder)
    monkeypatch.setattr(image_cache, "decode", lambda *given: decoded.append(1) or pixels.decode(*given))
    assert (fingerprint(folder), decoded) == (first, [])
    [cache] = (tmp_path / "cache").glob("*.bin")
    cache.write_bytes(cache.read_bytes()[:-3])
    assert fingerprint(folder) == first
    Image.fromarray(FLAG).save(folder / "kind00" / "0.png")
    assert fingerprint(folder) != first
    assert [path for path in (tmp_path / "cache").glob("*.bin*") if path.suffix != ".lock"] == [cache]


def test_a_small_class_is_left_out_by_name_and_too_few_are_refused(birds, tmp_path, warnings_logged):
    folder = shutil.copytree(birds, tmp_path / "birds")
    (folder / "rare").mkdir()
    Image.fromarray(FLAG).save(folder / "rare" / "only.png")
    assert fingerprint(folder) == fingerprint(birds)
    assert "needs 3 images of a class, so these are left out: rare (1)" in warnings_logged()
    with pytest.raises(UserError, match="6-way episodes need 6 classes"):
        load_images(0, str(birds), **SMALL | {"ways": 6})
    with pytest.raises(UserError, match="a subfolder for each class"):
        fingerprint(folder / "kind00")
    with pytest.raises(UserError, match="neither a folder nor"):
        fingerprint(folder / "kind00" / "0.png")


@pytest.fixture(scope="module")
def cub(tmp_path_factory):
    """CUB's layout, with three dots for each class."""
    root = tmp_path_factory.mktemp("cub") / "CUB_200_2011"
    names = [f"{number:03}.Bird/{image}.jpg" for number in range(1, 201) for image in range(3)]
    for name in [*names, "001.Bird/unlisted.jpg"]:
        (root / "images" / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (2, 2), (int(name[:3]), 0, 0)).save(root / "images" / name)
    (root / "images.txt").write_text("".join(f"{number} {name}\r\n" for number, name in enumerate(names, 1)))
    return root


def test_cub_has_its_published_classes_whatever_the_seed(cub):
    split = load_images(5, str(cub.parent), **SMALL)
    assert [len(part) for part in split.parts.values()] == [100, 50, 50]
    assert len({name for part in split.parts.values() for name in part}) == 200
    assert (next(iter(split.parts["test"])), split.caveat) == ("010.Bird", None)
    assert fingerprint(cub / "images") == split.summary["fingerprint"]


def test_a_cut_of_cub_is_the_same_as_a_portion_and_both_say_so(cub, tmp_path, warnings_logged):
    ignored = shutil.ignore_patterns(*(f"{number:03}.*" for number in range(51, 201)))
    portion = load_images(0, str(shutil.copytree(cub, tmp_path / "cub", ignore=ignored)), **SMALL)
    assert portion.summary == load_images(0, str(cub), classes=50, **SMALL).summary
    assert "23 / 14 / 13" in portion.summary["caveat"]
    assert "not comparable" in warnings_logged()


def test_cub_is_downloaded_once_and_checked(cub, tmp_path, monkeypatch, served):
    archive = shutil.make_archive(tmp_path / "served" / "cub", "gztar", cub.parent)
    checksum = hashlib.md5((tmp_path / archive).read_bytes()).hexdigest()
    monkeypatch.setenv("BOXEXP_CACHE", str(tmp_path / "cache"))
    with served(tmp_path / "served") as address:
        monkeypatch.setattr("boxexp.tasks.fewshot.splits.CUB", (f"{address}/cub.tar.gz", f"md5:{checksum}"))
        downloaded = load_images(0, **SMALL).summary
    assert downloaded == load_images(0, **SMALL).summary == load_images(0, str(cub), **SMALL).summary


@pytest.mark.slow
def test_the_real_portion(shared_data):
    summary = load_images(0, str(shared_data / "cub")).summary
    assert [summary[f"{part}_classes"] for part in ("train", "val", "test")] == [23, 14, 13]
    assert summary["train"] + summary["val"] + summary["test"] == 2889


shapes = st.builds(Shape, st.integers(2, 5), st.integers(1, 3), st.integers(1, 3))


@given(shapes, st.integers(0, 99))
def test_an_episode_has_distinct_classes_and_no_image_twice(shape, seed):
    classes = [np.arange(6 + number) + 100 * number for number in range(5)]
    for episode in draw_episodes(classes, shape, 3, np.random.default_rng(seed)):
        assert episode.shape == (shape.ways, shape.shots + shape.queries)
        assert len(set(episode.ravel())) == episode.size
        assert (episode // 100 == episode[:, :1] // 100).all()
        assert len(set(episode[:, 0] // 100)) == shape.ways


@given(shapes, st.integers(0, 99))
def test_cone_pairs_are_half_of_one_class_and_never_one_image(shape, seed):
    (x, y), same = draw_pairs(shape, 20, np.random.default_rng(seed))
    assert (x != y).all()
    assert same.sum() == 20
    assert ((x // shape.images == y // shape.images) == same).all()
