"""Nobody approves their own change, their own evidence or their own excuse."""

import pytest
from kernel.scenes import MAIN, OTHER_BASE, PASS, Scene, fail, not_proven, reviewed

from ranex_git.kernel.records import Refusal, Update


def assert_void(scene, by):
    assert scene.verdict == not_proven(review="absent")
    assert scene.decision.self_approval
    assert scene.detail("review")["void"] == [by]


def assert_clean(scene):
    assert scene.verdict == PASS
    assert not scene.decision.self_approval


def submitted_by_the_owner(*judges):
    scene = Scene("tests").require_review("judge", *judges)
    scene.submit("ada")
    return scene


def test_the_submitter():
    scene = reviewed("agent", "judge")
    scene.review("agent")
    assert_void(scene, "agent")
    scene.review("judge")
    assert scene.verdict == PASS
    assert scene.decision.self_approval


def test_an_author():
    scene = reviewed()
    scene.review()
    assert_clean(scene.set(authors=frozenset({"someone"})))
    assert_void(scene.set(authors=frozenset({"judge"})), "judge")


def test_someone_whose_submission_was_replaced():
    scene = reviewed()
    scene.submit(replaces=(scene.submit("judge"),))
    scene.review()
    assert_void(scene, "judge")


def test_rejecting_ones_own_change_is_no_self_approval():
    scene = reviewed("agent")
    scene.review("agent", rejects=True)
    assert scene.verdict == fail(review="failed")
    assert not scene.decision.self_approval


@pytest.mark.parametrize("context", ["author's", "fresh", None])
def test_the_authors_context(context):
    scene = reviewed()
    scene.submit(context="author's")
    scene.review(context=context)
    if context == "author's":
        assert_void(scene, "judge")
    else:
        assert_clean(scene)


def test_a_claim_that_only_the_approver_passed():
    scene = reviewed().set(claims=(("lint", "v1"), ("tests", "v1")))
    scene.run("lint", by="judge")
    scene.run("lint", by="ci", definition="v0")
    scene.excuse(scene.run("lint", by="ci", exit=1))
    scene.review()
    assert_void(scene, "judge")
    scene.run("lint", by="ci")
    assert_clean(scene)


def test_a_missing_pass_is_not_the_approvers_own():
    scene = reviewed().set(claims=(("lint", "v1"), ("tests", "v1")))
    scene.run("unrequired", by="judge")
    scene.excuse(scene.run("lint", by="judge", exit=1))
    scene.review()
    assert scene.verdict == not_proven(lint="absent")
    assert not scene.decision.self_approval


def test_an_approval_does_not_answer_for_anothers_incomplete_run():
    scene = submitted_by_the_owner()
    scene.lacks(scene.run())
    scene.review()
    assert scene.verdict == fail(tests="failed")
    assert not scene.decision.self_approval


@pytest.mark.parametrize("excuser", [None, "agent", "ada"])
def test_the_other_pass_must_be_complete(excuser):
    scene = Scene("tests").require_review("judge")
    scene.submit()
    scene.run(by="judge")
    scene.run("unrequired")
    excuses = [scene.excuse(by=excuser)] if excuser else []
    scene.lacks(scene.run(), *excuses)
    scene.review(saw=(*excuses, scene.excuse()))
    if excuser == "ada":
        assert_clean(scene)
    else:
        assert_void(scene, "judge")


def test_another_owners_excuse_completes_the_other_pass_unseen():
    scene = Scene("tests").require_review("judge")
    scene.submit()
    scene.run(by="judge")
    scene.lacks(scene.run(), scene.excuse())
    scene.review()
    assert_clean(scene)


def test_the_submitters_excuse_completes_the_other_pass_only_for_a_review_that_saw_it():
    scene = submitted_by_the_owner()
    scene.run(by="judge")
    excuse = scene.excuse()
    scene.lacks(scene.run(), excuse)
    blind = scene.review()
    assert_void(scene, "judge")
    scene.review(saw=(excuse,), replaces=(blind,))
    assert_clean(scene)


@pytest.mark.parametrize(
    ("reason", "approval", "marked"),
    [
        (Refusal.DISALLOWED_SIGNER, True, True),
        (Refusal.DISALLOWED_SIGNER, False, False),
        (Refusal.BAD_SIGNATURE, True, False),
    ],
)
def test_an_author_who_may_not_review_is_marked_too(reason, approval, marked):
    scene = reviewed()
    scene.rejected("review", reason, "agent", approval)
    assert scene.verdict == not_proven(review="refused")
    assert scene.decision.self_approval == marked


def test_a_guardian_submits_their_own_change_and_does_not_approve_it():
    scene = Scene().protect(".ranex", "ada").set(authors=frozenset({"ada"}))
    scene.review("ada")
    assert scene.verdict == not_proven(protect="absent")
    assert scene.decision.self_approval
    scene.submit("ada")
    assert scene.verdict == PASS


class TestOwnExcuse:
    @pytest.fixture
    def scene(self):
        scene = submitted_by_the_owner("ada")
        scene.run()
        self.excuse = scene.excuse(scene.run(exit=1))
        scene.review()
        return scene

    def test_it_needs_an_approval_that_saw_it(self, scene):
        assert scene.verdict == fail(tests="contradicted")
        assert scene.detail("tests")["unapproved_excuses"] == [self.excuse]
        scene.review(saw=(self.excuse, "an excuse that is not here"))
        assert scene.verdict == PASS

    @pytest.mark.parametrize(
        "flaw",
        [
            {"by": "ada"},
            {"by": "no judge"},
            {"on": OTHER_BASE},
            {"intent": "another"},
            {"not_checked": ("src",)},
        ],
    )
    def test_that_approval_must_count(self, scene, flaw):
        scene.review(saw=(self.excuse,), **flaw)
        assert scene.verdict == fail(tests="contradicted")

    def test_it_needs_none_without_review(self, scene):
        assert scene.set(reviews=()).verdict == PASS

    def test_another_owners_needs_none(self, scene):
        scene.set(owners=frozenset({"ada", "bo"}))
        scene.excuse(*(record.id for record in scene.found["records"]), by="bo")
        assert scene.verdict == PASS


def test_an_unapproved_excuse_is_named_for_a_baseline_and_for_history():
    update = Update(MAIN, "old", "commit")
    scene = submitted_by_the_owner().set(update=update)
    scene.run()
    scene.unlisted()
    baseline, rewind = scene.excuse(baseline="base"), scene.excuse(claim="history", update=update)
    assert scene.detail("tests") == {"baseline": "base", "unapproved_excuses": [baseline]}
    assert scene.detail("history")["unapproved_excuses"] == [rewind]
    scene.review(saw=(baseline, rewind))
    assert scene.verdict == PASS
