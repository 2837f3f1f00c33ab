import json

import pytest
import yaml

from ranex_git.errors import RanexError
from ranex_git.onboard.enrolling import enrol, remove
from ranex_git.policy import load

from support.onboarding import POLICY, data, follow, landed
from support.programs import need
from support.world import Clone

MAIN = "refs/heads/main"
REST = "claims: {t: {run: make}}\ngates: {main: {refs: [refs/heads/main], require: [t]}}\n"
COMMENTED = (
    "# Équipe\nversion: 1\nprincipals:\n    ada:  # founder\n        keys:\n"
    "            - >-\n              KEY\n\n# Roles\n"
    + REST
    + "roles:\n    owners:\n    - ada # one"
)


def layouts(world):
    commented = COMMENTED.replace("KEY", world.public("ada"))
    return {
        "commented": commented.encode(),
        "crlf": commented.replace("\n", "\r\n").encode("utf-8-sig"),
        "utf-16": commented.encode("utf-16"),
        "block": yaml.safe_dump(world.policy()).encode(),
        "flow": yaml.safe_dump(world.policy(), default_flow_style=True).encode(),
        "json": json.dumps(world.policy(), indent=2).encode(),
    }


@pytest.mark.parametrize("name", ["ada", "no"])
@pytest.mark.parametrize("layout", ["commented", "crlf", "utf-16", "block", "flow", "json"])
def test_enrolling_only_inserts(world, layout, name):
    before, key = layouts(world)[layout], world.public("new") + " #2: é"
    arguments = MAIN, name, [key], ["new@example.com"], ["owners"]
    after = enrol(before, *arguments)
    remaining = iter(after)
    assert all(byte in remaining for byte in before)
    assert layout != "crlf" or after.count(b"\n") == after.count(b"\r\n")
    found = load.parse(after, POLICY, MAIN)
    assert found["principals"][name]["keys"][-1] == key
    assert found["principals"][name]["emails"][-1] == "new@example.com"
    assert found["roles"]["owners"][-1] == name
    assert enrol(after, *arguments) == after


@pytest.mark.parametrize("layout", ["commented", "crlf", "utf-16", "block", "flow", "json"])
def test_removing_undoes_enrolling(world, layout):
    before, key = layouts(world)[layout], [world.public("new")]
    joined = enrol(before, MAIN, "no", key, ["new@example.com"], ["owners"])
    assert remove(joined, MAIN, "no", []) == before
    assert list(load.parse(remove(joined, MAIN, "ada", []), POLICY, MAIN)["principals"]) == ["no"]
    two_keys = enrol(before, MAIN, "ada", key, [], [])
    assert remove(two_keys, MAIN, "ada", key) == before
    left = load.parse(remove(two_keys, MAIN, "ada", [world.public("ada")]), POLICY, MAIN)
    assert left["principals"]["ada"]["keys"] == key


def test_a_leaver_is_removed_from_every_list_and_their_records_stop_counting(world):
    claims = {"tests": {"run": "true", "by": ["bob", "ada"]}}
    policy = world.policy(claims, ("ada", "bob"), protect={"ci": ["ada", "bob"]})
    policy["roles"]["owners"].append("bob")
    clone = world.gated(policy)
    follow(clone, data(clone, "key", "remove", "bob")["next"])
    assert landed(clone) and "bob" not in (clone.path / POLICY).read_text()
    clone.commit({"a": "1"})
    clone.ranex("run", key="bob", expect=3)
    assert clone.causes() == {"tests": "refused"}
    clone.ranex("run")


def test_a_bad_removal_writes_nothing(world):
    clone = world.gated(world.policy(signers=("ada", "bob")))
    for arguments, cause in [
        (["eve"], "no principal eve"),
        (["ada"], "would not be valid"),
        (["ada", world.public("bob")], "not a key of ada"),
        (["bob", world.public("bob")], "git ranex key remove bob"),
    ]:
        assert cause in clone.ranex("key", "remove", *arguments, expect=2).stderr
    assert not clone.git("status", "--porcelain")


def test_a_list_that_an_anchor_shares_is_left_alone(world):
    policy = world.policy()
    policy["roles"]["reviewers"] = policy["roles"]["owners"]
    content, key = yaml.safe_dump(policy).encode(), [world.public("new")]
    with pytest.raises(RanexError, match="cannot be edited safely"):
        enrol(content, MAIN, "new", key, [], ["reviewers"])
    assert enrol(content, MAIN, "new", key, [], []) != content


@pytest.mark.parametrize("form", ["line", "words", "file", "private"])
def test_a_second_laptop_is_enrolled(world, form):
    clone, line, path = world.gated(), world.public("laptop"), world.key("laptop")
    given = {"line": [line], "words": line.split(), "file": [f"{path}.pub"], "private": [path]}
    assert data(clone, "key", key="laptop")["principal"] is None
    follow(clone, data(clone, "key", "add", "ada", *given[form])["next"])
    assert landed(clone)
    assert data(clone, "key", key="laptop")["principal"] == "ada"


def test_a_bad_enrolment_writes_nothing(world):
    clone, key = world.gated(), world.public("new")
    for arguments, cause in [
        (["bob", world.public("ada")], "also belongs to"),
        (["bob", key[:40]], "damaged"),
        (["bob", "missing.pub"], "cannot read"),
        (["bob", key, "--role", "owner"], "no role"),
        (["bob", key, "--email", "ADA@example.com"], "also belongs to"),
        (["b ob", key], "name"),
        (["owners", key], "both a role"),
    ]:
        assert cause in clone.ranex("key", "add", *arguments, expect=2).stderr
    assert not clone.git("status", "--porcelain")


def test_a_namesake_is_not_enrolled_as_the_owner(world):
    clone = world.gated()
    clone.git("config", "user.email", "ada@elsewhere.example")
    assert data(clone, "key", key="other")["enrol"][4] == "ada-2"


def test_a_key_is_made_once_even_outside_a_repository(world):
    outside = Clone(world, world.root)
    assert "key new" in outside.ranex("key", expect=2).stderr
    made = data(outside, "key", "new")
    assert "exists" in outside.ranex("key", "new", expect=2).stderr
    assert outside.ranex("key").stdout == made["public"] + "\n"
    assert made["fingerprint"] in outside.call(need("ssh-keygen"), "-lf", made["path"]).stdout


def test_policy_check_reads_the_working_file_or_a_named_one(world):
    clone = world.gated()
    assert data(clone, "policy", "check")["claims"] == ["tests"]
    good = (clone.path / POLICY).read_text()
    clone.write({POLICY: good.replace("require", "requires"), "../good.yaml": good})
    assert f"{POLICY}:" in clone.ranex("policy", "check", expect=2).stderr
    clone.write({POLICY: good.replace("heads/main", "heads/other")})
    assert "no gate matches" in data(clone, "policy", "check", expect=2)["error"]
    clone.ranex("policy", "check", "-", input=good)
    clone.ranex("policy", "check", "good.yaml", cwd=world.root)
    assert "init" in clone.ranex("policy", "check", "absent.yaml", expect=2).stderr
