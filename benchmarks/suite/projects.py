"""Gated repositories of any size, each with a bare remote."""

import contextlib
import os
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import yaml

from ranex_git.gate import filing
from ranex_git.gate.context import Context
from ranex_git.kernel.records import Run
from ranex_git.policy.model import PATH
from ranex_git.records.signer import Signer, generate
from ranex_git.store import notes
from suite.timing import Work

CHECKS = ("lint", "types", "tests")
Files = Mapping[str, str]


def spread(count: int) -> dict[str, str]:
    return {f"src/d{n // 100}/f{n}.py": f"value = {n}\n" for n in range(count)}


def _commit(ref: str, parent: str | None, files: Files) -> Iterator[str]:
    yield f"commit {ref}\ncommitter Author <author@example.com> now\ndata 6\nChange\n"
    yield f"from {parent}\n" if parent else ""
    for path, text in files.items():
        yield f"M 100644 inline {path}\ndata {len(text)}\n{text}\n"


class Project:
    def __init__(
        self,
        folder: Path,
        files: Files,
        claims: Mapping[str, object] | None = None,
        signers: Iterable[str] = (),
        **gate: object,
    ) -> None:
        self.root, self.path, self.remote = folder, folder / "work", folder / "remote.git"
        self.path.mkdir(parents=True)
        self._edits = 0
        claims = claims or {name: {"run": "true"} for name in CHECKS}
        policy = {
            "version": 1,
            "principals": {name: {"keys": [self._enrol(name)]} for name in ("owner", *signers)},
            "roles": {"owners": ["owner"]},
            "claims": claims,
            "gates": {"main": {"refs": ["refs/heads/main"], "require": list(claims), **gate}},
        }
        self.git("init", "-q")
        self.git("init", "-q", "--bare", str(self.remote))
        self.git("remote", "add", "origin", str(self.remote))
        self.git("config", "ranex.key", self.key("owner"))
        self.commits([{**files, PATH: yaml.safe_dump(policy)}])
        self.publish()
        self.git("ranex", "install")

    def key(self, name: str) -> str:
        return str(self.root / "keys" / name)

    def _enrol(self, name: str) -> str:
        generate(self.key(name))
        return Path(self.key(name) + ".pub").read_text().strip()

    def git(self, *args: str, input: str = "", check: bool = True) -> str:
        argv = ["git", *args]
        done = subprocess.run(argv, cwd=self.path, input=input, capture_output=True, text=True)
        if check and done.returncode:
            raise RuntimeError(f"{argv}: {done.stdout}{done.stderr}")
        return done.stdout.strip()

    def _import(self, ref: str, changes: Iterable[Files]) -> None:
        tip = self.git("rev-parse", "-q", "--verify", ref, check=False)
        commits = (_commit(ref, None if n else tip, files) for n, files in enumerate(changes))
        stream = "".join(part for commit in commits for part in commit)
        self.git("fast-import", "--quiet", "--date-format=now", input=stream)

    def commits(self, changes: Iterable[Files]) -> None:
        self._import("refs/heads/main", changes)
        self.git("reset", "-q", "--hard")

    def publish(self) -> None:
        self.git("push", "-q", "--no-verify", "-u", "origin", "main")

    def edit(self) -> None:
        """One new commit on the remote's main, which changes one file."""
        self._edits += 1
        self.git("reset", "-q", "--soft", "origin/main")
        (self.path / "edited.txt").write_text(f"{self._edits}\n")
        self.git("add", "edited.txt")
        self.git("commit", "-q", "-m", "Edit")

    def prove(self) -> None:
        self.edit()
        self.git("ranex", "run")

    def push_line(self, ref: str = "refs/heads/main") -> str:
        new, old = self.git("rev-parse", "HEAD", "origin/main").split()
        return f"HEAD {new} {ref} {old if ref == 'refs/heads/main' else '0' * 40}\n"

    def ranex(self, *args: str, **options: object) -> Work:
        return Work(self.path, ["git", "ranex", *args], **options)

    def pre_push(self, refs: Iterable[str] = ("refs/heads/main",)) -> Work:
        """Each time, for a newly proven commit whose records are not yet shared."""

        def prepare() -> str:
            self.prove()
            return "".join(map(self.push_line, refs))

        return Work(self.path, [".git/hooks/pre-push", "origin", str(self.remote)], 0, prepare)

    @contextlib.contextmanager
    def opened(self) -> Iterator[Context]:
        with contextlib.chdir(self.path):
            yield Context()

    def passes(self, ctx: Context, commit: str, times: int = 1) -> list[filing.Filing]:
        """Signed passes of every claim, made without running anything."""
        signer, tree = Signer(self.key("owner")), ctx.objects.commit(commit).tree
        claims = ctx.policy(str(ctx.policy_blob(commit)), "refs/heads/main").claims.values()
        runs = [Run(c.name, c.digest, commit, 0, True, True, 1234) for c in claims] * times
        return [filing.sign(ctx, signer, (tree,), run) for run in runs]

    def fill_notes(self, count: int) -> None:
        """Notes on other trees, as both ends have them after `git gc`. No verdict reads them."""
        keys = (os.urandom(20).hex() for _ in range(count))
        files = {notes.path(key): f"{key * 4}\n" for key in keys}
        for ref in notes.SHARED:
            self._import(ref, [files])
        self.git("ranex", "sync")
        self.git("gc", "-q")
        self.git("-C", str(self.remote), "gc", "-q")
