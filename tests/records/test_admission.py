"""Each check of admission, beside the record that gets through it."""

import base64
import json

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ranex_git import canonical, resources
from ranex_git.kernel.records import (
    Acceptance,
    Binding,
    Excuse,
    Grade,
    Listing,
    Refusal,
    Rejection,
    Review,
    Run,
    Submission,
    Unknown,
    Unlisted,
    Update,
)
from ranex_git.policy.model import Claim, Report, ReportFormat
from ranex_git.records import envelope, sshsig, statement
from ranex_git.records.admission import Door, admit
from ranex_git.records.signer import Signer, generate

TREE, OTHER, CHANGE = "a" * 40, "b" * 40, "c" * 40
BINDING = Binding(TREE, OTHER, "refs/heads/main", "sha256:0", None)
RUN = Run("tests", "d", OTHER, 0)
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


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("agent", RUN),
        (
            "agent",
            Run("tests", "d", TREE, None, True, False, 5, *[Listing(2, ("é",), TREE)] * 4, "empty"),
        ),
        ("agent", Unlisted("tests", "d")),
        ("agent", Submission(BINDING._replace(intent=OTHER), (TREE,), "chat")),
        (
            "judge",
            Review(BINDING, True, (Grade("k", "PASS", ("a:1",), "c"),), ("**",), ("x",), "c"),
        ),
        ("judge", Acceptance(OTHER)),
        (
            "owner",
            Excuse("tests", "why", (TREE,), Listing(1, ("t",)), OTHER, Update("r", TREE, None)),
        ),
    ],
)
def test_a_record_is_admitted_as_it_was_signed(signers, name, body):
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


@given(st.data())
def test_no_damage_to_a_line_gives_another_record(signers, data):
    text = line(signers["agent"])
    fields = json.loads(text)
    part = data.draw(st.sampled_from(["line", "payload", "signature"]))
    sealed = envelope.parse(text)
    whole = {"line": text, "payload": sealed.payload, "signature": sealed.signature}[part]
    start = data.draw(st.integers(0, len(whole)))
    damaged = (
        whole[:start]
        + data.draw(st.binary(max_size=4))
        + whole[start + data.draw(st.integers(0, 4)) :]
    )
    encoded = base64.b64encode(damaged).decode()
    fields |= {
        "payload": {"payload": encoded},
        "signature": {"signatures": [{"sig": encoded}]},
    }.get(part, {})
    result = admit(damaged if part == "line" else json.dumps(fields).encode(), TREE, door(signers))
    assert isinstance(result, Rejection) or result == admit(text, TREE, door(signers))
