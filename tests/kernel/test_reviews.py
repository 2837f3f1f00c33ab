"""Submissions, approvals, rejections, intents and protected paths."""

import pytest
from kernel.scenes import (
    HERE,
    OTHER_BASE,
    OTHER_TARGET,
    PASS,
    REBASED,
    Scene,
    fail,
    grade,
    not_proven,
    reviewed,
)

from ranex_git.kernel.inputs import Basis
from ranex_git.kernel.records import Acceptance, Refusal, Review, Submission

BOTH = (grade("a"), grade("b"))


def unsubmitted(*by, **terms):
    return Scene().require_review(*(by or ["judge"]), **terms)


def with_intent(**terms):
    scene = unsubmitted(intent=True)
    scene.intent("plan", "a", "b", **terms)
    scene.submit(intent="plan")
    return scene


def test_a_review_needs_an_approval():
    scene = reviewed()
    assert scene.verdict == not_proven(review="absent")
    wanted = {"missing": "approval", "approvals": 0, "needed": 1, "by": ["judge"]}
    assert scene.detail("review") == wanted
    assert not scene.decision.judged
    scene.review()
    assert scene.verdict == PASS
    assert scene.decision.judged
    assert not scene.decision.self_approval


def test_a_review_needs_a_submission():
    scene = unsubmitted()
    assert scene.verdict == not_proven(review="absent")
    scene.review()
    assert scene.verdict == not_proven(review="absent")
    assert scene.detail("review") == {"missing": "submission"}
    scene.submit()
    assert scene.verdict == PASS


def test_a_gate_without_review_is_never_judged():
    scene = Scene("tests")
    scene.run()
    scene.intent("plan", outside=["README"])
    scene.submit(intent="plan")
    assert scene.verdict == PASS
    assert not scene.decision.judged


def test_the_quorum_counts_principals():
    scene = reviewed("judge", "second", count=2)
    scene.review()
    scene.review()
    assert scene.verdict == not_proven(review="absent")
    assert scene.detail("review")["approvals"] == 1
    scene.review("second")
    assert scene.verdict == PASS


def test_only_a_judge_of_that_gate_counts():
    scene = reviewed().require_review("second", gate="release")
    scene.review()
    scene.review("ada")
    assert scene.verdict == not_proven(review="absent")
    assert scene.detail("review")["by"] == ["second"]
    scene.review("second")
    assert scene.verdict == PASS


def test_someone_who_is_no_judge_changes_no_cause():
    scene = reviewed()
    scene.review("ada", rejects=True)
    scene.review("ada", on=OTHER_BASE)
    assert scene.verdict == not_proven(review="absent")
    scene.review(on=OTHER_BASE)
    scene.review("ada")
    assert scene.verdict == not_proven(review="mismatched")
    scene.review()
    assert scene.verdict == PASS


def test_a_judges_run_is_no_review():
    scene = reviewed()
    scene.run(by="judge")
    assert scene.verdict == not_proven(review="absent")


def test_a_judges_review_on_other_terms_is_mismatched_without_a_submission_too():
    scene = unsubmitted()
    scene.review(on=OTHER_BASE)
    scene.review("ada")
    assert scene.verdict == not_proven(review="mismatched")
    assert scene.detail("review") == {"missing": "submission", "differs": ["base"]}


@pytest.mark.parametrize(("on", "differs"), [(OTHER_BASE, "base"), (OTHER_TARGET, "target")])
@pytest.mark.parametrize("binds_change", [False, True])
class TestOtherTerms:
    def test_an_approval(self, on, differs, binds_change):
        scene = reviewed(binds_change=binds_change)
        scene.review(on=on)
        assert scene.verdict == not_proven(review="mismatched")
        assert scene.detail("review")["differs"] == [differs]
        scene.review()
        assert scene.verdict == PASS

    def test_a_submission(self, on, differs, binds_change):
        scene = unsubmitted(binds_change=binds_change)
        scene.submit(on=on)
        scene.review()
        assert scene.verdict == not_proven(review="mismatched")
        assert scene.detail("review") == {"missing": "submission", "differs": [differs]}
        scene.submit()
        assert scene.verdict == PASS


