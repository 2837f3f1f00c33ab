"""Each cause as a sentence. The result is plain text: a format escapes it as it needs."""

from collections.abc import Iterator, Sequence
from typing import assert_never, cast

from ranex_git.gate.account import Account, ExcuseData, RejectionData, RequirementData, RunData
from ranex_git.gate.question import RECOVER
from ranex_git.gate.steps import Finding
from ranex_git.kernel.details import Detail
from ranex_git.kernel.evaluate import Cause
from ranex_git.kernel.records import Refusal
from ranex_git.text import plural, some

_REPORTS = {
    "missing": "wrote no report",
    "committed": "its report is a committed file",
    "empty": "its report lists no tests",
    "incomplete": "its report is incomplete",
    "unreadable": "its report cannot be read",
    "oversized": "its report is past the size limit",
}
_DIFFERENCES = {
    "definition": "another definition of the claim",
    "commit": "another commit",
    "base": "another base",
    "target": "another target",
    "intent": "another intent",
}
_UPDATES = {"deletion": "deletes", "rewind": "rewinds", "move": "moves"}
_STANDINGS = {
    "approval": "approves the change",
    "rejection": "rejects the change",
    "incomplete": "in favour, but not enough for an approval",
    "void": "does not count, as a self-approval",
    "replaced": "replaced by a later review",
    "other_terms": "made for another base, target or intent",
}
_TONES = {
    **dict.fromkeys(("PASS", "ok", "approval", "replayed"), "good"),
    **dict.fromkeys(("FAIL", "failed", "contradicted", "rejection"), "bad"),
    **dict.fromkeys(("unspanned", "no replay"), "bad"),
}


def tone(status: str) -> str:
    """How any format colours a status: `good`, `bad` or `open`."""
    return _TONES.get(status, "open")


def either(names: Sequence[str]) -> str:
    """Those of whom one is enough."""
    if len(names) > 5:
        return f"one of {some(names, most=5)}"
    return " or ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def standing(name: str) -> str:
    return _STANDINGS[name]


def refusal(reason: Refusal) -> str:
    match reason:
        case Refusal.MALFORMED:
            return "it is not a record"
        case Refusal.BAD_SIGNATURE:
            return "its signature does not verify"
        case Refusal.UNKNOWN_SIGNER:
            return "its key is not in the policy"
        case Refusal.DISALLOWED_SIGNER:
            return "its signer may not sign it"
        case Refusal.WRONG_TREE:
            return "it is about another tree"
        case Refusal.WRONG_CONDITIONS:
            return "it did not run as the claim requires"
        case _:
            assert_never(reason)


def rejection(one: RejectionData) -> str:
    named = (("for", one["claim"]), ("by", one["signer"]))
    about = "".join(f" {word} {name}" for word, name in named if name)
    return f"rejected {one['id'][:7]}{about}: {refusal(Refusal(one['reason']))}"


def excuse(one: ExcuseData) -> str:
    idle = "" if one["stands"] else " (not in force)"
    return f"excuse by {one['signer']} for {one['claim']}{idle}: {one['reason']}"


def receipt(run: RunData) -> str:
    facts = [
        "passed" if run["passed"] else "failed (excused)" if run["excused"] else "failed",
        *([plural(run["tests"], "test")] if run["tests"] else []),
        *([f"{run['skipped']} skipped"] if run["skipped"] else []),
        f"{run['milliseconds'] / 1000:.1f} s",
        "sandboxed" if run["sandboxed"] else "no sandbox",
        *([] if run["fresh"] else ["with kept paths"]),
    ]
    return f"run {run['id'][:7]} by {run['signer']}: {', '.join(facts)}"


def _named(detail: Detail, key: str, lead: str) -> Iterator[str]:
    if names := cast(list[str], detail.get(key)):
        yield f"{lead} {some(names, detail['counts'][key])}"


