"""Timing whole processes. Rivals take turns, so a noisy machine slows them all alike."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

# A child's peak memory counts its parent's, so a small parent does the asking.
_PEAK = """
import os, sys
quiet = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_WRONLY, 0) for fd in (1, 2)]
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
print(os.wait4(child, 0)[2].ru_maxrss)
"""


class Work(NamedTuple):
    folder: Path
    argv: Sequence[str]
    exit: int = 0
    prepare: Callable[[], str | None] = lambda: None  # not timed; it returns the input, if any


class Timing(NamedTuple):
    seconds: float
    starts: float
    megabytes: float


def _once(work: Work, launcher: Sequence[str] = ()) -> tuple[float, str]:
    given = work.prepare() or ""
    began = time.perf_counter()
    done = subprocess.run(
        [*launcher, *work.argv], cwd=work.folder, input=given, capture_output=True, text=True
    )
    seconds = time.perf_counter() - began
    if done.returncode != (0 if launcher else work.exit):
        sys.exit(f"{work.argv} exited {done.returncode}:\n{done.stdout}{done.stderr}")
    return seconds, done.stdout


def compare(works: dict[str, Work], rounds: int = 21) -> dict[str, Timing]:
    """Print and return each median, after one round that warms caches and measures memory."""
    start = Work(Path(), [sys.executable, "-c", "pass"])
    for work in works.values():
        _once(work)
    peaks = {n: int(_once(w, [sys.executable, "-Sc", _PEAK])[1]) / 1024 for n, w in works.items()}
    samples: dict[str, list[float]] = {name: [] for name in works}
    starts = []
    for _ in range(rounds):
        for name, work in works.items():
            samples[name].append(_once(work)[0])
            starts.append(_once(start)[0])
    unit, found = statistics.median(starts), {}
    for name, taken in samples.items():
        median = statistics.median(taken)
        found[name] = Timing(median, median / unit, peaks[name])
        print(f"{name:48}{median * 1000:8.0f} ms{median / unit:8.1f} starts{peaks[name]:6.0f} MB")
    return found


def ratio(what: str, value: float, most: float | None = None, least: float | None = None) -> None:
    goal = f"at most {most}" if most else f"at least {least}" if least else ""
    missed = (most and value > most) or (least and value < least)
    verdict = f"  ({goal}: {'MISSED' if missed else 'met'})" if goal else ""
    print(f"  => {what}: {value:.2f}{verdict}", flush=True)
