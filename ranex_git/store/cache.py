"""Results that are slow to compute from immutable inputs. A damaged one costs only time."""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ranex_git import __version__
from ranex_git.store.repository import Repository


def folder(repo: Repository) -> str:
    return os.path.join(repo.state_dir, "cache")


def _sum(key: bytes, content: bytes = b"") -> bytes:
    return hashlib.sha256(b"%s\0%s" % (key, content)).hexdigest().encode()


def cached(repo: Repository, name: str, compute: Callable[[], Any]) -> Any:
    key = os.fsencode(f"{__version__} {name}")
    path = os.path.join(folder(repo), _sum(key).decode())
    with suppress(OSError), open(path, "rb") as file:
        checksum, _, content = file.read(64 << 20).partition(b"\n")
        if checksum == _sum(key, content):
            return json.loads(content)
    data = compute()
    content = json.dumps(data).encode()
    with suppress(OSError):
        os.makedirs(folder(repo), exist_ok=True)
        with open(path, "wb") as output:
            output.write(_sum(key, content) + b"\n" + content)
    return data
