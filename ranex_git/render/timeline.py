"""An audit's landings laid out in time."""

import time
from collections import Counter
from itertools import groupby
from typing import NamedTuple

from ranex_git.render import history
from ranex_git.render.history import AuditData, Flag, LandingData

COLUMNS = 60
_LAST_SECOND = 253_402_300_799  # git takes dates past the year 9999


class Bar(NamedTuple):
    column: int
    size: int
    start: int


class Lane(NamedTuple):
    name: str
    total: int
    bars: list[Bar]


class Chart(NamedTuple):
    columns: int
    first: int
    last: int
    lanes: list[Lane]


def day(seconds: int, form: str = "%Y-%m-%d") -> str:
    return time.strftime(form, time.gmtime(min(max(seconds, 0), _LAST_SECOND)))


def chart(audit: AuditData) -> Chart:
    """A lane for the landings that replay and one for each flag, so no flag hides in a crowd."""
    times: dict[str, list[int]] = {
        "replayed": [one["time"] for one in audit["landings"] if one["replay"]["stands"]],
        **{flag: [] for flag in Flag},
    }
    for flag, commit, _ in history.flagged(audit):
        times[flag].append(commit["time"])
    every = [moment for lane in times.values() for moment in lane] or [0]
    first, last = min(every), max(every)
    step = (last - first) // COLUMNS + 1

    def bars(moments: list[int]) -> list[Bar]:
        sizes = Counter((moment - first) // step for moment in moments)
        return [Bar(column, size, first + column * step) for column, size in sorted(sizes.items())]

    lanes = [Lane(name, len(moments), bars(moments)) for name, moments in times.items()]
    return Chart((last - first) // step + 1, first, last, lanes)


def months(audit: AuditData) -> list[tuple[str, list[LandingData]]]:
    """The landings of each month, newest first."""
    newest = sorted(audit["landings"], key=lambda one: one["time"])[::-1]
    return [(m, list(run)) for m, run in groupby(newest, lambda one: day(one["time"], "%Y-%m"))]
