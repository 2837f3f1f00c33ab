"""Turning users' bytes and strings into text that is safe to show."""

from collections.abc import Sequence


def decode(data: bytes) -> str:
    """Bytes as valid Unicode; what is not UTF-8 shows as an escape."""
    return data.decode("utf-8", "backslashreplace")


def printable(text: str, keep: str = "") -> str:
    """`text` with control and formatting characters escaped, apart from those in `keep`."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in keep else ascii(c)[1:-1] for c in text)


def shortened(text: str, most: int) -> str:
    """At most `most` characters, which end in dots if any were left out."""
    return text if len(text) <= most else text[: most - 3] + "..."


def some(names: Sequence[str], total: int | None = None, most: int = 3) -> str:
    """The first few of `total` names, as a phrase."""
    shown = names[:most]
    rest = (len(names) if total is None else total) - len(shown)
    return ", ".join(shown) + (f" and {rest} more" if rest > 0 else "")


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}" + ("" if count == 1 else "s")
