"""Targets for what git hands us: objects, and the input of hooks."""

import os
import stat
from itertools import takewhile

from fuzz.damage import Target

from ranex_git.errors import RanexError
from ranex_git.gate.pushes import pushed, received
from ranex_git.store.objects import FOLDER_MODE, ZERO, format_tree, parse_commit, parse_tree

ONE, TWO = b"1a" * 20, b"2b" * 20
HEX = set(b"0123456789abcdef")


def _is_id(text):
    return len(text) == 40 and set(text) <= HEX


def _tree(content):
    try:
        entries = parse_tree(content)
    except RanexError:
        return False
    rest = content
    for name, (mode, oid) in entries.items():
        head, _, rest = rest.partition(b"\0")
        written, _, named = head.partition(b" ")
        assert named == name
        assert (mode == FOLDER_MODE) == stat.S_ISDIR(int(written, 8) & 0xFFFF)
        assert (len(oid), oid) == (20, rest[:20])
        rest = rest[20:]
    assert not rest
    assert parse_tree(format_tree(entries)) == entries
    return True


def _commit(content):
    try:
        commit = parse_commit(ZERO, content)
    except RanexError:
        return False
    first, *lines, _ = content.split(b"\n")
    assert first == b"tree " + commit.tree.encode()
    assert _is_id(first[5:])
    # Git reads every `parent` line that follows, or calls the commit corrupt.
    parents = [line[7:] for line in takewhile(lambda line: line.startswith(b"parent "), lines)]
    assert parents == [parent.encode() for parent in commit.parents]
    assert all(map(_is_id, parents))
    return True


def _object_seeds():
    modes = {b"a": b"100644", b"a b\n": b"100755", b"d": b"40000", b"\xff": b"120000"}
    tree = format_tree({name: (mode, bytes(range(20))) for name, mode in modes.items()})
    ending = b"author A <a@b> 1 +0000\ncommitter A <a@b> 1 +0000\n\nparent %s\n" % ONE
    commits = [b"tree %s\n" % ONE + b"parent %s\n" % TWO * count + ending for count in range(3)]
    return [tree, b"040000 d\0" + b"x" * 20, b"160000 s\0" + b"\0" * 20, *commits]


def _hook(read, order, text):
    """No line is dropped, and each move holds exactly the last three fields of its line."""
    try:
        moves = read(text)
    except RanexError as error:
        assert len(error.message) < 300
        return False
    for move, line in zip(moves, filter(None, text.split(b"\n")), strict=True):
        fields = dict(zip(order, line.split(b" ")[-3:], strict=True))
        assert {key: os.fsencode(value or ZERO) for key, value in move._asdict().items()} == fields
        assert _is_id(fields["old"]) and _is_id(fields["new"])
        assert move.ref.startswith("refs/") and ZERO not in (move.old, move.new)
    return True


def _hooks(text):
    return _hook(pushed, ("new", "ref", "old"), text) | _hook(received, ("old", "new", "ref"), text)


def _hook_seeds():
    zero = ZERO.encode()
    moves = [(ONE, TWO, b"refs/heads/main"), (zero, ONE, b"refs/tags/\xff"), (ONE, zero, b"refs/a")]
    return [
        b"".join(b"%s %s %s\n" % move for move in moves),
        b"".join(b"HEAD@{1 day ago} %s %s %s\n" % (new, ref, old) for old, new, ref in moves),
    ]


TARGETS = {
    "objects": Target(
        lambda data: _tree(data) | _commit(data), _object_seeds, (b"parent ", b"tree ", b"0 ", ONE)
    ),
    "hooks": Target(_hooks, _hook_seeds, (b"refs/", b"(delete) ", b" " + ONE, ZERO.encode())),
}
