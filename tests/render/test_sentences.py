"""Every sentence, word for word, and proof that no cause or detail lacks one."""

import json
from pathlib import Path

import pytest

from ranex_git.kernel.details import Detail
from ranex_git.kernel.evaluate import Cause, Outcome
from ranex_git.kernel.records import Refusal
from ranex_git.render import sentences

ROOT = Path(__file__).parents[2]
ID = "abcdef0" + "1" * 33
BY = ["ada", "bob"]
REPORTS = {
    "missing": "wrote no report",
    "committed": "its report is a committed file",
    "empty": "its report lists no tests",
    "incomplete": "its report is incomplete",
    "unreadable": "its report cannot be read",
    "oversized": "its report is past the size limit",
}
REFUSALS = {
    "malformed": "it is not a record",
    "bad_signature": "its signature does not verify",
    "unknown_signer": "its key is not in the policy",
    "disallowed_signer": "its signer may not sign it",
    "wrong_tree": "it is about another tree",
    "wrong_conditions": "it did not run as the claim requires",
}
STANDINGS = {
    "approval": "approves the change",
    "rejection": "rejects the change",
    "incomplete": "in favour, but not enough for an approval",
    "void": "does not count, as a self-approval",
    "replaced": "replaced by a later review",
    "other_terms": "made for another base, target or intent",
}


def listed(**lists):
    return {**lists, "counts": {key: len(names) for key, names in lists.items()}}


def history(update, new):
    return {"update": update, "ref": "refs/tags/v1", "old": ID, "new": new}


WANTS = {"missing": "approval", "by": BY, "approvals": 0, "needed": 1}
NONE_YET = "has 0 of 1 approval from ada or bob"
CASES = [
    ("tests", "contradicted", {"exit": 1}, "both passed and failed on this tree; exit 1"),
    ("tests", "failed", {"exit": 2, "records": [ID], "signers": BY}, "exit 2"),
    ("tests", "failed", {"timeout": True}, "timed out"),
    *(("tests", "failed", {"report": key}, words) for key, words in REPORTS.items()),
    (
        *("tests", "failed", {"exit": 1, "failed": list("abcd"), "counts": {"failed": 50}}),
        "exit 1; failed: a, b, c and 47 more",
    ),
    ("tests", "failed", listed(modified=["a.py"]), "changed tracked files: a.py"),
    ("tests", "failed", listed(skipped=["a", "b"]), "skipped: a, b"),
    ("tests", "failed", listed(vanished=["a"]), "ran on the base, but not here: a"),
    (
        *("tests", "failed", {"exit": 1, "unapproved_excuses": [ID]}),
        "exit 1; the submitter's own excuse needs an approval that saw it",
    ),
    (
        *("review", "failed", {"signers": ["bob"], **listed(criteria=["c"], comments=["No."])}),
        "rejected by bob; not met: c; comment: No.",
    ),
    ("protect", "failed", {"signers": BY}, "rejected by ada, bob"),
    ("scope", "failed", listed(paths=["a.py"]), "outside the intent's scope: a.py"),
    (
        "history",
        "failed",
        history("deletion", None),
        "this deletes refs/tags/v1, which is at abcdef0",
    ),
    ("history", "failed", history("rewind", ID), "this rewinds refs/tags/v1, which is at abcdef0"),
    ("history", "failed", history("move", ID), "this moves refs/tags/v1, which is at abcdef0"),
    ("policy", "failed", {"policy": "invalid", "error": "line 3: no"}, "line 3: no"),
    ("policy", "failed", {"policy": "missing", "error": ""}, "the change deletes the policy"),
    (
        "tests",
        "mismatched",
        {"differs": ["definition"]},
        "recorded for another definition of the claim",
    ),
    ("tests", "mismatched", {"differs": ["commit"]}, "recorded for another commit"),
    ("tests", "mismatched", {"differs": []}, "recorded for other terms"),
    (
        *("review", "mismatched", {"differs": ["base", "intent", "target"], **WANTS}),
        f"recorded for another base and another intent and another target; {NONE_YET}",
    ),
    ("tests", "stale", {"tree": ID, "result": "failed"}, "last failed on tree abcdef0"),
    (
        *("review", "stale", {"tree": ID, "result": "approved", "missing": "submission"}),
        "last approved on tree abcdef0; not submitted for review",
    ),
    ("tests", "absent", {}, "nothing is recorded for this tree"),
    (
        "tests",
        "absent",
        {"baseline": ID},
        "the base (tree abcdef0) has no test list to compare with",
    ),
    (
        *("tests", "absent", {"excused": [ID]}),
        "its failure is excused, but it still needs a run that passes",
    ),
    (
        "review",
        "absent",
        {"missing": "intent"},
        "submitted with no intent, and the gate requires one",
    ),
    (
        *("review", "absent", {"missing": "acceptance", "intent": ID, "by": BY}),
        "intent abcdef0 needs to be accepted by ada or bob",
    ),
    (
        "review",
        "absent",
        WANTS | {"approvals": 1, "needed": 2},
        "has 1 of 2 approvals from ada, bob",
    ),
    ("review", "absent", WANTS | {"void": ["ada"]}, f"{NONE_YET}; void as a self-approval: ada"),
    ("review", "absent", WANTS | listed(criteria=["c"]), f"{NONE_YET}; criteria not proven: c"),
    (
        "review",
        "absent",
        WANTS | listed(citations=["a:9"]),
        f"{NONE_YET}; cites what is not there: a:9",
    ),
    ("review", "absent", WANTS | listed(unchecked=["a"]), f"{NONE_YET}; missing from `checked`: a"),
    (
        "review",
        "absent",
        WANTS | listed(not_checked=["a"]),
        f"{NONE_YET}; left as `not_checked`: a",
    ),
    (
        *("protect", "absent", {"by": BY, **listed(paths=["a"])}),
        "needs the signature of ada or bob for a",
    ),
    *(
        (
            "tests",
            "refused",
            {"reasons": [key], "signers": []},
            f"a record was rejected, as {words}",
        )
        for key, words in REFUSALS.items()
    ),
    (
        *("tests", "refused", {"reasons": ["malformed", "wrong_tree"], "signers": ["bob"]}),
        "a record was rejected, as it is not a record or it is about another tree (bob)",
    ),
    (None, "unattributable", {"lines": 2}, "the note has 2 rejected lines naming no claim"),
    (
        *("unclassified", "unclassified", {"signers": ["bob"], "kinds": ["vote"]}),
        "bob signed what this version cannot read; upgrade git ranex to read vote",
    ),
]


