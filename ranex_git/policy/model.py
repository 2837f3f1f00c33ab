"""A policy as immutable values, with every role already expanded to its principals."""

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from ranex_git import globs

FOLDER = ".ranex"
PATH = f"{FOLDER}/policy.yaml"


class ReportFormat(StrEnum):
    JUNIT = "junit"
    TAP = "tap"
    SARIF = "sarif"


class Report(NamedTuple):
    format: ReportFormat
    pattern: str  # a path or glob, from the root of the checkout


class Claim(NamedTuple):
    name: str
    run: tuple[str, ...]  # argv; a string in the policy becomes ("sh", "-c", string)
    setup: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    fresh: bool = False
    reports: tuple[Report, ...] = ()
    inputs: tuple[str, ...] = ()
    history: bool = False
    env: tuple[str, ...] = ()  # NAME passes the caller's value through; NAME=VALUE sets it
    timeout: float = 3600
    sandbox_required: bool = False
    network: bool = True
    # The fields above affect a run and make up the digest. Those below judge its record.
    digest: str = ""
    allow_skips: tuple[str, ...] = ()
    allow_missing: tuple[str, ...] = ()
    by: frozenset[str] | None = None  # None: any principal

    @property
    def lists_tests(self) -> bool:
        return any(report.format is not ReportFormat.SARIF for report in self.reports)


class ReviewRule(NamedTuple):
    by: frozenset[str]
    quorum: int
    intent_required: bool
    binds_change: bool


class Gate(NamedTuple):
    name: str
    refs: tuple[str, ...]
    require: tuple[str, ...]
    review: ReviewRule | None
    protect: Mapping[str, frozenset[str]]  # path pattern to its guardians


class Policy(NamedTuple):
    principals: tuple[str, ...]
    keys: Mapping[bytes, str]  # SSH public key blob to its principal
    emails: Mapping[str, str]  # case-folded address to its principal
    owners: frozenset[str]
    claims: Mapping[str, Claim]
    gates: tuple[Gate, ...]

    def gates_for(self, ref: str) -> tuple[Gate, ...]:
        return tuple(gate for gate in self.gates if globs.names(gate.refs)(ref))

    def asks_no_less(self, ref: str, other: str) -> bool:
        return all(gate in self.gates_for(ref) for gate in self.gates_for(other))
