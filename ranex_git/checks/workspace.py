"""A private checkout with its environment and isolation, ready for commands."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from ranex_git.checks import editable, environment, files, places, process, retention, sandbox
from ranex_git.checks.checkout import Checkout
from ranex_git.checks.guard import Guard
from ranex_git.checks.interrupts import Watch
from ranex_git.checks.log import Log
from ranex_git.checks.model import Job, Source
from ranex_git.checks.places import Place
from ranex_git.checks.process import Command, NotStarted, Sink
from ranex_git.checks.redaction import Redactor
from ranex_git.errors import CouldNotRun
from ranex_git.policy.model import Claim


class Workspace:
    def __init__(
        self, place: Place, lock: int, job: Job, source: Source, on_output: Sink, watch: Watch
    ) -> None:
        self.watch = watch
        self.source = source
        self.sandboxed = sandbox.available()
        self.checkout = Checkout(place, lock, job, source)
        self._claim = job.claim
        self._env = environment.build(job.claim.env, source.worktrees)
        self.redactor = Redactor(environment.secrets(job.claim.env, self._env))
        self.log = Log(self.redactor, on_output)
        self._env[places.MARKER] = place.work
        self._mark = f"{places.MARKER}={place.work}"
        self._running = os.path.join(place.folder, "running")
        self._guard = Guard(os.path.join(place.folder, "guard"), source.worktrees)

    def prepare(self, reuse: bool) -> None:
        if os.path.exists(self._running):  # The last user was killed; its check may live on.
            process.end_marked(self._mark)
            os.unlink(self._running)
        self.checkout.update(reuse)
        if not self.sandboxed:
            self._guard.arm(self._env, self._claim, self.checkout.root)

    def run(
        self, argv: Sequence[str], network: bool, stdin: bytes = b"", stdout: Sink | None = None
    ) -> int | None:
        """The exit code, or None on a timeout. Output goes to the log, apart from `stdout`."""
        sinks = (stdout, self.log.write) if stdout else (self.log.write, None)
        command = Command(argv, self.checkout.root, self._env, (), self._claim.timeout, stdin)
        if self.sandboxed:
            return self._run_sandboxed(command, network, *sinks)
        files.write(self._running, b"")
        code = process.run(command, self._mark, self.watch, *sinks)
        files.remove(self._running)
        self._guard.check(self.checkout.root, self.checkout.links)
        return code

    @cached_property
    def _mirrored(self) -> set[str]:
        words = (*self._claim.setup, *self._claim.run)
        return {one.worktree for one in editable.installs(self._env, words, self.source.worktrees)}

    def _run_sandboxed(
        self, command: Command, network: bool, out: Sink, err: Sink | None
    ) -> int | None:
        checkout, mirrored = self.checkout, self._mirrored
        wrapper = sandbox.wrapper(self.source, checkout.root, checkout.lenders, mirrored, network)
        try:
            return process.run(command._replace(wrapper=wrapper), self._mark, self.watch, out, err)
        except NotStarted as error:
            sandbox.forget()
            fix = error.fix or "see bubblewrap's message in the output, then run it again"
            raise CouldNotRun(f"{error.message} in the sandbox", fix) from None


def _admit(claim: Claim, source: Source) -> None:
    if (claim.sandbox_required or not claim.network) and not sandbox.available():
        setting = "sandbox: required" if claim.sandbox_required else "network: false"
        raise CouldNotRun(
            f"`{setting}` needs bubblewrap, which is missing or does not work here",
            "install bubblewrap and allow user namespaces, or run this claim on a Linux machine",
        )
    if worktree := files.within(places.cache(), source.worktrees):
        message = f"the cache folder {places.cache()} is inside the working tree {worktree}"
        raise CouldNotRun(message, places.MOVE_CACHE)


@contextmanager
def workspace(job: Job, source: Source, on_output: Sink) -> Iterator[Workspace]:
    """Any CouldNotRun that leaves this block carries the log."""
    watch = Watch()
    source = source._replace(
        common_dir=os.path.realpath(source.common_dir),
        worktrees=tuple(map(os.path.realpath, source.worktrees)),
    )
    _admit(job.claim, source)
    with places.usable_cache():
        place, lock, new = places.lease(source.common_dir, job.claim.name)
    with lock:
        space = Workspace(place, lock.descriptor, job, source, on_output, watch)
        try:
            with places.usable_cache():
                retention.keep_bound(source.common_dir, grew=new)
                space.prepare(reuse=not new)
            yield space
        except CouldNotRun as error:
            error.log = space.log.finish()
            # Ctrl-C reaches our git too, and then git's failure is not the cause.
            space.watch.check(error.log)
            raise
