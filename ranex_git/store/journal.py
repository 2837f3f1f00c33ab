"""`refs/ranex/<worktree>/<tree>`: what a worktree recorded, with logs and raw reports."""

import hashlib
import os
import re
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ranex_git import canonical
from ranex_git.store import notes
from ranex_git.store.repository import Repository
from ranex_git.store.writer import Stream

PREFIX = "refs/ranex/"
KEPT = 64  # trees for each worktree, and for all removed worktrees together
_SLACK = 16  # deleting refs is slow, so it waits for a batch
_ROW = re.compile(r"^refs/ranex/(\w+)/([0-9a-f]{40}) (\w+) (.*)", re.MULTILINE)


class Page(NamedTuple):
    worktree: str
    tree: str
    commit: str
    times: Mapping[str, int]  # when each claim was last recorded; "" is the last write

    @property
    def ref(self) -> str:
        return f"{PREFIX}{self.worktree}/{self.tree}"


def _identify(repo: Repository, git_dir: str) -> str:
    """Survives a move of the clone, and tells nothing about the machine."""
    name = os.path.relpath(git_dir, repo.common_dir)
    return hashlib.sha256(os.fsencode(f"{os.stat(repo.common_dir).st_ino} {name}")).hexdigest()[:16]


def worktree_id(repo: Repository) -> str:
    return _identify(repo, repo.git_dir)


def _times(text: str) -> dict[str, int]:
    data = canonical.loads(text.encode("utf-8", "replace"))
    return {k: v for k, v in data.items() if isinstance(v, int)} if isinstance(data, dict) else {}


def pages(repo: Repository, worktree: str = "") -> list[Page]:
    """Newest first."""
    form = "--format=%(refname) %(objectname) %(contents:body)"
    rows = _ROW.findall(repo.git.text("for-each-ref", form, PREFIX + worktree))
    found = [Page(owner, tree, commit, _times(body)) for owner, tree, commit, body in rows]
    return sorted(found, key=lambda page: -page.times.get("", 0))


def add(
    stream: Stream,
    repo: Repository,
    page: Page,
    claims: Iterable[str],
    lines: Mapping[str, set[bytes]],
    files: Mapping[str, bytes],
) -> None:
    """Add files to a page (with no commit: a new one), and lines to its line files."""
    changes = dict(files)
    for name, new in lines.items():
        blob = page.commit and repo.objects.resolve(f"{page.commit}:{name}")
        old = notes.split(repo.objects.read(blob, "blob")) if blob else set()
        changes[name] = notes.join(old | new)
    times = {**page.times, **dict.fromkeys(("", *claims), time.time_ns())}
    message = f"Local records of tree {page.tree}\n\n{canonical.dumps(times).decode()}"
    stream.commit(page.ref, [page.commit], message, changes)


def read(repo: Repository, among: Sequence[Page], path: str) -> bytes | None:
    """A file from whichever page has it."""
    found = next(filter(None, repo.objects.look_up(*(f"{p.commit}:{path}" for p in among))), None)
    return repo.objects.read(found.id, "blob") if found else None


def prune(repo: Repository, among: Sequence[Page], thorough: bool = False) -> int:
    """Delete the oldest pages. `thorough` allows no slack, and spares no removed worktree."""
    live = {_identify(repo, git_dir) for git_dir in repo.git_dirs()}
    groups: dict[str, list[Page]] = {}
    for page in among:
        groups.setdefault(page.worktree if page.worktree in live else "", []).append(page)
    old: list[Page] = []
    for owner, group in groups.items():
        old += group if thorough and not owner else group[KEPT:]
    if not old or (len(old) < _SLACK and not thorough):
        return 0
    script = "".join(f"delete {page.ref} {page.commit}\n" for page in old).encode()
    failed = repo.git.start("update-ref", "--stdin", input=script, detach=True).wait().code
    return 0 if failed else len(old)
