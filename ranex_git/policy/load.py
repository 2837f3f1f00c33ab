"""Loading a policy in two steps: `parse` validates a file once, and `build` types the result."""

import binascii
from collections.abc import Iterable, Mapping
from typing import Any

from ranex_git import canonical
from ranex_git.policy.model import Claim, Gate, Policy, Report, ReportFormat, ReviewRule

Data = dict[str, Any]
Roles = Mapping[str, frozenset[str]]

_DEFAULTS: Data = Claim._field_defaults
_DIGESTED = Claim._fields[: Claim._fields.index("digest")]
_UNORDERED = ("keep", "inputs", "env", "reports")


def parse(content: bytes, name: str, branch: str | None) -> Data:
    """A valid policy as plain JSON data. With `branch`, it must gate that ref and be amendable."""
    from ranex_git.policy import validate

    document = validate.well_formed(content, name)
    validate.workable(document, build(document.data), branch)
    return dict(document.data)


def build(data: Data) -> Policy:
    """The policy for data that `parse` returned."""
    roles = {name: frozenset(members) for name, members in data["roles"].items()}
    people = data["principals"]
    return Policy(
        principals=tuple(people),
        keys={_blob(key): name for name in people for key in people[name]["keys"]},
        emails={e.casefold(): name for name in people for e in people[name].get("emails", ())},
        owners=roles["owners"],
        claims={name: _claim(name, claim, roles) for name, claim in data.get("claims", {}).items()},
        gates=tuple(_gate(name, gate, roles) for name, gate in data["gates"].items()),
    )


def read(content: bytes, name: str, branch: str | None) -> Policy:
    """Both steps at once."""
    return build(parse(content, name, branch))


def _blob(key: str) -> bytes:
    return binascii.a2b_base64(key.split()[1])


def _signers(names: Iterable[str], roles: Roles) -> frozenset[str]:
    groups = [roles[name] if name in roles else frozenset((name,)) for name in names]
    return groups[0] if len(groups) == 1 else frozenset().union(*groups)


def _command(command: str | list[str]) -> tuple[str, ...]:
    if isinstance(command, list):
        return tuple(command)
    # Without -e, a script would pass whenever its last line did.
    return ("sh", "-ec" if "\n" in command.strip() else "-c", command)


def _reports(report: Data) -> tuple[Report, ...]:
    return tuple(
        Report(ReportFormat(format), pattern)
        for format, patterns in sorted(report.items())
        for pattern in ([patterns] if isinstance(patterns, str) else dict.fromkeys(patterns))
    )


def _digest(claim: Claim) -> str:
    """Fields at their default are left out, so that a new field changes no existing digest."""
    fields = {
        field: sorted(set(value)) if field in _UNORDERED else value
        for field in _DIGESTED
        if (value := getattr(claim, field)) != _DEFAULTS.get(field)
    }
    return canonical.digest(fields)


def _claim(name: str, data: Data, roles: Roles) -> Claim:
    network = data.get("network", True)
    claim = Claim(
        name=name,
        run=_command(data["run"]),
        setup=_command(data.get("setup", [])),
        keep=tuple(data.get("keep", ())),
        fresh=data.get("fresh", False),
        reports=_reports(data.get("report", {})),
        inputs=tuple(data.get("inputs", ())),
        history=data.get("history", False),
        env=tuple(data.get("env", ())),
        timeout=data.get("timeout") or _DEFAULTS["timeout"],
        sandbox_required=data.get("sandbox") == "required" or not network,
        network=network,
        allow_skips=tuple(data.get("allow_skips", ())),
        allow_missing=tuple(data.get("allow_missing", ())),
        by=_signers(data["by"], roles) if "by" in data else None,
    )
    return claim._replace(digest=_digest(claim))


def _review(data: Data, roles: Roles) -> ReviewRule:
    return ReviewRule(
        by=_signers(data["by"], roles),
        quorum=data.get("count", 1),
        intent_required=data.get("intent") == "required",
        binds_change=data.get("binds") == "change",
    )


def _gate(name: str, data: Data, roles: Roles) -> Gate:
    return Gate(
        name=name,
        refs=tuple(data["refs"]),
        require=tuple(dict.fromkeys(data.get("require", ()))),
        review=_review(data["review"], roles) if "review" in data else None,
        protect={path: _signers(by, roles) for path, by in data.get("protect", {}).items()},
    )
