"""Each check of admission, beside the record that gets through it."""

import base64
import json

import jsonschema
import pytest

from ranex_git import canonical, resources
from ranex_git.kernel.records import (
    Acceptance,
    Excuse,
    Listing,
    Refusal,
    Rejection,
    Review,
    Submission,
    Unknown,
    Unlisted,
)
from ranex_git.policy.model import Claim, Report, ReportFormat
from ranex_git.records import envelope, sshsig, statement
from ranex_git.records.admission import Door, admit
from ranex_git.records.signer import Signer, generate

from support.records import BINDING, BODIES, CHANGE, OTHER, RUN, TREE

JUNIT = (Report(ReportFormat.JUNIT, "r.xml"),)


@pytest.fixture(scope="module")
def signers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    for name in ("owner", "judge", "agent", "stranger"):
        generate(str(folder / name))
    return {path.name: Signer(str(path)) for path in folder.iterdir() if not path.suffix}


def door(signers, **claim):
    keys = {signer.public: name for name, signer in signers.items() if name != "stranger"}
    claims = {"tests": Claim("tests", ("true",), digest="d", **claim)}
    return Door(keys, frozenset({"owner"}), frozenset({"judge"}), claims)


def line(signer, body=RUN, keys=(TREE,)):
    return signer.seal(statement.Statement(keys, "w", "t", body))[1]


def resigned(signer, change):
    """A record whose payload was changed before it was signed."""
    data = json.loads(envelope.parse(line(signer)).payload)
    change(data)
    return envelope.seal(canonical.dumps(data), signer.public, signer.sign)


def edited(text, **fields):
    return json.dumps({**json.loads(text), **fields}).encode()


def refusal(result):
    return result.reason if isinstance(result, Rejection) else None


@pytest.mark.parametrize("body", BODIES)
def test_a_record_is_admitted_as_it_was_signed(signers, body):
    name = {Review: "judge", Acceptance: "judge", Excuse: "owner"}.get(type(body), "agent")
    text = line(signers[name], body)
    record = admit(text, TREE, door(signers))
    assert (record.signer, record.worktree, record.time, record.body) == (name, "w", "t", body)
    schema = json.loads(resources.shipped("schemas", "record.schema.json"))
    jsonschema.validate(json.loads(envelope.parse(text).payload), schema)


@pytest.mark.parametrize(
    "text", [b"junk", b"[]", b"\xff", b"[" * 100_000, b'{"payloadType":"x","payload":"!"}']
)
def test_a_line_that_is_no_envelope_names_no_claim(signers, text):
    assert admit(text, TREE, door(signers))[1:3] == (None, Refusal.MALFORMED)


def test_an_edited_payload_is_refused_and_still_names_its_claim(signers):
    failure = line(signers["agent"], RUN._replace(exit=1))
    forged = edited(failure, payload=json.loads(line(signers["agent"]))["payload"])
    assert admit(forged, TREE, door(signers))[1:4] == ("tests", Refusal.BAD_SIGNATURE, None)


@pytest.mark.parametrize("signatures", [[], [{"sig": "!"}], [{"sig": "AAAA"}], None])
def test_a_record_needs_one_readable_signature(signers, signatures):
    result = admit(edited(line(signers["agent"]), signatures=signatures), TREE, door(signers))
    assert result[1:3] == ("tests", Refusal.BAD_SIGNATURE)


def test_a_stranger_is_named_by_fingerprint_whatever_the_keyid_says(signers):
    text = line(signers["stranger"])
    claimed = [
        {**json.loads(text)["signatures"][0], "keyid": sshsig.fingerprint(signers["owner"].public)}
    ]
    result = admit(edited(text, signatures=claimed), TREE, door(signers))
    assert result[2:4] == (Refusal.UNKNOWN_SIGNER, sshsig.fingerprint(signers["stranger"].public))


def test_respelling_an_envelope_makes_no_new_record(signers):
    text = line(signers["agent"], RUN._replace(claim="???>>>???"))
    payload = base64.urlsafe_b64encode(envelope.parse(text).payload).decode()
    assert payload != json.loads(text)["payload"]
    assert admit(edited(text, payload=payload), TREE, door(signers)) == admit(
        text, TREE, door(signers)
    )


def test_another_payload_type_is_refused_even_if_signed(signers):
    payload = envelope.parse(line(signers["agent"])).payload
    signature = base64.b64encode(
        signers["agent"].sign(envelope.signed_bytes("x", payload))
    ).decode()
    text = edited(line(signers["agent"]), payloadType="x", signatures=[{"sig": signature}])
    assert refusal(admit(text, TREE, door(signers))) is Refusal.MALFORMED


@pytest.mark.parametrize(
    "fields", [{"_type": "x"}, {"subject": []}, {"subject": [{"digest": {"sha1": TREE}}]}]
)
def test_a_signed_payload_must_be_a_statement_about_a_tree(signers, fields):
    text = resigned(signers["agent"], lambda data: data.update(fields))
    assert refusal(admit(text, TREE, door(signers))) is Refusal.MALFORMED


@pytest.mark.parametrize(
    "change",
    [
        lambda data: data.update(predicateType="urn:git-ranex:record:2"),
        lambda data: data.update(predicate=None),
        lambda data: data["predicate"].update(kind="waiver"),
        lambda data: data["predicate"].update(unless="sunday"),
        lambda data: data["predicate"].update(exit=False),
    ],
)
def test_what_a_principal_signed_and_we_cannot_read_is_unknown(signers, change):
    assert isinstance(admit(resigned(signers["agent"], change), TREE, door(signers)).body, Unknown)


