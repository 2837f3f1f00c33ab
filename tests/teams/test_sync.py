import json
import sys

import pytest

from support.sharing import EVIDENCE, all_lines, all_succeed, land, start
from support.world import Clone

RECORD_AND_SYNC = """
import sys
from ranex_git.gate import filing
from ranex_git.gate.context import Context
from ranex_git.kernel.records import Run
from ranex_git.records.signer import Signer
from ranex_git.store.transport import Exchange

ctx = Context()
signer, head = Signer(ctx.repo.config["ranex.key"]), ctx.repo.commit("HEAD")
for number in range(25):
    tree = head.tree if number % 2 else f"{number:040x}"
    filing.save(ctx, [filing.sign(ctx, signer, (tree,), Run(sys.argv[1], "d", head.id, number))])
    Exchange(ctx.repo, "origin").sync()
"""


@pytest.fixture(autouse=True, params=["on this disk", "over ssh"])
def route(request, world, monkeypatch):
    """Notes are fetched in one way from a folder, and in another from anywhere else."""
    if request.param == "over ssh":
        monkeypatch.setenv("GIT_SSH_VARIANT", "simple")
        monkeypatch.setenv("GIT_SSH_COMMAND", """sh -c 'eval "$2"' ssh""")
        for prefix in "/", "file:///":
            Clone(world, world.root).git(
                "config", "--global", "--add", "url.host:/.insteadOf", prefix
            )


def sync(clone, *args):
    return json.loads(clone.ranex("sync", "--json", *args).stdout)


def test_sixteen_clones_that_record_and_sync_at_once_end_with_every_record(world):
    world.gated()
    clones = [world.clone(f"clone{number}", hooks=False) for number in range(16)]
    all_succeed(start(c, sys.executable, "-c", RECORD_AND_SYNC, c.path.name) for c in clones)
    all_succeed(start(clone, "git", "ranex", "sync") for clone in clones)
    assert len(all_lines(world.remote)) == 400
    assert all(all_lines(clone) == all_lines(world.remote) for clone in clones)


def test_eight_clones_sync_at_once_and_one_comes_back_later(world):
    first = world.gated()
    away, *clones = [world.clone(f"clone{number}", hooks=False) for number in range(9)]
    all_succeed(start(clone, "git", "ranex", "run") for clone in (away, *clones))
    all_succeed(start(clone, "git", "ranex", "sync") for clone in clones)
    land(first, {"later.txt": "a week of work"})
    for clone in (away, first, *clones):
        sync(clone)
    assert len(away.note()) == 9
    assert all(all_lines(clone) == all_lines(world.remote) for clone in (away, first, *clones))


def test_claims_split_over_machines_add_up_to_a_pass(world):
    world.gated(world.policy({"lint": {"run": "test -f state.txt"}, "tests": {"run": "ls"}}))
    last = world.clone("last", hooks=False)
    for claim, expect in ("lint", 3), ("tests", 0):
        machine = world.clone(claim, hooks=False)
        machine.ranex("run", "--claim", claim, expect=3)
        sync(machine)
        sync(last)
        last.ranex("verdict", expect=expect)


def test_install_fetches_the_notes_that_a_clone_omits(world):
    land(world.gated(), {"a": "1"})
    assert world.clone("plain", hooks=False).causes() == {"tests": "absent"}
    assert world.clone("installed").causes() == {}


@pytest.mark.parametrize("attack", ["delete", "rewind", "remove"])
def test_the_next_sync_restores_what_was_taken_from_the_remote(world, attack):
    work = world.gated()
    land(work, {"a": "1"})
    before = work.git("rev-parse", EVIDENCE)
    work.commit({"state.txt": "bad"})
    work.ranex("run", expect=1)
    assert sync(work)["restored"] == 0
    everything = all_lines(world.remote)
    {
        "delete": lambda: world.remote.git("update-ref", "-d", EVIDENCE),
        "rewind": lambda: world.remote.git("update-ref", EVIDENCE, before),
        "remove": lambda: world.remote.git(
            "notes", f"--ref={EVIDENCE}", "remove", work.git("rev-parse", "HEAD^{tree}")
        ),
    }[attack]()
    assert all_lines(world.remote) != everything
    assert "restored" in work.ranex("sync").stdout
    assert all_lines(world.remote) == all_lines(work) == everything
    assert "restored" not in work.ranex("sync").stdout