@pytest.mark.parametrize(
    ("body", "result"),
    [
        (Review(REBASED), "approved"),
        (Review(REBASED, rejects=True), "rejected"),
        (Review(REBASED, grades=(grade("a", "FAIL"),)), "rejected"),
        (Submission(REBASED), "submitted"),
    ],
)
def test_a_repair_needs_its_own_review(body, result):
    scene = reviewed()
    scene.earlier("review", body)
    assert scene.verdict == not_proven(review="stale")
    assert scene.detail("review").items() >= {"tree": "old tree", "result": result}.items()
    scene.review()
    assert scene.verdict == PASS


def test_judgments_carry_only_where_every_gate_binds_the_change():
    scene = unsubmitted(binds_change=True)
    scene.submit(on=REBASED)
    scene.review(on=REBASED)
    assert scene.verdict == PASS
    assert scene.set(change="another").verdict[0] == "NOT_PROVEN"
    assert scene.set(change=None).verdict[0] == "NOT_PROVEN"
    scene.set(change="change").require_review("judge", gate="strict")
    assert scene.verdict[0] == "NOT_PROVEN"


def test_a_rejection_carries_as_an_approval_does():
    scene = reviewed("judge", "second", binds_change=True)
    scene.review("second")
    assert scene.verdict == PASS
    scene.review(on=REBASED, rejects=True)
    assert scene.verdict == fail(review="failed")


@pytest.mark.parametrize("reason", [{"landed": True}, {"basis": Basis.RECOVERY}])
def test_no_new_review_is_needed(reason):
    scene = reviewed()
    scene.review(rejects=True)
    assert scene.verdict == fail(review="failed")
    assert scene.set(**reason).verdict == PASS
    assert not scene.decision.judged


@pytest.mark.parametrize("basis", [Basis.BOOTSTRAP, Basis.AMENDMENT])
def test_a_new_policy_is_still_reviewed(basis):
    scene = reviewed().set(basis=basis)
    assert scene.verdict == not_proven(review="absent")
    scene.review()
    assert scene.verdict == PASS


def test_a_rejection_is_not_outvoted():
    scene = reviewed("judge", "second", "third")
    veto = scene.review(rejects=True, comment="no")
    for judge in ("judge", "second", "third"):
        scene.review(judge)
    assert scene.verdict == fail(review="failed")
    assert scene.decision.judged
    assert scene.detail("review") == {
        "records": [veto],
        "signers": ["judge"],
        "comments": ["no"],
        "counts": {"comments": 1},
    }


def test_a_failed_criterion_sticks_under_another_intent():
    scene = with_intent()
    scene.review(intent="plan", grades=(grade("a"), grade("b", "FAIL", comment="racy")))
    assert scene.detail("review")["criteria"] == ["b"]
    scene.intent("easier")
    scene.submit(intent="easier", replaces=[r.id for r in scene.found["records"]])
    scene.review(intent="easier")
    assert scene.verdict == fail(review="failed")


@pytest.mark.parametrize(
    ("on", "verdict"), [(OTHER_BASE, fail(review="failed")), (OTHER_TARGET, PASS), (REBASED, PASS)]
)
def test_a_rejection_sticks_to_its_tree_and_target(on, verdict):
    scene = reviewed()
    scene.review(on=on, rejects=True)
    scene.review()
    assert scene.verdict == verdict


def test_only_its_judge_replaces_a_rejection_and_only_with_a_review_of_this_tree():
    scene = reviewed("judge", "second")
    veto = scene.review(rejects=True)
    scene.review("second", replaces=(veto,))
    scene.review(on=OTHER_TARGET, replaces=(veto,))
    assert scene.verdict == fail(review="failed")
    scene.review(replaces=(veto,))
    assert scene.verdict == PASS


