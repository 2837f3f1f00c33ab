import base64
import hashlib
import json
import random
import subprocess
import sys

import pytest
import yaml

from ranex_git.errors import RanexError
from ranex_git.policy import load
from ranex_git.policy.model import Claim, Gate, Report, ReportFormat, ReviewRule

from support.programs import need

MAIN = "refs/heads/main"
TEMPLATE = """\
version: 1
principals:
  ada: {keys: ["ADA"], emails: [Ada@Example.com]}
  bob: {keys: ["BOB"]}
roles: {owners: [ada], all: [ada, bob], nobody: []}
claims:
  tests: {run: make}
gates:
  main:
    refs: [refs/heads/main]
    require: [tests]
"""
RUN, REQUIRE = "run: make", "require: [tests]"


def parse(text, branch=MAIN):
    return load.parse(text.encode(), "policy.yaml", branch)


def built(text, branch=MAIN):
    return load.build(json.loads(json.dumps(parse(text, branch))))


def refusal(text):
    with pytest.raises(RanexError) as caught:
        parse(text)
    assert caught.value.fix
    return f"{caught.value.message} | {caught.value.fix}"


@pytest.fixture
def edit(new_key):
    ada, bob = new_key(), new_key()

    def edited(old="", new=""):
        assert old in TEMPLATE
        return TEMPLATE.replace(old, new).replace('"ADA', f'"{ada}').replace('"BOB', f'"{bob}')

    return edited


@pytest.fixture
def claim(edit):
    return lambda keys: built(edit(RUN, keys)).claims["tests"]


def test_defaults(edit):
    policy = built(edit())
    assert policy.principals == ("ada", "bob")
    assert policy.owners == {"ada"}
    assert policy.emails == {"ada@example.com": "ada"}
    assert policy.gates == (Gate("main", (MAIN,), ("tests",), None, {}),)
    assert policy.claims["tests"]._replace(digest="") == Claim("tests", ("sh", "-c", "make"))


def test_roles_expand_in_gates(edit):
    rules = "review: {by: [all], intent: required, binds: change}\n    protect: {a: [owners, bob]}"
    (gate,) = built(edit(REQUIRE, rules)).gates
    assert gate.review == ReviewRule(frozenset({"ada", "bob"}), 1, True, True)
    assert gate.protect == {"a": {"ada", "bob"}}


@pytest.mark.parametrize(
    ("keys", "field", "value"),
    [
        ("run: true", "run", ("sh", "-c", "true")),
        ("run: [sleep, 1, 0.10, no, '']", "run", ("sleep", "1", "0.10", "no", "")),
        ("run: '! grep x'", "run", ("sh", "-c", "! grep x")),
        ("run: a, setup: [b]", "setup", ("b",)),
        ("run: a, timeout: 0.5", "timeout", 0.5),
        ("run: a, fresh: Yes", "fresh", True),
        ("run: a, network: off", "sandbox_required", True),
        ("run: a, by: [owners, bob]", "by", {"ada", "bob"}),
        ("run: a, allow_skips: {'*a': why}", "allow_skips", ("*a",)),
        ("run: a, allow_missing: {'b[*': why}", "allow_missing", ("b[*",)),
        (
            "run: a, report: {tap: t, junit: [j, k]}",
            "reports",
            (*(Report(ReportFormat.JUNIT, p) for p in "jk"), Report(ReportFormat.TAP, "t")),
        ),
    ],
)
def test_claim_keys(claim, keys, field, value):
    assert getattr(claim(keys), field) == value


@pytest.mark.parametrize("name", ["on", "no", "3.10", "null", "é:py_3-x", "e\u0301", "परीक्षण"])
def test_claim_names_stay_as_typed(edit, name):
    policy = built(edit("tests", name))
    assert (*policy.claims,) == policy.gates[0].require == (name,)


