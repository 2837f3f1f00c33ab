"""Test suites for a gate to run."""

PYTEST = {
    "run": "python -m pytest -q -p no:cacheprovider --junitxml=report.xml",
    "report": {"junit": "report.xml"},
    "env": ["PYTEST_DISABLE_PLUGIN_AUTOLOAD=1"],
}
# It reports what a committed file says, so a test can be about the gate and start no runner.
SCRIPTED = {"run": "cp tests.tap report.tap", "report": {"tap": "report.tap"}}


def tap(*names):
    """The files with which SCRIPTED passes these tests. `name # SKIP` skips one."""
    return {"tests.tap": f"1..{len(names)}\n" + "".join(f"ok - {name}\n" for name in names)}