def test_a_submission_does_not_withdraw_a_rejection():
    scene = reviewed("judge", "second")
    scene.review("second")
    scene.submit("judge", replaces=(scene.review(rejects=True),))
    assert scene.verdict == fail(review="failed")


def test_a_replaced_approval_no_longer_counts():
    scene = reviewed()
    approval = scene.review()
    assert scene.verdict == PASS
    scene.review(replaces=(approval,), not_checked=("src",))
    assert scene.verdict == not_proven(review="absent")


def test_every_standing_submission_needs_its_approval():
    scene = unsubmitted()
    scene.intent("plan")
    first = scene.submit()
    scene.submit(intent="plan")
    scene.review(intent="plan", replaces=(first,))
    scene.submit(on=OTHER_BASE, replaces=(first,))
    assert scene.verdict == not_proven(review="absent")
    scene.submit(intent="plan", replaces=(first,))
    assert scene.verdict == PASS


def test_a_submitter_cannot_withdraw_a_submission_with_a_review():
    scene = unsubmitted("judge", "agent")
    scene.intent("narrow", outside=["README"])
    scene.review("agent", replaces=(scene.submit(intent="narrow"),))
    assert scene.verdict[1]["scope"] == "failed"


def test_a_required_intent_must_be_given():
    scene = reviewed(intent=True)
    scene.add("judge", Acceptance("none"))
    scene.review()
    assert scene.verdict == not_proven(review="absent")
    assert scene.detail("review") == {"missing": "intent", "by": ["judge"]}


def test_an_intent_must_be_accepted_by_a_judge():
    scene = with_intent(accepted_by="ada")
    scene.intent("another")
    scene.review(intent="plan", grades=BOTH)
    assert scene.verdict == not_proven(review="absent")
    assert scene.detail("review") == {"missing": "acceptance", "intent": "plan", "by": ["judge"]}
    scene.add("judge", Acceptance("plan"))
    assert scene.verdict == PASS


def test_an_intent_whose_text_is_lost_has_unknown_criteria_not_none():
    scene = unsubmitted()
    scene.add("judge", Acceptance("plan"))
    scene.submit(intent="plan")
    scene.review(intent="plan")
    assert scene.verdict == not_proven(review="absent")
    assert scene.detail("review")["missing"] == "acceptance"
    scene.intent("plan", accepted_by=None)
    assert scene.verdict == PASS


def test_a_missing_intent_is_reported_before_missing_approvals():
    scene = reviewed().require_review("second", gate="release", intent=True)
    assert scene.detail("review") == {"missing": "intent", "by": ["second"]}


def test_an_edited_intent_needs_a_new_review():
    scene = with_intent()
    scene.intent("old plan", "c")
    scene.review(intent="old plan", grades=(grade("c"),))
    assert scene.verdict == not_proven(review="mismatched")
    assert scene.detail("review")["differs"] == ["intent"]
    scene.review(intent="plan", grades=BOTH)
    assert scene.verdict == PASS


@pytest.mark.parametrize(
    ("answer", "named"),
    [
        ({"grades": ()}, {"criteria": ["a", "b"]}),
        ({"grades": BOTH[:1]}, {"criteria": ["b"]}),
        ({"grades": (grade("a"), grade("b", evidence=()))}, {"criteria": ["b"]}),
        ({"grades": (grade("a"), grade("b", "NOT_PROVEN"))}, {"criteria": ["b"]}),
        ({"grades": (*BOTH, grade("b", "NOT_PROVEN"))}, {"criteria": ["b"]}),
        (
            {
                "grades": (grade("a"), grade("b", evidence=("here.py:1", "gone.py:1"))),
                "dangling": (("b", "gone.py:1"),),
            },
            {"criteria": ["b"], "citations": ["gone.py:1"]},
        ),
        ({"grades": BOTH, "unchecked": ["src/a.py"]}, {"unchecked": ["src/a.py"]}),
        ({"grades": BOTH, "not_checked": ("docs",)}, {"not_checked": ["docs"]}),
    ],
)
def test_a_gap_in_a_review_is_named(answer, named):
    scene = with_intent()
    scene.review(intent="plan", **answer)
    assert scene.verdict == not_proven(review="absent")
    detail = scene.detail("review")
    assert {key: detail[key] for key in detail["counts"]} == named
    scene.review(intent="plan", grades=BOTH)
    assert scene.verdict == PASS


