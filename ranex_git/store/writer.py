"""Writing our refs: one `git fast-import`, which moves a ref only to a descendant of its value.

Each new commit's parent is the value that was read, so that rule is a compare-and-swap.
"""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from ranex_git.errors import RanexError
from ranex_git.store import notes
from ranex_git.store.locks import Lock
from ranex_git.store.notes import Notes
from ranex_git.store.objects import object_id
from ranex_git.store.repository import Repository

ATTEMPTS = 6
_DURABLE = ("-c", "core.fsync=committed,reference", "-c", "core.fsyncMethod=batch")
Files = Mapping[str, bytes | str | None]  # a path to its content, its blob's id, or None to delete


def _data(content: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(content), content)


class Stream:
    def __init__(self) -> None:
        self.parts: list[bytes] = []

    def commit(self, ref: str, parents: Sequence[str | None], message: str, files: Files) -> None:
        """A commit with its first parent's tree and these changes."""
        header = f"commit {ref}\ncommitter git ranex <> {int(time.time())} +0000\n"
        self.parts += [header.encode(), _data(message.encode())]
        for word, parent in zip(("from", "merge"), filter(None, parents), strict=False):
            self.parts.append(f"{word} {parent}\n".encode())
        for path, content in files.items():
            if isinstance(content, bytes):
                self.parts += [f"M 100644 inline {path}\n".encode(), _data(content)]
            else:
                line = f"M 100644 {content} {path}\n" if content else f"D {path}\n"
                self.parts.append(line.encode())

    def forward(self, ref: str, commit: str) -> None:
        self.parts.append(f"reset {ref}\nfrom {commit}\n\n".encode())


def replacing(current: Notes, key: str, content: bytes | str) -> Files:
    """The changes that leave one note on `key`, at our fan-out."""
    return {**dict.fromkeys(current.blobs(key)), notes.path(key): content}


def additions(
    current: Notes, lines: Mapping[str, set[bytes]], attachments: Iterable[bytes] = ()
) -> Files:
    """The changes that add these lines and attachments, less what is already there."""
    files: dict[str, bytes | str | None] = {}
    for key, new in lines.items():
        old = current.lines(key)
        if not new <= old:
            content = notes.join(old | new)
            notes.check_size(key, content)
            files |= replacing(current, key, content)
    for content in attachments:
        key = object_id("blob", content)
        if key not in current.blobs(key).values():
            files |= replacing(current, key, content)
    return files


@contextmanager
def turn(repo: Repository, name: str, folders: Sequence[str]) -> Iterator[int]:
    """Take turns at writing the refs in these folders, and clear up after a killed writer.

    The lock file is not empty during a turn. If it is found so, git's lock files were ours.
    """
    with Lock(os.path.join(repo.state_dir, f"{name}.lock")) as lock:
        if os.fstat(lock.descriptor).st_size:
            for folder in folders:
                for parent, _, names in os.walk(os.path.join(repo.common_dir, folder)):
                    for stale in (name for name in names if name.endswith(".lock")):
                        with suppress(FileNotFoundError):
                            os.unlink(os.path.join(parent, stale))
        os.ftruncate(lock.descriptor, 1)
        try:
            yield lock.descriptor
        finally:
            os.ftruncate(lock.descriptor, 0)


def transact(repo: Repository, plan: Callable[[Stream], None]) -> None:
    """Write what `plan` puts in the stream. It is asked again if a ref moved meanwhile."""
    with turn(repo, "write", (notes.PREFIX, "refs/ranex")) as held:
        for attempt in range(ATTEMPTS):
            stream = Stream()
            plan(stream)
            if not stream.parts:
                return
            script = b"".join([*stream.parts, b"done\n"])
            command = (*_DURABLE, "fast-import", "--quiet", "--done")
            result = repo.git.start(*command, input=script, detach=True, hold=held).wait()
            if not result.code:
                return
            time.sleep(0.02 * attempt)
    cause = result.error.partition("\n")[0]
    stale = "File exists" in cause
    fix = "if no git is running, remove that file" if stale else "check disk space and permissions"
    raise RanexError(f"cannot save to the repository: {cause}", fix)