def test_the_digest_is_stable_and_leaves_defaults_out(claim):
    canonical = b'{"name":"tests","run":["sh","-c","make"]}'
    spelt_out = "keep: [], fresh: false, history: false, env: [], timeout: 3600.0, network: true"
    judging = "sandbox: auto, by: [ada], allow_skips: {a: b}, allow_missing: {a: b}"
    for keys in (RUN, f"{RUN}, {spelt_out}", f"{RUN}, {judging}", "run: [sh, -c, make]"):
        assert claim(keys).digest == "sha256:" + hashlib.sha256(canonical).hexdigest()


def test_the_digest_covers_all_that_affects_a_run(claim):
    extras = ["setup: a", "keep: [a]", "fresh: true", "report: {junit: a}", "report: {tap: a}"]
    extras += ["inputs: [a]", "history: true", "env: [a]", "env: [a=]", "timeout: 1"]
    extras += ["sandbox: required", "network: false"]
    every = [RUN, "run: [a, b]", "run: [b, a]", *(f"{RUN}, {extra}" for extra in extras)]
    assert len({claim(keys).digest for keys in every}) == len(every)


def test_the_digest_ignores_the_order_of_sets(claim):
    one = claim("run: a, inputs: [a, b], env: [A, B], keep: [a, b], report: {tap: a, junit: b}")
    two = claim("report: {junit: [b], tap: a}, keep: [b, a], env: [B, A], inputs: [b, a], run: a")
    assert one.digest == two.digest


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("rnu: make", "did you mean `run`?"),
        ("run: ' '", "has no command"),
        ("run: '# to do'", "has no command"),
        ("run: ['']", "has no command"),
        ("run: []", "is empty"),
        ('run: "a\\0"', "not allowed"),
        ("run: ! grep x", "YAML tag"),
        ("run: a\xa0b", "no-break space"),
        ("run: [ -f x ]", "shell test"),
        ("run: a, history: true, inputs: [a]", "remove one of the two"),
        ("run: a, inputs: []", "Leave the key out"),
        ("run: a, inputs: [a/../../b]", "leaves the tree"),
        ("run: a, keep: [~/.cache]", "leaves the tree"),
        ("run: a, keep: [.git/hooks]", "inside .git"),
        ("run: a, inputs: [src\\a]", "backslash"),
        ("run: a, inputs: ['!docs']", "negated"),
        ("run: a, inputs: ['a ']", "white space"),
        ("run: a, report: {junit: ../r}", "report.junit: `../r` leaves the tree"),
        ("run: a, report: {xunit: r}", "did you mean `junit`?"),
        ("run: a, report: r.xml", "{junit: report.xml}"),
        ("run: a, allow_skips: [a]", "with its reason"),
        ("run: a, env: {A: b}", "as a list"),
        ("run: a, env: [A B]", "NAME=VALUE"),
        ("run: a, env: [A=1, A=2]", "given twice"),
        ("run: a, timeout: 15m", "number of seconds"),
        ("run: a, timeout: 010", "number of seconds"),
        ("run: a, timeout: '9'", "remove the quotes"),
        ("run: a, timeout: 0", "more than 0"),
        ("run: a, timeout: 1e9", "at most 604,800"),
        ("run: a, fresh: 'true'", "remove the quotes"),
        ("run: a, by: [owner]", "did you mean `owners`?"),
        ("run: a, by: [nobody]", "only empty roles"),
        ("run: a, by: ", "has no value"),
    ],
)
def test_bad_claims(edit, keys, words):
    said = refusal(edit(RUN, keys))
    assert said.startswith("policy.yaml:7: ")
    assert words in said


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("version: 1", "new: key\nversion: 2", 2, "upgrade"),
        ("version: 1", "version: 0", 1, "must be 1"),
        ("version: 1", "", 1, "`version` is missing"),
        ('"BOB"', '"ADA other comment"', 4, "key also belongs to `ada`"),
        ('"BOB"]', '"BOB"], emails: [ADA@example.COM]', 4, "address also belongs to `ada`"),
        ("Ada@Example.com", "Ada <a@example.com>", 3, "bare address"),
        ("owners: [ada], ", "", 5, "`owners` is missing"),
        ("owners: [ada]", "owners: []", 5, "is empty"),
        ("owners: [ada]", "owners: [Ada]", 5, "did you mean `ada`?"),
        ("owners: [ada]", "owners: [all]", 5, "do not nest"),
        ("nobody", "bob", 5, "both a role and a principal"),
        ("tests", "review", 7, "reserved"),
        ("tests", "unclassified", 7, "reserved"),
        ("tests:", "-x:", 7, "dash"),
        ("tests:", "a/b:", 7, "not allowed"),
        ("tests:", '"a\\n":', 7, "not allowed"),
        ("tests", "a\u202eb", 7, "not allowed"),
        ("tests", "..", 7, "not allowed"),
        ("tests:", "x" * 101 + ":", 7, "the limit is 100"),
        (REQUIRE, "require: [test]", 11, "did you mean `tests`?"),
        (REQUIRE, "require: []", 9, "cannot block"),
        (REQUIRE, "protect: {a: [ada]}", 9, "cannot block"),
        (REQUIRE, REQUIRE + "\n    review:", 12, "has no value"),
        (REQUIRE, REQUIRE + "\n    protect: {../a: [ada]}", 12, "leaves the tree"),
        (REQUIRE, REQUIRE + "\n    protect: {a: [eve]}", 12, "no role or principal `eve`"),
        (REQUIRE, "review: {by: [ada, owners], count: 2}", 11, "`by` has 1 principal"),
        (REQUIRE, "review: {by: [all], count: 2}", 11, "others than the submitter"),
        (REQUIRE, "review: {by: [all], count: 0}", 11, "at least 1"),
        (MAIN, "main", 10, "`refs/heads/main`"),
        (MAIN, f"{MAIN}, tags/v*", 10, "`refs/tags/v*`"),
        (MAIN, f"{MAIN}, 'refs/tags/v[0-9]*'", 10, "can match no git ref"),
        (MAIN, "refs/heads/master", 8, "no gate matches the policy branch"),
    ],
)
def test_bad_policies(edit, old, new, line, words):
    said = refusal(edit(old, new))
    assert said.startswith(f"policy.yaml:{line}: ")
    assert words in said