def test_a_review_that_was_not_measured_against_the_change_does_not_count():
    scene = reviewed()
    scene.add("judge", Review(HERE))
    assert scene.verdict == not_proven(review="absent")


@pytest.mark.parametrize(("outside", "verdict"), [([], PASS), (["README"], fail(scope="failed"))])
def test_a_change_outside_the_scope_fails(outside, verdict):
    scene = with_intent(outside=outside)
    scene.intent("not submitted", outside=["LICENSE"])
    scene.review(intent="plan", grades=BOTH)
    assert scene.verdict == verdict
    if outside:
        assert scene.detail("scope") == {"paths": ["README"], "counts": {"paths": 1}}


def test_scope_is_a_requirement_only_for_a_submitted_intent_that_has_one():
    scene = with_intent()
    scene.intent("not submitted", outside=[])
    assert scene.decision.values("needed", "duty", None) == ["review"]
    assert with_intent(outside=[]).decision.values("needed", "duty", None) == ["review", "scope"]


def test_a_rejected_review_is_refused():
    scene = reviewed()
    scene.rejected("review", Refusal.DISALLOWED_SIGNER, "ci", approval=True)
    assert scene.verdict == not_proven(review="refused")
    assert scene.detail("review")["reasons"] == ["disallowed_signer"]
    assert not scene.decision.self_approval
    scene.review()
    assert scene.verdict == PASS


class TestProtect:
    @pytest.fixture
    def scene(self):
        return Scene().protect(".ranex", "ada")

    @pytest.mark.parametrize("sign", [Scene.submit, Scene.review])
    def test_it_takes_a_guardians_submission_or_approval(self, scene, sign):
        scene.run(by="ada")
        sign(scene, "agent")
        sign(scene, "agent", on=OTHER_BASE)
        assert scene.verdict == not_proven(protect="absent")
        wanted = {"by": ["ada"], "paths": [".ranex/file"], "counts": {"paths": 1}}
        assert scene.detail("protect") == wanted
        sign(scene, "ada", on=OTHER_BASE)
        assert scene.verdict == not_proven(protect="mismatched")
        assert scene.detail("protect")["differs"] == ["base"]
        sign(scene, "ada")
        assert scene.verdict == PASS

    def test_each_pattern_needs_its_own_guardian(self, scene):
        scene.protect("ci", "ops").submit("ada")
        assert scene.verdict == not_proven(protect="absent")
        assert scene.detail("protect")["by"] == ["ops"]
        scene.review("ops")
        assert scene.verdict == PASS

    def test_an_approval_with_a_gap_does_not_guard(self, scene):
        scene.review("ada", unchecked=[".ranex/file"])
        assert scene.verdict == not_proven(protect="absent")
        assert scene.detail("protect")["unchecked"] == [".ranex/file"]

    def test_only_a_guardians_rejection_fails(self, scene):
        scene.protect("ci", "ada", "ops").submit("ada")
        scene.review("judge", rejects=True)
        assert scene.verdict == PASS
        scene.review("ops", rejects=True)
        assert scene.verdict == fail(protect="failed")
        assert scene.detail("protect")["signers"] == ["ops"]

    def test_a_rejected_signature_is_refused(self, scene):
        scene.rejected("review", Refusal.UNKNOWN_SIGNER)
        assert scene.verdict == not_proven(protect="refused")
        assert scene.detail("protect")["reasons"] == ["unknown_signer"]

    @pytest.mark.parametrize("basis", Basis)
    def test_only_bootstrap_and_recovery_need_no_guardian(self, scene, basis):
        exempt = basis in (Basis.BOOTSTRAP, Basis.RECOVERY)
        assert scene.set(basis=basis).verdict == (PASS if exempt else not_proven(protect="absent"))
