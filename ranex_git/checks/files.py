"""Small operations on files and paths, for folders that a check may have left in any state."""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress


def read(path: str) -> bytes:
    """A file's content; nothing if it cannot be read."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""


def write(path: str, content: bytes, mode: int = 0o666) -> None:
    try:
        os.unlink(path)  # ext4 takes a millisecond over a file that is truncated and rewritten
    except FileNotFoundError:
        os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(content)


def entries(folder: str) -> list[os.DirEntry[str]]:
    """What a folder holds; nothing if it cannot be listed."""
    try:
        with os.scandir(folder) as found:
            return list(found)
    except OSError:
        return []


def open_up(folder: str) -> None:
    """Give a folder's owner full access. Go's module cache, for one, is read-only."""
    mode = os.lstat(folder).st_mode
    if mode & stat.S_IRWXU != stat.S_IRWXU:
        os.chmod(folder, stat.S_IMODE(mode) | stat.S_IRWXU)


def is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def remove(path: str) -> None:
    """Remove whatever is there, following no symlink."""
    if not is_folder(path):
        with suppress(FileNotFoundError):
            os.unlink(path)
        return
    pending, emptied = [path], []
    while pending:
        emptied.append(folder := pending.pop())
        open_up(folder)
        for entry in entries(folder):
            if entry.is_dir(follow_symlinks=False):
                pending.append(entry.path)
            else:
                os.unlink(entry.path)
    for folder in reversed(emptied):
        os.rmdir(folder)


def discard(path: str) -> None:
    """Free a name. What cannot be removed, such as a container's files, is moved aside."""
    try:
        remove(path)
    except OSError:
        os.rename(path, f"{path}.{os.urandom(4).hex()}")


def within(path: str, folders: Iterable[str]) -> str | None:
    """The innermost of `folders` that is or holds `path`. All are real paths."""
    holders = (folder for folder in folders if (path + "/").startswith(folder.rstrip("/") + "/"))
    return max(holders, key=len, default=None)


def leads_into(path: str, folders: Iterable[str]) -> str | None:
    """Like `within`, for an absolute path that may go through symlinks."""
    return within(os.path.realpath(path), folders) if os.path.isabs(path) else None
