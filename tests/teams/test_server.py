import json

import pytest

from support.sharing import EVIDENCE, all_lines, branch, land


@pytest.fixture
def work(world):
    """A clone with no hooks of its own, and a server that enforces."""
    policy = world.policy()
    policy["gates"]["main"]["refs"].append("refs/tags/v*")
    work = world.gated(policy, hooks=False)
    world.remote.ranex("install", "--server")
    return work


def test_the_server_refuses_an_unproven_tree_with_the_cause_and_the_next_command(world, work):
    work.ranex("install")
    commit = work.commit({"a": "1"})
    refusal = work.blocked("--no-verify", "origin", "main")
    assert "remote:   absent  tests" in refusal
    assert f"remote: next: git ranex run --claim tests {commit}" in refusal
    work.ranex("run", "--claim", "tests", commit)
    assert "git ranex sync" in work.blocked("--no-verify", "origin", "main")
    work.ranex("sync")
    work.lands("--no-verify", "origin", "main")


def test_notes_and_branch_come_in_one_push_and_the_server_writes_no_ref(world, work):
    work.commit({"state.txt": "bad"})
    work.ranex("run", expect=1)
    assert "remote: FAIL" in work.blocked("origin", "main", EVIDENCE)
    work.commit({"state.txt": "good again"})
    work.ranex("run")
    work.lands("origin", "main", EVIDENCE)
    refs = world.remote.git("for-each-ref", "--format=%(refname)")
    assert refs.split() == ["refs/heads/main", EVIDENCE]
    world.remote.git("fsck", "--strict")


def test_every_front_end_gives_the_same_digest(world, work):
    work.ranex("install")
    branch(work, "topic", {"a": "1"})
    work.ranex("run", "topic")
    digests = [work.verdict("topic")["digest"]]
    pusher = world.clone("pusher")
    pusher.git("fetch", "-q", work.path, "topic:topic", f"{EVIDENCE}:{EVIDENCE}")
    digests.append(json.loads(work.ranex("merge", "topic", "--json").stdout)["digest"])
    pusher.lands("origin", "topic:main")
    digests += [json.loads(line)["digest"] for line in pusher.note("topic^{tree}", "verdicts")]
    log = (world.remote.path / "ranex/verdicts.jsonl").read_text()
    digests += [json.loads(line)["digest"] for line in log.splitlines()]
    assert len(digests) == 4
    assert len(set(digests)) == 1


@pytest.mark.parametrize("ref", ["evidence", "verdicts"])
@pytest.mark.parametrize("attack", ["delete", "rewind", "remove", "edit"])
def test_the_server_refuses_a_notes_update_that_drops_a_line(world, work, ref, attack):
    work.ranex("install")
    land(work, {"a": "1"})
    land(work, {"a": "2"})
    full = f"refs/notes/ranex/{ref}"
    kept = all_lines(world.remote, full)
    if attack == "remove":
        work.git("notes", f"--ref={full}", "remove", "HEAD^{tree}")
    if attack == "edit":
        work.set_note(["nothing to see"], ref=ref)
    source = {"delete": "", "rewind": f"+{full}~"}.get(attack, full)
    assert "would lose a record" in work.blocked("origin", f"{source}:{full}")
    assert "remote: git ranex" in work.blocked("--no-verify", "origin", f"{source}:{full}")
    assert all_lines(world.remote, full) == kept


def test_notes_that_stock_git_appended_to_and_refanned_are_accepted(world, work):
    work.ranex("run")
    work.ranex("sync")
    work.git("notes", f"--ref={EVIDENCE}", "append", "-m", "a remark", "HEAD^{tree}")
    assert "/" not in work.git("ls-tree", "-r", "--name-only", EVIDENCE)
    work.lands("origin", EVIDENCE)


def test_a_symbolic_ref_is_judged_as_the_branch_that_it_moves(world, work):
    world.remote.git("symbolic-ref", "refs/heads/trunk", "refs/heads/main")
    work.commit({"a": "1"})
    work.lands("origin", "HEAD:refs/heads/topic")
    work.blocked("origin", "HEAD:refs/heads/trunk")
    work.ranex("run")
    work.lands("origin", "HEAD:refs/heads/trunk", EVIDENCE)


