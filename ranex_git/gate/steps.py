"""The commands that would remove each cause."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypedDict

from ranex_git.gate.verdict import Verdict
from ranex_git.kernel.details import Detail
from ranex_git.kernel.evaluate import Cause

_REASON = ("--reason", "WHY")


class Step(TypedDict):
    argv: list[str]
    by: list[str]  # who may sign it; empty: any principal
    waives: bool  # it sets a requirement aside, which is a decision and not a chore


class Finding(TypedDict):
    claim: str | None
    cause: str
    detail: Detail


class _Planner:
    def __init__(self, verdict: Verdict) -> None:
        self._verdict = verdict

    def _step(self, *words: str, by: Iterable[str] = (), here: bool = True) -> Step:
        selector = self._verdict.question.selector if here else ()
        argv = ["git", "ranex", *words, *selector]
        return {"argv": argv, "by": sorted(by), "waives": words[0] == "excuse"}

    def _excuse(self, *words: str) -> Step:
        step = self._step("excuse", *words, by=self._verdict.terms.policy.owners)
        step["argv"] += _REASON
        return step

    def _outsiders(self, among: Iterable[str], detail: Detail) -> set[str]:
        verdict = self._verdict
        insiders = verdict.lineage.authors(verdict.terms.policy)
        approvers = {p for p in among if verdict.decision.holds("approver", None, None, p)}
        excluded = {*verdict.decision.values("submitter", None), *insiders, *detail.get("void", ())}
        return set(among) - excluded - approvers or set(among) - excluded or set(among)

    def _judgment(self, by: Iterable[str], detail: Detail) -> Step:
        named = self._verdict.decision.values("submitted", None)
        intents = [i for blob, i in self._verdict.gathered.intents.items() if blob in named]
        command = "review" if any(intent.criteria for intent in intents) else "approve"
        return self._step(command, by=self._outsiders(by, detail))

    def _claim(self, name: str, failing: bool, detail: Detail) -> Iterator[Step]:
        verdict = self._verdict
        if failing:
            yield self._step("show", "--logs")
            yield self._excuse(name)
        else:
            yield self._step("run", "--claim", name, by=verdict.terms.claims[name].by or ())
            if "baseline" in detail and verdict.gathered.baselines[name].tried:
                yield self._excuse(name)

    def _review(self, detail: Detail) -> Iterator[Step]:
        by = detail.get("by", [])
        match detail.get("missing"):
            case "submission":
                yield self._step("submit")
            case "intent":
                yield self._step("submit", "--intent", "FILE")
            case "acceptance":
                yield self._step("intent", "accept", detail["intent"], by=by, here=False)
            case _:
                yield self._judgment(by, detail)

    def _history(self, detail: Detail) -> Step:
        new = detail["new"]
        words = [new or "--delete", "--target", detail["ref"], "--old", detail["old"], *_REASON]
        owners = self._verdict.terms.policy.owners
        return self._step("excuse", "history", *words, by=owners, here=False)

    def plan(self, name: str | None, cause: Cause, detail: Detail) -> Iterator[Step]:
        failing = cause in (Cause.FAILED, Cause.CONTRADICTED)
        if "unapproved_excuses" in detail:
            reviews = self._verdict.terms.requirements.reviews
            yield self._judgment({judge for review in reviews for judge in review.by}, detail)
        elif name in self._verdict.terms.claims:
            yield from self._claim(str(name), failing, detail)
        elif name == "review" and not failing:
            yield from self._review(detail)
        elif name == "protect" and not failing:
            if self._verdict.decision.holds("asked", None, None):
                yield self._judgment(detail["by"], detail)
            else:
                yield self._step("submit", by=detail["by"])
        elif name == "history":
            yield self._history(detail)
        elif name == "unclassified":
            yield self._excuse(name)
        elif name == "policy":
            yield self._step("policy", "check", here=False)


def steps(verdict: Verdict, findings: Sequence[Finding]) -> list[Step]:
    """Checks first, since a judge wants their results. A command is listed once."""
    planner = _Planner(verdict)
    planned: dict[tuple[str, ...], Step] = {}
    for finding in sorted(findings, key=lambda f: f["claim"] not in verdict.terms.claims):
        for step in planner.plan(finding["claim"], Cause(finding["cause"]), finding["detail"]):
            known = planned.setdefault(tuple(step["argv"]), step)
            known["by"] = [p for p in known["by"] if p in step["by"]] or known["by"] or step["by"]
    return list(planned.values())
