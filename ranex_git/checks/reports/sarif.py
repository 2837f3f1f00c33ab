"""SARIF 2.1: errors that are not suppressed block."""

import json
from collections.abc import Iterator
from typing import Any, BinaryIO
from urllib.parse import unquote

from ranex_git.checks.model import Problem
from ranex_git.checks.reports.listing import MEGABYTE, UNNAMED, BadReport, Listing, oversized

MAX_BYTES = 64 * MEGABYTE
MAX_CONTAINERS = 1_000_000
MAX_VALUES = 2_000_000

_LEVELS = ("none", "note", "warning", "error")
_NOTIFICATIONS = ("toolExecutionNotifications", "toolConfigurationNotifications")

Json = dict[str, Any]


def _indexed(items: list[Json], index: int | None) -> Json | None:
    """SARIF writes an absent index as -1."""
    if not isinstance(index, int | None):
        raise ValueError(f"the index {index!r} is not an integer")
    return items[index] if index is not None and 0 <= index < len(items) else None


def _by_key(items: list[Json], *keys: str) -> dict[str, Json]:
    return {item[key]: item for item in items for key in keys if key in item}


class _Rules:
    """A run's rules, which a result can refer to in several ways."""

    def __init__(self, run: Json) -> None:
        self._driver = run["tool"]["driver"]
        self._extensions = run["tool"].get("extensions") or []
        components = [*self._extensions, self._driver]
        self._components = _by_key(components, "name", "guid")
        self._own = {id(c): _by_key(c.get("rules") or [], "id", "guid") for c in components}
        self._all = {key: rule for own in self._own.values() for key, rule in own.items()}
        self._overrides = {
            (index, self.find(override["descriptor"]).get("id")): override["configuration"]
            for index, invocation in enumerate(run.get("invocations") or [])
            for override in invocation.get("ruleConfigurationOverrides") or []
        }

    def find(self, reference: Json) -> Json:
        owner = reference.get("toolComponent") or {}
        component = (
            _indexed(self._extensions, owner.get("index"))
            or self._components.get(owner.get("guid") or owner.get("name", ""))
            or self._driver
        )
        own = self._own[id(component)]
        key = reference.get("guid") or reference.get("id") or ""
        return (
            _indexed(component.get("rules") or [], reference.get("index"))
            or own.get(key)
            or own.get(key.rpartition("/")[0])
            or self._all.get(key)
            or reference
        )

    def of(self, result: Json) -> Json:
        short = {"id": result.get("ruleId"), "index": result.get("ruleIndex")}
        return self.find(short | (result.get("rule") or {}))

    def level(self, result: Json) -> str:
        level: str | None = result.get("level")
        if level is None and result.get("kind", "fail") != "fail":
            return "none"
        if level is None:
            rule = self.of(result)
            invocation = max((result.get("provenance") or {}).get("invocationIndex", 0), 0)
            override = self._overrides.get((invocation, rule.get("id")), {})
            level = ((rule.get("defaultConfiguration") or {}) | override).get("level", "warning")
        if level not in _LEVELS:
            raise ValueError(f"{level!r} is not a level")
        return level


def _suppressed(result: Json) -> bool:
    statuses = (each.get("status") for each in result.get("suppressions") or [])
    return any(status in (None, "accepted") for status in statuses)


def _name(result: Json, rule: Json, run: Json) -> str:
    name = result.get("ruleId") or rule.get("id") or UNNAMED
    place = (result.get("locations") or [{}])[0].get("physicalLocation") or {}
    artifact = place.get("artifactLocation") or {}
    listed = _indexed(run.get("artifacts") or [], artifact.get("index")) or {}
    if uri := artifact.get("uri") or listed.get("location", {}).get("uri"):
        line = (place.get("region") or {}).get("startLine")
        name = unquote(uri.removeprefix("file://")) + (f":{line}" if line else "") + f"::{name}"
    return str(name).replace("\0", "\\x00")


def _gap(run: Json) -> str:
    for invocation in run.get("invocations") or []:
        if invocation.get("executionSuccessful", True) is not True:
            return "says that the tool failed"
        notifications = (each for kind in _NOTIFICATIONS for each in invocation.get(kind) or [])
        if any(each.get("level") == "error" for each in notifications):
            return "says that the tool met an error, so its analysis may be partial"
    if not isinstance(run.get("results"), list):
        return "has no `results`, so the analysis did not start"
    if (run.get("externalPropertyFileReferences") or {}).get("results"):
        return "keeps results in other files"
    return ""


def findings(run: Json) -> Iterator[tuple[str, str]]:
    """The name and level of each result; the level of a suppressed one is `suppressed`."""
    rules = _Rules(run)
    for result in run.get("results") or []:
        if result.get("baselineState") != "absent":
            level = "suppressed" if _suppressed(result) else rules.level(result)
            yield _name(result, rules.of(result), run), level


def _load(file: BinaryIO) -> Any:
    data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise oversized(f"{MAX_BYTES // MEGABYTE} MB")
    if data.count(b"{") + data.count(b"[") > MAX_CONTAINERS or data.count(b",") > MAX_VALUES:
        raise oversized(f"{MAX_CONTAINERS:,} objects and arrays, or {MAX_VALUES:,} values")
    try:
        return json.loads(data)
    except RecursionError:
        raise oversized("nesting that JSON can have") from None
    except ValueError as error:
        raise BadReport(Problem.UNREADABLE, f"is cut short or is not JSON: {error}") from None


def read(file: BinaryIO, prefix: str, listing: Listing) -> None:
    log = _load(file)
    try:
        if not log["version"].startswith("2.1"):
            raise ValueError(f"its version is {log['version']}")
        if not log["runs"]:
            listing.incomplete("has no runs")
        for run in log["runs"] or []:
            listing.incomplete(_gap(run))
            for name, level in findings(run):
                if level == "error":
                    listing.add_finding(prefix + name)
    except KeyError as error:
        raise BadReport(Problem.UNREADABLE, f"is not SARIF 2.1: {error} is missing") from None
    except (AttributeError, TypeError, ValueError) as error:
        raise BadReport(Problem.UNREADABLE, f"is not SARIF 2.1: {error}") from None
