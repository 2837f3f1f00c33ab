"""Checks, excuses, and the requirements that are not commands."""

import pytest
from kernel.scenes import MAIN, PASS, Scene, fail, listing, not_proven, reviewed

from ranex_git.kernel.inputs import Basis
from ranex_git.kernel.records import Listing, Refusal, Run, Unlisted, Update

OLD_PASS = Run("tests", "v1", "old", 0)


@pytest.fixture
def scene():
    return Scene("tests")


def test_every_required_claim_needs_a_pass():
    scene = Scene("lint", "tests")
    scene.run("other")
    assert scene.verdict == not_proven(lint="absent", tests="absent")
    scene.run("lint")
    assert scene.verdict == not_proven(tests="absent")
    assert scene.detail("tests") == {}
    scene.run("tests")
    assert scene.verdict == PASS
    assert not scene.decision.judged
    assert not scene.decision.self_approval


def test_nothing_passes_without_a_gate(scene):
    scene.run()
    assert scene.verdict == PASS
    assert scene.set(gates=()).verdict == not_proven()


def test_a_claim_that_is_not_required_cannot_block(scene):
    scene.run()
    scene.run("other", exit=1)
    scene.rejected("other")
    assert scene.verdict == PASS


@pytest.mark.parametrize(
    ("fault", "detail"),
    [
        ({"exit": 2}, {"exit": 2}),
        ({"exit": None}, {"timeout": True}),
        ({"report": "empty"}, {"report": "empty"}),
        ({"modified": listing("a.py")}, {"modified": ["a.py"], "counts": {"modified": 1}}),
        ({"failed": Listing(900, ("t",))}, {"failed": ["t"], "counts": {"failed": 900}}),
    ],
)
def test_a_run_that_fails(scene, fault, detail):
    run = scene.run(**fault)
    assert scene.verdict == fail(tests="failed")
    assert scene.detail("tests") == {"records": [run], "signers": ["ci"], **detail}


def test_passes_never_outvote_a_failure(scene):
    failure = scene.run(exit=1)
    for by in ("ada", "agent", "ci"):
        scene.run(by=by)
    assert scene.verdict == fail(tests="contradicted")
    assert scene.detail("tests")["records"] == [failure]


def test_all_causes_are_kept_beside_a_failure():
    scene = Scene("a", "b", "c", "d", "e")
    scene.run("a", exit=1)
    scene.run("b", definition="v0")
    scene.earlier("c", OLD_PASS)
    scene.rejected("d")
    assert scene.verdict == fail(a="failed", b="mismatched", c="stale", d="refused", e="absent")


@pytest.mark.parametrize("exit", [0, 1])
def test_a_run_of_another_definition_says_nothing(scene, exit):
    scene.run(definition="v0", exit=exit)
    scene.run("other")
    scene.earlier("tests", OLD_PASS)
    assert scene.verdict == not_proven(tests="mismatched")
    assert scene.detail("tests") == {"differs": ["definition"]}
    scene.run()
    assert scene.verdict == PASS


def test_only_a_claim_with_history_binds_the_commit(scene):
    scene.run(commit="reworded")
    assert scene.verdict == PASS
    assert scene.set(bind_commit=frozenset({"tests"})).verdict == not_proven(tests="mismatched")
    assert scene.detail("tests") == {"differs": ["commit"]}
    scene.run()
    assert scene.verdict == PASS


@pytest.mark.parametrize(("exit", "result"), [(0, "passed"), (1, "failed")])
def test_a_run_of_an_earlier_tree_is_stale(scene, exit, result):
    scene.earlier("tests", OLD_PASS._replace(exit=exit))
    assert scene.verdict == not_proven(tests="stale")
    assert scene.detail("tests") == {"tree": "old tree", "result": result}
    scene.run()
    assert scene.verdict == PASS


def test_a_record_that_gives_no_test_list_is_not_a_run(scene):
    scene.add("ci", Unlisted("tests", "v1"))
    assert scene.verdict == not_proven(tests="absent")


def test_refused_replaces_absent_stale_and_mismatched(scene):
    scene.rejected("tests", Refusal.UNKNOWN_SIGNER, "SHA256:key")
    assert scene.verdict == not_proven(tests="refused")
    assert scene.detail("tests") == {"reasons": ["unknown_signer"], "signers": ["SHA256:key"]}
    scene.earlier("tests", OLD_PASS)
    assert scene.verdict == not_proven(tests="refused")
    scene.run(definition="v0")
    assert scene.verdict == not_proven(tests="refused")
    scene.run()
    assert scene.verdict == PASS


def test_refused_never_hides_a_failure(scene):
    scene.rejected("tests")
    scene.run(exit=1)
    assert scene.verdict == fail(tests="failed")


def test_a_claim_that_is_met_has_no_cause():
    scene = Scene("lint", "tests")
    scene.run("tests")
    scene.rejected("tests")
    scene.earlier("tests", OLD_PASS)
    assert scene.verdict == not_proven(lint="absent")


def test_a_stale_record_for_a_claim_that_is_met_has_no_cause():
    scene = Scene("lint", "tests")
    scene.run("tests")
    scene.earlier("tests", OLD_PASS)
    scene.run("unrequired", definition="v0")
    assert scene.verdict == not_proven(lint="absent")


def test_garbage_is_a_cause_only_when_something_blocks(scene):
    scene.rejected(None, Refusal.MALFORMED)
    scene.rejected(None, Refusal.MALFORMED)
    assert scene.verdict == not_proven(nameless="unattributable", tests="absent")
    assert scene.detail(None) == {"lines": 2}
    scene.run()
    assert scene.verdict == PASS
    assert not scene.decision.holds("cause", None, None)


