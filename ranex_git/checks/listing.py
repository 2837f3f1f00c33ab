"""What a tree holds, and removing everything else from a folder."""

import os
import re
from _thread import allocate_lock
from collections.abc import Callable
from typing import NamedTuple

from ranex_git.checks import files

FORMAT = "-rtz"  # of `git ls-tree`
_NAME = len("100644 blob ") + 41  # where the path starts, for blobs and trees alike


class Listing(NamedTuple):
    blobs: frozenset[str]
    folders: frozenset[str]
    links: tuple[str, ...]
    submodules: dict[str, str]  # path to commit
    attributes: str  # the entry of each .gitattributes


_listing = allocate_lock()
_latest: dict[str, Listing] = {}


def of(tree: str, ls_tree: Callable[[], bytes]) -> Listing:
    """Claims that run side by side usually have one tree, and share its listing."""
    with _listing:
        if tree not in _latest:
            _latest.clear()
            _latest[tree] = _parse(ls_tree())
        return _latest[tree]


def _parse(output: bytes) -> Listing:
    text = os.fsdecode(output)
    lines = text.split("\0")[:-1]
    text = "\0" + text
    submodules = re.findall(r"\x00160000 commit (\w+)\t([^\0]+)", text)
    return Listing(
        blobs=frozenset([line[_NAME:] for line in lines if line[7] == "b"]),
        folders=frozenset(re.findall(r"\x00040000 tree \w+\t([^\0]+)", text)),
        links=tuple(re.findall(r"\x00120000 blob \w+\t([^\0]+)", text)),
        submodules={path: commit for commit, path in submodules},
        attributes="\0".join([line for line in lines if line.endswith(".gitattributes")]),
    )


def sweep(root: str, listing: Listing, keep: Callable[[str], object] | None) -> bool:
    """Remove what is neither in the tree nor kept, and say whether anything was kept.

    `git clean` would leave a `.git` that a check made in a tracked folder.
    """
    kept = False
    blobs = listing.blobs
    pending, strays = [""], []
    while pending:
        prefix = pending.pop()
        files.open_up(folder := f"{root}/{prefix}")
        with os.scandir(folder) as found:
            others = [
                entry
                for entry in found
                if prefix + entry.name not in blobs or entry.is_dir(follow_symlinks=False)
            ]
        for entry in others:
            path = prefix + entry.name
            is_folder = entry.is_dir(follow_symlinks=False)
            if is_folder and path in listing.folders:
                pending.append(path + "/")
            elif is_folder and path in listing.submodules:
                continue
            elif not keep or path == ".git" or _is_tracked(path, listing):
                files.remove(entry.path)
            elif keep(path):
                kept = True
            elif is_folder:
                pending.append(path + "/")
                strays.append(entry.path)
            else:
                os.unlink(entry.path)
    for folder in reversed(strays):
        if not os.listdir(folder):
            os.rmdir(folder)
    return kept


def _is_tracked(path: str, listing: Listing) -> bool:
    return path in listing.blobs or path in listing.folders or path in listing.submodules
