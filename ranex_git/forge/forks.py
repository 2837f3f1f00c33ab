"""Taking records from a fork's notes.

Anyone can write those, and the base's notes only grow. So they are never merged: a record is copied
only if this verdict reads its note and the target's policy admits it.
"""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ranex_git.errors import RanexError
from ranex_git.forge import location
from ranex_git.forge.targets import FETCH
from ranex_git.gate import filing, listings
from ranex_git.gate.context import Context
from ranex_git.gate.filing import Filing
from ranex_git.gate.question import Question
from ranex_git.gate.verdict import Verdict
from ranex_git.kernel.records import Signed, Unknown
from ranex_git.records import envelope, sshsig
from ranex_git.records.admission import Door, admit
from ranex_git.store import transport
from ranex_git.store.git import Git
from ranex_git.store.notes import EVIDENCE, Notes
from ranex_git.store.objects import TooLarge
from ranex_git.store.repository import Repository

ROUNDS = 4  # a record can lead to another note: an intent's, a baseline's, an excuse's
MAX_SIGNATURE_BYTES = 8192


class _Watched(Notes):
    def __init__(self, ctx: Context) -> None:
        super().__init__(ctx.objects, ctx.repo.ref(EVIDENCE))
        self.asked: set[str] = set()

    def lines(self, key: str) -> set[bytes]:
        self.asked.add(key)
        return super().lines(key)


def url_for(remote_url: str, repo: str, fork: str) -> str:
    """The fork on the remote's own server. No address is ever taken from an event."""
    match = re.fullmatch(rf"(?i)(.*[/:]){re.escape(repo)}((?:\.git)?/?)", remote_url)
    if not match or not location.is_repo(fork):
        raise RanexError(f"it is not known where the fork {fork} is")
    return match[1] + fork + match[2]


@contextmanager
def _borrowed(url: str) -> Iterator[Notes]:
    """In a repository of their own, so that none of the fork's objects stay behind."""
    with tempfile.TemporaryDirectory(prefix="ranex-fork-") as folder:
        git = Git(env={**os.environ, "GIT_DIR": folder, "GIT_TERMINAL_PROMPT": "0"})
        git.run("init", "--quiet", "--bare")
        result = git.attempt(*FETCH, "--depth=1", "--", url, f"+{EVIDENCE}:{EVIDENCE}")
        if result.code and "couldn't find remote ref" not in result.error:
            raise transport.failure("fetch notes from", url, result, "")
        repo = Repository(git)
        yield Notes(repo.objects, repo.ref(EVIDENCE))


def _unpadded(line: bytes) -> bytes | None:
    """The line without whatever was added outside the signed part."""
    sealed = envelope.parse(line)
    signature = sealed and sealed.signature
    if not sealed or not signature or len(signature) > MAX_SIGNATURE_BYTES:
        return None
    return envelope.seal(sealed.payload, sshsig.parse(signature).key, lambda _: signature)


def _admitted(theirs: Notes, key: str, door: Door, tree: str) -> dict[str, Filing]:
    found: dict[str, Filing] = {}
    with suppress(TooLarge):
        for line in sorted(theirs.lines(key)):
            record = admit(line, key, door)
            if not isinstance(record, Signed) or isinstance(record.body, Unknown):
                continue
            if record.id not in found and (plain := _unpadded(line)):
                # Without its attachments a record would leave the tree with no verdict at all.
                with suppress(RanexError):
                    named = listings.attached(record.body)
                    blobs = [listings.attachment(theirs.objects, blob) for blob in named]
                    found[record.id] = Filing(record.id, plain, (key,), tree, attachments=blobs)
    return found


def adopt(ctx: Context, question: Question, url: str) -> None:
    with _borrowed(url) as theirs:
        done: set[str] = set()
        for _ in range(ROUNDS):
            ours = _Watched(ctx)
            verdict = Verdict(ctx, question, ours)
            new: list[Filing] = []
            for key in sorted(ours.asked - done):
                held = {record.id for record in verdict.reader.at(key).records}
                offered = _admitted(theirs, key, verdict.terms.door, question.tree)
                new += [made for record, made in offered.items() if record not in held]
                done.add(key)
            if not new:
                return
            filing.save(ctx, new)