@pytest.mark.parametrize(
    ("name", "body", "key", "expected"),
    [
        ("agent", RUN, TREE, None),
        ("agent", RUN, OTHER, Refusal.WRONG_TREE),
        ("agent", RUN, CHANGE, Refusal.WRONG_TREE),
        ("judge", Review(BINDING), CHANGE, None),
        ("judge", Review(BINDING), OTHER, Refusal.WRONG_TREE),
        ("judge", Review(BINDING._replace(tree=OTHER)), TREE, Refusal.WRONG_TREE),
        ("agent", Submission(BINDING._replace(tree=OTHER)), TREE, Refusal.WRONG_TREE),
    ],
)
def test_a_record_counts_only_where_it_says_it_belongs(signers, name, body, key, expected):
    text = line(signers[name], body, (TREE, CHANGE))
    assert refusal(admit(text, key, door(signers))) is expected


@pytest.mark.parametrize(
    ("body", "allowed", "claim"),
    [
        (RUN, "owner", "tests"),
        (Unlisted("tests", "d"), "owner", "tests"),
        (Excuse("tests", "why"), "owner", "tests"),
        (Review(BINDING), "judge", "review"),
        (Acceptance(OTHER), "judge", "review"),
    ],
)
def test_each_kind_has_its_signers(signers, body, allowed, claim):
    rules = door(signers, by=frozenset({"owner"}))
    assert refusal(admit(line(signers[allowed], body), TREE, rules)) is None
    refused = admit(line(signers["agent"], body), TREE, rules)
    assert refused[1:] == (claim, Refusal.DISALLOWED_SIGNER, "agent", isinstance(body, Review))


def test_a_refused_rejection_is_no_approval(signers):
    assert not admit(line(signers["agent"], Review(BINDING, True)), TREE, door(signers)).approval


@pytest.mark.parametrize(
    ("claim", "short", "enough"),
    [
        ({"fresh": True}, {"fresh": False}, {"fresh": True}),
        ({}, None, {"fresh": False}),
        ({"sandbox_required": True}, {}, {"sandboxed": True}),
        ({"network": False}, {}, {"sandboxed": True}),
        ({"reports": JUNIT}, {}, {"tests": Listing(1, ("t",))}),
        ({"reports": JUNIT}, {}, {"skipped": Listing(1, ("t",))}),
        ({"reports": JUNIT}, {}, {"exit": 1}),
        ({"sandbox_required": True}, {}, {"definition": "older"}),
        ({"sandbox_required": True}, {}, {"claim": "retired"}),
    ],
)
def test_a_run_must_have_run_as_its_claim_requires(signers, claim, short, enough):
    def result(fields):
        return admit(line(signers["agent"], RUN._replace(**fields)), TREE, door(signers, **claim))

    assert refusal(result(enough)) is None
    assert short is None or refusal(result(short)) is Refusal.WRONG_CONDITIONS


def test_a_second_signature_is_refused(signers):
    text = line(signers["agent"])
    twice = edited(text, signatures=json.loads(text)["signatures"] * 2)
    assert refusal(admit(twice, TREE, door(signers))) is Refusal.BAD_SIGNATURE


@pytest.mark.parametrize(("depth", "expected"), [(400, None), (600, Refusal.MALFORMED)])
def test_nesting_is_limited_by_a_number_and_not_by_the_stack(signers, depth, expected):
    nested = json.loads("[" * depth + "]" * depth)
    text = edited(line(signers["agent"]), more=nested)
    assert refusal(admit(text, TREE, door(signers))) is expected
    text = resigned(signers["stranger"], lambda data: data.update(more=nested))
    assert admit(text, TREE, door(signers)).claim == (None if expected else "tests")


def test_no_limit_on_strangers_hides_a_principals_rejection(signers):
    review = Review(BINDING, True, comment="[" * 10 * envelope.MAX_BRACKETS)
    assert admit(line(signers["judge"], review), TREE, door(signers)).body == review


def test_a_whole_number_is_an_integer_however_it_is_written(signers):
    text = resigned(signers["agent"], lambda data: data["predicate"].update(exit=1.0))
    assert repr(admit(text, TREE, door(signers)).body) == repr(RUN._replace(exit=1))


@pytest.mark.parametrize(("claim", "named"), [("", None), ("x" * 500, "x" * 100)])
def test_a_strangers_claim_is_a_short_name_or_none(signers, claim, named):
    text = line(signers["stranger"], RUN._replace(claim=claim))
    assert admit(text, TREE, door(signers)).claim == named


def test_a_subject_that_is_no_change_key_is_passed_over(signers):
    text = resigned(signers["agent"], lambda data: data["subject"].append({"digest": {"x": OTHER}}))
    assert admit(text, TREE, door(signers)).body == RUN


def test_a_payload_holds_only_what_differs_from_the_defaults():
    said = statement.predicate("w", "t", RUN._replace(tests=Listing(1, ("t",))))
    assert said == {
        "kind": "run",
        "worktree": "w",
        "time": "t",
        "claim": "tests",
        "definition": "d",
        "commit": OTHER,
        "exit": 0,
        "tests": {"size": 1, "sample": ["t"]},
    }
