"""Finding the test runner in the scripts of a package.json, and making it write a report."""

import json
import re
import shlex
from enum import StrEnum
from typing import NamedTuple

from ranex_git.onboard.projects import shell
from ranex_git.onboard.projects.project import REPORT
from ranex_git.store.objects import object_id

_TAP = "ranex-report.tap"
# jest has no reporter for JUnit or TAP, and jest-junit shows a todo as a test that passed.
_JEST_REPORTER = "node_modules/.cache/ranex.cjs"
JEST_SETUP = (
    "mkdir -p node_modules/.cache && echo 'module.exports = class { onRunComplete(_, run) {"
    " const lines = run.testResults.flatMap(f => f.testResults.map(t =>"
    ' (t.status == "failed" ? "not ok - " : "ok - ")'
    ' + (f.testFilePath + "::" + t.fullName).replace(/#|(?!.)[^]/g, " ")'
    ' + (/^(pass|fail)ed$/.test(t.status) && !t.failing ? "" : " # SKIP")));'
    f' require("fs").writeFileSync("{_TAP}",'
    ' [...lines, "1.." + lines.length].join(require("os").EOL)) } }'
    f"' >{_JEST_REPORTER}"
)
# node's own would overwrite the report of an earlier command, and its JUnit hides a parent's skip.
_NODE_REPORTER = "node_modules/.cache/ranex-node.cjs"
NODE_SETUP = (
    "mkdir -p node_modules/.cache && echo 'module.exports = async function* (events) {"
    ' let text = ""; for await (const part of require("node:test/reporters").tap(events))'
    f' text += part; require("fs").appendFileSync(__dirname + "/../../{_TAP}", text) }}'
    f"' >{_NODE_REPORTER}"
)
MAX_SCRIPTS = 100  # followed from one script


class Manager(StrEnum):
    NPM = "npm"
    PNPM = "pnpm"
    YARN = "yarn"
    BERRY = "yarn 2+"

    @property
    def program(self) -> str:
        return self.split()[0]


class Runner(StrEnum):
    NODE = "node --test"
    JEST = "jest"
    VITEST = "vitest"
    MOCHA = "mocha"
    TAPE = "tape"

    @property
    def report(self) -> dict[str, str]:
        return {"junit": REPORT} if self in (Runner.VITEST, Runner.MOCHA) else {"tap": _TAP}

    @property
    def setup(self) -> list[str]:
        return {Runner.NODE: [NODE_SETUP], Runner.JEST: [JEST_SETUP]}.get(self, [])


class Reporting(NamedTuple):
    runner: Runner | None
    command: str
    caveats: tuple[str, ...] = ()


_FLAGS = {
    Runner.NODE: "--test-reporter=spec --test-reporter-destination=stdout"
    f' --test-reporter="$PWD/{_NODE_REPORTER}" --test-reporter-destination=stdout',
    Runner.JEST: f"--reporters=default --reporters=./{_JEST_REPORTER}",
    Runner.VITEST: f"--run --reporter=default --reporter=junit --outputFile.junit={REPORT}",
    Runner.MOCHA: f"--reporter xunit --reporter-option output={REPORT}",
}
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
    r"(?P<wrapper>(?:c8|nyc|cross-env) .*?)?"
    r"(?P<program>npm|pnpm|yarn|node --run)(?: run| run-script)?(?: -s)? (?P<script>[\w:.-]+)"
)
_OWN_REPORTER = re.compile(r"\s--test-reporter(?:-destination)?[= ]\S+")


_COPIED = (
    "it runs a copy of the script that asks for a report, and the script too once that changes"
)
_PARTLY = "only its first test command gives a report, so skips in the others go unseen"


def _runner(step: str) -> Runner | None:
    if len(step) > _MAX_STEP or not shell.is_simple(step):
        return None
    return next((runner for runner, pattern in _RUNNERS.items() if pattern.match(step)), None)


