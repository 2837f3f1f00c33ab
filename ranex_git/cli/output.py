"""Writing results to standard output, and everything else to standard error."""

import os
import sys
from collections.abc import Iterable
from typing import TextIO

from ranex_git import canonical
from ranex_git.errors import RanexError
from ranex_git.gate.account import Account, account
from ranex_git.gate.verdict import Verdict
from ranex_git.kernel.evaluate import Outcome
from ranex_git.render import sentences, text
from ranex_git.text import printable

NO_VERDICT = 2
EXIT = {Outcome.PASS: 0, Outcome.FAIL: 1, Outcome.NOT_PROVEN: 3}


def style(stream: TextIO | None = None) -> text.Style:
    stream = stream or sys.stdout
    if not stream.isatty() or os.environ.get("TERM") == "dumb":
        return text.Style()
    return text.Style(
        not os.environ.get("NO_COLOR"), os.get_terminal_size(stream.fileno())[0] or None
    )


def say(lines: Iterable[str], stream: TextIO | None = None) -> None:
    """The lines are written as they are: whoever made them made users' text printable."""
    (stream or sys.stdout).writelines(line + "\n" for line in lines)


def note(message: str) -> None:
    sys.stderr.write(printable(message, keep="\n") + "\n")


def complain(error: RanexError, level: str = "error") -> None:
    fixes = "".join(f"\nfix: {fix}" for fix in error.fix.splitlines())
    note(f"git ranex: {level}: {error.message}{fixes}")


def warn(error: RanexError) -> None:
    complain(error, "warning")


def emit(data: object) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(canonical.dumps(data) + b"\n")


def as_data(verdict: Verdict) -> Account:
    """The verdict as `--json` prints it."""
    return sentences.with_reason(account(verdict))


def report(verdict: Verdict, as_json: bool = False, stream: TextIO | None = None) -> int:
    """Print a verdict, and return its exit code."""
    if as_json:
        emit(as_data(verdict))
    else:
        say(text.verdict(account(verdict, proof=False), style(stream)), stream)
    return EXIT[verdict.outcome]