def test_an_unreachable_remote_loses_nothing(world):
    work = world.gated()
    work.ranex("run")
    world.remote.path.rename(world.root / "away")
    done = work.ranex("sync", expect=2)
    assert "cannot fetch notes from origin" in done.stderr
    assert "your records are safe" in done.stderr
    (world.root / "away").rename(world.remote.path)
    sync(work)
    assert len(all_lines(world.remote)) == 1


def test_a_remote_that_refuses_notes_loses_nothing_and_blocks_no_proven_push(world):
    work = world.gated()
    hook = world.remote.path / "hooks/pre-receive"
    hook.write_text("#!/bin/sh\nif grep -q refs/notes; then echo read-only token; exit 1; fi\n")
    hook.chmod(0o755)
    work.commit({"a": "1"})
    work.ranex("run")
    assert "read-only token" in work.ranex("sync", expect=2).stderr
    assert "warning: cannot push notes to origin" in work.lands()
    hook.unlink()
    sync(work)
    assert all_lines(world.remote) == all_lines(work) != set()


def test_a_password_in_a_url_is_never_printed(world):
    work = world.gated()
    url = f"file://ada:hunter2@{world.root}/nowhere"
    assert "hunter2" not in work.ranex("sync", url, expect=2).stderr


def test_an_oversized_note_does_not_stop_sharing_or_hide_a_failure(world):
    work = world.gated()
    other = world.clone("other", hooks=False)
    other.set_note([f"junk {number}" for number in range(20_001)])
    sync(other)
    work.ranex("run")
    mine = all_lines(work)
    sync(work)
    assert mine <= all_lines(world.remote)
    assert "past the limit" in work.ranex("verdict", expect=2).stderr
    land(work, {"a": "a new tree"})


def test_sync_keeps_the_users_tags_whatever_the_config_prunes(world):
    work = world.gated()
    work.git("tag", "mine")
    work.git("config", "fetch.pruneTags", "true")
    work.git("config", "push.followTags", "true")
    work.ranex("run")
    sync(work)
    assert work.git("tag") == "mine"
    assert world.remote.git("tag") == ""


def test_pre_push_shares_notes_for_an_ungated_branch_but_not_with_another_remote(world):
    work = world.gated()
    work.ranex("run")
    work.git("clone", "-q", "--bare", world.remote.path, world.root / "fork.git")
    work.git("remote", "add", "fork", world.root / "fork.git")
    work.lands("fork", "HEAD:refs/heads/topic")
    assert "notes" not in work.git("ls-remote", "fork")
    work.git("config", "remote.fork.ranex", "true")
    work.lands("fork", "HEAD:refs/heads/second")
    assert "notes" in work.git("ls-remote", "fork")
    work.lands("origin", "HEAD:refs/heads/topic")
    assert all_lines(world.remote) == all_lines(work)


def test_an_exempt_remote_is_neither_gated_nor_shared_with(world):
    work = world.gated()
    work.ranex("run")
    work.commit({"state.txt": "bad"})
    work.git("config", "remote.origin.ranex", "false")
    work.lands()
    assert all_lines(world.remote) == set()


def test_logs_are_mirrored_only_to_an_exempt_remote(world):
    work = world.gated()
    work.ranex("run")
    assert "logs of your checks" in work.blocked("--mirror", "origin")
    assert not world.remote.git("for-each-ref", "refs/ranex/")
    work.lands("--all", "origin")
    work.git("config", "remote.origin.ranex", "false")
    work.lands("--mirror", "origin")
    assert world.remote.git("for-each-ref", "refs/ranex/")