def _observed(detail: Detail) -> Iterator[str]:
    if detail.get("timeout"):
        yield "timed out"
    if "exit" in detail:
        yield f"exit {detail['exit']}"
    if "report" in detail:
        yield _REPORTS[detail["report"]]
    yield from _named(detail, "failed", "failed:")
    yield from _named(detail, "modified", "changed tracked files:")
    yield from _named(detail, "skipped", "skipped:")
    yield from _named(detail, "vanished", "ran on the base, but not here:")


def _failed(name: str | None, detail: Detail) -> Iterator[str]:
    if name in ("review", "protect"):
        yield f"rejected by {some(detail['signers'])}"
        yield from _named(detail, "criteria", "not met:")
        yield from _named(detail, "comments", "comment:")
    elif name == "scope":
        yield from _named(detail, "paths", "outside the intent's scope:")
    elif name == "history":
        yield f"this {_UPDATES[detail['update']]} {detail['ref']}, which is at {detail['old'][:7]}"
    elif name == "policy":
        yield detail["error"] or "the change deletes the policy"
    else:
        yield from _observed(detail)


def _wanted(name: str | None, detail: Detail) -> Iterator[str]:
    """What a requirement still needs."""
    by = either(detail.get("by", ()))
    match detail.get("missing"):
        case "submission":
            yield "not submitted for review"
        case "intent":
            yield "submitted with no intent, and the gate requires one"
        case "acceptance":
            yield f"intent {detail['intent'][:7]} needs to be accepted by {by}"
        case "approval":
            among = by if detail["needed"] == 1 else some(detail["by"], most=5)
            needed = plural(detail["needed"], "approval")
            yield f"has {detail['approvals']} of {needed} from {among}"
    if name == "protect":
        yield from _named(detail, "paths", f"needs the signature of {by} for")
    if "void" in detail:
        yield f"void as a self-approval: {some(detail['void'])}"
    yield from _named(detail, "criteria", "criteria not proven:")
    yield from _named(detail, "citations", "cites what is not there:")
    yield from _named(detail, "unchecked", "missing from `checked`:")
    yield from _named(detail, "not_checked", "left as `not_checked`:")
    if "baseline" in detail:
        yield f"the base (tree {detail['baseline'][:7]}) has no test list to compare with"
    if "excused" in detail:
        yield "its failure is excused, but it still needs a run that passes"


def _parts(finding: Finding, changed: Sequence[str]) -> Iterator[str]:
    name, detail = finding["claim"], finding["detail"]
    wanted = list(_wanted(name, detail))
    match cause := Cause(finding["cause"]):
        case Cause.CONTRADICTED:
            yield "both passed and failed on this tree"
            yield from _failed(name, detail)
        case Cause.FAILED:
            yield from _failed(name, detail)
        case Cause.MISMATCHED:
            others = " and ".join(_DIFFERENCES[what] for what in detail["differs"])
            yield f"recorded for {others or 'other terms'}"
            yield from wanted
        case Cause.STALE:
            yield f"last {detail['result']} on tree {detail['tree'][:7]}"
            if changed:
                yield f"{', '.join(changed[:3])}{' and more' * (len(changed) > 3)} changed since"
            yield from wanted
        case Cause.ABSENT:
            yield from wanted or ["nothing is recorded for this tree"]
        case Cause.REFUSED:
            why = " or ".join(refusal(Refusal(reason)) for reason in detail["reasons"])
            signers = f" ({some(detail['signers'])})" if detail["signers"] else ""
            yield f"a record was rejected, as {why}{signers}"
            yield from wanted
        case Cause.UNATTRIBUTABLE:
            yield f"the note has {plural(detail['lines'], 'rejected line')} naming no claim"
        case Cause.UNCLASSIFIED:
            yield f"{some(detail['signers'])} signed what this version cannot read"
            yield f"upgrade git ranex to read {some(detail['kinds'])}"
        case _:
            assert_never(cause)
    if "unapproved_excuses" in detail:
        yield "the submitter's own excuse needs an approval that saw it"


