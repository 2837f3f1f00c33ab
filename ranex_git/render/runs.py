"""One run of a check, in words."""

from ranex_git.kernel.records import Run
from ranex_git.text import plural


def _result(run: Run) -> list[str]:
    """Tests that pass are not yet a claim that does: others may be skipped or gone."""
    tests = [plural(run.tests.size, "test")] if run.tests.size else []
    if run.passed:
        return [" ".join([*tests, "passed"])]
    return ["failed (timed out)" if run.exit is None else f"failed (exit {run.exit})", *tests]


def sentence(run: Run) -> str:
    counts = {"failed": run.failed.size, "skipped": run.skipped.size}
    facts = [
        *_result(run),
        *(f"{size} {word}" for word, size in counts.items() if size),
        *([f"changed {plural(run.modified.size, 'tracked file')}"] if run.modified.size else []),
        *([f"report {run.report}"] if run.report else []),
        f"{run.milliseconds / 1000:.1f} s",
        "sandboxed" if run.sandboxed else "no sandbox",
    ]
    return ", ".join(facts)
