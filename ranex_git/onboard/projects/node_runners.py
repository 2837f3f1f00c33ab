"""Making a Node test runner write a report, without touching the script that starts it.

A claim's `setup` writes a small module, and its `run` names that in NODE_OPTIONS. So the claim
follows the script as it changes, and each start of the runner adds to one report.
"""

import json
from enum import StrEnum

from ranex_git.onboard.projects.project import REPORT

TAP = "ranex-report.tap"
_MODULE = "node_modules/.cache/ranex.cjs"
_HEAD = 'const fs = require("fs"), top = __dirname + "/../../";'
# node's own reporters overwrite their file, and its JUnit hides the skip of a parent test.
_NODE = (
    'module.exports = async function* (events) { let text = "";'
    ' for await (const part of require("node:test/reporters").tap(events)) text += part;'
    f' fs.appendFileSync(top + "{TAP}", text) }};'
)
# jest has no reporter for JUnit or TAP, and jest-junit shows a todo as a test that passed.
_JEST = (
    "module.exports = class { onRunComplete(_, run) {"
    " const lines = run.testResults.flatMap(f => f.testResults.map(t =>"
    ' (t.status == "failed" ? "not ok - " : "ok - ")'
    ' + (f.testFilePath + "::" + t.fullName).replace(/#|(?!.)[^]/g, " ")'
    ' + (/^(pass|fail)ed$/.test(t.status) && !t.failing ? "" : " # SKIP")));'
    f' fs.appendFileSync(top + "{TAP}",'
    ' ["TAP version 13", ...lines, "1.." + lines.length, ""].join(require("os").EOL)) } };'
)
# The suites of this start of the runner join those of the earlier ones.
_JOIN = (
    ' process.on("exit", () => { const inner = file => fs.existsSync(file)'
    ' ? fs.readFileSync(file, "utf8").replace(/<([?]xml|[/]?testsuites)[^>]*>/g, "") : "";'
    f' fs.writeFileSync(top + "{REPORT}",'
    f' "<testsuites>" + inner(top + "{REPORT}") + inner(file) + "</testsuites>");'
    " fs.rmSync(file, {force: true}) })"
)


class Runner(StrEnum):
    NODE = "node --test"
    JEST = "jest"
    VITEST = "vitest"
    MOCHA = "mocha"
    TAPE = "tape"

    @property
    def report(self) -> dict[str, str]:
        return {"junit": REPORT} if self in (Runner.VITEST, Runner.MOCHA) else {"tap": TAP}


# The last option ends with the path of jest's reporter, or of the others' report.
_FLAGS = {
    Runner.JEST: "--reporters=default --reporters=",
    Runner.VITEST: "--run --reporter=default --reporter=junit --outputFile.junit=",
    Runner.MOCHA: "--reporter xunit --reporter-option output=",
}


def flags(runner: Runner) -> str | None:
    """For a script that sets NODE_OPTIONS itself, and whose arguments reach the runner."""
    path = f'"$PWD"/{_MODULE}' if runner is Runner.JEST else REPORT
    return _FLAGS[runner] + path if runner in _FLAGS else None


def _asking(runner: Runner) -> str:
    """It gives the runner its options, but not a runner that the tests themselves start."""
    *words, last = _FLAGS[runner].split()
    jest = runner is Runner.JEST
    return (
        f"if (/[/]_?{runner}([.][cm]?js)?$/.test(process.argv[1]) && !process.env.REPORT_ASKED) {{"
        f" const file = __filename{'' if jest else ' + process.pid'}; process.env.REPORT_ASKED = 1;"
        f" process.argv.push({json.dumps(words)[1:-1]}, {json.dumps(last)} + file);"
        f"{'' if jest else _JOIN} }}"
    )


def setup(runner: Runner, preloaded: bool) -> list[str]:
    parts = {Runner.NODE: [_NODE], Runner.JEST: [_JEST]}.get(runner, [])
    parts += [_asking(runner)] if preloaded and runner in _FLAGS else []
    written = f"echo '{' '.join([_HEAD, *parts])}' >{_MODULE}"
    return ["mkdir -p node_modules/.cache", written] if parts else []


def node_options(runner: Runner, own_reporters: int) -> str:
    """`own_reporters` is how many the script gives `node --test`, with no destination."""
    module, to_log = f'\\"$PWD/{_MODULE}\\"', "--test-reporter-destination=stdout"
    if runner is not Runner.NODE:
        return f'NODE_OPTIONS="--require {module}"'
    shown = [to_log] * own_reporters or ["--test-reporter=spec", to_log]
    return f'NODE_OPTIONS="--test-reporter={module} {to_log} {" ".join(shown)}"'
