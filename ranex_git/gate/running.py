"""Running the claims that have no result yet, and recording what they show."""

import hashlib
import os
import re
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from functools import partial
from typing import NamedTuple, Protocol

from ranex_git.checks import execute, slots
from ranex_git.checks.interrupts import POLL_SECONDS, interrupt
from ranex_git.checks.model import Job, Observation, Results, Source
from ranex_git.errors import CouldNotRun
from ranex_git.gate import filing, listings
from ranex_git.gate.context import Context
from ranex_git.gate.filing import Filing, Signs
from ranex_git.gate.pending import Options, Wanted, wanted
from ranex_git.gate.verdict import Verdict
from ranex_git.kernel.records import Run, Unlisted
from ranex_git.policy.model import Claim
from ranex_git.records import keys
from ranex_git.store.locks import Lock
from ranex_git.store.subtrees import Selection


class Watcher(Protocol):
    """Is told of each check by its title. Calls come from several threads."""

    def waiting(self, title: str) -> None: ...
    def started(self, title: str) -> None: ...
    def output(self, title: str, data: bytes) -> None: ...
    def finished(self, title: str, run: Run, seen: Observation) -> None: ...
    def could_not_run(self, title: str, error: CouldNotRun) -> None: ...


class _Task(NamedTuple):
    claim: Claim
    commit: str
    tree: str
    on_base: bool

    @property
    def title(self) -> str:
        return self.claim.name + " (on the base, for its test list)" * self.on_base


def source(ctx: Context, signer: Signs) -> Source:
    repo = ctx.repo
    secrets = keys.private_paths(repo.config, signer.key)
    return Source(repo.common_dir, tuple(repo.worktrees()), secrets)


def as_run(claim: Claim, commit: str, seen: Observation, attachments: list[bytes]) -> Run:
    results = seen.results or Results([], [], [])
    return Run(
        claim=claim.name,
        definition=claim.digest,
        commit=commit,
        exit=seen.exit,
        sandboxed=seen.sandboxed,
        fresh=seen.fresh,
        milliseconds=round(seen.seconds * 1000),
        modified=listings.attach(seen.modified, attachments),
        failed=listings.attach(results.failed, attachments),
        skipped=listings.attach(results.skipped, attachments),
        tests=listings.attach(results.ran, attachments, sampled=False),
        report=results.problem and results.problem.value,
    )


def _local_files(record: str, seen: Observation) -> dict[str, bytes]:
    files = {f"logs/{record}": seen.log}
    for number, (path, content) in enumerate(seen.raw_reports, 1):
        name = re.sub(r"[^\w.-]", "_", os.path.basename(path), flags=re.ASCII)
        files[f"reports/{record}/{number}-{name}"] = content
    return files


class _Runner:
    def __init__(self, verdict: Verdict, signer: Signs, options: Options, watcher: Watcher) -> None:
        self._ctx, self._verdict = verdict.ctx, verdict
        self._signer, self._options, self._watcher = signer, options, watcher
        self._source = source(verdict.ctx, signer)
        self._git = threading.RLock()  # one conversation with git serves every thread
        self._unsaved: list[Filing] = []
        self.interrupted = False

    def _wanted(self, claim: Claim) -> Wanted:
        """Asked again before each run: another process may have recorded it meanwhile."""
        with self._git:
            notes = self._ctx.notes()
            if notes.tip != self._verdict.notes.tip:
                question = self._verdict.question
                self._verdict = Verdict(self._ctx, question, notes, also=self._options.claims)
            return wanted(self._verdict, claim.name)

    def _save(self, made: Filing) -> None:
        """Checks that end together are saved together."""
        self._unsaved.append(made)
        with self._git:
            batch = self._unsaved[:]
            filing.save(self._ctx, batch)
            del self._unsaved[: len(batch)]

    def _record(self, task: _Task, key: str, seen: Observation) -> None:
        attachments: list[bytes] = []
        run = as_run(task.claim, task.commit, seen, attachments)
        with self._git:  # a key may prompt
            made = filing.sign(self._ctx, self._signer, (key,), run)
        latest = None if task.on_base else task.claim.name
        files = _local_files(made.id, seen)
        self._save(
            made._replace(tree=task.tree, claim=latest, attachments=attachments, files=files)
        )
        self._watcher.finished(task.title, run, seen)

    def _failed_to_run(self, task: _Task, key: str, error: CouldNotRun) -> None:
        self._watcher.could_not_run(task.title, error)
        if task.on_base and not self.interrupted:
            with self._git:
                base = self._verdict.gathered.baselines.get(task.claim.name)
                if base and not base.tried:
                    body = Unlisted(task.claim.name, task.claim.digest)
                    made = filing.sign(self._ctx, self._signer, (key,), body)
                    self._save(made._replace(tree=task.tree))

    @contextmanager
    def _turn(self, claim: Claim, key: str, waiting: Callable[[], None]) -> Iterator[None]:
        """One process runs a claim on a tree. The others poll: Ctrl-C cannot wake a thread."""
        name = hashlib.sha256(f"{claim.name} {claim.digest} {key}".encode()).hexdigest()[:3]
        with closing(Lock(os.path.join(self._ctx.repo.state_dir, "running", name))) as lock:
            if not lock.try_acquire():
                waiting()
            while not (self.interrupted or lock.try_acquire()):
                time.sleep(POLL_SECONDS)
            yield

    def _run(self, task: _Task, still_needed: Callable[[], bool]) -> None:
        ctx, claim, title = self._ctx, task.claim, task.title
        with self._git:
            selection = Selection(ctx.objects, task.tree, claim.inputs)
            selection.write(ctx.repo)
        key = selection.tree
        waiting = partial(self._watcher.waiting, title)
        with self._turn(claim, key, waiting):
            if self.interrupted or not still_needed():
                return
            job = Job(claim, key, task.commit, self._options.fresh or claim.fresh)
            try:
                with slots.slot(waiting, self._options.jobs):
                    self._watcher.started(title)
                    seen = execute.execute(job, self._source, partial(self._watcher.output, title))
            except CouldNotRun as error:
                self._failed_to_run(task, key, error)
            else:
                self._record(task, key, seen)

    def prove(self, claim: Claim) -> None:
        question, force = self._verdict.question, self._options.force
        task = _Task(claim, question.commit, question.tree, on_base=False)
        self._run(task, lambda: force or self._wanted(claim) is Wanted.RUN)
        if question.base and claim.lists_tests and self._wanted(claim) is Wanted.BASELINE:
            task = _Task(claim, question.base, question.base_tree, on_base=True)
            self._run(task, lambda: self._wanted(claim) is Wanted.BASELINE)


def run(
    verdict: Verdict, names: Sequence[str], signer: Signs, options: Options, watcher: Watcher
) -> None:
    """Each result is saved as it comes."""
    runner = _Runner(verdict, signer, options, watcher)
    with ThreadPoolExecutor(options.jobs) as pool:
        futures = []
        try:
            for name in names:
                futures.append(pool.submit(runner.prove, verdict.terms.claims[name]))
            wait(futures)
        except KeyboardInterrupt:
            runner.interrupted = True
            interrupt()
            while wait(futures, POLL_SECONDS).not_done:  # one that was only starting missed it
                interrupt()
            raise
    for future in futures:
        future.result()
