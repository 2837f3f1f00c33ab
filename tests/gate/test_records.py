"""Which records count, and what an owner may set aside."""

import base64
import json

import pytest

from ranex_git.records import envelope
from ranex_git.records.signer import Signer

from support.gating import (
    BAD,
    GOOD,
    background,
    cause,
    follow,
    no_verdict,
    payload,
    proven,
    started,
)
from support.world import CHECK

FLAKY = {"tests": {"run": 'test -z "$FLAKE"', "env": ["FLAKE"]}}
FLAKE = {"env": {"FLAKE": "1"}}


def test_an_edited_record_is_refused(world):
    clone = world.gated()
    clone.commit(BAD)
    clone.ranex("run", expect=1)
    (line,) = clone.note()
    said = payload(line)
    said["predicate"]["exit"] = 0
    edited = json.loads(line) | {"payload": base64.b64encode(json.dumps(said).encode()).decode()}
    clone.set_note([json.dumps(edited)])
    assert cause(clone)["detail"]["reasons"] == ["bad_signature"]
    assert "refused" in clone.blocked()
    clone.set_note([json.dumps(edited), line])
    assert clone.causes() == {"tests": "failed"}


@pytest.mark.parametrize("reason", ["unknown_signer", "wrong_tree", "malformed"])
def test_a_rejected_line_neither_helps_nor_jams(world, reason):
    clone = world.gated()
    clone.commit(GOOD)
    if reason == "unknown_signer":
        clone.ranex("run", key="eve", expect=3)
    elif reason == "wrong_tree":
        clone.ranex("run", "HEAD~1")
        clone.set_note(clone.note("HEAD~1^{tree}"))
    else:
        clone.set_note(["garbage"])
    named = {"tests": "absent", None: "unattributable"}
    assert clone.causes() == (named if reason == "malformed" else {"tests": "refused"})
    follow(clone, clone.blocked())
    assert [r["reason"] for r in clone.verdict()["rejections"]] == [reason]
    assert "rejected" in clone.lands()


def test_by_names_who_may_produce_a_claim(world):
    clone = world.gated(world.policy({"tests": {"run": CHECK, "by": ["ci"]}}, ("ada", "ci")))
    clone.commit(GOOD)
    assert "counts only when run by ci" in clone.ranex("run", expect=3).stderr
    assert cause(clone)["detail"]["reasons"] == ["disallowed_signer"]
    follow(clone, clone.blocked(), key="ci")
    assert "signed by ci" in clone.lands()


def test_a_pass_never_outvotes_a_failure(world):
    clone = world.gated(world.policy(FLAKY, signers=("ada", "bob")))
    clone.commit(GOOD)
    clone.ranex("run", expect=1, **FLAKE)
    assert started(clone.ranex("run", expect=1)) == []
    assert started(clone.ranex("run", "--force", expect=1)) == ["tests"]
    assert clone.causes() == {"tests": "contradicted"}
    said = clone.blocked()
    follow(clone, said, "to set it aside: ", key="bob", expect=2)
    clone.blocked()
    follow(clone, said, "to set it aside: ")
    assert "excuse#1" in json.dumps(clone.verdict()["proof"])
    assert "1 failed run excused" in clone.lands()


def test_an_excuse_is_no_pass_and_covers_no_later_failure(world):
    clone = world.gated(world.policy(FLAKY))
    clone.commit(GOOD)
    assert "nothing to excuse" in no_verdict(clone, "excuse", "tests", "--reason", "Early")
    clone.ranex("run", expect=1, **FLAKE)
    assert "needs a reason" in no_verdict(clone, "excuse", "tests", "--reason", " ")
    clone.ranex("excuse", "tests", "--reason", "A flake")
    assert "still needs a run" in clone.blocked()
    clone.ranex("run", expect=1, **FLAKE)
    (second,) = cause(clone)["detail"]["records"]
    no_verdict(clone, "excuse", "tests", "--record", "none", "--reason", "Again")
    clone.ranex("excuse", "tests", "--record", second[:8], "--reason", "Again")
    clone.ranex("run")
    clone.lands()


@pytest.mark.parametrize("newer", ["kind", "version"])
def test_a_principals_record_of_an_unknown_kind_blocks_until_excused(world, newer):
    clone = world.gated()
    proven(clone)
    (line,) = clone.note()
    said = payload(line)
    if newer == "kind":
        said["predicate"]["kind"] = "revocation"
    else:
        said["predicateType"] = "urn:git-ranex:record:2"

    def signed_by(name):
        signer = Signer(str(world.key(name)))
        return envelope.seal(json.dumps(said).encode(), signer.public, signer.sign).decode()

    clone.set_note([line, signed_by("eve")])
    clone.ranex("verdict")
    clone.set_note([line, signed_by("ada")])
    assert clone.causes() == {"unclassified": "unclassified"}
    follow(clone, clone.blocked(), "to set it aside: ")
    clone.lands()


def test_sixteen_processes_record_at_once(world):
    claims = {f"c{number}": {"run": "true"} for number in range(16)}
    clone = world.gated(world.policy(claims))
    clone.commit(GOOD)
    for process in [background(clone, "run", "-j16", "--claim", name) for name in claims]:
        _, errors = process.communicate()
        assert process.returncode in (0, 3), errors
    assert sorted(payload(line)["predicate"]["claim"] for line in clone.note()) == sorted(claims)
    clone.lands()
