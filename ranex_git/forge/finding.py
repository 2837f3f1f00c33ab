"""One thing that `doctor` has to say."""

from enum import StrEnum
from typing import NamedTuple


class Level(StrEnum):
    ok = "ok"
    warning = "warning"
    problem = "problem"


class Finding(NamedTuple):
    level: Level
    message: str
    fix: str = ""