def schema(name):
    return json.loads((ROOT / "schemas" / f"{name}.schema.json").read_text())


def choices(field, key):
    return set(schema("verdict")["properties"][field]["items"]["properties"][key]["enum"])


@pytest.mark.parametrize(("claim", "cause", "detail", "words"), CASES)
def test_a_cause(claim, cause, detail, words):
    assert sentences.cause({"claim": claim, "cause": cause, "detail": detail}) == words


def test_the_cases_cover_every_cause_detail_refusal_report_and_standing():
    assert {cause for _, cause, _, _ in CASES} == set(Cause) == choices("causes", "cause")
    assert {key for _, _, detail, _ in CASES for key in detail} == set(Detail.__annotations__)
    assert set(REFUSALS) == set(Refusal) == choices("rejections", "reason")
    assert set(REPORTS) == set(schema("record")["$defs"]["run"]["properties"]["report"]["enum"])
    assert {name: sentences.standing(name) for name in choices("reviews", "standing")} == STANDINGS


def test_the_manual_names_them_all():
    manual = (ROOT / "docs" / "causes.md").read_text()
    fields = schema("verdict")["properties"]
    names = (*Outcome, *Cause, *Refusal, *Detail.__annotations__, *REPORTS, *STANDINGS, *fields)
    assert [name for name in names if f"`{name}`" not in manual] == []


def test_an_unknown_cause_gets_no_familiar_sentence():
    with pytest.raises(ValueError, match="novel"):
        sentences.cause({"claim": "tests", "cause": "novel", "detail": {}})


def test_stale_names_the_first_changed_paths():
    finding = {"claim": "tests", "cause": "stale", "detail": {"tree": ID, "result": "passed"}}
    assert sentences.cause(finding, "abc").endswith("; a, b, c changed since")
    assert sentences.cause(finding, "abcd").endswith("; a, b, c and more changed since")


RUN = {"id": ID, "signer": "ci", "passed": True, "excused": False, "milliseconds": 1250}
RUN |= {"tests": 0, "skipped": 0, "sandboxed": True, "fresh": True}
FLAKE = RUN | {"passed": False, "excused": True}


