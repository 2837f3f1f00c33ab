"""Ways to damage an input, for the seeded tests and for tools/fuzz.py alike."""

import json
from collections.abc import Callable
from typing import NamedTuple

from ranex_git import canonical

MAX_BYTES = 1 << 16
PIECES = [bytes([byte]) for byte in b"\0\t\n\r !\"#%&'()*,-./019:<=>?@[\\]_`a{|}~\x7f\x80\xff"]
PIECES += [b"", b"\\ud800", b"\\u0000", *(char.encode() for char in "²٣éÉ\x85\u2028\ufeff")]
VALUES = [None, True, False, 0, 1, -1, 0.0, 1.0, 1.5, 1e308, float("nan"), 2**64, "", " ", "é"]
VALUES += ["\ud800", "\0", "a\nb", "b" * 40, [], [[]], [None], [{}], ["a"], {}, {"": {}}]


class Target(NamedTuple):
    check: Callable[[bytes], bool]  # whether the input was accepted; any exception is a find
    seeds: Callable[[], list[bytes]]
    words: tuple[bytes, ...] = ()


def places(node):
    if isinstance(node, dict | list):
        for key in node if isinstance(node, dict) else range(len(node)):
            yield node, key
            yield from places(node[key])


def _misplace(document, chance):
    """JSON with one value dropped, or swapped for an odd one or for a copy of another."""
    found = list(places(document))
    (node, key), (source, name) = chance.choice(found), chance.choice(found)
    if chance.random() < 0.2:
        del node[key]
    else:
        node[key] = json.loads(json.dumps(chance.choice([chance.choice(VALUES), source[name]])))
    return json.dumps(document).encode()


def _splice(data, chance, words):
    at, source = chance.randint(0, len(data)), chance.randint(0, len(data))
    copied = data[source : source + chance.randint(1, 40)]
    piece = chance.choice([chance.choice(PIECES), chance.choice(words or PIECES), copied])
    if chance.random() < 0.01:  # long runs show what is quadratic or recursive
        piece *= chance.choice([100, 1000, 5000, 50_000])
    return data[:at] + piece + data[at + chance.choice([0, 0, 1, 3, 8, 30]) :]


def damaged(data, chance, words=()):
    for _ in range(chance.choice([1, 1, 2, 3])):
        shallow = data.count(b"[") + data.count(b"{") < 200
        document = shallow and chance.random() < 0.6 and canonical.loads(data)
        if document and isinstance(document, dict):
            data = _misplace(document, chance)
        else:
            data = _splice(data, chance, words)[:MAX_BYTES]
    return data[:MAX_BYTES]
