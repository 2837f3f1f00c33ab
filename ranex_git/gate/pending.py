"""Which claims a run still has to do. It is apart from running, which is slow to import."""

import os
from enum import Enum, auto
from typing import NamedTuple

from ranex_git.gate.verdict import Verdict


class Options(NamedTuple):
    claims: tuple[str, ...] = ()  # empty: all that are required
    force: bool = False
    fresh: bool = False
    implied: bool = False  # nobody asked for a run, so claims for other signers are left to them
    jobs: int = max(4, os.cpu_count() or 1)


class Wanted(Enum):
    NOTHING = auto()
    RUN = auto()
    BASELINE = auto()


def wanted(verdict: Verdict, claim: str) -> Wanted:
    holds = verdict.decision.holds
    if holds("met", "claim", claim):
        return Wanted.NOTHING
    if not holds("result", None, claim, "passed"):
        return Wanted.NOTHING if holds("failure", claim, None) else Wanted.RUN
    base = verdict.gathered.baselines.get(claim)
    return Wanted.BASELINE if base and not base.runs and not base.ran else Wanted.NOTHING


def pending(verdict: Verdict, options: Options) -> list[str]:
    names = dict.fromkeys(options.claims or verdict.terms.claims)
    return [n for n in names if options.force or wanted(verdict, n) is not Wanted.NOTHING]