@pytest.mark.parametrize(
    ("name", "runs", "words"),
    [
        ("lint", [RUN], "passed, signed by ci"),
        (
            "tests",
            [RUN | {"tests": 2}, FLAKE],
            "passed 2 tests, signed by ci; 1 failed run excused",
        ),
        ("review", [], "approved by ci"),
        ("protect", [], "signed by ci"),
        ("scope", [], "every changed path is in the intent's scope"),
        ("history", [], "excused by an owner"),
        ("policy", [], "the new policy is valid"),
        ("unclassified", [], "excused by an owner"),
    ],
)
def test_a_requirement_that_is_met(name, runs, words):
    assert sentences.met({"name": name, "signers": ["ci"], "runs": runs}) == words


def test_receipts_excuses_and_rejections():
    assert sentences.receipt(RUN) == "run abcdef0 by ci: passed, 1.2 s, sandboxed"
    worn = FLAKE | {"tests": 3, "skipped": 1, "sandboxed": False, "fresh": False}
    assert sentences.receipt(worn) == (
        "run abcdef0 by ci: failed (excused), 3 tests, 1 skipped, 1.2 s, no sandbox,"
        " with kept paths"
    )
    excuse = {"signer": "ada", "claim": "tests", "reason": "Flaky", "stands": True}
    assert sentences.excuse(excuse) == "excuse by ada for tests: Flaky"
    idle = sentences.excuse(excuse | {"stands": False})
    assert idle == "excuse by ada for tests (not in force): Flaky"
    rejection = {"id": ID, "claim": "tests", "signer": "bob", "reason": "wrong_tree"}
    words = "rejected abcdef0 for tests by bob: it is about another tree"
    assert sentences.rejection(rejection) == words


@pytest.mark.parametrize(
    ("names", "words"),
    [
        ("a", "a"),
        ("ab", "a or b"),
        ("abc", "a, b or c"),
        ("abcdefg", "one of a, b, c, d, e and 2 more"),
    ],
)
def test_who_may_sign(names, words):
    assert sentences.either(list(names)) == words


def test_remarks():
    def remarks(basis="base", behind=False, self_approval=False, name="tests", reasons=(), **at):
        told = {"policy": {"basis": basis}, "subject": {"behind": behind, "landed": False, **at}}
        told["outcome"] = "NOT_PROVEN"
        told |= {"requirements": [{"name": name}], "causes": [{"detail": {"reasons": reasons}}]}
        return sentences.remarks(told | {"self_approval": self_approval})

    assert remarks() == []
    assert remarks("bootstrap") + remarks("amendment") + remarks("recovery", True, True) == [
        "bootstrap: the target has no policy yet, so the candidate's own applies",
        "amendment: the claims are the new policy's, and the signers are the base's",
        "recovery: ranex.recover admits this policy without its owners",
        "behind: the target has moved on; --merged judges what a merge would give",
        "self_approval: an approval does not count from an author, the submitter, or the only"
        " signer of a claim's pass",
    ]
    assert remarks(name="policy", reasons=["unknown_signer"]) == [
        "the base's claims apply here, not the new policy's; for those to apply, commit .ranex/"
        " alone, then submit and land that commit first",
        "that key is refused each time, until an owner enrols it: see `git ranex key`",
    ]
    assert remarks("amendment", reasons=["unknown_signer"], landed=True)[2:] == [
        "if no owner's key is left, here and on any server with the hook: git config"
        " ranex.recover $(git rev-parse HEAD:.ranex/policy.yaml)",
        "if another clone proved it, `git ranex sync` fetches that proof",
    ]


def test_summaries_and_reasons():
    half = [{"met": True}, {"met": False}]
    summaries = [
        sentences.summary({"outcome": outcome, "requirements": requirements})
        for outcome, requirements in (("PASS", half[:1]), ("FAIL", half), ("NOT_PROVEN", half))
    ]
    assert summaries == [
        "1 of 1 requirement proven. This tree may land.",
        "1 of 2 requirements proven. The change needs repair.",
        "1 of 2 requirements proven. Evidence is missing.",
    ]
    causes = [
        {"claim": "tests", "cause": "failed", "detail": {"exit": 1}},
        {"claim": None, "cause": "unattributable", "detail": {"lines": 1}},
    ]
    assert sentences.reason({"causes": []}) == "every requirement is proven"
    assert sentences.reason({"causes": causes}) == (
        "tests failed: exit 1. note unattributable: the note has 1 rejected line naming no claim"
    )