def test_a_false_old_value_is_refused(world, work):
    line = f"{'1' * 40} {work.git('rev-parse', 'HEAD')} refs/heads/main\n"
    assert "moved" in world.remote.ranex("hook", "pre-receive", input=line, expect=2).stderr
    assert "not as git" in world.remote.ranex("hook", "pre-receive", input="x\n", expect=2).stderr
    world.remote.ranex("hook", "pre-receive", input="")


def test_a_tag_that_comes_with_its_reviewed_commit_needs_no_review_of_its_own(world):
    policy = world.policy(signers=("ada", "judge"), review={"by": ["judge"]})
    policy["gates"]["main"]["refs"].append("refs/tags/v*")
    work = world.gated(policy)
    world.remote.ranex("install", "--server")
    work.commit({"a": "1"})
    work.ranex("submit")
    work.ranex("approve", key="judge")
    work.git("tag", "-a", "-m", "One", "v1")
    work.blocked("--no-verify", "origin", "v1", EVIDENCE)
    work.lands("origin", "v1", "main")


def test_the_server_stops_a_rewind_and_a_deletion(world, work):
    work.commit({"a": "1"})
    work.ranex("run", "HEAD~")
    work.ranex("run")
    work.git("tag", "v1")
    work.lands("origin", "main", "v1", EVIDENCE)
    assert "rewinds" in work.blocked("origin", "+main~:main")
    assert "deletes" in work.blocked("origin", ":v1")
    work.ranex("excuse", "history", "main~", "--reason", "It leaked a password")
    work.lands("origin", "+main~:main", EVIDENCE)


def test_the_first_push_to_an_empty_server_is_a_bootstrap(world):
    work = world.repository()
    world.remote.ranex("install", "--server")
    work.commit({"state.txt": "good", ".ranex/policy.yaml": world.policy()})
    work.blocked()
    work.ranex("run")
    assert "bootstrap" in work.lands("origin", "main", EVIDENCE)


def test_an_amendment_and_the_code_that_needs_it_go_in_one_push(world, work):
    work.commit({".ranex/policy.yaml": world.policy({"tests": {"run": "test -f state.txt"}})})
    work.ranex("submit")
    amendment = work.git("rev-parse", "HEAD")
    work.commit({"state.txt": "bad under the old policy"})
    work.blocked("origin", "main", EVIDENCE)
    work.ranex("run", "--base", amendment)
    assert work.lands("origin", "main", EVIDENCE).count("PASS") == 2


@pytest.mark.parametrize("where", ["client", "server"])
def test_an_empty_remote_takes_the_policy_branch_first(world, where):
    work = world.repository()
    work.commit({"state.txt": "good", ".ranex/policy.yaml": world.policy()})
    work.ranex("install") if where == "client" else world.remote.ranex("install", "--server")
    work.ranex("run")
    assert "first branch must be main" in work.blocked("origin", "HEAD:refs/heads/topic")
    work.lands("origin", "HEAD:refs/heads/topic", "main", EVIDENCE)


def test_a_broken_policy_blocks_the_gated_refs_and_not_its_repair(world, work):
    policy = (work.path / ".ranex/policy.yaml").read_text()
    broken = work.commit({".ranex/policy.yaml": "version: ["})
    world.remote.git("fetch", "-q", work.path, f"{broken}:refs/heads/main")
    work.commit({".ranex/policy.yaml": policy})
    assert "ranex.recover" in work.blocked("origin", "main")
    work.blocked("origin", "HEAD:refs/tags/v1")
    work.lands("origin", "HEAD:refs/heads/repair")


def test_the_log_is_as_open_as_a_shared_repository_and_never_stops_a_push(world, work):
    (world.remote.path / "refs").chmod(0o2775)
    log = world.remote.path / "ranex/verdicts.jsonl"
    for content in "1", "2":
        work.commit({"a": content})
        work.ranex("run")
        printed = work.lands("origin", "main", EVIDENCE)
        if log.is_file():
            assert log.stat().st_mode & log.parent.stat().st_mode & 0o060 == 0o060
            log.unlink()
            log.mkdir()
    assert "the verdict was not logged" in printed