def cause(finding: Finding, changed: Sequence[str] = ()) -> str:
    return "; ".join(_parts(finding, changed))


def met(requirement: RequirementData) -> str:
    name, signers = requirement["name"], some(requirement["signers"], most=5)
    fixed = {
        "review": f"approved by {signers}",
        "protect": f"signed by {signers}",
        "scope": "every changed path is in the intent's scope",
        "history": "excused by an owner",
        "policy": "the new policy is valid",
        "unclassified": "excused by an owner",
    }
    if name in fixed:
        return fixed[name]
    tests = max(run["tests"] for run in requirement["runs"] if run["passed"])
    excused = sum(run["excused"] for run in requirement["runs"])
    counted = f" {plural(tests, 'test')}" if tests else ""
    aside = f"; {plural(excused, 'failed run')} excused" if excused else ""
    return f"passed{counted}, signed by {signers}{aside}"


def rows(told: Account) -> list[tuple[str, str, str]]:
    """A status (`ok`, or the cause), a name and a sentence for each requirement and cause."""
    causes = {finding["claim"]: finding for finding in told["causes"]}
    found = []
    for one in told["requirements"]:
        finding = causes.pop(one["name"], None)
        if finding:
            found.append((finding["cause"], one["name"], cause(finding, one["changed"])))
        else:
            found.append(("ok", one["name"], met(one)))
    return found + [(f["cause"], f["claim"] or "", cause(f)) for f in causes.values()]


def remarks(told: Account) -> list[str]:
    """What a reader should know, whatever the outcome."""
    bases = {
        "bootstrap": "bootstrap: the target has no policy yet, so the candidate's own applies",
        "amendment": "amendment: the claims are the new policy's, and the signers are the base's",
        "recovery": "recovery: ranex.recover admits this policy without its owners",
    }
    found = [bases[told["policy"]["basis"]]] if told["policy"]["basis"] in bases else []
    if told["subject"]["behind"]:
        found.append("behind: the target has moved on; --merged judges what a merge would give")
    names = [one["name"] for one in told["requirements"]]
    if told["policy"]["basis"] == "base" and "policy" in names:
        found.append(
            "the base's claims apply here, not the new policy's; for those to apply, commit"
            " .ranex/ alone, then submit and land that commit first"
        )
    if any("unknown_signer" in one["detail"].get("reasons", ()) for one in told["causes"]):
        found.append("that key is refused each time, until an owner enrols it: see `git ranex key`")
        if told["policy"]["basis"] == "amendment":
            found.append(
                f"if no owner's key is left, here and on any server with the hook: {RECOVER}"
            )
    if any(one["detail"].get("report") == "missing" for one in told["causes"]):
        found.append("if the claim needs another command to get its report, amend the policy first")
    if told["subject"]["landed"] and told["outcome"] == "NOT_PROVEN":
        found.append("if another clone proved it, `git ranex sync` fetches that proof")
    if told["self_approval"]:
        found.append(
            "self_approval: an approval does not count from an author, the submitter, or the only"
            " signer of a claim's pass"
        )
    return found


def summary(told: Account) -> str:
    """What the outcome means. It holds no user's text."""
    proven = sum(one["met"] for one in told["requirements"])
    count = f"{proven} of {plural(len(told['requirements']), 'requirement')} proven."
    return {
        "PASS": f"{count} This tree may land.",
        "FAIL": f"{count} The change needs repair.",
        "NOT_PROVEN": f"{count} Evidence is missing.",
    }[told["outcome"]]


def reason(told: Account) -> str:
    if not told["causes"]:
        return "every requirement is proven"
    return ". ".join(f"{f['claim'] or 'note'} {f['cause']}: {cause(f)}" for f in told["causes"])


def with_reason(told: Account) -> Account:
    """The verdict as `--json` prints it."""
    return {**told, "reason": reason(told)}
