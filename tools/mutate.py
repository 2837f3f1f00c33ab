"""Remove each condition of the gate in turn, and show that some test fails without it.

    python tools/mutate.py [GROUP ...]

The tests are collected once. Each mutant is a temporary copy of the file, loaded by a forked
process, so the checkout is never changed. Exits 1 and names the mutants that no test notices.
"""

import os
import re
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import pytest

from ranex_git.kernel import evaluate
from ranex_git.kernel.clauses import Program

ROOT = Path(__file__).resolve().parent.parent
SECONDS_FOR_A_MUTANT = 120
SURVIVED, KILLED = 0, 10


class Mutant(NamedTuple):
    name: str
    source: str


class Group(NamedTuple):
    file: str
    mutants: Callable[[str], Iterator[Mutant]]
    load: Callable[[Path], None]  # puts a copy of the file in force in this process
    tests: tuple[str, ...]  # tests of behaviour only: one of the file's form would kill any mutant


def _goals(body: str) -> list[str]:
    goals, depth = [""], 0
    for char in body:
        depth += (char == "(") - (char == ")")
        if char == "," and not depth:
            goals.append("")
        else:
            goals[-1] += char
    return [goal.strip() for goal in goals if goal.strip()]


def rule_mutants(source: str) -> Iterator[Mutant]:
    for clause in (text for texts in Program(source).sources.values() for text in texts):
        (found,) = re.finditer("^" + re.escape(clause), source, re.MULTILINE)
        before, after = source[: found.start()], source[found.end() :]
        head, _, body = (part.strip() for part in clause.removesuffix(".").partition(":-"))
        where = f"{before.count(chr(10)) + 1}: {head}"
        yield Mutant(f"{where}: the whole clause", before + after)
        goals = _goals(body)
        for place, goal in enumerate(goals):
            rest = ", ".join(goals[:place] + goals[place + 1 :])
            shorter = f"{head} :- {rest}." if rest else f"{head}."
            yield Mutant(f"{where}: {goal}", before + shorter + after)


def load_rules(path: Path) -> None:
    evaluate.RULES = Program(path.read_text())
    evaluate.decide.cache_clear()


GROUPS = {
    "rules": Group(
        "ranex_git/kernel/rules.pl",
        rule_mutants,
        load_rules,
        tuple(
            f"tests/kernel/test_{name}.py"
            for name in ("claims", "reviews", "self_approval", "explain")
        ),
    ),
}


class Trials:
    """A pytest plugin that runs the collected tests once for each mutant."""

    def __init__(self, group: Group, folder: Path) -> None:
        self.group, self.folder = group, folder
        self.source = (ROOT / group.file).read_text()
        self.mutants = list(group.mutants(self.source))
        self.survivors: list[Mutant] | None = None

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed:
            os._exit(KILLED)

    def _start(self, items: list[pytest.Item], source: str) -> int:
        if child := os.fork():
            return child
        try:
            signal.alarm(SECONDS_FOR_A_MUTANT)
            copy = self.folder / f"{os.getpid()}-{Path(self.group.file).name}"
            copy.write_text(source)
            self.group.load(copy)
            for item, following in zip(items, [*items[1:], None], strict=True):
                item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
            os._exit(SURVIVED)
        finally:
            os._exit(1)

    @staticmethod
    def _ended(child: int) -> int:
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if session.testsfailed or self._ended(self._start(session.items, self.source)) != SURVIVED:
            return True
        self.survivors = []
        width = os.cpu_count() or 1
        for first in range(0, len(self.mutants), width):
            batch = self.mutants[first : first + width]
            children = [self._start(session.items, mutant.source) for mutant in batch]
            ends = zip(batch, map(self._ended, children), strict=True)
            # Only a failed test kills. A mutant that hangs or cannot load has shown nothing.
            self.survivors += [mutant for mutant, end in ends if end != KILLED]
        return True


def try_group(group: Group) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PYTEST_DEBUG_TEMPROOT"] = folder
        trials = Trials(group, Path(folder))
        quiet = ["-p", "no:terminal", "-p", "no:cacheprovider", "--assert=plain"]
        pytest.main([*quiet, *(str(ROOT / tests) for tests in group.tests)], [trials])
    if trials.survivors is None:
        print(f"{group.file}: the tests fail with nothing removed: pytest {' '.join(group.tests)}")
        return False
    for mutant in trials.survivors:
        print(f"survived: {group.file}:{mutant.name}")
    killed = len(trials.mutants) - len(trials.survivors)
    print(f"{group.file}: {killed} of {len(trials.mutants)} mutants killed")
    return not trials.survivors


def main(names: list[str]) -> int:
    if not GROUPS.keys() >= set(names):
        print(f"usage: mutate.py [{' | '.join(GROUPS)}] ...", file=sys.stderr)
        return 2
    results = [try_group(GROUPS[name]) for name in names or GROUPS]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
