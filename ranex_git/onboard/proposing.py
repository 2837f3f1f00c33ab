"""The claims that `init` starts from, and what a trial run adds to them."""

import os
import tempfile
from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from ranex_git.checks import execute
from ranex_git.checks.model import Job, Results
from ranex_git.errors import CouldNotRun, RanexError
from ranex_git.gate import running
from ranex_git.gate.context import Context
from ranex_git.gate.filing import Signs
from ranex_git.onboard.projects import Proposal, shell
from ranex_git.onboard.projects.project import NO_REPORT
from ranex_git.policy.model import Claim
from ranex_git.render import runs
from ranex_git.store import merging
from ranex_git.store.git import Git
from ranex_git.store.objects import Commit
from ranex_git.store.repository import Repository

SKIP_REASON = "skipped when the gate was set up"
_MOST_LISTED = 3  # of a group whose tests are all skipped


class Ended(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    COULD_NOT_RUN = "could not run"


class Trial(NamedTuple):
    claim: str
    ended: Ended
    summary: str
    skips: list[str]  # patterns for `allow_skips`


def from_command(command: str) -> Proposal:
    if not shell.can_fail(command):
        fix = "give the command that runs your tests, such as --command 'make test'"
        raise RanexError(f"`{command}` cannot fail, so it would prove nothing", fix)
    return Proposal("tests", {"run": command}, f"With no `report`, {NO_REPORT}")


def _groups(test: str) -> list[str]:
    """The starts of an id that name its suite, and its parametrised test."""
    name, bracket, _ = test.partition("[")
    suite, separator, _ = name.rpartition("::")
    return [suite + separator] * bool(separator) + [name + bracket] * bool(bracket)


def skip_patterns(results: Results) -> list[str]:
    """Each skipped test by name, but one pattern for a large group in which none ran."""
    sizes = Counter(group for test in results.skipped for group in _groups(test))
    large = [group for group, size in sizes.items() if size > _MOST_LISTED]
    whole = {g for g in large if not any(test.startswith(g) for test in results.ran)}

    def pattern(test: str) -> str:
        group = next(filter(whole.__contains__, _groups(test)), None)
        return (group or test).replace("*", "?") + "*" * bool(group)

    return sorted(set(map(pattern, results.skipped)))


def allowing(proposal: Proposal, skips: Sequence[str]) -> Proposal:
    allowed = {"allow_skips": dict.fromkeys(skips, SKIP_REASON)}
    return proposal._replace(definition={**proposal.definition, **allowed})


def optional(trials: Sequence[Trial]) -> list[str]:
    """Claims that would block every change, and that the gate can start without. Never tests."""
    broken = [trial.claim for trial in trials if trial.ended is not Ended.PASSED]
    return [name for name in broken if not name.endswith("tests") and len(broken) < len(trials)]


def subject(repo: Repository) -> Commit:
    """HEAD, or before the first commit all that is not ignored."""
    if repo.objects.resolve("HEAD"):
        return repo.commit("HEAD")
    with tempfile.TemporaryDirectory() as folder:
        git = Git(repo.top, {**os.environ, "GIT_INDEX_FILE": os.path.join(folder, "index")})
        git.run("add", "-A")
        return merging.stand_in(repo, git.text("write-tree"), ())


def attempt(
    ctx: Context, claim: Claim, commit: Commit, signer: Signs, watcher: running.Watcher
) -> Trial:
    """Run a claim, and record nothing."""
    name = claim.name
    job, source = Job(claim, commit.tree, commit.id, False), running.source(ctx, signer)
    watcher.started(name)
    try:
        seen = execute.execute(job, source, lambda data: watcher.output(name, data))
    except CouldNotRun as error:
        watcher.could_not_run(name, error)
        return Trial(name, Ended.COULD_NOT_RUN, f"could not run: {error.message}", [])
    run = running.as_run(claim, commit.id, seen, [])
    watcher.finished(name, run, seen)
    skips = skip_patterns(seen.results) if seen.results else []
    return Trial(name, Ended.PASSED if run.passed else Ended.FAILED, runs.sentence(run), skips)