def _with_flags(step: str, runner: Runner) -> str:
    if runner is not Runner.NODE:
        return f"{step} {_FLAGS[runner]}"
    # node takes no options after a file name.
    return re.sub(r"\s--test(?=\s|$)", rf"\g<0> {_FLAGS[runner]}", _OWN_REPORTER.sub("", step))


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

    def _called(self, name: str) -> list[str]:
        """A script, and those that it calls."""
        names = [name]
        for each in names:
            for callee in filter(None, map(self._callee, shell.steps(self._scripts.get(each, "")))):
                if callee not in names and len(names) < MAX_SCRIPTS:
                    names.append(callee)
        return names

    def reached(self, name: str) -> list[str]:
        """The commands that a script runs, through the scripts that it calls."""
        steps = (s for each in self._called(name) for s in shell.steps(self._scripts.get(each, "")))
        return [step for step in steps if not self._callee(step)]

    def can_fail(self, name: str) -> bool:
        whole = self._scripts.get(name, "")
        return shell.can_fail(whole) and any(map(shell.can_fail, self.reached(name)))

    def reporting(self, name: str) -> Reporting:
        """A command that runs the script, with a report from its first known runner."""
        reached, call = self.reached(name), self.call(name)
        known = [(step, runner) for step in reached if (runner := _runner(step))]
        if not known or any(step.startswith("cd ") for step in reached):
            return Reporting(None, call)
        step, runner = known[0]
        partly = (_PARTLY,) * (len({each for _, each in known}) > 1)
        if runner is Runner.TAPE:
            return Reporting(runner, f"{call} >{_TAP} || {{ cat {_TAP}; false; }}", partly)
        if runner is Runner.NODE and not re.search("NODE_OPTIONS|--test-reporter", str(reached)):
            options = _FLAGS[runner].replace('"', '\\"')
            return Reporting(runner, f'NODE_OPTIONS="{options}" {call}', partly)
        partly = (_PARTLY,) * (len(known) > 1)
        if self._ends_with(name, step, runner):
            return Reporting(runner, self.call(name, _FLAGS[runner]), partly)
        copy = " && ".join(self._spelled_out(name, step, runner, ()))
        if _FLAGS[runner] not in copy:
            return Reporting(None, call)
        if self._manager is Manager.BERRY:
            copy = f"yarn exec {shlex.quote(copy)}"
        else:
            copy = f'export PATH="$PWD/node_modules/.bin:$PATH" && {copy}'
        command = f"{{ {self._unchanged(name)} || {call}; }} && {copy}"
        return Reporting(runner, command, (_COPIED, *partly))

    def _unchanged(self, name: str) -> str:
        """A shell test that the script, with its hooks and all that it calls, is as it is now."""
        names = [hook + each for each in self._called(name) for hook in ("pre", "", "post")]
        now = ",".join(self._scripts.get(each, "") for each in names) + "\n"
        program = f'{json.dumps(names)}.map(n => require("./package.json").scripts[n]).join()'
        digest = object_id("blob", now.encode(errors="replace"))
        return f'[ "$(node -p {shlex.quote(program)} | git hash-object --stdin)" = {digest} ]'

    def _ends_with(self, name: str, step: str, runner: Runner) -> bool:
        """Whether arguments to the script reach the runner as options."""
        return runner is not Runner.NODE and shell.steps(self._scripts[name])[-1] == step

    def _spelled_out(
        self, name: str, wanted: str, runner: Runner, callers: tuple[str, ...]
    ) -> list[str]:
        steps = []
        for step in shell.steps(self._scripts[name]):
            callee, call = self._callee(step), _CALL.fullmatch(step)
            if step == wanted:
                steps.append(_with_flags(step, runner))
            elif not (callee and call) or callee in callers or wanted not in self.reached(callee):
                steps.append(step)
            elif self._ends_with(callee, wanted, runner):
                dashes = "" if call["program"] in ("pnpm", "yarn") else " --"
                steps.append(_with_flags(step + dashes, runner))
            elif call["wrapper"]:
                steps.append(step)
            else:
                steps += self._spelled_out(callee, wanted, runner, (*callers, name))
        return [*self._hook(f"pre{name}"), *steps, *self._hook(f"post{name}")]

    def _hook(self, name: str) -> list[str]:
        runs = name in self._scripts and self._manager is not Manager.BERRY
        return [self.call(name)] if runs else []
