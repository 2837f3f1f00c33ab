"""Keeping secrets and this machine's paths out of what is shown, stored and shared."""

import os
import re
from collections.abc import Callable, Mapping

_FRAGMENT = 6  # the shortest end of a secret that is recognised beside an ellipsis


def _spellings(value: str) -> set[str]:
    """A value as logs and reports write it."""
    import base64
    import html
    import json
    from urllib.parse import quote

    escaped = {value, repr(value)[1:-1], ascii(value)[1:-1], repr(os.fsencode(value))[2:-1]}
    escaped.add(value.encode("unicode_escape").decode())  # as pytest writes an id
    found = {
        quote(value, safe="", errors="surrogateescape"),
        base64.b64encode(os.fsencode(value)).decode().rstrip("="),
    }
    for text in escaped:  # A report escapes again what a test runner has escaped.
        markup = html.escape(text, quote=False)
        quoted = markup.replace('"', "&quot;")
        found |= {text, markup, quoted, quoted.replace("'", "&apos;"), html.escape(text)}
        found |= {json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1]}
    return found


def _mask_cut_short(data: bytes, secret: bytes, mask: bytes) -> bytes:
    """Test runners shorten a long value to its start and `...`."""
    start = secret[:_FRAGMENT]
    first, *pieces = data.split(start)
    for index, piece in enumerate(pieces):
        shown, dots, _ = piece[: len(secret)].partition(b"...")
        cut_short = dots and secret.startswith(start + shown)
        pieces[index] = mask + piece[len(shown) :] if cut_short else start + piece
    return b"".join((first, *pieces))


class Redactor:
    def __init__(self, secrets: Mapping[str, str]) -> None:
        masks = {s: f"[{name}]" for value, name in secrets.items() for s in _spellings(value)}
        self._texts = sorted(masks.items(), key=lambda pair: (-len(pair[0]), pair))
        self._bytes = [(os.fsencode(secret), os.fsencode(mask)) for secret, mask in self._texts]

    def text(self, text: str) -> str:
        for secret, mask in self._texts:
            text = text.replace(secret, mask)
        return text

    def data(self, data: bytes) -> bytes:
        for secret, mask in self._bytes:
            data = data.replace(secret, mask)
        if not self._bytes or b"..." not in data:
            return data
        for secret, mask in self._bytes:
            data = _mask_cut_short(data, secret, mask)
            if secret[-_FRAGMENT:] in data:  # or to `...` and its end
                data = _mask_cut_short(data[::-1], secret[::-1], mask[::-1])[::-1]
        return data

    def split(self, data: bytes) -> tuple[bytes, bytes]:
        """A stream so far: what can be shown, and an end that may be the start of a secret."""
        cut = len(data)
        for secret, _ in self._bytes:
            start = data.find(secret[:1], max(len(data) - len(secret) + 1, 0))
            while 0 <= start < cut and not secret.startswith(data[start:]):
                start = data.find(secret[:1], start + 1)
            if 0 <= start < cut:
                cut = start
        for secret, _ in self._bytes:
            across = data.find(secret, max(cut - len(secret) + 1, 0), cut + len(secret) - 1)
            if across >= 0:
                cut = across
        return self.data(data[:cut]), data[cut:]


def id_scrubber(redactor: Redactor, roots: tuple[str, ...]) -> Callable[[str], str]:
    """Makes test ids the same on every machine: paths start at the root, or at `~`."""
    home = os.path.expanduser("~")
    short = {path.rstrip("/"): "~" for path in (home, os.path.realpath(home))}
    short.update(dict.fromkeys(roots, "."))
    paths = sorted(filter(None, short), key=len, reverse=True)

    def scrub(text: str) -> str:
        text = redactor.text(text)
        for path in paths:
            if path in text:
                start = rf"(?:file://|(?<![\w.-])){re.escape(path)}"
                if short[path] == ".":
                    text = re.sub(start + "/", "", text)
                text = re.sub(start + r"(?![\w-])", short[path], text)
        return text

    return scrub
