"""Remove each condition of the gate in turn, and show that some test fails without it.

    python tools/mutate.py [GROUP ...]

The tests are collected once. Each mutant is a temporary copy of the file, loaded by a forked
process, so the checkout is never changed. Exits 1 and names the mutants that no test notices.
"""

import ast
import importlib
import os
import re
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType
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


def _weakenings(node: ast.AST) -> Iterator[tuple[ast.expr, ast.expr]]:
    """Each condition that `node` has, with what is left when a check is gone from it."""
    match node:
        case ast.If(test=test) | ast.IfExp(test=test) | ast.match_case(guard=ast.expr() as test):
            yield from ((test, ast.Constant(value)) for value in (False, True))
        case ast.comprehension(ifs=tests):
            yield from ((test, ast.Constant(True)) for test in tests)
        case ast.Return(value=ast.Compare() | ast.BoolOp() | ast.UnaryOp(op=ast.Not()) as test):
            yield test, ast.Constant(True)
        case ast.BoolOp(op=op, values=values):
            for gone in values:
                yield node, ast.BoolOp(op, [value for value in values if value is not gone])
        case ast.Call(func=ast.Name(id="isinstance"), args=[_, ast.BinOp() as kinds]):
            yield from ((kinds, kind) for kind in (kinds.left, kinds.right))
        case ast.Expr(value=ast.Call(func=ast.Attribute(attr="verify" | "check")) as call):
            yield call, ast.Constant(None)


def check_mutants(source: str) -> Iterator[Mutant]:
    lines = source.encode().splitlines(keepends=True)
    for node in ast.walk(ast.parse(source)):
        for old, new in _weakenings(node):
            before = b"".join(lines[: old.lineno - 1]) + lines[old.lineno - 1][: old.col_offset]
            last = (old.end_lineno or old.lineno) - 1
            after = lines[last][old.end_col_offset :] + b"".join(lines[last + 1 :])
            yield Mutant(
                f"{old.lineno}: `{ast.unparse(old)}` as `{ast.unparse(new)}`",
                f"{before.decode()}({ast.unparse(new)}){after.decode()}",
            )


def load_functions(name: str, path: Path) -> None:
    """Each function's code is swapped in place, because the tests have already imported it."""
    module = importlib.import_module(name)
    for code in compile(path.read_text(), path, "exec").co_consts:
        if isinstance(code, CodeType):
            function = getattr(module, code.co_name, None)
            if isinstance(function, FunctionType):
                function.__code__ = code


def _checks(module: str, tests: str) -> Group:
    load = partial(load_functions, f"ranex_git.records.{module}")
    return Group(
        f"ranex_git/records/{module}.py", check_mutants, load, (f"tests/records/test_{tests}.py",)
    )


_RULE_TESTS = tuple(
    f"tests/kernel/test_{name}.py" for name in ("claims", "reviews", "self_approval", "explain")
)
GROUPS = {
    "rules": [Group("ranex_git/kernel/rules.pl", rule_mutants, load_rules, _RULE_TESTS)],
    "admission": [
        *(_checks(module, "admission") for module in ("admission", "envelope", "statement")),
        *(_checks(module, "signatures") for module in ("sshsig", "algorithms")),
    ],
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
    results = [try_group(group) for name in names or GROUPS for group in GROUPS[name]]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