def test_pre_push_makes_no_round_trip_when_nothing_is_new(world, tmp_path):
    work = world.gated()
    work.ranex("run")
    for name, trips in ("first", 2), ("second", 1):
        trace = tmp_path / name
        work.lands("origin", f"HEAD:refs/heads/{name}", env={"GIT_TRACE": str(trace)})
        started = [line for line in trace.read_text().splitlines() if "built-in: git" in line]
        assert sum("receive-pack" in x or "upload-pack" in x for x in started) == trips


@pytest.mark.parametrize("listed", [EVIDENCE, "refs/notes/*:refs/notes/*"])
def test_a_push_that_lists_the_notes_itself_works(world, listed):
    work = world.gated()
    land(work, {"a": "1"})
    work.commit({"a": "2"})
    work.ranex("run")
    work.ranex("verdict", "--record")
    work.lands("origin", "main", listed)
    assert all_lines(world.remote) == all_lines(work)


def test_pre_push_finds_a_teammates_evidence_and_a_teammates_failure(world):
    flaky = {"tests": {"run": 'test "$LUCK" != bad', "env": ["LUCK"]}}
    work = world.gated(world.policy(flaky))
    mate = world.clone("mate")
    for name, luck in ("lucky", "good"), ("unlucky", "bad"):
        work.commit({name: ""})
        work.lands("origin", f"HEAD:refs/heads/{name}")
        mate.git("fetch", "-q")
        mate.ranex("run", f"origin/{name}", env={"LUCK": luck}, expect=None)
        sync(mate)
        if luck == "good":
            work.lands()
    work.ranex("run")
    assert "contradicted" in work.blocked()


def test_pre_push_never_sends_a_loss_that_stock_git_made_here(world):
    work = world.gated()
    land(work, {"a": "1"})
    shared = all_lines(world.remote)
    work.git("notes", f"--ref={EVIDENCE}", "remove", "HEAD^{tree}")
    work.lands("origin", "HEAD:refs/heads/topic")
    assert all_lines(world.remote) == all_lines(work) == shared


def test_pre_push_sees_a_failure_though_its_own_records_were_all_shared(world):
    work = world.gated(world.policy({"tests": {"run": 'test "$LUCK" != bad', "env": ["LUCK"]}}))
    work.commit({"a": "1"})
    work.ranex("run")
    work.lands("origin", "HEAD:refs/heads/topic")
    ci = world.clone("ci")
    ci.ranex("run", "origin/topic", "--force", env={"LUCK": "bad"}, expect=1)
    sync(ci)
    assert "contradicted" in work.blocked()


def test_a_remote_with_only_part_of_the_notes_history_damages_nothing(world):
    work = world.gated()
    fresh = world.clone("fresh", hooks=False)
    for number in range(2):
        land(work, {"a": str(number)})
    shallow = world.clone("shallow", "--depth=1", hooks=False)
    shallow.git("fetch", "-q", "--depth=1", "origin", f"{EVIDENCE}:{EVIDENCE}")
    fresh.ranex("sync", "--fetch-only", shallow.path, expect=None)
    assert all_lines(fresh) == set()
    fresh.git("fsck", "--strict")
    sync(fresh)
    assert all_lines(fresh) == all_lines(work)
    fresh.git("fsck", "--strict")


def test_notes_are_fetched_from_a_relative_path_a_bundle_and_a_large_pack(world):
    work = world.gated()
    for number in range(40):
        work.set_note([f"line {number}"], f"{number + 1:040x}")
    sync(work)
    work.git("bundle", "create", "../notes.bundle", EVIDENCE)
    for number, source in enumerate(["../remote.git", "../notes.bundle"]):
        clone = world.clone(f"clone{number}", "--single-branch", hooks=False)
        assert sync(clone, "--fetch-only", source)["received"] == 40
        assert all_lines(clone) == all_lines(work)
        clone.git("fsck", "--strict")
