"""One job runs the checks with no key, and another signs what it found."""

import copy
import json

import pytest

from support.forges import TOKEN
from support.pulls import Project

TAP = "TAP version 13\n1..2\nok 1 - one\nok 2 - two\n"


@pytest.fixture
def project(world, github):
    tests = {"run": "cp tests.tap out.tap", "report": {"tap": "out.tap"}, "by": ["ci"]}
    policy = world.policy({"tests": tests, "lint": {"run": "true"}}, ("ada", "ci"))
    return Project(world, github, policy, {"tests.tap": TAP})


def rehearse(project, head):
    path = project.world.root / "results.json"
    project.status(head, "--run-to", path, clone=project.job())
    return path


def sign(project, head, path, key="ci", **options):
    return project.status(head, "--sign-from", path, clone=project.job(), key=key, **options)


def claims_in(path):
    return [said["predicate"]["claim"] for said in json.loads(path.read_text())["statements"]]


def test_only_what_nobody_has_proven_is_run(world, project, github):
    head = project.propose(prove=False)
    project.work.ranex("run", "--claim", "lint", expect=3)
    project.work.ranex("sync")
    before = world.remote.git("for-each-ref")
    path = rehearse(project, head)
    assert claims_in(path) == ["tests", "tests"]  # the second is the base's test list
    assert (github.requests, world.remote.git("for-each-ref")) == ([], before)
    sign(project, head, path)
    assert github.states(head) == {"ranex/main": "success"}
    assert claims_in(rehearse(project, head)) == []


@pytest.mark.parametrize("tap", [TAP.replace("ok 2", "not ok 2"), TAP.replace("two", "other")])
def test_a_failed_or_vanished_test_is_signed_as_it_was_seen(project, tap):
    head = project.propose({"tests.tap": tap}, prove=False)
    sign(project, head, rehearse(project, head), expect=1)


def test_results_for_another_tree_or_claim_are_not_signed(world, project):
    other = project.propose({"other.txt": "x"}, prove=False)
    elsewhere = json.loads(rehearse(project, other).read_text())
    head = project.propose(prove=False)
    path = rehearse(project, head)
    data = json.loads(path.read_text())
    renamed = copy.deepcopy(data["statements"])
    for said in renamed:
        said["predicate"]["claim"] = "deploy"
    data["statements"] = [*elsewhere["statements"], *renamed, 7, *data["statements"] * 3]
    path.write_text(json.dumps(data))
    sign(project, head, path)
    assert len(world.remote.note(f"{head}^{{tree}}")) == 2
    assert world.remote.note(f"{other}^{{tree}}") == []


def test_what_cannot_be_signed_leaves_the_claims_unproven(world, project):
    head = project.propose(prove=False)
    path = rehearse(project, head)
    assert "no signing key" in sign(project, head, path, key=None, expect=3).stderr
    assert "does not take" in sign(project, head, path, key="stranger", expect=3).stderr
    path.write_text("<html>")
    assert "not a file of results" in sign(project, head, path, expect=3).stderr
    assert world.remote.note(f"{head}^{{tree}}") == []


def test_a_check_gets_no_token_even_if_its_claim_names_one(world, github):
    names = ["RANEX_TOKEN", "GITHUB_TOKEN", "OTHER"]
    claim = {"run": 'test "$RANEX_TOKEN$GITHUB_TOKEN$OTHER" = passed', "env": names}
    project = Project(world, github, world.policy({"tests": claim}, ("ada", "ci")))
    head, path = project.propose(prove=False), world.root / "results.json"
    project.status("--run-to", path, env={"GITHUB_TOKEN": TOKEN, "OTHER": "passed"})
    sign(project, head, path)


def test_plain_run_keeps_the_token_from_a_check_too(world):
    claim = {"run": 'test "$RANEX_TOKEN$OTHER" = passed', "env": ["RANEX_TOKEN", "OTHER"]}
    work = world.gated(world.policy({"tests": claim}), hooks=False)
    work.ranex("run", env={"RANEX_TOKEN": TOKEN, "OTHER": "passed"})
