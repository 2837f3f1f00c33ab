"""What holds for every input, tried on seeded random ones."""

import copy
import random

import pytest
from kernel.generate import NAMES, PEOPLE, scenes
from kernel.scenes import grade

from ranex_git.kernel.details import detail
from ranex_git.kernel.evaluate import Cause, Outcome
from ranex_git.kernel.inputs import Basis
from ranex_git.kernel.records import Excuse, Refusal, Review, Run

SCENES = list(scenes(400))


def each(where=lambda scene: True):
    """Copies that a test may add to. A law that too few scenes reach would prove nothing."""
    found = [copy.copy(scene) for scene in SCENES if where(scene)]
    assert len(found) >= 20
    for scene in found:
        scene.found = {field: list(items) for field, items in scene.found.items()}
    return found


def passes(scene):
    return scene.decision.outcome is Outcome.PASS


def under_review(scene):
    return scene.gate.reviews and not scene.subject.landed and scene.gate.basis != Basis.RECOVERY


def bodies(scene, kind):
    return [(r.id, r.body) for r in scene.found["records"] if isinstance(r.body, kind)]


def runs(scene, claim):
    return [
        (record, run)
        for record, run in bodies(scene, Run)
        if (run.claim, run.definition) in scene.gate.claims and run.claim == claim
        if claim not in scene.gate.bind_commit or run.commit == scene.subject.commit
    ]


def whole_verdict(scene):
    evaluation = scene.evaluate()
    decision = evaluation.decision
    details = [detail(evaluation, name, cause) for name, cause in decision.causes]
    return decision.facts, decision.causes, details, decision.proof


def test_a_pass_has_a_passing_run_and_no_unexcused_failure_for_every_claim():
    for scene in each(passes):
        excused = {record for _, excuse in bodies(scene, Excuse) for record in excuse.records}
        for claim, _ in scene.gate.claims:
            assert any(run.exit == 0 for _, run in runs(scene, claim))
            assert all(run.exit == 0 or record in excused for record, run in runs(scene, claim))


def test_order_and_duplicates_change_nothing():
    shuffler = random.Random(0)
    for scene in each():
        before = whole_verdict(scene)
        for items in scene.found.values():
            items += shuffler.sample(items, len(items) // 2)
            shuffler.shuffle(items)
        scene.set(claims=scene.gate.claims[::-1], reviews=scene.gate.reviews[::-1])
        assert whole_verdict(scene) == before


def test_a_rejected_record_never_changes_the_outcome():
    pick = random.Random(0).choice
    for scene in each():
        before = scene.decision.outcome
        for name in (*NAMES, "history", "policy", "scope", "unclassified", "", None):
            scene.rejected(name, pick(list(Refusal)), pick(PEOPLE), approval=True)
        assert scene.decision.outcome is before


@pytest.mark.parametrize("by", ["ada", "ci"])
def test_adding_a_failed_run_gives_fail(by):
    for scene in each(lambda scene: scene.gate.claims):
        scene.run(scene.gate.claims[0][0], by, exit=1)
        assert scene.decision.outcome is Outcome.FAIL


def test_adding_a_judges_rejection_gives_fail():
    for scene in each(under_review):
        scene.review("judge", rejects=True)
        assert scene.decision.outcome is Outcome.FAIL


def test_decide_and_explain_agree():
    for scene in each(lambda scene: scene.gate.gates):
        decision = scene.decision
        assert decision.proof.holds == passes(scene)
        _, requirements = decision.proof.children
        unmet = {node.args[1] for node in requirements.children if not node.holds}
        assert unmet == {name for name, _ in decision.causes if name}


def test_each_blocked_name_has_exactly_one_cause():
    for scene in each():
        decision = scene.decision
        named = [name for name in decision.values("cause", None, None) if name]
        assert sorted(named) == sorted(decision.values("blocked", None))
        assert all(len(decision.values("cause", name, None)) == 1 for name in named)


def test_the_outcome_is_fail_just_when_a_cause_is_a_failure():
    for scene in each():
        failures = {Cause.FAILED, Cause.CONTRADICTED} & {why for _, why in scene.decision.causes}
        assert (scene.decision.outcome is Outcome.FAIL) == bool(failures)


@pytest.mark.parametrize("signer", ["ada", "judge"])
def test_one_principal_alone_never_passes_a_review(signer):
    for scene in each(lambda scene: under_review(scene) and passes(scene)):
        scene.set(reviews=tuple(r._replace(by=r.by | {signer}) for r in scene.gate.reviews))
        scene.set(owners=frozenset({signer}), authors=frozenset())
        scene.found["records"] = [r._replace(signer=signer) for r in scene.found["records"]]
        assert not passes(scene)
    for scene in filter(under_review, scenes(200, signers=(signer,))):
        scene.found["records"] = [r for r in scene.found["records"] if r.signer == signer]
        kept = {record.id for record in scene.found["records"]}
        scene.found["shortfalls"] = [s for s in scene.found["shortfalls"] if s.run in kept]
        assert not passes(scene)


@pytest.mark.parametrize("fault", ["missing", "failed"])
def test_approvals_never_make_up_for_a_check(fault):
    for scene in each(lambda scene: scene.gate.claims):
        claim = scene.gate.claims[0][0]
        if fault == "failed":
            scene.run(claim, exit=1)
        else:
            gone = {record for record, _ in runs(scene, claim)}
            scene.found["records"] = [r for r in scene.found["records"] if r.id not in gone]
            scene.found["shortfalls"] = [s for s in scene.found["shortfalls"] if s.run not in gone]
        everything = tuple(record.id for record in scene.found["records"])
        replaces = tuple(record for record, _ in bodies(scene, Review))
        for judge in PEOPLE:
            for intent in (None, "wide"):
                grades = (grade("a"), grade("b"))
                scene.review(judge, intent, grades=grades, saw=everything, replaces=replaces)
        assert claim in dict(scene.decision.causes)
        assert not passes(scene)
