import json

import pytest

from support.pulls import Project, pull_event
from support.world import Clone

FORK = "guest/widgets"
TESTS = "printf 'TAP version 13\\n1..2\\nok 1 - one\\nok 2 - two\\n' > out.tap"


@pytest.fixture
def project(world, github):
    claims = {"tests": {"run": TESTS, "report": {"tap": "out.tap"}}}
    return Project(world, github, world.policy(claims, ("ada", "bob")))


def status_with_forks_notes(project, head, expect):
    world = project.world
    Clone(world, world.root).git("init", "-q", "--bare", f"{FORK}.git")
    project.work.git("push", "-q", world.root / f"{FORK}.git", "refs/notes/*:refs/notes/*", "topic")
    job = project.job()
    job.ranex("status", env=project.in_actions(pull_event(head, source=FORK)), expect=expect)
    return job


def test_only_admitted_records_of_this_change_reach_the_base(world, project):
    work = project.work
    work.commit({"elsewhere.txt": "x"})
    work.ranex("run", key="bob")
    unrelated = work.git("rev-parse", "HEAD^{tree}")
    work.git("switch", "-qC", "topic", "main")
    head = project.propose(prove=False)
    work.ranex("run", key="bob")
    (honest,) = work.note()
    work.ranex("run", "--force", key="stranger")
    padded = [json.dumps({**json.loads(honest), "pad": "x" * 1000 * n}) for n in range(1, 9)]
    work.set_note([*(line for line in work.note() if line != honest), *padded, "junk"])
    work.set_note(["junk"], ref="verdicts")

    job = status_with_forks_notes(project, head, 0)
    assert world.remote.note(f"{head}^{{tree}}") == [honest]
    assert world.remote.note(unrelated) == []
    assert "junk" not in world.remote.note(f"{head}^{{tree}}", "verdicts")
    assert job.call(
        "git", "cat-file", "-e", work.git("rev-parse", "notes/ranex/evidence")
    ).returncode
    project.status(head, clone=project.job())  # the base now has all that it needs


def test_a_strangers_records_prove_nothing(world, project):
    head = project.propose(prove=False)
    project.work.ranex("run", key="stranger", expect=3)
    status_with_forks_notes(project, head, 3)
    assert world.remote.note(f"{head}^{{tree}}") == []


def test_an_oversized_note_in_a_fork_does_not_jam_the_tree(project):
    head = project.propose()
    project.work.set_note([str(n) for n in range(20_001)])
    status_with_forks_notes(project, head, 0)


def test_a_record_without_its_attachment_is_left_out(world, project):
    head = project.propose(prove=False)
    work = project.work
    work.ranex("run", key="bob")
    lines = work.note()
    work.git("update-ref", "-d", "refs/notes/ranex/evidence")
    work.set_note(lines)
    status_with_forks_notes(project, head, 3)
    assert world.remote.note(f"{head}^{{tree}}") == []


@pytest.mark.parametrize("source", ["gone/widgets", "../widgets"])
def test_a_fork_that_cannot_be_read_is_a_warning(project, source):
    env = project.in_actions(pull_event(project.propose(), source=source))
    assert "the fork's records were left out" in project.job().ranex("status", env=env).stderr
