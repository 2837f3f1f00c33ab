"""Reading notes, at every fan-out that git may have written them."""

from collections.abc import Iterable
from contextlib import suppress

from ranex_git.errors import RanexError
from ranex_git.store.objects import EMPTY_TREE, FILE_MODES, FOLDER_MODE, Objects, TooLarge

PREFIX = "refs/notes/ranex/"
EVIDENCE = PREFIX + "evidence"
VERDICTS = PREFIX + "verdicts"
SHARED = (EVIDENCE, VERDICTS)
MAX_BYTES = 16 << 20
MAX_LINES = 20_000


def path(key: str, depth: int = 1) -> str:
    return "/".join([*(key[i : i + 2] for i in range(0, 2 * depth, 2)), key[2 * depth :]])


def split(content: bytes) -> set[bytes]:
    return {line.strip() for line in content.split(b"\n")} - {b""}


def join(lines: Iterable[bytes]) -> bytes:
    return b"".join(line + b"\n" for line in sorted(lines))


def check_size(key: str, content: bytes) -> None:
    """Reading only part of a note could hide a failure, so an oversized one is not read at all."""
    if len(content) > MAX_BYTES or content.count(b"\n") > MAX_LINES:
        limit = f"{MAX_BYTES >> 20} MB or {MAX_LINES:,} lines"
        raise TooLarge(f"the note on {key} is past the limit of {limit}", "a new tree starts anew")


class Notes:
    """One notes ref, as it was at one commit."""

    def __init__(self, objects: Objects, tip: str | None) -> None:
        self.objects = objects
        self.tip = tip
        self.tree = objects.commit(tip).tree if tip else EMPTY_TREE

    def blobs(self, key: str) -> dict[str, str]:
        """The blob at each path that holds a note on `key`."""
        found = {}
        entries, rest = self.objects.tree(self.tree), key.encode()
        for depth in range(20):
            note, folder = entries.get(rest), entries.get(rest[:2])
            if note and note[0] in FILE_MODES:
                found[path(key, depth)] = note[1].hex()
            if not folder or folder[0] != FOLDER_MODE:
                break
            entries, rest = self.objects.tree(folder[1].hex()), rest[2:]
        return found

    def read_ahead(self, keys: Iterable[str]) -> None:
        with suppress(RanexError):  # `lines` will say so, for the note that it concerns
            self.objects.read_ahead([blob for key in keys for blob in self.blobs(key).values()])

    def lines(self, key: str) -> set[bytes]:
        content = b""
        for blob in set(self.blobs(key).values()):
            content += b"\n" * bool(content)
            content += self.objects.read(blob, "blob", MAX_BYTES, f"the note on {key}")
            check_size(key, content)
        return split(content)
