"""Turning the names in reports into ids: scrubbed, printable, bounded and unique."""

import hashlib
import os
import re
from collections.abc import Callable

from ranex_git.text import printable

MAX_LENGTH = 400
_BATCH = 1000
# A timestamp, hash or UUID, which some tools put in the name of each report.
_VOLATILE = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{32,}|\d{10,}")


def file_prefix(path: str) -> str:
    return _VOLATILE.sub("_", path) + "::"


def bounded(name: str) -> str:
    """Both ends of a long name stay, because patterns match on them."""
    half = MAX_LENGTH // 2 - 12
    shown = printable(name if len(name) <= MAX_LENGTH else name[:MAX_LENGTH] + name[-half:])
    if len(shown) <= MAX_LENGTH:
        return shown
    digest = hashlib.sha256(name.encode("utf-8", "surrogatepass")).hexdigest()[:16]
    return f"{shown[:half]}...{digest}...{shown[-half:]}"


def portable(root: str, scrub: Callable[[str], str]) -> Callable[[str], str]:
    """`scrub`, and then drop the checkout's own path, which differs between runs."""
    spellings = sorted({os.path.abspath(root), os.path.realpath(root)}, key=len, reverse=True)

    def rewrite(text: str) -> str:
        text = scrub(text)
        for spelling in spellings:
            text = text.replace(spelling + "/", "")
        return text

    return rewrite


def clean(names: list[str], scrub: Callable[[str], str]) -> None:
    """Scrub in place, before anything is cut or escaped: that could disguise a secret."""
    for start in range(0, len(names), _BATCH):
        batch = names[start : start + _BATCH]
        joined = "\0".join(batch)
        if (scrubbed := scrub(joined)) != joined:
            batch = scrubbed.split("\0")
        if max(map(len, batch)) > MAX_LENGTH or not "".join(batch).isprintable():
            batch = list(map(bounded, batch))
        names[start : start + _BATCH] = batch


def number(*groups: list[str]) -> None:
    """Number the repeats of a name in place, through the groups in order."""
    taken = set[str]().union(*groups)
    if len(taken) == sum(map(len, groups)):
        return
    latest: dict[str, int] = {}
    for group in groups:
        for index, name in enumerate(group):
            count = latest.get(name, 0) + 1
            if count > 1:
                while f"{name} #{count}" in taken:
                    count += 1
                group[index] = f"{name} #{count}"
            latest[name] = count
