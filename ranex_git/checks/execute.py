"""Running one claim, and saying what was observed."""

import os
import time
from collections.abc import Callable

from ranex_git.checks import files
from ranex_git.checks.model import Job, Observation, Results, Source
from ranex_git.checks.redaction import id_scrubber
from ranex_git.checks.workspace import Workspace, workspace
from ranex_git.errors import CouldNotRun
from ranex_git.policy.model import Claim

MAX_RAW_BYTES = 4 << 20
MAX_RAW_FILES = 100
_NOT_RUN = {126: "is not executable", 127: "was not found"}


def _set_up(space: Workspace, claim: Claim) -> None:
    code = space.run(claim.setup, network=True)
    if code != 0:
        how = f"timed out after {claim.timeout:g} s" if code is None else f"exited {code}"
        fix = "fix the cause shown in its output; `git ranex run --fresh` drops the kept paths"
        raise CouldNotRun(f"setup {how}", fix)


def _clear_reports(space: Workspace, claim: Claim) -> None:
    from ranex_git.checks.reports.collect import clear

    clear(space.checkout.root, claim.reports, space.checkout.tracked)


def _read_reports(space: Workspace, claim: Claim) -> tuple[Results, tuple[tuple[str, bytes], ...]]:
    from ranex_git.checks.reports.collect import collect

    root = space.checkout.root
    scrub = id_scrubber(space.redactor, (root, *space.source.worktrees))
    results = collect(root, claim.reports, space.checkout.tracked, scrub)
    raw, room = [], MAX_RAW_BYTES
    for name in results.files[:MAX_RAW_FILES]:
        path = os.path.join(root, name)
        if (size := os.path.getsize(path)) <= room:
            room -= size
            raw.append((scrub(name), space.redactor.data(files.read(path))))
    return results._replace(files=tuple(map(scrub, results.files))), tuple(raw)


def execute(job: Job, source: Source, on_output: Callable[[bytes], None]) -> Observation:
    """Run a claim in a private checkout. Raises CouldNotRun when nothing may be recorded."""
    claim = job.claim
    with workspace(job, source, on_output) as space:
        started = time.monotonic()
        if claim.setup:
            _set_up(space, claim)
        if claim.reports:
            _clear_reports(space, claim)
        code = space.run(claim.run, claim.network)
        seconds = time.monotonic() - started
        if code is not None and code in _NOT_RUN:
            raise CouldNotRun(
                f"a program that the check needs {_NOT_RUN[code]} (exit {code})",
                "install it outside the repository, or have the claim's `setup` install it",
            )
        modified = space.checkout.modified()
        results, raw_reports = _read_reports(space, claim) if claim.reports else (None, ())
        space.watch.check()
        return Observation(
            exit=code,
            modified=modified,
            results=results,
            sandboxed=space.sandboxed,
            fresh=not space.checkout.kept,
            seconds=seconds,
            log=space.log.finish(),
            raw_reports=raw_reports,
        )
