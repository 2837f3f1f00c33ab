"""One run of a check, in words."""

from ranex_git.kernel.records import Run
from ranex_git.text import plural


def sentence(run: Run) -> str:
    ended = "timed out" if run.exit is None else f"exit {run.exit}"
    counts = {"failed": run.failed.size, "skipped": run.skipped.size}
    facts = [
        "passed" if run.passed else f"failed ({ended})",
        *([plural(run.tests.size, "test")] if run.tests.size else []),
        *(f"{size} {word}" for word, size in counts.items() if size),
        *([f"changed {plural(run.modified.size, 'tracked file')}"] if run.modified.size else []),
        *([f"report {run.report}"] if run.report else []),
        f"{run.milliseconds / 1000:.1f} s",
        "sandboxed" if run.sandboxed else "no sandbox",
    ]
    return ", ".join(facts)