def test_without_a_branch_no_gate_need_match(edit):
    assert built(edit(MAIN, "refs/heads/master"), None).gates_for(MAIN) == ()


@pytest.mark.parametrize("by", ["ada", "bob", "all"])
def test_an_owner_may_be_the_submitter_or_the_approver(edit, by):
    assert built(edit(REQUIRE, f"review: {{by: [{by}]}}")).gates[0].review.quorum == 1


def test_gates_that_together_leave_nobody_to_submit(edit, new_key):
    second = "\n  all: {refs: [refs/heads/*], review: {by: [bob]}}"
    text = edit(REQUIRE, "review: {by: [ada]}" + second)
    assert "no owner could get an amendment approved" in refusal(text)
    assert built(text.replace("roles:", f"  eve: {{keys: [{new_key()}]}}\nroles:"))


def test_a_reviewer_cannot_be_the_only_source_of_evidence(edit):
    text = edit(REQUIRE, REQUIRE + "\n    review: {by: [ada]}")
    assert "only one who may run `tests`" in refusal(text.replace(RUN, f"{RUN}, by: [owners]"))
    assert built(text.replace(RUN, f"{RUN}, by: [all]"))


def keygen(folder, *options):
    subprocess.run([need("ssh-keygen"), "-q", "-N", "", "-f", folder / "key", *options], check=True)
    return (folder / "key.pub").read_text().strip()


def blob(line):
    return base64.b64decode(line.split()[1])


def spelt(kind, body):
    return f"{kind} {base64.b64encode(len(kind).to_bytes(4) + kind.encode() + body).decode()}"


def body(line):
    return blob(line)[4 + len(line.split()[0]) :]


@pytest.mark.parametrize(
    ("kind", "bits"), [("ecdsa", "256"), ("ecdsa", "384"), ("ecdsa", "521"), ("rsa", "2048")]
)
def test_keys_from_ssh_keygen(edit, tmp_path, kind, bits):
    key = keygen(tmp_path, "-t", kind, "-b", bits, "-C", "Zoë's ssh-rsa laptop")
    assert built(edit("BOB", key)).keys[blob(key)] == "bob"


