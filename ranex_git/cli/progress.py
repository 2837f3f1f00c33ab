"""Running checks with someone watching."""

import signal
import sys
import threading
import time
from collections.abc import Sequence

from ranex_git.checks.model import Observation
from ranex_git.cli import output, signing
from ranex_git.errors import CouldNotRun, RanexError
from ranex_git.gate import running
from ranex_git.gate.pending import Options
from ranex_git.gate.verdict import Verdict
from ranex_git.kernel.records import Run
from ranex_git.records import sshsig
from ranex_git.render import runs, text
from ranex_git.text import printable, some

TAIL = 30
_CLEAR = "\r\033[K"
_TICK, _HEARTBEAT = 0.2, 60.0  # seconds between updates, with a terminal and without


class Watcher:
    """A terminal gets one live line; a log gets a line for each event, and one a minute."""

    def __init__(self, verbose: bool) -> None:
        self._verbose = verbose
        self._width = output.style(sys.stderr).width
        self._lock = threading.Lock()
        self._since: dict[str, float] = {}
        self._latest = b""
        self._partial: dict[str, bytes] = {}
        self._done = threading.Event()

    def _say(self, *lines: str) -> None:
        with self._lock:
            sys.stderr.write(_CLEAR if self._width else "")
            output.say(lines, sys.stderr)

    def _tick(self) -> None:
        while not self._done.wait(_TICK if self._width else _HEARTBEAT):
            now = time.monotonic()
            status = ", ".join(f"{name} {now - t:.0f} s" for name, t in self._since.copy().items())
            if status and not self._width:
                self._say(f"still running: {status}")
            elif status and self._width:
                line = " | ".join([status, *text.log_tail(self._latest, 1)]).expandtabs(1)
                with self._lock:
                    sys.stderr.write(_CLEAR + line[: self._width - 1])
                    sys.stderr.flush()

    def __enter__(self) -> "Watcher":
        threading.Thread(target=self._tick, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._say()

    def waiting(self, title: str) -> None:
        self._say(f"{title}: waiting for another run")

    def started(self, title: str) -> None:
        self._since[title] = time.monotonic()
        if not self._width:
            self._say(f"{title}: running")

    def output(self, title: str, data: bytes) -> None:
        self._latest = data[-1024:]
        if self._verbose:
            whole, _, rest = (self._partial.get(title, b"") + data).rpartition(b"\n")
            self._partial[title] = rest[-1 << 16 :]
            self._say(*(f"{title} | {line}" for line in text.log_tail(whole)))

    def _ended(self, title: str, log: bytes, *sentences: str) -> None:
        self._since.pop(title, None)
        shown = self._partial.pop(title, b"") if self._verbose else log
        tail = (f"  | {line}" for line in text.log_tail(shown, TAIL))
        self._say(*tail, *(f"{title}: {printable(s)}" for s in sentences if s))

    def finished(self, title: str, run: Run, seen: Observation) -> None:
        explanation = seen.results.explanation if seen.results else ""
        self._ended(title, b"" if run.passed else seen.log, runs.sentence(run), explanation)

    def could_not_run(self, title: str, error: CouldNotRun) -> None:
        fix = error.fix and f"fix: {error.fix}"
        self._ended(title, error.log, f"could not run: {error.message}", fix)


def stop_on_signals() -> None:
    """A closed terminal or a cancelled job ends the checks as Ctrl-C does."""
    for number in signal.SIGTERM, signal.SIGHUP:
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)


def run(
    verdict: Verdict, names: Sequence[str], options: Options, key: str | None, verbose: bool
) -> None:
    signer = signing.signer(verdict, key)
    principal = verdict.terms.policy.keys.get(signer.public)
    allowed = {name: verdict.terms.claims[name].by for name in names if principal}
    theirs = {name: by for name, by in allowed.items() if by and principal not in by}
    if options.implied:
        names, theirs = [name for name in names if name not in theirs], {}
    if not principal and not options.force:  # those records count once the key is enrolled
        mine, refused = sshsig.fingerprint(signer.public), verdict.evaluation.evidence.rejections
        names = [n for n in names if not any((r.claim, r.signer) == (n, mine) for r in refused)]
    for name, by in theirs.items():
        message = f"{name} counts only when run by {some(sorted(by))}"
        output.warn(RanexError(f"{message}, and this key is {principal}'s"))
    stop_on_signals()
    with Watcher(verbose) as watcher:
        running.run(verdict, names, signer, options, watcher)
