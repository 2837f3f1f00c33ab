"""Finding the test runner in the scripts of a package.json."""

import re
import shlex
from enum import StrEnum
from typing import NamedTuple

from ranex_git.onboard.projects import node_runners, shell
from ranex_git.onboard.projects.node_runners import TAP, Runner
from ranex_git.onboard.projects.project import NO_REPORT

MAX_SCRIPTS = 100  # followed from one script


class Manager(StrEnum):
    NPM = "npm"
    PNPM = "pnpm"
    YARN = "yarn"
    BERRY = "yarn 2+"

    @property
    def program(self) -> str:
        return self.split()[0]


class Reporting(NamedTuple):
    command: str
    reason: str
    report: dict[str, str] | None = None
    setup: tuple[str, ...] = ()


# What can stand before a runner: variables, and programs that pass their arguments on.
_WRAPPERS = (
    r"(?:\w+=\S*+\s+)*+"
    r"(?:(?:cross-env|env|npx|c8|nyc|node|dotenv|yarn|pnpm|(?:\S*/)(?:c8|nyc))\s+(?:\S+\s+)*?)?"
)
_RUNNERS = {
    Runner.NODE: re.compile(_WRAPPERS + r"(?:node|tsx)\s+(?:\S+\s+)*?--test(?=\s|$)"),
    Runner.JEST: re.compile(_WRAPPERS + r"(?:\S*/)?jest(?:\.js)?(?=\s|$)"),
    Runner.VITEST: re.compile(_WRAPPERS + r"(?:\S*/)?vitest(?=\s|$)"),
    Runner.MOCHA: re.compile(_WRAPPERS + r"(?:\S*/)?_?mocha(?:\.js)?(?=\s|$)"),
    Runner.TAPE: re.compile(_WRAPPERS + r"(?:\S*/)?tape(?=\s|$)"),
}
_MAX_STEP = 1000  # characters; a longer step is not searched for a runner
_CALL = re.compile(
    r"(?:(?:c8|nyc|cross-env) .*?)?"
    r"(?:npm|pnpm|yarn|node --run)(?: run| run-script)?(?: -s)? (?P<script>[\w:.-]+)"
)


def _runner(step: str) -> Runner | None:
    if len(step) > _MAX_STEP or not shell.is_simple(step):
        return None
    return next((runner for runner, pattern in _RUNNERS.items() if pattern.match(step)), None)


def _own_reporters(step: str) -> int:
    return len(re.findall(r"--test-reporter[= ]", step)) - step.count("--test-reporter-destination")


class Scripts:
    def __init__(self, scripts: dict[str, object], manager: Manager) -> None:
        self._scripts = {name: text for name, text in scripts.items() if isinstance(text, str)}
        self._manager = manager

    def call(self, name: str, flags: str = "") -> str:
        verb = "test" if name == "test" else f"run {shlex.quote(name)}"
        dashes = " --" if flags and self._manager is Manager.NPM else ""
        return f"{self._manager.program} {verb}{dashes} {flags}".rstrip()

    def _callee(self, step: str) -> str | None:
        match = _CALL.fullmatch(step)
        return match["script"] if match and match["script"] in self._scripts else None

    def reached(self, name: str) -> list[str]:
        """The commands that a script runs, through the scripts that it calls."""
        names, found = [name], []
        for each in names:
            for step in shell.steps(self._scripts.get(each, "")):
                callee = self._callee(step)
                if callee is None:
                    found.append(step)
                elif callee not in names and len(names) < MAX_SCRIPTS:
                    names.append(callee)
        return found

    def can_fail(self, name: str) -> bool:
        whole = self._scripts.get(name, "")
        return shell.can_fail(whole) and any(map(shell.can_fail, self.reached(name)))

    def reporting(self, name: str) -> Reporting:
        """A command that runs the script, with a report from its first known runner."""
        reached, call = self.reached(name), self.call(name)
        known = [(step, runner) for step in reached if (runner := _runner(step))]
        if not known:
            return Reporting(call, f"whose runner is unknown: {NO_REPORT}")
        runner = known[0][1]
        covered = [step for step, each in known if each is runner]
        own = set(map(_own_reporters, covered))
        preloaded = "NODE_OPTIONS" not in " ".join(reached) and len(own) == 1
        last, flags = shell.steps(self._scripts[name])[-1], node_runners.flags(runner)
        if runner is Runner.TAPE:
            command = f"{call} >{TAP} || {{ cat {TAP}; false; }}"
        elif preloaded:
            command = f"{node_runners.node_options(runner, own.pop())} {call}"
        elif flags and last in covered:
            command, covered = self.call(name, flags), [last]
        else:
            return Reporting(call, f"whose own options leave no way to get a report: {NO_REPORT}")
        partly = "; skips in its other test commands go unseen" * (len(covered) < len(known))
        setup = tuple(node_runners.setup(runner, preloaded))
        return Reporting(command, f"which runs {runner}{partly}", runner.report, setup)