def test_an_unknown_record_blocks_until_an_owner_excuses_it(scene):
    scene.run()
    first, second = scene.unknown("a"), scene.unknown("b")
    scene.excuse(first, claim="unclassified")
    assert scene.verdict == not_proven(unclassified="unclassified")
    assert scene.detail("unclassified") == {"records": [second], "signers": ["ci"], "kinds": ["b"]}
    scene.excuse(second, claim="unclassified")
    assert scene.verdict == PASS


def test_an_excuse_covers_the_runs_that_it_names(scene):
    scene.run()
    first, second = scene.run(exit=1), scene.run(exit=1)
    scene.excuse(first, "a record that is not here")
    assert scene.verdict == fail(tests="contradicted")
    assert scene.detail("tests")["records"] == [second]
    scene.excuse(second)
    assert scene.verdict == PASS


def test_only_an_owner_excuses(scene):
    scene.run()
    failure = scene.run(exit=1)
    scene.excuse(failure, by="agent")
    assert scene.verdict == fail(tests="contradicted")
    scene.excuse(failure, by="ada")
    assert scene.verdict == PASS


def test_an_excused_failure_is_not_a_pass(scene):
    failure = scene.run(exit=1)
    scene.excuse(failure)
    assert scene.verdict == not_proven(tests="absent")
    assert scene.detail("tests") == {"excused": [failure]}


def test_skipped_and_vanished_tests_fail_the_claim(scene):
    run = scene.run()
    scene.lacks(run, skipped=("test_a",), vanished=("test_b", "test_c"))
    assert scene.verdict == fail(tests="failed")
    assert scene.detail("tests") == {
        "records": [run],
        "signers": ["ci"],
        "skipped": ["test_a"],
        "vanished": ["test_b", "test_c"],
        "counts": {"skipped": 1, "vanished": 2},
    }


def test_a_run_that_only_lacks_tests_does_not_contradict_a_complete_one(scene):
    scene.lacks(scene.run())
    scene.run()
    assert scene.verdict == PASS


def test_a_run_that_lacks_tests_is_no_success_to_set_against_a_failure(scene):
    scene.lacks(scene.run())
    scene.run(exit=1)
    assert scene.verdict == fail(tests="failed")
    scene.run()
    assert scene.verdict == fail(tests="contradicted")
    assert "skipped" not in scene.detail("tests")


def test_an_excuse_for_tests_covers_those_tests_only(scene):
    run = scene.run()
    scene.lacks(run, scene.excuse(), skipped=("test_a",))
    assert scene.verdict == PASS
    scene.lacks(run, skipped=("test_b",))
    assert scene.verdict == fail(tests="failed")
    assert scene.detail("tests")["skipped"] == ["test_b"]


def test_naming_a_run_does_not_excuse_the_tests_that_it_lacks(scene):
    run = scene.run()
    scene.lacks(run)
    scene.excuse(run)
    assert scene.verdict == fail(tests="failed")


def test_the_parts_of_one_run_add_up_and_runs_do_not(scene):
    first, second = scene.run(), scene.run()
    names = [f"test_{n:02}" for n in range(30)]
    scene.lacks(first, skipped=names[:20])
    scene.lacks(first, scene.excuse(by="agent"), skipped=names[20:])
    scene.lacks(second, skipped=names[:25])
    shortfalls = scene.found["shortfalls"]
    shortfalls[:] = [s._replace(skipped=Listing(s.skipped.size, ("t",))) for s in shortfalls]
    assert scene.detail("tests")["counts"] == {"skipped": 30}


def test_a_missing_baseline_blocks_until_that_base_is_excused(scene):
    scene.run()
    scene.unlisted()
    scene.excuse(baseline="another base")
    scene.excuse(claim="lint", baseline="base")
    assert scene.verdict == not_proven(tests="absent")
    assert scene.detail("tests") == {"baseline": "base"}
    scene.excuse(baseline="base")
    assert scene.verdict == PASS


def test_an_excused_baseline_is_no_longer_reported(scene):
    scene.unlisted()
    scene.excuse(baseline="base")
    assert scene.verdict == not_proven(tests="absent")
    assert scene.detail("tests") == {}


@pytest.mark.parametrize(
    ("update", "kind"),
    [
        (Update(MAIN, "old", None), "deletion"),
        (Update(MAIN, "old", "commit"), "rewind"),
        (Update("refs/tags/v1", "old", "commit"), "move"),
    ],
)
def test_rewriting_a_gated_ref_needs_an_excuse_for_that_update(scene, update, kind):
    scene.set(update=update).run()
    scene.excuse(claim="history", update=update._replace(old="another"))
    assert scene.verdict == fail(history="failed")
    assert scene.detail("history") == {"update": kind, **update._asdict()}
    scene.excuse(claim="history", update=update)
    assert scene.verdict == PASS


@pytest.mark.parametrize("state", ["invalid", "gone"])
def test_the_candidate_must_keep_a_valid_policy(scene, state):
    scene.set(policy=state, policy_error="line 3").run()
    assert scene.verdict == fail(policy="failed")
    assert scene.detail("policy") == {"policy": state, "error": "line 3"}
    assert scene.set(policy="valid").verdict == PASS


@pytest.mark.parametrize("basis", Basis)
def test_claims_are_needed_whoever_makes_the_rules(scene, basis):
    assert scene.set(basis=basis).verdict == not_proven(tests="absent")
    scene.run()
    assert scene.verdict == PASS


def test_an_approval_does_not_make_up_for_a_check():
    scene = reviewed().set(claims=(("lint", "v1"), ("tests", "v1")))
    scene.review()
    assert scene.verdict == not_proven(lint="absent")
    scene.run("lint", exit=1)
    assert scene.verdict == fail(lint="failed")
