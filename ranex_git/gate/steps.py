"""The commands that would remove each cause."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TypedDict

from ranex_git.errors import RanexError
from ranex_git.gate import inheriting
from ranex_git.gate.verdict import Verdict
from ranex_git.kernel.details import Detail
from ranex_git.kernel.evaluate import Cause
from ranex_git.kernel.facts import NO_INTENT

PLACEHOLDER = "WHY"
_REASON = ("--reason", PLACEHOLDER)
_FAILING = (Cause.FAILED, Cause.CONTRADICTED)


class Step(TypedDict):
    argv: list[str]
    by: list[str]  # who may sign it; empty: any principal
    waives: bool  # it sets a requirement aside, which is a decision and not a chore


class Finding(TypedDict):
    claim: str | None
    cause: str
    detail: Detail


class _Planner:
    def __init__(self, verdict: Verdict, findings: Sequence[Finding]) -> None:
        self._verdict = verdict
        self._holds, self._values = verdict.decision.holds, verdict.decision.values
        # No signature can make this tree pass, so nobody is asked for one.
        self._doomed = any(
            Cause(f["cause"]) in _FAILING and f["claim"] != "history" and not self._pardoned(f)
            for f in findings
        )

    def _pardoned(self, finding: Finding) -> bool:
        """An owner has excused all that fails, and those excuses wait for an approval."""
        name, values = finding["claim"], self._values
        if "unapproved_excuses" not in finding["detail"]:
            return False

        def granted(labels: Iterable[str]) -> bool:
            return all(self._holds("granted", None, label) for label in labels)

        passes = values("result", None, name, "passed")
        complete = not passes or any(granted(values("lacks", run, None)) for run in passes)
        return complete and granted(values("failure", name, None))

    def _step(self, *words: str, by: Iterable[str] = (), here: bool = True) -> Step:
        question, signers = self._verdict.question, sorted(by)
        selector = question.portable_selector if signers else question.selector
        argv = ["git", "ranex", *words, *(selector if here else ())]
        return {"argv": argv, "by": signers, "waives": words[0] == "excuse"}

    def _excuse(self, *words: str) -> Step:
        step = self._step("excuse", *words, by=self._verdict.terms.policy.owners)
        step["argv"] += _REASON
        return step

    def _insiders(self) -> set[str]:
        verdict = self._verdict
        return {*self._values("submitter", None), *verdict.lineage.authors(verdict.terms.policy)}

    def _sole_producers(self) -> dict[str, str]:
        """Each claim whose every pass is one principal's, who cannot approve while that is so."""
        signers = {c: self._values("passed_by", c, None) for c in self._verdict.terms.claims}
        return {claim: found[0] for claim, found in signers.items() if len(found) == 1}

    def _rerun(self, name: str, but: str | None = None) -> Iterator[Step]:
        terms = self._verdict.terms
        if by := set(terms.claims[name].by or terms.policy.keys.values()) - {but}:
            yield self._step("run", "--claim", name, "--force", by=by)

    def _verb(self, detail: Detail) -> list[str]:
        verdict, named = self._verdict, self._values("submitted", None)
        chosen = detail.get("intent", NO_INTENT if NO_INTENT in named else min(named, default=""))
        intent = verdict.gathered.intents.get(chosen)
        weighed = (intent and intent.criteria) or "ranex.judge" in verdict.ctx.repo.config
        return ["review" if weighed else "approve", *(("--intent", chosen) * (len(named) > 1))]

    def _judgment(self, among: Iterable[str], detail: Detail) -> Iterator[Step]:
        """Only those whose approval would count are asked. There may be none."""
        if self._doomed:
            return
        able = set(among) - self._insiders()
        if "approvals" in detail:
            intent = detail.get("intent", NO_INTENT)
            able = {p for p in able if not self._holds("approver", None, intent, p)}
        producers = self._sole_producers()
        if free := able.difference(producers.values()):
            yield self._step(
                *self._verb(detail), by=free.difference(detail.get("void", ())) or free
            )
            return
        for claim, producer in producers.items():
            if producer in able:
                yield from self._rerun(claim, but=producer)

    def _submission(self, by: Iterable[str] = ()) -> Iterator[Step]:
        lacks_intent = self._holds("needs_intent", None) and self._holds("in_review", None)
        with suppress(RanexError):  # a replayed verdict's commits may be gone
            lacks_intent = lacks_intent and not inheriting.intent(self._verdict)
        if not self._doomed:
            yield self._step("submit", *(("--intent", "FILE") * lacks_intent), by=by)

    def _own_excuse(self, name: str, detail: Detail) -> Iterator[Step]:
        """The claim still needs a pass, and then an approval that sees the excuse."""
        verdict = self._verdict
        if name in verdict.terms.claims and not self._holds("passed_by", name, None):
            yield from self._rerun(name)
        elif self._holds("submitted", None):
            yield from self._judgment(verdict.terms.requirements.judges, detail)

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
            case "submission" | "intent":
                yield from self._submission()
            case "acceptance" if not self._doomed:
                yield self._step("intent", "accept", detail["intent"], by=by, here=False)
            case _:
                yield from self._judgment(by, detail)

    def _protect(self, detail: Detail) -> Iterator[Step]:
        """Under review, an outsider who submitted could no longer approve."""
        by = detail["by"]
        if not self._holds("in_review", None):
            yield from self._submission(by)
        elif insiders := self._insiders().intersection(by):
            yield from self._submission(insiders)
        elif self._holds("submitted", None):
            yield from self._judgment(by, detail)

    def _history(self, detail: Detail) -> Step:
        new = detail["new"]
        words = [new or "--delete", "--target", detail["ref"], "--old", detail["old"], *_REASON]
        owners = self._verdict.terms.policy.owners
        return self._step("excuse", "history", *words, by=owners, here=False)

    def plan(self, finding: Finding) -> Iterator[Step]:
        name, detail = finding["claim"], finding["detail"]
        failing = Cause(finding["cause"]) in _FAILING
        if self._pardoned(finding):
            yield from self._own_excuse(str(name), detail)
        elif name in self._verdict.terms.claims:
            yield from self._claim(str(name), failing, detail)
        elif name == "review" and not failing:
            yield from self._review(detail)
        elif name == "protect" and not failing:
            yield from self._protect(detail)
        elif name == "history":
            yield self._history(detail)
        elif name == "unclassified":
            yield self._excuse(name)
        elif name == "policy":
            yield self._step("policy", "check", here=False)


def steps(verdict: Verdict, findings: Sequence[Finding]) -> list[Step]:
    """Checks first, since a judge wants their results. A command is listed once."""
    planner = _Planner(verdict, findings)
    added = {*verdict.question.portable_selector} - {*verdict.question.selector}
    planned: dict[tuple[str, ...], Step] = {}
    for finding in sorted(findings, key=lambda f: f["claim"] not in verdict.terms.claims):
        for step in planner.plan(finding):
            # The same command may be asked of anyone, and of some in particular.
            plain = tuple(word for word in step["argv"] if word not in added)
            known = planned.setdefault(plain, step)
            known["by"] = [p for p in known["by"] if p in step["by"]] or known["by"] or step["by"]
    return list(planned.values())
