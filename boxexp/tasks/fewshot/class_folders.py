"""Which files are images of which class: by CUB's lists, or else by subfolder."""

from itertools import takewhile
from pathlib import PurePosixPath
from typing import NamedTuple

from boxexp.io.archives import Listing

CUB_CLASSES = 200
_SUFFIXES = {".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".gif", ".webp", ".tif", ".tiff", ".ppm", ".pgm", ".avif"}
_LEFT_BY_SYSTEMS = ("__MACOSX", "@eaDir")


class Layout(NamedTuple):
    classes: dict[str, str]  # of each image file that is there
    listed: int | None  # how many images CUB's list names, if this is CUB


def _is_image(name: str) -> bool:
    path = PurePosixPath(name)
    hidden = any(part.startswith(".") or part in _LEFT_BY_SYSTEMS for part in path.parts)
    return path.suffix.lower() in _SUFFIXES and not hidden


def _cub(files: Listing) -> Layout | None:
    """`images.txt` has lines such as `1 001.Black_footed_Albatross/Black_Footed_Albatross_0046_18.jpg`."""
    for name in (name for name in files if PurePosixPath(name).name == "images.txt"):
        lines = files[name]().decode("utf-8-sig", "replace").splitlines()
        listed = [fields[1].strip() for line in lines if len(fields := line.split(maxsplit=1)) == 2]
        if {path[:4] for path in listed} == {f"{number:03}." for number in range(1, CUB_CLASSES + 1)}:
            folders = {f"{name.removesuffix('.txt')}/{path}": path.partition("/")[0] for path in listed}
            return Layout({file: folders[file] for file in files if file in folders}, len(listed))
    return None


def find_images(files: Listing) -> Layout:
    """The classes are the subfolders of the deepest folder that holds them all. Other files are ignored."""
    if cub := _cub(files):
        return cub
    folders = {name: PurePosixPath(name).parent.parts for name in files if _is_image(name)}
    inner = {parts[:depth] for parts in folders.values() for depth in range(len(parts))}
    levels = zip(*(set(folders.values()) - inner), strict=False)
    depth = len([*takewhile(lambda names: len(set(names)) == 1, levels)])
    return Layout({name: parts[depth] for name, parts in folders.items() if len(parts) > depth}, None)
