"""The server's file of verdicts. It and one older file are kept."""

import os
from collections.abc import Sequence
from contextlib import suppress

from ranex_git.store.repository import Repository

MAX_BYTES = 32 << 20


def append(repo: Repository, lines: Sequence[bytes]) -> None:
    path = os.path.join(repo.state_dir, "verdicts.jsonl")
    # As open as the repository is, since its users may be several.
    mode = os.stat(os.path.join(repo.common_dir, "refs")).st_mode
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with suppress(PermissionError):
        os.chmod(os.path.dirname(path), mode)
    with suppress(FileNotFoundError):
        if os.path.getsize(path) > MAX_BYTES:
            os.replace(path, path + ".old")
    with open(path, "ab", buffering=0) as file:
        file.write(b"".join(line + b"\n" for line in lines))
    with suppress(PermissionError):
        os.chmod(path, mode & 0o666)
