"""Each kind of real verdict is canonical JSON that fits the schema, and every format renders it."""

import base64
import json

import jsonschema
import pytest

from ranex_git.kernel.details import Detail
from ranex_git.records import envelope
from ranex_git.records.signer import Signer
from ranex_git.render import html, markdown, sentences, text
from ranex_git.resources import shipped

from support import showcase

VALIDATOR = jsonschema.Draft202012Validator(json.loads(shipped("schemas", "verdict.schema.json")))


def checked(clone, *args):
    printed = clone.ranex("verdict", "--json", *args, expect=None).stdout
    told = json.loads(printed)
    VALIDATOR.validate(told)
    assert printed == json.dumps(told, sort_keys=True, separators=(",", ":")) + "\n"
    assert told["next"] == [step["argv"] for step in told["steps"] if not step["waives"]]
    assert all(set(one["detail"]) <= set(Detail.__annotations__) for one in told["causes"])
    assert all(sentence for _, _, sentence in sentences.rows(told))
    terminal = "\n".join(text.verdict(told, text.Style()))
    for page in (terminal, markdown.page(told, {}), html.verdict_page(told, {})):
        assert all(word in page for word in (told["outcome"], *causes(told).values()))
    return told


def causes(told):
    return {one["claim"]: one["cause"] for one in told["causes"]}


@pytest.fixture
def clone(world):
    claims = {"tests": {"run": "exit $CODE", "env": ["CODE"]}}
    clone = world.gated(world.policy(claims), hooks=False)
    clone.commit({"a.txt": "a"})
    return clone


def run(clone, code, *flags):
    clone.ranex("run", *flags, env={"CODE": str(code)}, expect=None)


def test_absent_failed_contradicted_excused_and_stale(clone):
    assert causes(checked(clone)) == {"tests": "absent"}
    run(clone, 1)
    assert causes(checked(clone)) == {"tests": "failed"}
    run(clone, 0, "--force")
    assert causes(checked(clone)) == {"tests": "contradicted"}
    clone.ranex("excuse", "tests", "--reason", "Flaky")
    assert checked(clone)["outcome"] == "PASS"
    assert clone.ranex("explain", "--json").stdout == clone.ranex("verdict", "--json").stdout
    clone.commit({"a.txt": "b"})
    assert causes(checked(clone)) == {"tests": "stale"}


def test_refused_and_unattributable(clone):
    run(clone, 0)
    lines = clone.note()
    clone.commit({"a.txt": "b"})
    clone.set_note([*lines, "not a record"])
    assert causes(checked(clone)) == {"tests": "refused", None: "unattributable"}


def test_mismatched_policy_protect_and_behind(clone, world):
    run(clone, 0)
    clone.git("switch", "-qc", "amend", "origin/main")
    clone.commit({".ranex/policy.yaml": world.policy({"tests": {"run": "true"}})})
    told = checked(clone)
    assert (told["policy"]["basis"], causes(told)["protect"]) == ("amendment", "absent")
    clone.lands()
    told = checked(clone, "main")
    assert (causes(told), told["subject"]["behind"]) == ({"tests": "mismatched"}, True)
    for policy in ("version: [", None):
        clone.commit({".ranex/policy.yaml": policy})
        assert causes(checked(clone))["policy"] == "failed"


def test_bootstrap(world):
    clone = world.repository()
    clone.commit({".ranex/policy.yaml": world.policy()})
    assert checked(clone)["policy"]["basis"] == "bootstrap"


def test_reviews_and_scope(world):
    clone = showcase.team(world)
    for outcome in showcase.story(clone):
        assert checked(clone)["outcome"] == outcome
    showcase.submit(clone, {"b.txt": "b"}, {"title": "Tidy", "scope": ["src"]})
    showcase.review(clone, key="maintainer", result="FAIL")
    assert causes(checked(clone)) == {"review": "failed", "scope": "failed"}


def test_self_approval(world):
    policy = world.policy(signers=("ada", "bob"), review={"by": ["bob"]})
    clone = world.gated(policy, hooks=False)
    clone.commit({"a.txt": "a"}, "--author", "Bob <bob@example.com>")
    clone.ranex("submit")
    clone.ranex("approve", key="bob", expect=None)
    told = checked(clone)
    assert (told["outcome"], told["self_approval"]) == ("NOT_PROVEN", True)
    assert "self_approval: an approval does not count" in html.verdict_page(told, {})


def test_a_record_from_a_later_version(clone, world):
    run(clone, 0)
    said = json.loads(base64.b64decode(json.loads(clone.note()[0])["payload"]))
    said["predicate"]["kind"] = "vote"
    signer = Signer(str(world.key("ada")))
    line = envelope.seal(json.dumps(said).encode(), signer.public, signer.sign).decode()
    clone.set_note([*clone.note(), line])
    assert causes(checked(clone)) == {"unclassified": "unclassified"}
    clone.ranex("excuse", "unclassified", "--reason", "Only a vote")
    assert checked(clone)["outcome"] == "PASS"