@pytest.mark.parametrize("kind", ["ed25519", "ecdsa"])
def test_a_hardware_key_is_one_key_under_any_application(edit, tmp_path, kind):
    key = keygen(tmp_path, "-t", kind)
    name = f"sk-{key.split()[0]}@openssh.com"
    one, two = (spelt(name, body(key) + b"\0\0\0\5ssh:" + end) for end in (b"a", b"b"))
    assert built(edit("BOB", one)).keys[blob(one)] == "bob"
    assert "also belongs" in refusal(TEMPLATE.replace("ADA", one).replace("BOB", two))


def test_rsa_keys_that_are_short_or_padded(edit, tmp_path):
    assert "1024 bits" in refusal(edit("BOB", keygen(tmp_path, "-t", "rsa", "-b", "1024")))
    (tmp_path / "long").mkdir()
    key = keygen(tmp_path / "long", "-t", "rsa", "-b", "2048")
    padded = spelt("ssh-rsa", b"\0\0\0\4\0" + body(key)[4:])
    assert "as OpenSSH writes it" in refusal(edit("BOB", padded))


def test_bad_keys(edit, new_key):
    key = new_key()
    for bad, words in [
        (key[:-4], "damaged"),
        ("ssh-ed25519", "damaged"),
        ("ssh-ed25519 AAAA...", "damaged"),
        (key.replace("ssh-ed25519", "ssh-rsa"), "damaged"),
        (f"{key} {new_key()}", "more than one key"),
        (key.replace("ssh-ed25519", "ssh-dss"), "DSA"),
        (key.replace("ssh-ed25519", "ssh-ed25519-cert-v01@openssh.com"), "certificate"),
        ("~/.ssh/id_ed25519.pub", "whole line of the .pub file"),
    ]:
        assert words in refusal(edit("BOB", bad))


@pytest.mark.parametrize("options", [("-t", "ed25519"), ("-t", "ecdsa", "-m", "PEM")])
def test_a_private_key_is_never_echoed(edit, tmp_path, options):
    keygen(tmp_path, *options)
    private = (tmp_path / "key").read_text()
    for pasted in (private, json.dumps(private), f"[{json.dumps(private)}]"):
        said = refusal(edit('["BOB"]', pasted))
        assert said.startswith("policy.yaml:4: holds a private key")
        assert not any(line[:16] in said for line in private.splitlines())


def test_a_claim_may_search_for_private_keys(claim):
    assert claim("run: '! git grep -e \"PRIVATE KEY-----\"'").run[2].startswith("!")


def test_building_imports_nothing_heavy(edit):
    program = (
        "import json, sys; from ranex_git.policy import intent, load;"
        "load.build(json.load(sys.stdin)); intent.build({'title': 'x'}); print(*sys.modules)"
    )
    data = json.dumps(parse(edit()))
    modules = subprocess.check_output(
        [sys.executable, "-c", program], input=data, text=True
    ).split()
    assert "ranex_git.policy.load" in modules
    assert not {"yaml", "jsonschema", "cryptography", "ranex_git.documents"} & set(modules)


def places(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


def test_any_misplaced_value_gives_a_policy_or_a_refusal(edit):
    text = edit(REQUIRE, REQUIRE + "\n    review: {by: [all], count: 1}\n    protect: {a: [ada]}")
    text = text.replace(RUN, "run: [a], report: {tap: a}, env: [A], by: [bob], timeout: 1")
    clean = json.dumps(parse(text))
    odd = [None, True, 0, 1.5, "", " ", "é", "ada", "all", [], [[]], [None], ["ada"], {}, {"": {}}]
    chance, accepted = random.Random(1), 0
    for _ in range(600):
        data = json.loads(clean)
        node, key = chance.choice(list(places(data)))
        if chance.random() < 0.2:
            del node[key]
        else:
            node[key] = chance.choice(odd)
        try:
            accepted += bool(built(chance.choice([json.dumps, yaml.safe_dump])(data)).owners)
        except RanexError as error:
            assert error.message.startswith("policy.yaml:")
            assert error.fix
    assert 0 < accepted < 300
